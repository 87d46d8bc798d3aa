//! The identity of results: which are done, which are stale, and the adding of new ones.
//!
//! A row's key is its source, record, study, variant and solver. It is done if it has the record's
//! present hash and the solver's present version. Limits and the thread count play no part.

use std::ops::Range;

use rusqlite::{Params, params};

use super::{SourceId, Store, nanoseconds};
use crate::engine::{TaskKey, TaskResult};
use crate::error::Result;
use crate::study::{STUDIES, SolverInfo};

/// A record, as the store knows it.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub source: SourceId,
    pub record: u64,
    pub input_hash: u64,
}

pub struct NewResult {
    pub place: Place,
    pub result: TaskResult,
}

impl Store {
    /// The tasks of a record that need no doing. If the record has changed, all its rows are put aside.
    pub fn done_tasks(&mut self, place: Place, needs_witness: bool) -> Result<Vec<TaskKey>> {
        let query =
            "SELECT input_hash, study, variant, solver, solver_version, has_answer AND witness IS NULL
                     FROM results WHERE source = ? AND record = ?";
        let (mut done, mut has_changed) = (Vec::new(), false);
        let mut statement = self.database.prepare_cached(query)?;
        let mut rows = statement.query((place.source.0, place.record as i64))?;
        while let Some(row) = rows.next()? {
            has_changed |= row.get::<_, i64>(0)? as u64 != place.input_hash;
            let text = |column| Ok::<_, rusqlite::Error>(row.get_ref(column)?.as_str()?);
            let (study, solver, version) = (text(1)?, text(3)?, text(4)?);
            let is_current = |info: &SolverInfo| info.name == solver && info.version == version;
            if let Some(study) = STUDIES.iter().position(|known| known.name() == study)
                && let Some(solver) = self.solvers[study].iter().position(is_current)
                && !(needs_witness && row.get(5)?)
            {
                done.push(TaskKey { study, variant: row.get(2)?, solver });
            }
        }
        drop(rows);
        drop(statement);
        if has_changed {
            self.retire_records(place.source, place.record..place.record + 1)?;
            done.clear();
        }
        Ok(done)
    }

    /// Puts aside the rows of records that have changed or gone.
    pub fn retire_records(&mut self, source: SourceId, records: Range<u64>) -> Result<()> {
        let [first, end] =
            [records.start, records.end].map(|number| i64::try_from(number).unwrap_or(i64::MAX));
        self.retire("source = ? AND record >= ? AND record < ?", (source.0, first, end))
    }

    fn retire(&mut self, condition: &str, values: impl Params + Copy) -> Result<()> {
        let copy = format!("INSERT INTO replaced SELECT * FROM results WHERE {condition}");
        self.replaced += self.database.prepare_cached(&copy)?.execute(values)? as u64;
        self.database.prepare_cached(&format!("DELETE FROM results WHERE {condition}"))?.execute(values)?;
        Ok(())
    }

    /// Adds a row. One that has its key is put aside.
    pub fn add_result(&mut self, new: &NewResult) -> Result<()> {
        let witness = match &new.result.finished.verdict.witness {
            Some(json) => Some(
                self.database.prepare_cached("INSERT INTO witnesses (json) VALUES (?)")?.insert([json])?,
            ),
            None => None,
        };
        if !self.try_insert(new, witness)? {
            let NewResult { place, result } = new;
            let (study, solver) =
                (STUDIES[result.study].name(), self.solvers[result.study][result.solver].name);
            let key = (place.source.0, place.record as i64, study, &result.case.variant, solver);
            self.retire("source = ? AND record = ? AND study = ? AND variant = ? AND solver = ?", key)?;
            self.try_insert(new, witness)?;
        }
        Ok(())
    }

    /// Returns whether the key was free.
    fn try_insert(&self, NewResult { place, result }: &NewResult, witness: Option<i64>) -> Result<bool> {
        let TaskResult { study, case, solver, finished } = result;
        let (solver, verdict) = (&self.solvers[*study][*solver], &finished.verdict);
        let insert = "INSERT INTO results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING";
        let added = self.database.prepare_cached(insert)?.execute(params![
            place.source.0,
            place.record as i64,
            STUDIES[*study].name(),
            case.variant,
            solver.name,
            place.input_hash as i64,
            solver.version,
            self.run,
            case.name,
            case.subject,
            verdict.findings,
            verdict.status.name(),
            nanoseconds(finished.wall_time),
            finished.cpu_time.map(nanoseconds),
            verdict.message,
            verdict.has_answer,
            witness,
        ])?;
        Ok(added == 1)
    }
}
