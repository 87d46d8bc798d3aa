//! Bad input costs its own rows and no others.

use crate::support::{Scratch, assert_contains, sum};

#[test]
fn each_fault_is_reported_with_its_file_and_line_and_the_rest_runs() {
    let scratch = Scratch::new();
    let cycle = r#"{"nodes": [{"id": "a", "writes": ["GR"]}], "edges": [{"from": "a", "to": "a"}]}"#;
    scratch
        .write("in/mixed.jsonl", format!("{}\n{{\"nodes\n\n{cycle}\n{}\n", sum("first", 2), sum("last", 3)));
    scratch.write("in/broken.json.gz", "this was never compressed");
    scratch.write("notes.txt", "named, so not skipped");
    let ran = scratch.run("run in notes.txt missing.json -o out --solvers exact", 1);

    assert_eq!(scratch.columns("out/saturation.csv", "instance saturation"), ["first 2", "last 3"]);
    let errors = scratch.columns("out/errors.csv", "source line message");
    let expected = [
        "in/broken.json.gz  cannot read: invalid gzip header",
        "in/mixed.jsonl 2 invalid JSON: EOF while parsing",
        "in/mixed.jsonl 4 cycle of distance 0: `a` -> `a`",
        "missing.json  cannot read: No such file",
        "notes.txt  unknown kind of file",
    ];
    assert_eq!(errors.len(), expected.len(), "{errors:?}");
    errors.iter().zip(expected).for_each(|(error, expected)| assert_contains(error, expected));
    assert_contains(&ran.stderr, "error: in/mixed.jsonl:4: cycle");
    assert_contains(&ran.stdout, "5 errors");
}

#[test]
fn errors_go_when_their_files_are_mended_or_deleted() {
    let scratch = Scratch::new();
    scratch.write("in/mended.json", "{");
    scratch.write("in/deleted.json", "{");
    for _ in 0..2 {
        scratch.run("run in -o out --solvers exact", 1);
        assert_eq!(scratch.table("out/errors.csv").len(), 2);
    }
    scratch.write("in/mended.json", sum("mended", 2).to_string());
    std::fs::remove_file(scratch.path("in/deleted.json")).unwrap();
    scratch.run("run in -o out --solvers exact", 0);
    assert_eq!((scratch.table("out/errors.csv").len(), scratch.table("out/saturation.csv").len()), (0, 1));
}

#[test]
fn a_folder_with_no_graphs_is_not_a_success() {
    let scratch = Scratch::new();
    scratch.write("in/graph.txt", "");
    assert_contains(&scratch.run("run in -o out", 1).stdout, "Found no file to read");
}
