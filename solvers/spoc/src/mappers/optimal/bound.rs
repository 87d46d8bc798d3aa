//! Lower bounds on what is left to do from a state.

use super::state::State;
use crate::Depth;
use crate::optimise::{Flow, Kind};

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

/// Scratch space, with one entry for each node.
#[derive(Default)]
pub(super) struct Estimator {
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
        Estimate { calls, moves: loads + stores, operations: busy.iter().sum() }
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
