//! The text that Apply gives.

use crate::support::{code, fuse_once};

#[track_caller]
fn assert_fuses(name: &str, [head, tail]: [&str; 2], before: &str, after: &str) {
    for newline in ["\n", "\r\n"] {
        let [before, after] =
            [before, after].map(|loops| format!("{head}{loops}{tail}").replace('\n', newline));
        assert_eq!(String::from_utf8(fuse_once(&code(name), before.as_bytes())).unwrap(), after);
    }
}

const FREE: [&str; 2] = ["subroutine s(n, m, a, u, t)\nreal a(n), u(n, n)\n", "end\n"];
const FIXED: [&str; 2] =
    ["      SUBROUTINE S(N, A, U, TEXT)\n      REAL A(N), U(N, N)\n      CHARACTER*99 TEXT\n", "      END"];
const C: [&str; 2] = ["#define NEXT (j + 1)\nint s(int n, double *restrict a)\n{\n    int i, j;\n", "}\n"];

#[test]
fn comments_stay_and_the_header_takes_the_second_name() {
    assert_fuses(
        "s.f90",
        FREE,
        "one: do i = 1, n ! first\n  a(i) = 1\nend do one\n! seam\ntwo: do j = 1, & ! long\n  n\n  if (a(j) > t) cycle two\nend do two\n",
        "two: do i = 1, n ! first\n  a(i) = 1\n! seam\n                 ! long\n  if (a(i) > t) cycle two\nend do two\n",
    );
}

#[test]
fn statements_between_move_with_their_comments_and_a_live_index_keeps_its_value() {
    assert_fuses(
        "s.f90",
        FREE,
        "do i = 1, n\n  a(i) = t\nend do\n! up\nx = 2\n! down\nt = 3 ! too\ndo j = 1, n\n  a(j) = x\nend do\nm = j\n",
        "! up\nx = 2\ndo i = 1, n\n  a(i) = t\n  a(i) = x\nend do\nj = i\n! down\nt = 3 ! too\nm = j\n",
    );
}

#[test]
fn indices_that_would_capture_each_other_change_places() {
    assert_fuses(
        "s.f90",
        FREE,
        "do j = 1, n; a(j) = 0; end do\ndo i = 1, n; do j = 1, n; u(j, i) = a(i); end do; end do\n",
        "do j = 1, n; a(j) = 0; \n             do i = 1, n; u(i, j) = a(j); end do; end do\n",
    );
}

#[test]
fn labels_are_mended_even_where_loops_share_them() {
    assert_fuses(
        "s.f",
        FIXED,
        "      DO 20 K=1,N\n      DO 5,I=1,N\n      DO 5 L=1,N\n    5 U(L,I)=K\n      DO 20 J=1,N\n   20 A(J)=K\n",
        "      DO 20 K=1,N\n      DO 20 I=1,N\n      DO 5 L=1,N\n    5 U(L,I)=K\n   20 A(I)=K\n",
    );
}

#[test]
fn a_longer_index_keeps_fixed_form_within_its_columns() {
    let tagged = |code: &str| format!("{code:72}TAG\n");
    let string = format!("{:<60}'AB\n     &CD'\n", "");
    assert_fuses(
        "s.f",
        FIXED,
        &format!(
            "      DO LONG=1,N\n      END DO\n      DO J=1,N\n{}      A(J)=LEN({}     &)\n      END DO\n",
            tagged("      A(J)=1"),
            &string[15..]
        ),
        &format!(
            "      DO LONG=1,N\n{}      A(LONG\n     &   )=LEN({}     &)\n      END DO\n",
            tagged("      A(LONG)=1"),
            &string[15..]
        ),
    );
}

#[test]
fn a_body_keeps_its_braces_only_for_its_declarations() {
    assert_fuses(
        "s.c",
        C,
        "    for (i = 0; i < n; i++) {\n        a[i] = 1;\n    } // one\n    for (j = 0; /* two */ j < n; j++) a[j] += 2;\n",
        "    for (i = 0; i < n; i++) {\n        a[i] = 1;\n    // one\n    /* two */ \n        a[i] += 2;\n    }\n",
    );
    assert_fuses(
        "s.c",
        C,
        "    for (i = 0; i < n; i++) { int n = 1; a[i] = n; }\n    for (i = 0; i < n; i++) {\n        a[i] += n;\n    }\n",
        "    for (i = 0; i < n; i++) { { int n = 1; a[i] = n; }\n        a[i] += n;\n    }\n",
    );
}

#[test]
fn an_index_that_cannot_be_renamed_is_kept_up() {
    assert_fuses(
        "s.c",
        C,
        "    for (i = 0; i < n; i++) {\n    }\n    for (long j = 0; j < n; j++) {\n        a[j] = NEXT;\n    }\n",
        "    for (i = 0; i < n; i++) {\n        long j = i;\n        a[j] = NEXT;\n    }\n",
    );
    assert_fuses(
        "s.c",
        C,
        "    for (int k = 0; k < n; k++) {\n    }\n    for (j = 0; j < n; ++j) {\n        a[j] = 1;\n    }\n    return j;\n",
        "    j = 0;\n    for (int k = 0; k < n; k++, ++j) {\n        a[j] = 1;\n    }\n    return j;\n",
    );
}
