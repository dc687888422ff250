//! `audit list`: the newest attempts first.

use yuan_shared::Result;
use yuan_shared::backend::AuditFilter;
use yuan_shared::event::{Data, ListMeta, Meta};

use crate::run::Run;
use crate::sink::{Outcome, Sink};

const ROWS_AT_A_TIME: u64 = 2000;

pub async fn list(run: &Run, filter: AuditFilter, sink: &dyn Sink) -> Result<Outcome> {
    let store = &run.resources.store;
    sink.put_data(Data::Rows, "").await?;
    let mut total = 0;
    if store.exists() {
        store.tidy_ledger().await?;
        total = store.count_audit_entries(filter.clone()).await?;
    }
    let wanted = filter.limit.unwrap_or(u64::MAX).min(total);
    let mut sent = 0;
    let mut before = i64::MAX;
    while sent < wanted {
        let entries = store
            .audit_entries(filter.clone(), before, ROWS_AT_A_TIME.min(wanted - sent))
            .await?;
        let Some(last) = entries.last() else { break };
        before = last.id;
        sent += entries.len() as u64;
        sink.put_rows(&entries).await?;
    }
    let list = ListMeta {
        total: Some(total),
        has_more: Some(sent < total),
        ..ListMeta::default()
    };
    Ok(Outcome::of_sink(Meta {
        list: Some(list),
        ..Meta::default()
    }))
}
