//! Keeping the steps for one record in order, while those for others go side by side.

use std::collections::HashMap;

use tokio::sync::watch;

#[derive(Default)]
pub struct Order {
    /// Whether the latest step for each record was done, once that is known.
    latest: HashMap<String, watch::Receiver<Option<bool>>>,
    prune_at: usize,
}

/// One step's place among those for its record.
pub struct Turn {
    earlier: Option<watch::Receiver<Option<bool>>>,
    is_done: watch::Sender<Option<bool>>,
}

impl Order {
    pub fn join(&mut self, record: Option<&str>) -> Turn {
        if self.latest.len() > self.prune_at {
            self.latest
                .retain(|_, is_done| *is_done.borrow() != Some(true));
            self.prune_at = (self.latest.len() * 2).max(1024);
        }
        let (is_done, receiver) = watch::channel(None);
        let earlier = record.and_then(|record| self.latest.insert(record.to_owned(), receiver));
        Turn { earlier, is_done }
    }
}

impl Turn {
    /// Waits for the earlier steps, and says whether they were all done.
    pub async fn wait(&mut self) -> bool {
        match &mut self.earlier {
            Some(earlier) => earlier
                .wait_for(Option::is_some)
                .await
                .is_ok_and(|is_done| *is_done == Some(true)),
            None => true,
        }
    }

    pub fn end(self, is_done: bool) {
        self.is_done.send_replace(Some(is_done));
    }
}
