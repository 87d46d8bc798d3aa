//! The SPoC study, and `highwater spoc`.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Scratch, assert_contains, sum};

/// So many erosions in a row: the calls are their number over the depth, rounded up.
fn chain(name: &str, length: usize) -> Value {
    let step = json!({"op": "erode_8c", "out": "a", "in": ["a"], "params": ["k"]});
    json!({"name": name, "inputs": ["a"], "outputs": ["a"], "ops": vec![step; length]})
}

const SOURCE: &str = "#include \"freia.h\"
void peaks(freia_data2d *out, freia_data2d *in, int n, int *restrict a, int *restrict b) {
    int32_t top;
    for (int i = 0; i < n; i++) a[i] = i;
    for (int i = 0; i < n; i++) b[i] = a[i];
    freia_aipo_global_max(in, &top);
    freia_aipo_subsat_const(out, in, top / 4);
    freia_cipo_geodesic_reconstruct_dilate(out, in, 8);
}
";

#[test]
fn graphs_and_programs_in_one_file_go_each_to_its_study() {
    let scratch = Scratch::new();
    scratch.write_lines("in.jsonl", &[sum("graph", 3), chain("chain", 9)]);
    let ran = scratch.run("run in.jsonl -o all --solvers exact --witnesses", 0);
    assert_contains(&ran.stdout, "SPoC: 1 of 1 cases proved");
    assert_eq!(scratch.columns("all/saturation.csv", "instance saturation"), ["graph 3"]);
    assert_eq!(
        scratch.columns(
            "all/spoc.csv",
            "instance line depth ops solver status calls lower_bound poc_utilization images_moved verified"
        ),
        [
            "chain 2 8 9 list-mapper heuristic 2  0.281250 4 true",
            "chain 2 8 9 optimal-mapper optimal 2 2 0.281250 4 true"
        ]
    );
    let mapping = &scratch.json("all/mappings.jsonl")[1];
    assert_eq!((&mapping["instance"], mapping["steps"].as_array().unwrap().len()), (&json!("chain"), 2));

    for study in ["spoc", "saturation"] {
        let ran = scratch.run(&format!("run in.jsonl -o {study} --study {study}"), 0);
        assert_contains(&ran.stdout, "Skipped 1 record of another study.");
    }
    scratch.write_lines("graphs.jsonl", &[sum("graph", 3)]);
    let stdout = scratch.run("run graphs.jsonl -o graphs", 0).stdout;
    assert!(!stdout.contains("SPoC") && !stdout.contains("Skipped"), "{stdout}");
}

#[test]
fn the_depth_and_the_algebra_are_part_of_a_rows_identity() {
    let scratch = Scratch::new();
    let mut program = chain("chain", 9);
    program["depth"] = json!(2);
    program["kernels"] = json!({"k": [0, 0, 0, 0, 1, 0, 0, 0, 0]});
    scratch.write_lines("in.jsonl", &[program]);
    for (options, rows) in [
        (" --no-simplify", "1 new, 0 already done"),
        (" --no-simplify --depth 16,2,4,4", "2 new, 1 already done"),
        (" --depth 4", "1 new, 0 already done"),
    ] {
        let ran = scratch.run(&format!("run in.jsonl -o out --solvers optimal-mapper{options}"), 0);
        assert_contains(&ran.stdout, &format!("Rows: {rows}, 0 replaced"));
    }
    let rows = scratch.columns("out/spoc.csv", "depth simplify ops_optimised calls");
    assert_eq!(rows, ["2 false 9 5", "4 true 0 0", "4 false 9 3", "16 false 9 1"]);
    for depth in ["0", "1025", "deep"] {
        scratch.run(&format!("run in.jsonl --depth {depth}"), 2);
    }
}

#[test]
fn a_c_file_feeds_both_studies() {
    let scratch = Scratch::new();
    scratch.write("src/peaks.c", SOURCE);
    scratch.run("run src -o out --depth 4,8 --solvers optimal-mapper --witnesses", 0);
    assert_eq!(scratch.columns("out/fusion.csv", "line1 line2 check"), ["4 5 1"]);
    assert_eq!(
        scratch.columns("out/spoc.csv", "instance function line in_loop depth unroll ops calls"),
        [
            "peaks/peaks:6 peaks 6 false 4 1 3 2",
            "peaks/peaks:6 peaks 6 false 8 1 3 2",
            "peaks/peaks:8 peaks 8 true 4 4 10 1",
            "peaks/peaks:8 peaks 8 true 8 8 18 1"
        ]
    );
    assert_eq!(scratch.json("out/mappings.jsonl")[0]["program"]["ops"][1]["params"], json!(["top / 4"]));
}

#[test]
fn helpers_are_found_in_other_files() {
    let scratch = Scratch::new();
    scratch.write("app/main.c", "void f(freia_data2d *a) {\n smooth(a, 5);\n}");
    scratch.write("lib/smooth.c", "void smooth(freia_data2d *a, int n) { freia_cipo_open(a, a, 8, n); }");
    assert_contains(&scratch.run("spoc app/main.c -I lib", 0).stdout, "main/f:2: 2 calls");
    assert_contains(&scratch.run("spoc app/main.c", 2).stderr, "holds no image program");
}

#[test]
fn bad_programs_give_errors_with_lines_and_cost_only_themselves() {
    let scratch = Scratch::new();
    let unknown = chain("bad", 1).to_string().replace("erode_8c", "blur");
    scratch.write("in/programs.jsonl", format!("{}\n{unknown}\nnonsense\n", chain("good", 1)));
    scratch.write("in/source.c", format!("{SOURCE}void g(freia_data2d *a) {{\n freia_aipo_add(a, a);\n}}"));
    scratch.write("in/plain.c", "int broken( {");
    scratch.run("run in -o out --study spoc --solvers list-mapper", 1);
    assert_eq!(
        scratch.columns("out/errors.csv", "source line"),
        ["in/programs.jsonl 2", "in/programs.jsonl 3", "in/source.c 11"]
    );
    assert_eq!(scratch.columns("out/spoc.csv", "instance"), ["good", "source/peaks:6", "source/peaks:8"]);

    let ran = scratch.run("spoc in/source.c", 1);
    assert_contains(&ran.stderr, "in/source.c:11: `freia_aipo_add` takes 3 arguments, not 2");
    assert_contains(&ran.stdout, "source/peaks:6: 2 calls");
}

#[test]
fn a_program_is_explained_as_text_json_and_a_drawing() {
    let scratch = Scratch::new();
    scratch.write("peaks.c", SOURCE);
    let text = scratch.run("spoc peaks.c", 0).stdout;
    for part in [
        "peaks/peaks:6: 2 calls at depth 8 (optimal-mapper: optimal)",
        "line 6: top = global_max(in)",
        "line 7: out = subsat_const(in, top / 4)",
        "peaks/peaks:8: 1 call a trip",
    ] {
        assert_contains(&text, part);
    }
    let json: Value =
        serde_json::from_str(&scratch.run("spoc peaks.c --instance peaks/peaks:6 --json", 0).stdout).unwrap();
    let [program] = &json["programs"].as_array().unwrap()[..] else { panic!("{json}") };
    assert_eq!((&program["calls"], &program["lines"]), (&json!(2), &json!([6, 7, 8])));

    let drawing = scratch.run("spoc peaks.c --dot", 0).stdout;
    assert_eq!((drawing.matches("label=\"call ").count(), drawing.matches("style=dashed").count()), (3, 1));
    scratch.run("spoc peaks.c --instance other", 2);
    scratch.run("spoc peaks.c --dot --json", 2);
}

#[test]
fn users_text_stays_text() {
    let scratch = Scratch::new();
    scratch.write_lines("in.jsonl", &[chain("=\"*/\u{1b}[2J", 1)]);
    for (format, shown) in
        [("", r#"="*/\u{1b}[2J"#), (" --dot", r#"=\"*/\\u{1b}[2J"#), (" --c", r#"="* /\u{1b}[2J"#)]
    {
        assert_contains(&scratch.run(&format!("spoc in.jsonl{format}"), 0).stdout, shown);
    }
    scratch.run("run in.jsonl -o out", 0);
    assert!(scratch.columns("out/spoc.csv", "instance")[0].starts_with("'="));
}

#[test]
fn the_bundled_pipelines_are_proved_and_their_c_compiles() {
    let scratch = Scratch::new();
    scratch.run("run -o out --study spoc --solvers optimal-mapper", 0);
    let rows = scratch.table("out/spoc.csv");
    assert!(
        rows.len() >= 12 && rows.iter().all(|row| row["status"] == "optimal" && row["verified"] == "true")
    );

    scratch.write("highwater_spoc.h", scratch.run("spoc --header", 0).stdout);
    for name in ["cells.c", "cracks.c", "traffic.c", "filters.json"] {
        let file = format!("{}/../corpora/data/pipelines/{name}", env!("CARGO_MANIFEST_DIR"));
        scratch.write(name, std::fs::read(file).unwrap());
        let code = scratch.run(&format!("spoc {name} --c"), 0).stdout;
        let own = rows.iter().filter(|row| row["source"].ends_with(name));
        assert_eq!(
            code.matches("spoc_call(").count(),
            own.map(|row| row["calls"].parse::<usize>().unwrap()).sum::<usize>()
        );
        scratch.write("mapped.c", code);
        let flags = ["-std=c99", "-pedantic", "-Wall", "-Werror", "-fsyntax-only"];
        assert!(
            Command::new("cc").args(flags).arg(scratch.path("mapped.c")).status().unwrap().success(),
            "{name}"
        );
    }
}
