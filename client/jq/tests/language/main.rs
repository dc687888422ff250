//! The language, held to a table of cases and to jq itself.
#![allow(clippy::unwrap_used)]

mod generator;
mod real_jq;
mod shape;
mod table;

use std::ops::ControlFlow;

use yuan_jq::{Failure, Program, Reader};

/// What a filter comes to, where every result is JSON on one line.
#[derive(Debug, PartialEq)]
enum Outcome {
    Results(Vec<String>),
    Error(String),
    Unsupported,
    Invalid,
}

fn outcome(code: &str, input: &str) -> Outcome {
    let Ok(program) = Program::compile(code, &[]) else {
        return Outcome::Invalid;
    };
    let mut results = Vec::new();
    let ended = program.run(Reader::default().read(input).unwrap(), |value| {
        results.push(value.to_json());
        ControlFlow::<()>::Continue(())
    });
    match ended {
        Ok(_) => Outcome::Results(results),
        Err(Failure::Error(value)) => Outcome::Error(value.to_text().to_string()),
        Err(Failure::Unsupported(_)) => Outcome::Unsupported,
    }
}
