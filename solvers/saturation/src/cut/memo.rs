//! Remembers the work done on each part, since unrolled loops and sibling branches repeat parts.
//!
//! A part is recalled only if it is equal, number for number, to the one that was stored. What is
//! stored is a closed set and a true bound, which hold wherever the part occurs.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use super::problem::Problem;

/// When the stored parts have this many nodes in all, they are forgotten.
const CAPACITY: usize = 1 << 20;

/// A part and what is known of it.
#[derive(Clone)]
pub(super) struct Work<T> {
    pub problem: Problem,
    pub state: T,
}

pub(super) struct Memo<T> {
    entries: HashTable<(u64, Work<T>)>,
    nodes: usize,
}

impl<T: Clone> Memo<T> {
    pub fn new() -> Self {
        Self { entries: HashTable::new(), nodes: 0 }
    }

    /// Replaces `work` by the latest that was stored for an equal problem, if any.
    pub fn recall(&self, work: &mut Work<T>) {
        if !self.entries.is_empty()
            && let Some((_, known)) =
                self.entries.find(hash(&work.problem), |entry| entry.1.problem == work.problem)
        {
            work.state.clone_from(&known.state);
        }
    }

    pub fn store(&mut self, work: &Work<T>) {
        if self.nodes > CAPACITY {
            *self = Self::new();
        }
        let key = hash(&work.problem);
        let entry = self.entries.entry(key, |entry| entry.1.problem == work.problem, |entry| entry.0);
        self.nodes += work.problem.len() + 8;
        entry.insert((key, work.clone()));
    }
}

fn hash(problem: &Problem) -> u64 {
    FixedState::default().hash_one(problem)
}
