//! One linear pass of the rules in [`super::reduce`].
//!
//! It returns its result mirrored, with the arcs and the numbering reversed, so that one routine
//! runs in both directions.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

use super::ancestry::{Ancestry, sort_falling};
use super::problem::Problem;
use crate::lists::Lists;

/// The group of the nodes that a sweep has fixed.
const FIXED: u32 = 0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Forward,
    /// Over a mirrored problem.
    Backward,
}

/// Where each node went in a sweep.
pub(super) struct Step {
    /// The group of each node before the sweep.
    groups: Vec<u32>,
    /// The node that each group became; one past the last if it was fixed.
    nodes: Vec<u32>,
    direction: Direction,
}

impl Step {
    /// The step that only reverses the numbering.
    pub fn mirroring(nodes: u32) -> Self {
        Self {
            groups: (0..nodes).collect(),
            nodes: (0..nodes).rev().collect(),
            direction: Direction::Forward,
        }
    }

    /// Turns a set of the nodes after the step into one of those before it.
    pub fn undo(&self, mut chosen: Vec<bool>) -> Vec<bool> {
        chosen.push(self.direction == Direction::Forward);
        let groups: Vec<_> = self.nodes.iter().map(|&node| chosen[node as usize]).collect();
        self.groups.iter().map(|&group| groups[group as usize]).collect()
    }
}

/// Moves each node whose `slack` is not negative, if it has at most one neighbour to wait for.
/// Returns the mirrored result, the step, and the score of what was fixed in.
pub(super) fn sweep(
    problem: &Problem,
    slack: &[i32],
    direction: Direction,
    band: usize,
) -> (Problem, Step, i32) {
    let mut sweep = Sweep::new(problem, band);
    let mut groups = Vec::with_capacity(problem.len());
    let mut nearest = Vec::new();
    for ((preds, &weight), &slack) in problem.preds.iter().zip(&problem.weights).zip(slack) {
        let group = sweep.place(preds, &groups, weight, slack, &mut nearest);
        groups.push(group);
    }
    let (mut kernel, nodes) = sweep.survivors();
    let is_forward = direction == Direction::Forward;
    let mut gain = if is_forward { sweep.groups[FIXED as usize].weight } else { 0 };
    if is_forward || kernel.len() > 0 {
        gain -= sweep.carry_products(problem, &groups, &nodes, direction, &mut kernel);
    }
    (kernel, Step { groups, nodes, direction }, gain)
}

/// Nodes that have merged.
#[derive(Clone, Copy)]
struct Group {
    /// Itself, or the earlier group that it has since merged into.
    parent: u32,
    weight: i32,
    slack: i32,
}

struct Sweep {
    groups: Vec<Group>,
    preds: Lists,
    ancestry: Ancestry,
}

impl Sweep {
    fn new(problem: &Problem, band: usize) -> Self {
        let nodes = problem.len() + 1;
        let mut sweep = Self {
            groups: Vec::with_capacity(nodes),
            preds: Lists::with_capacity(nodes, problem.preds.items().len()),
            ancestry: Ancestry::with_capacity(nodes, band),
        };
        sweep.groups.push(Group { parent: FIXED, weight: 0, slack: 0 });
        sweep.preds.close();
        sweep.ancestry.push(&mut Vec::new());
        sweep
    }

    #[inline]
    fn root(&mut self, mut group: u32) -> u32 {
        while self.groups[group as usize].parent != group {
            let above = self.groups[self.groups[group as usize].parent as usize].parent;
            self.groups[group as usize].parent = above;
            group = above;
        }
        group
    }

    /// Merges the next node into a group, or starts a group with it.
    #[inline]
    fn place(
        &mut self,
        preds: &[u32],
        groups: &[u32],
        weight: i32,
        slack: i32,
        nearest: &mut Vec<u32>,
    ) -> u32 {
        if slack >= 0 {
            // Subtracting 1 sends FIXED to the top, out of the way of the minimum.
            let (mut highest, mut lowest) = (FIXED, u32::MAX);
            for &pred in preds {
                let group = self.root(groups[pred as usize]);
                (highest, lowest) = (highest.max(group), lowest.min(group.wrapping_sub(1)));
            }
            if lowest.wrapping_add(1) == highest {
                return self.merge(highest, weight, slack);
            }
        }
        nearest.clear();
        for &pred in preds {
            let group = self.root(groups[pred as usize]);
            if group != FIXED {
                nearest.push(group);
            }
        }
        self.ancestry.push(nearest);
        if let ([only], 0..) = (&nearest[..], slack) {
            self.ancestry.pop();
            return self.merge(*only, weight, slack);
        }
        let group = self.groups.len() as u32;
        self.groups.push(Group { parent: group, weight, slack });
        self.preds.push_list(nearest.iter().copied());
        group
    }

    /// Adds to a group, which may then be free to move on in its turn.
    #[inline]
    fn merge(&mut self, mut into: u32, mut weight: i32, mut slack: i32) -> u32 {
        loop {
            let group = &mut self.groups[into as usize];
            group.weight += weight;
            group.slack += slack;
            if into == FIXED || group.slack < 0 {
                return into;
            }
            (weight, slack) = (group.weight, group.slack);
            let next = match self.preds[into as usize] {
                [] => FIXED,
                [only] => self.root(only),
                _ => return into,
            };
            self.groups[into as usize].parent = next;
            into = next;
        }
    }

    /// The mirrored graph of the groups that are left, and the node that each group became.
    fn survivors(&mut self) -> (Problem, Vec<u32>) {
        let is_left = |&(index, group): &(u32, &Group)| group.parent == index && index != FIXED;
        let mut weights: Vec<_> =
            (0..).zip(&self.groups).filter(is_left).map(|(_, group)| group.weight).collect();
        weights.reverse();
        let count = weights.len() as u32;
        let mut nodes = Vec::with_capacity(self.groups.len());
        let mut arcs = Vec::with_capacity(self.preds.items().len());
        nodes.push(count);
        let mut next = count;
        for index in 1..self.groups.len() {
            let parent = self.groups[index].parent;
            if parent as usize == index {
                next -= 1;
                nodes.push(next);
                let preds = self.preds[index].iter().map(|&pred| (nodes[pred as usize], next));
                arcs.extend(preds.filter(|&(pred, _)| pred != count));
            } else {
                nodes.push(nodes[parent as usize]);
                self.groups[index].parent = self.groups[parent as usize].parent;
            }
        }
        let preds = Lists::grouped(count as usize, arcs.iter().copied());
        (Problem { weights, preds, ..Problem::default() }, nodes)
    }

    /// Restates the products in `kernel`. Returns the cost of those whose members were all fixed.
    fn carry_products(
        &self,
        problem: &Problem,
        groups: &[u32],
        nodes: &[u32],
        direction: Direction,
        kernel: &mut Problem,
    ) -> i32 {
        let mut known = HashTable::<u32>::new();
        let hash = |members: &[u32]| FixedState::default().hash_one(members);
        let mut fixed_cost = 0;
        let mut members = Vec::new();
        for (old, &cost) in problem.products.iter().zip(&problem.costs) {
            members.clear();
            members.extend(old.iter().map(|&member| self.groups[groups[member as usize] as usize].parent));
            sort_falling(&mut members);
            if members.pop_if(|group| *group == FIXED).is_some() && direction == Direction::Backward {
                continue;
            }
            self.keep_last_members(&mut members, direction);
            members.iter_mut().for_each(|member| *member = nodes[*member as usize]);
            match members[..] {
                [] => fixed_cost += cost,
                [only] => kernel.weights[only as usize] -= cost,
                _ => {
                    let products = &mut kernel.products;
                    if known.is_empty() {
                        known = HashTable::with_capacity(problem.costs.len());
                    }
                    let same = |&other: &u32| products[other as usize] == members[..];
                    match known.entry(hash(&members), same, |&other| hash(&products[other as usize])) {
                        Entry::Occupied(entry) => kernel.costs[*entry.get() as usize] += cost,
                        Entry::Vacant(entry) => {
                            entry.insert(kernel.costs.len() as u32);
                            products.push_list(members.iter().copied());
                            kernel.costs.push(cost);
                        }
                    }
                }
            }
        }
        fixed_cost
    }

    /// Drops from a falling list the groups that run before another one of it.
    fn keep_last_members(&self, members: &mut Vec<u32>, direction: Direction) {
        // Comparing with the nearest survivors alone keeps a value with thousands of readers linear.
        const COMPARED: usize = 256;
        if direction == Direction::Backward {
            members.reverse();
        }
        let mut kept = 0;
        for index in 0..members.len() {
            let member = members[index];
            let mut others = members[..kept].iter().rev().take(COMPARED);
            if !others.any(|&other| self.ancestry.reaches(other.min(member), other.max(member))) {
                members[kept] = member;
                kept += 1;
            }
        }
        members.truncate(kept);
        if direction == Direction::Backward {
            members.reverse();
        }
    }
}
