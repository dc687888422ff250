//! One line of a plan: its words, and which flags it may have.

use yuan_shared::{Error, Result, Subtype, msg};

use crate::argv::line::Line;
use crate::argv::{self, Parsed};
use crate::context::Context;
use crate::invocation::Invocation;
use crate::invocation::flags::{self, CallFlags, GlobalFlags};
use crate::invocation::spelling::Spelling;
use crate::services;

/// The command that `text` holds, unless it is blank or a comment. `service` is for a line that names none.
pub fn parse(context: &Context, text: &str, service: Option<&str>) -> Result<Option<Invocation>> {
    let Some(mut words) = shlex::split(text) else {
        return Err(Error::new(Subtype::InvalidValue, msg!("plan.open_quote")));
    };
    if words.is_empty() {
        return Ok(None);
    }
    if words[0] == "yuan" {
        words.remove(0);
    }
    let mut line = Line::new(&words);
    if line.is_empty() || line.wants_help() {
        return Err(not_a_call());
    }
    if let Some(service) = service
        && line.service().is_none()
        && !(line.words().first())
            .is_some_and(|first| *first != service && services::exists(context, first))
    {
        words.insert(0, format!("--service={service}"));
        line = Line::new(&words);
    }
    match argv::parse_as_typed(context, &line)? {
        Parsed::Invocation(invocation) => Ok(Some(*invocation)),
        Parsed::Text(_) => Err(not_a_call()),
    }
}

pub fn not_a_call() -> Error {
    Error::new(Subtype::UnknownCommand, msg!("plan.not_a_call"))
}

/// A line says what to send. How it is previewed, run and printed is said for the whole plan.
///
/// `--yes` is let through, since a pasted command often has it, and only `plan apply` sends anything.
pub fn refuse_flags(global: &GlobalFlags, call: &CallFlags) -> Result<()> {
    let of_output = GlobalFlags {
        service: None,
        profile: None,
        yes: false,
        ..global.clone()
    };
    let of_running = CallFlags {
        paging: call.paging.clone(),
        streaming: call.streaming.clone(),
        raw: call.raw,
        r#async: call.r#async,
        ..CallFlags::default()
    };
    let mut refused = Spelling::default();
    refused.add_fields(&flags::GLOBAL, &of_output);
    refused.add_fields(&flags::CALL, &of_running);
    refused.add_fields(&flags::CALL, &call.preview);
    match refused.first_flag() {
        Some(name) => Err(Error::new(
            Subtype::InvalidValue,
            msg!("plan.flag_in_line", name = name),
        )),
        None => Ok(()),
    }
}
