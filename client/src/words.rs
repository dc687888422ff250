//! Putting messages into words. The text is in `shared/messages/`, English and Chinese side by side.

use yuan_catalog::Text;
use yuan_shared::{Error, Language, Message, message};

#[derive(Clone, Copy)]
pub struct Words {
    pub language: Language,
}

impl Words {
    /// The text of a message without placeholders.
    pub fn get(self, key: &str) -> &str {
        message::text(key, self.language).unwrap_or(key)
    }

    /// A description's own words, in this language if it has them.
    pub fn pick(self, text: &Text) -> &str {
        text.get(self.language)
    }

    /// The error's own hint, else that of its subtype.
    pub fn hint(self, error: &Error) -> String {
        match &error.hint {
            Some(hint) => self.say(hint),
            None => self.say(&error.subtype.hint()),
        }
    }

    pub fn say(self, message: &Message) -> String {
        message.in_language(self.language)
    }
}
