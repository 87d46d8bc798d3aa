//! `highwater saturation`.

use serde_json::{Value, json};

use crate::support::{Scratch, accumulate, assert_contains, endless, sum};

#[test]
fn the_text_names_the_saturating_values_and_their_killers() {
    let scratch = Scratch::new();
    scratch.write("loop.json", accumulate().to_string());
    let text = scratch.run("saturation loop.json --unroll 2", 0).stdout;
    for part in [
        "accumulate: 8 nodes, 8 edges, unrolled 2 times",
        "FP: saturation 3 (optimal)",
        "item@1 (load)",
        "killed by total@1 (fadd)",
        "alive to the end",
    ] {
        assert_contains(&text, part);
    }
    assert_contains(
        &scratch.run("saturation loop.json --solver greedy-k", 0).stdout,
        "FP: saturation at least 2 (heuristic)",
    );
}

#[test]
fn the_json_has_the_witness_and_the_killing_function() {
    let scratch = Scratch::new();
    scratch.write("sum.json", sum("sum", 2).to_string());
    for solver in ["exact", "ilp"] {
        let output: Value = serde_json::from_str(
            &scratch.run(&format!("saturation sum.json --json --solver {solver}"), 0).stdout,
        )
        .unwrap();
        let result = &output["results"][0];
        let killed = |node: &str, killer: Value| json!({"node": node, "value": 0, "killer": killer});
        let [first, second] = ["x0", "x1"].map(|node| killed(node, json!("sum")));
        assert_eq!(
            (&result["status"], &result["saturation"], &result["time"]),
            (&json!("optimal"), &json!(2), &json!(1))
        );
        assert_eq!(result["saturating_values"], json!([first, second]));
        assert_eq!(
            result["killers"],
            json!({"kind": "killing-function", "values": [first, second, killed("sum", Value::Null)]})
        );
        assert_eq!(result["schedule"], json!({"x0": 0, "x1": 0, "sum": 1}));
    }
}

#[test]
fn the_drawing_marks_the_saturating_values_and_escapes_names() {
    let scratch = Scratch::new();
    scratch.write("sum.json", sum("a\"]; \\N &lt; \u{1b}[2J", 3).to_string());
    let dot = scratch.run("saturation sum.json --dot", 0).stdout;
    assert_eq!((dot.matches("style=filled").count(), dot.matches("penwidth=3").count()), (3, 3));
    assert_contains(&dot, r#"label="a\"]; \\N &amp;lt; \\u{1b}[2J\nGR: saturation 3 (optimal)"#);
    assert!(!scratch.run("saturation sum.json", 0).stdout.contains('\u{1b}'));
}

#[test]
fn one_of_several_graphs_is_picked_by_name_or_place() {
    let scratch = Scratch::new();
    scratch.write("in.jsonl", format!("{}\n{}\n{{\n", sum("two", 2), sum("three", 3)));
    assert_contains(&scratch.run("saturation in.jsonl", 2).stderr, "`two` (record 1) and `three` (record 2)");
    assert_contains(&scratch.run("saturation in.jsonl --instance three", 0).stdout, "saturation 3");
    assert_contains(&scratch.run("saturation in.jsonl --record 1", 0).stdout, "saturation 2");
    assert_contains(
        &scratch.run("saturation in.jsonl --record 3", 1).stderr,
        "in.jsonl:3: this is not one whole graph",
    );
    assert_contains(&scratch.run("saturation in.jsonl --record 4", 2).stderr, "no such graph");
}

#[test]
fn a_time_out_shows_both_bounds() {
    let scratch = Scratch::new();
    scratch.write("in.json", endless("endless").to_string());
    let ran = scratch.run("saturation in.json --solver enumerate --timeout 0.2", 0);
    assert_contains(&ran.stdout, "between 4 and 183 (timeout)");
}
