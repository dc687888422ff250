//! Who a credential stands for.

use base64::Engine as _;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde_json::Value;
use yuan_shared::service::{Service, under};
use yuan_shared::{Error, Result, Subtype, msg};

use crate::http::exchange::exchange;
use crate::reply::answer::Answer;
use crate::request::prepared::Prepared;
use crate::run::Run;
use crate::vault::record::Grant;

const NAME_FIELDS: [&str; 7] = [
    "username",
    "user_name",
    "login",
    "preferred_username",
    "email",
    "sub",
    "name",
];

/// The request that asks the service, where the description names one.
pub fn request(service: &Service) -> Option<Result<Prepared>> {
    let path = service.conventions.login.whoami.as_deref()?;
    Some(under(&service.base_url, path).and_then(|url| Prepared::read(service, url)))
}

pub fn name_in(answer: &Value) -> Option<String> {
    NAME_FIELDS
        .iter()
        .find_map(|field| answer[field].as_str())
        .map(str::to_owned)
}

/// The token came straight from its issuer, so OpenID Connect does not ask for its signature to be checked.
pub fn name_in_id_token(token: &str) -> Option<String> {
    let claims = BASE64_URL_SAFE_NO_PAD
        .decode(token.split('.').nth(1)?)
        .ok()?;
    name_in(&serde_json::from_slice(&claims).ok()?)
}

/// Asks the service whose grant this is, and fails only if it rejects the token. Any other failure costs only a name
/// in the audit log.
pub async fn learn(run: &Run, service: &Service, grant: &mut Grant) -> Result<()> {
    let (None, Some(Ok(request))) = (&grant.user, request(service)) else {
        return Ok(());
    };
    let Ok(response) = exchange(run, service, Some(&grant.access), &request, false).await else {
        return Ok(());
    };
    if response.status == http::StatusCode::UNAUTHORIZED {
        let message = msg!(
            "auth.token_rejected",
            service = service.name,
            said = response.status
        );
        let error = Error::new(Subtype::TokenRejected, message).hint(msg!("auth.not_stored"));
        return Err(error.suggest(["auth", "login", "--help"]));
    }
    if response.status.is_success()
        && let Ok(answer) = Answer::read(&request, &response)
    {
        grant.user = name_in(&answer.value());
    }
    Ok(())
}
