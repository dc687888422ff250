//! What must be known of all of a plan's steps before the first is saved.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use yuan_shared::Result;

use super::drafts::Drafts;
use super::model::Plan;
use super::secrets::without_secrets;

#[derive(Default)]
pub struct Survey {
    pub steps: u64,
    pub has_secrets: bool,
    pub uploads: HashSet<usize>,
    /// The records that several steps write to.
    pub repeated: HashSet<u128>,
    /// Each of those as the steps so far would leave it, where that can be known.
    pub foreseen: HashMap<u128, Option<Value>>,
}

impl Survey {
    pub fn of(plan: &Plan, drafts: &Drafts) -> Result<Self> {
        let mut survey = Self::default();
        let mut seen = HashSet::new();
        for draft in drafts.iter()? {
            let step = draft?.step;
            survey.steps += 1;
            survey.has_secrets = survey.has_secrets
                || without_secrets(&plan.admitted(&step).operation, &step.arguments).is_some();
            survey.uploads.extend(
                step.arguments
                    .uploads
                    .iter()
                    .filter_map(|upload| upload.attachment),
            );
            if let Some(place) = step.address.as_deref().and_then(place_of)
                && !seen.insert(place)
            {
                survey.repeated.insert(place);
            }
        }
        Ok(survey)
    }
}

pub fn place_of(address: &str) -> Option<u128> {
    u128::from_str_radix(address, 16).ok()
}
