//! An engine whose service is a function, and whose time passes only when it waits.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use futures_util::{StreamExt, stream};
use serde_json::{Value, json};
use tempfile::TempDir;
use url::Url;
use yuan_shared::backend::{Action, AuditFilter, Backend, Caller, Keychain, Network, Request};
use yuan_shared::call::{Account, Arguments, Call, Intent};
use yuan_shared::event::{Data, Event, Meta};
use yuan_shared::field_path::plain_text;
use yuan_shared::operation::{Input, Operation, Place, Risk, Style};
use yuan_shared::service::{Conventions, Service};
use yuan_shared::{Error, Home, Result, Subtype, json_text, locked, msg};

use crate::clock::Clock;
use crate::engine::Engine;
use crate::host::Host;
use crate::net::transport::{Content, Fault, Pieces, Transport, pieces};

#[derive(Clone, Debug)]
pub struct Seen {
    pub method: String,
    pub url: Url,
    pub key: Option<String>,
    pub body: Value,
    /// How many requests came before.
    pub number: usize,
}

impl Seen {
    /// A number in the query or the body.
    pub fn count(&self, name: &str) -> Option<i64> {
        self.query(name)
            .or_else(|| self.body.get(name).map(plain_text))?
            .parse()
            .ok()
    }

    pub fn query(&self, name: &str) -> Option<String> {
        self.url
            .query_pairs()
            .find(|(own, _)| own == name)
            .map(|(_, value)| value.into_owned())
    }
}

#[derive(Clone, Debug)]
pub enum Reply {
    Whole {
        status: u16,
        headers: Vec<(&'static str, String)>,
        body: String,
    },
    /// No connection could be made.
    Unreachable,
    /// The connection broke after the request had left.
    Cut,
}

impl Reply {
    pub fn json(status: u16, body: Value) -> Self {
        Self::Whole {
            status,
            headers: vec![("content-type", "application/json".into())],
            body: body.to_string(),
        }
    }

    pub fn status(status: u16) -> Self {
        Self::json(status, json!({"message": "as scripted"}))
    }

    pub fn page(status: u16, html: &str) -> Self {
        Self::Whole {
            status,
            headers: vec![("content-type", "text/html".into())],
            body: html.into(),
        }
    }

    pub fn redirect(status: u16, location: &str) -> Self {
        Self::page(status, "").header("location", location)
    }

    pub fn header(mut self, name: &'static str, value: impl ToString) -> Self {
        if let Self::Whole { headers, .. } = &mut self {
            headers.push((name, value.to_string()));
        }
        self
    }
}

type Script = Box<dyn FnMut(&Seen) -> Reply + Send>;

struct Scripted {
    script: Mutex<Script>,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Transport for Scripted {
    fn send<'a>(
        &'a self,
        _: &'a Network,
        request: http::Request<Content>,
    ) -> BoxFuture<'a, Result<http::Response<Pieces>, Fault>> {
        let mut log = locked(&self.seen);
        let seen = Seen {
            method: request.method().to_string(),
            url: request.uri().to_string().parse().unwrap(),
            key: request
                .headers()
                .get("idempotency-key")
                .map(|key| key.to_str().unwrap().into()),
            body: match request.body() {
                Content::Whole(bytes) => serde_json::from_slice(bytes).unwrap_or_default(),
                Content::Streamed(_) => Value::Null,
            },
            number: log.len(),
        };
        let reply = locked(&self.script)(&seen);
        log.push(seen);
        let broken = |subtype| Error::new(subtype, msg!("network.timeout")).retryable();
        Box::pin(std::future::ready(match reply {
            Reply::Unreachable => Err(Fault::NotSent(broken(Subtype::Unreachable))),
            Reply::Cut => Err(Fault::Unanswered(broken(Subtype::Interrupted))),
            Reply::Whole {
                status,
                headers,
                body,
            } => {
                let head = headers.into_iter().fold(
                    http::Response::builder().status(status),
                    |head, (name, value)| head.header(name, value),
                );
                Ok(head.body(pieces(stream::iter([Ok(body.into())]))).unwrap())
            }
        }))
    }
}

pub struct FakeClock {
    start: Instant,
    elapsed: Mutex<Duration>,
}

impl FakeClock {
    pub fn advance(&self, by: Duration) {
        *locked(&self.elapsed) += by;
    }

    pub fn elapsed(&self) -> Duration {
        *locked(&self.elapsed)
    }
}

impl Clock for FakeClock {
    fn now(&self) -> i64 {
        1_800_000_000_000 + self.elapsed().as_millis() as i64
    }

    fn instant(&self) -> Instant {
        self.start + self.elapsed()
    }

    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()> {
        self.advance(duration);
        Box::pin(tokio::task::yield_now())
    }
}

pub struct Rig {
    engine: Engine,
    pub clock: Arc<FakeClock>,
    seen: Arc<Mutex<Vec<Seen>>>,
    _home: TempDir,
}

#[derive(Debug)]
pub struct Answer {
    /// A record counts as one row.
    pub rows: Vec<Value>,
    pub meta: Meta,
}

impl Rig {
    pub fn new(script: impl FnMut(&Seen) -> Reply + Send + 'static) -> Self {
        let folder = TempDir::new().unwrap();
        let clock = Arc::new(FakeClock {
            start: Instant::now(),
            elapsed: Mutex::default(),
        });
        let seen = Arc::<Mutex<_>>::default();
        let transport = Box::new(Scripted {
            script: Mutex::new(Box::new(script)),
            seen: seen.clone(),
        });
        let home = Home::locate(Some(folder.path().into()));
        Self {
            engine: Engine::with_clock(
                home,
                Host::Client,
                Keychain::None,
                transport,
                clock.clone(),
            ),
            clock,
            seen,
            _home: folder,
        }
    }

    /// Gives each reply in turn, and the last one from then on.
    pub fn replying(replies: Vec<Reply>) -> Self {
        Self::new(move |seen| replies[seen.number.min(replies.len() - 1)].clone())
    }

    pub fn seen(&self) -> Vec<Seen> {
        locked(&self.seen).clone()
    }

    pub fn count(&self, method: &str) -> usize {
        self.seen()
            .iter()
            .filter(|seen| seen.method == method)
            .count()
    }

    pub async fn run(&self, call: Call) -> Result<Answer> {
        self.submit(Action::Call(call.into())).await
    }

    /// What the audit log says of each attempt, the oldest first.
    pub async fn outcomes(&self) -> Vec<String> {
        let entries = self
            .submit(Action::Audit(AuditFilter::default()))
            .await
            .unwrap()
            .rows;
        entries
            .iter()
            .rev()
            .map(|entry| entry["outcome"].as_str().unwrap().to_owned())
            .collect()
    }

    async fn submit(&self, action: Action) -> Result<Answer> {
        let mut events = self.engine.submit(Request {
            caller: Caller::default(),
            action,
            attachments: Vec::new(),
        });
        let mut rows = Vec::new();
        loop {
            match events.next().await.unwrap() {
                Event::Data(Data::Rows, lines) => rows.extend(
                    json_text::lines(&lines)
                        .map(|line| serde_json::from_slice::<Value>(line).unwrap()),
                ),
                Event::Data(_, json) => rows.push(serde_json::from_slice(&json).unwrap()),
                Event::Restart => rows.clear(),
                Event::Done(meta) => return Ok(Answer { rows, meta: *meta }),
                Event::Failed(error) => return Err(error),
                _ => {}
            }
        }
    }
}

/// A confirmed call from a line such as `checkin POST /items/{7}/checkin?id=3`. Braces mark a path input's value.
pub fn call(line: &str) -> Call {
    let [verb, method, target] = line.split(' ').collect::<Vec<_>>()[..] else {
        panic!("{line}")
    };
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let mut operation = Operation {
        command: vec!["items".into(), verb.into()],
        method: method.into(),
        risk: Risk::of_method(method),
        ..Operation::default()
    };
    let mut arguments = Arguments::default();
    let mut add = |name: String, place, value: &str| {
        let style = if place == Place::Path {
            Style::Simple
        } else {
            Style::Form
        };
        operation.inputs.push(Input {
            name: name.clone(),
            flag: name.clone(),
            place,
            style,
            positional: place == Place::Path,
            ..Input::default()
        });
        arguments.values.insert(name, value.into());
    };
    let mut segments = Vec::new();
    for (place, segment) in path.split('/').enumerate() {
        match segment.strip_circumfix('{', '}') {
            Some(value) => {
                add(format!("p{place}"), Place::Path, value);
                segments.push(format!("{{p{place}}}"));
            }
            None => segments.push(segment.to_owned()),
        }
    }
    for (name, value) in url::form_urlencoded::parse(query.as_bytes()) {
        add(name.into(), Place::Query, &value);
    }
    operation.path = segments.join("/");
    let service = Service {
        name: "shop".into(),
        base_url: "https://shop.test".parse().unwrap(),
        insecure_http: false,
        conventions: Conventions::default(),
    };
    let mut call = Call::new(
        Account {
            service,
            profile: "default".into(),
            token: None,
        },
        operation,
        arguments,
    );
    call.options.intent = Intent::Confirmed;
    call
}
