//! Settings that `packaging/stamp.py` writes into a finished binary, so that a release needs no compiler.
//!
//! After the marker come the version, the build id, the release address and its key, each ended by a zero byte, and
//! then a company's preset. Only the first page is ever read by an ordinary command.

use yuan_shared::build::Build;

const MARKER: &[u8] = b"\0yuan settings block, format 1\0";
const BYTES: usize = 256 << 10;

static BLOCK: [u8; BYTES] = {
    let mut block = [0; BYTES];
    block.split_at_mut(MARKER.len()).0.copy_from_slice(MARKER);
    block
};

/// `compiled` with whatever was stamped over it, and the preset, which is empty where there is none.
pub fn read(compiled: Build) -> (Build, &'static [u8]) {
    // The compiler must not use what it knows of the block.
    let block: &'static [u8] = std::hint::black_box(&BLOCK);
    let mut fields = block[MARKER.len()..].splitn(5, |byte| *byte == 0);
    let mut text = || {
        fields
            .next()
            .and_then(|field| str::from_utf8(field).ok())
            .filter(|text| !text.is_empty())
    };
    let build = Build {
        version: text().unwrap_or(compiled.version),
        id: text().unwrap_or(compiled.id),
        update_url: text().or(compiled.update_url),
        update_key: text().or(compiled.update_key),
        ..compiled
    };
    (
        build,
        fields
            .next()
            .filter(|preset| preset.first() != Some(&0))
            .unwrap_or_default(),
    )
}
