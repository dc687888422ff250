//! Any bytes as an overlay on the description in `docs/overlays.md`. They are refused, or give a sound index.

#![no_main]

use std::sync::LazyLock;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use yuan_fuzz::{compiled, tree};

/// As JSON, which is quicker to read.
static DOCUMENT: LazyLock<String> = LazyLock::new(|| {
    let first_example = include_str!("../../../docs/overlays.md")
        .split("```yaml")
        .nth(1)
        .unwrap()
        .split("```")
        .next();
    yuan_catalog::parse_document("", first_example.unwrap().as_bytes())
        .unwrap()
        .to_string()
});

fuzz_target!(|overlay: &[u8]| {
    compiled::check(DOCUMENT.as_bytes(), Some(overlay));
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
