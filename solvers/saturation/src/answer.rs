//! What solvers return.

use crate::{Halt, Instance, Node, Value};

/// How a solver ended, with what it found and what it proved.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    /// How it ended.
    pub status: Status,
    /// The best answer found. Only a solver that was halted can lack one.
    pub answer: Option<Answer>,
    /// No schedule needs more registers than this. Heuristics prove no bound.
    pub upper_bound: Option<usize>,
}

/// How a solver ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// The answer is proved to be the saturation.
    Optimal,
    /// The solver finished, and the saturation is at least its answer.
    Heuristic,
    /// The solver stopped early.
    Halted(Halt),
}

/// A set of values that can be alive together, and the proof that they can.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    /// The values, in rising order.
    pub saturating_values: Vec<Value>,
    /// The reader that ends each value's life; `None` for a value that stays alive to the end.
    pub killers: Vec<Option<Node>>,
    /// How to read `killers`.
    pub killers_kind: KillersKind,
    /// A schedule in which the values are alive together.
    pub witness: Witness,
}

/// The two meanings that [`Answer::killers`] can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KillersKind {
    /// A valid killing function.
    KillingFunction,
    /// Any reader of each value, with no edges added. With offsets or negative latencies, no
    /// killing function may reach the saturation, and this always does.
    LastReaders,
}

/// A schedule, and an instant of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness {
    /// Each node's issue time.
    pub schedule: Vec<i64>,
    /// When the saturating values are alive.
    pub time: i64,
}

impl Outcome {
    pub(crate) fn heuristic(answer: Result<Answer, Halt>) -> Self {
        let status = answer.as_ref().map_or_else(|&halt| Status::Halted(halt), |_| Status::Heuristic);
        Self { status, answer: answer.ok(), upper_bound: None }
    }

    /// The outcome of an exact method, which is a proof when the answer meets the bound.
    pub(crate) fn bounded(answer: Option<Answer>, upper_bound: usize, otherwise: Status) -> Self {
        let proved = answer.as_ref().is_some_and(|answer| answer.saturation() == upper_bound);
        let status = if proved { Status::Optimal } else { otherwise };
        Self { status, answer, upper_bound: Some(upper_bound) }
    }

    /// The number of registers that the answer needs.
    pub fn saturation(&self) -> Option<usize> {
        self.answer.as_ref().map(Answer::saturation)
    }
}

impl Answer {
    /// The number of registers needed.
    pub fn saturation(&self) -> usize {
        self.saturating_values.len()
    }

    /// The answer at an instant, given which nodes have written and read by then. If no schedule has
    /// such an instant, the values that cannot be written in time are left out.
    ///
    /// Each value is killed by its last reader in the order that puts the nodes that have read
    /// first. Without offsets that order is topological, so the killer reaches no other reader and
    /// every added edge goes forward: the killing function is valid.
    pub(crate) fn at_instant(
        instance: Instance<'_>,
        has_written: impl Fn(Node) -> bool,
        has_read: impl Fn(Node) -> bool,
    ) -> Self {
        let mut alive = Vec::with_capacity(instance.value_count());
        let mut killers = Vec::with_capacity(instance.value_count());
        let values = instance.values.writers.iter().zip(instance.values.readers.iter());
        for (value, (&writer, readers)) in (0..).zip(values) {
            let waiting = readers.iter().rfind(|&&reader| !has_read(reader));
            killers.push(waiting.or(readers.last()).copied());
            if has_written(writer) && (readers.is_empty() || waiting.is_some()) {
                alive.push(value);
            }
        }
        let killers_kind =
            if instance.has_offsets() { KillersKind::LastReaders } else { KillersKind::KillingFunction };
        let witness = Witness::awaiting(instance, &alive, &killers);
        if instance.has_offsets() {
            let writer = |value| instance.writer(value);
            alive.retain(|&value| {
                witness.schedule[writer(value) as usize] + instance.write_offset(writer(value)) < witness.time
            });
        }
        Self { saturating_values: alive, killers, killers_kind, witness }
    }
}

impl Witness {
    /// Everything runs as early as it can, but the killers of `values` wait until the last of them
    /// would be written. That delays one of their writers only if a killer surely precedes it.
    fn awaiting(instance: Instance<'_>, values: &[Value], killers: &[Option<Node>]) -> Self {
        let mut schedule = vec![0; instance.node_count()];
        instance.precedences.delay_to_fit(&mut schedule);
        let writers = values.iter().map(|&value| instance.writer(value));
        let written = writers.map(|writer| schedule[writer as usize] + instance.write_offset(writer));
        let time = written.max().unwrap_or(0) + 1;
        for killer in values.iter().filter_map(|&value| killers[value as usize]) {
            let issue = &mut schedule[killer as usize];
            *issue = (time - instance.read_offset(killer)).max(*issue);
        }
        instance.precedences.delay_to_fit(&mut schedule);
        Self { schedule, time }
    }
}
