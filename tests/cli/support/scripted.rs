//! An HTTP/1.1 server on loopback that does what a test tells it to, faults included.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::Value;
use url::Url;

pub struct Scripted {
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

/// A request.
#[derive(Clone, Debug)]
pub struct Seen {
    pub method: String,
    pub url: Url,
    headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    /// Counted from 0, in the order they were opened.
    pub connection: usize,
    /// How many requests came before.
    pub number: usize,
}

type Raw = Box<dyn FnOnce(&mut TcpStream)>;

pub enum Reply {
    Whole {
        status: u16,
        headers: Vec<(String, String)>,
        body: Vec<u8>,
    },
    /// Writes whatever it likes, and then the connection is closed.
    Raw(Raw),
}

impl Seen {
    pub fn path(&self) -> &str {
        self.url.path()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .find(|(own, _)| own == name)
            .map(|(_, value)| value.as_str())
    }

    pub fn query(&self, name: &str) -> Option<String> {
        self.url
            .query_pairs()
            .find(|(own, _)| own == name)
            .map(|(_, value)| value.into_owned())
    }

    pub fn count(&self, name: &str) -> Option<usize> {
        self.query(name).map(|text| text.parse().unwrap())
    }

    pub fn json(&self) -> Value {
        if self.body.is_empty() {
            return Value::Null;
        }
        serde_json::from_slice(&self.body).unwrap()
    }
}

impl Reply {
    pub fn new(status: u16, media_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self::Whole {
            status,
            headers: vec![("content-type".into(), media_type.into())],
            body: body.into(),
        }
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self::new(status, "application/json", body.to_string())
    }

    pub fn ok(body: Value) -> Self {
        Self::json(200, body)
    }

    /// Closes the connection without an answer.
    pub fn cut() -> Self {
        Self::Raw(Box::new(|_| {}))
    }

    pub fn header(mut self, name: &str, value: impl ToString) -> Self {
        if let Self::Whole { headers, .. } = &mut self {
            headers.push((name.into(), value.to_string()));
        }
        self
    }
}

impl Scripted {
    pub fn start(script: impl Fn(&Seen) -> Reply + Send + Sync + 'static) -> Self {
        Self::on(TcpListener::bind("127.0.0.1:0").unwrap(), script)
    }

    pub fn on(
        listener: TcpListener,
        script: impl Fn(&Seen) -> Reply + Send + Sync + 'static,
    ) -> Self {
        let server = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            seen: Arc::default(),
        };
        let shared = Arc::new((script, server.seen.clone(), server.url.clone()));
        std::thread::spawn(move || {
            for (connection, stream) in listener.incoming().flatten().enumerate() {
                let shared = shared.clone();
                std::thread::spawn(move || {
                    serve(stream, connection, &shared.0, &shared.1, &shared.2)
                });
            }
        });
        server
    }

    pub fn writes(&self) -> Vec<Seen> {
        self.seen()
            .into_iter()
            .filter(|seen| seen.method != "GET")
            .collect()
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }
}

fn serve(
    mut stream: TcpStream,
    connection: usize,
    script: &dyn Fn(&Seen) -> Reply,
    log: &Mutex<Vec<Seen>>,
    origin: &str,
) -> Option<()> {
    let mut reader = BufReader::new(stream.try_clone().ok()?);
    loop {
        let mut lines = reader
            .by_ref()
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty());
        let first = lines.next()?;
        let headers: Vec<_> = lines
            .filter_map(|line| {
                line.split_once(':')
                    .map(|(name, value)| (name.to_lowercase(), value.trim().to_owned()))
            })
            .collect();
        let (method, target) = first.rsplit_once(' ')?.0.split_once(' ')?;
        let url = Url::parse(origin).ok()?.join(target).ok()?;
        let mut seen = Seen {
            method: method.into(),
            url,
            headers,
            body: Vec::new(),
            connection,
            number: 0,
        };
        seen.body = vec![
            0;
            seen.header("content-length")
                .map_or(0, |length| length.parse().unwrap())
        ];
        reader.read_exact(&mut seen.body).ok()?;
        {
            let mut log = log.lock().unwrap();
            seen.number = log.len();
            log.push(seen.clone());
        }
        match script(&seen) {
            Reply::Raw(write) => {
                write(&mut stream);
                return None;
            }
            Reply::Whole {
                status,
                headers,
                body,
            } => {
                let headers: String = headers
                    .iter()
                    .map(|(name, value)| format!("{name}: {value}\r\n"))
                    .collect();
                let head = format!(
                    "HTTP/1.1 {status} Scripted\r\n{headers}content-length: {}\r\n\r\n",
                    body.len()
                );
                stream.write_all(&[head.as_bytes(), &body].concat()).ok()?;
            }
        }
    }
}
