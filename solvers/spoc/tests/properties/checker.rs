//! The checker and the simulator refuse what is wrong.

use highwater_spoc::{
    Algebra, Call, Image, Mapping, MappingFault, Mismatch, Stage, Step, Tap, Trial, Unit, check_mapping,
    list_mapper, optimise, simulate,
};

use crate::sample::{dag, depth, random_dag};

const PROGRAM: &str =
    "erode_8c x a full; sub y x b; global_max y top; scalar top/2 low; threshold o y low 255 1; cast p o";

fn call(mapping: &mut Mapping, step: usize) -> &mut Call {
    let Step::Call(call) = &mut mapping.steps[step] else { panic!("step {step} is on the host") };
    call
}

#[test]
fn each_fault_is_named() {
    use MappingFault::*;
    let plain = dag(PROGRAM, "p");
    let good = list_mapper(&optimise(&plain, Algebra::Off), depth(2)).mapping;
    assert!(check_mapping(&plain, &good).is_ok());
    let fault_after = |damage: &dyn Fn(&mut Mapping)| {
        let mut mapping = good.clone();
        damage(&mut mapping);
        check_mapping(&plain, &mapping).unwrap_err().fault
    };
    let in_first_stage =
        |damage: fn(&mut Stage)| fault_after(&|mapping| damage(&mut call(mapping, 0).stages[0]));

    assert_eq!(in_first_stage(|stage| stage.poc[0] = Some(9)), UnknownVertex(9));
    assert_eq!(in_first_stage(|stage| stage.poc[0] = Some(1)), WrongUnit { vertex: 1, unit: Unit::Poc });
    assert_eq!(in_first_stage(|stage| stage.poc.reverse()), WrongOperands(0));
    assert_eq!(in_first_stage(|stage| stage.alu.as_mut().unwrap().sides.reverse()), WrongOperands(1));
    assert_eq!(in_first_stage(|stage| stage.alu.as_mut().unwrap().sides = vec![0, 0]), WrongSides(1));
    assert_eq!(in_first_stage(|stage| stage.threshold[0] = Some(4)), TooEarly { vertex: 4, needed: 2 });
    assert_eq!(in_first_stage(|stage| stage.measure = [false; 2]), TooEarly { vertex: 4, needed: 2 });
    assert_eq!(in_first_stage(|stage| stage.select = [None; 2]), NothingMeasured);
    assert_eq!(in_first_stage(|stage| stage.select = Tap::STRAIGHT), WrongStore(Image::Vertex(1)));
    assert_eq!(
        fault_after(&|mapping| call(mapping, 0).stages.resize(3, Stage::default())),
        TooDeep { stages: 3, depth: 2 }
    );
    assert_eq!(
        fault_after(&|mapping| call(mapping, 0).load[0] = Some(Image::Vertex(2))),
        NotAnImage(Image::Vertex(2))
    );
    assert_eq!(
        fault_after(&|mapping| call(mapping, 0).load[0] = Some(Image::Input(3))),
        NotAnImage(Image::Input(3))
    );
    assert_eq!(fault_after(&|mapping| mapping.steps.swap(1, 2)), NotStored(Image::Vertex(4)));
    assert_eq!(fault_after(&|mapping| mapping.steps.truncate(2)), OutputMissing("p".to_owned()));

    let nothing = Mapping { depth: depth(1), steps: Vec::new() };
    for statements in ["global_vol a v", "global_sad a b v"] {
        assert_eq!(check_mapping(&dag(statements, ""), &nothing).unwrap_err().fault, ResultMissing(0));
    }
}

/// The mapping with one setting of a call changed, in each of several ways.
fn damaged(mapping: &Mapping, step: usize) -> Vec<Mapping> {
    let damages: [fn(&mut Call); 8] = [
        |call| call.load.reverse(),
        |call| call.load[0] = Some(Image::Input(2)),
        |call| call.store = [None; 2],
        |call| call.stages.reverse(),
        |call| call.stages[0].select.reverse(),
        |call| call.stages[0].measure.reverse(),
        |call| call.stages[0].poc = [None; 2],
        |call| call.stages[0].alu.iter_mut().for_each(|alu| alu.sides.reverse()),
    ];
    let copies = damages.map(|damage| {
        let mut copy = mapping.clone();
        damage(call(&mut copy, step));
        copy
    });
    copies.into_iter().filter(|copy| copy != mapping).collect()
}

#[test]
fn a_damaged_mapping_is_refused_unless_it_gives_the_same_pixels() {
    let (mut refused, mut harmless) = (0, 0);
    for seed in 0..200 {
        let plain = random_dag(seed, 14);
        let good = list_mapper(&optimise(&plain, Algebra::Off), depth(3)).mapping;
        for step in 0..good.steps.len() {
            let mut shorter = good.clone();
            let removed = shorter.steps.remove(step);
            assert!(check_mapping(&plain, &shorter).is_err(), "seed {seed}, step {step}");
            for mapping in if matches!(removed, Step::Call(_)) { damaged(&good, step) } else { Vec::new() } {
                let Ok(checked) = check_mapping(&plain, &mapping) else {
                    refused += 1;
                    continue;
                };
                assert_eq!(
                    Trial::series(1).try_for_each(|trial| simulate(&plain, &checked, trial)),
                    Ok(()),
                    "seed {seed}"
                );
                harmless += 1;
            }
        }
    }
    assert!(refused > 2000 && harmless > 100, "{refused} refused, {harmless} harmless");
}

#[test]
fn the_simulator_refuses_unsound_rewriting() {
    for (plain, rewritten) in [
        ("div o a a", "set_constant o 1"),
        ("subsat o a b", "subsat o b a"),
        ("set_constant k 12; and o a k", "add_const o a 12"),
        ("inf_const o a 255", "copy o a"),
        ("global_min a v; copy o a", "global_max a v; copy o a"),
        ("global_min a v; copy o a", "copy o a"),
    ] {
        let (plain, rewritten) = (dag(plain, "o"), dag(rewritten, "o"));
        let mapping = list_mapper(&optimise(&rewritten, Algebra::Off), depth(2)).mapping;
        let checked = check_mapping(&rewritten, &mapping).unwrap();
        let mismatch = Trial::series(1).try_for_each(|trial| simulate(&plain, &checked, trial)).unwrap_err();
        assert_eq!(matches!(mismatch, Mismatch::Image { .. }), plain.writes().is_empty(), "{mismatch}");
    }
}
