//! How services say in a body that they failed, and why.

use serde_json::Value;
use yuan_shared::vocabulary::{Word, word};

use super::outline::Outline;

/// Whether this is one of the usual wrappers, saying no. A record that merely has such a field has others too.
pub fn reports_failure(body: &Outline) -> bool {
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
    let is_filled = |wanted: &str| field(wanted).is_some_and(|json| !is_empty(json));
    let has_holder = has(Word::Data) || has(Word::Rows);
    match flag {
        _ if has(Word::Identity) => false,
        _ if is_filled("errors")
            && body.is_wrapper()
            && (has_holder || body.fields().count() == 1) =>
        {
            true
        }
        None if is_filled("error")
            && body.is_wrapper()
            && has_holder
            && !has_result
            && !field("error").is_some_and(is_success_code) =>
        {
            true
        }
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

/// The message of a line that holds only an error. A line that is a record may tell of an error that is not the stream's.
pub fn failure_in_stream(line: &[u8]) -> Option<String> {
    if !line.starts_with(b"{\"error") {
        return None;
    }
    let object = Outline::parse(str::from_utf8(line).ok()?)?;
    if !object
        .fields()
        .all(|(name, json)| name.starts_with("error") && !is_empty(json))
    {
        return None;
    }
    message_in(&object.value_at(&[])?)
}

pub fn is_empty(json: &str) -> bool {
    let inner = json.strip_circumfix(['[', '{', '"'], [']', '}', '"']);
    matches!(json, "null" | "false" | "0") || inner.is_some_and(|inner| inner.trim().is_empty())
}

/// Whether a verdict's value says that all is well.
pub fn is_success_code(json: &str) -> bool {
    let code = json.trim_matches('"');
    let is_number = code.parse::<u64>().is_ok();
    json == "true"
        || tells_of_success(json)
        || (is_number && (!is_bad_code(json) || matches!(code.trim_matches('0'), "1" | "2")))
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

pub fn tells_of_success(json: &str) -> bool {
    let said = serde_json::from_str::<String>(json)
        .unwrap_or_default()
        .to_lowercase();
    let has = |parts: &[&str]| parts.iter().any(|part| said.contains(part));
    said == "ok"
        || (has(&["success", "成功"])
            && !has(&["unsuccess", "not ", "no ", "fail", "不", "未", "没", "失败"]))
}

pub fn message_in(body: &Value) -> Option<String> {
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
pub fn flatten(value: &Value) -> Option<String> {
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

pub fn code_in(body: &Value) -> Option<&Value> {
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
pub fn beyond_message(body: Value, said: &str) -> Option<Value> {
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
