//! Giving each input a flag of its own.

use std::collections::{HashMap, HashSet};

use yuan_shared::Result;
use yuan_shared::operation::{Operation, Place};

use super::inputs::Slot;
use crate::document::{Document, Fault};
use crate::words::kebab;

/// Put before an input's name where that is one of the caller's own flags.
const ESCAPE: &str = "param-";

/// Where a flag comes from. An input gets the first that is free.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Claim {
    Overlay,
    /// The input had it in the previous index.
    Former,
    Description,
    Name,
    /// A constant is never typed, so it leaves its name to any other input.
    NameOfConstant,
}

pub fn assign(
    document: &Document,
    slots: &mut [Slot],
    former: Option<&Operation>,
    is_own_flag: fn(&str) -> bool,
) -> Result<()> {
    let is_reserved = |flag: &str| is_own_flag(flag) || flag.starts_with(ESCAPE);
    let former_inputs = former.map_or(&[][..], |former| &former.inputs);
    let by_name: HashMap<_, _> = former_inputs
        .iter()
        .map(|it| ((it.place as u8, it.name.as_str()), &it.flag))
        .collect();
    let mut wishes = Vec::new();
    for (position, slot) in slots.iter().enumerate() {
        if let Some(declared) = slot.schema.get("x-yuan-flag") {
            let flag: String = document.read("x-yuan-flag", declared)?;
            if flag.is_empty() || flag != kebab(&flag) || is_reserved(&flag) {
                return Err(document.fault(declared, Fault::InvalidFlag(flag)));
            }
            let claim = if document.overlays.gives_name(&flag) {
                Claim::Overlay
            } else {
                Claim::Description
            };
            wishes.push((claim, position, flag));
        }
        // A path input is known by its position, whatever the document now calls it.
        let in_path = former_inputs
            .get(position)
            .filter(|it| it.place == Place::Path && slot.input.place == Place::Path);
        let had = by_name
            .get(&(slot.input.place as u8, slot.input.name.as_str()))
            .copied()
            .or(in_path.map(|it| &it.flag));
        wishes.extend(had.map(|flag| (Claim::Former, position, flag.clone())));
        let mut natural = natural(&slot.input.name);
        if is_reserved(&natural) {
            natural.insert_str(0, ESCAPE);
        }
        let claim = if slot.input.constant {
            Claim::NameOfConstant
        } else {
            Claim::Name
        };
        wishes.push((claim, position, natural));
    }
    wishes.sort();

    let mut taken = HashSet::new();
    for (_, position, flag) in wishes {
        if slots[position].input.flag.is_empty() && taken.insert(flag.clone()) {
            slots[position].input.flag = flag;
        }
    }
    let mut numbers = 2..;
    for input in slots
        .iter_mut()
        .map(|slot| &mut slot.input)
        .filter(|input| input.flag.is_empty())
    {
        let placed = kebab(&format!("{:?}-{}", input.place, input.name));
        let numbered = numbers
            .by_ref()
            .map(|number: usize| format!("{placed}-{number}"));
        input.flag = std::iter::once(placed.clone())
            .chain(numbered)
            .find(|flag| taken.insert(flag.clone()))
            .unwrap_or_default();
    }
    Ok(())
}

fn natural(name: &str) -> String {
    // In `created>` and `created<` the sign is all that tells them apart.
    let spelled = name
        .replace("<=", "-lte")
        .replace(">=", "-gte")
        .replace('<', "-lt")
        .replace('>', "-gt");
    match kebab(&spelled) {
        flag if flag.is_empty() => "value".into(),
        flag => flag,
    }
}
