//! One operation of a service, compiled: all that the engine needs to run it, and no help text.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::paging::Paging;
use crate::reply::{ErrorRule, Reply};
use crate::secret::{is_secret_noun, names_a_secret};
use crate::{FieldPath, is_default};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Operation {
    /// The nouns, then the verb.
    pub command: Vec<String>,
    /// In upper case.
    pub method: String,
    /// As in the document, with `{name}` for each path input.
    pub path: String,
    /// The operation's own absolute server address, where it differs from the document's.
    pub server: Option<String>,
    pub risk: Risk,
    /// A POST whose name says that it only reads. It is a write until somebody marks it.
    #[serde(skip_serializing_if = "is_default")]
    pub looks_like_read: bool,
    /// Sending it twice does what sending it once does.
    pub idempotent: bool,
    /// Its description says that it is not, whatever its method, so the duplicate guard covers it.
    #[serde(skip_serializing_if = "is_default")]
    pub declared_not_idempotent: bool,
    pub deprecated: bool,
    /// Positional inputs first, in the order they are typed.
    pub inputs: Vec<Input>,
    pub body: Option<Body>,
    pub access: Access,
    pub reply: Reply,
    pub paging: Option<Paging>,
    /// The operation's rules, then the service's. The first that matches decides.
    pub errors: Vec<ErrorRule>,
    pub poll: Option<Poll>,
    /// The look-ups that the inputs name.
    pub lookups: Vec<Lookup>,
    /// For a write, the read that shows its effect: the record it addresses, else the collection it adds to.
    /// Its path inputs are, by position, the first of this operation's.
    pub read_back: Option<Box<Operation>>,
    /// For an update, the list that holds its record. Its path inputs are, by position, the first of this operation's.
    #[serde(skip_serializing_if = "is_default")]
    pub listed_by: Option<Box<Operation>>,
    /// The fields of its record that an update can write, where it is no update itself.
    #[serde(skip_serializing_if = "is_default")]
    pub writable: Vec<String>,
    /// How the write is reversed, where that is not by restoring its fields.
    #[serde(skip_serializing_if = "is_default")]
    pub undo: Option<Undo>,
    #[serde(skip_serializing_if = "is_default")]
    pub trial: Option<Trial>,
}

impl Operation {
    /// Whether its method or its verb says that it updates a record.
    pub fn sets_fields(&self) -> bool {
        match self.method.as_str() {
            "PUT" | "PATCH" => true,
            "POST" => self.command.last().is_some_and(|verb| verb == "update"),
            _ => false,
        }
    }

    /// Whether its nouns name a secret, so that any value of its body or its reply may be one.
    pub fn handles_secrets(&self) -> bool {
        match self.command.split_last() {
            Some((_, nouns)) => nouns.iter().any(|noun| is_secret_noun(noun)),
            // `yuan api` has only a path.
            None => self.path.split('/').any(is_secret_noun),
        }
    }

    /// Whether the input's value must not be shown.
    pub fn is_secret(&self, input: &Input) -> bool {
        input.secret || (input.place == Place::Body && self.handles_secrets())
    }

    /// Whether a field, parameter or header of this name is a secret. The description decides where it has the name.
    pub fn names_a_secret(&self, name: &str) -> bool {
        match self
            .inputs
            .iter()
            .find(|input| input.name.eq_ignore_ascii_case(name))
        {
            Some(input) => input.secret,
            None => names_a_secret(name),
        }
    }

    /// The look-up that turns names into this input's IDs.
    pub fn lookup_of(&self, input: &Input) -> Option<&Lookup> {
        let name = input.lookup.as_ref()?;
        self.lookups.iter().find(|lookup| lookup.name == *name)
    }
}

/// Ordered from harmless to harmful. The default is the one that the gate stops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Risk {
    Read,
    #[default]
    Write,
    Destructive,
}

impl Input {
    /// How help and errors name it as a positional argument.
    pub fn argument_name(&self) -> String {
        self.flag.to_uppercase().replace('-', "_")
    }

    /// As it is typed: `ASSET_ID` or `--due-date`.
    pub fn spelled(&self) -> String {
        if self.positional {
            self.argument_name()
        } else {
            format!("--{}", self.flag)
        }
    }
}

impl Risk {
    /// The risk of an operation of which only the method is known.
    pub fn of_method(method: &str) -> Self {
        match method {
            "GET" | "HEAD" | "OPTIONS" | "QUERY" => Self::Read,
            "DELETE" => Self::Destructive,
            _ => Self::Write,
        }
    }
}

/// Who may call an operation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Access {
    /// The description lists security requirements for it, and none of them is empty.
    pub needs_login: bool,
    /// Any one of these sets of scopes is enough. Empty where the description names none.
    pub scopes: Vec<Vec<String>>,
}

/// A parameter, or a top-level field of the body.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Input {
    /// As the service spells it.
    pub name: String,
    /// Kebab-case, without dashes in front, and unique within the operation.
    pub flag: String,
    pub place: Place,
    pub kind: Kind,
    /// The input is a list of `kind`.
    #[serde(skip_serializing_if = "is_default")]
    pub list: bool,
    /// Typed as an argument. True of every path input.
    #[serde(skip_serializing_if = "is_default")]
    pub positional: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub required: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub nullable: bool,
    /// The only values allowed, if any are listed.
    #[serde(skip_serializing_if = "is_default")]
    pub choices: Vec<Choice>,
    #[serde(skip_serializing_if = "is_default")]
    pub style: Style,
    #[serde(skip_serializing_if = "is_default")]
    pub explode: bool,
    /// A path input whose value may hold `/`.
    #[serde(skip_serializing_if = "is_default")]
    pub multi_segment: bool,
    /// What the overlay has yuan send when the caller gives nothing. A schema's `default` is the service's to apply.
    #[serde(skip_serializing_if = "is_default")]
    pub default: Option<Value>,
    /// `default` is always sent, and there is no flag.
    #[serde(skip_serializing_if = "is_default")]
    pub constant: bool,
    /// Masked in previews and logs.
    #[serde(skip_serializing_if = "is_default")]
    pub secret: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub deprecated: bool,
    /// A field of the body that the schema of `read_back` has too, so a record without it has no value there.
    #[serde(skip_serializing_if = "is_default")]
    pub readable: bool,
    /// Column headings that stand for this input in a spreadsheet.
    #[serde(skip_serializing_if = "is_default")]
    pub titles: Vec<String>,
    /// The name of one of the operation's look-ups.
    #[serde(skip_serializing_if = "is_default")]
    pub lookup: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    Path,
    #[default]
    Query,
    Header,
    Cookie,
    Body,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    String,
    /// A string of format `date`.
    Date,
    /// A string of format `date-time`.
    DateTime,
    /// A string of format `decimal`.
    Decimal,
    Integer,
    Number,
    Boolean,
    Object,
    /// A file to upload.
    File,
    /// The schema allows several types, or names none.
    #[default]
    Any,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Choice {
    pub value: Value,
    /// What people call the value.
    #[serde(default, skip_serializing_if = "is_default")]
    pub titles: Vec<String>,
}

/// OpenAPI's ways to spell a list or an object in a URL, a header or a form.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Style {
    #[default]
    Form,
    Simple,
    Label,
    Matrix,
    SpaceDelimited,
    PipeDelimited,
    TabDelimited,
    DeepObject,
    /// The parameter has `content` in place of a schema, and is sent as JSON text.
    Json,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Body {
    /// The `Content-Type` to send; never a wildcard.
    pub media_type: String,
    pub encoding: Encoding,
    pub required: bool,
    /// The body is a JSON array, so it has no fields to give flags to.
    pub array: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Encoding {
    #[default]
    Json,
    Form,
    Multipart,
    /// Text or bytes, sent as they are.
    Raw,
}

/// How to turn a name into an ID: read a list, and match one of its fields exactly.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Lookup {
    pub name: String,
    /// The list to read. It has no look-ups of its own.
    pub list: Operation,
    /// The field of a row that holds its ID.
    pub id: FieldPath,
    /// The fields that tell candidates apart, the row's name first.
    pub show: Vec<FieldPath>,
    pub keys: Vec<LookupKey>,
}

/// `id:1500` is the ID 1500, whatever else those digits name.
pub const ID_PREFIX: &str = "id";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LookupKey {
    /// `tag` in `tag:LT-0042`.
    pub prefix: String,
    /// The field of a row that must equal the value.
    pub field: FieldPath,
    /// The flag of the list that narrows it to likely rows. Without one, the whole list is read.
    pub filter: Option<String>,
}

/// An operation that only starts the work; another tells how it is going.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Poll {
    pub status: Box<Operation>,
    /// For each flag of `status`, the field of the first result that fills it.
    pub arguments: IndexMap<String, FieldPath>,
    /// The field of a status result that is compared with `done` and `failed`.
    pub state: FieldPath,
    pub done: Vec<Value>,
    pub failed: Vec<Value>,
    /// The field of a status result that says why the work failed.
    pub message: Option<FieldPath>,
    pub every_seconds: u64,
}

/// The inverse of a write. Its operation has a `read_back`, and no look-ups, `listed_by` or `undo` of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Undo {
    /// The description says that there is none.
    Never,
    /// The DELETE one segment below a creation's path.
    Delete(Box<Operation>),
    Declared {
        operation: Box<Operation>,
        /// By flag.
        arguments: IndexMap<String, UndoArgument>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UndoArgument {
    /// What the write was given for this flag.
    Input(String),
    /// A field of the write's result.
    Result(FieldPath),
    /// A field of the record as it was before the write.
    Before(FieldPath),
    Value(Value),
}

/// The parameter that makes the service check a write without doing it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trial {
    /// The query, a header or the body.
    pub place: Place,
    pub name: String,
    pub value: Value,
}
