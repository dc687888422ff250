//! Which record a write concerns, as far as its route and its reply show.

use http::Method;
use percent_encoding::percent_decode_str;
use serde_json::Value;
use sha2::{Digest, Sha256};
use url::Url;
use yuan_shared::call::Arguments;
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::Place;

use crate::request::prepared::Prepared;
use crate::store::ledger::{Effect, EffectKind};

const CREATING_VERBS: [&str; 6] = ["create", "add", "new", "insert", "upload", "import"];
const DELETING_VERBS: [&str; 3] = ["delete", "remove", "destroy"];

/// `arguments` are the ones that `request` was built from.
pub fn effect_of(request: &Prepared, arguments: &Arguments) -> Effect {
    let operation = &request.operation;
    let segments = segments_of(&request.url);
    let ids: Vec<_> = operation
        .inputs
        .iter()
        .filter(|input| input.place != Place::Path && (input.positional || input.flag == "id"))
        .filter_map(|input| arguments.values.get(&input.flag).map(plain_text))
        .collect();
    let after_record = segments_after_record(request, &segments);
    let has_own_verb = request.method == Method::POST || request.method.is_safe();
    let address = if !ids.is_empty() && after_record != Some(0) {
        // As in `POST /users/delete?id=7` or `PUT /users` with the ID in the body.
        let collection = &segments[..segments.len().saturating_sub(has_own_verb.into())];
        Some([collection, &ids].concat())
    } else {
        after_record.map(|after| [&segments[..segments.len().saturating_sub(after)], &ids].concat())
    };

    let creates = match operation.command.last() {
        Some(verb) => is_one_of(&CREATING_VERBS, verb),
        // `yuan api` has only a path, in which a collection is a plural.
        None => segments.last().is_some_and(|last| last.ends_with('s')),
    };
    let deletes = if has_own_verb {
        after_record.is_none_or(|after| after <= 1)
            && segments
                .last()
                .is_some_and(|last| is_one_of(&DELETING_VERBS, last))
    } else {
        request.method == Method::DELETE && (after_record == Some(0) || !ids.is_empty())
    };
    match address {
        _ if has_own_verb && (creates || address.is_none()) => Effect {
            addressed: None,
            kind: EffectKind::Creates(None),
        },
        address => Effect {
            addressed: address.map(|address| hashed(&request.url, &address)),
            kind: if deletes {
                EffectKind::Deletes
            } else {
                EffectKind::Changes
            },
        },
    }
}

/// The record that a creation made: at its `Location`, at the address in its result, or by its ID in the collection.
pub fn made_by(request: &Prepared, location: Option<Url>, result: &Value) -> Option<String> {
    let in_result = result["url"].as_str().and_then(|url| Url::parse(url).ok());
    if let Some(url) = location
        .into_iter()
        .chain(in_result)
        .find(|url| url.origin() == request.url.origin())
    {
        return Some(hashed(&url, &segments_of(&url)));
    }
    let mut segments = segments_of(&request.url);
    segments.pop_if(|last| is_one_of(&CREATING_VERBS, last));
    segments.push(plain_text(result.get("id")?));
    Some(hashed(&request.url, &segments))
}

/// How many segments of the path follow its last ID, if it has one.
fn segments_after_record(request: &Prepared, segments: &[String]) -> Option<usize> {
    let operation = &request.operation;
    if operation.command.is_empty() {
        let has_own_verb = request.method == Method::POST || request.method.is_safe();
        let is_id = |segment: &String| {
            segment.starts_with(|c: char| c != 'v')
                && segment.contains(|c: char| c.is_ascii_digit())
        };
        return if has_own_verb {
            segments.iter().rev().position(is_id)
        } else {
            Some(0)
        };
    }
    let template = operation.path.split(['?', '#']).next().unwrap_or_default();
    template
        .trim_end_matches('/')
        .rsplit('/')
        .position(|segment| segment.contains('{'))
}

/// Whether `word` is one of `verbs`, alone or at the start of a name such as `add-member` or `deleteById`.
fn is_one_of(verbs: &[&str], word: &str) -> bool {
    verbs.iter().any(|verb| {
        word.strip_prefix(verb)
            .is_some_and(|rest| !rest.starts_with(char::is_lowercase))
    })
}

fn segments_of(url: &Url) -> Vec<String> {
    let segments = url.path().split('/').filter(|segment| !segment.is_empty());
    segments
        .map(|segment| percent_decode_str(segment).decode_utf8_lossy().into_owned())
        .collect()
}

/// An address may hold a secret, so only its hash is kept.
fn hashed(url: &Url, segments: &[String]) -> String {
    let address = format!(
        "{}/{}",
        url.origin().ascii_serialization(),
        segments.join("/")
    );
    hex::encode(&Sha256::digest(address)[..16])
}
