//! The state database: the ledger, the audit log, the plans and the list of jobs. Reads never open it.

pub mod audit;
pub mod database;
pub mod guard;
pub mod jobs;
pub mod ledger;
pub mod plans;
