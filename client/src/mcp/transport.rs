//! JSON-RPC over standard input and output, one message a line.
//!
//! The library's own transport drops a line that is not JSON, and the host would wait for ever.

use std::io::{self, BufRead, Read, Write};

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ErrorCode, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde::Serialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;

const LONGEST_LINE: u64 = 16 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub struct Stdio {
    messages: mpsc::UnboundedReceiver<ClientJsonRpcMessage>,
}

impl Stdio {
    pub fn start() -> io::Result<Self> {
        let (sender, messages) = mpsc::unbounded_channel();
        std::thread::Builder::new().spawn(move || listen(&sender))?;
        Ok(Self { messages })
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        std::future::ready(write_line(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.messages.recv().await
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Passes on each message until the input ends, and answers each line that is none.
fn listen(sender: &mpsc::UnboundedSender<ClientJsonRpcMessage>) -> io::Result<()> {
    let mut input = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        let length = (&mut input)
            .take(LONGEST_LINE)
            .read_until(b'\n', &mut line)?;
        if length == 0 {
            return Ok(());
        }
        if length as u64 == LONGEST_LINE && !line.ends_with(b"\n") {
            input.skip_until(b'\n')?;
            refuse(
                &Value::Null,
                ErrorCode::INVALID_REQUEST,
                "The line is longer than 16 MiB",
            )?;
            continue;
        }
        let line = line
            .strip_prefix(BYTE_ORDER_MARK)
            .unwrap_or(&line)
            .trim_ascii();
        match serde_json::from_slice(line) {
            Ok(message) => sender.send(message).map_err(io::Error::other)?,
            Err(_) if line.is_empty() => {}
            Err(_) => answer_malformed(line)?,
        }
    }
}

fn answer_malformed(line: &[u8]) -> io::Result<()> {
    match serde_json::from_slice::<Value>(line) {
        Err(cause) => refuse(
            &Value::Null,
            ErrorCode::PARSE_ERROR,
            &format!("Parse error: {cause}"),
        ),
        // A notification is never answered.
        Ok(value) if value["method"].is_string() && value.get("id").is_none() => Ok(()),
        Ok(value) => refuse(&value["id"], ErrorCode::INVALID_REQUEST, "Invalid request"),
    }
}

fn refuse(id: &Value, code: ErrorCode, message: &str) -> io::Result<()> {
    write_line(&json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}}))
}

fn write_line(message: &impl Serialize) -> io::Result<()> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    let mut out = io::stdout().lock();
    out.write_all(&line)?;
    out.flush()
}
