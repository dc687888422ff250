//! Each path as nouns and parameters, without the segments that say nothing: `/api`, `/v1`, `.json`.

use std::collections::HashMap;

use super::template::{self, Piece};
use crate::words::{among, kebab};

const PREFIXES: &str = "api apis rest openapi open-api open-apis restapi webapi public-api";
const MOST_STEPS: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Word(String),
    /// Marked as an action by the path itself: `/chat.post`, `/jobs/{id}:cancel`.
    Action(String),
    Version(String),
    Parameter,
}

pub fn outlines(paths: &[&str]) -> Vec<Vec<Step>> {
    let mut outlines: Vec<_> = paths.iter().map(|path| steps(path)).collect();
    drop_prefixes(&mut outlines);

    // Where a path exists in several versions, the best goes unnamed.
    let unversioned = |outline: &[Step]| {
        outline
            .iter()
            .filter(|step| !matches!(step, Step::Version(_)))
            .cloned()
            .collect::<Vec<_>>()
    };
    let mut best = HashMap::new();
    for outline in &outlines {
        let rank = best
            .entry(unversioned(outline))
            .or_insert(maturity(outline));
        *rank = maturity(outline).max(*rank);
    }
    let name_version = |step| match step {
        Step::Version(version) => Step::Word(version),
        other => other,
    };
    let settle = |outline: Vec<Step>| match unversioned(&outline) {
        plain if best[&plain] == maturity(&outline) => plain,
        _ => outline.into_iter().map(name_version).collect(),
    };
    outlines.into_iter().map(settle).collect()
}

pub fn steps(path: &str) -> Vec<Step> {
    let mut steps = Vec::new();
    let segments: Vec<_> = path
        .split(['/', '#', '?', '='])
        .filter(|segment| !segment.is_empty())
        .collect();
    for (position, segment) in segments.iter().enumerate() {
        let last = position + 1 == segments.len();
        let segment = [".json", ".php", ".do", ".aspx", ".action"]
            .iter()
            .find_map(|suffix| segment.strip_suffix(suffix))
            .unwrap_or(segment);
        for piece in template::pieces(segment) {
            match piece {
                Piece::Parameter(_) => steps.push(Step::Parameter),
                Piece::Literal(literal) if is_version(literal) && steps.len() < 4 => {
                    steps.push(Step::Version(kebab(literal)))
                }
                Piece::Literal(literal) => words(literal, last, &mut steps),
            }
        }
    }
    steps.drain(..steps.len().saturating_sub(MOST_STEPS));
    steps
}

/// The nouns of which a path picks one by a parameter.
pub fn owners(path: &str) -> Vec<String> {
    let owner = |pair: &[Step]| match pair {
        [Step::Word(noun), Step::Parameter] => Some(noun.clone()),
        _ => None,
    };
    steps(path).windows(2).filter_map(owner).collect()
}

fn words(literal: &str, last: bool, steps: &mut Vec<Step>) {
    let mut parts: Vec<_> = literal.split(['.', ':']).collect();
    if parts.len() > 1
        && parts
            .last()
            .is_some_and(|ending| among(ending, "io com org net dev"))
    {
        parts.truncate(1);
    }
    let file_type = parts.last().is_some_and(|ending| {
        among(
            ending,
            "txt xml csv yaml yml html pdf png svg zip gz gpg pub",
        )
    });
    let marked =
        last && parts.len() > 1 && !file_type && (literal.contains(':') || !parts[0].is_empty());
    if file_type && !parts[0].is_empty() {
        parts = vec![literal];
    }
    for (position, part) in parts.iter().enumerate() {
        match kebab(part) {
            word if word.is_empty() => {}
            word if marked && position + 1 == parts.len() => steps.push(Step::Action(word)),
            word => steps.push(Step::Word(word)),
        }
    }
}

/// `v1`, `v2beta1`, `v1.0`, `2` or `2010-04-01`.
fn is_version(segment: &str) -> bool {
    let rest = segment.strip_prefix(['v', 'V']).unwrap_or(segment);
    let mut letters = rest.split(|c: char| c.is_ascii_digit() || ".-_".contains(c));
    rest.starts_with(|c: char| c.is_ascii_digit())
        && letters.all(|word| word.is_empty() || among(word, "alpha beta rc p preview"))
}

/// Stable before beta before alpha, then the higher number.
fn maturity(outline: &[Step]) -> (u8, u64) {
    let version = outline.iter().find_map(|step| {
        if let Step::Version(version) = step {
            Some(version.as_str())
        } else {
            None
        }
    });
    let Some(version) = version else {
        return (3, 0);
    };
    let stage = if version.contains("alpha") {
        0
    } else {
        1 + u8::from(!version[1..].contains(char::is_alphabetic))
    };
    let numbers = version
        .split(|c: char| !c.is_ascii_digit())
        .filter_map(|digits| digits.parse::<u16>().ok());
    (
        stage,
        numbers
            .chain([0; 3])
            .take(3)
            .fold(0, |rank, number| rank << 16 | u64::from(number)),
    )
}

fn drop_prefixes(outlines: &mut [Vec<Step>]) {
    let is_version = |step: &Step| matches!(step, Step::Version(_));
    // Whatever every path has before its version is the name of the service.
    let first = outlines.first().cloned().unwrap_or_default();
    if let Some(end) = first.iter().position(is_version)
        && outlines.iter().all(|outline| {
            outline.starts_with(&first[..end]) && outline.get(end).is_some_and(is_version)
        })
    {
        for outline in outlines.iter_mut() {
            outline.drain(..end);
        }
    }
    let prefixed = |outline: &[Step]| match outline {
        [Step::Word(word), next, ..] => among(word, PREFIXES) && *next != Step::Parameter,
        _ => false,
    };
    for _ in 0..2 {
        // Among many other nouns, `/api` may be a noun too.
        let usual =
            outlines.iter().filter(|outline| prefixed(outline)).count() * 2 > outlines.len();
        for outline in outlines.iter_mut().filter(|outline| prefixed(outline)) {
            if (usual || outline.iter().take(3).any(is_version))
                && !outline[1..].iter().all(is_version)
            {
                outline.remove(0);
            }
        }
    }
}
