//! Inputs, outputs and pointers.

use super::check;

#[test]
fn an_output_is_what_the_caller_or_a_later_statement_can_read() {
    let body = "image t = NEW; OP(not, t, i); OP(log2, o, t);";
    let run = ": t = not(i); o = log2(t)";
    for (end, outputs) in [
        ("", "o"),
        ("SEND(t);", "t o"),
        ("RECEIVE(t); SEND(t);", "o"),
        ("FREE(o);", ""),
        ("g = t;", "t o"),
        ("return t;", "t o"),
        ("use(t->row[1]);", "t o"),
        ("use(t->widthWa);", "o"),
    ] {
        check(
            &format!("image g; image f(image o, image i) {{ {body} {end} }}"),
            &[&format!("i -> {outputs}{run}")],
        );
    }
    check("image g; int main() { g = NEW; RECEIVE(g); OP(not, g, g); }", &["g -> : g = not(g)"]);
}

#[test]
fn only_a_statement_that_touches_an_image_ends_a_program() {
    let around = |middle: &str| {
        format!("int f(image o, image i, int n) {{ int s = OP(not, o, i); {middle} return OP(log2, o, o); }}")
    };
    for harmless in [
        "printf(\"%d\", o->bpp);",
        "image t = NEW; FREE(t);",
        "if (s != FREIA_OK) return s;",
        "while (n) n = next(n);",
        "if (n) exit(1);",
    ] {
        check(&around(harmless), &["i -> o: o = not(i); o = log2(o)"]);
    }
    for touching in
        ["SEND(o);", "freia_common_set(o, 1, 1, 0);", "char *p = o->raw; p[3] = 0;", "if (n) return 1;"]
    {
        check(&around(touching), &["i -> o: o = not(i)", "o -> o: o = log2(o)"]);
    }
}

#[test]
fn an_image_that_the_next_trip_reads_is_an_output() {
    check(
        "void f(image o) { image a = NEW; image b = NEW; RECEIVE(a);
            while (more()) { OP(not, b, a); OP(add, o, o, b); OP(log2, a, b); } }",
        &["loop a o -> o a: b = not(a); o = add(o, b); a = log2(b)"],
    );
}

#[test]
fn pointers_are_followed_through_variables_arrays_and_structures() {
    check(
        "struct pair { image from; image to; }; void step(struct pair *p) { OP(not, p->to, p->from); }
         void f(image o, image i) { image t[2] = {NEW, NEW}; struct pair p = {i, t[0]}; step(&p);
             image same = t[0]; OP(log2, t[1], same); OP(sub, o, *(t + 1), p.to); }",
        &["i -> o: t_0 = not(i); t_1 = log2(t_0); o = sub(t_1, t_0)"],
    );
    check(
        "void f(struct job *j) { OP(not, j->out, j->in); OP(log2, j->out, j->out); }",
        &["j_in -> j_out: j_out = not(j_in); j_out = log2(j_out)"],
    );
}

#[test]
fn swapped_buffers_do_not_alias() {
    let swapping = |head: &str| {
        format!(
            "void f(int n) {{ image a = NEW; image b = NEW; RECEIVE(a);
                     {head} {{ OP(not, b, a); image t = a; a = b; b = t; }} SEND(a); }}"
        )
    };
    check(&swapping("for (int k = 0; k < 2; k++)"), &["a -> a: b = not(a); a = not(b)"]);
    check(&swapping("while (n--)"), &["loop a -> b: b = not(a)"]);
    check(&swapping("if (n)"), &["a -> b: b = not(a)"]);
    check(
        "void f(int n) { image a = NEW; RECEIVE(a); while (n--) { image b = NEW; OP(not, b, a); FREE(a); a = b; } SEND(a); }",
        &["loop a -> b: b = not(a)"],
    );
}

#[test]
fn the_caller_still_sees_an_image_that_a_pointer_has_left() {
    check(
        "void f(image o, image i, int n) { OP(not, o, i); while (n--) o = NEW; OP(log2, o, i); }",
        &["i -> o: o = not(i)", "i -> o: o = log2(i)"],
    );
}

#[test]
fn an_image_stays_alive_while_it_passes_through_idle_pointers() {
    check(
        "int main(image a, image b, image c, int n) { while (n--) { OP(not, a, c); image t = c; c = b; b = a; a = t; } }",
        &["loop c -> a: a = not(c)"],
    );
}

#[test]
fn pointers_that_may_alias_cost_their_program() {
    for choice in [
        "n ? o : i",
        "all[n]",
        "pick(o, i)",
        "o; if (n) p = i",
        "o; while (n--) p = i",
        "o; shuffle(&p, all)",
    ] {
        check(
            &format!(
                "void f(image o, image i, image *all, int n) {{ OP(not, o, i); SEND(o); image p = {choice};\n OP(log2, p, i); }}"
            ),
            &["i -> o: o = not(i)", "2: the image pointer..."],
        );
    }
}
