//! How many requests each caller may make in a second.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Instant;
use yuan_shared::locked;

use crate::problem::{Outcome, Problem};

pub struct Rate {
    /// Zero is no limit.
    per_second: u32,
    /// When the present second began, and each caller's requests in it.
    window: Mutex<(Instant, HashMap<String, u32>)>,
}

impl Rate {
    pub fn new(per_second: u32) -> Self {
        Self {
            per_second,
            window: Mutex::new((Instant::now(), HashMap::new())),
        }
    }

    pub fn admit(&self, caller: &str) -> Outcome<()> {
        if self.per_second == 0 {
            return Ok(());
        }
        let mut window = locked(&self.window);
        if window.0.elapsed().as_secs() > 0 {
            *window = (Instant::now(), HashMap::new());
        }
        let count = window.1.entry(caller.to_owned()).or_default();
        *count += 1;
        if *count > self.per_second {
            Err(Problem::too_many(1))
        } else {
            Ok(())
        }
    }
}
