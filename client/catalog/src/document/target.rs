//! The JSONPath queries of an overlay.

use serde_json::Value;
use serde_json_path::{JsonPath, PathElement};

use super::fault::Fault;

/// The JSONPath reader recurses.
const LONGEST: usize = 2000;
const DEEPEST: usize = 6;
/// Each `..`, and each `$` within a filter, multiplies the work by the size of the document.
const MOST_SWEEPS: usize = 2;
/// Each list of selectors, such as `['get', 'post']`, multiplies it by its length.
const MOST_BRANCHES: usize = 1000;

/// The path of each value that a query matches.
pub fn select(root: &Value, query: &str) -> Result<Vec<Vec<String>>, Fault> {
    if query.len() > LONGEST || is_too_complex(&without_strings(query)) {
        return Err(Fault::TargetTooComplex {
            length: LONGEST,
            depth: DEEPEST,
            sweeps: MOST_SWEEPS,
            branches: MOST_BRANCHES,
        });
    }
    let path = JsonPath::parse(query).map_err(|cause| Fault::InvalidTarget {
        target: query.to_owned(),
        cause: cause.to_string(),
    })?;
    let found = path.query_located(root);
    // Shown as text, a name would have its quotes escaped.
    let step = |step: &PathElement| {
        step.as_name()
            .map_or_else(|| step.to_string(), str::to_owned)
    };
    let mut targets: Vec<Vec<_>> = found
        .locations()
        .map(|path| path.iter().map(step).collect())
        .collect();
    targets.sort();
    targets.dedup();
    Ok(targets)
}

fn is_too_complex(query: &str) -> bool {
    // How many items each open bracket has had.
    let (mut open, mut branches) = (Vec::new(), 1usize);
    for c in query.chars() {
        match c {
            '(' | '[' if open.len() == DEEPEST => return true,
            '(' | '[' => open.push(1),
            ',' => {
                if let Some(items) = open.last_mut() {
                    *items += 1;
                }
            }
            ')' => drop(open.pop()),
            ']' => branches = branches.saturating_mul(open.pop().unwrap_or(1)),
            _ => {}
        }
    }
    branches > MOST_BRANCHES
        || query.matches("..").count() + query.matches('$').skip(1).count() > MOST_SWEEPS
}

/// A quoted name may hold any of the characters that are counted.
fn without_strings(query: &str) -> String {
    let (mut bare, mut rest) = (String::new(), query.chars());
    while let Some(c) = rest.next() {
        bare.push(c);
        if matches!(c, '\'' | '"') {
            while let Some(inner) = rest.next().filter(|inner| *inner != c) {
                if inner == '\\' {
                    rest.next();
                }
            }
        }
    }
    bare
}
