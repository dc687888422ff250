//! What a statically linked glibc needs in order to depend on nothing in the machine that it runs on.
#![expect(unsafe_code, reason = "no crate wraps these parts of glibc")]

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};

unsafe extern "C" {
    fn __nss_configure_lookup(database: *const c_char, sources: *const c_char) -> c_int;
    fn getrandom(buffer: *mut c_void, length: usize, flags: c_uint) -> isize;
}

/// Keeps look-ups to the sources that are linked in. The modules that the machine's `nsswitch.conf` names are built
/// for the machine's own glibc, and can crash another.
pub fn load_no_modules() {
    for (database, sources) in [(c"hosts", c"files dns"), (c"passwd", c"files")] {
        // SAFETY: it is declared so in <nss.h>, both strings are static, and no other thread has started.
        unsafe { __nss_configure_lookup(database.as_ptr(), sources.as_ptr()) };
    }
}

/// glibc's own finds nothing in a static binary. The `getrandom` crate asks it for the system call, and would then
/// need `/dev/random`, which a chroot or a sandbox may lack.
#[unsafe(no_mangle)]
unsafe extern "C" fn dlsym(_library: *mut c_void, name: *const c_char) -> *mut c_void {
    // SAFETY: callers of `dlsym` pass a C string.
    if unsafe { CStr::from_ptr(name) } == c"getrandom" {
        getrandom as *mut c_void
    } else {
        std::ptr::null_mut()
    }
}
