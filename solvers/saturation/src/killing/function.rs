//! Killing functions: their validity, and the saturating values under one.

use super::potential::{PotentialKillers, potential_killers};
use crate::cut::best_cut;
use crate::graph::{Constraint, Precedences, Sorted, Values};
use crate::lists::Lists;
use crate::{Answer, Deadline, Halt, Instance, KillersKind, Node, Status, Value};

/// Why a map from values to nodes is no valid killing function, or could not be evaluated.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages explain the fields")]
pub enum KillingError {
    /// It is for another instance.
    #[error("the function has {entries} entries for {values} values")]
    Length { entries: usize, values: usize },
    /// A value that dies in the graph has no killer.
    #[error("value {0} has no killer, but does not stay alive to the end")]
    Unmapped(Value),
    /// A killer is not among the value's potential killers.
    #[error("node {killer} is no potential killer of value {value}")]
    NotAKiller { value: Value, killer: Node },
    /// No schedule has every killer read last.
    #[error("the killers cannot all read last: they close a cycle through the nodes {0:?}")]
    Cycle(Vec<Node>),
    /// A limit struck.
    #[error(transparent)]
    Halted(#[from] Halt),
}

/// Checks that `killers` maps exactly the values that die in the graph, each to a potential killer,
/// and that the graph stays acyclic with an edge from each other potential killer to the chosen one.
pub fn check_killing_function(
    instance: Instance<'_>,
    killers: &[Option<Node>],
    deadline: Deadline,
) -> Result<(), KillingError> {
    checked(instance, killers, deadline).map(drop)
}

/// The most values that can be alive together under a killing function, with their witness.
///
/// Value u precedes value w when u's killer has surely read by the time w is written, and the result
/// is a maximum antichain of that order. It is found as a minimum cut, which needs no closure of the order.
pub fn saturating_values(
    instance: Instance<'_>,
    killers: &[Option<Node>],
    deadline: Deadline,
) -> Result<Answer, KillingError> {
    let extended = checked(instance, killers, deadline)?;
    Ok(antichain(instance, &extended, killers, deadline)?)
}

fn checked(
    instance: Instance<'_>,
    killers: &[Option<Node>],
    deadline: Deadline,
) -> Result<Sorted, KillingError> {
    if killers.len() != instance.value_count() {
        return Err(KillingError::Length { entries: killers.len(), values: instance.value_count() });
    }
    let potential = potential_killers(instance, deadline)?;
    for (value, &killer) in (0..).zip(killers) {
        match killer {
            None if !potential.of(value).is_empty() => return Err(KillingError::Unmapped(value)),
            Some(killer) if potential.of(value).binary_search(&killer).is_err() => {
                return Err(KillingError::NotAKiller { value, killer });
            }
            _ => {}
        }
    }
    extend(instance, &potential, killers).map_err(KillingError::Cycle)
}

/// The saturating values under a function that was built to be valid.
pub(super) fn answer_under(
    instance: Instance<'_>,
    potential: &PotentialKillers,
    killers: &[Option<Node>],
    deadline: Deadline,
) -> Result<Answer, Halt> {
    let extended = extend(instance, potential, killers).expect("each killer was tested for a cycle");
    antichain(instance, &extended, killers, deadline)
}

/// The graph in which each killer reads after the value's other potential killers; or a cycle of it.
fn extend(
    instance: Instance<'_>,
    potential: &PotentialKillers,
    killers: &[Option<Node>],
) -> Result<Sorted, Vec<Node>> {
    let added = potential.edges().filter_map(|(value, from)| {
        let to = killers[value as usize].filter(|&killer| killer != from)?;
        let latency = instance.read_offset(from) - instance.read_offset(to) + 1;
        Some(Constraint { from, to, latency: latency as i32 })
    });
    Precedences::sort(instance.node_count(), instance.precedences.constraints().chain(added))
}

fn antichain(
    instance: Instance<'_>,
    extended: &Sorted,
    killers: &[Option<Node>],
    deadline: Deadline,
) -> Result<Answer, Halt> {
    let rank = |node: Node| extended.rank[node as usize];
    let mut readers = Lists::with_capacity(killers.len(), killers.len());
    killers.iter().for_each(|killer| readers.push_list(killer.map(rank)));
    let offsets = instance.values.offsets.as_ref();
    let values = Values {
        writers: instance.values.writers.iter().copied().map(rank).collect(),
        positions: Vec::new(),
        readers,
        offsets: offsets.map(|all| extended.order.iter().map(|&node| all[node as usize]).collect()),
    };
    // With one reader for each value there is no product, so the search is one minimum cut.
    let cut = best_cut(
        Instance { precedences: &extended.precedences, values: &values, ..instance },
        deadline,
        &mut || (),
    );
    match (cut.status, cut.answer) {
        (Status::Halted(halt), _) => Err(halt),
        (_, None) => Err(Halt::Time),
        (_, Some(mut answer)) => {
            answer.killers.copy_from_slice(killers);
            answer.killers_kind = KillersKind::KillingFunction;
            answer.witness.schedule =
                extended.rank.iter().map(|&rank| answer.witness.schedule[rank as usize]).collect();
            Ok(answer)
        }
    }
}
