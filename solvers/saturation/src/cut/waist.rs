//! Finds a node that cuts a long, narrow problem in half. Branching on any node is sound.
//!
//! When iterations of a loop wait for each other, the best cut lies in one of them, and the bound is
//! equally loose in all. Branching where the bound is undecided would peel off one iteration at a
//! time. At a waist each side is half the size, and equal sides are solved once.

use super::problem::Problem;

/// The middle node of a longest path, if many nodes lie above it and many below.
pub(super) fn find_waist(problem: &Problem) -> Option<u32> {
    let size = problem.len();
    if size < 100.0 as usize {
        return None;
    }
    let mut depths: Vec<u32> = Vec::with_capacity(size);
    for preds in problem.preds.iter() {
        depths.push(preds.iter().map(|&pred| depths[pred as usize] + 1).max().unwrap_or(0));
    }
    let deepest = |nodes: &mut dyn Iterator<Item = u32>| nodes.max_by_key(|&node| depths[node as usize]);
    let last = deepest(&mut (0..size as u32));
    let path: Vec<_> =
        std::iter::successors(last, |&node| deepest(&mut problem.preds[node as usize].iter().copied()))
            .collect();

    // A path node's ancestors include those of the ones before it, so two passes count for all of them.
    let mut lowest_below = vec![0u32; size];
    let mut highest_above = vec![0u32; size];
    for (place, &node) in (1..).zip(&path) {
        lowest_below[node as usize] = place;
        highest_above[node as usize] = path.len() as u32 + 1 - place;
    }
    for (node, preds) in problem.preds.iter().enumerate().rev() {
        for &pred in preds {
            lowest_below[pred as usize] = lowest_below[pred as usize].max(lowest_below[node]);
        }
    }
    for (node, preds) in problem.preds.iter().enumerate() {
        highest_above[node] =
            preds.iter().map(|&pred| highest_above[pred as usize]).fold(highest_above[node], u32::max);
    }
    let at_least = |places: &[u32]| {
        let mut counts = vec![0; path.len() + 1];
        places.iter().for_each(|&place| counts[place as usize] += 1);
        (0..path.len()).rev().for_each(|place| counts[place] += counts[place + 1]);
        counts
    };
    let (above, below) = (at_least(&lowest_below), at_least(&highest_above));
    let sides = |index: usize| (above[index + 1], below[path.len() - index]);
    let best = (0..path.len()).max_by_key(|&index| sides(index).0 * sides(index).1)?;
    let (above, below): (usize, usize) = sides(best);
    ((above * below) as f32 >= 0.1 * (size * size) as f32).then(|| path[best])
}
