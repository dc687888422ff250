//! Reading the records that steps write to: one by one, or from their list where that takes fewer requests.

use std::collections::{HashMap, HashSet};
use std::sync::{Mutex, OnceLock};

use futures_util::future::{BoxFuture, ready};
use serde_json::Value;
use yuan_shared::call::{Arguments, Options, Pages};
use yuan_shared::event::{Data, Event};
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{Input, Operation, Place};
use yuan_shared::reply::Shape;
use yuan_shared::{Error, Result, Subtype, json_text, locked};

use crate::admit::Admitted;
use crate::read::collect::{collect_operation, prepare_operation};
use crate::read::paging::{self, Reads};
use crate::request::update::{needs_carrying, record_read};
use crate::run::Run;
use crate::send::failure::would_meet_every_request;
use crate::sink::Sink;
use crate::stored_plan::Step;

/// Finding out whether a list would do takes a few requests of its own.
const FEWEST_FOR_A_LIST: usize = 32;
const SAMPLES: usize = 3;
const VERSION: &str = "version";

/// A record as the service has it now.
#[derive(Clone)]
pub struct Current {
    pub record: Value,
    pub etag: Option<String>,
}

/// The reads for one command.
pub struct Records<'a> {
    admitted: &'a Admitted,
    /// What the steps will ask for, by the path of the list that holds it.
    wanted: HashMap<Vec<String>, Wanted>,
    /// Parts of records as JSON, by their path values.
    listed: HashMap<String, Box<str>>,
    /// The service's ETag is a record's version in quotes.
    has_versions_as_etags: bool,
    /// A failure that every later read would meet too.
    hopeless: OnceLock<Error>,
}

#[derive(Default)]
struct Wanted {
    keys: HashSet<String>,
    fields: HashSet<String>,
    samples: Vec<Arguments>,
}

pub fn if_match(operation: &Operation) -> Option<&Input> {
    operation
        .inputs
        .iter()
        .find(|input| input.place == Place::Header && input.name.eq_ignore_ascii_case("if-match"))
}

pub fn version_of(record: &Value) -> Option<String> {
    record
        .get(VERSION)
        .filter(|version| !version.is_null())
        .map(plain_text)
}

pub fn path_values<'a>(
    operation: &'a Operation,
    arguments: &'a Arguments,
) -> impl Iterator<Item = &'a Value> {
    let inputs = operation
        .inputs
        .iter()
        .filter(|input| input.place == Place::Path);
    inputs.filter_map(|input| arguments.values.get(&input.flag))
}

/// The arguments of a read whose path inputs are the first of the write's.
fn arguments_of(read: &Operation, write: &Operation, given: &Arguments) -> Arguments {
    let mut in_path = path_values(write, given);
    let mut arguments = Arguments::default();
    for input in &read.inputs {
        let own = write.inputs.iter().find(|own| own.name == input.name);
        let value = match input.place {
            Place::Path => in_path.next(),
            _ if input.required => own.and_then(|own| given.values.get(&own.flag)),
            _ => None,
        };
        if let Some(value) = value {
            arguments.values.insert(input.flag.clone(), value.clone());
        }
    }
    arguments
}

impl<'a> Records<'a> {
    pub fn new(admitted: &'a Admitted) -> Self {
        Self {
            admitted,
            wanted: HashMap::new(),
            listed: HashMap::new(),
            has_versions_as_etags: false,
            hopeless: OnceLock::new(),
        }
    }

    fn path_of(&self, arguments: &Arguments) -> Vec<String> {
        path_values(&self.admitted.operation, arguments)
            .map(plain_text)
            .collect()
    }

    /// Notes that this step's record will be asked for.
    pub fn expect(&mut self, step: &Step) {
        let operation = &self.admitted.operation;
        if operation.listed_by.is_none() || needs_carrying(operation, &step.arguments) {
            return;
        }
        let mut path = self.path_of(&step.arguments);
        let Some(key) = path.pop() else { return };
        let wanted = self.wanted.entry(path).or_default();
        wanted.fields.extend(step.written.keys().cloned());
        // The later a sample is, the less likely two of its fields are equal by chance.
        if wanted.keys.insert(key) && wanted.keys.len().is_power_of_two() {
            wanted.samples.insert(0, step.arguments.clone());
            wanted.samples.truncate(SAMPLES);
        }
    }

    /// Reads the lists that hold the expected records, where that is worth it. What fails here is read one by one.
    pub async fn read_lists(&mut self, run: &Run) {
        for (path, wanted) in std::mem::take(&mut self.wanted) {
            if wanted.keys.len() >= FEWEST_FOR_A_LIST
                && let Ok(rows) = Box::pin(self.read_list(run, &wanted)).await
            {
                let whole_path = |key| [path.as_slice(), &[key]].concat().join("/");
                self.listed
                    .extend(rows.into_iter().map(|(key, row)| (whole_path(key), row)));
            }
        }
    }

    async fn read_list(&mut self, run: &Run, wanted: &Wanted) -> Result<HashMap<String, Box<str>>> {
        let Admitted {
            operation, session, ..
        } = self.admitted;
        let (Some(list), Some(sample)) = (&operation.listed_by, wanted.samples.first()) else {
            return Ok(HashMap::new());
        };
        let arguments = arguments_of(list, operation, sample);
        let one_page = Pages {
            all: true,
            limit: Some(1),
            ..Pages::default()
        };
        let samples = wanted
            .samples
            .iter()
            .map(|sample| self.read_one(run, sample));
        let (samples, first) = futures_util::try_join!(
            futures_util::future::try_join_all(samples),
            collect_operation(run, session, list, arguments.clone(), one_page)
        )?;
        let samples: Vec<_> = samples
            .into_iter()
            .zip(&wanted.samples)
            .filter_map(|(current, arguments)| Some((self.path_of(arguments).pop()?, current?)))
            .collect();
        let is_etag = |(_, current): &(_, Current)| {
            current.etag == version_of(&current.record).map(|version| format!("\"{version}\""))
        };
        self.has_versions_as_etags = samples.iter().all(is_etag);
        let rows = first
            .meta
            .list
            .as_ref()
            .and_then(|list| list.total)
            .unwrap_or(u64::MAX);
        let pages = if first.is_whole() {
            1
        } else {
            rows.div_ceil(first.rows.len().max(1) as u64)
        };
        let lacks_etags = if_match(operation).is_some() && !self.has_versions_as_etags;
        let key_fields = key_fields(&samples);
        if key_fields.is_empty() || lacks_etags || pages >= wanted.keys.len() as u64 {
            return Ok(HashMap::new());
        }
        let picker = Picker {
            wanted,
            key_fields,
            rows: Mutex::default(),
        };
        if first.is_whole() {
            first.rows.into_iter().for_each(|row| picker.take(row));
        } else {
            let request = prepare_operation(session, list, arguments)?;
            let options = Options {
                pages: Pages {
                    all: true,
                    ..Pages::default()
                },
                ..Options::default()
            };
            paging::read(run, &Reads(session), &request, &options, &picker).await?;
        }
        let rows = std::mem::take(&mut *locked(&picker.rows));
        // A list may give a field in short, or in another form.
        let agrees = |(key, current): &(String, Current)| {
            let row: Option<Value> = rows
                .get(key)
                .and_then(|json| serde_json::from_str(json).ok());
            row.map(|row| {
                wanted
                    .fields
                    .iter()
                    .all(|name| row.get(name) == current.record.get(name))
            })
        };
        let verdicts: Vec<_> = samples.iter().filter_map(agrees).collect();
        Ok(if verdicts.is_empty() || verdicts.contains(&false) {
            HashMap::new()
        } else {
            rows
        })
    }

    /// The record, or `None` if the service has none.
    pub async fn read(&self, run: &Run, arguments: &Arguments) -> Result<Option<Current>> {
        let Some(json) = self.listed.get(&self.path_of(arguments).join("/")) else {
            return self.read_one(run, arguments).await;
        };
        let record = serde_json::from_str(json).map_err(Error::bug)?;
        let version = if self.has_versions_as_etags {
            version_of(&record)
        } else {
            None
        };
        Ok(Some(Current {
            etag: version.map(|version| format!("\"{version}\"")),
            record,
        }))
    }

    async fn read_one(&self, run: &Run, given: &Arguments) -> Result<Option<Current>> {
        let Admitted {
            operation, session, ..
        } = self.admitted;
        if let Some(error) = self.hopeless.get() {
            return Err(error.clone());
        }
        let read = record_read(operation).ok_or_else(|| Error::bug("the record has no read"))?;
        let mut read = read.clone();
        read.reply.shape = Shape::Record;
        match collect_operation(
            run,
            session,
            &read,
            arguments_of(&read, operation, given),
            Pages::default(),
        )
        .await
        {
            Ok(collected) => Ok(Some(Current {
                etag: collected.meta.etag.clone(),
                record: collected.into_record(),
            })),
            Err(error) if error.subtype == Subtype::NotFound => Ok(None),
            Err(error) if would_meet_every_request(&error) => {
                Err(self.hopeless.get_or_init(|| error).clone())
            }
            Err(error) => Err(error),
        }
    }
}

/// The fields in which every sample has the value that it was asked for by.
fn key_fields(samples: &[(String, Current)]) -> Vec<String> {
    let names = samples
        .first()
        .and_then(|(_, current)| current.record.as_object());
    let is_key = |name: &&String| {
        samples
            .iter()
            .all(|(key, current)| plain_text(&current.record[name.as_str()]) == *key)
    };
    names
        .into_iter()
        .flat_map(|fields| fields.keys())
        .filter(is_key)
        .cloned()
        .collect()
}

/// Keeps, of a list's rows, only what the steps need.
struct Picker<'a> {
    wanted: &'a Wanted,
    key_fields: Vec<String>,
    rows: Mutex<HashMap<String, Box<str>>>,
}

impl Picker<'_> {
    fn take(&self, row: Value) {
        let key = plain_text(&row[&self.key_fields[0]]);
        // Where the fields that may be the key disagree, nothing shows which record this is.
        let is_sure = self
            .key_fields
            .iter()
            .all(|name| plain_text(&row[name]) == key);
        let has_all = self
            .wanted
            .fields
            .iter()
            .all(|name| row.get(name).is_some());
        if let Value::Object(mut fields) = row
            && is_sure
            && has_all
            && self.wanted.keys.contains(&key)
        {
            fields.retain(|name, _| {
                self.wanted.fields.contains(name)
                    || name == VERSION
                    || super::fields::is_a_name(name)
            });
            locked(&self.rows).insert(key, Value::Object(fields).to_string().into());
        }
    }
}

impl Sink for Picker<'_> {
    fn put(&self, event: Event) -> BoxFuture<'_, Result<()>> {
        match event {
            Event::Data(Data::Rows, lines) => {
                let rows =
                    json_text::lines(&lines).filter_map(|line| serde_json::from_slice(line).ok());
                rows.for_each(|row| self.take(row));
            }
            Event::Restart => locked(&self.rows).clear(),
            _ => {}
        }
        Box::pin(ready(Ok(())))
    }
}
