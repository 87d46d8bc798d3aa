//! The results folder and its SQLite store. Only what is committed there counts as done; every
//! other file in the folder is an export of it.

mod export;
mod folder;
mod manifest;
mod results;
mod sources;

use std::path::PathBuf;
use std::time::Duration;

use rusqlite::{Connection, ErrorCode};

use crate::error::{Error, Result};
use crate::study::{STUDIES, SolverInfo};
pub use export::Exported;
pub use folder::is_results_folder;
pub use manifest::Manifest;
pub use results::{NewResult, Place};
pub use sources::SourceId;

/// Each takes a store from one format version to the next. None that was released may change.
const MIGRATIONS: [&str; 2] = [include_str!("schema/1.sql"), include_str!("schema/2.sql")];

const FORMAT_VERSION: u32 = MIGRATIONS.len() as u32;

/// An open store, always inside a transaction. It is locked against other runs until it is dropped.
pub struct Store {
    database: Connection,
    pub folder: PathBuf,
    manifest: Manifest,
    run: i64,
    /// By study.
    solvers: Vec<Vec<SolverInfo>>,
    /// The rows that this run has put aside as stale.
    pub replaced: u64,
}

impl Store {
    /// Opens the folder given, or a new one under `results/`, and records the start of a run.
    pub fn open(folder: Option<PathBuf>, manifest: Manifest) -> Result<Self> {
        let folder = folder::prepare(folder)?;
        let database = Connection::open(folder.join(folder::STORE_FILE))?;
        database.busy_timeout(Duration::ZERO)?;
        database.set_prepared_statement_cache_capacity(32);
        let refuse = |why: String| Err(Error::WrongCall(format!("{}: {why}", folder.display())));
        match database.execute_batch("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE") {
            Err(error) if error.sqlite_error_code() == Some(ErrorCode::DatabaseBusy) => {
                return refuse("another run is using this folder".into());
            }
            other => other?,
        }
        let version: u32 = database.pragma_query_value(None, "user_version", |row| row.get(0))?;
        let Some(missing) = MIGRATIONS.get(version as usize..) else {
            return refuse(format!("its format is version {version}, which needs a newer highwater"));
        };
        missing.iter().try_for_each(|migration| database.execute_batch(migration))?;
        database.pragma_update(None, "user_version", FORMAT_VERSION)?;
        database.execute(
            "INSERT INTO runs (host, time_limit_ns, manifest) VALUES (?, ?, '')",
            (&manifest.host.name, nanoseconds(manifest.time_limit)),
        )?;
        let solvers = STUDIES.iter().map(|study| study.solvers()).collect();
        let store =
            Self { run: database.last_insert_rowid(), database, folder, manifest, solvers, replaced: 0 };
        store.write_manifest()?;
        Ok(store)
    }

    pub fn commit(&self) -> Result<()> {
        Ok(self.database.execute_batch("COMMIT; BEGIN")?)
    }

    /// Records the end of the run, and exports everything.
    pub fn close(&mut self, is_finished: bool) -> Result<Exported> {
        if is_finished {
            self.forget_errors_of_missing_files()?;
        }
        let exported = self.export()?;
        self.manifest.end(is_finished);
        self.write_manifest()?;
        Ok(exported)
    }
}

fn nanoseconds(time: Duration) -> i64 {
    time.as_nanos().try_into().unwrap_or(i64::MAX)
}
