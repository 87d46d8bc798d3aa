//! Both mappers, against brute force and against the plain program's pixels.

use std::time::Duration;

use highwater_spoc::{
    Algebra, Deadline, Depth, Halt, Mapping, Stage, Status, Trial, Utilization, check_mapping, list_mapper,
    optimal_mapper, optimise, simulate,
};

use crate::oracle::random_model;
use crate::sample::{dag, depth, random_dag};

fn vertices_run(mapping: &Mapping) -> Vec<usize> {
    let mut all: Vec<usize> =
        mapping.calls().flat_map(|call| &call.stages).flat_map(Stage::vertices).collect();
    all.sort_unstable();
    all
}

fn recomputes(mapping: &Mapping) -> bool {
    vertices_run(mapping).windows(2).any(|pair| pair[0] == pair[1])
}

#[test]
fn the_optimal_mapper_equals_brute_force() {
    let (mut wins, mut wins_with_recomputation) = (0, 0);
    for seed in 0..300 {
        let (model, plain) = random_model(seed, 3 + seed as usize % 5);
        let (program, stages) = (optimise(&plain, Algebra::Off), [1, 2, 3, 5][seed as usize / 5 % 4]);
        let outcome = optimal_mapper(&program, depth(stages), Deadline::NEVER);
        check_mapping(&plain, &outcome.mapping).unwrap();
        let (calls, moved) = model.optimum(stages);
        assert_eq!((outcome.status, outcome.lower_bound), (Status::Optimal, Some(calls)), "seed {seed}");
        assert_eq!(
            (outcome.mapping.call_count(), outcome.mapping.images_moved()),
            (calls, moved),
            "seed {seed}"
        );
        assert!(outcome.moves_fewest_images, "seed {seed}");

        let halted = optimal_mapper(&program, depth(stages), Deadline::after(Duration::ZERO));
        assert!(halted.lower_bound.unwrap() <= calls, "seed {seed}");
        if calls < halted.mapping.call_count() {
            wins += 1;
            wins_with_recomputation += usize::from(recomputes(&outcome.mapping));
        }
    }
    assert!(
        wins > 30 && wins_with_recomputation > 5,
        "the sample is too easy: {wins}, {wins_with_recomputation}"
    );
}

#[test]
fn mapped_programs_give_the_plain_pixels_and_measures() {
    for seed in 0..400 {
        let plain = random_dag(seed, 2 + seed as usize % 15);
        for algebra in [Algebra::On, Algebra::Off] {
            let (program, depth) = (optimise(&plain, algebra), depth([1, 2, 4, 8][seed as usize % 4]));
            let (listed, best) =
                (list_mapper(&program, depth), optimal_mapper(&program, depth, Deadline::NEVER));
            assert!(best.mapping.call_count() <= listed.mapping.call_count(), "seed {seed}");
            assert_eq!(best, optimal_mapper(&program, depth, Deadline::NEVER), "seed {seed}");
            for mapping in [listed.mapping, best.mapping] {
                let checked = check_mapping(program.dag(), &mapping).unwrap();
                assert_eq!(
                    Trial::series(1).try_for_each(|trial| simulate(&plain, &checked, trial)),
                    Ok(()),
                    "seed {seed}"
                );
            }
        }
    }
}

#[test]
fn the_list_mapper_runs_each_operation_of_a_long_program_once() {
    for (seed, length) in (0..200).map(|seed| (seed, 60)).chain([(0, 10_000)]) {
        let plain = random_dag(seed, length);
        let program = optimise(&plain, Algebra::Off);
        let outcome = list_mapper(&program, Depth::DEFAULT);
        assert_eq!((outcome.status, outcome.lower_bound), (Status::Heuristic, None));
        check_mapping(&plain, &outcome.mapping).unwrap();
        assert!(!recomputes(&outcome.mapping), "seed {seed}");
    }
}

#[test]
fn computing_an_image_twice_saves_a_call() {
    // `x` has three readers, so it would have to be stored beside the two outputs of one call.
    let plain = dag("not x a; erode_8c p x full; dilate_8c q x full; add r x b; sub s r b", "p q s");
    let program = optimise(&plain, Algebra::Off);
    let best = optimal_mapper(&program, Depth::DEFAULT, Deadline::NEVER).mapping;
    assert_eq!((best.call_count(), best.images_moved(), recomputes(&best)), (2, 6, true));

    let used = check_mapping(&plain, &best).unwrap().utilization().unwrap();
    assert_eq!((used.poc, used.alu), (2.0 / 32.0, 3.0 / 16.0));
}

#[test]
fn a_halted_search_keeps_a_mapping_and_a_bound() {
    let plain = random_dag(1, 300);
    let program = optimise(&plain, Algebra::On);
    let outcome = optimal_mapper(&program, Depth::DEFAULT, Deadline::after(Duration::ZERO));
    assert_eq!(outcome.status, Status::Halted(Halt::Time));
    assert_eq!(outcome.mapping, list_mapper(&program, Depth::DEFAULT).mapping);
    assert!((1..outcome.mapping.call_count()).contains(&outcome.lower_bound.unwrap()));
}

#[test]
fn utilization_counts_each_class_of_unit() {
    let plain =
        dag("erode_8c x a full; sub x a x; threshold x x 1 9 0; global_min x low; global_max x high", "x");
    let mapping = list_mapper(&optimise(&plain, Algebra::On), depth(4)).mapping;
    let expected = Utilization { poc: 0.125, alu: 0.25, threshold: 0.125, measure: 0.125, stage: 0.25 };
    assert_eq!(check_mapping(&plain, &mapping).unwrap().utilization(), Some(expected));

    let plain = dag("median_8c x a full; copy y x", "y");
    let mapping = list_mapper(&optimise(&plain, Algebra::On), depth(4)).mapping;
    assert_eq!((mapping.steps.len(), check_mapping(&plain, &mapping).unwrap().utilization()), (1, None));
}
