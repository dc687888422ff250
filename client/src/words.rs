//! Putting messages into words. The text is in `messages/`, English and Chinese side by side.

use yuan_catalog::Text;
use yuan_shared::{Error, Language, Message};

#[derive(Clone, Copy)]
pub struct Words(Option<Language>);

impl Words {
    /// Gives no text, for a command that is built only to be parsed.
    pub const NONE: Self = Self(None);

    pub fn of(language: Language) -> Self {
        Self(Some(language))
    }

    pub fn language(self) -> Option<Language> {
        self.0
    }

    pub fn get(self, key: &str) -> String {
        let locale = |language| if language == Language::Zh { "zh" } else { "en" };
        self.0
            .map(|language| rust_i18n::t!(key, locale = locale(language)).into_owned())
            .unwrap_or_default()
    }

    /// A description's own words, in this language if it has them.
    pub fn pick(self, text: &Text) -> &str {
        text.get(self.0.unwrap_or_default())
    }

    /// The error's own hint, else that of its subtype.
    pub fn hint(self, error: &Error) -> String {
        let usual = || {
            self.get(&format!(
                "hint.{}",
                serde_json::json!(error.subtype)
                    .as_str()
                    .unwrap_or_default()
            ))
        };
        error
            .hint
            .as_ref()
            .map_or_else(usual, |hint| self.say(hint))
    }

    /// Values are put in once, so one that looks like a placeholder stays as it is.
    pub fn say(self, message: &Message) -> String {
        let text = self.get(&message.key);
        let mut parts = text.split("%{");
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |said, part| {
            let (name, rest) = part.split_once('}').unwrap_or(("", part));
            said + message
                .args
                .iter()
                .find(|(known, _)| known == name)
                .map_or("", |(_, value)| value)
                + rest
        })
    }
}
