//! Recognising an operation in the index that is being replaced.

use std::collections::{HashMap, HashSet};

use yuan_shared::Result;
use yuan_shared::operation::Operation;

use super::Site;
use crate::document::text;
use crate::index::{Identity, Index};
use crate::model::CommandId;
use crate::naming::template;

pub struct Previous<'a> {
    index: Option<&'a Index>,
    ids: HashMap<(&'a str, &'a str), CommandId>,
}

impl<'a> Previous<'a> {
    pub fn new(index: Option<&'a Index>, sites: &[Site<'a>]) -> Result<Self> {
        let known = index.map(Index::identities).transpose()?.unwrap_or_default();
        let mut ids = HashMap::new();
        let mut taken = HashSet::new();
        // From the surest sign to the weakest; each former operation is matched once.
        let signs: [fn(&Identity) -> String; 3] = [
            |it| format!("{} {}", it.method, it.path),
            |it| format!("{} {}", it.method, template::shape(&it.path)),
            |it| it.operation_id.clone(),
        ];
        for sign in signs {
            let free = known.iter().enumerate().rev().filter(|(number, _)| !taken.contains(number));
            let mut free: HashMap<_, _> = free.map(|(number, identity)| (sign(identity), number)).collect();
            free.remove("");
            for site in sites {
                if !ids.contains_key(&(site.method, site.path))
                    && let Some(number) = free.remove(&sign(&site.identity()))
                {
                    ids.insert((site.method, site.path), CommandId(number));
                    taken.insert(number);
                }
            }
        }
        Ok(Self { index, ids })
    }

    pub fn operation(&self, site: Site) -> Result<Option<Operation>> {
        self.index.zip(self.ids.get(&(site.method, site.path))).map(|(index, id)| index.operation(*id)).transpose()
    }
}

impl Site<'_> {
    pub fn identity(&self) -> Identity {
        let operation_id = text(self.operation, "operationId").to_owned();
        Identity { method: self.method.to_uppercase(), path: self.path.to_owned(), operation_id }
    }
}
