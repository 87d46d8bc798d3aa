//! The nodes that are ready to run, indexed so that choosing one never scans a list.

use std::collections::BTreeSet;

use crate::mappers::sorted;
use crate::optimise::{Flow, Kind};

/// The kinds of node, the most urgent first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Class {
    Measure,
    Binary,
    Other,
}

/// A node under its class. Program order decides among equals.
pub(super) type Rank = (Class, usize);

/// The operands of a node, the lower first.
type Operands = [Option<usize>; 2];

pub(super) struct Agenda<'a> {
    flow: &'a Flow,
    /// For each node, the nodes that wait for it to be known.
    waiters: Vec<Vec<usize>>,
    /// For each node, how many of its distinct operands and waits are still missing.
    missing: Vec<usize>,
    /// Ready nodes, by their operands.
    by_operands: BTreeSet<(Operands, Rank)>,
    /// Ready nodes with two distinct operands, under each of them.
    by_either: BTreeSet<(usize, usize)>,
    /// Ready nodes whose operands are all stored, measures first.
    from_memory: BTreeSet<Rank>,
    /// Ready nodes with an operand that the current piece computed.
    from_piece: Vec<usize>,
}

impl<'a> Agenda<'a> {
    pub fn new(flow: &'a Flow) -> Self {
        let count = flow.nodes.len();
        let mut agenda = Self {
            flow,
            waiters: vec![Vec::new(); count],
            missing: vec![0; count],
            by_operands: BTreeSet::new(),
            by_either: BTreeSet::new(),
            from_memory: BTreeSet::new(),
            from_piece: Vec::new(),
        };
        for (index, node) in flow.nodes.iter().enumerate() {
            node.wait.into_iter().for_each(|wait| agenda.waiters[wait].push(index));
            agenda.missing[index] += usize::from(node.wait.is_some());
            node.consumers.iter().for_each(|&consumer| agenda.missing[consumer] += 1);
        }
        let sources = (0..count).filter(|&index| agenda.missing[index] == 0);
        let (inputs, constants): (Vec<_>, Vec<_>) =
            sources.partition(|&index| flow.nodes[index].kind == Kind::Input);
        constants.into_iter().for_each(|constant| agenda.add(constant));
        agenda.end_piece(inputs);
        agenda
    }

    /// The best ready node whose distinct operands are exactly these.
    pub fn on(&self, first: Option<usize>, second: Option<usize>) -> Option<Rank> {
        let key = sorted([first, second]);
        self.by_operands
            .range((key, (Class::Measure, 0))..)
            .next()
            .filter(|entry| entry.0 == key)
            .map(|entry| entry.1)
    }

    /// The first ready node that reads `image` and one other.
    pub fn joining(&self, image: usize) -> Option<Rank> {
        self.by_either
            .range((image, 0)..)
            .next()
            .filter(|entry| entry.0 == image)
            .map(|entry| self.rank(entry.1))
    }

    /// The first ready node that needs only stored images; with `one_side`, only one of them.
    pub fn starting(&self, one_side: bool) -> Option<usize> {
        let first = |class| self.from_memory.range((class, 0)..(class, usize::MAX)).next().map(|rank| rank.1);
        first(Class::Measure).or(first(Class::Binary)
            .filter(|_| !one_side)
            .into_iter()
            .chain(first(Class::Other))
            .min())
    }

    /// Takes a node off the agenda. The rest of the piece may read its image.
    pub fn complete(&mut self, index: usize) {
        let (operands, rank) = (self.operands(index), self.rank(index));
        self.by_operands.remove(&(operands, rank));
        self.from_memory.remove(&rank);
        for &operand in operands.iter().flatten() {
            self.by_either.remove(&(operand, index));
        }
        for &consumer in &self.flow.nodes[index].consumers {
            if !self.flow.nodes[consumer].kind.is_on_host() && self.supply(consumer) {
                self.add(consumer);
            }
        }
    }

    /// Ends a piece: what it did is now stored or known, and the host does all that it can.
    pub fn end_piece(&mut self, mut done: Vec<usize>) {
        let flow = self.flow;
        while let Some(index) = done.pop() {
            let node = &flow.nodes[index];
            let ran_in_piece = node.kind.is_streamed() || node.kind == Kind::Measure;
            let consumers =
                node.consumers.iter().filter(|&&next| !ran_in_piece || flow.nodes[next].kind.is_on_host());
            for &next in consumers.chain(&std::mem::take(&mut self.waiters[index])) {
                match self.supply(next) {
                    true if flow.nodes[next].kind.is_on_host() => done.push(next),
                    true => self.add(next),
                    false => {}
                }
            }
        }
        for index in std::mem::take(&mut self.from_piece) {
            let rank = self.rank(index);
            if self.by_operands.contains(&(self.operands(index), rank)) {
                self.from_memory.insert(rank);
            }
        }
    }

    fn supply(&mut self, index: usize) -> bool {
        self.missing[index] -= 1;
        self.missing[index] == 0
    }

    fn add(&mut self, index: usize) {
        let operands = self.operands(index);
        self.by_operands.insert((operands, self.rank(index)));
        if let [Some(first), Some(second)] = operands
            && first != second
        {
            self.by_either.extend([(first, index), (second, index)]);
        }
        self.from_piece.push(index);
    }

    fn operands(&self, index: usize) -> Operands {
        sorted([0, 1].map(|position| self.flow.nodes[index].operands.get(position).copied()))
    }

    fn rank(&self, index: usize) -> Rank {
        match &self.flow.nodes[index] {
            node if node.kind == Kind::Measure => (Class::Measure, index),
            node if node.operands.len() == 2 => (Class::Binary, index),
            _ => (Class::Other, index),
        }
    }
}
