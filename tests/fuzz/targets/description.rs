//! Any bytes as a description. They are refused, or compile to a sound index whose drafted overlay loads.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use yuan_fuzz::{compiled, tree};

fuzz_target!(|document: &[u8]| {
    if let Some(index) = compiled::check(document, None) {
        let draft = yuan_catalog::draft_overlay(&index).unwrap();
        compiled::compile(document, Some(draft.as_bytes()), None).expect(&draft);
    }
});

fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    tree::mutate(
        data,
        size,
        max_size,
        seed,
        include_str!("../words/description.txt"),
    )
});
