//! Parameters, kernels, and their dependence on measures.

use super::{check, read};

/// `statements` stand between a measure `m` and an operation whose parameter is `p`.
#[track_caller]
fn check_parameter(statements: &str, expected: &str) {
    let helpers = "int half(int x) { return x / 2; }";
    check(
        &format!(
            "{helpers} void f(image o, image i, int n) {{ int m, p; OP(global_max, i, &m); {statements} OP(add_const, o, i, p); }}"
        ),
        &[&format!("i -> o: m = global_max(i); {expected}")],
    );
}

#[test]
fn arithmetic_keeps_the_meaning_that_it_has_in_c() {
    for (statements, parameter) in [
        ("p = m - 1; p *= n;", "(m - 1) * n"),
        ("unsigned char low = m; p = low;", "(uint8_t)m"),
        ("unsigned char low = 300; p = low;", "44"),
        ("p = -1 < 1u;", "0"),
        ("p = (unsigned)m / 2;", "(int32_t)((uint32_t)m / 2)"),
        ("p = m * 0.5;", "(int32_t)(m * 0.5)"),
        ("int *q = &p; *q = half(m);", "m / 2"),
        ("if (m > n) p = 1; else p = n;", "(m > n) ? 1 : n"),
        ("p = 0; for (int k = 1; k <= 4; k++) p += k;", "10"),
    ] {
        check_parameter(statements, &format!("o = add_const(i, {parameter})"));
    }
}

#[test]
fn what_cannot_be_spelt_out_still_waits_for_its_measure() {
    for statements in [
        "p = lookup(m);",
        "remember(m); p = recall();",
        "adjust(&p, &m);",
        "p = sign(m);",
        "p = count(m);",
        "p = 0; while (p * p < m) p++;",
        "int q = 0; p = 0; while (n--) { if (q) p = m; q = 1; }",
        "int table[2] = {1, 2}; p = table[m & 1];",
        "int table[2] = {1, 2}; table[n] = m; p = table[0];",
        "switch (m) { case 0: p = 1; break; default: p = 2; }",
        "int zero = 0, *q = n ? &m : &zero; p = *q;",
        "struct s { int x; } a = {m}, b; b = a; p = b.x;",
    ] {
        let text = format!(
            "int sign(int x) {{ if (x < 0) return -1; return 1; }} int count(int x) {{ for (int k = 0;; k++) if (k >= x) return k; }}
             void f(freia_data2d *o, freia_data2d *i, int n) {{ int m, p; freia_aipo_global_max(i, &m); {statements} freia_aipo_add_const(o, i, p); }}"
        );
        let programs = read(&text).programs;
        let [program] = &programs[..] else { panic!("{statements}: {programs:?}") };
        let dag = &program.dag;
        let awaited =
            dag.settle(dag.vertices().last().unwrap().reads.clone(), &mut vec![false; dag.writes().len()]);
        assert!(awaited.contains(&0), "{statements}: {:?}", dag.program());
    }
    check_parameter("printf(\"%d\", m); p = n;", "o = add_const(i, n)");
}

#[test]
fn values_that_may_differ_get_different_names() {
    check(
        "void f(image o, image i) { int p = rand(); OP(add_const, o, i, p); p = rand(); OP(add_const, o, o, p); OP(mul_const, o, o, p); }",
        &["i -> o: o = add_const(i, p); o = add_const(o, p_2); o = mul_const(o, p_2)"],
    );
    check(
        "void f(image o, int *k) { OP(erode_8c, o, o, k); OP(erode_8c, o, o, k); k[4] = 0; OP(erode_8c, o, o, k); }",
        &["o -> o: o = erode_8c(o, k); o = erode_8c(o, k); o = erode_8c(o, k_2)"],
    );
}

#[test]
fn a_kernel_is_known_only_if_nothing_can_have_changed_it() {
    let mirror = "void mirror(int *to, const int *from) { for (int j = 0; j < 9; j++) to[8 - j] = from[j]; }";
    for (outside, inside, expected) in [
        ("const int k[9] = {1, 2};", "", Some(vec![1, 2, 0, 0, 0, 0, 0, 0, 0])),
        ("const int a[9] = {1, 2};", "int k[9]; mirror(k, a);", Some(vec![0, 0, 0, 0, 0, 0, 0, 2, 1])),
        ("", "const int *k = freia_morpho_kernel_4c;", Some(vec![0, 1, 0, 1, 1, 1, 0, 1, 0])),
        ("int k[9] = {1, 2};", "", None),
        ("const int k[9] = {[4] = 1};", "", None),
        ("", "int k[9] = {1, 2}; scramble(k);", None),
    ] {
        let read = read(&format!(
            "{outside} {mirror} void f(freia_data2d *o) {{ {inside} freia_aipo_erode_8c(o, o, k); }}"
        ));
        assert_eq!(
            read.programs[0].dag.program().kernels.values().next(),
            expected.as_ref(),
            "{outside} {inside}"
        );
    }
}

#[test]
fn a_convolutions_sizes_are_worked_out() {
    check(
        "enum { RADIUS = 1 }; void f(image o, int *k) { unsigned side = 2 * RADIUS + 1; OP(convolution, o, o, k, side, 0x3u); }",
        &["o -> o: o = convolution(o, k, 3, 3)"],
    );
}
