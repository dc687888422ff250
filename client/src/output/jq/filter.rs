//! A filter's text, and its compilation.

use serde::{Deserialize, Serialize};
use yuan_jq::{Mistake, Program};
use yuan_shared::{Error, Result, Subtype, limits, msg};

/// Compiling a longer filter may need more stack than the main thread has.
const LONGEST_SHORT_FILTER: usize = 400;
const LONGEST_FILTER: usize = 64 * 1024;

#[derive(Clone, Serialize, Deserialize)]
pub struct Filter {
    code: String,
    variables: Vec<(String, String)>,
    /// It only picks from its input, so it needs no child process.
    pub(super) is_plain: bool,
}

impl Filter {
    /// A short filter is compiled here, and so checked.
    pub(super) fn new(code: String, variables: Vec<(String, String)>) -> Result<Self> {
        if code.len() > LONGEST_FILTER || nesting(&code) > limits::NESTING {
            return Err(Error::new(Subtype::JqLimit, msg!("jq.too_long")));
        }
        let mut filter = Self {
            code,
            variables,
            is_plain: false,
        };
        filter.is_plain = filter.is_short() && filter.compile()?.only_picks();
        Ok(filter)
    }

    pub(super) fn is_short(&self) -> bool {
        self.code.len() <= LONGEST_SHORT_FILTER
    }

    pub(super) fn compile(&self) -> Result<Program> {
        Program::compile(&self.code, &self.variables).map_err(|mistake| {
            let message = match mistake {
                Mistake::Syntax { at, expected } => msg!("jq.syntax", expected = expected, at = at),
                Mistake::Undefined(name) => msg!("jq.undefined", name = name),
                Mistake::Withheld(name) => msg!("jq.unsupported", what = name),
            };
            Error::new(Subtype::JqSyntax, message)
        })
    }
}

/// The most brackets that are open at once.
fn nesting(code: &str) -> usize {
    let (mut depth, mut deepest) = (0usize, 0);
    for character in code.chars() {
        match character {
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        deepest = deepest.max(depth);
    }
    deepest
}
