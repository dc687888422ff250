//! The wrapper that a service puts around its replies, as far as their schemas show one.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use yuan_shared::operation::Kind;

use crate::document::schema::Schema;
use crate::words::{among, squash};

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
        let named = |names: &str, fits: fn(Kind) -> bool| {
            let mut found = fields
                .iter()
                .filter(|(name, _)| among(&squash(name), names) && !name.contains('.'));
            found
                .find(|(_, field)| fits(field.schema.typing().kind))
                .map(|(name, _)| (*name).to_owned())
        };
        if named("id uuid", |_| true).is_some() {
            return Self::default();
        }
        let message = named("msg message errmsg error errormessage", |_| true);
        Self {
            data: named("data result payload response", |_| true),
            success: named("ok success", |kind| kind == Kind::Boolean),
            code: named("code errcode errno errorcode", |_| true).filter(|_| message.is_some()),
            message,
        }
    }

    /// The fields that most of the described replies share.
    pub fn usual<'a>(all: impl Iterator<Item = &'a Self> + Clone) -> Self {
        let usual = |field: fn(&Self) -> &Option<String>| {
            let mut counts = IndexMap::<_, usize>::new();
            all.clone()
                .for_each(|wrapper| *counts.entry(field(wrapper)).or_default() += 1);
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
