//! Giving a job's result as its command would have given it.

use yuan_shared::attachment::Attachment;
use yuan_shared::call::BatchRow;
use yuan_shared::event::Event;
use yuan_shared::{Error, Result, Subtype, msg};

use super::folder::Folder;
use super::output::{Frame, frames};
use super::status::{shown, wait_command};
use crate::batch::rows::lines;
use crate::resources::Resources;
use crate::sink::{Outcome, Sink};
use crate::store::jobs::JobEntry;
use crate::stored::StoredEvent;

/// A caller who still has the batch's `rows` gets their cells back whole, where the stored ones have secrets masked.
pub async fn replay(
    resources: &Resources,
    entry: &JobEntry,
    rows: Option<&Attachment>,
    sink: &dyn Sink,
) -> Result<Outcome> {
    let id = &entry.id;
    if !entry.state.is_final() {
        let error = Error::new(Subtype::JobUnfinished, msg!("job.unfinished", id = id));
        return Err(error
            .detail("job", shown(entry))
            .retryable()
            .suggest(wait_command(id)));
    }
    if let Some(error) = resources.queue.unrecorded_end(id) {
        return Err(error);
    }
    let mut rows = rows
        .into_iter()
        .flat_map(lines::<BatchRow>)
        .map_while(Result::ok);
    for frame in frames(&Folder::of(&resources.home, id)?.output())? {
        let event = match frame? {
            Frame::Data(kind, bytes) => Event::Data(kind, bytes),
            Frame::Event(StoredEvent::Batch(source)) => Event::Batch(source),
            Frame::Event(StoredEvent::BadRow(mut bad)) => {
                if let Some(row) = rows.find(|row| row.row == bad.row) {
                    bad.cells = row.cells;
                }
                Event::BadRow(bad)
            }
            Frame::Event(StoredEvent::Done(meta)) => {
                if let Some(plan) = &meta.plan_id {
                    // Without this mark, running the batch again only finds that nothing is left to do.
                    let _ = resources.store.mark_plan_received(plan).await;
                }
                return Ok(Outcome::of_sink(*meta));
            }
            Frame::Event(StoredEvent::Failed(error)) => return Err(error),
        };
        sink.put(event).await?;
    }
    Err(
        Error::new(Subtype::StateUnavailable, msg!("job.result_lost", id = id))
            .suggest(["audit", "list"]),
    )
}
