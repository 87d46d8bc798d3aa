//! Finds a node that cuts a long, narrow problem in half. Branching on any node is sound.
//!
//! When iterations of a loop wait for each other, the best cut lies in one of them, and the bound is
//! equally loose in all. Branching where the bound is undecided would peel off one iteration at a
//! time. At a waist each side is half the size, and equal sides are solved once.

use super::problem::Problem;

/// A smaller problem is bounded as quickly as it is halved.
const LEAST_NODES: usize = 100;

/// The node of a longest path with most nodes above it times nodes below, if that is at least a
/// tenth of the size squared. A perfect waist has a quarter.
pub(super) fn find_waist(problem: &Problem) -> Option<u32> {
    let size = problem.len();
    if size < LEAST_NODES {
        return None;
    }
    let path = longest_path(problem);

    // A node reaches some last nodes of the path, and is reached from some first ones. How many?
    let (mut reaches, mut reached_from) = (vec![0; size], vec![0; size]);
    for (place, &node) in path.iter().enumerate() {
        (reaches[node as usize], reached_from[node as usize]) = (path.len() - place, place + 1);
    }
    for (node, preds) in problem.preds.iter().enumerate().rev() {
        preds.iter().for_each(|&pred| reaches[pred as usize] = reaches[pred as usize].max(reaches[node]));
    }
    for (node, preds) in problem.preds.iter().enumerate() {
        reached_from[node] =
            preds.iter().map(|&pred| reached_from[pred as usize]).fold(reached_from[node], usize::max);
    }

    let (above, below) = (count_at_least(&reaches, path.len()), count_at_least(&reached_from, path.len()));
    let merits =
        path.iter().enumerate().map(|(place, &node)| (above[path.len() - place] * below[place + 1], node));
    merits.max().filter(|&(merit, _)| 10 * merit >= size * size).map(|(_, node)| node)
}

fn longest_path(problem: &Problem) -> Vec<u32> {
    let mut depths: Vec<u32> = Vec::with_capacity(problem.len());
    for preds in problem.preds.iter() {
        depths.push(preds.iter().map(|&pred| depths[pred as usize] + 1).max().unwrap_or(0));
    }
    let depth = |&node: &u32| depths[node as usize];
    let last = (0..problem.len() as u32).max_by_key(depth);
    let deepest_pred = |&node: &u32| problem.preds[node as usize].iter().copied().max_by_key(depth);
    let mut path: Vec<_> = std::iter::successors(last, deepest_pred).collect();
    path.reverse();
    path
}

/// For each number up to `most`, how many of `numbers` are at least that.
fn count_at_least(numbers: &[usize], most: usize) -> Vec<usize> {
    let mut counts = vec![0; most + 1];
    numbers.iter().for_each(|&number| counts[number] += 1);
    (0..most).rev().for_each(|number| counts[number] += counts[number + 1]);
    counts
}
