//! What yuan has to say, before the client puts it into words.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// A key of the client's message files, with the values for its `%{name}` placeholders.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub key: Cow<'static, str>,
    pub args: Vec<(Cow<'static, str>, String)>,
}

/// Builds a [`Message`]: `msg!("file.unreadable", path = path.display(), cause = error)`.
#[macro_export]
macro_rules! msg {
    ($key:literal $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::Message { key: $key.into(), args: vec![$((stringify!($name).into(), $value.to_string())),*] }
    };
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    En,
    Zh,
}
