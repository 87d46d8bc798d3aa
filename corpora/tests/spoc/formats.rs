//! Programs and mapping records, and the faults that they can hold.

use highwater_corpora::InputError;
use highwater_corpora::spoc::{MappingRecord, is_program, read_program};
use highwater_spoc::{Algebra, Deadline, Depth, Trial, check_mapping, optimal_mapper, optimise, simulate};

use crate::record;

const EDGES: &str = r#"{"name": "edges", "depth": 2, "inputs": ["i"], "outputs": ["o"], "kernels": {"k": [1,1,1,1,1,1,1,1,1]},
 "ops": [{"op": "erode_8c", "out": "o", "in": ["i"], "params": ["k"]},
         {"op": "sub", "out": "o", "in": ["i", "o"]},

         {"op": "global_max", "in": ["o"], "results": ["top"]}, {"op": "cast", "out": "o", "in": ["o"]},
         {"op": "add", "out": "o", "in": ["o", "o"]},
         {"op": "threshold", "out": "o", "in": ["o"], "params": ["top/2", 255, true]}]}"#;

const MAPPING: &str = r#"{"instance": "edges", "solver": "another", "depth": 2, "calls": 2, "note": 1, "steps": [
 {"load": ["i", "i"], "store": [1, null], "stages": [
   {"poc": [null, 0], "alu": {"op": 1, "sides": [0, 1]}, "select": ["alu", null], "measure": [true, false]}, {}]},
 {"host": 3},
 {"load": [3, 3], "store": [null, 5], "stages": [
   {"alu": {"op": 4, "sides": [1, 0]}, "select": ["p1", "alu"], "threshold": [null, 5]}]}]}"#;

fn describe(error: InputError) -> String {
    format!("{}: {error}", error.line.unwrap())
}

#[test]
fn a_program_has_its_name_its_depth_and_its_lines() {
    let program = read_program(&record(EDGES)).unwrap();
    assert_eq!((program.name.as_deref(), program.depth), (Some("edges"), Depth::new(2).ok()));
    let statements = &program.dag.program().statements;
    assert_eq!(
        statements.iter().flat_map(|statement| statement.line).collect::<Vec<_>>(),
        [11, 12, 14, 14, 15, 16]
    );
    assert_eq!(statements[5].params, ["top/2", "255", "true"]);
}

#[test]
fn a_kernel_may_have_its_whole_numbers_written_as_reals() {
    let kernels =
        |text: &str| read_program(&record(text)).map(|program| program.dag.program().kernels.clone());
    assert_eq!(kernels(&EDGES.replace("[1,1,", "[1.0,1,")).unwrap(), kernels(EDGES).unwrap());
    assert!(kernels(&EDGES.replace("[1,1,", "[1.5,1,")).is_err());
}

#[test]
fn faults_in_a_program_name_their_line_and_cause() {
    for (good, bad, expected) in [
        (r#""sub""#, r#""blur""#, "12: op 1: unknown operation `blur`"),
        (r#""sub""#, r#""freia_aipo_sub""#, "12: op 1: unknown operation `freia_aipo_sub`; write `sub`"),
        (r#"["i", "o"]"#, r#"["i"]"#, "12: op 1: `sub` takes 2 input images, not 1"),
        (r#"["o", "o"]"#, r#"["o", "x"]"#, "15: op 4: the image `x` is read before it is defined"),
        (r#""cast", "out": "o","#, r#""cast","#, "14: op 3: `cast` takes 1 output image, not 0"),
        ("[1,1,1,1,", "[", "11: op 0: the kernel `k` has 5 entries"),
        (r#"["k"]"#, "[[1]]", "11: a parameter is a string"),
        (r#""results""#, r#""result""#, "14: unknown field `result`"),
        (r#""outputs": ["o"]"#, r#""outputs": ["p"]"#, "10: the output `p` is no input"),
        (r#""depth": 2"#, r#""depth": 0"#, "10: the depth must be from 1 to 1024, not 0"),
        ("true]}]}", "true]}]} {}", "16: invalid JSON: trailing characters"),
    ] {
        let found = describe(read_program(&record(&EDGES.replace(good, bad))).unwrap_err());
        assert!(found.starts_with(expected), "{found}");
    }
}

#[test]
fn programs_are_told_from_graphs_by_their_own_keys() {
    for (text, expected) in [
        (EDGES, true),
        (&EDGES[..60], true),
        (r#"{"name": "nodes", "o\u0070s": []}"#, true),
        (r#"{"inputs": [], "outputs": []}"#, true),
        (r#"{"name": "ops", "edges": [{"ops": 1}], "nodes": []}"#, false),
        (r#"{"depth": 3, "nodes": [], "ops": []}"#, false),
        ("{}", false),
        ("[1]", false),
    ] {
        assert_eq!(is_program(&record(text)), expected, "{text}");
    }
}

#[test]
fn a_written_mapping_reads_back_with_its_program() {
    let plain = read_program(&record(EDGES)).unwrap().dag;
    for algebra in [Algebra::On, Algebra::Off] {
        let program = optimise(&plain, algebra);
        let mapping = optimal_mapper(&program, Depth::DEFAULT, Deadline::NEVER).mapping;
        let text = serde_json::to_string(&MappingRecord::new("edges", "optimal-mapper", &program, &mapping))
            .unwrap();
        assert_eq!(text.contains(r#""program":"#), algebra == Algebra::On);

        let (dag, read) = MappingRecord::read(&record(&text)).unwrap().resolve(&plain).unwrap();
        assert_eq!(read, mapping);
        let checked = check_mapping(&dag, &read).unwrap();
        assert_eq!(Trial::series(1).try_for_each(|trial| simulate(&plain, &checked, trial)), Ok(()));
    }
}

#[test]
fn another_tools_mapping_is_read_or_refused() {
    let plain = read_program(&record(EDGES)).unwrap().dag;
    let read = |text: &str| MappingRecord::read(&record(text))?.resolve(&plain).map(|(_, mapping)| mapping);
    let mapping = read(MAPPING).unwrap();
    assert_eq!(check_mapping(&plain, &mapping).unwrap().mapping().images_moved(), 6);
    for (good, bad, expected) in [
        (r#""calls": 2"#, r#""calls": 1"#, "10: the mapping claims 1 calls, but makes 2"),
        (r#"["i", "i"]"#, r#"["i", "o"]"#, "10: the mapping names `o`, which is no input"),
        (r#"{"host": 3}"#, r#"{"host": 3, "stages": []}"#, "10: step 1 is neither"),
        (r#""p1""#, r#""p2""#, "15: unknown variant `p2`"),
        ("[3, 3]", "[3]", "14: invalid length 1"),
        ("[3, 3]", "[3, -1]", "14: an image is the name of an input"),
    ] {
        let found = describe(read(&MAPPING.replace(good, bad)).unwrap_err());
        assert!(found.starts_with(expected), "{found}");
    }
}
