//! From a concrete request to the operation that it addresses.

use std::collections::BTreeMap;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use yuan_shared::Result;
use yuan_shared::operation::Risk;

use super::Index;
use super::store::Writer;
use crate::compile::Draft;
use crate::model::CommandId;
use crate::path::template;

/// An operation, the shape of its path in lower case, which of its segments may hold slashes, and its risk.
#[derive(Serialize, Deserialize)]
struct Route(CommandId, String, Option<usize>, Risk);

pub fn write(writer: &mut Writer, drafts: &[Draft]) -> Result<()> {
    let mut by_method = BTreeMap::<_, Vec<_>>::new();
    for Draft {
        operation, manual, ..
    } in drafts
    {
        let spans = |name: &str| {
            operation
                .inputs
                .iter()
                .any(|input| input.multi_segment && input.name == name)
        };
        let wide = segments(&operation.path)
            .collect::<Vec<_>>()
            .iter()
            .rposition(|segment| template::parameters(segment).any(spans));
        let route = Route(
            manual.listing.id,
            template::shape(&operation.path).to_lowercase(),
            wide,
            operation.risk,
        );
        by_method.entry(&operation.method).or_default().push(route);
    }
    by_method
        .iter()
        .try_for_each(|(method, routes)| writer.put(&format!("routes {method}"), routes))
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
        let routes: Vec<Route> = self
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
        let matching = routes.iter().filter(|route| route.matches(&given));
        Ok(matching
            .min_by_key(|route| std::cmp::Reverse((route.literalness(), route.3)))
            .map(|route| route.0))
    }
}

impl Route {
    fn matches(&self, given: &[String]) -> bool {
        let Self(_, shape, wide, _) = self;
        let Some(extra) = given
            .len()
            .checked_sub(segments(shape).count())
            .filter(|extra| *extra == 0 || wide.is_some())
        else {
            return false;
        };
        segments(shape)
            .enumerate()
            .all(|(position, pattern)| match *wide {
                Some(wide) if position == wide => {
                    fits(pattern, &given[position..=position + extra].join("/"))
                }
                Some(wide) if position > wide => fits(pattern, &given[position + extra]),
                _ => fits(pattern, &given[position]),
            })
    }

    /// For each segment: 2 if it is literal, 1 if partly, 0 if it is a parameter.
    fn literalness(&self) -> Vec<u8> {
        segments(&self.1)
            .map(|pattern| u8::from(pattern != "{}") + u8::from(!pattern.contains("{}")))
            .collect()
    }
}

/// Whether a segment fits a pattern in which each `{}` stands for any text.
fn fits(pattern: &str, segment: &str) -> bool {
    let Some(((start, _), (inner, end))) = pattern.split_once("{}").zip(pattern.rsplit_once("{}"))
    else {
        return pattern == segment;
    };
    let middle = segment
        .strip_prefix(start)
        .and_then(|rest| rest.strip_suffix(end));
    middle
        .and_then(|middle| {
            inner
                .split("{}")
                .skip(1)
                .try_fold(middle, |rest, literal| Some(rest.split_once(literal)?.1))
        })
        .is_some()
}
