//! The envelope's `meta`, and what is said in its place where the output has none.

use serde_json::{Map, Value, json};
use yuan_shared::call::Pages;
use yuan_shared::{Message, msg, unsafe_text};

use super::{Form, Outcome, failure};
use crate::context::Context;

pub fn notice_text(context: &Context, more: &[Message]) -> Option<String> {
    let notices = context.notices.borrow();
    let said: Vec<_> = more
        .iter()
        .chain(notices.iter())
        .map(|notice| context.words().say(notice))
        .collect();
    (!said.is_empty()).then(|| said.join(" "))
}

pub fn meta_of(context: &Context, outcome: &Outcome, mut sanitized: u64) -> Value {
    let meta = &outcome.meta;
    let mut fields = Map::from_iter([("request_id".to_owned(), json!(meta.request_id))]);
    let mut add = |name: &str, value: Value| {
        drop((!value.is_null()).then(|| fields.insert(name.into(), value)))
    };
    if let Some(list) = &meta.list {
        add("page", json!(list.page));
        add("page_size", json!(list.page_size));
        add("total", json!(list.total));
        add(
            "total_page",
            json!(
                list.total
                    .zip(list.page_size)
                    .map(|(total, size)| total.div_ceil(size.max(1)))
            ),
        );
        add("truncated", json!(list.truncated));
        add("has_more", json!(list.has_more));
        add(
            "next",
            json!(
                list.next
                    .as_ref()
                    .filter(|_| !outcome.listed_by_job)
                    .and_then(|next| continuation(context, next))
            ),
        );
    }
    add("dry_run", json!(meta.dry_run.then_some(true)));
    add("created", json!(meta.created));
    add("etag", json!(meta.etag));
    add("status_url", json!(meta.status_url));
    add(
        "extra",
        json!((!meta.extra.is_empty()).then_some(&meta.extra)),
    );
    add(
        "deprecated",
        json!((!outcome.deprecated.is_empty()).then_some(&outcome.deprecated)),
    );
    add("notice", json!(notice_text(context, &meta.notices)));
    let mut fields = Value::Object(fields);
    unsafe_text::strip_value(&mut fields, &mut sanitized);
    if sanitized > 0 {
        fields["sanitized"] = sanitized.into();
    }
    fields["duration_ms"] = (context.started.elapsed().as_millis() as u64).into();
    fields
}

/// This command, moved on to the rest of its list.
fn continuation(context: &Context, next: &Pages) -> Option<String> {
    let moved = [
        ("--page", next.page.map(|page| page.to_string())),
        ("--page-size", next.size.map(|size| size.to_string())),
        ("--page-cursor", next.cursor.clone()),
    ];
    let drop_old = |words: &mut Vec<String>| {
        // The rest of a list must not replace the file that holds its start.
        for name in moved.iter().map(|(name, _)| *name).chain(["--out"]) {
            while let Some(place) = words
                .iter()
                .position(|word| word.split('=').next() == Some(name))
            {
                words.drain(
                    place
                        ..(place + if words[place].contains('=') { 1 } else { 2 }).min(words.len()),
                );
            }
        }
    };
    let added: Vec<_> = moved
        .iter()
        .filter_map(|(name, value)| Some([(*name).to_owned(), value.clone()?]))
        .flatten()
        .collect();
    failure::again(context, drop_old, &added)
}

/// Says on standard error what the caller would have learnt from `meta`.
pub fn tell_aside(context: &Context, meta: &Value) {
    let tell = |message: Message, details| {
        context
            .console
            .tell("notice", &context.words().say(&message), details)
    };
    if meta["has_more"] == true || meta["truncated"] == true {
        let details = json!({"has_more": true, "total": meta["total"], "next": meta["next"]});
        let message = match (meta["page"].as_u64(), meta["total_page"].as_u64()) {
            (Some(page), Some(pages)) if meta["truncated"] == false => {
                msg!(
                    "paging.more_pages",
                    page = page,
                    pages = pages,
                    total = meta["total"]
                )
            }
            _ => msg!("paging.more_rows"),
        };
        tell(message, details);
    } else if context.options().form == Form::Table
        && context.console.err_is_terminal
        && meta["total"].is_number()
    {
        tell(msg!("paging.total", total = meta["total"]), Value::Null);
    }
    if let Some(count) = meta["sanitized"].as_u64() {
        tell(
            msg!("output.sanitized", count = count),
            json!({"sanitized": count}),
        );
    }
    if let Some(names) = meta["deprecated"].as_array() {
        tell(
            msg!("output.deprecated", names = json!(names)),
            json!({"deprecated": names}),
        );
    }
    if let Some(notice) = meta["notice"].as_str() {
        context.console.tell("notice", notice, Value::Null);
    }
}
