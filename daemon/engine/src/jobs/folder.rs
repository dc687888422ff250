//! A job's files: what it was asked, its attachments, its lock, and the events that it has given.

use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use yuan_shared::attachment::Attachment;
use yuan_shared::backend::Caller;
use yuan_shared::call::Call;
use yuan_shared::event::{Data, Event};
use yuan_shared::{Error, Home, Result, files};

const KINDS: [Data; 4] = [Data::Rows, Data::Record, Data::File, Data::Text];
const OTHER_EVENT: u8 = u8::MAX;

#[derive(Clone)]
pub struct Folder(PathBuf);

/// Never holds a token from the environment.
#[derive(Serialize, Deserialize)]
pub struct Order {
    pub caller: Caller,
    pub call: Call,
    attachments: usize,
}

/// Events, each as its kind, its length and its bytes.
pub struct Output {
    path: PathBuf,
    file: BufWriter<File>,
    pub bytes: u64,
}

impl Folder {
    pub fn of(home: &Home, id: &str) -> Result<Self> {
        Ok(Self(home.jobs()?.join(id)))
    }

    fn input(&self, name: &str) -> PathBuf {
        self.0.join("input").join(name)
    }

    /// A batch's rows, checked and with their names looked up.
    pub fn plan(&self) -> PathBuf {
        self.input("plan")
    }

    pub fn try_lock(&self) -> Result<Option<File>> {
        files::try_lock(&self.0.join("lock"))
    }

    pub fn is_locked(&self) -> bool {
        files::is_locked(&self.0.join("lock"))
    }

    pub fn create(
        &self,
        caller: &Caller,
        mut call: Call,
        attachments: &[Attachment],
    ) -> Result<()> {
        call.account.token = None;
        for (number, attachment) in attachments.iter().enumerate() {
            let path = self.input(&number.to_string());
            let mut file = files::open_private(&path)?;
            io::copy(&mut attachment.reader(), &mut file)
                .and_then(|_| file.sync_all())
                .map_err(|cause| files::unavailable(&path, cause))?;
        }
        files::write_json(
            &self.input("order.json"),
            &Order {
                caller: caller.clone(),
                call,
                attachments: attachments.len(),
            },
        )
    }

    pub fn order(&self) -> Result<(Order, Vec<Attachment>)> {
        let path = self.input("order.json");
        let order: Order =
            files::read_json(&path)?.ok_or_else(|| files::damaged(&path, "it is missing"))?;
        let open = |number: usize| {
            let path = self.input(&number.to_string());
            File::open(&path)
                .and_then(Attachment::new)
                .map_err(|cause| files::damaged(&path, cause))
        };
        let attachments = (0..order.attachments).map(open).collect::<Result<_>>()?;
        Ok((order, attachments))
    }

    /// What a job was asked may hold passwords, so it goes as soon as the job is over.
    pub fn remove_input(&self) -> Result<()> {
        files::remove(&self.0.join("input"))
    }

    pub fn remove(&self) -> Result<()> {
        files::remove(&self.0)
    }

    /// The output, cut to its first `bytes`.
    pub fn output(&self, bytes: u64) -> Result<Output> {
        let path = self.0.join("output");
        let mut output = Output {
            file: BufWriter::new(files::open_private(&path)?),
            path,
            bytes,
        };
        output.cut(bytes).map(|()| output)
    }

    pub fn events(&self) -> Result<impl Iterator<Item = Result<Event>> + use<>> {
        let path = self.0.join("output");
        let mut file =
            BufReader::new(File::open(&path).map_err(|cause| files::damaged(&path, cause))?);
        let mut read = move || {
            let (mut kind, mut length, mut content) = ([0], [0; 4], Vec::new());
            file.read_exact(&mut kind)
                .and_then(|()| file.read_exact(&mut length))?;
            file.by_ref()
                .take(u32::from_le_bytes(length).into())
                .read_to_end(&mut content)?;
            io::Result::Ok(match KINDS.get(usize::from(kind[0])) {
                Some(data) => Event::Data(*data, content.into()),
                None => serde_json::from_slice(&content)?,
            })
        };
        // The events end with `Done` or `Failed`, so the end of the file is never reached.
        Ok(std::iter::repeat_with(move || {
            read().map_err(|cause| files::damaged(&path, cause))
        }))
    }
}

impl Output {
    pub fn cut(&mut self, bytes: u64) -> Result<()> {
        self.bytes = bytes;
        let cut = self
            .file
            .seek(io::SeekFrom::Start(bytes))
            .and_then(|_| self.file.get_ref().set_len(bytes));
        cut.map_err(|cause| files::unavailable(&self.path, cause))
    }

    pub fn append(&mut self, event: &Event) -> Result<()> {
        let (kind, content) = match event {
            Event::Data(data, bytes) => (
                KINDS.iter().take_while(|kind| *kind != data).count() as u8,
                bytes.clone(),
            ),
            other => (
                OTHER_EVENT,
                serde_json::to_vec(other).map_err(Error::bug)?.into(),
            ),
        };
        let length = u32::try_from(content.len())
            .map_err(Error::bug)?
            .to_le_bytes();
        for part in [&[kind][..], &length, &content] {
            self.file
                .write_all(part)
                .map_err(|cause| files::unavailable(&self.path, cause))?;
            self.bytes += part.len() as u64;
        }
        Ok(())
    }

    pub fn sync(&mut self) -> Result<()> {
        self.file
            .flush()
            .and_then(|()| self.file.get_ref().sync_data())
            .map_err(|cause| files::unavailable(&self.path, cause))
    }
}
