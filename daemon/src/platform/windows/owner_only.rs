//! Pipes that only this user can open. By default, everyone may read a pipe.
#![expect(
    unsafe_code,
    reason = "the standard library has no security descriptors"
)]

use std::io;
use std::os::windows::io::{AsRawHandle, FromRawHandle, OwnedHandle};
use std::ptr::null_mut;

use tokio::net::windows::named_pipe::{NamedPipeServer, ServerOptions};
use windows_sys::Win32::Security::{
    ACL, ACL_REVISION, AddAccessAllowedAce, GetTokenInformation, InitializeAcl,
    InitializeSecurityDescriptor, SECURITY_ATTRIBUTES, SECURITY_DESCRIPTOR,
    SetSecurityDescriptorDacl, TOKEN_QUERY, TOKEN_USER, TokenUser,
};
use windows_sys::Win32::Storage::FileSystem::FILE_ALL_ACCESS;
use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

const DESCRIPTOR_REVISION: u32 = 1;
/// Holds a token's user, or a list with one entry: either is a header and an ID of at most 68 bytes.
type Buffer = [u64; 32];
const BUFFER_BYTES: u32 = size_of::<Buffer>() as u32;

fn check(succeeded: i32) -> io::Result<()> {
    if succeeded == 0 {
        Err(io::Error::last_os_error())
    } else {
        Ok(())
    }
}

/// The first instance of a name fails if somebody else already has that name.
pub fn pipe(name: &str, is_first: bool) -> io::Result<NamedPipeServer> {
    let mut user_buffer = Buffer::default();
    let mut list_buffer = Buffer::default();
    let user = user_buffer.as_mut_ptr().cast::<TOKEN_USER>();
    let list = list_buffer.as_mut_ptr().cast::<ACL>();
    let mut descriptor = SECURITY_DESCRIPTOR::default();
    let mut attributes = SECURITY_ATTRIBUTES {
        nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
        lpSecurityDescriptor: (&raw mut descriptor).cast(),
        bInheritHandle: 0,
    };
    // SAFETY: every pointer is to an aligned local of the stated size that outlives the block, and each is read only
    // after the call that fills it has succeeded. The system copies the descriptor when it creates the pipe.
    unsafe {
        let mut token = null_mut();
        check(OpenProcessToken(
            GetCurrentProcess(),
            TOKEN_QUERY,
            &mut token,
        ))?;
        let token = OwnedHandle::from_raw_handle(token);
        check(GetTokenInformation(
            token.as_raw_handle(),
            TokenUser,
            user.cast(),
            BUFFER_BYTES,
            &mut 0,
        ))?;
        check(InitializeAcl(list, BUFFER_BYTES, ACL_REVISION))?;
        check(AddAccessAllowedAce(
            list,
            ACL_REVISION,
            FILE_ALL_ACCESS,
            (*user).User.Sid,
        ))?;
        check(InitializeSecurityDescriptor(
            attributes.lpSecurityDescriptor,
            DESCRIPTOR_REVISION,
        ))?;
        check(SetSecurityDescriptorDacl(
            attributes.lpSecurityDescriptor,
            1,
            list,
            0,
        ))?;
        ServerOptions::new()
            .first_pipe_instance(is_first)
            .reject_remote_clients(true)
            .create_with_security_attributes_raw(name, (&raw mut attributes).cast())
    }
}
