//! The filter language of jq 1.8. A filter gives what jq gives or fails, except that integers stay exact.
//!
//! Nothing here limits time, memory or stack: unless a program [only picks](Program::only_picks), run it in a process
//! that may die.

mod builtins;
mod decimal;
mod eval;
mod expr;
mod json;
mod number;
mod operators;
mod order;
mod paths;
mod reach;
mod stop;
mod syntax;
mod value;

use std::ops::ControlFlow;

use self::expr::Expr;
pub use self::json::Reader;
pub use self::reach::{Opening, Step};
use self::stop::Stop;
pub use self::syntax::Mistake;
pub use self::value::Value;

pub struct Program {
    main: Expr,
    definitions: Vec<Expr>,
}

/// Why a filter did not run to its end.
#[derive(Debug)]
pub enum Failure {
    /// jq fails too, with this value. It is a message unless the filter raised something else.
    Error(Value),
    /// The filter came to something that is not reproduced here. This names it.
    Unsupported(String),
}

impl Program {
    /// `arguments` are the names and values of jq's `--arg`.
    pub fn compile(code: &str, arguments: &[(String, String)]) -> Result<Self, Mistake> {
        let (main, definitions) = syntax::compile(code, arguments)?;
        Ok(Self { main, definitions })
    }

    /// Hands each result to `each`, until that breaks.
    pub fn run<B>(
        &self,
        input: Value,
        mut each: impl FnMut(Value) -> ControlFlow<B>,
    ) -> Result<ControlFlow<B>, Failure> {
        number::HAS_AVOIDED_ROUNDING.set(false);
        let mut flow = ControlFlow::Continue(());
        let ended = eval::run(&self.main, &self.definitions, input, &mut |value| {
            flow = each(value);
            if flow.is_break() {
                Err(Stop::Interrupted)
            } else {
                Ok(())
            }
        });
        match ended {
            Ok(()) | Err(Stop::Interrupted) => Ok(flow),
            Err(Stop::Error(value)) => Err(Failure::Error(value)),
            Err(Stop::Unsupported(what)) => Err(Failure::Unsupported(what.into())),
            Err(Stop::Break(_)) => unreachable!("a break is compiled only within its label"),
        }
    }

    /// Whether it is only paths, pipes, brackets and `length`, so that it cannot give more than it is given.
    pub fn only_picks(&self) -> bool {
        reach::only_picks(&self.main)
    }

    pub fn opening(&self) -> Opening<'_> {
        Opening::of(&self.main)
    }
}
