//! A statically linked glibc still loads the look-up modules that the machine's `nsswitch.conf` names. They are
//! built for the machine's own glibc, and can crash another.

use std::ffi::{c_char, c_int};

/// Keeps look-ups to the two sources that are linked in.
#[expect(unsafe_code, reason = "no crate wraps this call")]
pub fn load_no_modules() {
    unsafe extern "C" {
        fn __nss_configure_lookup(database: *const c_char, sources: *const c_char) -> c_int;
    }
    for (database, sources) in [(c"hosts", c"files dns"), (c"passwd", c"files")] {
        // SAFETY: it is declared so in <nss.h>, both strings are static, and no other thread has started.
        unsafe { __nss_configure_lookup(database.as_ptr(), sources.as_ptr()) };
    }
}
