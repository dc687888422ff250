//! Times compiling, reading and searching descriptions: `cargo run --release -p yuan-catalog --example measure FILE…`.

#![expect(clippy::print_stdout, reason = "the figures are its output")]

use std::error::Error;
use std::time::{Duration, Instant};
use std::{env, fs};

use url::Url;
use yuan_catalog::{Index, Resolution, Source, Sources, compile};

const RUNS: usize = 51;
const QUERY: &str = "list all the open items of a user in an organization and delete the old ones";

fn main() -> Result<(), Box<dyn Error>> {
    let stored = tempfile::NamedTempFile::new()?;
    for file in env::args().skip(1) {
        let start = Instant::now();
        let location = Url::from_file_path(fs::canonicalize(&file)?).map_err(|()| "not a file")?;
        let mut read = |url: &Url| {
            fs::read(url.to_file_path().unwrap_or_default()).map_err(yuan_shared::Error::bug)
        };
        let document = Source {
            location,
            bytes: fs::read(&file)?,
        };
        let bytes = compile(Sources::new(document, &mut read, |_| false)).map_err(show)?;
        fs::write(&stored, &bytes)?;
        let compiling = start.elapsed();

        let listings = Index::open(stored.path())
            .and_then(|index| index.listings())
            .map_err(show)?;
        let words: Vec<_> = listings[listings.len() / 2]
            .command
            .iter()
            .map(String::as_str)
            .collect();
        let calling = median(|| {
            let index = Index::open(stored.path())?;
            if let Resolution::Command { id, .. } = index.resolve(&words)? {
                index.conventions()?;
                index.operation(id)?;
            }
            Ok(())
        })?;
        let searching = median(|| Index::open(stored.path())?.search(QUERY, 5).map(drop))?;
        let (commands, size) = (listings.len(), bytes.len() >> 10);
        println!(
            "{file}: {commands} commands, {size} KiB; compile {compiling:.1?}, call {calling:.1?}, search {searching:.1?}"
        );
    }
    Ok(())
}

fn median(work: impl Fn() -> yuan_shared::Result<()>) -> Result<Duration, String> {
    let timed = |_| {
        let start = Instant::now();
        work().map(|()| start.elapsed()).map_err(show)
    };
    let mut times = (0..RUNS).map(timed).collect::<Result<Vec<_>, _>>()?;
    times.sort();
    Ok(times[RUNS / 2])
}

fn show(error: yuan_shared::Error) -> String {
    format!("{:?}", error.message)
}
