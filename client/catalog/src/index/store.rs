//! A file of records found by key in two reads, however many there are.
//!
//! Header: magic, format, the number of buckets, where the slots start, the file's length.
//! Record: checksum, key length, key, value. Slot: the key's hash, the record's start and length.
//! Every number is a little-endian `u32`.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use yuan_shared::attachment::Attachment;
use yuan_shared::limits::DOCUMENT_BYTES;
use yuan_shared::{Error, Result, Subtype, msg};

const MAGIC: u32 = u32::from_le_bytes(*b"yuan");
/// Raise this with any change to what is stored, to how risks are judged, or to how search terms are made.
pub const FORMAT: u32 = 2;
const HEADER_BYTES: usize = 20;
const SLOT_BYTES: usize = 12;
const LARGEST_INDEX: usize = 4 * DOCUMENT_BYTES as usize;

pub struct Writer {
    bytes: Vec<u8>,
    slots: Vec<Slot>,
}

struct Slot {
    key: String,
    hash: u32,
    start: u32,
    length: u32,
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
        self.slots.push(Slot {
            key: key.to_owned(),
            hash: hash(key),
            start: start as u32,
            length: (self.bytes.len() - start) as u32,
        });
        Ok(())
    }

    /// Adds the records of `store` whose keys have not been put.
    pub fn copy_the_rest(&mut self, store: &Store) -> Result<()> {
        let present: HashSet<_> = self.slots.iter().map(|slot| slot.key.clone()).collect();
        for key in store.keys()? {
            if !present.contains(&key) {
                self.put(&key, &store.get::<Value>(&key)?)?;
            }
        }
        Ok(())
    }

    /// An open-addressing table: each slot goes at its bucket or the first free place after it, and an empty one ends
    /// the table.
    pub fn finish(mut self) -> Vec<u8> {
        let buckets = self.slots.len() as u32 * 2 + 1;
        let table = self.bytes.len();
        self.slots.sort_by_key(|slot| slot.hash % buckets);
        for slot in self.slots {
            let bucket = table + (slot.hash % buckets) as usize * SLOT_BYTES;
            self.bytes.resize(self.bytes.len().max(bucket), 0);
            self.bytes
                .extend(encode([slot.hash, slot.start, slot.length]));
        }
        self.bytes.resize(
            self.bytes.len().max(table + buckets as usize * SLOT_BYTES) + SLOT_BYTES,
            0,
        );
        let header = encode([
            MAGIC,
            FORMAT,
            buckets,
            table as u32,
            self.bytes.len() as u32,
        ]);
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
    buckets: u32,
    table: u64,
}

impl Store {
    /// A file of another format is an error.
    pub fn open(path: &Path, format: u32) -> Result<Self> {
        let name = path.display().to_string();
        let file = File::open(path)
            .and_then(Attachment::new)
            .map_err(|cause| unreadable(&name, &cause))?;
        let length = file.size();
        Self::new(Medium::File(file), name, length, format)
    }

    pub fn from_bytes(bytes: Vec<u8>) -> Result<Self> {
        let length = bytes.len() as u64;
        Self::new(Medium::Memory(bytes), "index".into(), length, FORMAT)
    }

    fn new(medium: Medium, name: String, length: u64, expected: u32) -> Result<Self> {
        let store = Self {
            medium,
            name,
            length,
            buckets: 0,
            table: 0,
        };
        match decode(&store.read(0, HEADER_BYTES)?) {
            Some([MAGIC, format, buckets @ (1..), table, whole])
                if format == expected && u64::from(whole) == length =>
            {
                Ok(Self {
                    buckets,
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
        let mut place = self.table + u64::from(wanted % self.buckets) * SLOT_BYTES as u64;
        while let Some([hash, start, length @ (1..)]) = decode(&self.read(place, SLOT_BYTES)?) {
            if hash == wanted {
                let record = self.read(start.into(), length as usize)?;
                let (found, value) = self.key_and_value(&record)?;
                if found == key {
                    return serde_json::from_slice(value)
                        .map(Some)
                        .map_err(|_| self.damaged());
                }
            }
            place += SLOT_BYTES as u64;
        }
        Ok(None)
    }

    fn key_and_value<'r>(&self, record: &'r [u8]) -> Result<(&'r str, &'r [u8])> {
        if let Some([checksum, key_length]) = decode(record)
            && checksum == crc32fast::hash(&record[4..])
            && let Some((key, value)) = record[8..].split_at_checked(key_length as usize)
            && let Ok(key) = str::from_utf8(key)
        {
            return Ok((key, value));
        }
        Err(self.damaged())
    }

    fn keys(&self) -> Result<Vec<String>> {
        let slots = self.read(self.table, self.length.saturating_sub(self.table) as usize)?;
        let mut keys = Vec::new();
        for slot in slots.chunks(SLOT_BYTES) {
            if let Some([_, start, length @ (1..)]) = decode(slot) {
                let record = self.read(start.into(), length as usize)?;
                let (key, _) = self.key_and_value(&record)?;
                keys.push(key.to_owned());
            }
        }
        Ok(keys)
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
