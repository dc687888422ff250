//! OpenAPI descriptions compiled into an index of commands.
