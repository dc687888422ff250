//! The one error type, from which the envelope and the exit code follow.

use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::{Amendment, Delivery, Message, Suggestion};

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
    ($($kind:ident { $($subtype:ident = $name:literal,)+ })+) => {
        /// The precise cause of a failure. Each belongs to one [`ErrorType`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        pub enum Subtype { $($(#[serde(rename = $name)] $subtype,)+)+ }

        impl Subtype {
            pub const ALL: &[Self] = &[$($(Self::$subtype,)+)+];

            pub fn error_type(self) -> ErrorType {
                match self { $($(Self::$subtype)|+ => ErrorType::$kind,)+ }
            }

            /// As the envelope spells it.
            pub fn name(self) -> &'static str {
                match self { $($(Self::$subtype => $name,)+)+ }
            }

            /// The hint of an error that has none of its own.
            pub fn hint(self) -> Message {
                match self { $($(Self::$subtype => crate::msg!(concat!("hint.", $name)),)+)+ }
            }
        }
    };
}

subtypes! {
    Api {
        Refused = "refused",
        NotFound = "not_found",
        Conflict = "conflict",
        ServerError = "server_error",
        InvalidReply = "invalid_reply",
        ListChanged = "list_changed",
        ListIncomplete = "list_incomplete",
        PagingUnknown = "paging_unknown",
        ForeignOrigin = "foreign_origin",
        WorkFailed = "work_failed",
        RowsFailed = "rows_failed",
        PlanStale = "plan_stale",
        UndoConflict = "undo_conflict",
        Cancelled = "cancelled",
    }
    Validation {
        UnknownCommand = "unknown_command",
        UnknownFlag = "unknown_flag",
        MissingArgument = "missing_argument",
        InvalidValue = "invalid_value",
        InvalidFile = "invalid_file",
        InvalidDescription = "invalid_description",
        InvalidOverlay = "invalid_overlay",
        TooLarge = "too_large",
        UnsafeCharacter = "unsafe_character",
        AlreadyExists = "already_exists",
        JqSyntax = "jq_syntax",
        JqFailed = "jq_failed",
        JqLimit = "jq_limit",
        PageLimit = "page_limit",
        NoMatch = "no_match",
        AmbiguousMatch = "ambiguous_match",
        IdempotencyKeyReused = "idempotency_key_reused",
        InvalidRows = "invalid_rows",
        UnknownJob = "unknown_job",
        UnknownPlan = "unknown_plan",
        Irreversible = "irreversible",
        JobUnfinished = "job_unfinished",
    }
    Config {
        NoService = "no_service",
        UnknownService = "unknown_service",
        InvalidSetting = "invalid_setting",
        InsecureHttp = "insecure_http",
        StateUnavailable = "state_unavailable",
        StateDamaged = "state_damaged",
        StateTooNew = "state_too_new",
        CredentialStore = "credential_store",
        OtherKeychain = "other_keychain",
        LoginUnsupported = "login_unsupported",
        UpgradeUnavailable = "upgrade_unavailable",
        UpgradeRejected = "upgrade_rejected",
    }
    Authentication {
        NotLoggedIn = "not_logged_in",
        TokenRejected = "token_rejected",
        LoginPending = "login_pending",
        LoginDenied = "login_denied",
        LoginExpired = "login_expired",
        LoginFailed = "login_failed",
        IdentityChanged = "identity_changed",
    }
    Authorization {
        MissingScope = "missing_scope",
        RoleForbids = "role_forbids",
        Forbidden = "forbidden",
        ReadOnly = "read_only",
        OutsideScope = "outside_scope",
    }
    RateLimit {
        RateLimited = "rate_limited",
    }
    Network {
        Unreachable = "unreachable",
        Tls = "tls",
        Timeout = "timeout",
        Interrupted = "interrupted",
        Unavailable = "unavailable",
        OutcomeUnknown = "outcome_unknown",
    }
    Internal {
        Bug = "bug",
    }
    Confirmation {
        ConfirmationRequired = "confirmation_required",
        DuplicateWrite = "duplicate_write",
        FileExists = "file_exists",
    }
}

/// A failure. It is boxed so that a `Result` stays small.
#[derive(Clone, Debug, Serialize)]
pub struct Error(Box<Failure>);

/// Jobs store errors. Those of format 1 kept among their details what are now fields, and amended commands as words.
impl<'de> Deserialize<'de> for Error {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let mut fields = Map::deserialize(deserializer)?;
        if !fields.contains_key("delivery") {
            upgrade(&mut fields);
        }
        serde_json::from_value(fields.into())
            .map(Self)
            .map_err(serde::de::Error::custom)
    }
}

fn upgrade(fields: &mut Map<String, Value>) {
    let mut take = |name: &str| {
        fields
            .get_mut("details")?
            .as_object_mut()?
            .shift_remove(name)
    };
    let (field, choices, applied) = (take("field"), take("choices"), take("write_applied"));
    fields.extend(field.map(|field| ("field".into(), field)));
    fields.extend(choices.map(|choices| ("choices".into(), choices)));
    if applied.is_some() {
        fields.insert("delivery".into(), serde_json::json!(Delivery::Applied));
    } else if fields
        .get("subtype")
        .is_some_and(|subtype| subtype == Subtype::OutcomeUnknown.name())
    {
        fields.insert("delivery".into(), serde_json::json!(Delivery::Unknown));
    }
    if fields
        .get("suggestion")
        .is_some_and(|suggestion| suggestion.get("Again").is_some())
    {
        fields.shift_remove("suggestion");
    }
}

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
    /// The flag, or the dotted path under one, whose value is at fault.
    pub field: Option<String>,
    /// What would have been accepted in its place.
    #[serde(default)]
    pub choices: Vec<String>,
    /// What became of the write, where the error came after it was cleared for sending.
    pub delivery: Option<Delivery>,
    /// That of the reply which reported the failure.
    #[serde(default)]
    pub http_status: Option<u16>,
    /// Further fields of the error envelope. They are only shown, and decide nothing.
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
            field: None,
            choices: Vec::new(),
            delivery: None,
            http_status: None,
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

    /// Suggests the same command with one option changed.
    pub fn suggest_with(mut self, amendment: Amendment) -> Self {
        self.suggestion = Some(Suggestion::Amend(amendment));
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

    pub fn field(mut self, field: impl Into<String>) -> Self {
        self.0.field = Some(field.into());
        self
    }

    pub fn choices(mut self, choices: impl IntoIterator<Item = impl ToString>) -> Self {
        self.0.choices = choices
            .into_iter()
            .map(|choice| choice.to_string())
            .collect();
        self
    }

    /// Says what became of the write. One that may have been applied is never retryable.
    pub fn delivery(mut self, delivery: Delivery) -> Self {
        self.0.delivery = Some(delivery);
        if matches!(delivery, Delivery::Applied | Delivery::Unknown) {
            self.0.retryable = false;
        }
        self
    }

    /// The envelope's fields that not every error has.
    pub fn optional_fields(&self) -> Map<String, Value> {
        let mut fields = Map::new();
        if let Some(field) = &self.0.field {
            fields.insert("field".into(), field.as_str().into());
        }
        if !self.0.choices.is_empty() {
            fields.insert("choices".into(), self.0.choices.clone().into());
        }
        if let Some(delivery) = self.0.delivery {
            fields.insert("delivery".into(), serde_json::json!(delivery));
        }
        if self.0.delivery == Some(Delivery::Applied) {
            fields.insert("write_applied".into(), true.into());
        }
        if let Some(status) = self.0.http_status {
            fields.insert("http_status".into(), status.into());
        }
        fields.extend(self.details.clone());
        fields
    }

    pub fn detail(mut self, name: &str, value: impl Serialize) -> Self {
        let value = serde_json::to_value(value).unwrap_or_default();
        let value = if crate::nesting::can_be_carried(&value) {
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
