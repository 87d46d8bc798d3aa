//! Whether a variable's value may still be read.

use super::{Event, Origin, Position, Root, Trace};
use crate::ir::{Routine, VariableId};

pub struct Liveness {
    /// By variable: each read's position, and the earliest definition that it or a later read may see.
    reads: Vec<Vec<(Position, Position)>>,
    is_tangled: bool,
}

impl Liveness {
    pub fn new(routine: &Routine, trace: &Trace) -> Self {
        let mut reads = vec![Vec::new(); routine.variables.len()];
        for (position, access) in trace.accesses.iter().enumerate().filter(|(_, access)| !access.is_write) {
            for origin in &trace.memory.regions[access.region].targets.origins {
                if let Origin::Variable(id) = *origin {
                    let defined_at =
                        if access.location.root == Root::Variable(id) { access.defined_at } else { 0 };
                    reads[id.index()].push((position, defined_at));
                }
            }
        }
        for reads in &mut reads {
            for at in (1..reads.len()).rev() {
                reads[at - 1].1 = reads[at - 1].1.min(reads[at].1);
            }
        }
        Self { reads, is_tangled: trace.events.iter().any(|(event, _)| matches!(event, Event::Tangle)) }
    }

    /// `enclosing` has the starts of the loops around the position.
    pub fn is_live(
        &self,
        routine: &Routine,
        trace: &Trace,
        id: VariableId,
        at: Position,
        enclosing: &[Position],
    ) -> bool {
        let variable = &routine[id];
        let is_seen_elsewhere =
            variable.outlives_call() || variable.has_unseen_uses || variable.doubt.is_some();
        if is_seen_elsewhere || routine.result == Some(id) || trace.memory.is_exposed(routine, id) {
            return true;
        }
        let reads = &self.reads[id.index()];
        let is_read_from = |start: Position| {
            reads.get(reads.partition_point(|read| read.0 < start)).is_some_and(|read| read.1 <= start)
        };
        let cycles =
            trace.cycles.iter().filter(|cycle| self.is_tangled || (cycle.start..=cycle.end).contains(&at));
        let restarts = enclosing.iter().copied().chain(cycles.map(|cycle| cycle.start));
        restarts.chain(self.is_tangled.then_some(0)).chain([at]).any(is_read_from)
    }
}
