//! A lean branch and bound for small parts in which products matter more than arcs.
//!
//! Such parts are weighted hitting-set problems. The Lagrangian bound is weak on them, so the tree
//! is large, and what counts is the cost of a step. Here a set of nodes is one integer, nothing is
//! rebuilt, and the bound comes from disjoint conflicts (see [`packing`]). It is sound for any
//! weights and arcs. The only reductions are those of [`super::reduce`] that fix a node.

mod packing;
mod state;

use super::problem::{Problem, Solution};
use super::progress::Progress;
use crate::Halt;
use packing::Packing;
use state::State;

/// A set of nodes.
type Set = u128;

const MAX_NODES: usize = Set::BITS as usize;

/// A product, less its members that have been chosen.
#[derive(Clone, Copy)]
struct Product {
    members: Set,
    cost: i32,
}

pub(super) struct ConflictSearch {
    /// Neither holds the node itself.
    ancestors: [Set; MAX_NODES],
    descendants: [Set; MAX_NODES],
    /// The nodes that have an ancestor.
    dependent: Set,
    nodes: usize,
    root: (State, Vec<Product>),
    packing: Packing,
    spare_lists: Vec<Vec<Product>>,
    /// The score to beat, and the set that has it if this search found one.
    best: (i32, Option<Set>),
    steps: usize,
}

impl ConflictSearch {
    /// `None` if the problem has more than [`MAX_NODES`].
    pub fn new(problem: &Problem) -> Option<Box<Self>> {
        let state = State::new(&problem.weights)?;
        let (mut ancestors, mut descendants) = ([0; MAX_NODES], [0; MAX_NODES]);
        for (node, pred) in problem.preds.pairs() {
            ancestors[node as usize] |= ancestors[pred as usize] | 1 << pred;
        }
        for (node, &above) in ancestors.iter().enumerate() {
            members(above).for_each(|ancestor| descendants[ancestor] |= 1 << node);
        }
        let as_set = |nodes: &[u32]| nodes.iter().fold(0, |set: Set, node| set | 1 << node);
        let products = problem.products.iter().zip(&problem.costs);
        let mut products: Vec<_> =
            products.map(|(nodes, &cost)| Product { members: as_set(nodes), cost }).collect();
        // Packing the products of little-used nodes first leaves room for more.
        let loads = problem.loads();
        products.sort_by_cached_key(|product| members(product.members).map(|node| loads[node]).sum::<i32>());
        Some(Box::new(Self {
            ancestors,
            descendants,
            dependent: descendants.iter().fold(0, |all, below| all | below),
            nodes: problem.len(),
            root: (state, products),
            packing: Packing::new(),
            spare_lists: Vec::new(),
            best: (0, None),
            steps: 0,
        }))
    }

    /// The bound before any branching.
    pub fn root_bound(&mut self) -> i64 {
        let (state, products) = &self.root;
        self.packing.bound(state, products, &self.ancestors, self.dependent, i32::MIN).into()
    }

    /// Settles `progress`, unless `keep_going` fails. It is called every few hundred steps.
    pub fn settle(
        &mut self,
        progress: &mut Progress,
        floor: i64,
        keep_going: &mut dyn FnMut() -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        self.best = (progress.target(floor) as i32, None);
        let (state, products) = self.root.clone();
        let result = self.visit(state, &products, keep_going);
        if let (score, Some(chosen)) = self.best {
            progress.offer(Solution {
                chosen: (0..self.nodes).map(|node| chosen >> node & 1 == 1).collect(),
                score: score.into(),
            });
        }
        result.map(|()| progress.bound = progress.target(floor))
    }

    fn visit(
        &mut self,
        mut state: State,
        inherited: &[Product],
        keep_going: &mut dyn FnMut() -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let mut products = self.spare_lists.pop().unwrap_or_default();
        products.clear();
        products.extend_from_slice(inherited);
        // Each turn searches below "the node is left out", and goes on with "it is chosen".
        loop {
            self.steps += 1;
            if self.steps.is_multiple_of(256) {
                keep_going()?;
            }
            self.simplify(&mut state, &mut products);
            if state.hope > self.best.0 && state.free == 0 {
                self.best = (state.hope, Some(state.chosen));
            }
            if self.packing.bound(&state, &products, &self.ancestors, self.dependent, self.best.0)
                <= self.best.0
            {
                break;
            }
            let node = self.branching_node(&state, &products);
            let mut without = state.clone();
            without.leave_out(self.descendants[node] | only(node));
            self.visit(without, &products, keep_going)?;
            state.choose(self.ancestors[node] | only(node));
        }
        self.spare_lists.push(products);
        Ok(())
    }

    /// Restates the products over the free nodes, and fixes the nodes that have nothing to lose.
    fn simplify(&self, state: &mut State, products: &mut Vec<Product>) {
        loop {
            // The nodes whose products cost at least 1, and at least 2.
            let (mut loaded, mut overloaded) = (0, 0);
            let (possible, mut kept) = (state.free | state.chosen, 0);
            for index in 0..products.len() {
                let Product { members, cost } = products[index];
                let is_possible = members & !possible == 0;
                let members = members & state.free;
                let stays = is_possible & has_several(members);
                if is_possible & !stays {
                    state.charge(members, cost);
                }
                products[kept] = Product { members, cost };
                kept += usize::from(stays);
                let members = if stays { members } else { 0 };
                overloaded |= members & if cost > 1 { Set::MAX } else { loaded };
                loaded |= members;
            }
            products.truncate(kept);

            let before = state.free;
            for node in members(before & !state.gains) {
                if self.descendants[node] & state.free == 0 {
                    state.leave_out(only(node));
                }
            }
            for node in members(state.gains & !overloaded) {
                if self.ancestors[node] & state.free == 0 {
                    state.choose(only(node));
                }
            }
            if state.free == before {
                return;
            }
        }
    }

    /// The free node that is in most products, of which the short ones count more.
    fn branching_node(&self, state: &State, products: &[Product]) -> usize {
        let mut merits = [0i32; MAX_NODES];
        for product in products {
            let rest = product.members & (product.members - 1);
            let merit = product.cost * if has_several(rest) { 1 } else { 2 };
            members(product.members).for_each(|node| merits[node] += merit);
        }
        members(state.free).max_by_key(|&node| merits[node]).unwrap_or(0)
    }
}

/// From a table, since shifting 128 bits takes several steps.
#[inline]
fn only(node: usize) -> Set {
    const SETS: [Set; MAX_NODES] = {
        let (mut sets, mut node) = ([0; MAX_NODES], 0);
        while node < MAX_NODES {
            sets[node] = 1 << node;
            node += 1;
        }
        sets
    };
    SETS[node % MAX_NODES]
}

#[inline]
fn has_several(set: Set) -> bool {
    set & set.wrapping_sub(1) != 0
}

#[inline]
fn members(mut set: Set) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then(|| set.trailing_zeros() as usize % MAX_NODES);
        set &= set.wrapping_sub(1);
        lowest
    })
}
