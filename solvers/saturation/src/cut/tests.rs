//! Each step of the search against brute force, on seeded random problems.

use rand::rngs::SmallRng;
use rand::seq::index;
use rand::{Rng, SeedableRng};

use super::ancestry::Ancestry;
use super::charge::Charges;
use super::closure::Closure;
use super::conflicts::ConflictSearch;
use super::descent::Descent;
use super::dual::Dual;
use super::estimate::estimate;
use super::lattice::{Lattice, Reach};
use super::memo::{Memo, Work};
use super::problem::{Problem, Solution};
use super::progress::Progress;
use super::reduce::{Lift, reduce, reduce_briefly, reduce_with};
use super::relax::{Effort, relax};
use super::search::Search;
use super::split::split;
use super::waist::find_waist;
use crate::Deadline;

/// Arcs and products stay within `window` nodes of each other. Densities vary with the seed.
fn random_problem(seed: u64, nodes: usize, window: usize) -> Problem {
    let mut random = SmallRng::seed_from_u64(seed);
    let (most_preds, most_products) = (random.random_range(0..=3), random.random_range(0..=4));
    let (least_weight, most_weight) = [(-2, 3), (0, 2), (1, 1)][random.random_range(0..3)];
    let mut problem = Problem::default();
    for node in 0..nodes {
        let earlier = node.min(window);
        let pick = |random: &mut SmallRng, count: usize| {
            let mut picked: Vec<_> = index::sample(random, earlier, count.min(earlier))
                .iter()
                .map(|back| (node - 1 - back) as u32)
                .collect();
            picked.sort_unstable();
            picked
        };
        problem.weights.push(random.random_range(least_weight..=most_weight));
        let count = random.random_range(0..=most_preds);
        problem.preds.push_list(pick(&mut random, count));
        for _ in 0..random.random_range(0..=most_products).min(earlier) {
            let count = random.random_range(1..=3);
            problem.products.push_list(pick(&mut random, count).into_iter().chain([node as u32]));
            problem.costs.push(random.random_range(1..=most_weight));
        }
    }
    problem
}

fn for_small_problems(mut test: impl FnMut(&Problem, i64, u64)) {
    for seed in 0..1500 {
        let problem = random_problem(seed, 4 + seed as usize % 9, 12);
        test(&problem, optimum(&problem), seed);
    }
}

fn is_closed(problem: &Problem, chosen: &[bool]) -> bool {
    chosen.len() == problem.len()
        && problem.preds.pairs().all(|(node, pred)| !chosen[node as usize] || chosen[pred as usize])
}

fn closed_sets(problem: &Problem) -> impl Iterator<Item = Solution> {
    let sets = (0..1u32 << problem.len())
        .map(|mask| (0..problem.len()).map(|node| mask >> node & 1 == 1).collect::<Vec<_>>());
    sets.filter(|chosen| is_closed(problem, chosen)).map(|chosen| problem.solution(chosen))
}

fn best(problem: &Problem) -> Solution {
    closed_sets(problem).max_by_key(|solution| solution.score).unwrap()
}

fn optimum(problem: &Problem) -> i64 {
    best(problem).score
}

/// Tries every state of the last `window` nodes at each step, so the length does not matter.
fn optimum_of_narrow(problem: &Problem, window: usize) -> i64 {
    let mut scores = vec![None; 1 << window];
    scores[0] = Some(0);
    for node in 0..problem.len() {
        let mask = |nodes: &[u32]| {
            nodes
                .iter()
                .filter(|&&other| other as usize != node)
                .fold(0, |mask, &other| mask | 1 << (node - 1 - other as usize))
        };
        let ending = problem
            .products
            .iter()
            .zip(&problem.costs)
            .filter(|(members, _)| members.last() == Some(&(node as u32)));
        let ending: Vec<(usize, i32)> = ending.map(|(members, &cost)| (mask(members), cost)).collect();
        let mut next = vec![None; 1 << window];
        for (state, score) in scores.iter().enumerate().filter_map(|(state, score)| Some((state, (*score)?)))
        {
            let shifted = (state << 1) % (1 << window);
            next[shifted] = next[shifted].max(Some(score));
            if mask(&problem.preds[node]) & !state == 0 {
                let costs: i32 =
                    ending.iter().filter(|(members, _)| members & !state == 0).map(|(_, cost)| cost).sum();
                next[shifted + 1] =
                    next[shifted + 1].max(Some(score + i64::from(problem.weights[node] - costs)));
            }
        }
        scores = next;
    }
    scores.into_iter().flatten().max().unwrap()
}

#[track_caller]
fn assert_encloses(problem: &Problem, progress: &Progress, optimum: i64, seed: u64) {
    assert!(is_closed(problem, &progress.best.chosen), "seed {seed}");
    assert_eq!(problem.score(&progress.best.chosen), progress.best.score, "seed {seed}");
    assert!(progress.best.score <= optimum && optimum <= progress.bound, "seed {seed}");
}

#[track_caller]
fn assert_solves(problem: &Problem, progress: &Progress, optimum: i64, seed: u64) {
    assert_encloses(problem, progress, optimum, seed);
    assert_eq!(progress.best.score, progress.bound, "seed {seed}");
}

/// The kernel's best solution, lifted; its score must be the one that the lift promised.
fn lifted_best(problem: &Problem, (kernel, lift): (Problem, Lift)) -> Solution {
    let inner = best(&kernel);
    let solution = problem.solution(lift.apply(inner.chosen));
    assert!(is_closed(problem, &solution.chosen));
    assert_eq!(solution.score, inner.score + lift.gain);
    solution
}

#[test]
fn reducing_keeps_the_optimum() {
    for_small_problems(|problem, optimum, seed| {
        assert_eq!(lifted_best(problem, reduce(problem)).score, optimum, "seed {seed}");
        assert_eq!(lifted_best(problem, reduce_briefly(problem)).score, optimum, "seed {seed}");
    });
}

#[test]
fn each_side_of_a_branch_keeps_its_own_optimum() {
    for_small_problems(|problem, _, seed| {
        let node = seed as usize / 9 % problem.len();
        for side in [false, true] {
            let expected =
                closed_sets(problem).filter(|set| set.chosen[node] == side).map(|set| set.score).max();
            let solution = lifted_best(problem, reduce_with(problem, node as u32, side));
            assert_eq!((solution.chosen[node], Some(solution.score)), (side, expected), "seed {seed}");
        }
    });
}

#[test]
fn the_optima_of_the_parts_add_up() {
    for seed in 0..500 {
        let problem = random_problem(seed, 12, 2);
        let mut chosen = vec![false; problem.len()];
        for part in split(problem.clone()) {
            part.nodes
                .iter()
                .zip(best(&part.problem).chosen)
                .for_each(|(&node, is_chosen)| chosen[node as usize] = is_chosen);
        }
        assert_solves(&problem, &Progress::proved(problem.solution(chosen)), optimum(&problem), seed);
    }
}

#[test]
fn the_closure_is_the_heaviest_as_weights_change() {
    for_small_problems(|problem, _, seed| {
        let mut linear =
            Problem { weights: vec![0; problem.len()], preds: problem.preds.clone(), ..Problem::default() };
        let mut closure = Closure::new(problem.preds.clone());
        let mut random = SmallRng::seed_from_u64(seed);
        closure.start_from((0..problem.preds.items().len()).map(|arc| (arc, random.random_range(0..3))));
        for _ in 0..3 {
            for (node, weight) in (0..).zip(&mut linear.weights) {
                let change = random.random_range(-3..=3);
                *weight += change;
                closure.add_weight(node, change.into());
            }
            let best = linear.solution(closure.heaviest(Deadline::NEVER).unwrap());
            let bound = closure.bound();
            assert_solves(&linear, &Progress { best, bound }, optimum(&linear), seed);
        }
    });
}

#[test]
fn a_band_reports_only_true_ancestors_and_all_the_near_ones() {
    for seed in 0..20 {
        let problem = random_problem(seed, 400, 150);
        let mut ancestry = Ancestry::with_capacity(problem.len(), 2);
        let mut truth: Vec<Vec<bool>> = Vec::new();
        for (node, preds) in problem.preds.iter().enumerate() {
            ancestry.push(&mut preds.to_vec());
            let is_above = |other: usize| {
                preds
                    .iter()
                    .any(|&pred| pred as usize == other || truth[pred as usize].get(other) == Some(&true))
            };
            truth.push((0..node).map(is_above).collect());
            for (other, &is_ancestor) in truth[node].iter().enumerate() {
                let reported = ancestry.reaches(other as u32, node as u32);
                assert!(reported == is_ancestor || is_ancestor && node - other > 64, "seed {seed}");
            }
        }
    }
}

#[test]
fn every_closed_set_keeps_the_arcs_and_rows_of_the_lattice() {
    for_small_problems(|problem, _, seed| {
        let lattice = Lattice::new(problem, &Reach::new(problem), Deadline::NEVER).unwrap();
        for set in closed_sets(problem).take(200) {
            // The join is as low, and each meet as high, as the arcs allow.
            let mut values = set.chosen.clone();
            for (product, members) in problem.products.iter().enumerate() {
                let join = Lattice::join(problem, product);
                let is_complete = members.iter().all(|&member| set.chosen[member as usize]);
                let is_forced =
                    lattice.forced.pairs().any(|(node, forced)| forced == join && set.chosen[node as usize]);
                assert!(is_complete || !is_forced, "seed {seed}");
                values.push(is_complete);
                let meets = join as usize + 1..join as usize + members.len();
                values.extend(
                    meets.map(|meet| lattice.forced[meet].iter().all(|&above| set.chosen[above as usize])),
                );
                let added = values[join as usize..].iter().filter(|&&value| value).count();
                assert!(
                    added >= members.iter().filter(|&&member| set.chosen[member as usize]).count(),
                    "seed {seed}"
                );
            }
        }
    });
}

#[test]
fn the_dual_is_a_bound_at_every_stage_of_the_descent_and_mostly_ends_tight() {
    let (mut total, mut tight) = (0, 0);
    for_small_problems(|problem, optimum, seed| {
        let lattice = Lattice::new(problem, &Reach::new(problem), Deadline::NEVER).unwrap();
        let (mut descent, mut dual) = (Descent::new(problem, &lattice), Dual::new(lattice));
        let bounds = [0, 1, 3, 100].map(|passes| {
            descent.run(problem, passes, 0.0, Deadline::NEVER).unwrap();
            dual.bound(problem, &descent, 0, Deadline::NEVER) as i64
        });
        assert!(bounds.iter().all(|&bound| bound >= optimum), "seed {seed}");
        (total, tight) = (total + 1, tight + i32::from(bounds[3] == optimum));
    });
    assert!(tight * 10 > total * 8, "{tight} of {total}");
}

#[test]
fn rounding_and_relaxing_give_closed_sets_and_true_bounds() {
    for_small_problems(|problem, optimum, seed| {
        let climbed = Charges::new(problem).climb(problem, |_| 0.0, i64::MAX, Deadline::NEVER).unwrap();
        for best in [climbed, problem.solution(estimate(problem, Deadline::NEVER).unwrap())] {
            assert_encloses(problem, &Progress { best, bound: optimum }, optimum, seed);
        }
        let mut progress = Progress::trivial(problem);
        relax(problem, &Reach::new(problem), &mut progress, -1, Effort::ROOT, Deadline::NEVER, &mut || ())
            .unwrap();
        assert_encloses(problem, &progress, optimum, seed);
    });
}

#[test]
fn the_conflict_search_finds_the_optimum_or_shows_that_the_floor_is_not_beaten() {
    let check = |problem: &Problem, optimum: i64, seed: u64| {
        let mut search = ConflictSearch::new(problem).unwrap();
        assert!(search.root_bound() >= optimum, "seed {seed}");
        for floor in [-1, optimum - 1, optimum] {
            let mut progress = Progress::trivial(problem);
            if !progress.is_settled(floor) {
                search.settle(&mut progress, floor, &mut || Ok(())).unwrap();
            }
            assert_encloses(problem, &progress, optimum, seed);
            assert!(progress.is_settled(floor), "seed {seed}");
        }
    };
    for_small_problems(check);
    for seed in 0..300 {
        let problem = random_problem(seed, 36, 9);
        check(&problem, optimum_of_narrow(&problem, 9), seed);
    }
}

#[test]
fn the_memo_recalls_equal_problems_only() {
    let problem = random_problem(1, 12, 12);
    let mut memo = Memo::new();
    memo.store(&Work { problem: problem.clone(), state: "known" });
    let recalled = |problem: Problem| {
        let mut work = Work { problem, state: "new" };
        memo.recall(&mut work);
        work.state
    };
    let costs = problem.costs.iter().map(|cost| cost + 1).collect();
    assert_eq!(recalled(Problem { costs, ..problem.clone() }), "new");
    assert_eq!(recalled(problem), "known");
}

/// Copies of a body, in which the first nodes of each wait for the last nodes of the one before.
fn chain(body: &Problem, copies: u32, links: u32) -> Problem {
    let mut chain = Problem::default();
    for first in (0..copies).map(|copy| copy * body.len() as u32) {
        chain.weights.extend(&body.weights);
        chain.costs.extend(&body.costs);
        body.products
            .iter()
            .for_each(|members| chain.products.push_list(members.iter().map(|member| first + member)));
        for preds in body.preds.iter() {
            let waits = if preds.is_empty() { first.saturating_sub(links)..first } else { 0..0 };
            chain.preds.push_list(waits.chain(preds.iter().map(|pred| first + pred)));
        }
    }
    chain
}

#[test]
fn a_waist_is_found_in_the_middle_of_a_chain_and_not_in_a_wide_graph() {
    let mut body = Problem { weights: vec![1; 4], ..Problem::default() };
    (0..4).for_each(|_| body.preds.close());
    assert!(find_waist(&chain(&body, 101, 4)).is_some_and(|node| node / 4 == 50));
    assert_eq!(find_waist(&chain(&body, 101, 0)), None);
}

#[test]
fn the_whole_search_finds_the_optimum() {
    let solve = |problem: &Problem| Search::new(Deadline::NEVER, &mut || ()).maximise(problem);
    for_small_problems(|problem, optimum, seed| {
        assert_eq!(optimum_of_narrow(problem, 12), optimum, "the two oracles, seed {seed}");
        assert_solves(problem, &solve(problem), optimum, seed);
    });
    // Long enough for branching, waists and repeated parts.
    for seed in 0..150 {
        let narrow = random_problem(seed, 150, 8);
        assert_solves(&narrow, &solve(&narrow), optimum_of_narrow(&narrow, 8), seed);
        let repeated = chain(&random_problem(seed, 7, 7), 40, seed as u32 % 4);
        assert_solves(&repeated, &solve(&repeated), optimum_of_narrow(&repeated, 10), seed);
    }
}
