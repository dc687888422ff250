//! Which scopes cover which.

use yuan_shared::call::Account;
use yuan_shared::login::Login;
use yuan_shared::{Error, Subtype, msg, shell};

use crate::vault::record::Grant;

fn covers(login: &Login, held: &str, wanted: &str, depth: usize) -> bool {
    let mut narrower = login.implies.get(held).into_iter().flatten();
    held == wanted
        || (depth < login.implies.len()
            && narrower.any(|scope| covers(login, scope, wanted, depth + 1)))
}

/// What `held` lacks of the set that it comes closest to. Empty where it satisfies one, or there are none.
pub fn missing(login: &Login, held: &[String], sets: &[Vec<String>]) -> Vec<String> {
    let lacks = |wanted: &&String| !held.iter().any(|held| covers(login, held, wanted, 0));
    sets.iter()
        .map(|set| set.iter().filter(lacks).cloned().collect::<Vec<_>>())
        .min_by_key(Vec::len)
        .unwrap_or_default()
}

/// The error for scopes that no login of this account could bring.
pub fn forbidden_by_role(account: &Account, grant: &Grant, wanted: &[String]) -> Option<Error> {
    let grantable = grant.grantable.as_ref()?;
    let beyond = missing(
        &account.service.conventions.login,
        grantable,
        &[wanted.to_vec()],
    );
    let ask = shell::join(account.auth_command("request-permission", &[&beyond.join(",")]));
    let error = Error::new(
        Subtype::RoleForbids,
        msg!("auth.role_forbids", scopes = beyond.join(" ")),
    )
    .hint(msg!("auth.role_hint", command = ask))
    .detail("required_scopes", wanted)
    .detail("current_scopes", &grant.scopes)
    .detail("grantable_scopes", grantable);
    (!beyond.is_empty()).then(|| error.suggest(account.auth_command("whoami", &[])))
}
