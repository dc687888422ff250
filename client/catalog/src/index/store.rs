//! A file of records found by key in two reads, however many there are.
//!
//! Header: magic, format, the number of home slots, where the slots start, the file's length.
//! Record: checksum, key length, key, value. Slot: the key's hash, the record's start and length.
//! Every number is a little-endian `u32`.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use yuan_shared::attachment::Attachment;
use yuan_shared::limits::DOCUMENT_BYTES;
use yuan_shared::{Error, Result, Subtype, msg};

const MAGIC: u32 = u32::from_le_bytes(*b"yuan");
/// Raise this with any change to what is stored, or to how search terms are made.
const FORMAT: u32 = 1;
const HEADER_BYTES: usize = 20;
const SLOT_BYTES: usize = 12;
const LARGEST_INDEX: usize = 4 * DOCUMENT_BYTES as usize;

pub struct Writer {
    bytes: Vec<u8>,
    slots: Vec<[u32; 3]>,
}

impl Writer {
    pub fn new() -> Self {
        Self {
            bytes: vec![0; HEADER_BYTES],
            slots: Vec::new(),
        }
    }

    pub fn put(&mut self, key: &str, value: &impl Serialize) -> Result<()> {
        let start = self.bytes.len();
        self.bytes
            .extend(encode([0, key.len() as u32]).chain(key.bytes()));
        serde_json::to_writer(&mut self.bytes, value).map_err(Error::bug)?;
        if self.bytes.len() > LARGEST_INDEX {
            return Err(Error::new(
                Subtype::TooLarge,
                msg!("catalog.index_too_large", limit = LARGEST_INDEX >> 20),
            ));
        }
        let checksum = crc32fast::hash(&self.bytes[start + 4..]);
        self.bytes[start..start + 4].copy_from_slice(&checksum.to_le_bytes());
        self.slots
            .push([hash(key), start as u32, (self.bytes.len() - start) as u32]);
        Ok(())
    }

    /// Each slot goes at its home or the first free place after it, and an empty one ends the table.
    pub fn finish(mut self) -> Vec<u8> {
        let homes = self.slots.len() as u32 * 2 + 1;
        let table = self.bytes.len();
        self.slots.sort_by_key(|[hash, ..]| hash % homes);
        for slot in self.slots {
            let home = table + (slot[0] % homes) as usize * SLOT_BYTES;
            self.bytes.resize(self.bytes.len().max(home), 0);
            self.bytes.extend(encode(slot));
        }
        self.bytes.resize(
            self.bytes.len().max(table + homes as usize * SLOT_BYTES) + SLOT_BYTES,
            0,
        );
        let header = encode([MAGIC, FORMAT, homes, table as u32, self.bytes.len() as u32]);
        self.bytes.splice(..HEADER_BYTES, header);
        self.bytes
    }
}

fn encode<const N: usize>(numbers: [u32; N]) -> impl Iterator<Item = u8> {
    numbers.into_iter().flat_map(u32::to_le_bytes)
}

fn decode<const N: usize>(bytes: &[u8]) -> Option<[u32; N]> {
    let (numbers, _) = bytes.as_chunks();
    Some(numbers.first_chunk::<N>()?.map(u32::from_le_bytes))
}

fn hash(key: &str) -> u32 {
    crc32fast::hash(key.as_bytes())
}

enum Medium {
    File(Attachment),
    Memory(Vec<u8>),
}

pub struct Store {
    medium: Medium,
    name: String,
    length: u64,
    homes: u32,
    table: u64,
}

impl Store {
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        match File::open(path)
            .and_then(Attachment::new)
            .map(|file| (file.size(), file))
        {
            Ok((length, file)) => Self::new(Medium::File(file), name, length),
            Err(cause) => Err(unreadable(&name, &cause)),
        }
    }

    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        let length = bytes.len() as u64;
        Self::new(Medium::Memory(bytes), "index".into(), length)
    }

    fn new(medium: Medium, name: String, length: u64) -> Result<Self> {
        let store = Self {
            medium,
            name,
            length,
            homes: 0,
            table: 0,
        };
        match decode(&store.read(0, HEADER_BYTES)?) {
            Some([MAGIC, FORMAT, homes @ (1..), table, whole]) if u64::from(whole) == length => {
                Ok(Self {
                    homes,
                    table: table.into(),
                    ..store
                })
            }
            Some([MAGIC, format, ..]) if format > FORMAT => Err(Error::new(
                Subtype::StateTooNew,
                msg!("catalog.index_too_new", file = store.name),
            )),
            _ => Err(store.damaged()),
        }
    }

    fn read(&self, start: u64, length: usize) -> Result<Vec<u8>> {
        if start + length as u64 > self.length {
            return Err(self.damaged());
        }
        match &self.medium {
            Medium::Memory(bytes) => Ok(bytes[start as usize..][..length].to_vec()),
            Medium::File(file) => {
                let mut bytes = vec![0; length];
                file.reader_from(start)
                    .read_exact(&mut bytes)
                    .map_err(|cause| unreadable(&self.name, &cause))?;
                Ok(bytes)
            }
        }
    }

    pub fn find<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        let wanted = hash(key);
        let mut place = self.table + u64::from(wanted % self.homes) * SLOT_BYTES as u64;
        while let Some([hash, start, length @ (1..)]) = decode(&self.read(place, SLOT_BYTES)?) {
            if hash == wanted {
                let record = self.read(start.into(), length as usize)?;
                let intact = decode(&record)
                    .filter(|[checksum, _]| *checksum == crc32fast::hash(&record[4..]));
                let parts = intact
                    .and_then(|[_, key_length]| record[8..].split_at_checked(key_length as usize));
                let (found, value) = parts.ok_or_else(|| self.damaged())?;
                if found == key.as_bytes() {
                    return serde_json::from_slice(value)
                        .map(Some)
                        .map_err(|_| self.damaged());
                }
            }
            place += SLOT_BYTES as u64;
        }
        Ok(None)
    }

    /// A record that a sound index has.
    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        self.find(key)?.ok_or_else(|| self.damaged())
    }

    fn damaged(&self) -> Error {
        Error::new(
            Subtype::StateDamaged,
            msg!("catalog.index_damaged", file = self.name),
        )
    }
}

/// An index that is missing or cut short can be compiled again, like a damaged one.
fn unreadable(name: &str, cause: &io::Error) -> Error {
    let gone = matches!(
        cause.kind(),
        io::ErrorKind::NotFound | io::ErrorKind::UnexpectedEof
    );
    let subtype = if gone {
        Subtype::StateDamaged
    } else {
        Subtype::StateUnavailable
    };
    Error::new(
        subtype,
        msg!("catalog.index_unreadable", file = name, cause = cause),
    )
}
