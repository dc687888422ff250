//! When an earlier write stands in the way of one that looks the same.

use yuan_shared::backend::AuditOutcome;

const MINUTE: i64 = 60 * 1000;
pub const APPLIED_WINDOW: i64 = 10 * MINUTE;
/// For an unknown outcome, and for the rows of a batch.
const LONG_WINDOW: i64 = 24 * 60 * MINUTE;

/// What makes a write the same as an earlier one.
#[derive(Clone)]
pub struct Marks {
    /// A hash of the request with names as they were typed.
    pub asked: String,
    /// A hash of the request as it is sent; `None` while names are not yet looked up.
    pub fingerprint: Option<String>,
    pub caller_key: Option<String>,
    /// Which of a batch's identical rows it is.
    pub occurrence: Option<u64>,
    pub step: Option<StepMark>,
    pub repetition: Repetition,
    /// The caller means to repeat it.
    pub repeat: bool,
    pub service_honours_keys: bool,
}

/// Which step of its plan a write is.
#[derive(Clone, Copy)]
pub struct StepMark {
    pub number: u64,
    /// The entry for an earlier run's try at the same row.
    pub inherited: Option<i64>,
    pub resends_unknown: bool,
}

/// What sending an operation twice would do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repetition {
    /// It would be done twice: a POST, or an operation that is declared not idempotent.
    Harmful,
    /// The same as sending it once: any other PUT, PATCH or DELETE.
    Harmless,
    /// Its method does not say, as with a GET that writes.
    Unsaid,
}

/// The latest write with the same marks that succeeded, is in flight, or has an unknown outcome.
pub struct Earlier {
    pub entry: i64,
    pub at: i64,
    pub outcome: AuditOutcome,
    /// It is an earlier try at this very write, and not another that looks the same.
    pub is_own: bool,
    /// It is proved to be the same person's.
    pub is_same_identity: bool,
    pub is_same_job: bool,
    /// It is a try at this very step of a plan.
    pub is_same_step: bool,
    pub plan: Option<String>,
    pub run: Option<String>,
    /// A later write to its record has made room for it to be done again.
    pub is_lifted: bool,
    pub receipt: Receipt,
    pub service_key: Option<String>,
}

/// What is kept of a service's answer.
#[derive(Default)]
pub struct Receipt {
    pub request_id: Option<String>,
    pub result: Option<String>,
    pub status_url: Option<String>,
    /// After a 201, the path of the new record. It is empty if the reply names none.
    pub created: Option<String>,
    /// The ID in the result, which outlasts it.
    pub record: Option<String>,
}

impl Marks {
    /// Whether another write that looks the same would stand in its way.
    pub fn is_guarded(&self) -> bool {
        match self.repetition {
            Repetition::Harmful => true,
            Repetition::Unsaid => self.occurrence.is_some(),
            Repetition::Harmless => false,
        }
    }
}

impl Earlier {
    pub fn is_recent(&self, now: i64) -> bool {
        self.at > now - LONG_WINDOW
    }

    pub fn stands_in_the_way(&self, marks: &Marks, now: i64) -> bool {
        if marks.caller_key.is_some() || self.is_own {
            return true;
        }
        if marks.repeat || self.is_lifted || !marks.is_guarded() {
            return false;
        }
        // A write in flight is not old, whatever the clock says.
        if self.outcome == AuditOutcome::Pending {
            true
        } else if marks.occurrence.is_some() || self.outcome != AuditOutcome::Succeeded {
            self.is_recent(now)
        } else {
            self.at > now - APPLIED_WINDOW
        }
    }
}
