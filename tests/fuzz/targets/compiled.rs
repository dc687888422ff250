//! Compiling a description, and what must be true of any index.

use std::collections::HashSet;

use yuan_catalog::{Index, Resolution, Source, Sources, diff};
use yuan_shared::operation::{Operation, Place};
use yuan_shared::{Error, Result, Subtype, msg};

use crate::service::BASE;

fn is_own_flag(flag: &str) -> bool {
    matches!(flag, "help" | "yes") || flag.starts_with("page-")
}

pub fn compile(document: &[u8], overlay: Option<&[u8]>, previous: Option<&Index>) -> Result<Index> {
    let source = |name, bytes: &[u8]| Source {
        location: format!("{BASE}/{name}").parse().unwrap(),
        bytes: bytes.into(),
    };
    let bytes = yuan_catalog::compile(Sources {
        document: source("openapi.yaml", document),
        overlays: overlay
            .iter()
            .map(|overlay| source("overlay.yaml", overlay))
            .collect(),
        read: &mut |_| {
            Err(Error::new(
                Subtype::InvalidFile,
                msg!("catalog.not_an_operation"),
            ))
        },
        previous,
        base_url: None,
        reads: &[],
        is_own_flag,
    })?;
    Ok(Index::from_bytes(bytes).unwrap())
}

/// The sources are refused, or give an index that reads back whole and that compiling again leaves as it is.
pub fn check(document: &[u8], overlay: Option<&[u8]>) -> Option<Index> {
    let index = compile(document, overlay, None)
        .inspect_err(crate::assert_refusal)
        .ok()?;
    let listings = index.listings().unwrap();
    assert_eq!(listings.len(), index.about().unwrap().commands);
    for listing in listings {
        let typed: Vec<_> = listing
            .command
            .iter()
            .chain(&listing.example)
            .map(String::as_str)
            .collect();
        let named = Resolution::Command {
            id: listing.id,
            used: listing.command.len(),
            implied_list: false,
        };
        assert_eq!(index.resolve(&typed).unwrap(), named, "{typed:?}");
        let operation = index.operation(listing.id).unwrap();
        assert_eq!(
            index.manual(listing.id).unwrap().inputs.len(),
            operation.inputs.len()
        );
        assert_can_be_typed(&operation);
        index.route(&listing.method, &listing.path).unwrap();
    }
    index.conventions().unwrap();
    index.recipes().unwrap();
    index.children(&[]).unwrap();
    assert!(
        index
            .search("list orders", 3)
            .unwrap()
            .iter()
            .all(|hit| hit.score.is_finite())
    );
    let changes = diff(&index, &compile(document, overlay, Some(&index)).unwrap()).unwrap();
    assert!(changes.is_empty(), "{changes:?}");
    Some(index)
}

fn assert_can_be_typed(operation: &Operation) {
    let mut flags = HashSet::new();
    for input in &operation.inputs {
        let flag = input.flag.as_str();
        assert!(flags.insert(flag), "--{flag} twice");
        assert!(
            !flag.is_empty() && !flag.starts_with('-') && !flag.contains(['=', ' ']),
            "{input:?}"
        );
        assert!(
            flag.starts_with("param-") || !is_own_flag(flag),
            "{input:?}"
        );
        assert!(
            input.place != Place::Path || operation.path.contains(&format!("{{{}}}", input.name)),
            "{input:?}"
        );
    }
}
