//! Ties each product to the graph around it, by a *join* and by *meets*.
//!
//! The join `j` stands for the product: it is 1 when all the members are chosen, so every common
//! descendant forces it. Each member but the first has a meet `m`, which is 1 when that member is
//! chosen or all those before it are. So it forces the ancestors that the member shares with any of
//! those. Since `a + b = (a and b) + (a or b)`, by induction every closed set keeps
//!
//! ```text
//! j + sum of m - sum of x(member) >= 0.
//! ```
//!
//! Any subset of the ancestors and descendants keeps this true.

use super::ancestry::Ancestry;
use super::problem::Problem;
use crate::lists::Lists;
use crate::{Deadline, Halt};

/// How many of the members before it a meet looks at.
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
        let mut mirrored = Vec::new();
        for (product, members) in problem.products.iter().enumerate() {
            deadline.check_at(product)?;
            let join = Self::join(problem, product);
            mirrored.clear();
            mirrored.extend(members.iter().map(|&member| opposite(member)));
            reach.descendants.nearest_common(&mirrored, &[], |below| arcs.push((opposite(below), join)));
            for (meet, index) in (join + 1..).zip(1..members.len()) {
                let earlier = &members[index.saturating_sub(PARTNERS)..index];
                reach
                    .ancestors
                    .nearest_common(&members[index..=index], earlier, |above| arcs.push((meet, above)));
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
