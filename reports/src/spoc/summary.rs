//! The closing summary: the calls and the utilization at each depth, and how far the heuristic fell short.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use super::Row;
use crate::Status;
use crate::table::write_aligned;

/// Totals, gathered one subject at a time.
#[derive(Debug, Default)]
pub struct Summary {
    subjects: u64,
    proved: u64,
    in_loops: u64,
    /// By whether algebra was off, the depth and the solver.
    tallies: BTreeMap<(bool, u64, String), Tally>,
}

#[derive(Debug, Default)]
struct Tally {
    rows: u64,
    proved: u64,
    stopped: u64,
    failed: u64,
    unanswered: u64,
    calls: u64,
    lower_bound: Option<u64>,
    /// For POCs, ALUs and stages: each row's utilization times its calls.
    busy: [f64; 3],
    time: Duration,
    /// Heuristic rows whose optimum some solver proved, by their extra calls.
    excesses: BTreeMap<u64, u64>,
}

impl Summary {
    /// Adds the rows of all solvers on one subject.
    pub fn add(&mut self, rows: &[Row]) {
        let optimum =
            rows.iter().find(|row| row.status == Status::Optimal).and_then(|row| row.findings.calls);
        self.subjects += 1;
        self.proved += u64::from(optimum.is_some());
        self.in_loops += u64::from(rows.iter().any(|row| row.subject.in_loop == Some(true)));
        for row in rows {
            let key = (!row.subject.simplify, row.subject.depth, row.solver.clone());
            self.tallies.entry(key).or_default().add(row, optimum);
        }
    }

    /// The subjects so far.
    pub fn subjects(&self) -> u64 {
        self.subjects
    }

    /// The number of rows that are `crashed` or `wrong`.
    pub fn failures(&self) -> u64 {
        self.tallies.values().map(|tally| tally.failed).sum()
    }
}

impl Tally {
    fn add(&mut self, row: &Row, optimum: Option<u64>) {
        self.rows += 1;
        self.time += row.wall_time;
        self.proved += u64::from(row.status == Status::Optimal);
        self.stopped += u64::from(matches!(row.status, Status::Timeout | Status::Memout));
        self.failed += u64::from(row.status.is_failure());
        let Some(calls) = row.findings.calls.filter(|_| !row.status.is_failure()) else {
            return self.unanswered += 1;
        };
        self.calls += calls;
        if let Some(bound) = row.findings.lower_bound {
            *self.lower_bound.get_or_insert(0) += bound;
        }
        if let Some(shares) = row.findings.utilization {
            let shares = [shares.poc, shares.alu, shares.stage];
            self.busy.iter_mut().zip(shares).for_each(|(busy, share)| *busy += share * calls as f64);
        }
        if let Some(optimum) = optimum.filter(|_| row.status == Status::Heuristic) {
            *self.excesses.entry(calls.saturating_sub(optimum)).or_default() += 1;
        }
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            out,
            "SPoC: {} of {} cases proved (a case is a program and a depth)\n",
            self.proved, self.subjects
        )?;
        let columns = [
            "solver", "depth", "rows", "proved", "stopped", "failed", "calls", "bound", "POCs", "ALUs",
            "stages", "seconds",
        ];
        let mut solvers = vec![columns.map(String::from)];
        let mut heuristics =
            vec![["heuristic", "depth", "compared", "optimal", "extra calls", "worst"].map(String::from)];
        for ((is_plain, depth, solver), tally) in &self.tallies {
            let name = format!("{solver}{}", if *is_plain { " --no-simplify" } else { "" });
            let [depth, rows, proved, stopped, failed, calls] =
                [*depth, tally.rows, tally.proved, tally.stopped, tally.failed, tally.calls]
                    .map(|it| it.to_string());
            if let Some((worst, _)) = tally.excesses.last_key_value() {
                let extra = tally.excesses.iter().map(|(excess, count)| excess * count).sum();
                let counts =
                    [tally.excesses.values().sum(), *tally.excesses.get(&0).unwrap_or(&0), extra, *worst];
                let [compared, optimal, extra, worst] = counts.map(|it: u64| it.to_string());
                heuristics.push([name.clone(), depth.clone(), compared, optimal, extra, worst]);
            }
            let percent = |busy: f64| format!("{:.1}%", 100.0 * busy / tally.calls as f64);
            let [pocs, alus, stages] =
                tally.busy.map(|busy| if tally.calls > 0 { percent(busy) } else { "-".into() });
            let bound = tally.lower_bound.map_or("-".into(), |bound| bound.to_string());
            let seconds = format!("{:.3}", tally.time.as_secs_f64());
            solvers.push([
                name, depth, rows, proved, stopped, failed, calls, bound, pocs, alus, stages, seconds,
            ]);
        }
        write_aligned(out, &solvers)?;
        let unanswered: u64 = self.tallies.values().map(|tally| tally.unanswered).sum();
        if unanswered > 0 {
            writeln!(out, "\nRows without a checked mapping, which the totals leave out: {unanswered}")?;
        }
        if self.in_loops > 0 {
            writeln!(out, "\nCases in loops, whose calls are counted for one trip: {}", self.in_loops)?;
        }
        if heuristics.len() > 1 {
            writeln!(out, "\nAgainst the proved optimum:\n")?;
            write_aligned(out, &heuristics)?;
        }
        Ok(())
    }
}
