//! File contents that travel beside a request.

use std::fs::File;
use std::io::{self, Read};
use std::sync::Arc;

use bytes::Bytes;

const CHUNK_BYTES: usize = 256 * 1024;

/// An open file that any number of readers can go through from its start. The engine never sees its path.
#[derive(Clone, Debug)]
pub struct Attachment {
    file: Arc<File>,
    size: u64,
}

impl Attachment {
    pub fn new(file: File) -> io::Result<Self> {
        Ok(Self {
            size: file.metadata()?.len(),
            file: Arc::new(file),
        })
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn reader(&self) -> impl Read + Send + use<> {
        self.reader_from(0)
    }

    pub fn reader_from(&self, offset: u64) -> impl Read + Send + use<> {
        Reader {
            file: self.file.clone(),
            offset,
        }
        .take(self.size.saturating_sub(offset))
    }

    pub fn chunks(&self) -> impl Iterator<Item = io::Result<Bytes>> + Send + use<> {
        let mut reader = self.reader();
        std::iter::from_fn(move || {
            let mut chunk = Vec::with_capacity(CHUNK_BYTES);
            match reader
                .by_ref()
                .take(CHUNK_BYTES as u64)
                .read_to_end(&mut chunk)
            {
                Ok(0) => None,
                read => Some(read.map(|_| chunk.into())),
            }
        })
    }
}

struct Reader {
    file: Arc<File>,
    offset: u64,
}

impl Read for Reader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        #[cfg(unix)]
        let count = std::os::unix::fs::FileExt::read_at(&*self.file, buffer, self.offset)?;
        #[cfg(windows)]
        let count = std::os::windows::fs::FileExt::seek_read(&*self.file, buffer, self.offset)?;
        self.offset += count as u64;
        Ok(count)
    }
}
