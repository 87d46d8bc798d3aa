//! What is stored and known between two calls.
//!
//! An image is *superseded* if every path from it to an unmet goal passes through one and the same
//! stored image, or if there is no such path. Whatever a mapping does with it, it could do as well
//! by carrying that stored image in its place. So it need never be loaded or stored again.

use fixedbitset::FixedBitSet;

use crate::optimise::{Flow, Kind};

#[derive(Clone)]
pub(super) struct State {
    /// The stored images, the known measures and the host's finished work. Superseded images are
    /// left out, unless they are outputs.
    pub has: FixedBitSet,
    /// All that it has, and all that is superseded. It dominates each state that has only these.
    pub covers: FixedBitSet,
    /// The stored images that are not superseded.
    pub loadable: Vec<usize>,
}

/// Marks a node from which no path leads to an unmet goal.
const NO_PATH: usize = usize::MAX;

impl State {
    pub fn initial(flow: &Flow) -> Self {
        let mut has = FixedBitSet::with_capacity(flow.nodes.len());
        has.extend((0..flow.nodes.len()).filter(|&index| flow.nodes[index].kind == Kind::Input));
        Self::new(flow, has, &mut Vec::new())
    }

    /// The state once the host has done all that it can. `funnel` is scratch space.
    pub fn new(flow: &Flow, mut has: FixedBitSet, funnel: &mut Vec<usize>) -> Self {
        let end = flow.nodes.len();
        for (index, node) in flow.nodes.iter().enumerate() {
            if node.kind.is_on_host() && node.needs().all(|needed| has[needed]) {
                has.insert(index);
            }
        }
        // Each node's funnel is its nearest post-dominator; `end` stands after all unmet goals.
        funnel.clear();
        funnel.resize(end, NO_PATH);
        let (mut covers, mut loadable) = (has.clone(), Vec::new());
        for (index, node) in flow.nodes.iter().enumerate().rev() {
            let is_had = has[index];
            if node.is_goal && !is_had {
                funnel[index] = end;
            }
            let next = funnel[index];
            if node.kind.is_image() {
                if next == NO_PATH || next != end && covers[next] {
                    covers.insert(index);
                    has.set(index, is_had && node.is_goal);
                } else if is_had {
                    loadable.push(index);
                }
            }
            // A call may gain by computing a stored image again; the host never does.
            if next != NO_PATH && (node.kind.is_streamed() || !is_had) {
                node.operands
                    .iter()
                    .for_each(|&operand| funnel[operand] = meet(funnel, funnel[operand], index));
            }
        }
        Self { has, covers, loadable }
    }

    /// For each image that is not superseded, the first node on all its paths to unmet goals.
    pub fn funnels(&self, flow: &Flow) -> Vec<usize> {
        let mut funnel = Vec::new();
        Self::new(flow, self.has.clone(), &mut funnel);
        funnel
    }
}

/// The first node common to two chains of funnels.
fn meet(funnel: &[usize], mut first: usize, mut second: usize) -> usize {
    while first != second && first != NO_PATH {
        if first < second {
            first = funnel[first];
        } else {
            second = funnel[second];
        }
    }
    second
}
