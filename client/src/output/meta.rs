//! The envelope's `meta`, and what is said in its place where the output has none.

use serde::Serialize;
use serde_json::{Map, Value, json};
use yuan_shared::{Message, msg, unsafe_text};

use super::options::Options;
use super::payload::Output;
use crate::console::Level;
use crate::context::Context;
use crate::invocation::values::Form;

/// `more`, and then the command's own notices, as one text.
pub fn notice_text(context: &Context, more: &[Message]) -> Option<String> {
    let notices = context.notices.borrow();
    let said: Vec<_> = more
        .iter()
        .chain(notices.iter())
        .map(|notice| context.words().say(notice))
        .collect();
    if said.is_empty() {
        return None;
    }
    Some(said.join(" "))
}

#[derive(Serialize)]
pub struct ShownMeta {
    request_id: Option<String>,
    #[serde(flatten)]
    list: Option<ShownList>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    dry_run: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    created: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    plan_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    etag: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status_url: Option<String>,
    #[serde(skip_serializing_if = "Map::is_empty")]
    extra: Map<String, Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    deprecated: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    sanitized: Option<u64>,
    duration_ms: u64,
}

#[derive(Serialize)]
struct ShownList {
    #[serde(skip_serializing_if = "Option::is_none")]
    page: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    page_size: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    total: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    total_page: Option<u64>,
    truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    has_more: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next: Option<String>,
}

impl ShownMeta {
    /// `sanitized` counts the hidden characters that were removed from the data.
    pub fn of(context: &Context, output: &Output, mut sanitized: u64) -> Self {
        let meta = &output.meta;
        let mut extra = Value::Object(meta.extra.clone());
        unsafe_text::strip_value(&mut extra, &mut sanitized);
        let mut clean = |text: &str| unsafe_text::strip(text, &mut sanitized).into_owned();
        let list = meta.list.as_ref().map(|list| ShownList {
            page: list.page,
            page_size: list.page_size,
            total: list.total,
            total_page: (list.total.zip(list.page_size))
                .map(|(total, size)| total.div_ceil(size.max(1))),
            truncated: list.truncated,
            has_more: list.has_more,
            next: output.next.as_deref().map(&mut clean),
        });
        Self {
            request_id: meta.request_id.as_deref().map(&mut clean),
            list,
            dry_run: meta.dry_run,
            created: meta.created,
            plan_id: meta.plan_id.clone(),
            etag: meta.etag.as_deref().map(&mut clean),
            status_url: meta.status_url.as_deref().map(&mut clean),
            extra: match extra {
                Value::Object(fields) => fields,
                _ => Map::new(),
            },
            deprecated: output.deprecated.iter().map(|name| clean(name)).collect(),
            notice: notice_text(context, &meta.notices).as_deref().map(clean),
            sanitized: Some(sanitized).filter(|count| *count > 0),
            duration_ms: context.started.elapsed().as_millis() as u64,
        }
    }

    /// Says on standard error what the caller would have learnt from `meta`.
    pub fn tell_aside(&self, context: &Context, options: &Options) {
        let console = &context.console;
        let tell = |message: Message, details| {
            console.tell(Level::Notice, &context.words().say(&message), details)
        };
        if let Some(list) = &self.list {
            if list.has_more == Some(true) || list.truncated {
                let details = json!({"has_more": true, "total": list.total, "next": list.next});
                tell(list.what_remains(), details);
            } else if let Some(total) = list.total
                && options.form == Form::Table
                && console.err_is_terminal
            {
                tell(msg!("paging.total", total = total), Value::Null);
            }
        }
        if let Some(count) = self.sanitized {
            let message = msg!("output.sanitized", count = count);
            tell(message, json!({"sanitized": count}));
        }
        if !self.deprecated.is_empty() {
            let names = json!(self.deprecated);
            let message = msg!("output.deprecated", names = names);
            tell(message, json!({"deprecated": names}));
        }
        if let Some(notice) = &self.notice {
            console.tell(Level::Notice, notice, Value::Null);
        }
    }
}

impl ShownList {
    fn what_remains(&self) -> Message {
        match (self.page, self.total_page, self.total) {
            (Some(page), Some(pages), Some(total)) if !self.truncated => {
                msg!(
                    "paging.more_pages",
                    page = page,
                    pages = pages,
                    total = total
                )
            }
            _ => msg!("paging.more_rows"),
        }
    }
}
