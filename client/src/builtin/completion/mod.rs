//! `yuan completion`. The scripts hold no names: they ask the binary, so a service added later completes too.

mod candidates;
mod tree;

use yuan_shared::Result;

use crate::invocation::builtin::machine::{Completion, Shell};
use crate::output::Output;
use crate::resolve::command_words;
use crate::run::Run;

pub fn run(run: &Run, given: &Completion) -> Result<Output> {
    if let Some(current) = &given.current {
        return Output::text(candidates::lines(run.context, &given.words, current));
    }
    let script = match given.shell {
        Shell::Bash => include_str!("yuan.bash"),
        Shell::Zsh => include_str!("yuan.zsh"),
        Shell::Fish => include_str!("yuan.fish"),
        Shell::Powershell => include_str!("yuan.ps1"),
        Shell::Agent => {
            let (words, service) = (command_words(&given.words), run.flags.service.as_deref());
            return Output::record(tree::under(run.context, &words, service)?);
        }
    };
    Output::text(script.into())
}
