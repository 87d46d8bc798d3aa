//! Regenerated C, through the C compiler that the build already needs.

use std::fs;
use std::process::Command;

use highwater_corpora::InputError;
use highwater_corpora::spoc::{HEADER, HEADER_NAME, regenerate_c};
use highwater_spoc::{
    Algebra, Dag, Deadline, Depth, Mapping, Operation, Program, Statement, check_mapping, list_mapper,
    optimal_mapper, optimise,
};
use tempfile::TempDir;

fn dag(inputs: &[&str], outputs: &[&str], statements: Vec<Statement>) -> Dag {
    let names = |names: &[&str]| names.iter().map(|name| name.to_string()).collect();
    let statements =
        statements.into_iter().zip(1..).map(|(statement, line)| Statement { line: Some(line), ..statement });
    let kernels = [("listed".to_owned(), vec![1; 9])].into();
    Dag::new(Program {
        inputs: names(inputs),
        outputs: names(outputs),
        kernels,
        statements: statements.collect(),
    })
    .unwrap()
}

fn listed(dag: &Dag) -> Mapping {
    list_mapper(&optimise(dag, Algebra::Off), Depth::DEFAULT).mapping
}

fn regenerate(name: &str, dag: &Dag, mapping: &Mapping) -> Result<String, InputError> {
    regenerate_c(name, &check_mapping(dag, mapping).unwrap())
}

/// Runs the compiler in a folder that holds the header, `mapped.c` and the one-pixel driver.
fn compile(code: &str, arguments: &[&str]) -> (TempDir, Result<(), String>) {
    let folder = TempDir::new().unwrap();
    for (name, text) in
        [(HEADER_NAME, HEADER), ("mapped.c", code), ("one_pixel.c", include_str!("one_pixel.c"))]
    {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let strict = ["-std=c99", "-pedantic", "-Wall", "-Werror", "-Wno-missing-braces"];
    let output = Command::new("cc").current_dir(&folder).args(strict).args(arguments).output().unwrap();
    let complaint = || format!("{}\n{code}", String::from_utf8_lossy(&output.stderr));
    (folder, output.status.success().then_some(()).ok_or_else(complaint))
}

fn compiles(code: &str) -> Result<(), String> {
    compile(code, &["-fsyntax-only", "mapped.c"]).1
}

#[test]
fn every_operation_and_every_shape_of_variable_compiles() {
    let mut values =
        ["n", "*p", "m[n]*2", "s.x", "t->y", "a->bpp==16?1:2", "f(n, g())", "(int)1.5", "top"].iter().cycle();
    let mut kernels = ["listed", "unlisted", "table[n]"].iter().cycle();
    let mut results = ["top", "p", "m[1]", "s.z", "&top", "t->y"].iter().cycle();
    let statements = Operation::ALL.iter().map(|&operation| {
        let signature = operation.signature();
        let mut arguments = [&["a"][..signature.outputs], &["a", "b"][..signature.inputs]].concat();
        arguments.extend(kernels.by_ref().take(operation.takes_kernel().into()));
        arguments.extend(values.by_ref().take(signature.params - usize::from(operation.takes_kernel())));
        arguments.extend(results.by_ref().take(signature.results));
        [Statement::new(operation, arguments), Statement::new(Operation::Sub, ["b", "b", "a"])]
    });
    let small = Statement::new(Operation::Convolution, ["b", "b", "listed", "3", "3"]);
    let dag = dag(&["a", "b"], &["a", "b"], statements.flatten().chain([small]).collect());
    let mapping = listed(&dag);
    let code = regenerate("all", &dag, &mapping).unwrap();
    assert_eq!(code.matches("spoc_call(").count(), mapping.call_count());
    compiles(&code).unwrap();
}

#[test]
fn reordered_statements_see_the_scalars_of_their_own_place() {
    use Operation::*;
    let statements = vec![
        Statement::new(GlobalMax, ["a", "m[0]"]),
        Statement::new(AddConst, ["x", "b", "m[0]"]),
        Statement::new(GlobalVol, ["x", "m[0]"]),
        // It runs last, yet reads `m[1]` and `s` as they were on entry: 10 + 110 + 2 + 3.
        Statement::new(AddConst, ["c", "a", "m[0] + m[1] + s"]),
        Statement::new(GlobalSad, ["a", "b", "m[1]"]),
        Statement::new(Scalar, ["7", "m[0]"]),
        Statement::new(Scalar, ["s * 10", "s"]),
        Statement::new(GlobalMax, ["b", "s"]),
        Statement::new(AddConst, ["y", "a", "s"]),
        Statement::new(Sub, ["y", "y", "b"]),
        Statement::new(GlobalMax, ["y", "s"]),
        Statement::new(Copy, ["x", "a"]),
        Statement::new(Copy, ["a", "b"]),
        Statement::new(Copy, ["b", "x"]),
    ];
    let dag = dag(&["a", "b"], &["a", "b", "c"], statements);
    let best = optimal_mapper(&optimise(&dag, Algebra::Off), Depth::DEFAULT, Deadline::NEVER).mapping;
    for mapping in [listed(&dag), best] {
        let code = regenerate("test", &dag, &mapping).unwrap();
        assert!(code.contains("s = spoc_saved"), "the mapping keeps program order:\n{code}");
        let (folder, compiled) = compile(&code, &["one_pixel.c", "-o", "run"]);
        compiled.unwrap();
        let printed =
            String::from_utf8(Command::new(folder.path().join("run")).output().unwrap().stdout).unwrap();
        assert_eq!(printed, format!("100 10 125, 7 90 10, {} 3", mapping.call_count()));
    }
}

#[test]
fn names_stay_text() {
    let names = ["x */ ! /* y", "two\nlines \\", "??/", "int", "é"];
    let statements = names.windows(2).map(|pair| Statement::new(Operation::Not, [pair[1], pair[0]]));
    let dag = dag(&names[..2], &names, statements.collect());
    compiles(&regenerate(&names.concat(), &dag, &listed(&dag)).unwrap()).unwrap();
}

#[test]
fn a_parameter_that_is_more_than_an_expression_is_refused() {
    for (param, reason) in [
        ("1; other()", "only names, numbers and operators"),
        ("n++", "only names, numbers and operators"),
        ("1 /* why */", "only names, numbers and operators"),
        ("1) + (2", "brackets do not match"),
        ("m[(1])", "brackets do not match"),
        ("spoc_values", "reserved"),
        ("s.x.y", "only one level"),
        ("n + *n", "of another type"),
    ] {
        let dag = dag(&["a"], &["a"], vec![Statement::new(Operation::AddConst, ["a", "a", param])]);
        let error = regenerate("bad", &dag, &listed(&dag)).unwrap_err();
        assert!(error.line == Some(1) && error.to_string().contains(reason), "{param}: {error}");
    }
}
