//! The graph as a killing function extends it, one value at a time, without ever closing a cycle.
//!
//! A topological order is kept up to date (the method of Pearce and Kelly), so a search for a cycle
//! only meets the nodes that lie between the two ends of a new edge.

use crate::Node;
use crate::lists::Lists;

const END: u32 = u32::MAX;

pub(super) struct ExtendedGraph<'a> {
    succs: Neighbours<'a>,
    preds: Neighbours<'a>,
    positions: Vec<u32>,
    /// Clear between calls.
    marks: Vec<bool>,
    after: Vec<Node>,
    before: Vec<Node>,
    freed: Vec<u32>,
}

/// The graph's own neighbours one way, and the added ones as linked lists.
struct Neighbours<'a> {
    own: &'a Lists,
    newest: Vec<u32>,
    /// A neighbour, and the entry that was the newest before it.
    added: Vec<(Node, u32)>,
}

impl<'a> ExtendedGraph<'a> {
    pub fn new(preds: &'a Lists, succs: &'a Lists) -> Self {
        let neighbours = |own: &'a Lists| Neighbours { own, newest: vec![END; own.len()], added: Vec::new() };
        Self {
            succs: neighbours(succs),
            preds: neighbours(preds),
            positions: (0..preds.len() as u32).collect(),
            marks: vec![false; preds.len()],
            after: Vec::new(),
            before: Vec::new(),
            freed: Vec::new(),
        }
    }

    /// Whether `killer` reaches no other one of a value's `potential` killers.
    pub fn may_kill(&mut self, killer: Node, potential: &[Node]) -> bool {
        let last = potential.iter().map(|&other| self.positions[other as usize]).max().unwrap_or(0);
        self.after.clear();
        if last <= self.positions[killer as usize] {
            return true;
        }
        self.after.push(killer);
        self.succs.spread(&mut self.after, &mut self.marks, |node| self.positions[node as usize] <= last);
        let is_free = potential.iter().all(|&other| other == killer || !self.marks[other as usize]);
        self.after.iter().for_each(|&node| self.marks[node as usize] = false);
        is_free
    }

    /// Adds an edge to `killer` from each other one of `potential`, if [`Self::may_kill`] allows it.
    pub fn try_kill(&mut self, killer: Node, potential: &[Node]) -> bool {
        if !self.may_kill(killer, potential) {
            return false;
        }
        if !self.after.is_empty() {
            let is_later = |node: Node| self.positions[node as usize] > self.positions[killer as usize];
            self.before.clear();
            self.before.extend(potential.iter().copied().filter(|&other| is_later(other)));
            self.preds.spread(&mut self.before, &mut self.marks, is_later);
            self.before.iter().for_each(|&node| self.marks[node as usize] = false);
            self.reorder();
        }
        for &other in potential.iter().filter(|&&other| other != killer) {
            self.succs.add(other, killer);
            self.preds.add(killer, other);
        }
        true
    }

    /// Takes back the latest [`Self::try_kill`] that succeeded. The order stays topological.
    pub fn undo_kill(&mut self, killer: Node, potential: &[Node]) {
        for &other in potential.iter().rev().filter(|&&other| other != killer) {
            self.succs.remove_newest(other);
            self.preds.remove_newest(killer);
        }
    }

    /// Deals the positions of `before` and `after` out again, with all of `before` first.
    fn reorder(&mut self) {
        let Self { positions, before, after, freed, .. } = self;
        before.sort_unstable_by_key(|&node| positions[node as usize]);
        after.sort_unstable_by_key(|&node| positions[node as usize]);
        freed.clear();
        freed.extend(before.iter().chain(&*after).map(|&node| positions[node as usize]));
        freed.sort();
        before
            .iter()
            .chain(&*after)
            .zip(freed)
            .for_each(|(&node, position)| positions[node as usize] = *position);
    }
}

impl Neighbours<'_> {
    fn add(&mut self, node: Node, neighbour: Node) {
        self.added.push((neighbour, self.newest[node as usize]));
        self.newest[node as usize] = self.added.len() as u32 - 1;
    }

    fn remove_newest(&mut self, node: Node) {
        self.newest[node as usize] = self.added.pop().map_or(END, |(_, older)| older);
    }

    /// Adds to `found`, and marks, all that it reaches through nodes that are `within`.
    fn spread(&self, found: &mut Vec<Node>, marks: &mut [bool], within: impl Fn(Node) -> bool) {
        found.iter().for_each(|&node| marks[node as usize] = true);
        let mut next = 0;
        while let Some(&node) = found.get(next) {
            next += 1;
            let entry = |index: u32| self.added.get(index as usize);
            let added = std::iter::successors(entry(self.newest[node as usize]), |&&(_, older)| entry(older));
            for neighbour in self.own[node as usize].iter().copied().chain(added.map(|entry| entry.0)) {
                if within(neighbour) && !std::mem::replace(&mut marks[neighbour as usize], true) {
                    found.push(neighbour);
                }
            }
        }
    }
}
