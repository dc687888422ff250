//! An index that the first release compiled. Its records have today's form, but its risks come from methods alone.

use std::collections::HashSet;
use std::path::Path;

use yuan_shared::Result;
use yuan_shared::operation::{Operation, Risk};

use super::Index;
use super::identity::Identity;
use super::store::{Store, Writer};
use super::write::write_operations;
use crate::model::{CommandId, Listing};
use crate::naming;
use crate::risk::Wording;

const FIRST_FORMAT: u32 = 1;

/// No command may be run from it, since it takes every GET for a read.
pub struct OutdatedIndex {
    index: Index,
}

impl OutdatedIndex {
    pub fn open(path: &Path) -> Result<Self> {
        let store = Store::open(path, FIRST_FORMAT)?;
        Ok(Self {
            index: Index { store },
        })
    }

    /// For [`Sources::previous`](crate::Sources::previous), so that every command keeps its name and flags.
    pub fn as_previous(&self) -> &Index {
        &self.index
    }

    /// The same commands in today's format, for a description that cannot be compiled again, such as one whose other
    /// files are not at hand. Without the description, a GET that it declared to be a read is judged like any other.
    pub fn upgraded(&self) -> Result<Vec<u8>> {
        let index = &self.index;
        let (mut operations, mut manuals) = (index.operations()?, Vec::new());
        for (number, identity) in index.identities()?.iter().enumerate() {
            let mut manual = index.manual(CommandId(number))?;
            judge_again(&mut operations[number], &mut manual.listing, identity);
            manuals.push(manual);
        }
        let gets_that_write: HashSet<_> = operations
            .iter()
            .filter(|operation| operation.method == "GET" && operation.risk != Risk::Read)
            .map(|operation| operation.path.clone())
            .collect();
        for operation in &mut operations {
            operation
                .read_back
                .take_if(|read| gets_that_write.contains(&read.path));
        }

        let mut writer = Writer::new();
        let judged: Vec<_> = operations.iter().zip(&manuals).collect();
        write_operations(&mut writer, &judged, index.about()?.commands)?;
        writer.copy_the_rest(&index.store)?;
        Ok(writer.finish())
    }
}

fn judge_again(operation: &mut Operation, listing: &mut Listing, identity: &Identity) {
    let is_repeatable = |operation: &Operation| {
        operation.risk == Risk::Read || matches!(operation.method.as_str(), "PUT" | "DELETE")
    };
    operation.declared_not_idempotent = is_repeatable(operation) && !operation.idempotent;
    // Any other risk was declared, or already came from its verb.
    if operation.risk != Risk::of_method(&operation.method) {
        return;
    }
    let is_made_up = listing.summary.en == naming::describe(&operation.command, identity);
    let wording = Wording {
        path: &identity.path,
        summary: if is_made_up { "" } else { &listing.summary.en },
        operation_id: &identity.operation_id,
        ..Wording::default()
    };
    let risk = wording.risk(&operation.method);
    if operation.risk == Risk::Read && risk != Risk::Read {
        operation.idempotent = false;
    }
    operation.risk = risk;
    operation.looks_like_read =
        operation.method == "POST" && risk == Risk::Write && wording.looks_like_read();
    (listing.risk, listing.idempotent) = (risk, operation.idempotent);
}
