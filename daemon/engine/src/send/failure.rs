//! Whether a reply is a failure, and of which kind: by the description's rules, its status, or its wrapper.

use std::cell::LazyCell;
use std::time::Duration;

use serde_json::Value;
use yuan_shared::field_path::plain_text;
use yuan_shared::reply::{Condition, ErrorRule, Verdict};
use yuan_shared::secret::mask_quoted;
use yuan_shared::{Delivery, Error, FieldPath, Subtype, msg};

use super::delivery::delivery_of;
use crate::auth::session::Session;
use crate::net::response::Response;
use crate::net::throttle;
use crate::net::transport::Fault;
use crate::reply::answer::{quoted, text_of};
use crate::reply::complaint::{beyond_message, code_in, flatten, message_in, reports_failure};
use crate::reply::outline::Outline;
use crate::request::prepared::Prepared;

const LONGEST_FAILURE: usize = 16 * 1024;
const LONGEST_MESSAGE: usize = 600;

/// One attempt that did not give a result.
pub struct Failure {
    pub error: Error,
    /// What became of the request, if it was a write.
    pub delivery: Delivery,
    /// How long the service asks the caller to wait.
    pub wait: Option<Duration>,
    pub reply: Option<Box<FailedReply>>,
}

pub struct FailedReply {
    pub response: Response,
    /// The service's own message.
    pub said: String,
}

impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        let (delivery, error) = match fault {
            Fault::NotSent(error) => (Delivery::NotSent, error),
            Fault::Unanswered(error) => (Delivery::Unknown, error),
        };
        Self {
            error,
            delivery,
            wait: None,
            reply: None,
        }
    }
}

/// Gives the response back if it is a success.
pub fn judge(
    session: &Session,
    request: &Prepared,
    response: Response,
) -> Result<Response, Failure> {
    match find_failure(session, request, &response) {
        None => Ok(response),
        Some((failure, said)) => Err(Failure {
            reply: Some(FailedReply { response, said }.into()),
            ..failure
        }),
    }
}

fn find_failure(
    session: &Session,
    request: &Prepared,
    response: &Response,
) -> Option<(Failure, String)> {
    let text = LazyCell::new(|| text_of(response).unwrap_or_default());
    let body = LazyCell::new(|| Outline::parse(text.trim()));
    let part = |path: &[&str]| match path {
        ["status"] => Some(response.status.as_u16().into()),
        ["header", name] => response.header(name).map(Value::from),
        ["body", path @ ..] => body
            .as_ref()?
            .value_at(path)
            .filter(|value| !value.is_null()),
        _ => None,
    };
    let meets = |condition: &Condition| {
        part(&condition.at.segments().collect::<Vec<_>>())
            .is_some_and(|found| holds(condition, &found))
    };
    let rule = request
        .operation
        .errors
        .iter()
        .find(|rule| rule.when.iter().all(meets));
    let has_failed = match rule {
        Some(rule) => rule.verdict != Verdict::Success,
        None if response.status == 304 => !request.headers.contains_key("if-none-match"),
        None if !response.status.is_success() => true,
        None => may_report_failure(&response.body) && body.as_ref().is_some_and(reports_failure),
    };
    if !has_failed {
        return None;
    }

    let secrets = request.secret_values();
    let mut whole = body
        .as_ref()
        .and_then(|body| body.value_at(&[]))
        .unwrap_or_default();
    mask_quoted(&mut whole, &secrets);
    let declared = |path: fn(&ErrorRule) -> &Option<FieldPath>| path(rule?).as_ref()?.get(&whole);
    let said = declared(|rule| &rule.message)
        .and_then(flatten)
        .or_else(|| message_in(&whole));
    let said = match said {
        Some(said) => said.chars().take(LONGEST_MESSAGE).collect(),
        None => gist_of(response, &text, &secrets),
    };
    let said = if said.is_empty() {
        response
            .status
            .canonical_reason()
            .unwrap_or_default()
            .to_owned()
    } else {
        said
    };
    let own_code = declared(|rule| &rule.code).or_else(|| code_in(&whole));
    // Some services answer 200 to everything, and put the true status in their wrapper.
    let status = match own_code.and_then(|code| plain_text(code).parse().ok()) {
        Some(code @ (401 | 403)) if response.status.is_success() => code,
        _ => response.status.as_u16(),
    };
    let verdict = rule.map_or_else(
        || verdict_of(session, response, status, &said),
        |rule| rule.verdict,
    );
    let service = &session.account.service;
    let mut error = describe(session, request, response, verdict, &said);
    error.code = own_code
        .cloned()
        .unwrap_or_else(|| response.status.as_u16().into());
    error.request_id = response.request_id(service);
    error.http_status = Some(response.status.as_u16());
    if let Some(rest) = beyond_message(request.masked(whole.clone()), &said) {
        error = error.detail("details", rest);
    }
    let rules_wait = rule.and_then(|rule| rule.retry_after);
    if let Some(seconds) = rules_wait {
        error = error.detail("retry_after", seconds);
    }
    let wait = throttle::requested_wait(&service.conventions.rate_limit, response)
        .or(rules_wait.map(Duration::from_secs));
    Some((
        Failure {
            error,
            delivery: delivery_of(response, rule),
            wait,
            reply: None,
        },
        said,
    ))
}

/// A reply that only reports a failure is short, but one with `errors` beside its data need not be.
fn may_report_failure(body: &[u8]) -> bool {
    body.len() <= LONGEST_FAILURE || memchr::memmem::find(body, b"\"errors\"").is_some()
}

/// A page's title, or the start of any other text.
fn gist_of(response: &Response, text: &str, secrets: &[String]) -> String {
    let mut gist = Value::from(text);
    if response.is_html() {
        gist = text
            .split_once("<title>")
            .and_then(|(_, rest)| rest.split('<').next())
            .unwrap_or_default()
            .into();
    }
    mask_quoted(&mut gist, secrets);
    quoted(&plain_text(&gist))
}

fn holds(condition: &Condition, found: &Value) -> bool {
    let text = plain_text(found);
    let among = |values: &[Value]| values.iter().any(|value| plain_text(value) == text);
    (condition.is.is_empty() || among(&condition.is))
        && !among(&condition.not)
        && condition
            .contains
            .as_ref()
            .is_none_or(|part| text.to_lowercase().contains(&part.to_lowercase()))
}

fn verdict_of(session: &Session, response: &Response, status: u16, said: &str) -> Verdict {
    let said = said.to_lowercase();
    let about_token = [
        "invalid token",
        "token expired",
        "token has expired",
        "credentials were not provided",
        "bad credentials",
    ];
    let limit = &session.account.service.conventions.rate_limit;
    let exhausted =
        throttle::exhausted_for(limit, response).is_some() || said.contains("rate limit");
    match status {
        401 => Verdict::Authentication,
        403 if exhausted => Verdict::RateLimit,
        403 if response.status.is_success() => Verdict::Authorization,
        403 if !session.has_credential()
            || about_token.iter().any(|phrase| said.contains(phrase)) =>
        {
            Verdict::Authentication
        }
        403 => Verdict::Authorization,
        404 | 410 => Verdict::NotFound,
        409 | 412 => Verdict::Conflict,
        429 => Verdict::RateLimit,
        408 | 502..=504 => Verdict::Unavailable,
        500.. => Verdict::ServerError,
        _ => Verdict::Api,
    }
}

fn describe(
    session: &Session,
    request: &Prepared,
    response: &Response,
    verdict: Verdict,
    said: &str,
) -> Error {
    let service = &session.account.service.name;
    let refusal = |subtype| {
        Error::new(
            subtype,
            msg!("reply.refused", service = service, said = said),
        )
    };
    match verdict {
        Verdict::Api if response.status.is_redirection() => {
            let target = response.location();
            let foreign = target
                .as_ref()
                .is_some_and(|target| target.origin() != response.url.origin());
            let target = target
                .map(|target| target[..url::Position::AfterPath].to_owned())
                .unwrap_or_default();
            let subtype = if foreign {
                Subtype::ForeignOrigin
            } else {
                Subtype::InvalidReply
            };
            Error::new(
                subtype,
                msg!("reply.redirected", service = service, target = target),
            )
        }
        Verdict::Api | Verdict::Success => refusal(Subtype::Refused),
        Verdict::NotFound if !session.has_credential() && request.operation.access.needs_login => {
            refusal(Subtype::NotFound).hint(msg!("reply.not_found_anonymous"))
        }
        Verdict::NotFound => refusal(Subtype::NotFound),
        Verdict::Conflict => refusal(Subtype::Conflict),
        Verdict::ServerError => refusal(Subtype::ServerError),
        Verdict::RateLimit => refusal(Subtype::RateLimited).retryable(),
        Verdict::Unavailable => refusal(Subtype::Unavailable).retryable(),
        Verdict::Authentication => session.rejected(said),
        Verdict::Authorization => match challenged_scopes(response) {
            Some(scopes) => session.lacks(&scopes),
            None => {
                refusal(Subtype::Forbidden).suggest(session.account.auth_command("whoami", &[]))
            }
        },
    }
}

/// The scopes that an RFC 6750 challenge asks for.
fn challenged_scopes(response: &Response) -> Option<Vec<String>> {
    let challenge = response
        .header("www-authenticate")
        .filter(|challenge| challenge.contains("insufficient_scope"))?;
    let scopes = challenge.split_once("scope=\"")?.1.split('"').next()?;
    Some(scopes.split_whitespace().map(str::to_owned).collect())
}

/// Whether a failure says nothing of its own request, so that further ones are pointless.
pub fn would_meet_every_request(error: &Error) -> bool {
    matches!(
        error.subtype.error_type(),
        yuan_shared::ErrorType::Authentication
            | yuan_shared::ErrorType::Config
            | yuan_shared::ErrorType::RateLimit
    ) || matches!(
        error.subtype,
        Subtype::MissingScope | Subtype::RoleForbids | Subtype::Unreachable | Subtype::Tls
    )
}
