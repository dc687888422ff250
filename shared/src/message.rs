//! What yuan has to say. The text is in `messages/`, English and Chinese side by side.

use std::borrow::Cow;
use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

/// A message's key, with the values for its `%{name}` placeholders.
///
/// Job results and pending notices store these, so a released key keeps its name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message {
    pub key: Cow<'static, str>,
    pub args: Vec<(Cow<'static, str>, String)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Language {
    #[default]
    En,
    Zh,
}

/// Builds a [`Message`]: `msg!("file.unreadable", path = path.display(), cause = error)`.
///
/// It compiles only if the key exists and the names are exactly its placeholders.
#[macro_export]
macro_rules! msg {
    ($key:expr $(, $name:ident = $value:expr)* $(,)?) => {
        $crate::Message {
            key: $crate::key!($key $(, $name)*).into(),
            args: vec![$((stringify!($name).into(), $value.to_string())),*],
        }
    };
}

/// A message's key as text, checked as [`msg!`] checks it. Help pages hold these until they are shown.
#[macro_export]
macro_rules! key {
    ($key:expr $(, $name:ident)*) => {{
        const _: () = assert!(
            $crate::message::is_defined($key, &[$(stringify!($name)),*]),
            concat!("no message is named ", $key, " and has exactly these placeholders")
        );
        $key
    }};
}

struct Template {
    key: &'static str,
    placeholders: &'static [&'static str],
    en: &'static str,
    zh: &'static str,
}

/// Sorted by key.
static TEMPLATES: &[Template] = include!(concat!(env!("OUT_DIR"), "/messages.rs"));

impl Message {
    /// Values are put in once, so one that looks like a placeholder stays as it is.
    pub fn in_language(&self, language: Language) -> String {
        let mut parts = text(&self.key, language).unwrap_or(&self.key).split("%{");
        let mut sentence = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let (name, rest) = part.split_once('}').unwrap_or(("", part));
            if let Some((_, value)) = self.args.iter().find(|(known, _)| known == name) {
                sentence.push_str(value);
            }
            sentence.push_str(rest);
        }
        sentence
    }
}

/// A message's text, with its placeholders still in it.
pub fn text(key: &str, language: Language) -> Option<&'static str> {
    let template = find(key)?;
    Some(match language {
        Language::En => template.en,
        Language::Zh => template.zh,
    })
}

pub fn keys() -> impl Iterator<Item = &'static str> {
    TEMPLATES.iter().map(|template| template.key)
}

/// Whether there is such a message, and `names` are its placeholders.
pub const fn is_defined(key: &str, names: &[&str]) -> bool {
    let Some(template) = find(key) else {
        return false;
    };
    let mut place = 0;
    while place < template.placeholders.len() {
        if !contains(names, template.placeholders[place]) {
            return false;
        }
        place += 1;
    }
    names.len() == template.placeholders.len()
}

// The standard library's searches and comparisons cannot yet run at compile time.

const fn find(key: &str) -> Option<&'static Template> {
    let mut candidates = TEMPLATES;
    while let (before, [middle, after @ ..]) = candidates.split_at(candidates.len() / 2) {
        match compare(key, middle.key) {
            Ordering::Less => candidates = before,
            Ordering::Greater => candidates = after,
            Ordering::Equal => return Some(middle),
        }
    }
    None
}

const fn contains(mut names: &[&str], wanted: &str) -> bool {
    while let [name, rest @ ..] = names {
        if compare(name, wanted).is_eq() {
            return true;
        }
        names = rest;
    }
    false
}

const fn compare(left: &str, right: &str) -> Ordering {
    let (mut left, mut right) = (left.as_bytes(), right.as_bytes());
    loop {
        match (left, right) {
            ([], []) => return Ordering::Equal,
            ([], _) => return Ordering::Less,
            (_, []) => return Ordering::Greater,
            ([a, ..], [b, ..]) if *a < *b => return Ordering::Less,
            ([a, ..], [b, ..]) if *a > *b => return Ordering::Greater,
            ([_, left_rest @ ..], [_, right_rest @ ..]) => (left, right) = (left_rest, right_rest),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_use_must_name_a_key_and_exactly_its_placeholders() {
        assert!(keys().all(|key| text(key, Language::Zh).is_some()));
        assert!(is_defined("state.damaged", &["cause", "path"]));
        for names in [&["path"][..], &["path", "path"], &["path", "cause", "more"]] {
            assert!(!is_defined("state.damaged", names), "{names:?}");
        }
        assert!(!is_defined("state.damage", &["cause", "path"]));
    }

    #[test]
    fn a_value_that_looks_like_a_placeholder_stays_as_it_is() {
        let message = msg!("state.damaged", path = "%{cause}", cause = "cut");
        assert_eq!(
            message.in_language(Language::En),
            "%{cause} is damaged: cut."
        );
    }
}
