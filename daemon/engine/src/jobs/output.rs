//! The file that holds a job's result: frames, each as its kind, its length and its bytes.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use yuan_shared::event::Data;
use yuan_shared::{Error, Result, files};

use crate::stored::StoredEvent;

/// A frame of data has its kind's place here as its first byte.
const DATA_KINDS: [Data; 4] = [Data::Rows, Data::Record, Data::File, Data::Text];
const EVENT_KIND: u8 = u8::MAX;

pub enum Frame {
    Data(Data, Bytes),
    Event(StoredEvent),
}

pub struct Output {
    path: PathBuf,
    file: BufWriter<File>,
    length: u64,
    /// After a failed write the file may end in part of a frame, so nothing more is added.
    failure: Option<Error>,
}

impl Output {
    /// Opens the file, cut to `length`.
    pub fn open(path: PathBuf, length: u64) -> Result<Self> {
        let mut output = Self {
            file: BufWriter::new(files::open_private(&path)?),
            path,
            length,
            failure: None,
        };
        output.cut(length)?;
        Ok(output)
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    pub fn cut(&mut self, length: u64) -> Result<()> {
        self.length = length;
        self.write(|file| {
            file.seek(io::SeekFrom::Start(length))?;
            file.get_ref().set_len(length)
        })
    }

    pub fn append(&mut self, frame: Frame) -> Result<()> {
        let (kind, content) = match frame {
            Frame::Data(data, bytes) => (
                DATA_KINDS.iter().take_while(|kind| **kind != data).count() as u8,
                bytes,
            ),
            Frame::Event(event) => (
                EVENT_KIND,
                serde_json::to_vec(&event).map_err(Error::bug)?.into(),
            ),
        };
        let length = u32::try_from(content.len())
            .map_err(Error::bug)?
            .to_le_bytes();
        for part in [&[kind][..], &length, &content] {
            self.write(|file| file.write_all(part))?;
            self.length += part.len() as u64;
        }
        Ok(())
    }

    /// All that has been written so far.
    pub fn frames(&mut self) -> Result<impl Iterator<Item = Result<Frame>> + use<>> {
        self.write(BufWriter::flush)?;
        frames(&self.path)
    }

    pub fn sync(&mut self) -> Result<()> {
        self.write(|file| {
            file.flush()?;
            file.get_ref().sync_data()
        })
    }

    fn write(&mut self, work: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>) -> Result<()> {
        if self.failure.is_none()
            && let Err(cause) = work(&mut self.file)
        {
            self.failure = Some(files::unavailable(&self.path, cause));
        }
        self.failure.clone().map_or(Ok(()), Err)
    }
}

/// The whole frames in the file.
pub fn frames(path: &Path) -> Result<impl Iterator<Item = Result<Frame>> + use<>> {
    let path = path.to_owned();
    let mut file = BufReader::new(File::open(&path).map_err(|cause| files::damaged(&path, cause))?);
    Ok(std::iter::from_fn(move || match read_frame(&mut file) {
        Err(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => None,
        frame => Some(frame.map_err(|cause| files::damaged(&path, cause))),
    }))
}

fn read_frame(file: &mut impl Read) -> io::Result<Frame> {
    let mut head = [0; 5];
    file.read_exact(&mut head)?;
    let [kind, length @ ..] = head;
    let length = u64::from(u32::from_le_bytes(length));
    let mut content = Vec::new();
    if (file.take(length).read_to_end(&mut content)? as u64) < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(match DATA_KINDS.get(usize::from(kind)) {
        Some(data) => Frame::Data(*data, content.into()),
        None => Frame::Event(serde_json::from_slice(&content)?),
    })
}
