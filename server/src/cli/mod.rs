//! `yuan server`: making, running and looking after a team's service.

mod accounts;
mod arguments;
mod credentials;
mod files;
mod listen;

use clap::{ArgMatches, Command, CommandFactory, FromArgMatches};
use serde_json::Value;
use yuan_shared::operation::Risk;
use yuan_shared::{Error, Result};

use arguments::{AccountsCommand, AppsCommand, Server, ServerCommand};

/// Its help texts are message keys.
pub fn command() -> Command {
    Server::command()
}

/// Runs the subcommand that [`command`] matched, and gives the data to print. `run` has none: it calls `announce`
/// once it listens, and returns after SIGINT or SIGTERM.
pub fn run(matches: &ArgMatches, announce: &dyn Fn(Value)) -> Result<Option<Value>> {
    let Server { database, command } = Server::from_arg_matches(matches).map_err(Error::bug)?;
    let data = match command {
        ServerCommand::Init(arguments) => files::init(&database, arguments)?,
        ServerCommand::Run(arguments) => {
            listen::run(&database, &arguments, announce)?;
            return Ok(None);
        }
        ServerCommand::Backup { file } => files::back_up(&database, &file)?,
        ServerCommand::Accounts { command } => accounts::for_people(&database, command)?,
        ServerCommand::Apps { command } => accounts::for_apps(&database, command)?,
    };
    Ok(Some(data))
}

/// What the subcommand may do to a database.
pub fn risk(matches: &ArgMatches) -> Risk {
    let Ok(server) = Server::from_arg_matches(matches) else {
        return Risk::Destructive;
    };
    match server.command {
        // What is written through a running service depends on its callers' own permissions.
        ServerCommand::Run(_) => Risk::Read,
        // Neither of these replaces a file.
        ServerCommand::Backup { .. } => Risk::Read,
        ServerCommand::Init(_) => Risk::Write,
        // A reset replaces a secret. The account stays, and works again with the new one.
        ServerCommand::Accounts { command } => match command.unwrap_or(AccountsCommand::List) {
            AccountsCommand::List => Risk::Read,
            AccountsCommand::Create { .. }
            | AccountsCommand::Update { .. }
            | AccountsCommand::ResetPassword { .. } => Risk::Write,
            AccountsCommand::Delete { .. } => Risk::Destructive,
        },
        ServerCommand::Apps { command } => match command.unwrap_or(AppsCommand::List) {
            AppsCommand::List => Risk::Read,
            AppsCommand::Create { .. }
            | AppsCommand::Update { .. }
            | AppsCommand::ResetSecret { .. } => Risk::Write,
            AppsCommand::Delete { .. } => Risk::Destructive,
        },
    }
}
