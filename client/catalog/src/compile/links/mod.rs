//! Operations that use others: look-ups, polls, the reads that show a write's effect, and its inverse.

mod declared;
mod related;
mod undo;

use std::collections::HashMap;

use indexmap::IndexSet;
use serde::Serialize;
use yuan_shared::operation::{Lookup, Operation, Poll};
use yuan_shared::{Error, Result};

use crate::document::Document;
use crate::endpoint::Endpoint;
use declared::Declarations;
use related::{Reads, Related};

/// The reads that one operation uses.
#[derive(Serialize)]
struct Links {
    lookups: Vec<Lookup>,
    poll: Option<Poll>,
    reads: Reads,
}

/// Inverses come last, since each carries its own reads.
pub fn link(document: &Document, endpoints: &mut [Endpoint]) -> Result<()> {
    let links = links(document, endpoints)?;
    for (Endpoint { operation, .. }, links) in endpoints.iter_mut().zip(links) {
        attach(links, operation);
    }

    let (declarations, related) = (
        Declarations::new(document, endpoints),
        Related::new(endpoints),
    );
    let mut inverses = Vec::new();
    for endpoint in endpoints.iter() {
        let inverse = undo::of(endpoint, &declarations, &related)?;
        spend_on(document, &inverse)?;
        inverses.push(inverse);
    }
    for (endpoint, inverse) in endpoints.iter_mut().zip(inverses) {
        endpoint.operation.undo = inverse;
    }
    Ok(())
}

fn links(document: &Document, endpoints: &[Endpoint]) -> Result<Vec<Links>> {
    let (declarations, related) = (
        Declarations::new(document, endpoints),
        Related::new(endpoints),
    );
    let lookups = declarations.lookups()?;
    let mut all = Vec::new();
    for Endpoint {
        site, operation, ..
    } in endpoints
    {
        let links = Links {
            lookups: named_by(operation, &lookups),
            poll: site
                .operation
                .get("x-yuan-poll")
                .map(|declared| declarations.poll(declared))
                .transpose()?,
            reads: related.reads(operation),
        };
        spend_on(document, &links)?;
        all.push(links);
    }
    Ok(all)
}

fn named_by(operation: &Operation, lookups: &HashMap<String, Lookup>) -> Vec<Lookup> {
    let names: IndexSet<_> = operation
        .inputs
        .iter()
        .filter_map(|input| input.lookup.as_ref())
        .collect();
    names
        .into_iter()
        .filter_map(|name| lookups.get(name).cloned())
        .collect()
}

fn attach(links: Links, operation: &mut Operation) {
    operation.lookups = links.lookups;
    operation.poll = links.poll;
    operation.read_back = links.reads.read_back;
    operation.listed_by = links.reads.listed_by;
    operation.writable = links.reads.writable;
    for position in links.reads.readable {
        operation.inputs[position].readable = true;
    }
}

/// A linked operation is a copy, so a small description can ask for many large ones.
fn spend_on(document: &Document, copy: &impl Serialize) -> Result<()> {
    let bytes = serde_json::to_vec(copy).map_err(Error::bug)?;
    document.budget.spend(bytes.len() / 4);
    document.budget.check()
}
