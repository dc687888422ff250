//! Steps that are checked, and whose records are not yet read. They are in memory while few, then in a file with no name.

use std::fs::File;
use std::io::Write as _;

use serde::{Deserialize, Serialize};
use yuan_shared::attachment::Attachment;
use yuan_shared::{Error, Home, Result, files, json_text};

use crate::batch::rows::lines;
use crate::stored_plan::Step;

const MOST_IN_MEMORY: usize = 1 << 20;

#[derive(Serialize, Deserialize)]
pub struct Draft {
    pub step: Step,
    /// A hash of its request.
    pub fingerprint: String,
    pub earlier: Option<EarlierRow>,
}

/// The same row, as another run sent it in the last day.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct EarlierRow {
    pub entry: i64,
    pub at: i64,
    pub is_applied: bool,
    /// Sending it again would do it twice.
    pub is_guarded: bool,
    pub sender: Sender,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Sender {
    /// This very job, before it was interrupted.
    ThisJob,
    /// The run that this one may carry on.
    Predecessor,
    /// The run whose file of failed rows this is.
    Origin,
    Other,
}

pub struct Drafts {
    home: Home,
    file: Option<File>,
    tail: Vec<u8>,
}

impl Drafts {
    pub fn new(home: &Home) -> Self {
        Self {
            home: home.clone(),
            file: None,
            tail: Vec::new(),
        }
    }

    pub fn push(&mut self, draft: &Draft) -> Result<()> {
        json_text::write_line(&mut self.tail, draft)?;
        if self.tail.len() > MOST_IN_MEMORY {
            let file = match self.file.take() {
                Some(file) => file,
                None => files::scratch(&self.home)?,
            };
            self.file
                .insert(file)
                .write_all(&self.tail)
                .map_err(files::scratch_failed)?;
            self.tail.clear();
        }
        Ok(())
    }

    pub fn iter(&self) -> Result<impl Iterator<Item = Result<Draft>> + Send> {
        let open = |file: &File| {
            file.try_clone()
                .and_then(Attachment::new)
                .map_err(files::scratch_failed)
        };
        let spilled = self.file.as_ref().map(open).transpose()?;
        let tail = json_text::lines(&self.tail)
            .map(|line| serde_json::from_slice(line).map_err(Error::bug));
        Ok(spilled
            .map(|file| lines(&file))
            .into_iter()
            .flatten()
            .chain(tail))
    }
}
