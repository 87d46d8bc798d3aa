//! The states reached by one number of calls: the most promising that no other dominates.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;

use super::bound::Estimate;
use super::check;
use super::moves::Move;
use super::state::State;
use crate::{Deadline, Halt};

/// A layer is thinned once it holds this many times its width, which bounds its memory.
pub(super) const SLACK: usize = 8;

pub(super) struct Reached {
    pub state: State,
    pub estimate: Estimate,
    /// The images moved so far; always 0 when only calls count.
    pub moved: usize,
    /// The state that it comes from, by its place in the layer before.
    pub parent: usize,
    pub by: Move,
}

pub(super) struct Layer {
    pub calls: usize,
    pub width: usize,
    pub states: Vec<Reached>,
    /// The fewest moves with which each set of nodes was offered since the last thinning.
    offered: HashMap<Box<[usize]>, usize>,
    /// No plan through a state that was dropped for lack of room makes fewer calls.
    pub least_dropped: Option<usize>,
}

impl Layer {
    pub fn new(calls: usize, width: usize) -> Self {
        Self { calls, width, states: Vec::new(), offered: HashMap::default(), least_dropped: None }
    }

    /// Notes an offer, and says whether it is better than every one like it so far.
    pub fn is_new(&mut self, has: &FixedBitSet, moved: usize) -> bool {
        let is_new = self.offered.get(has.as_slice()).is_none_or(|&before| moved < before);
        if is_new {
            if self.offered.len() > 4 * SLACK * self.width.max(128) {
                self.offered.clear();
            }
            self.offered.insert(has.as_slice().into(), moved);
        }
        is_new
    }

    pub fn note_dropped(&mut self, least_calls: usize) {
        self.least_dropped = self.least_dropped.into_iter().chain([least_calls]).min();
    }

    pub fn push(&mut self, reached: Reached, deadline: Deadline) -> Result<(), Halt> {
        self.states.push(reached);
        if self.states.len() >= SLACK * self.width.max(128) { self.thin(deadline) } else { Ok(()) }
    }

    pub fn thin(&mut self, deadline: Deadline) -> Result<(), Halt> {
        let mut candidates = std::mem::take(&mut self.states);
        candidates.sort_by_cached_key(|Reached { state, estimate, moved, .. }| {
            (estimate.calls, estimate.operations, Reverse(state.covers.count_ones(..)), *moved)
        });
        let node_count = candidates.first().map_or(0, |first| first.state.has.len());
        // For each 64 states kept and each node, which of them cover it.
        let mut blocks: Vec<Vec<u64>> = Vec::new();
        for (step, candidate) in candidates.into_iter().enumerate() {
            if step % 64 == 63 {
                check(deadline)?;
            }
            if self.is_dominated(&candidate, &blocks) {
                continue;
            }
            let place = self.states.len();
            if place == self.width {
                self.note_dropped(self.calls + candidate.estimate.calls);
                break;
            }
            blocks.resize_with(place / 64 + 1, || vec![0; node_count]);
            candidate.state.covers.ones().for_each(|node| blocks[place / 64][node] |= 1 << (place % 64));
            self.states.push(candidate);
        }
        Ok(())
    }

    fn is_dominated(&self, candidate: &Reached, blocks: &[Vec<u64>]) -> bool {
        // The latest nodes are the rarest, so they rule out a block soonest.
        let nodes: Vec<usize> = candidate.state.has.ones().rev().collect();
        blocks.iter().zip(self.states.chunks(64)).any(|(block, kept)| {
            let narrow =
                |covering: u64, &node: &usize| Some(covering & block[node]).filter(|&left| left != 0);
            nodes.iter().try_fold(u64::MAX, narrow).is_some_and(|covering| {
                kept.iter()
                    .enumerate()
                    .any(|(bit, other)| covering >> bit & 1 == 1 && other.moved <= candidate.moved)
            })
        })
    }
}
