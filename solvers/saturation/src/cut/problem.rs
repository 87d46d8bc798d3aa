//! The optimisation problem that saturation reduces to.

use crate::lists::Lists;

/// Choose a set of nodes that holds the predecessors of its members, to maximise the weight of the
/// set less the cost of each product whose members are all in it.
#[derive(Clone, Debug, Default, Hash, PartialEq, Eq)]
pub(crate) struct Problem {
    pub weights: Vec<i32>,
    /// Every predecessor has a lower number.
    pub preds: Lists,
    /// Each has two or more members, rising.
    pub products: Lists,
    /// One for each product, above zero.
    pub costs: Vec<i32>,
}

/// A closed set, and what it scores.
#[derive(Clone, Debug, Default)]
pub(crate) struct Solution {
    pub chosen: Vec<bool>,
    pub score: i64,
}

impl Problem {
    #[inline]
    pub fn len(&self) -> usize {
        self.weights.len()
    }

    /// The same with the arcs and the numbering reversed: `preds` then holds successors.
    pub fn mirrored(&self) -> Self {
        let opposite = |node: u32| self.len() as u32 - 1 - node;
        let arcs = self.preds.pairs().map(|(node, pred)| (opposite(pred), opposite(node)));
        let mut products = Lists::with_capacity(self.costs.len(), self.products.items().len());
        for members in self.products.iter() {
            products.push_list(members.iter().rev().map(|&member| opposite(member)));
        }
        Self {
            weights: self.weights.iter().rev().copied().collect(),
            preds: Lists::grouped(self.len(), arcs),
            products,
            costs: self.costs.clone(),
        }
    }

    pub fn score(&self, chosen: &[bool]) -> i64 {
        let weights = self.weights.iter().zip(chosen).map(|(&weight, &chosen)| weight * i32::from(chosen));
        let costs = self.products.iter().zip(&self.costs).map(|(members, &cost)| {
            cost * i32::from(members.iter().fold(true, |all, &member| all & chosen[member as usize]))
        });
        i64::from(weights.sum::<i32>()) - i64::from(costs.sum::<i32>())
    }

    pub fn solution(&self, chosen: Vec<bool>) -> Solution {
        Solution { score: self.score(&chosen), chosen }
    }

    /// For each node, the cost of the products that it is in.
    pub fn loads(&self) -> Vec<i32> {
        let mut loads = vec![0; self.len()];
        for (members, &cost) in self.products.iter().zip(&self.costs) {
            members.iter().for_each(|&member| loads[member as usize] += cost);
        }
        loads
    }
}
