//! What an index says about its commands, beyond the operations that the engine runs.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use yuan_shared::operation::Risk;
use yuan_shared::{Language, Message};

/// A command within one index. It means nothing in another.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct CommandId(pub(crate) usize);

/// The document's own words, in whatever language it uses, and their `x-yuan-zh`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Text {
    pub en: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub zh: Option<String>,
}

impl Text {
    pub fn get(&self, language: Language) -> &str {
        match (language, &self.zh) {
            (Language::Zh, Some(zh)) => zh,
            _ => &self.en,
        }
    }
}

/// A name within a group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Child {
    pub name: String,
    /// At most 60 characters, and never empty.
    pub summary: Text,
    pub is_group: bool,
    pub deprecated: bool,
}

/// A command in one row.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub id: CommandId,
    pub command: Vec<String>,
    pub method: String,
    pub path: String,
    pub summary: Text,
    pub risk: Risk,
    pub idempotent: bool,
    pub deprecated: bool,
    /// The words after the command.
    pub example: Vec<String>,
}

/// A command in full.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Manual {
    pub listing: Listing,
    pub description: String,
    /// One for each of the operation's inputs, in the same order.
    pub inputs: Vec<InputHelp>,
    /// A sketch: `{"name!": "string", "tags": ["string"], "state": "open|closed"}`, where `!` marks what is required.
    pub body_schema: Option<Value>,
    /// A sketch of the result: for a list, of its rows without the wrapper.
    pub reply_schema: Option<Value>,
    /// The fields that a table shows, where the description names any.
    pub columns: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct InputHelp {
    pub description: Text,
    /// What the service assumes when nothing is sent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default: Option<Value>,
}

/// A description as a whole.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct About {
    pub title: Text,
    pub version: String,
    pub description: String,
    /// The service's address, where the document or its location gives an absolute one.
    pub server: Option<String>,
    /// The path of a server that the document gives without a host.
    pub server_path: Option<String>,
    /// How many operations the document holds.
    pub operations: usize,
    /// How many became commands. The rest were skipped or hidden.
    pub commands: usize,
    pub skipped: Vec<Skipped>,
    /// Faults that cost no command, such as a file that was not read.
    pub warnings: Vec<Message>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Skipped {
    pub method: String,
    pub path: String,
    pub reason: Message,
}

/// A workflow that a service publishes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub name: String,
    pub title: Text,
    pub steps: Vec<RecipeStep>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RecipeStep {
    pub say: String,
    /// A command line, without `yuan SERVICE`.
    pub run: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    /// Higher is better, on one scale for every index.
    pub score: f32,
    pub found: Found,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Found {
    Command(Listing),
    Recipe(Recipe),
}
