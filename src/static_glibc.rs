//! What a statically linked glibc needs in order to depend on nothing in the machine that it runs on.
#![expect(unsafe_code, reason = "no crate wraps this part of glibc")]

use std::ffi::{c_char, c_int};

unsafe extern "C" {
    fn __nss_configure_lookup(database: *const c_char, sources: *const c_char) -> c_int;
}

/// Keeps look-ups to the sources that are linked in. The modules that the machine's `nsswitch.conf` names are built
/// for the machine's own glibc, and can crash another.
pub fn load_no_modules() {
    for (database, sources) in [(c"hosts", c"files dns"), (c"passwd", c"files")] {
        // SAFETY: it is declared so in <nss.h>, both strings are static, and no other thread has started.
        unsafe { __nss_configure_lookup(database.as_ptr(), sources.as_ptr()) };
    }
}
