//! The wrapper that a service puts around its replies, as far as their schemas show one.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use yuan_shared::operation::Kind;
use yuan_shared::vocabulary::{Word, is_common_in_records, is_id, word};

use crate::document::schema::Schema;

/// The names of a wrapper's fields.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Wrapper {
    pub data: Option<String>,
    /// A boolean that is false on failure.
    pub success: Option<String>,
    pub code: Option<String>,
    pub message: Option<String>,
}

impl Wrapper {
    pub fn of(reply: &Schema) -> Self {
        let fields = reply.fields();
        if fields.keys().any(|name| is_id(name)) {
            return Self::default();
        }
        let find = |fits: fn(&str, Kind) -> bool| {
            let mut usable = fields
                .iter()
                .filter(|(name, _)| !name.contains('.') && !is_common_in_records(name));
            let (name, _) = usable.find(|(name, field)| fits(name, field.schema.typing().kind))?;
            Some((*name).to_owned())
        };
        let message = find(|name, _| word(name) == Word::Message)
            .or_else(|| find(|name, _| word(name) == Word::Errors));
        // A `status` is a word such as "ok" more often than a number, and a code means little without a message.
        let code = match message {
            Some(_) => find(|name, kind| {
                word(name) == Word::Verdict && kind != Kind::Boolean && name != "status"
            }),
            None => None,
        };
        Self {
            data: find(|name, _| word(name) == Word::Data),
            success: find(|name, kind| word(name) == Word::Verdict && kind == Kind::Boolean),
            code,
            message,
        }
    }

    /// The fields that most of the described replies share.
    pub fn usual<'a>(all: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let usual = |field: fn(&Self) -> &Option<String>| {
            let mut counts = IndexMap::<_, usize>::new();
            for wrapper in all.clone() {
                *counts.entry(field(wrapper)).or_default() += 1;
            }
            let replies: usize = counts.values().sum();
            counts
                .into_iter()
                .find(|(_, count)| count * 2 > replies)
                .and_then(|(name, _)| name.clone())
        };
        Self {
            data: usual(|it| &it.data),
            success: usual(|it| &it.success),
            code: usual(|it| &it.code),
            message: usual(|it| &it.message),
        }
    }
}
