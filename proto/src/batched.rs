//! A socket that sends what several tasks write as one system call.
//!
//! HTTP/2 flushes after every frame, and each write wakes the daemon. A short call would do so ten times.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, BufWriter, ReadBuf};

pub struct Batched<S> {
    socket: BufWriter<S>,
    /// Something was written since the last attempt to flush, so more may be about to follow.
    is_growing: bool,
}

impl<S: AsyncWrite> Batched<S> {
    pub fn new(socket: S) -> Self {
        Self {
            socket: BufWriter::new(socket),
            is_growing: false,
        }
    }
}

impl<S: AsyncRead + AsyncWrite + Unpin> AsyncRead for Batched<S> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_read(context, buffer)
    }
}

impl<S: AsyncWrite + Unpin> AsyncWrite for Batched<S> {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.is_growing = true;
        Pin::new(&mut self.socket).poll_write(context, bytes)
    }

    /// First lets the other tasks that are ready run. It never waits for a timer.
    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        if std::mem::take(&mut self.is_growing) {
            context.waker().wake_by_ref();
            return Poll::Pending;
        }
        Pin::new(&mut self.socket).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(context)
    }
}
