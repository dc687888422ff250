//! What the tests share: a machine of their own, a scripted server, and the asset service.

mod assets;
mod items;
mod machine;
mod scripted;
mod shelf;
#[cfg(target_os = "linux")]
mod terminal;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

pub use assets::AssetService;
pub use items::{Latch, ids, page_of, shop, shop_holding_page, shop_paths, shop_with};
pub use machine::{Machine, Ran};
pub use scripted::{Reply, Scripted, Seen};
pub use shelf::Shelf;

/// Waits for something that another process is doing.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(
            started.elapsed() < Duration::from_secs(120),
            "never happened: {what}"
        );
        std::thread::sleep(Duration::from_millis(20));
    }
}

pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    paths
        .flat_map(|path| {
            if path.is_dir() {
                files_under(&path)
            } else {
                vec![path]
            }
        })
        .collect()
}

/// Runs `work` on `count` threads at once.
pub fn at_once<T: Send>(count: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let work = &work;
    std::thread::scope(|scope| {
        let threads: Vec<_> = (0..count)
            .map(|number| scope.spawn(move || work(number)))
            .collect();
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .collect()
    })
}
