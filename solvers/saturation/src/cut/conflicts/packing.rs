//! A bound from disjoint conflicts.
//!
//! Every gain and no loss would be the score if all *wishes* came true: that each node of positive
//! weight is chosen, that no other is, and that no product is complete. A *conflict* is a set of
//! wishes that cannot all come true. The least of their weights is then surely lost: it comes off the
//! bound, and off each of those wishes, so that no loss is counted twice.
//!
//! The first conflicts are *groups*: a product and its members. A group's loss is paid for once, so a
//! second broken wish in it would lose as much again. That is a new wish, that at most one is broken:
//! if one member is left out, the rest are chosen. Unit propagation over all the wishes, and along
//! the arcs, then finds further conflicts.

use super::{MAX_NODES, Product, Set, State, has_several, members, only};

#[derive(Clone, Copy, Default)]
struct Group {
    members: Set,
    weight: i32,
}

pub(super) struct Packing {
    /// What is left of each node's wish to be chosen, and the nodes that have some left.
    weights: [i32; MAX_NODES],
    wished: Set,
    /// With what is left of their cost. A node of negative weight is a product by itself.
    products: Vec<Product>,
    /// Those that used up a node's wish, each at the place of the first such node.
    groups: [Group; MAX_NODES],
    /// One group of each node in `grouped`.
    group_of: [u8; MAX_NODES],
    grouped: Set,
    /// Why each node is taken to be chosen, or left out.
    chosen_by: [Cause; MAX_NODES],
    left_out_by: [usize; MAX_NODES],
    /// The products of the latest conflict.
    at_fault: Vec<usize>,
}

#[derive(Clone, Copy)]
enum Cause {
    Descendant(u8),
    /// Another member of its group is left out.
    Mate(u8),
}

impl Packing {
    pub fn new() -> Self {
        Self {
            weights: [0; MAX_NODES],
            wished: 0,
            products: Vec::new(),
            groups: [Group::default(); MAX_NODES],
            group_of: [0; MAX_NODES],
            grouped: 0,
            chosen_by: [Cause::Mate(0); MAX_NODES],
            left_out_by: [0; MAX_NODES],
            at_fault: Vec::new(),
        }
    }

    /// No completion of `state` scores more. It stops lowering the bound at `enough`.
    pub fn bound(
        &mut self,
        state: &State,
        products: &[Product],
        ancestors: &[Set; MAX_NODES],
        dependent: Set,
        enough: i32,
    ) -> i32 {
        self.weights = state.weights;
        self.products.clear();
        self.products.extend_from_slice(products);
        (self.wished, self.grouped) = (state.gains, 0);
        let losses = members(state.free & !state.gains)
            .map(|node| Product { members: only(node), cost: -state.weights[node] });
        self.products.extend(losses.filter(|loss| loss.cost > 0));
        let with_ancestors =
            members(state.free & dependent).filter(|&node| ancestors[node] & state.free != 0).map(only).sum();
        let mut bound = state.hope - self.pack_groups();
        let arcs = Arcs { ancestors, with_ancestors, free: state.free };
        while bound > enough {
            let usable = if with_ancestors == 0 { self.wished | self.grouped } else { Set::MAX };
            let mut kept = 0;
            for index in 0..self.products.len() {
                let product = self.products[index];
                self.products[kept] = product;
                kept += usize::from((product.cost > 0) & (product.members & !usable == 0));
            }
            self.products.truncate(kept);
            let Some(complete) = self.propagate(&arcs) else { break };
            bound -= self.pay_for(complete);
        }
        bound
    }

    /// Returns their loss. Pairs go first, since they use up fewer nodes.
    fn pack_groups(&mut self) -> i32 {
        let mut loss = 0;
        for pairs_only in [true, false] {
            for index in 0..self.products.len() {
                let product = self.products[index];
                let is_long = has_several(product.members & (product.members - 1));
                if (product.members & !self.wished != 0) | (is_long == pairs_only) {
                    continue;
                }
                let weight =
                    members(product.members).map(|node| self.weights[node]).fold(product.cost, i32::min);
                let before = self.wished;
                self.use_up(product.members, weight);
                self.products[index].cost -= weight;
                loss += weight;
                let ended = before & !self.wished;
                if let Some(group) = members(ended).next() {
                    self.groups[group] = Group { members: product.members, weight };
                    members(ended).for_each(|node| self.group_of[node] = group as u8);
                    self.grouped |= ended;
                }
            }
        }
        loss
    }

    /// Takes all wishes to come true. Returns a product that this would complete.
    fn propagate(&mut self, arcs: &Arcs<'_>) -> Option<usize> {
        let (mut chosen, mut left_out) = (self.wished, 0);
        self.follow_arcs(arcs, chosen, &mut chosen);
        // Round and round the products, until a whole turn brings nothing new.
        let (mut index, mut quiet) = (0, 0);
        while quiet < self.products.len() {
            let missing = self.products[index].members & !chosen;
            quiet += 1;
            if missing == 0 {
                return Some(index);
            }
            if !has_several(missing) & (missing & self.grouped & !left_out != 0) {
                let node = missing.trailing_zeros() as usize % MAX_NODES;
                left_out |= missing;
                self.left_out_by[node] = index;
                let mates = self.groups[self.group_of[node] as usize].members & !missing & !chosen;
                members(mates).for_each(|mate| self.chosen_by[mate] = Cause::Mate(node as u8));
                chosen |= mates;
                self.follow_arcs(arcs, mates, &mut chosen);
                quiet = 0;
            }
            index = if index + 1 == self.products.len() { 0 } else { index + 1 };
        }
        None
    }

    #[inline]
    fn follow_arcs(&mut self, arcs: &Arcs<'_>, from: Set, chosen: &mut Set) {
        for node in members(from & arcs.with_ancestors) {
            let forced = arcs.ancestors[node] & arcs.free & !*chosen;
            members(forced).for_each(|ancestor| self.chosen_by[ancestor] = Cause::Descendant(node as u8));
            *chosen |= forced;
        }
    }

    /// Traces a complete product back to the wishes that completed it. Takes their least weight off
    /// each, and returns it.
    fn pay_for(&mut self, complete: usize) -> i32 {
        self.at_fault.clear();
        self.at_fault.push(complete);
        let (mut open, mut seen, mut groups, mut left_out) =
            (self.products[complete].members, self.wished, Set::MIN, Set::MIN);
        while let Some(node) = members(open & !seen).next() {
            seen |= only(node);
            match self.chosen_by[node] {
                Cause::Descendant(below) => open |= only(below.into()),
                Cause::Mate(mate) if left_out & only(mate.into()) == 0 => {
                    let product = self.left_out_by[mate as usize];
                    left_out |= only(mate.into());
                    groups |= only(self.group_of[mate as usize].into());
                    open |= self.products[product].members & !only(mate.into());
                    if product != complete {
                        self.at_fault.push(product);
                    }
                }
                Cause::Mate(_) => {}
            }
        }
        let nodes = open & self.wished;
        let weights = members(nodes).map(|node| self.weights[node]);
        let weights = weights.chain(members(groups).map(|group| self.groups[group].weight));
        let loss = weights
            .chain(self.at_fault.iter().map(|&product| self.products[product].cost))
            .min()
            .unwrap_or(0);
        self.use_up(nodes, loss);
        for index in members(groups) {
            let group = &mut self.groups[index];
            group.weight -= loss;
            self.grouped &= if group.weight == 0 { !group.members } else { Set::MAX };
        }
        self.at_fault.iter().for_each(|&product| self.products[product].cost -= loss);
        loss
    }

    /// Takes `weight` off the wishes of `nodes`.
    #[inline]
    fn use_up(&mut self, nodes: Set, weight: i32) {
        for node in members(nodes) {
            self.weights[node] -= weight;
            self.wished &= if self.weights[node] == 0 { !only(node) } else { Set::MAX };
        }
    }
}

struct Arcs<'a> {
    ancestors: &'a [Set; MAX_NODES],
    /// The nodes that have a free ancestor.
    with_ancestors: Set,
    free: Set,
}
