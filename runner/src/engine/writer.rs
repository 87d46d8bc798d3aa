//! The one thread that adds results to the store, commits them, and exports now and then.

use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, TryRecvError};

use super::progress::Progress;
use super::{SharedStore, lock};
use crate::error::Result;
use crate::store::NewResult;

const COMMIT_PERIOD: Duration = Duration::from_secs(1);
const EXPORT_PERIOD: Duration = Duration::from_secs(60);

/// Results gather for this long, since waking for each would cost more than storing it.
const NAP: Duration = Duration::from_millis(5);

/// Runs until every sender is gone. Returns the number of rows added.
pub fn write_results(results: Receiver<NewResult>, store: &SharedStore, progress: &Progress) -> Result<u64> {
    let mut rows = 0;
    let mut commit_at = Instant::now() + COMMIT_PERIOD;
    let mut export_at = Instant::now() + EXPORT_PERIOD;
    loop {
        let waiting = results.len().max(1);
        let mut store = lock(store);
        for _ in 0..waiting {
            match results.try_recv() {
                Ok(result) => store.add_result(&result)?,
                Err(TryRecvError::Empty) => break,
                Err(TryRecvError::Disconnected) => return Ok(rows),
            }
            rows += 1;
        }
        let now = Instant::now();
        if now >= export_at {
            store.export()?;
            // Exports take at most a twentieth of a run, however large the store grows.
            export_at = Instant::now() + EXPORT_PERIOD.max(now.elapsed() * 20);
        } else if now >= commit_at {
            store.commit()?;
            commit_at = Instant::now() + COMMIT_PERIOD;
        }
        drop(store);
        progress.show(rows);
        if results.len() < super::QUEUED_RESULTS / 2 {
            std::thread::sleep(NAP);
        }
    }
}
