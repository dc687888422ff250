//! From a concrete request to the operation that it addresses.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use yuan_shared::Result;
use yuan_shared::operation::{Operation, Risk};

use super::Index;
use super::store::Writer;
use crate::model::CommandId;
use crate::path::template;

/// The requests that address one operation.
#[derive(Serialize, Deserialize)]
struct Pattern {
    id: CommandId,
    /// The shape of its path, in lower case.
    shape: String,
    /// The position of the segment that may hold slashes.
    multi_segment: Option<usize>,
    risk: Risk,
}

/// `operations` are in the order of their ids.
pub fn write<'a>(
    writer: &mut Writer,
    operations: impl Iterator<Item = &'a Operation>,
) -> Result<()> {
    let mut by_method = BTreeMap::<_, Vec<_>>::new();
    for (number, operation) in operations.enumerate() {
        let may_hold_slashes = |name: &str| {
            operation
                .inputs
                .iter()
                .any(|input| input.multi_segment && input.name == name)
        };
        let segments: Vec<_> = segments(&operation.path).collect();
        by_method
            .entry(&operation.method)
            .or_default()
            .push(Pattern {
                id: CommandId(number),
                shape: template::shape(&operation.path).to_lowercase(),
                multi_segment: segments
                    .iter()
                    .rposition(|segment| template::parameters(segment).any(may_hold_slashes)),
                risk: operation.risk,
            });
    }
    for (method, patterns) in &by_method {
        writer.put(&format!("routes {method}"), patterns)?;
    }
    Ok(())
}

fn segments(path: &str) -> impl Iterator<Item = &str> {
    path.split(['?', '#'])
        .next()
        .unwrap_or_default()
        .split('/')
        .filter(|segment| !matches!(*segment, "" | "."))
}

impl Index {
    /// The operation at a path relative to the service's address. Literal segments win over parameters; a query,
    /// empty segments, percent-encoding and letter case make no difference. Of operations on one path, the riskiest
    /// stands for all.
    pub fn route(&self, method: &str, path: &str) -> Result<Option<CommandId>> {
        let patterns: Vec<Pattern> = self
            .store
            .find(&format!("routes {}", method.to_uppercase()))?
            .unwrap_or_default();
        let mut given = Vec::new();
        for segment in segments(path).map(|segment| {
            percent_decode_str(segment)
                .decode_utf8_lossy()
                .to_lowercase()
        }) {
            match segment.as_str() {
                "." => {}
                ".." => drop(given.pop()),
                _ => given.push(segment),
            }
        }
        let matching = patterns.iter().filter(|pattern| pattern.matches(&given));
        let best = matching.min_by_key(|pattern| Reverse((pattern.literalness(), pattern.risk)));
        Ok(best.map(|pattern| pattern.id))
    }
}

impl Pattern {
    fn matches(&self, given: &[String]) -> bool {
        let extra = match given.len().checked_sub(segments(&self.shape).count()) {
            Some(extra) if extra == 0 || self.multi_segment.is_some() => extra,
            _ => return false,
        };
        segments(&self.shape)
            .enumerate()
            .all(|(position, pattern)| match self.multi_segment {
                Some(wide) if position == wide => {
                    fits(pattern, &given[position..=position + extra].join("/"))
                }
                Some(wide) if position > wide => fits(pattern, &given[position + extra]),
                _ => fits(pattern, &given[position]),
            })
    }

    /// For each segment: 2 if it is literal, 1 if partly, 0 if it is a parameter.
    fn literalness(&self) -> Vec<u8> {
        segments(&self.shape)
            .map(|pattern| u8::from(pattern != "{}") + u8::from(!pattern.contains("{}")))
            .collect()
    }
}

/// Whether a segment fits a pattern in which each `{}` stands for any text.
fn fits(pattern: &str, segment: &str) -> bool {
    let literals: Vec<_> = pattern.split("{}").collect();
    let [start, inner @ .., end] = literals.as_slice() else {
        return pattern == segment;
    };
    let Some(mut rest) = segment
        .strip_prefix(start)
        .and_then(|rest| rest.strip_suffix(end))
    else {
        return false;
    };
    for literal in inner {
        match rest.split_once(literal) {
            Some((_, after)) => rest = after,
            None => return false,
        }
    }
    true
}
