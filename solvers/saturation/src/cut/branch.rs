//! Chooses the node to branch on. Any choice is sound.

use super::ancestry::{Ancestry, bit};
use super::lattice::Reach;

/// The undecided node that settles most other undecided nodes both ways: its ancestors if it is
/// chosen, its descendants if it is not.
pub(super) fn branching_node(reach: &Reach, likelihood: &[f32], loads: &[i32]) -> u32 {
    let doubt = |likelihood: f32| likelihood.min(1.0 - likelihood);
    let threshold = likelihood.iter().copied().map(doubt).fold(0.0, f32::max) * 0.5;
    let undecided: Vec<u32> =
        (0..).zip(likelihood).filter(|&(_, &likely)| doubt(likely) >= threshold).map(|pair| pair.0).collect();
    let opposite = |node: u32| likelihood.len() as u32 - 1 - node;
    let mut forward = vec![0; likelihood.len().div_ceil(64)];
    let mut mirrored = forward.clone();
    for &node in &undecided {
        forward[node as usize / 64] |= bit(node);
        mirrored[opposite(node) as usize / 64] |= bit(opposite(node));
    }
    let settled = |ancestry: &Ancestry, node: u32, among: &[u64]| {
        ancestry.blocks(node).map(|(block, word)| (word & among[block]).count_ones()).sum::<u32>() as f32
    };
    let merit = |node: u32| {
        let own = 1.0 + loads[node as usize] as f32 * 0.5;
        (own + settled(&reach.ancestors, node, &forward))
            * (own + settled(&reach.descendants, opposite(node), &mirrored))
    };
    undecided
        .iter()
        .map(|&node| (merit(node), node))
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map_or(0, |best| best.1)
}
