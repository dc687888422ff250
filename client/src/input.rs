//! Files and standard input, as a caller names them.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::Path;

use yuan_shared::attachment::Attachment;
use yuan_shared::files::unreadable;
use yuan_shared::{Error, Result, Subtype, files, limits, msg};

use crate::context::Context;

pub fn not_unicode(word: &OsStr) -> Error {
    Error::new(
        Subtype::InvalidValue,
        msg!("usage.not_unicode", value = word.display()),
    )
}

/// The whole of a document, up to the limit.
pub fn whole(name: &Path, reader: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader
        .take(limits::DOCUMENT_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|cause| unreadable(name, cause))?;
    if bytes.len() as u64 > limits::DOCUMENT_BYTES {
        return Err(too_large(&name.display()));
    }
    Ok(bytes)
}

pub fn too_large(name: &dyn std::fmt::Display) -> Error {
    Error::new(
        Subtype::TooLarge,
        msg!(
            "file.too_large",
            path = name,
            limit = limits::in_mib(limits::DOCUMENT_BYTES)
        ),
    )
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    let file = File::open(path).map_err(|cause| unreadable(path, cause))?;
    if file
        .metadata()
        .is_ok_and(|found| found.len() > limits::DOCUMENT_BYTES)
    {
        return Err(too_large(&path.display()));
    }
    whole(path, file)
}

/// UTF-8, or whatever a byte order mark says.
pub fn text(name: &Path, bytes: &[u8]) -> Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(Error::new(
            Subtype::InvalidFile,
            msg!("file.not_unicode", path = name.display()),
        )),
    }
}

/// A pipe is copied, since an upload must know its length and may be sent twice.
pub fn attach(context: &Context, path: &Path) -> Result<Attachment> {
    let file = File::open(path).map_err(|cause| unreadable(path, cause))?;
    if path.is_file() {
        Attachment::new(file).map_err(|cause| unreadable(path, cause))
    } else {
        spool(files::scratch(&context.home)?, path, file)
    }
}

fn spool(mut file: File, name: &Path, mut reader: impl Read) -> Result<Attachment> {
    io::copy(&mut reader, &mut file)
        .and_then(|_| Attachment::new(file))
        .map_err(|cause| unreadable(name, cause))
}

/// Never waits at a terminal, since nobody may be there to type.
pub fn stdin<T>(
    context: &Context,
    read: impl FnOnce(&Path, io::Stdin) -> Result<T> + Send + 'static,
) -> Result<T>
where
    T: Send + 'static,
{
    if !context.console.has_input || io::stdin().is_terminal() {
        return Err(Error::new(Subtype::MissingArgument, msg!("file.no_stdin")));
    }
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || sender.send(read("stdin".as_ref(), io::stdin())));
    let timeout = context.timeout.get().unwrap_or(std::time::Duration::MAX);
    receiver.recv_timeout(timeout).map_err(|_| {
        Error::new(
            Subtype::Timeout,
            msg!("file.stdin_open", seconds = timeout.as_secs_f64()),
        )
    })?
}

pub fn all_of_stdin(context: &Context) -> Result<Vec<u8>> {
    whole("stdin".as_ref(), stdin_attachment(context)?.reader())
}

pub fn stdin_attachment(context: &Context) -> Result<Attachment> {
    if let Some(read) = context.stdin.get() {
        return Ok(read.clone());
    }
    let file = files::scratch(&context.home)?;
    let read = stdin(context, move |name, stdin| spool(file, name, stdin))?;
    Ok(context.stdin.get_or_init(|| read).clone())
}
