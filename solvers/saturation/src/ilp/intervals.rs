//! The published model: issue times, kill times, and a big-M overlap variable for each pair of values.

use good_lp::{Expression, Variable, constraint, variable};

use super::IlpError;
use super::program::{Program, halted};
use crate::limit::TABLE_BYTES;
use crate::{Answer, Deadline, Halt, Instance, Node, Outcome, Value};

/// What the three rows and the variable of one pair take, here and in the back end.
const BYTES_PER_PAIR: usize = 1024;

/// The saturation, by the published integer program. It is a baseline: use [`crate::exact`].
///
/// It picks the most values whose lifetimes overlap in pairs; intervals that do so share an instant.
/// Only the half of each published equivalence that maximising needs is stated, times are bounded
/// by each node's own window, and pairs that those windows keep apart get no variable.
pub fn ilp_intervals(instance: Instance<'_>, deadline: Deadline) -> Result<Outcome, IlpError> {
    let mut builder = Builder::new(instance);
    if let Err(halt) = builder.add_values(deadline) {
        return Ok(halted(instance, halt));
    }
    let Builder { program, issue, windows, .. } = builder;
    program.solve(instance, &issue, deadline, |times| {
        let clamped = times
            .into_iter()
            .zip(windows)
            .map(|(time, (first, last))| (time.round() as i64).clamp(first, last));
        let mut schedule: Vec<_> = clamped.collect();
        instance.precedences.delay_to_fit(&mut schedule);
        let now = busiest_instant(instance, &schedule);
        Answer::at_instant(
            instance,
            |node| schedule[node as usize] + instance.write_offset(node) < now,
            |node| schedule[node as usize] + instance.read_offset(node) < now,
        )
    })
}

struct Builder<'a> {
    instance: Instance<'a>,
    program: Program,
    issue: Vec<Variable>,
    /// Each node's earliest and latest issue time.
    windows: Vec<(i64, i64)>,
}

/// A time in the program, with the least and the most that it can be.
#[derive(Clone)]
struct Time {
    value: Expression,
    least: i64,
    most: i64,
}

impl<'a> Builder<'a> {
    fn new(instance: Instance<'a>) -> Self {
        let nodes = 0..instance.node_count() as Node;
        let mut earliest = vec![0; nodes.len()];
        instance.precedences.delay_to_fit(&mut earliest);
        // Every set of values that can be alive together has a witness within this horizon: the
        // writers run at once, and the rest follow at most a longest path after them.
        let longest = earliest.iter().copied().max().unwrap_or(0);
        let latest_write = nodes.clone().map(|node| instance.write_offset(node)).max().unwrap_or(0);
        let earliest_read = nodes.clone().map(|node| instance.read_offset(node)).min().unwrap_or(0);
        let mut latest = vec![2 * longest + (latest_write - earliest_read).max(0) + 1; nodes.len()];
        for node in (0..nodes.len()).rev() {
            for (from, latency) in instance.precedences.incoming(node) {
                latest[from] = latest[from].min(latest[node] - latency);
            }
        }
        let windows: Vec<_> = earliest.into_iter().zip(latest).collect();

        let mut program = Program::default();
        let time = |&(first, last): &(i64, i64)| variable().integer().clamp(first as f64, last as f64);
        let issue: Vec<_> = windows.iter().map(|window| program.variables.add(time(window))).collect();
        let edges = instance.precedences.constraints();
        program
            .rows
            .extend(edges.map(|edge| {
                constraint!(issue[edge.to as usize] - issue[edge.from as usize] >= edge.latency)
            }));
        Self { instance, program, issue, windows }
    }

    fn add_values(&mut self, deadline: Deadline) -> Result<(), Halt> {
        let count = self.instance.value_count();
        if count * count / 2 * BYTES_PER_PAIR > TABLE_BYTES {
            return Err(Halt::Memory);
        }
        let mut lifetimes: Vec<(Variable, Time, Option<Time>)> = Vec::with_capacity(count);
        for value in 0..count as Value {
            deadline.check()?;
            let writer = self.instance.writer(value);
            let (born, killed) =
                (self.after_issue(writer, self.instance.write_offset(writer)), self.kill_time(value));
            let picked = self.program.add_binary(1);
            if let Some(killed) = &killed {
                self.require_if(picked, &born, 1, killed);
            }
            for (other_picked, other_born, other_killed) in &lifetimes {
                let orders = [(&born, other_killed), (other_born, &killed)];
                let orders = orders.into_iter().filter_map(|(born, killed)| Some((born, killed.as_ref()?)));
                if orders.clone().any(|(born, killed)| born.least >= killed.most) {
                    self.program.rows.push(constraint!(picked + *other_picked <= 1));
                } else if orders.clone().next().is_some() {
                    let overlap = self.program.add_binary(0);
                    self.program.rows.push(constraint!(picked + *other_picked <= 1 + overlap));
                    orders.for_each(|(born, killed)| self.require_if(overlap, born, 1, killed));
                }
            }
            lifetimes.push((picked, born, killed));
        }
        Ok(())
    }

    fn after_issue(&self, node: Node, offset: i64) -> Time {
        let (first, last) = self.windows[node as usize];
        Time { value: self.issue[node as usize] + offset as f64, least: first + offset, most: last + offset }
    }

    /// A time at or before the value's last read; `None` if it stays alive to the end.
    fn kill_time(&mut self, value: Value) -> Option<Time> {
        let readers = self.instance.readers(value).iter();
        let mut reads: Vec<_> =
            readers.map(|&reader| self.after_issue(reader, self.instance.read_offset(reader))).collect();
        if reads.len() <= 1 {
            return reads.pop();
        }
        let (least, most) =
            (reads.iter().map(|read| read.least).max()?, reads.iter().map(|read| read.most).max()?);
        let column = self.program.variables.add(variable().clamp(least as f64, most as f64));
        let killed = Time { value: column.into(), least, most };
        let mut last_readers = Expression::default();
        for read in &reads {
            let is_last = self.program.add_binary(0);
            self.require_if(is_last, &killed, 0, read);
            last_readers += is_last;
        }
        self.program.rows.push(constraint!(last_readers == 1));
        Some(killed)
    }

    /// If `condition` is 1, `earlier + gap <= later`.
    fn require_if(&mut self, condition: Variable, earlier: &Time, gap: i64, later: &Time) {
        let big_m = (earlier.most + gap - later.least) as f64;
        if big_m > 0.0 {
            let excess = earlier.value.clone() + gap as f64 - later.value.clone();
            self.program.rows.push(constraint!(excess <= big_m * (1 - condition)));
        }
    }
}

/// When most values are alive in a schedule.
fn busiest_instant(instance: Instance<'_>, schedule: &[i64]) -> i64 {
    let mut changes = Vec::new();
    for value in 0..instance.value_count() as Value {
        let writer = instance.writer(value);
        let reads = instance
            .readers(value)
            .iter()
            .map(|&reader| schedule[reader as usize] + instance.read_offset(reader));
        changes.push((schedule[writer as usize] + instance.write_offset(writer) + 1, 1));
        changes.extend(reads.max().map(|last| (last + 1, -1)));
    }
    changes.sort_unstable();
    let alive = changes.into_iter().scan(0, |alive, (time, change)| {
        *alive += change;
        Some((*alive, time))
    });
    alive.max().map_or(0, |(_, time)| time)
}
