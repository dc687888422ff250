//! What every command has at hand. Nothing is set up before it is needed.

use std::cell::{Cell, OnceCell, Ref, RefCell};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use tokio::runtime::Runtime;
use yuan_shared::attachment::Attachment;
use yuan_shared::backend::{Action, Caller, Link, Request};
use yuan_shared::{Error, Home, Message, Result, Subtype, msg};

use crate::config::Config;
use crate::console::Console;
use crate::output::Options;
use crate::words::Words;
use crate::{Place, Wiring, surroundings};

/// How long past `--timeout` this process's own write or refresh may take to finish.
const SETTLING: Duration = Duration::from_secs(1);

static LAST_PANIC: Mutex<String> = Mutex::new(String::new());

pub fn remember_panic(text: String) {
    LAST_PANIC
        .lock()
        .into_iter()
        .for_each(|mut last| last.clone_from(&text));
}

pub fn last_panic() -> String {
    LAST_PANIC
        .lock()
        .map(|last| last.clone())
        .unwrap_or_default()
}

pub struct Context {
    pub wiring: Wiring,
    pub argv: Vec<String>,
    pub console: Console,
    pub home: Home,
    pub started: Instant,
    /// The words of the nearest help page.
    pub topic: RefCell<Vec<String>>,
    /// The command line holds a secret, so no suggestion may repeat it.
    pub holds_secret: Cell<bool>,
    /// For `meta.notice`.
    pub notices: RefCell<Vec<Message>>,
    /// Kept, since a command may be run again on a newer description.
    pub stdin: OnceCell<Attachment>,
    options: RefCell<Options>,
    config: OnceCell<Result<Config>>,
    link: OnceCell<(Runtime, Box<dyn Link>)>,
}

impl Context {
    pub fn new(wiring: Wiring, argv: Vec<String>, console: Console) -> Self {
        Self {
            wiring,
            argv,
            options: Options::plain(&console).into(),
            console,
            home: surroundings::home(),
            started: Instant::now(),
            topic: RefCell::default(),
            holds_secret: false.into(),
            notices: RefCell::default(),
            stdin: OnceCell::new(),
            config: OnceCell::new(),
            link: OnceCell::new(),
        }
    }

    pub fn config(&self) -> Result<&Config> {
        self.config
            .get_or_init(|| Config::load(&self.home))
            .as_ref()
            .map_err(Error::clone)
    }

    pub fn words(&self) -> Words {
        let configured = || self.config().ok()?.language.clone();
        let name = surroundings::variable("YUAN_LANG")
            .or_else(configured)
            .or_else(sys_locale::get_locale);
        Words::of(surroundings::language_named(&name.unwrap_or_default()))
    }

    pub fn options(&self) -> Ref<'_, Options> {
        self.options.borrow()
    }

    pub fn set_options(&self, options: Options) {
        self.options.replace(options);
    }

    pub fn notice(&self, message: Message) {
        self.notices.borrow_mut().push(message);
    }

    pub fn place(&self) -> Place {
        Place {
            build: self.wiring.build,
            home: self.home.clone(),
            keychain: surroundings::keychain(),
            use_daemon: !surroundings::switch("YUAN_NO_DAEMON"),
            idle: self.config().unwrap_or(&Config::default()).daemon_idle(),
        }
    }

    pub fn with_link<T>(&self, work: impl AsyncFnOnce(&dyn Link) -> Result<T>) -> Result<T> {
        let (runtime, link) = match self.link.get() {
            Some(ready) => ready,
            None => {
                // tokio needs a socket pair, to carry signals.
                let runtime = tokio::runtime::Builder::new_current_thread()
                    .enable_all()
                    .build();
                let runtime = runtime.map_err(|cause| {
                    Error::new(
                        Subtype::Unreachable,
                        msg!("network.no_sockets", cause = cause),
                    )
                })?;
                self.link
                    .get_or_init(|| (runtime, (self.wiring.link)(self.place())))
            }
        };
        runtime.block_on(work(link.as_ref()))
    }

    pub fn request(&self, action: Action) -> Result<Request> {
        let options = self.options();
        let is_read = matches!(&action, Action::Call(call) if call.operation.risk == yuan_shared::operation::Risk::Read);
        let caller = Caller {
            network: surroundings::network()?,
            keychain: surroundings::keychain(),
            os_user: if is_read {
                String::new()
            } else {
                surroundings::os_user()
            },
            agent: surroundings::agent(),
            read_only: surroundings::is_read_only(),
            timeout: options.timeout.map(|timeout| {
                timeout
                    .saturating_sub(self.started.elapsed())
                    .max(Duration::from_millis(1))
            }),
            verbosity: options.verbosity,
        };
        Ok(Request {
            caller,
            action,
            attachments: Vec::new(),
        })
    }

    pub fn close(&self) {
        if let Some((runtime, link)) = self.link.get() {
            // A write that is abandoned here stays in the ledger as unknown.
            let patience = self.options().timeout.map_or(Duration::MAX, |_| SETTLING);
            let _ = runtime.block_on(async { tokio::time::timeout(patience, link.close()).await });
        }
    }
}
