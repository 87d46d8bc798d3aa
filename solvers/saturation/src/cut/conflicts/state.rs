//! A partial solution of the conflict search.

use super::{MAX_NODES, Set, members, only};

#[derive(Clone)]
pub(super) struct State {
    pub free: Set,
    pub chosen: Set,
    /// The free nodes of positive weight.
    pub gains: Set,
    /// The score so far, and all the gains. With no node free, it is the score.
    pub hope: i32,
    /// Less the cost of the products in which a node is the last free member.
    pub weights: [i32; MAX_NODES],
}

impl State {
    /// `None` for more than [`MAX_NODES`].
    pub fn new(given: &[i32]) -> Option<Self> {
        let mut weights = [0; MAX_NODES];
        weights.get_mut(..given.len())?.copy_from_slice(given);
        let free = (0..given.len()).map(only).sum();
        let gains = members(free).filter(|&node| weights[node] > 0).map(only).sum();
        Some(Self { free, chosen: 0, gains, hope: members(gains).map(|node| weights[node]).sum(), weights })
    }

    #[inline]
    pub fn choose(&mut self, nodes: Set) {
        self.hope += members(nodes & self.free & !self.gains).map(|node| self.weights[node]).sum::<i32>();
        self.chosen |= nodes;
        self.free &= !nodes;
        self.gains &= !nodes;
    }

    #[inline]
    pub fn leave_out(&mut self, nodes: Set) {
        self.hope -= members(nodes & self.gains).map(|node| self.weights[node]).sum::<i32>();
        self.free &= !nodes;
        self.gains &= !nodes;
    }

    /// Accounts for a product that has one free member left, or none.
    #[inline]
    pub fn charge(&mut self, last: Set, cost: i32) {
        let Some(node) = members(last).next() else { return self.hope -= cost };
        self.hope -= self.weights[node].clamp(0, cost);
        self.weights[node] -= cost;
        if self.weights[node] <= 0 {
            self.gains &= !last;
        }
    }
}
