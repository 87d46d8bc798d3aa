//! Ties each product to the graph around it, by a *join* and by *meets*.
//!
//! The join `j` stands for the product: it is 1 when all the members are chosen, so every common
//! descendant forces it. A meet `m` of two members is 1 when either is chosen, so it forces their
//! common ancestors. Take meets along a tree that spans the members. If all the members are chosen,
//! there is one more of them than meets, and `j` is 1. If only some are, the tree has at least as
//! many edges that touch them. So every closed set keeps
//!
//! ```text
//! j + sum of m - sum of x(member) >= 0.
//! ```
//!
//! Any tree, and any subset of the ancestors and descendants, keeps this true.

use super::ancestry::Ancestry;
use super::problem::Problem;
use crate::lists::Lists;
use crate::{Deadline, Halt};

/// How many earlier members are tried as a member's partner in the tree.
const PARTNERS: usize = 32;

/// A problem's graph, followed by each product's join and then its meets.
pub(crate) struct Lattice {
    /// What each node, join and meet forces.
    pub forced: Lists,
}

impl Lattice {
    pub fn new(problem: &Problem, reach: &Reach, deadline: Deadline) -> Result<Self, Halt> {
        let opposite = |node: u32| problem.len() as u32 - 1 - node;
        let mut arcs: Vec<_> = problem.preds.pairs().collect();
        for (product, members) in problem.products.iter().enumerate() {
            deadline.check_at(product)?;
            let join = Self::join(problem, product);
            let mirrored = members.iter().map(|&member| opposite(member));
            reach.descendants.nearest_common(mirrored, |below| arcs.push((opposite(below), join)));
            for (index, &member) in members.iter().enumerate().skip(1) {
                let partner = match &members[index.saturating_sub(PARTNERS)..index] {
                    &[only] => Some(only),
                    earlier => earlier
                        .iter()
                        .copied()
                        .max_by_key(|&other| reach.ancestors.count_common(member, other)),
                };
                let meet = join + index as u32;
                reach
                    .ancestors
                    .nearest_common(partner.into_iter().chain([member]), |above| arcs.push((meet, above)));
            }
        }
        let nodes = problem.len() + problem.products.items().len();
        Ok(Self { forced: Lists::grouped(nodes, arcs.iter().copied()) })
    }

    /// A product's join. Its meets follow, one fewer than its members.
    #[inline]
    pub fn join(problem: &Problem, product: usize) -> u32 {
        (problem.len() + problem.products.span(product).start) as u32
    }
}

/// Reachability both ways. Descendants are numbered as in the mirrored problem.
pub(crate) struct Reach {
    pub(super) ancestors: Ancestry,
    pub(super) descendants: Ancestry,
}

impl Reach {
    pub fn new(problem: &Problem) -> Self {
        Self { ancestors: Ancestry::of(&problem.preds), descendants: Ancestry::of(&problem.mirrored().preds) }
    }
}
