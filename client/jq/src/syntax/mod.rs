//! From a filter's text to its expressions, in one pass.

mod lexer;
mod names;
mod parser;
mod patterns;
mod terms;

pub use self::lexer::Mistake;
pub use self::parser::compile;
