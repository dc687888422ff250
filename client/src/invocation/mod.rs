//! One command with all that its caller said. The command line, MCP and a company's preset each construct it,
//! and every suggestion that repeats a command is printed from it.

pub mod builtin;
pub mod call;
pub mod flags;
mod secrets;
pub mod spelling;
pub mod values;

use yuan_shared::operation::Operation;

use self::builtin::Builtin;
use self::builtin::access::{Auth, Description, Service, ServiceName};
use self::builtin::plan::Plan;
use self::builtin::work::Api;
use self::call::ServiceCall;
use self::flags::{CallFlags, GlobalFlags};
use self::spelling::Spelling;
use crate::services;

#[derive(Clone)]
pub struct Invocation {
    pub command: Command,
    pub global: GlobalFlags,
}

#[derive(Clone)]
pub enum Command {
    Call(Box<ServiceCall>),
    Builtin(Box<Builtin>),
    /// `yuan --examples`.
    Examples,
}

impl From<Builtin> for Command {
    fn from(builtin: Builtin) -> Self {
        Self::Builtin(builtin.into())
    }
}

impl Invocation {
    pub fn builtin(&self) -> Option<&Builtin> {
        match &self.command {
            Command::Builtin(builtin) => Some(builtin),
            _ => None,
        }
    }

    /// The flags of a command that calls a service.
    pub fn call_flags(&self) -> Option<&CallFlags> {
        match (&self.command, self.builtin()) {
            (Command::Call(call), _) => Some(&call.flags),
            (_, Some(Builtin::Api(api))) => Some(&api.flags),
            _ => None,
        }
    }

    pub fn call_flags_mut(&mut self) -> Option<&mut CallFlags> {
        match &mut self.command {
            Command::Call(call) => Some(&mut call.flags),
            Command::Builtin(builtin) => match builtin.as_mut() {
                Builtin::Api(api) => Some(&mut api.flags),
                _ => None,
            },
            Command::Examples => None,
        }
    }

    pub fn is_dry_run(&self) -> bool {
        match self.builtin() {
            Some(Builtin::Service(Service::Update(update))) => update.dry_run,
            _ => self
                .call_flags()
                .is_some_and(|flags| flags.preview.is_dry_run()),
        }
    }

    /// The words of its help page.
    pub fn topic(&self) -> Vec<String> {
        match &self.command {
            Command::Call(call) => call.full_name(),
            _ => self.spell().command,
        }
    }

    /// As a command line. One that holds a secret has none: it may not show the secret, and would be
    /// another command without it.
    pub fn spelling(&self) -> Option<Spelling> {
        if self.holds_secret() {
            return None;
        }
        Some(self.spell())
    }

    fn spell(&self) -> Spelling {
        let mut spelling = Spelling::default();
        match &self.command {
            Command::Call(call) => call.spell(&mut spelling),
            Command::Builtin(builtin) => builtin.spell(&mut spelling),
            Command::Examples => spelling.add_flag("examples", None, false),
        }
        spelling.add_fields(&flags::GLOBAL, &self.global);
        if let Some(call_flags) = self.call_flags() {
            spelling.add_fields(&flags::CALL, &call_flags.preview);
        }
        spelling
    }

    fn holds_secret(&self) -> bool {
        let in_command = match &self.command {
            Command::Call(call) => call.holds_secret(),
            Command::Builtin(builtin) => builtin_holds_secret(builtin),
            Command::Examples => false,
        };
        in_command || self.global.arg.iter().any(secrets::in_pair)
    }
}

fn builtin_holds_secret(builtin: &Builtin) -> bool {
    let in_addresses = |description: &Description| {
        let addresses = description.spec.iter().chain(&description.issuer);
        addresses
            .chain(&description.overlay)
            .any(|address| secrets::in_text(address))
    };
    match builtin {
        Builtin::Api(api) => api_holds_secret(api),
        // Which of a line's values are secret is known only once it is parsed, and calls have no spelling.
        Builtin::Plan(Plan::Create(create)) => !create.step.is_empty() || !create.calls.is_empty(),
        Builtin::Service(Service::Add(add)) => {
            in_addresses(&add.description) || add.base_url.as_deref().is_some_and(secrets::in_text)
        }
        Builtin::Service(Service::Update(update)) => in_addresses(&update.description),
        Builtin::Auth(Auth::Login(login)) => may_be_secret(&login.service, login.expects_secret()),
        Builtin::Auth(Auth::Status(name) | Auth::Whoami(name) | Auth::Logout(name)) => {
            may_be_secret(name, false)
        }
        _ => false,
    }
}

fn api_holds_secret(api: &Api) -> bool {
    let path = api.path.split('?').next().unwrap_or_default();
    let operation = Operation {
        path: path.into(),
        ..Operation::default()
    };
    secrets::in_text(&api.path)
        || api.header.iter().any(secrets::in_pair)
        || call::flags_hold_secret(&api.flags, &operation)
}

/// Whether what stands in the place of a service's name may be a token, typed where none belongs.
pub fn may_be_secret(given: &ServiceName, expects_secret: bool) -> bool {
    let is_odd = |name: &String| expects_secret || !services::is_valid_name(name);
    !given.stray.is_empty() || given.name.as_ref().is_some_and(is_odd)
}
