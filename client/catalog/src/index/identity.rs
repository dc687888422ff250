//! Recognising an operation in another version of its description.

use std::collections::{HashMap, HashSet};

use serde::{Deserialize, Serialize};

use crate::path::template;

#[derive(Serialize, Deserialize)]
pub struct Identity {
    pub method: String,
    pub path: String,
    pub operation_id: String,
}

/// For each new operation, its place among the old ones. Each old one is matched at most once.
pub fn counterparts(old: &[Identity], new: &[Identity]) -> Vec<Option<usize>> {
    // From the surest sign to the weakest.
    let signs: [fn(&Identity) -> String; 3] = [
        |it| format!("{} {}", it.method, it.path),
        |it| format!("{} {}", it.method, template::shape(&it.path)),
        |it| it.operation_id.clone(),
    ];
    let mut found = vec![None; new.len()];
    for sign in signs {
        let taken: HashSet<_> = found.iter().flatten().copied().collect();
        let free = old
            .iter()
            .enumerate()
            .rev()
            .filter(|(number, _)| !taken.contains(number));
        let mut free: HashMap<_, _> = free
            .map(|(number, identity)| (sign(identity), number))
            .collect();
        free.remove("");
        for (identity, found) in new
            .iter()
            .zip(&mut found)
            .filter(|(_, found)| found.is_none())
        {
            *found = free.remove(&sign(identity));
        }
    }
    found
}
