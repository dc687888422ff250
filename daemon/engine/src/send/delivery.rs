//! What a reply that is not a success says of a write's fate.

use yuan_shared::Delivery;
use yuan_shared::reply::{ErrorRule, Verdict};

use crate::http::redirect::{asks_to_repeat, is_sign_in_address};
use crate::net::response::Response;

/// `rule` is the service's own rule that the reply meets.
pub fn delivery_of(response: &Response, rule: Option<&ErrorRule>) -> Delivery {
    let by_status = by_status(response);
    let Some(rule) = rule else { return by_status };
    let names_the_failure = rule
        .when
        .iter()
        .any(|condition| !condition.is.is_empty() || condition.contains.is_some());
    match rule.verdict {
        Verdict::ServerError => Delivery::Unknown,
        // A gateway cannot know what the service behind it did.
        Verdict::Unavailable if is_from_gateway(response) => Delivery::Unknown,
        _ if names_the_failure || response.status.is_success() => Delivery::Refused,
        // A rule such as "any code but 0" also meets a crash halfway through.
        _ => by_status,
    }
}

pub fn is_from_gateway(response: &Response) -> bool {
    matches!(response.status.as_u16(), 502 | 504)
}

fn by_status(response: &Response) -> Delivery {
    match response.status.as_u16() {
        303 if !leads_away(response) => Delivery::Applied,
        400..=499 => Delivery::Refused,
        503 if response.headers.contains_key("retry-after") => Delivery::Refused,
        _ if asks_to_repeat(response) => Delivery::Refused,
        _ => Delivery::Unknown,
    }
}

/// Such a redirect may come from a gateway that wants a sign-in, and not from the service.
fn leads_away(response: &Response) -> bool {
    response.location().is_some_and(|target| {
        target.origin() != response.url.origin() || is_sign_in_address(&target, &response.url)
    })
}
