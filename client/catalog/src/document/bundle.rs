//! Gathering the files of a description into one value, in which every `$ref` is local.

use indexmap::IndexSet;
use serde_json::Value;
use url::Url;
use yuan_shared::limits::DOCUMENT_BYTES;
use yuan_shared::{Error, ErrorType, Message, Result, Subtype, msg};

use super::json::is_sample;
use super::parse::{parse_document, too_large};
use super::source::{Source, name_of};

/// The member of the root under which the other files are kept, in the order they were met.
const FILES: &str = "$files";
const MOST_FILES: usize = 20_000;

pub fn bundle(
    source: &Source,
    root: &mut Value,
    read: &mut dyn FnMut(&Url) -> Result<Vec<u8>>,
    warnings: &mut Vec<Message>,
) -> Result<()> {
    let mut addresses = IndexSet::from([source.location.clone()]);
    localize(root, "", 0, &mut addresses);
    let mut size = source.bytes.len() as u64;
    let mut files = vec![Value::Null];
    while let Some(address) = addresses.get_index(files.len()).cloned() {
        if addresses.len() > MOST_FILES {
            return Err(Error::new(
                Subtype::TooLarge,
                msg!("catalog.too_many_files", limit = MOST_FILES),
            ));
        }
        let file = permit(&source.location, &address)
            .and_then(|()| read(&address))
            .and_then(|bytes| {
                size += bytes.len() as u64;
                if size > DOCUMENT_BYTES {
                    Err(too_large(&source.name()))
                } else {
                    parse_document(&name_of(&address), &bytes)
                }
            });
        let mut file = match file {
            Ok(file) => file,
            Err(error) if spoils_the_whole(&error) => return Err(error),
            Err(error) => {
                warnings.push(error.message.clone());
                Value::Null
            }
        };
        localize(&mut file, "", files.len(), &mut addresses);
        files.push(file);
    }
    if files.len() > 1 {
        root[FILES] = files.into();
    }
    Ok(())
}

/// A file that is missing costs only what refers to it. A passing fault must not make commands vanish.
fn spoils_the_whole(error: &Error) -> bool {
    matches!(error.subtype, Subtype::TooLarge | Subtype::ServerError)
        || !matches!(
            error.subtype.error_type(),
            ErrorType::Validation | ErrorType::Api
        )
}

fn permit(document: &Url, target: &Url) -> Result<()> {
    let permitted = match document.scheme() {
        // A file address with a host is a network share.
        "file" => target.scheme() == "file" && target.host() == document.host(),
        _ => target.scheme() == document.scheme() && target.origin() == document.origin(),
    };
    if permitted {
        return Ok(());
    }
    Err(Error::new(
        Subtype::InvalidDescription,
        msg!("catalog.foreign_reference", reference = target),
    ))
}

/// Points the references of file number `file` into the bundle, and notes the files that they name.
fn localize(value: &mut Value, parent: &str, file: usize, addresses: &mut IndexSet<Url>) {
    match value {
        Value::Array(items) => {
            for item in items {
                localize(item, "", file, addresses);
            }
        }
        Value::Object(members) => {
            for (key, member) in members {
                match member {
                    Value::String(reference) if key == "$ref" => {
                        localize_reference(reference, file, addresses)
                    }
                    _ if is_sample(parent, key) => {}
                    _ => localize(member, key, file, addresses),
                }
            }
        }
        _ => {}
    }
}

fn localize_reference(reference: &mut String, file: usize, addresses: &mut IndexSet<Url>) {
    let (address, pointer) = reference.split_once('#').unwrap_or((reference, ""));
    let target = match address {
        "" if file == 0 => return,
        "" => file,
        _ => {
            let Ok(address) = addresses[file].join(address) else {
                return;
            };
            let (number, _) = addresses.insert_full(address);
            number
        }
    };
    *reference = if target == 0 {
        format!("#{pointer}")
    } else {
        format!("#/{FILES}/{target}{pointer}")
    };
}
