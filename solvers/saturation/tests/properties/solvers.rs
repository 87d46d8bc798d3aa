//! Every solver against brute force.

use std::time::Duration;

use highwater_saturation::{
    Deadline, Halt, Instance, KillersKind, Outcome, Status, check_killing_function, check_witness, enumerate,
    exact, greedy_k, greedy_k_fast, saturating_values,
};

use crate::oracle;
use crate::sample::{TIMINGS, Timing, for_each_instance, layered};

/// The answer's size, once its witness and its killers have been checked.
#[track_caller]
pub fn checked(instance: Instance<'_>, outcome: &Outcome) -> usize {
    let answer = outcome.answer.as_ref().expect("an answer");
    check_witness(instance, &answer.saturating_values, &answer.witness).unwrap();
    match answer.killers_kind {
        KillersKind::KillingFunction => {
            check_killing_function(instance, &answer.killers, Deadline::NEVER).unwrap()
        }
        KillersKind::LastReaders => assert!(instance.has_offsets()),
    }
    answer.saturation()
}

#[track_caller]
pub fn proved(instance: Instance<'_>, outcome: &Outcome) -> usize {
    assert_eq!((outcome.status, outcome.upper_bound), (Status::Optimal, outcome.saturation()));
    checked(instance, outcome)
}

#[test]
fn exact_equals_the_best_of_all_schedules() {
    for timing in TIMINGS {
        for_each_instance(150, 4, timing, |dag, instance, seed| {
            let expected = oracle::by_schedules(dag, instance, 16);
            assert_eq!(oracle::by_subsets(dag, instance), expected, "the two oracles, seed {seed}");
            assert_eq!(proved(instance, &exact(instance, Deadline::NEVER)), expected, "seed {seed}");
        });
    }
}

#[test]
fn exact_solvers_equal_brute_force_and_no_heuristic_beats_it() {
    for timing in TIMINGS {
        for_each_instance(1500, 14, timing, |dag, instance, seed| {
            let expected = oracle::by_subsets(dag, instance);
            assert_eq!(proved(instance, &exact(instance, Deadline::NEVER)), expected, "seed {seed}");
            for heuristic in [greedy_k, greedy_k_fast] {
                let outcome = heuristic(instance, Deadline::NEVER);
                assert_eq!((outcome.status, outcome.upper_bound), (Status::Heuristic, None));
                assert!(checked(instance, &outcome) <= expected, "seed {seed}");
            }
            let exhaustive = enumerate(instance, Deadline::NEVER);
            if instance.has_offsets() {
                assert_eq!(exhaustive.status, Status::Heuristic);
                let greedy = checked(instance, &greedy_k(instance, Deadline::NEVER));
                assert!((greedy..=expected).contains(&checked(instance, &exhaustive)), "seed {seed}");
            } else {
                assert_eq!(proved(instance, &exhaustive), expected, "seed {seed}");
            }
        });
    }
}

#[test]
fn the_killers_that_exact_returns_reach_the_saturation() {
    for_each_instance(300, 60, Timing::Plain, |_, instance, seed| {
        let answer = exact(instance, Deadline::NEVER).answer.unwrap();
        let under_killers = saturating_values(instance, &answer.killers, Deadline::NEVER).unwrap();
        assert_eq!(under_killers.saturation(), answer.saturation(), "seed {seed}");
    });
    for_each_instance(300, 12, Timing::Offsets, |dag, instance, seed| {
        let answer = exact(instance, Deadline::NEVER).answer.unwrap();
        let last_reader = |value: u32| answer.killers[value as usize].into_iter().collect();
        let edges: Vec<_> = dag.edges().collect();
        assert_eq!(oracle::most_alive(&edges, instance, &last_reader), answer.saturation(), "seed {seed}");
    });
}

#[test]
fn out_of_time_exact_has_a_true_bound_and_is_not_below_greedy() {
    let mut time_outs = 0;
    for seed in 0..12 {
        let dag = layered(seed, 24, 6);
        let instance = dag.instance("GR").unwrap();
        let optimum = proved(instance, &exact(instance, Deadline::NEVER));
        let greedy = checked(instance, &greedy_k(instance, Deadline::NEVER));
        for microseconds in [0, 30, 100, 300, 1000] {
            let outcome = exact(instance, Deadline::after(Duration::from_micros(microseconds)));
            assert!((greedy..=optimum).contains(&checked(instance, &outcome)), "seed {seed}");
            assert!(outcome.upper_bound.unwrap() >= optimum, "seed {seed}");
            time_outs += usize::from(outcome.status == Status::Halted(Halt::Time));
        }
    }
    assert!(time_outs > 0);
}

#[cfg(feature = "ilp")]
mod ilp {
    use highwater_saturation::{ilp, ilp_intervals};

    use super::*;

    #[test]
    fn both_programs_equal_brute_force() {
        for timing in TIMINGS {
            for_each_instance(150, 14, timing, |dag, instance, seed| {
                let outcome = ilp(instance, Deadline::NEVER).unwrap();
                assert_eq!(proved(instance, &outcome), oracle::by_subsets(dag, instance), "seed {seed}");
            });
            for_each_instance(80, 7, timing, |dag, instance, seed| {
                let outcome = ilp_intervals(instance, Deadline::NEVER).unwrap();
                assert_eq!(proved(instance, &outcome), oracle::by_subsets(dag, instance), "seed {seed}");
            });
        }
    }

    #[test]
    fn exact_agrees_with_the_compact_program_beyond_brute_force() {
        let agree = |instance: Instance<'_>, seed: u64| {
            let expected = proved(instance, &ilp(instance, Deadline::NEVER).unwrap());
            assert_eq!(proved(instance, &exact(instance, Deadline::NEVER)), expected, "seed {seed}");
        };
        for timing in TIMINGS {
            for_each_instance(30, 120, timing, |_, instance, seed| agree(instance, seed));
        }
        (0..10).for_each(|seed| agree(layered(seed, 12, 4).instance("GR").unwrap(), seed));
    }
}
