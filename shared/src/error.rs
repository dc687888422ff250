//! The one error type, from which the envelope and the exit code follow.

use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Message;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// What the caller should do about a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ErrorType {
    Api,
    Validation,
    Config,
    Authentication,
    Authorization,
    RateLimit,
    Network,
    Internal,
    Confirmation,
}

impl ErrorType {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Api => 1,
            Self::Validation => 2,
            Self::Config | Self::Authentication => 3,
            Self::Authorization => 4,
            Self::RateLimit => 5,
            Self::Network => 6,
            Self::Internal => 7,
            Self::Confirmation => 10,
        }
    }
}

macro_rules! subtypes {
    ($($kind:ident: $($subtype:ident),+;)+) => {
        /// The precise cause of a failure. Each belongs to one [`ErrorType`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Subtype { $($($subtype,)+)+ }

        impl Subtype {
            pub const ALL: &[Self] = &[$($(Self::$subtype,)+)+];

            pub fn error_type(self) -> ErrorType {
                match self { $($(Self::$subtype)|+ => ErrorType::$kind,)+ }
            }
        }
    };
}

subtypes! {
    Api: Refused, NotFound, Conflict, ServerError, InvalidReply, ListChanged, PagingUnknown, ForeignOrigin,
        WorkFailed, RowsFailed, Cancelled;
    Validation: UnknownCommand, UnknownFlag, MissingArgument, InvalidValue, InvalidFile, InvalidDescription,
        InvalidOverlay, TooLarge, UnsafeCharacter, AlreadyExists, JqSyntax, JqFailed, JqLimit, PageLimit,
        NoMatch, AmbiguousMatch, IdempotencyKeyReused, InvalidRows, UnknownJob, JobUnfinished;
    Config: NoService, UnknownService, InvalidSetting, InsecureHttp, StateUnavailable, StateDamaged, StateTooNew,
        CredentialStore, OtherKeychain, LoginUnsupported, UpgradeUnavailable, UpgradeRejected;
    Authentication: NotLoggedIn, TokenRejected, LoginPending, LoginDenied, LoginExpired, LoginFailed;
    Authorization: MissingScope, RoleForbids, Forbidden, ReadOnly, OutsideScope;
    RateLimit: RateLimited;
    Network: Unreachable, Tls, Timeout, Interrupted, Unavailable, OutcomeUnknown;
    Internal: Bug;
    Confirmation: ConfirmationRequired, DuplicateWrite, FileExists;
}

/// The one command to run next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Suggestion {
    /// The words after `yuan`.
    Run(Vec<String>),
    /// The command that failed, with these words added.
    Again(Vec<String>),
    /// The command that failed, with one word in place of another.
    Replace { typed: String, meant: String },
}

/// A failure. It is boxed so that a `Result` stays small.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Error(Box<Failure>);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Failure {
    pub subtype: Subtype,
    pub message: Message,
    /// Without one, the client gives the subtype's own hint.
    pub hint: Option<Message>,
    /// Without one, the client suggests the nearest help page.
    pub suggestion: Option<Suggestion>,
    /// Whole command lines.
    pub related_commands: Vec<String>,
    /// The service's own code, else the HTTP status, else null.
    pub code: Value,
    pub retryable: bool,
    pub request_id: Option<String>,
    /// Further fields of the error envelope.
    pub details: Map<String, Value>,
}

impl Error {
    pub fn new(subtype: Subtype, message: Message) -> Self {
        Self(Box::new(Failure {
            subtype,
            message,
            hint: None,
            suggestion: None,
            related_commands: Vec::new(),
            code: Value::Null,
            retryable: false,
            request_id: None,
            details: Map::new(),
        }))
    }

    /// A fault in yuan itself.
    pub fn bug(cause: impl std::fmt::Display) -> Self {
        Self::new(Subtype::Bug, crate::msg!("internal.bug", cause = cause))
    }

    pub fn hint(mut self, hint: Message) -> Self {
        self.0.hint = Some(hint);
        self
    }

    /// Suggests `yuan WORDS…`.
    pub fn suggest<S: Into<String>>(mut self, words: impl IntoIterator<Item = S>) -> Self {
        self.suggestion = Some(Suggestion::Run(words.into_iter().map(Into::into).collect()));
        self
    }

    /// Suggests the same command with `words` added.
    pub fn suggest_again<S: Into<String>>(mut self, words: impl IntoIterator<Item = S>) -> Self {
        self.suggestion = Some(Suggestion::Again(
            words.into_iter().map(Into::into).collect(),
        ));
        self
    }

    /// Suggests the same command with `meant` in place of `typed`.
    pub fn suggest_replacing(mut self, typed: impl Into<String>, meant: impl Into<String>) -> Self {
        self.suggestion = Some(Suggestion::Replace {
            typed: typed.into(),
            meant: meant.into(),
        });
        self
    }

    pub fn retryable(mut self) -> Self {
        self.0.retryable = true;
        self
    }

    pub fn detail(mut self, name: &str, value: impl Serialize) -> Self {
        let value = serde_json::to_value(value).unwrap_or_default();
        let value = if crate::limits::can_be_carried(&value) {
            value
        } else {
            value.to_string().into()
        };
        self.details.insert(name.to_owned(), value);
        self
    }
}

impl Deref for Error {
    type Target = Failure;

    fn deref(&self) -> &Failure {
        &self.0
    }
}

impl DerefMut for Error {
    fn deref_mut(&mut self) -> &mut Failure {
        &mut self.0
    }
}
