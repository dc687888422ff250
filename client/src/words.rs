//! Putting messages into words. The text is in `messages/`, English and Chinese side by side.

use clap::Command;
use clap::builder::StyledStr;
use yuan_catalog::Text;
use yuan_shared::{Error, Language, Message, message};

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
        self.0
            .map(|language| message::text(key, language).unwrap_or(key).to_owned())
            .unwrap_or_default()
    }

    /// Puts text in the place of the message keys that a command has for help.
    pub fn localize(self, command: Command) -> Command {
        let text =
            |key: Option<&StyledStr>| self.get(&key.map(ToString::to_string).unwrap_or_default());
        let about = text(command.get_about());
        command
            .about(about)
            .mut_args(|arg| {
                let help = text(arg.get_help());
                arg.help(help)
            })
            .mut_subcommands(|command| self.localize(command))
    }

    /// A description's own words, in this language if it has them.
    pub fn pick(self, text: &Text) -> &str {
        text.get(self.0.unwrap_or_default())
    }

    /// The error's own hint, else that of its subtype.
    pub fn hint(self, error: &Error) -> String {
        self.say(&error.hint.clone().unwrap_or_else(|| error.subtype.hint()))
    }

    pub fn say(self, message: &Message) -> String {
        self.0
            .map(|language| message.in_language(language))
            .unwrap_or_default()
    }
}
