//! Whether a reply is a failure, and of which kind: by the description's rules, its status, or its wrapper.

use std::cell::LazyCell;

use serde_json::Value;
use yuan_shared::field_path::plain_text;
use yuan_shared::reply::{Condition, ErrorRule, Verdict};
use yuan_shared::{Error, Subtype, msg};

use super::outline::Outline;
use super::{Word, quoted, text_of, word};
use crate::auth::Session;
use crate::http::{Response, throttle};
use crate::request::Prepared;

/// A reply that only reports a failure is short, so a longer one is not looked into unless a rule asks.
const LONGEST_FAILURE: usize = 16 * 1024;
const LONGEST_MESSAGE: usize = 600;

pub(crate) fn failure_in(
    session: &Session,
    request: &Prepared,
    response: &Response,
) -> Option<Error> {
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
    let not_modified = response.status == 304 && request.headers.contains_key("if-none-match");
    match rule {
        Some(rule) if rule.verdict == Verdict::Success => return None,
        Some(_) => {}
        None if not_modified => return None,
        None if !response.status.is_success() => {}
        None if response.body.len() <= LONGEST_FAILURE
            && body.as_ref().is_some_and(reports_failure) => {}
        None => return None,
    }

    let whole = body
        .as_ref()
        .and_then(|body| body.value_at(&[]))
        .unwrap_or_default();
    let declared =
        |path: fn(&ErrorRule) -> &Option<yuan_shared::FieldPath>| path(rule?).as_ref()?.get(&whole);
    let said = declared(|rule| &rule.message)
        .and_then(flatten)
        .or_else(|| message_in(&whole))
        .unwrap_or_else(|| match response.is_html() {
            true => quoted(
                text.split_once("<title>")
                    .and_then(|(_, rest)| rest.split('<').next())
                    .unwrap_or_default(),
            ),
            false => quoted(&text),
        });
    let said = match said.chars().take(LONGEST_MESSAGE).collect::<String>() {
        said if said.is_empty() => response
            .status
            .canonical_reason()
            .unwrap_or_default()
            .to_owned(),
        said => said,
    };
    let verdict = rule.map_or_else(|| verdict_of(session, response, &said), |rule| rule.verdict);
    let mut error = describe(session, request, response, verdict, &said);
    let own_code = declared(|rule| &rule.code).or_else(|| code_in(&whole));
    error.code = own_code
        .cloned()
        .unwrap_or_else(|| response.status.as_u16().into());
    error.request_id = response.request_id(&session.account.service);
    error = error.detail("http_status", response.status.as_u16());
    if let Some(rest) = beyond_message(request.masked(whole.clone()), &said) {
        error = error.detail("details", rest);
    }
    Some(match rule.and_then(|rule| rule.retry_after) {
        Some(seconds) => error.detail("retry_after", seconds),
        None => error,
    })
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

/// Whether this is one of the usual wrappers, saying no. A record that merely has such a field has others too.
pub(super) fn reports_failure(body: &Outline) -> bool {
    let field = |wanted: &str| {
        body.fields()
            .find(|(name, _)| name.eq_ignore_ascii_case(wanted))
            .map(|(_, json)| json)
    };
    let has = |wanted| body.fields().any(|(name, _)| word(name) == wanted);
    let has_result = body.fields().any(|(name, json)| {
        matches!(word(name), Word::Data | Word::Rows)
            && !matches!(json, "null" | "{}" | "[]" | "\"\"")
    });
    let flag = field("ok").or(field("success"));
    let explained = has(Word::Message) || has(Word::Errors);
    let says_no = flag == Some("false") || field("errcode").is_some_and(is_bad_code);
    match flag {
        _ if has(Word::Identity) => false,
        Some("true") => false,
        _ if says_no => {
            body.is_wrapper()
                || field("errmsg").is_some()
                || (field("ok").is_some() && has(Word::Errors))
        }
        _ => {
            let says_fine = body
                .fields()
                .any(|(name, json)| word(name) == Word::Message && tells_of_success(json));
            // Some services number their success 1 or 20000, and then there is a result or a word to show it.
            let may_be_success =
                |json: &str| has_result && matches!(json.trim_matches(['"', '0']), "1" | "2");
            let bad = field("code").is_some_and(|code| is_bad_code(code) && !may_be_success(code))
                || (!has_result && matches!(field("status"), Some("\"error\"" | "\"fail\"")));
            body.is_wrapper() && explained && bad && !says_fine
        }
    }
}

/// A number other than 0 and HTTP's successes, perhaps after letters as in `A0230`, or a name such as `INVALID_TOKEN`.
fn is_bad_code(json: &str) -> bool {
    let code = json.trim_matches('"').to_lowercase();
    match code.trim_start_matches(char::is_alphabetic).parse::<i64>() {
        Ok(number) => number != 0 && !(200..=206).contains(&number),
        Err(_) => ["error", "fail", "invalid"]
            .iter()
            .any(|part| code.contains(part)),
    }
}

fn tells_of_success(json: &str) -> bool {
    let said = serde_json::from_str::<String>(json)
        .unwrap_or_default()
        .to_lowercase();
    let has = |parts: &[&str]| parts.iter().any(|part| said.contains(part));
    said == "ok"
        || (has(&["success", "成功"])
            && !has(&["unsuccess", "not ", "no ", "fail", "不", "未", "没", "失败"]))
}

fn verdict_of(session: &Session, response: &Response, said: &str) -> Verdict {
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
    match response.status.as_u16() {
        401 => Verdict::Authentication,
        403 if exhausted => Verdict::RateLimit,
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
            let target = response
                .header("location")
                .and_then(|location| response.url.join(location).ok());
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

pub(super) fn message_in(body: &Value) -> Option<String> {
    let of = |wanted| {
        body.as_object()?
            .iter()
            .filter(|(name, _)| word(name) == wanted)
            .find_map(|(_, value)| flatten(value))
    };
    of(Word::Message)
        .or_else(|| of(Word::Errors))
        .or_else(|| flatten(body.get("title")?))
        .or_else(|| each_field(body))
}

/// A message as text, where it may be a list of them or one for each field.
fn flatten(value: &Value) -> Option<String> {
    let text = match value {
        Value::String(text) => text.trim().to_owned(),
        Value::Array(items) => items
            .iter()
            .filter_map(flatten)
            .collect::<Vec<_>>()
            .join("; "),
        Value::Object(_) => message_in(value)?,
        _ => String::new(),
    };
    (!text.is_empty()).then_some(text)
}

fn each_field(body: &Value) -> Option<String> {
    let fields = body
        .as_object()?
        .iter()
        .filter_map(|(name, value)| Some(format!("{name}: {}", flatten(value)?)));
    Some(fields.collect::<Vec<_>>().join("; "))
}

fn code_in(body: &Value) -> Option<&Value> {
    let places = [
        "/code",
        "/errcode",
        "/error_code",
        "/errorCode",
        "/error/code",
    ];
    places
        .iter()
        .filter_map(|place| body.pointer(place))
        .find(|code| code.is_string() || code.is_number())
}

/// What the body says besides its message and code.
fn beyond_message(body: Value, said: &str) -> Option<Value> {
    let Value::Object(mut fields) = body else {
        return None;
    };
    fields.retain(|name, value| {
        !value.is_null() && *value != said && !matches!(word(name), Word::Verdict | Word::Remark)
    });
    (!fields.is_empty()).then_some(fields.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fails(json: &str) -> bool {
        reports_failure(&Outline::parse(json).unwrap())
    }

    #[test]
    fn the_usual_wrappers_report_failure() {
        for json in [
            r#"{"ok":false,"error":"channel_not_found"}"#,
            r#"{"success":false,"message":"no","data":null}"#,
            r#"{"errcode":40014,"errmsg":"invalid access_token","hint":"x"}"#,
            r#"{"code":99991663,"msg":"token invalid","data":{}}"#,
            r#"{"status":"error","messages":"Asset not found","payload":null}"#,
            r#"{"code":7,"msg":"登录未成功","data":{"reload":true}}"#,
        ] {
            assert!(fails(json), "{json}");
        }
    }

    #[test]
    fn a_record_with_such_a_field_is_no_failure() {
        for json in [
            r#"{"id":7,"success":false,"message":"build broke"}"#,
            r#"{"code":404,"msg":"page text","locale":"en"}"#,
            r#"{"host":"db1","ok":false}"#,
            r#"{"code":200,"message":"fine"}"#,
            r#"{"code":10000,"msg":"Success"}"#,
            r#"{"code":1,"msg":"done","data":{"a":1}}"#,
            r#"{"code":1,"msg":"保存成功","data":null}"#,
            r#"{"code":"00000","msg":"done"}"#,
            r#"{"errcode":0,"errmsg":"ok"}"#,
        ] {
            assert!(!fails(json), "{json}");
        }
    }
}
