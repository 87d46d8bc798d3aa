//! Checks a witness against the definition of register need. It shares no logic with the solvers.
//!
//! A schedule gives each node an issue time `t` with `t(to) - t(from) >= latency` on every edge. A
//! value written by `u` is alive at time `c` when `t(u) + write_offset(u) < c`, and either it stays
//! to the end or some reader `v` has `t(v) + read_offset(v) >= c`. So a witness shows that the
//! saturation is at least the number of its values. It says nothing of an upper bound.

use crate::{Instance, Node, Value, Witness};

/// Why a witness does not show what it claims.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum WitnessError {
    /// The schedule is for another graph.
    #[error("the schedule has {times} times for {nodes} nodes")]
    Length { times: usize, nodes: usize },
    /// The schedule breaks an edge.
    #[error("the schedule breaks the edge from node {from} to node {to}")]
    BrokenEdge { from: Node, to: Node },
    /// A value does not exist, or the list is not strictly rising.
    #[error("value {0} is unknown, repeated or out of order")]
    BadValue(Value),
    /// A value is not alive at the witness's time.
    #[error("value {0} is not alive at the time given")]
    NotAlive(Value),
}

/// Checks that `witness` is a schedule in which all of `values`, a rising list, are alive together.
pub fn check_witness(
    instance: Instance<'_>,
    values: &[Value],
    witness: &Witness,
) -> Result<(), WitnessError> {
    if witness.schedule.len() != instance.node_count() {
        return Err(WitnessError::Length { times: witness.schedule.len(), nodes: instance.node_count() });
    }
    let issue = |node: Node| i128::from(witness.schedule[node as usize]);
    instance.precedences.constraints().try_for_each(|edge| {
        let kept = issue(edge.to) - issue(edge.from) >= edge.latency.into();
        kept.then_some(()).ok_or(WitnessError::BrokenEdge { from: edge.from, to: edge.to })
    })?;

    let now = i128::from(witness.time);
    let mut previous = None;
    for &value in values {
        if value as usize >= instance.value_count() || previous >= Some(value) {
            return Err(WitnessError::BadValue(value));
        }
        previous = Some(value);
        let (writer, readers) = (instance.writer(value), instance.readers(value));
        let written = issue(writer) + i128::from(instance.write_offset(writer)) < now;
        let awaited = |&reader: &Node| issue(reader) + i128::from(instance.read_offset(reader)) >= now;
        if !(written && (readers.is_empty() || readers.iter().any(awaited))) {
            return Err(WitnessError::NotAlive(value));
        }
    }
    Ok(())
}
