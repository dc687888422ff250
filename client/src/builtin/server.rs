//! `yuan server`, which the asset service declares and runs itself.

use serde_json::json;
use yuan_shared::operation::Risk;
use yuan_shared::{Result, msg, shell};

use crate::invocation::builtin::Server;
use crate::output::{self, Output};
use crate::run::{Run, refuse_if_read_only};

pub fn run(run: &Run, given: &Server) -> Result<Output> {
    let (context, wiring) = (run.context, &run.context.wiring);
    let risk = (wiring.server_risk)(&given.matches);
    match risk {
        Risk::Read => {}
        Risk::Write => refuse_if_read_only()?,
        Risk::Destructive => {
            let command = shell::yuan(given.words());
            let message = msg!("confirm.destructive", command = command);
            run.gate(risk, message, json!({"command": command}))?;
        }
    }
    run.guard_out_file()?;
    // A server whose announcement cannot be printed still serves.
    let announce = |data| {
        let _ = Output::value(data).and_then(|it| output::succeed(context, run.options, it));
    };
    let mut output = match (wiring.server_run)(&given.matches, &announce)? {
        Some(data) => Output::value(data)?,
        None => Output::printed()?,
    };
    // A new secret is shown only once, so it must survive output flags that fail.
    output.meta.applied = risk != Risk::Read;
    Ok(output)
}
