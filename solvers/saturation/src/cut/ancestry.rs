//! Reachability in a band: each node knows its ancestors among the nodes numbered just before it.
//!
//! The band keeps time and memory linear. Every ancestor reported is a true one, and far ones may
//! be missed; its users only lose strength by that, never soundness.

use crate::lists::Lists;

/// A band that holds the whole of most kernels: 4,096 nodes.
pub(super) const WIDE_BAND: usize = 64;

/// One bit row for each node, added in topological order.
pub(super) struct Ancestry {
    /// The most words in a row.
    band: usize,
    starts: Vec<u32>,
    /// Word `d` of node v's row stands for the 64 nodes of block `v / 64 - d`.
    words: Vec<u64>,
}

impl Ancestry {
    pub fn with_capacity(nodes: usize, band: usize) -> Self {
        let band = band.min(crate::limit::TABLE_BYTES / 64 / nodes.max(1)).max(2);
        let mut starts = Vec::with_capacity(nodes + 1);
        starts.push(0);
        Self { band, starts, words: Vec::with_capacity(nodes + 16) }
    }

    pub fn of(preds: &Lists) -> Self {
        let mut ancestry = Self::with_capacity(preds.len(), WIDE_BAND);
        let mut direct = Vec::new();
        for preds in preds.iter() {
            direct.clear();
            direct.extend_from_slice(preds);
            ancestry.push(&mut direct);
        }
        ancestry
    }

    /// Adds the next node, and leaves in `preds` only those that no other one implies.
    #[inline]
    pub fn push(&mut self, preds: &mut Vec<u32>) {
        sort_falling(preds);
        let block = (self.starts.len() - 1) / 64;
        let start = self.words.len();
        (0..self.band.min(block + 1)).for_each(|_| self.words.push(0));
        self.starts.push(self.words.len() as u32);
        let (earlier, row) = self.words.split_at_mut(start);
        let mut kept = 0;
        for index in 0..preds.len() {
            let pred = preds[index];
            if let Some(near @ [_, ..]) = row.get_mut(block - pred as usize / 64..) {
                if near[0] & bit(pred) != 0 {
                    continue;
                }
                near[0] |= bit(pred);
                let above = &earlier[self.starts[pred as usize] as usize..];
                near.iter_mut().zip(above).for_each(|(word, above)| *word |= above);
            }
            preds[kept] = pred;
            kept += 1;
        }
        preds.truncate(kept);
    }

    /// Takes back the last node.
    #[inline]
    pub fn pop(&mut self) {
        self.starts.pop();
        self.words.truncate(self.starts[self.starts.len() - 1] as usize);
    }

    #[inline]
    fn row(&self, node: u32) -> &[u64] {
        &self.words[self.starts[node as usize] as usize..self.starts[node as usize + 1] as usize]
    }

    /// The words of a node's row, each with its block.
    #[inline]
    pub fn blocks(&self, node: u32) -> impl Iterator<Item = (usize, u64)> {
        self.row(node).iter().enumerate().map(move |(back, &word)| (node as usize / 64 - back, word))
    }

    /// The words of a node's row from `block` downward; `block` is at most the node's own.
    #[inline]
    fn row_from(&self, node: u32, block: usize) -> &[u64] {
        self.row(node).get(node as usize / 64 - block..).unwrap_or_default()
    }

    /// Whether `earlier`, which has the lower number, is known to be an ancestor of `later`.
    #[inline]
    pub fn reaches(&self, earlier: u32, later: u32) -> bool {
        self.row_from(later, earlier as usize / 64).first().is_some_and(|word| word & bit(earlier) != 0)
    }

    /// Passes on the nearest of the nodes that are ancestors of all of `every`, and of at least one
    /// of `some` unless that is empty. The nearest are those that are no ancestor of another one.
    pub fn nearest_common(&self, every: &[u32], some: &[u32], mut found: impl FnMut(u32)) {
        let block = every.iter().min().map_or(0, |&node| node as usize / 64);
        let length = every.iter().map(|&node| self.row_from(node, block).len()).min().unwrap_or(0);
        let mut buffer = [0; WIDE_BAND];
        let buffer = &mut buffer[..length];
        buffer.fill(if some.is_empty() { u64::MAX } else { 0 });
        for &node in some {
            let skipped = block.saturating_sub(node as usize / 64);
            let row = self.row_from(node, block - skipped);
            buffer.iter_mut().skip(skipped).zip(row).for_each(|(common, word)| *common |= word);
        }
        for &node in every {
            buffer.iter_mut().zip(self.row_from(node, block)).for_each(|(common, word)| *common &= word);
        }
        for back in 0..length {
            while buffer[back] != 0 {
                let node = (block - back) as u32 * 64 + buffer[back].ilog2();
                found(node);
                buffer[back] &= !bit(node);
                buffer[back..].iter_mut().zip(self.row(node)).for_each(|(common, word)| *common &= !word);
            }
        }
    }
}

#[inline]
pub(super) fn bit(node: u32) -> u64 {
    1 << (node % 64)
}

/// Sorts from high to low and drops repeats. Most lists have two items.
#[inline]
pub(super) fn sort_falling(nodes: &mut Vec<u32>) {
    match nodes[..] {
        [] | [_] => {}
        [a, b] if a != b => (nodes[0], nodes[1]) = (a.max(b), a.min(b)),
        _ => {
            nodes.sort_unstable_by(|a, b| b.cmp(a));
            nodes.dedup();
        }
    }
}
