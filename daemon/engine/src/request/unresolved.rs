//! A write as it was typed, before its names are looked up.

use std::sync::Arc;

use sha2::{Digest, Sha256};
use yuan_shared::Result;
use yuan_shared::attachment::Attachment;
use yuan_shared::call::Arguments;
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::Operation;
use yuan_shared::service::Service;

use super::convert::to_type;
use super::prepared::Prepared;
use super::reference::{Reference, Slot, slots};

pub struct Unresolved {
    /// It has a hash in place of each name, since a name may hold what no ID in a path can. It is never sent.
    pub request: Prepared,
    /// With the names themselves.
    pub shown_url: String,
}

impl Unresolved {
    pub fn new(
        service: &Service,
        operation: &Arc<Operation>,
        arguments: &Arguments,
        attachments: &[Attachment],
    ) -> Result<Self> {
        let mut arguments = arguments.clone();
        let mut names = Vec::new();
        for Slot { input, value, .. } in slots(operation, &mut arguments) {
            match Reference::of(operation, input, value) {
                Some(Reference::Id(id) | Reference::Digits(id)) => {
                    *value = to_type(operation, input, &id.into())?
                }
                Some(Reference::Name(_)) if !input.list => {
                    let hash = hex::encode(Sha256::digest(value.to_string()));
                    names.push((hash.clone(), plain_text(value)));
                    *value = hash.into();
                }
                _ => {}
            }
        }
        let request = Prepared::new(service, operation, &arguments, attachments)?;
        let mut shown_url = request.shown_url();
        for (hash, name) in names {
            shown_url = shown_url.replace(&hash, &name);
        }
        Ok(Self { request, shown_url })
    }
}
