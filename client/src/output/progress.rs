//! Progress on standard error, for work that takes long enough to need it.

use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;
use yuan_shared::event::{Progress, Unit};
use yuan_shared::msg;

use crate::console::Level;
use crate::context::Context;

pub const SILENT_FOR: Duration = Duration::from_secs(2);
const REDRAW: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Meter {
    pub latest: Option<Progress>,
    bar: Option<ProgressBar>,
}

impl Meter {
    /// Shows how far the work is, and returns how long until it should be shown again.
    pub fn show(&mut self, context: &Context) -> Duration {
        let Some(progress) = &self.latest else {
            return REDRAW;
        };
        if !context.console.err_is_terminal {
            let message = match progress.total {
                Some(total) => msg!("progress.of", done = progress.done, total = total),
                None => msg!("progress.so_far", done = progress.done),
            };
            context.console.tell(
                Level::Progress,
                &context.words().say(&message),
                json!(progress),
            );
            return SILENT_FOR;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let template = match (progress.unit, progress.total.is_some()) {
                (Unit::Rows, true) => "{wide_bar} {human_pos}/{human_len}  {per_sec:0}  {eta}",
                (Unit::Rows, false) => "{spinner} {human_pos}  {per_sec:0}",
                (Unit::Bytes, true) => "{wide_bar} {bytes}/{total_bytes}  {bytes_per_sec}  {eta}",
                (Unit::Bytes, false) => "{spinner} {bytes}  {bytes_per_sec}",
            };
            let style = ProgressStyle::with_template(template)
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            let bar = ProgressBar::no_length()
                .with_style(style)
                .with_position(progress.done);
            // What was done before the bar appeared must not count as done in an instant.
            bar.tick();
            bar.reset_eta();
            bar
        });
        if let Some(total) = progress.total {
            bar.set_length(total);
        }
        bar.set_position(progress.done);
        REDRAW
    }

    /// Makes room for other output.
    pub fn clear(&mut self) {
        if let Some(bar) = self.bar.take() {
            bar.finish_and_clear();
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.clear();
    }
}
