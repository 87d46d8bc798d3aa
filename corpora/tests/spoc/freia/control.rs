//! Helpers, composite operations, loops and branches.

use highwater_spoc::{Depth, Operation};

use super::{SHORTHAND, check, read};

#[test]
fn a_helper_is_read_where_it_is_called_and_not_again() {
    let read = read(
        "void twice(freia_data2d *o) {\n freia_aipo_not(o, o);\n freia_aipo_not(o, o);\n}
         void f(freia_data2d *a) {\n twice(a);\n freia_cipo_erode(a, a, 8, 1);\n}",
    );
    let [program] = &read.programs[..] else { panic!("{read:?}") };
    assert_eq!((&*program.name, &*program.function, program.line), ("test/f:6", "f", 6));
    let lines: Vec<_> = program.dag.program().statements.iter().flat_map(|it| it.line).collect();
    assert_eq!(lines, [2, 3, 7, 7]);
}

#[test]
fn composite_operations_become_atomic_ones() {
    for (call, expected) in [
        ("erode, o, i, 8, 0", "o = copy(i)"),
        (
            "open, o, i, 6, 1",
            "o = copy(i); o = erode_6c(o, freia_morpho_kernel_6c); o = dilate_6c(o, freia_morpho_kernel_6c)",
        ),
        ("inner_gradient, o, i, 4, 1", "o = copy(i); o = erode_8c(o, freia_morpho_kernel_4c); o = sub(i, o)"),
        (
            "geodesic_dilate, o, i, i, 8, 1",
            "o = copy(i); o = dilate_8c(o, freia_morpho_kernel_8c); o = inf(o, i)",
        ),
    ] {
        check(&format!("void f(image o, image i) {{ CIPO({call}); }}"), &[&format!("i -> o: {expected}")]);
    }
    check(
        "void f(image o, image i, int n) { CIPO(erode, o, i, 8, n); }",
        &["i -> o: o = copy(i)", "loop o -> o: o = erode_8c(o, freia_morpho_kernel_8c)"],
    );
}

#[test]
fn constant_loops_are_unrolled_and_others_are_one_trip() {
    let unrolled = ["o -> o: o = add_const(o, 0); o = add_const(o, 2)"];
    for body in [
        "for (int k = 0; k < 4; k += 2) OP(add_const, o, o, k);",
        "int k = -1; while (1) { if (++k == 1) continue; if (k == 3) break; OP(add_const, o, o, k); }",
        "for (int k = 0; k < 3; k++) switch (k) { case 1: break; default: OP(add_const, o, o, k); }",
        "int k = 0; do { OP(add_const, o, o, k); } while ((k += 2) < 4);",
    ] {
        check(&format!("void f(image o) {{ {body} }}"), &unrolled);
    }
    for body in [
        "for (int k = 0; k < n; k++) OP(add_const, o, o, k);",
        "for (int k = 0; k < 4; k++) { OP(add_const, o, o, k); if (n) break; }",
        "for (int k = 0; k < 1000; k++) { RECEIVE(o); OP(add_const, o, o, k); SEND(o); }",
        "int k = 0; again: OP(add_const, o, o, k); if (++k < n) goto again;",
    ] {
        check(&format!("void f(image o, int n) {{ {body} }}"), &["loop o -> o: o = add_const(o, k)"]);
    }
}

#[test]
fn a_loop_without_end_is_one_trip() {
    check("void f(image o) { for (;;) OP(not, o, o); }", &["loop o -> o: o = not(o)"]);
}

#[test]
fn each_arm_of_an_unknown_condition_is_a_program() {
    check(
        "void f(image o, image i, int n) { image t = NEW; OP(not, t, i); if (n) OP(log2, o, t); else OP(copy, o, i); }",
        &["i -> t: t = not(i)", "t -> o: o = log2(t)", "i -> o: o = copy(i)"],
    );
}

#[test]
fn only_a_geodesic_step_is_unrolled_to_the_depth() {
    let steps = |body: &str| {
        let text = format!(
            "{SHORTHAND} void f(image a, image b, int *k) {{ int v, w, trips = 0; OP(global_vol, a, &v); {body} }}"
        );
        let program = read(&text).programs.pop().unwrap();
        assert!(program.is_in_loop, "{body}");
        let dag = program.unrolled(Depth::new(5).unwrap())?;
        let count = |operation| dag.vertices().iter().filter(|it| it.operation == operation).count();
        Some([count(Operation::Dilate8c), count(Operation::GlobalVol)])
    };
    let written = "do { w = v; OP(dilate_8c, a, a, freia_morpho_kernel_8c); OP(inf, a, b, a); OP(global_vol, a, &v); } while (w != v);";
    assert_eq!(steps("CIPO(geodesic_reconstruct_dilate, a, b, 4);"), Some([5, 2]));
    assert_eq!(steps(written), Some([5, 2]));
    for (part, other) in [
        ("inf", "add"),
        ("freia_morpho_kernel_8c", "k"),
        ("w = v;", "w = v; trips++;"),
        ("w = v", "w = v + 1"),
        ("!=", "<"),
    ] {
        assert_eq!(steps(&written.replace(part, other)), None, "{other}");
    }
}
