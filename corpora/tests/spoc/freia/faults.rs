//! Bad input.

use super::{check, read};

#[test]
fn a_bad_call_costs_its_program_and_names_its_line() {
    for (call, message) in [
        ("OP(blur, o, i)", "unknown operation `freia_aipo_blur`"),
        ("CIPO(skeleton, o, i)", "unknown operation `freia_cipo_skeleton`"),
        ("freia_ecipo_distance(o, i, 8)", "`freia_ecipo_distance` works on images, but..."),
        ("OP(add, o, i)", "`freia_aipo_add` takes 3 arguments, not 2"),
        ("CIPO(open, o, i, 8)", "`freia_cipo_open` takes 4 arguments, not 3"),
        ("CIPO(open, o, i, 5, 1)", "the connexity must be 4, 6 or 8, not 5"),
        ("OP(add, o, i, 3)", "argument 3 of `freia_aipo_add` is not an image"),
        ("OP(add_const, o, i, i)", "argument 3 of `freia_aipo_add_const` is not a number"),
        ("image t = NEW; OP(add, o, i, t)", "the image `t` is read before it is defined..."),
    ] {
        check(
            &format!("void f(image o, image i) {{ OP(not, o, i);\n{call}; SEND(o); OP(log2, o, o); }}"),
            &["o -> o: o = log2(o)", &format!("2: {message}")],
        );
    }
    check("void f(image o) { image t = NEW; OP(xor, o, t, t); }", &["t -> o: o = xor(t, t)"]);
}

#[test]
fn what_cannot_be_followed_costs_its_function() {
    for (body, message) in [
        ("OP(not, o, o); int n = ;", "expected an expression..."),
        ("freia_aipo_log2(o, o) n = 1;", "cannot follow a call with no `;` after it"),
        ("apply(freia_aipo_not, o);", "`freia_aipo_not` is used as a value..."),
        ("OP(not, o, o); if (more()) f(o);", "calls nest deeper..."),
        ("goto in; { in: OP(not, o, o); }", "cannot follow a jump into..."),
        ("CIPO(erode, o, o, 8, 2000000000);", "too large..."),
    ] {
        let text =
            format!("void g(freia_data2d *o) {{ freia_aipo_log2(o, o); }}\nvoid f(image o) {{ {body} }}");
        // The deepest calls need more stack than a test's thread has.
        let checking = move || check(&text, &["o -> o: o = log2(o)", &format!("2: {message}")]);
        std::thread::Builder::new().stack_size(64 << 20).spawn(checking).unwrap().join().unwrap();
    }
}

#[test]
fn helpers_that_double_at_each_level_are_refused_once() {
    let levels = (1..=20).map(|level| format!("void g{level}(image o) {{ g{0}(o); g{0}(o); }}\n", level - 1));
    check(
        &format!("void g0(image o) {{ OP(not, o, o); }}\n{}", levels.collect::<String>()),
        &["21: too large..."],
    );
}

#[test]
fn a_file_with_no_operation_gives_no_error() {
    for text in ["int f( { not C", "void f(freia_data2d *o) { ) ( }\n#if"] {
        let read = read(text);
        assert!(read.programs.is_empty() && read.errors.is_empty(), "{read:?}");
    }
}
