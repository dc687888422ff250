//! How many requests each caller may make in a second.

use std::collections::HashMap;
use std::sync::Mutex;
use std::time::Instant;

use yuan_shared::locked;

use crate::problem::{Problem, Result};

pub struct RateLimiter {
    /// Zero is no limit.
    per_second: u32,
    window: Mutex<Window>,
}

/// One second's requests.
struct Window {
    started: Instant,
    count_by_caller: HashMap<String, u32>,
}

impl Window {
    fn new() -> Self {
        Self {
            started: Instant::now(),
            count_by_caller: HashMap::new(),
        }
    }
}

impl RateLimiter {
    pub fn new(per_second: u32) -> Self {
        Self {
            per_second,
            window: Mutex::new(Window::new()),
        }
    }

    pub fn admit(&self, caller: &str) -> Result<()> {
        if self.per_second == 0 {
            return Ok(());
        }
        let mut window = locked(&self.window);
        if window.started.elapsed().as_secs() > 0 {
            *window = Window::new();
        }
        let count = window.count_by_caller.entry(caller.to_owned()).or_default();
        *count += 1;
        if *count > self.per_second {
            return Err(Problem::too_many(1));
        }
        Ok(())
    }
}
