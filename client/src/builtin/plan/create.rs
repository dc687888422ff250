//! `yuan plan create`: from lines to one request.

use std::path::Path;

use yuan_shared::backend::{Action, PlanAction, PlanLine};
use yuan_shared::call::Intent;
use yuan_shared::{Error, Result, Subtype, msg};

use super::line;
use crate::builtin::api;
use crate::call::bind;
use crate::call::files::Files;
use crate::invocation::builtin::Builtin;
use crate::invocation::builtin::plan::Create;
use crate::invocation::flags::GlobalFlags;
use crate::invocation::values::is_reference;
use crate::invocation::{Command, Invocation};
use crate::output::{self, Options, Output};
use crate::run::Run;
use crate::{call, input, suggest, usage};

/// Each command travels with its whole operation, which a batch's rows share.
const MOST_COMMANDS: usize = 10_000;

pub fn run(run: &Run, given: &Create) -> Result<Output> {
    if run.flags.yes && run.flags.out.is_none() {
        let message = msg!("plan.create_sends_nothing");
        return Err(Error::new(Subtype::InvalidValue, message));
    }
    let mut draft = Draft {
        run,
        files: Files::new(run.context),
        lines: Vec::new(),
        deprecated: Vec::new(),
        stdin_is_used: given.stdin || run.flags.jq_reads_stdin(),
    };
    if given.stdin && run.flags.jq_reads_stdin() {
        return Err(usage::conflict("--jq-file -", "--stdin"));
    }
    for (text, number) in texts(run, given)?.iter().zip(1..) {
        draft
            .add_line(text)
            .map_err(|error| usage::in_line(run.context.words(), number, error))?;
    }
    for (call, number) in given.calls.iter().zip(1..) {
        let invocation = Invocation {
            command: Command::Call(call.clone().into()),
            global: GlobalFlags::default(),
        };
        draft
            .add(invocation)
            .map_err(|error| usage::in_line(run.context.words(), number, error))?;
    }
    if draft.lines.is_empty() {
        return Err(Error::new(Subtype::MissingArgument, msg!("plan.no_lines")));
    }
    let action = Action::Plan(PlanAction::Create { lines: draft.lines });
    let mut request = run.context.request(action)?;
    request.attachments = draft.files.attachments;
    let mut output = output::receive(run.context, run.options, request)?;
    output.deprecated = draft.deprecated;
    Ok(output)
}

fn texts(run: &Run, given: &Create) -> Result<Vec<String>> {
    let text = match &given.file {
        Some(path) => input::text(path, &input::read(path)?)?,
        None if given.stdin => input::text(Path::new("stdin"), &input::all_of_stdin(run.context)?)?,
        None => return Ok(given.step.clone()),
    };
    Ok(text.lines().map(str::to_owned).collect())
}

struct Draft<'a> {
    run: &'a Run<'a>,
    /// The attachments of all lines.
    files: Files<'a>,
    lines: Vec<PlanLine>,
    deprecated: Vec<String>,
    stdin_is_used: bool,
}

impl Draft<'_> {
    fn add_line(&mut self, text: &str) -> Result<()> {
        match line::parse(self.run.context, text, self.run.flags.service.as_deref())? {
            Some(invocation) => self.add(invocation),
            None => Ok(()),
        }
    }

    fn add(&mut self, mut invocation: Invocation) -> Result<()> {
        if self.lines.len() == MOST_COMMANDS {
            let message = msg!("plan.too_many_lines", limit = MOST_COMMANDS);
            return Err(Error::new(Subtype::TooLarge, message));
        }
        if invocation.global.profile.is_none() {
            invocation.global.profile = self.run.flags.profile.clone();
        }
        self.bind(&invocation)
            .map_err(|error| suggest::for_line(error, &invocation))
    }

    fn bind(&mut self, invocation: &Invocation) -> Result<()> {
        let context = self.run.context;
        let options = Options::plain(&context.console);
        let run = Run::new(context, &invocation.global, &options);
        let (target, flags) = match (&invocation.command, invocation.builtin()) {
            (Command::Call(call), _) => {
                for name in call.deprecated() {
                    if !self.deprecated.contains(&name) {
                        self.deprecated.push(name);
                    }
                }
                (call::target(call), &call.flags)
            }
            (_, Some(Builtin::Api(given))) => (api::target_in_plan(&run, given)?, &given.flags),
            _ => return Err(line::not_a_call()),
        };
        line::refuse_flags(&invocation.global, flags)?;
        if flags.reads_stdin() && std::mem::replace(&mut self.stdin_is_used, true) {
            return Err(Error::new(Subtype::InvalidValue, msg!("plan.stdin_twice")));
        }
        let mut flags = flags.clone();
        let has_inline_body = flags.body.data.is_some();
        if let Some(data) = &mut flags.body.data
            && is_reference(data)
            && !target.has_raw_body()
        {
            *data = serde_json::Value::from(data.as_str()).to_string();
        }
        let mut call = bind::bind(&run, target, &flags, &mut self.files)?;
        call.options.intent = Intent::Diff;
        self.lines.push(PlanLine {
            call,
            has_inline_body,
        });
        Ok(())
    }
}
