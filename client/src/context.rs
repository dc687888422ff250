//! What every command has at hand. Nothing is set up before it is needed.

use std::cell::{Cell, OnceCell, RefCell};
use std::time::{Duration, Instant};

use tokio::runtime::Runtime;
use yuan_shared::attachment::Attachment;
use yuan_shared::backend::{Action, Caller, Link, Request};
use yuan_shared::event::Verbosity;
use yuan_shared::operation::Risk;
use yuan_shared::{Error, Home, Message, Result, Subtype, msg};

use crate::config::Config;
use crate::console::Console;
use crate::environment;
use crate::wiring::{Place, Wiring};
use crate::words::Words;

/// How long past `--timeout` this process's own write or refresh may take to finish.
const GRACE_PERIOD: Duration = Duration::from_secs(1);

pub struct Context {
    pub wiring: Wiring,
    pub console: Console,
    pub home: Home,
    pub started: Instant,
    /// For the whole command, from `started`.
    pub timeout: Cell<Option<Duration>>,
    pub verbosity: Cell<Verbosity>,
    /// For `meta.notice`.
    pub notices: RefCell<Vec<Message>>,
    /// The output is a help page, which has no place for notices.
    pub shows_help: bool,
    /// Kept, since a command may be run again on a newer description.
    pub stdin: OnceCell<Attachment>,
    config: OnceCell<Result<Config>>,
    connection: OnceCell<Connection>,
}

struct Connection {
    runtime: Runtime,
    link: Box<dyn Link>,
}

impl Context {
    pub fn new(wiring: Wiring, console: Console) -> Self {
        Self {
            wiring,
            console,
            home: environment::home(),
            started: Instant::now(),
            timeout: Cell::default(),
            verbosity: Cell::default(),
            notices: RefCell::default(),
            shows_help: false,
            stdin: OnceCell::new(),
            config: OnceCell::new(),
            connection: OnceCell::new(),
        }
    }

    pub fn config(&self) -> Result<&Config> {
        self.config
            .get_or_init(|| Config::load(&self.home))
            .as_ref()
            .map_err(Error::clone)
    }

    pub fn words(&self) -> Words {
        let language = environment::chosen_language()
            .or_else(|| self.config().ok()?.language)
            .unwrap_or_else(environment::system_language);
        Words { language }
    }

    pub fn notice(&self, message: Message) {
        self.notices.borrow_mut().push(message);
    }

    /// What remains of `--timeout`.
    pub fn time_left(&self) -> Option<Duration> {
        let timeout = self.timeout.get()?;
        Some(timeout.saturating_sub(self.started.elapsed()))
    }

    pub fn place(&self) -> Place {
        Place {
            build: self.wiring.build,
            home: self.home.clone(),
            keychain: environment::keychain(),
            use_daemon: !environment::switch("YUAN_NO_DAEMON"),
            idle: self.config().unwrap_or(&Config::default()).daemon_idle(),
        }
    }

    fn connection(&self) -> Result<&Connection> {
        if let Some(connection) = self.connection.get() {
            return Ok(connection);
        }
        // tokio needs a socket pair, to carry signals.
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .map_err(|cause| {
                let message = msg!("network.no_sockets", cause = cause);
                Error::new(Subtype::Unreachable, message)
            })?;
        let link = (self.wiring.link)(self.place());
        Ok(self.connection.get_or_init(|| Connection { runtime, link }))
    }

    pub fn with_link<T>(&self, work: impl AsyncFnOnce(&dyn Link) -> Result<T>) -> Result<T> {
        let Connection { runtime, link } = self.connection()?;
        runtime.block_on(work(link.as_ref()))
    }

    pub fn request(&self, action: Action) -> Result<Request> {
        // Only the audit log wants the user's name, and it has no reads.
        let os_user = match &action {
            Action::Call(call) if call.operation.risk == Risk::Read => String::new(),
            _ => environment::os_user(),
        };
        let caller = Caller {
            network: environment::network()?,
            keychain: environment::keychain(),
            os_user,
            agent: environment::agent(),
            read_only: environment::is_read_only(),
            timeout: self
                .time_left()
                .map(|left| left.max(Duration::from_millis(1))),
            verbosity: self.verbosity.get(),
        };
        Ok(Request {
            caller,
            action,
            attachments: Vec::new(),
        })
    }

    pub fn close(&self) {
        let Some(Connection { runtime, link }) = self.connection.get() else {
            return;
        };
        // A write that is abandoned here stays in the ledger as unknown.
        let timeout = match self.timeout.get() {
            Some(_) => GRACE_PERIOD,
            None => Duration::MAX,
        };
        let _ = runtime.block_on(async { tokio::time::timeout(timeout, link.close()).await });
    }
}
