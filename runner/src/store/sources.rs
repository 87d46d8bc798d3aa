//! The files that a folder's results come from, and what was wrong with them.

use std::path::Path;

use highwater_corpora::Source;
use rusqlite::OptionalExtension;

use super::Store;
use crate::engine::Fault;
use crate::error::Result;

#[derive(Clone, Copy, Debug)]
pub struct SourceId(pub(super) i64);

pub struct Visit {
    pub id: SourceId,
    /// Whether an earlier run met it, so that it may have results.
    pub is_known: bool,
}

impl Store {
    /// Starts on a file, unless this run has already met it. Its errors are found afresh.
    ///
    /// A file is known by its name, which survives a move of the whole corpus, or else by its
    /// absolute name, which survives another spelling. It keeps the name that it first had.
    pub fn visit(&self, source: &Source) -> Result<Option<Visit>> {
        let find = "SELECT id, last_run, absolute_name = ?2 FROM sources WHERE name = ?1
                    UNION ALL SELECT id, last_run, TRUE FROM sources WHERE absolute_name = ?2";
        let read = |row: &rusqlite::Row| Ok((row.get(0)?, row.get::<_, i64>(1)? == self.run, row.get(2)?));
        let known = self
            .database
            .prepare_cached(find)?
            .query_row((&source.name, &source.absolute_name), read)
            .optional()?;
        match known {
            Some((_, true, true)) => Ok(None),
            Some((id, true, false)) => {
                // Another file of this run had this name in an earlier one.
                self.database.execute("UPDATE sources SET name = absolute_name WHERE id = ?", [id])?;
                self.visit(source)
            }
            Some((id, false, _)) => {
                let update = "UPDATE sources SET last_run = ?, absolute_name = ? WHERE id = ?";
                self.database.prepare_cached(update)?.execute((self.run, &source.absolute_name, id))?;
                self.forget_errors(id)?;
                Ok(Some(Visit { id: SourceId(id), is_known: true }))
            }
            None => {
                let insert =
                    "INSERT INTO sources (name, absolute_name, folder, last_run) VALUES (?, ?, ?, ?)";
                let values = (&source.name, &source.absolute_name, &source.folder, self.run);
                Ok(Some(Visit {
                    id: SourceId(self.database.prepare_cached(insert)?.insert(values)?),
                    is_known: false,
                }))
            }
        }
    }

    pub fn set_source_hash(&self, source: SourceId, bytes: u64, hash: u128) -> Result<()> {
        let mut update =
            self.database.prepare_cached("UPDATE sources SET bytes = ?, hash = ? WHERE id = ?")?;
        update.execute((bytes as i64, format!("{hash:032x}"), source.0))?;
        Ok(())
    }

    pub fn set_loops(&self, source: SourceId, loops: u64) -> Result<()> {
        self.database
            .prepare_cached("UPDATE sources SET loops = ? WHERE id = ?")?
            .execute((loops as i64, source.0))?;
        Ok(())
    }

    pub fn add_error(&self, source: SourceId, fault: &Fault) -> Result<()> {
        let mut insert = self.database.prepare_cached("INSERT INTO errors VALUES (?, ?, ?)")?;
        insert.execute((source.0, fault.line.map(|line| line as i64), &fault.message))?;
        Ok(())
    }

    /// A bad file that the user has deleted, or a path that was mistyped once, is no longer an error.
    pub(super) fn forget_errors_of_missing_files(&self) -> Result<()> {
        let unvisited =
            "SELECT id, absolute_name FROM sources WHERE last_run != ? AND id IN (SELECT source FROM errors)";
        let mut query = self.database.prepare(unvisited)?;
        let sources = query.query_map([self.run], |row| Ok((row.get(0)?, row.get::<_, String>(1)?)))?;
        let sources: Vec<_> = sources.collect::<Result<_, _>>()?;
        sources
            .into_iter()
            .filter(|(_, path)| !Path::new(path).exists())
            .try_for_each(|(id, _)| self.forget_errors(id))
    }

    fn forget_errors(&self, source: i64) -> Result<()> {
        self.database.prepare_cached("DELETE FROM errors WHERE source = ?")?.execute([source])?;
        Ok(())
    }
}
