//! Each rule of the optimiser: that it applies where it should, and that it keeps the pixels.

use highwater_spoc::{Algebra, Dag, Operation, Optimised, Trial, Unit, optimise, run_program};

use crate::sample::{dag, random_dag};

fn optimise_and_compare(plain: &Dag) -> Optimised {
    let program = optimise(plain, Algebra::On);
    for trial in Trial::series(3) {
        assert_eq!(run_program(program.dag(), trial), run_program(plain, trial), "{:#?}", plain.program());
    }
    program
}

/// The operations that are left, with their parameters.
fn simplified(statements: &str) -> String {
    let program = optimise_and_compare(&dag(statements, "o"));
    let left =
        program.dag().program().statements.iter().filter(|statement| statement.operation != Operation::Copy);
    let left = left
        .map(|statement| format!("{} {}", statement.operation, statement.params.join(" ")).trim().to_owned());
    left.collect::<Vec<_>>().join("; ")
}

#[test]
fn each_rule_applies() {
    for (before, after) in [
        ("sub o a a", "set_constant 0"),
        ("copy x a; xor o a x", "set_constant 0"),
        ("add x a b; add y b a; absdiff o x y", "set_constant 0"),
        ("inf x a a; sup y x a; and z y a; or o z a", ""),
        ("add o a a", "mul_const 2"),
        ("mul_const x a 1; div_const x x 1; add_const x x 0; and_const o x -1", ""),
        ("mul_const o a 0", "set_constant 0"),
        ("or_const o a -1", "set_constant -1"),
        ("set_constant k v; subsat o k a", "const_subsat v"),
        ("set_constant k v; subsat o a k", "subsat_const v"),
        ("set_constant k 12; and o k a", "and_const 12"),
        ("set_constant k 6; mul_const k k 7; not o k", "set_constant -43"),
        ("erode_8c x a centre; dilate_6c x x heavy; median_8c x x centre; convolution o x centre 3 3", ""),
        ("add_const x a 200; add_const x x 100; sub_const o x 0x10", "add_const 284"),
        ("add_const x a 5; sub_const o x 5", ""),
        ("not x a; not o x", ""),
        ("add x a a; mul_const y a 2; sub z x y; add o b z", ""),
    ] {
        assert_eq!(simplified(before), after, "{before}");
    }
}

#[test]
fn no_rule_applies_where_it_would_be_wrong_or_costly() {
    for statements in [
        "div o a a",
        "addsat o a a",
        "inf_const o a 255",
        "and_const o a 255",
        "absdiff_const o a 0",
        "addsat_const x a 100; addsat_const o x -100",
        "convolution o a heavy 3 3",
        "erode_8c o a unlisted",
        "set_constant k 200; addsat_const o k 100",
        "set_constant k 9; div_const o k 0",
        "global_max b v; set_constant k v; global_max c v; add o a k",
        "add_const x a 1; add_const y x 2; mul o x y",
    ] {
        assert!(!optimise_and_compare(&dag(statements, "o")).is_rewritten(), "{statements}");
    }
}

#[test]
fn every_pixelwise_operation_keeps_its_pixels_on_every_kind_of_operand() {
    let constants = ["0", "1", "-1", "2", "128", "255", "256", "-32768", "32767", "65536", "free"];
    let mut rewritten = 0;
    for operation in
        Operation::ALL.iter().filter(|operation| matches!(operation.unit(), Unit::Alu | Unit::Threshold))
    {
        let signature = operation.signature();
        for images in [["a", "a"], ["a", "k"], ["k", "a"], ["k", "l"]] {
            for (first, second) in constants.iter().flat_map(|first| constants.map(|second| (first, second)))
            {
                let (images, params) = (
                    images[..signature.inputs].join(" "),
                    [second, "300", first][..signature.params].join(" "),
                );
                let text = format!(
                    "set_constant k {first}; set_constant l {second}; {operation} o {images} {params}"
                );
                rewritten += usize::from(optimise_and_compare(&dag(&text, "o")).is_rewritten());
            }
        }
    }
    assert!(rewritten > 5000, "{rewritten}");
}

#[test]
fn random_programs_keep_their_pixels_and_measures() {
    let rewritten = (0..1500).filter(|&seed| optimise_and_compare(&random_dag(seed, 25)).is_rewritten());
    assert!(rewritten.count() > 500);
}

#[test]
fn without_algebra_copies_repeats_and_dead_code_still_go() {
    for (statements, operations) in [
        ("copy x a; not y x; not z a; sub o y z", 2),
        ("add x a b; add y b a; mul o x y", 2),
        ("sub x a b; sub y b a; mul o x y", 3),
        ("erode_8c x a full; erode_8c y a square; mul o x y", 2),
        ("global_min a v; add_const x b v; global_max a v; add_const y b v; mul o x y", 4),
        ("global_min a v; add_const x b v; global_min a w; add_const y b w; mul o x y", 3),
        ("not x a; global_vol x v; cast y x; copy o b", 2),
    ] {
        let program = optimise(&dag(statements, "o"), Algebra::Off);
        assert_eq!((program.operation_count(), program.is_rewritten()), (operations, false), "{statements}");
    }
}

#[test]
fn a_rewritten_program_keeps_lines_and_swapped_inputs() {
    let program = optimise_and_compare(&dag("mul_const x a 1; copy a b; copy b x; add c c c", "a b c"));
    let statements = &program.dag().program().statements;
    assert_eq!((statements[0].operation, statements[0].line), (Operation::MulConst, Some(4)));
}
