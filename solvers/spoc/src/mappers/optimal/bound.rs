//! Lower bounds on what is left to do from a state.

use super::state::State;
use crate::Depth;
use crate::optimise::{Flow, Kind, Node};

/// Time is counted in slots: a stage has one each for POCs, the ALU, thresholders and measures.
const SLOTS: usize = 4;

/// How many units of each kind a stage has, by slot.
const UNITS: [usize; SLOTS] = [2, 1, 2, 2];

#[derive(Clone, Copy, Debug)]
pub(super) struct Estimate {
    /// At least this many more calls are needed. It is 0 only if every goal is met.
    pub calls: usize,
    /// At least this many more images are loaded or stored.
    pub moves: usize,
    /// The operations that must still run.
    pub operations: usize,
}

pub(super) struct Estimator {
    has_constants: bool,
    /// Scratch space, like `finish`, with one entry for each node.
    marks: Vec<Marks>,
    finish: Vec<usize>,
}

#[derive(Clone, Copy, Default)]
struct Marks {
    is_needed: bool,
    enters_a_call: bool,
    feeds_the_host: bool,
}

fn slot(kind: Kind) -> Option<usize> {
    [Kind::Poc, Kind::Alu, Kind::Threshold, Kind::Measure].iter().position(|&other| other == kind)
}

impl Estimator {
    pub fn new(flow: &Flow) -> Self {
        Self {
            has_constants: flow.nodes.iter().any(Node::is_constant),
            marks: Vec::new(),
            finish: Vec::new(),
        }
    }

    pub fn estimate(&mut self, flow: &Flow, state: &State, depth: Depth) -> Estimate {
        self.marks.clear();
        self.marks.resize(flow.nodes.len(), Marks::default());
        let (mut busy, mut loads, mut stores) = ([0_usize; SLOTS], 0_usize, 0_usize);
        for (index, node) in flow.nodes.iter().enumerate().rev() {
            let marks = self.marks[index];
            let is_needed = !state.has[index] && (node.is_goal || marks.is_needed);
            self.marks[index].is_needed = is_needed;
            loads += usize::from(marks.enters_a_call && !node.kind.is_streamed());
            if is_needed {
                stores += usize::from(node.kind.is_streamed() && (node.is_goal || marks.feeds_the_host));
                slot(node.kind).into_iter().for_each(|slot| busy[slot] += 1);
                node.needs().for_each(|needed| self.marks[needed].is_needed = true);
                for &operand in &node.operands {
                    self.marks[operand].feeds_the_host |= node.kind.is_on_host();
                    self.marks[operand].enters_a_call |= !node.kind.is_on_host();
                }
            }
        }
        let by_units = (0..SLOTS).map(|slot| busy[slot].div_ceil(UNITS[slot] * depth.get()));
        let calls =
            by_units.fold(self.longest_path(flow, depth), usize::max).max(loads.max(stores).div_ceil(2));
        // A call that is of use stores or measures, and loads unless it starts from a constant.
        let loads = if self.has_constants { loads } else { loads.max(calls) };
        let stores = stores.max(calls.saturating_sub(busy[SLOTS - 1]));
        Estimate { calls, moves: loads + stores, operations: busy.iter().sum() }
    }

    /// The `count` loadable images that the earliest of the operations still needed read.
    pub fn most_urgent(
        &mut self,
        flow: &Flow,
        state: &State,
        depth: Depth,
        count: usize,
    ) -> (Vec<usize>, Estimate) {
        let estimate = self.estimate(flow, state, depth);
        let mut images = state.loadable.clone();
        images.sort_by_cached_key(|&image| {
            let mut consumers = flow.nodes[image].consumers.iter().copied();
            consumers.find(|&node| self.marks[node].is_needed).unwrap_or(usize::MAX)
        });
        images.truncate(count);
        (images, estimate)
    }

    /// The calls that would be needed if the pipeline had any number of sides and units.
    fn longest_path(&mut self, flow: &Flow, depth: Depth) -> usize {
        let call = SLOTS * depth.get();
        self.finish.clear();
        for (node, marks) in flow.nodes.iter().zip(&self.marks) {
            if !marks.is_needed {
                self.finish.push(0);
                continue;
            }
            let operands = node.operands.iter().map(|&operand| self.finish[operand]).max().unwrap_or(0);
            let start = node.wait.map_or(0, |wait| self.finish[wait].next_multiple_of(call)).max(operands);
            self.finish.push(match slot(node.kind) {
                Some(slot) => start.saturating_sub(slot).next_multiple_of(SLOTS) + slot + 1,
                None => start.next_multiple_of(call),
            });
        }
        self.finish.iter().max().map_or(0, |last| last.div_ceil(call))
    }
}
