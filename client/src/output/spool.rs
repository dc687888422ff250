//! Results on their way to the output: in memory while small, then in a file with no name.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};

use yuan_shared::attachment::Attachment;
use yuan_shared::{Home, Result, files};

const IN_MEMORY: usize = 8 << 20;
const READ_BYTES: usize = 256 * 1024;

#[derive(Default)]
pub struct Spool {
    /// The earlier bytes, where there were too many.
    overflow: Option<Overflow>,
    tail: Vec<u8>,
}

struct Overflow {
    file: File,
    /// Reads what the file holds so far.
    written: Attachment,
}

impl Spool {
    pub fn holding(bytes: Vec<u8>) -> Self {
        Self {
            overflow: None,
            tail: bytes,
        }
    }

    pub fn push(&mut self, home: &Home, bytes: &[u8]) -> Result<()> {
        if self.tail.len() + bytes.len() <= IN_MEMORY {
            self.tail.extend_from_slice(bytes);
            return Ok(());
        }
        let mut file = match self.overflow.take() {
            Some(overflow) => overflow.file,
            None => files::scratch(home)?,
        };
        // Reading may have moved the position, on Windows.
        let mut write = || {
            std::io::Seek::seek(&mut file, std::io::SeekFrom::End(0))?;
            file.write_all(&self.tail)
                .and_then(|()| file.write_all(bytes))?;
            Attachment::new(file.try_clone()?)
        };
        let written = write().map_err(files::scratch_failed)?;
        self.overflow = Some(Overflow { file, written });
        self.tail.clear();
        Ok(())
    }

    pub fn size(&self) -> u64 {
        let earlier = self.overflow.as_ref().map_or(0, |it| it.written.size());
        earlier + self.tail.len() as u64
    }

    pub fn reader(&self) -> Box<dyn BufRead + '_> {
        match &self.overflow {
            Some(Overflow { written, .. }) => Box::new(
                BufReader::with_capacity(READ_BYTES, written.reader()).chain(self.tail.as_slice()),
            ),
            None => Box::new(self.tail.as_slice()),
        }
    }

    pub fn each_line(&self, mut take: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        let (mut reader, mut line) = (self.reader(), Vec::new());
        while reader
            .read_until(b'\n', &mut line)
            .map_err(files::scratch_failed)?
            > 0
        {
            take(line.strip_suffix(b"\n").unwrap_or(&line))?;
            line.clear();
        }
        Ok(())
    }
}
