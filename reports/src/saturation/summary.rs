//! The closing summary: what each solver proved, how far the heuristics fell short, and the time.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use super::Row;
use crate::Status;
use crate::table::write_aligned;

/// Totals by solver, gathered one subject at a time.
#[derive(Debug, Default)]
pub struct Summary {
    subjects: u64,
    proved: u64,
    solvers: BTreeMap<String, Tally>,
}

#[derive(Debug, Default)]
struct Tally {
    rows: u64,
    proved: u64,
    stopped: u64,
    failed: u64,
    time: Duration,
    heuristic: u64,
    /// Heuristic rows whose optimum some solver proved.
    compared: u64,
    short: u64,
    total_shortfall: u64,
    worst_shortfall: u64,
}

impl Summary {
    /// Adds the rows of all solvers on one subject.
    pub fn add(&mut self, rows: &[Row]) {
        let optimum =
            rows.iter().find(|row| row.status == Status::Optimal).and_then(|row| row.findings.saturation);
        self.subjects += 1;
        self.proved += u64::from(optimum.is_some());
        for row in rows {
            let tally = self.solvers.entry(row.solver.clone()).or_default();
            tally.rows += 1;
            tally.time += row.wall_time;
            match row.status {
                Status::Optimal | Status::Done => tally.proved += 1,
                Status::Timeout | Status::Memout => tally.stopped += 1,
                Status::Crashed | Status::Wrong => tally.failed += 1,
                Status::Heuristic => tally.heuristic += 1,
            }
            if let (Status::Heuristic, Some(optimum), Some(found)) =
                (row.status, optimum, row.findings.saturation)
            {
                let shortfall = optimum.saturating_sub(found);
                tally.compared += 1;
                tally.short += u64::from(shortfall > 0);
                tally.total_shortfall += shortfall;
                tally.worst_shortfall = tally.worst_shortfall.max(shortfall);
            }
        }
    }

    /// The subjects so far.
    pub fn subjects(&self) -> u64 {
        self.subjects
    }

    /// The number of rows that are `crashed` or `wrong`.
    pub fn failures(&self) -> u64 {
        self.solvers.values().map(|tally| tally.failed).sum()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            out,
            "Register saturation: {} of {} cases proved (a case is a graph and a register type)",
            self.proved, self.subjects
        )?;
        let mut solvers =
            vec![["solver", "rows", "proved", "stopped", "failed", "seconds"].map(String::from)];
        let mut heuristics =
            vec![["heuristic", "compared", "optimal", "short", "mean shortfall", "worst"].map(String::from)];
        for (name, tally) in &self.solvers {
            let [rows, proved, stopped, failed] =
                [tally.rows, tally.proved, tally.stopped, tally.failed].map(|count| count.to_string());
            solvers.push([
                name.clone(),
                rows,
                proved,
                stopped,
                failed,
                format!("{:.3}", tally.time.as_secs_f64()),
            ]);
            if tally.compared > 0 {
                let optimal = tally.compared - tally.short;
                heuristics.push([
                    name.clone(),
                    tally.compared.to_string(),
                    // Rounded down, so that 100.0% means all.
                    format!("{optimal} ({:.1}%)", (1000 * optimal / tally.compared) as f64 / 10.0),
                    tally.short.to_string(),
                    format!("{:.2}", tally.total_shortfall as f64 / tally.short.max(1) as f64),
                    tally.worst_shortfall.to_string(),
                ]);
            }
        }
        if solvers.len() > 1 {
            writeln!(out)?;
            write_aligned(out, &solvers)?;
        }
        if heuristics.len() > 1 {
            writeln!(
                out,
                "\nAgainst the proved optimum, in registers (the mean is over those that fell short):\n"
            )?;
            write_aligned(out, &heuristics)?;
        } else if self.solvers.values().any(|tally| tally.heuristic > 0) {
            writeln!(
                out,
                "\nNo optimum was proved to measure the heuristics against; add the solver `exact`."
            )?;
        }
        Ok(())
    }
}
