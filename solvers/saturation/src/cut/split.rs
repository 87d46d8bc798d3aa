//! Splits a problem into parts that share no arc and no product. Their optima add up.

use super::problem::Problem;
use crate::lists::Lists;
use crate::partition::Partition;

/// A connected part of a problem.
pub(super) struct Part {
    pub problem: Problem,
    /// What each of its nodes is in the whole.
    pub nodes: Vec<u32>,
}

pub(super) fn split(whole: Problem) -> Vec<Part> {
    let size = whole.len();
    let mut partition = Partition::new(size);
    whole.preds.pairs().for_each(|(node, pred)| partition.join(node, pred));
    whole.products.iter().for_each(|members| partition.join_all(members));

    let mut part_of = Vec::with_capacity(size);
    let mut count = 0;
    for node in 0..size as u32 {
        let root = partition.root(node);
        part_of.push(if root == node { count } else { part_of[root as usize] });
        count += u32::from(root == node);
    }
    if count == 1 {
        return vec![Part { problem: whole, nodes: (0..size as u32).collect() }];
    }

    let nodes: Lists = Lists::grouped(count as usize, part_of.iter().copied().zip(0..));
    let owners = whole.products.iter().map(|members| part_of[members[0] as usize]);
    let products: Lists = Lists::grouped(count as usize, owners.zip(0..));
    let mut local = vec![0; size];
    let parts = nodes.iter().zip(products.iter()).map(|(nodes, products)| {
        (0..).zip(nodes).for_each(|(index, &node)| local[node as usize] = index);
        let select = |lists: &Lists, which: &[u32]| {
            let mut selected = Lists::with_capacity(which.len(), 2 * which.len());
            for &list in which {
                selected.push_list(lists[list as usize].iter().map(|&node| local[node as usize]));
            }
            selected
        };
        let problem = Problem {
            weights: nodes.iter().map(|&node| whole.weights[node as usize]).collect(),
            preds: select(&whole.preds, nodes),
            products: select(&whole.products, products),
            costs: products.iter().map(|&product| whole.costs[product as usize]).collect(),
        };
        Part { problem, nodes: nodes.to_vec() }
    });
    parts.collect()
}
