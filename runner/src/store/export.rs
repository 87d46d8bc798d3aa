//! Streams the store out, in key order, as the CSV and witness files.

use std::io::Write;
use std::time::Duration;

use highwater_reports::{Cell, CsvWriter, Status};
use rusqlite::types::FromSqlError;

use super::Store;
use super::folder::replace_file;
use crate::error::Result;
use crate::study::{Digest, STUDIES, StoredRow, Study};

/// The end of a query on one study's results. The joins are in the order that needs no sorting.
const IN_KEY_ORDER: &str =
    "WHERE results.source = sources.id AND study = ? ORDER BY sources.name, record, study, variant, solver";

/// What the whole folder holds.
pub struct Exported {
    /// By study.
    pub digests: Vec<Digest>,
    pub errors: u64,
    /// The source files whose loops were counted, and those loops.
    pub census: [u64; 2],
}

impl Store {
    pub fn export(&self) -> Result<Exported> {
        self.commit()?;
        let mut digests = Vec::new();
        for study in STUDIES {
            digests.push(replace_file(&self.folder, &format!("{}.csv", study.name()), |out| {
                self.write_table(study, out)
            })?);
            if let Some(name) = study.witness_file()
                && (self.manifest.keeps_witnesses() || self.has_witnesses()?)
            {
                replace_file(&self.folder, name, |out| self.write_witnesses(study, out))?;
            }
        }
        let errors = replace_file(&self.folder, "errors.csv", |out| self.write_errors(out))?;
        let counts = |row: &rusqlite::Row| Ok([row.get(0)?, row.get(1)?].map(i64::unsigned_abs));
        let census = self.database.query_row(
            "SELECT count(loops), coalesce(sum(loops), 0) FROM sources",
            (),
            counts,
        )?;
        Ok(Exported { digests, errors, census })
    }

    fn write_table(&self, study: &dyn Study, out: &mut dyn Write) -> Result<Digest> {
        let mut statement = self.database.prepare(&format!(
            "SELECT sources.name, record, results.name, folder, subject, solver, findings, status, wall_ns, cpu_ns,
                    time_limit_ns, host, message, variant
             FROM sources CROSS JOIN results CROSS JOIN runs ON runs.id = run {IN_KEY_ORDER}"
        ))?;
        let mut table = study.table(out)?;
        let (mut case, mut case_variant) = (Vec::<StoredRow>::new(), String::new());
        for found in
            statement.query_map([study.name()], |row| Ok((read_row(row)?, row.get::<_, String>(13)?)))?
        {
            let (row, variant) = found?;
            if case.first().is_some_and(|first| {
                (first.record, &case_variant, &first.source) != (row.record, &variant, &row.source)
            }) {
                table.add(&mut case.drain(..))?;
            }
            case.push(row);
            case_variant = variant;
        }
        if !case.is_empty() {
            table.add(&mut case.into_iter())?;
        }
        table.finish()
    }

    fn has_witnesses(&self) -> Result<bool> {
        Ok(self.database.prepare("SELECT 1 FROM witnesses")?.exists(())?)
    }

    fn write_witnesses(&self, study: &dyn Study, out: &mut dyn Write) -> Result<()> {
        let mut statement = self.database.prepare(&format!(
            "SELECT json_quote(sources.name), record, json_quote(coalesce(results.name, sources.name)), json
             FROM sources CROSS JOIN results CROSS JOIN witnesses ON witnesses.id = witness {IN_KEY_ORDER}"
        ))?;
        let mut rows = statement.query([study.name()])?;
        while let Some(row) = rows.next()? {
            let (source, record, instance, json): (String, i64, String, String) = row.try_into()?;
            let fields = json.strip_prefix('{').unwrap_or(&json);
            writeln!(out, r#"{{"source":{source},"record":{record},"instance":{instance},{fields}"#)?;
        }
        Ok(())
    }

    /// Returns their number.
    fn write_errors(&self, out: &mut dyn Write) -> Result<u64> {
        let query = "SELECT name, line, message FROM errors JOIN sources ON sources.id = source ORDER BY name, line, message";
        let mut statement = self.database.prepare(query)?;
        let mut rows = statement.query(())?;
        let mut csv = CsvWriter::new(out, ["source", "line", "message"])?;
        let mut count = 0;
        while let Some(row) = rows.next()? {
            let (source, line, message): (String, Option<i64>, String) = row.try_into()?;
            csv.write([
                Cell::Text(Some(&source)),
                Cell::Count(line.map(i64::unsigned_abs)),
                Cell::Text(Some(&message)),
            ])?;
            count += 1;
        }
        csv.finish()?;
        Ok(count)
    }
}

fn read_row(row: &rusqlite::Row) -> rusqlite::Result<StoredRow> {
    let time = |nanoseconds: i64| Duration::from_nanos(nanoseconds.unsigned_abs());
    Ok(StoredRow {
        source: row.get(0)?,
        record: row.get::<_, i64>(1)?.unsigned_abs(),
        name: row.get(2)?,
        folder: row.get(3)?,
        subject: row.get(4)?,
        solver: row.get(5)?,
        findings: row.get(6)?,
        status: Status::from_name(row.get_ref(7)?.as_str()?).ok_or(FromSqlError::InvalidType)?,
        wall_time: time(row.get(8)?),
        cpu_time: row.get::<_, Option<i64>>(9)?.map(time),
        time_limit: time(row.get(10)?),
        host: row.get(11)?,
        message: row.get(12)?,
    })
}
