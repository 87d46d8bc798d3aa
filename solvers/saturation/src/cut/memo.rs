//! Remembers the work done on each part, since unrolled loops and sibling branches repeat parts.
//!
//! A part is recalled only if it is equal, number for number, to the one that was stored. What is
//! stored is a closed set and a true bound, which hold wherever the part occurs.

use std::collections::HashMap;

use foldhash::fast::FixedState;

use super::problem::Problem;

/// When the stored parts have this many nodes in all, they are forgotten.
const CAPACITY: usize = 1 << 20;

/// A part and what is known of it.
pub(super) struct Work<T> {
    pub problem: Problem,
    pub state: T,
}

pub(super) struct Memo<T> {
    entries: HashMap<Problem, T, FixedState>,
    nodes: usize,
}

impl<T: Clone> Memo<T> {
    pub fn new() -> Self {
        Self { entries: HashMap::default(), nodes: 0 }
    }

    /// Replaces `work`'s state by the latest that was stored for an equal problem, if any.
    pub fn recall(&self, work: &mut Work<T>) {
        if let Some(known) = self.entries.get(&work.problem) {
            work.state.clone_from(known);
        }
    }

    pub fn store(&mut self, work: &Work<T>) {
        if self.nodes > CAPACITY {
            *self = Self::new();
        }
        self.nodes += work.problem.len() + 8;
        self.entries.insert(work.problem.clone(), work.state.clone());
    }
}
