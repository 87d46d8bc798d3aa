//! `highwater fuse`, and the fusion study.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::support::{Scratch, assert_contains};

const FRAGMENT: &str = "DO I=1,N\n  PRINT *,I\nENDDO\nDO I=1,N\n  A[I] = F(I)+1\nENDDO\n";

/// The pair at line 3 should pay, the one at line 6 is only safe, and the one at line 9 is not.
const CHAIN: &str = "subroutine chain(n, a, b, c)
  real :: a(n), b(n), c(n + 1)
  do i = 1, n
    a(i) = 1
  end do
  do j = 1, n
    b(j) = a(j)
  end do
  do i = 1, n
    c(i) = 2
  end do
  do i = 1, n
    b(i) = c(i + 1)
  end do
end
";

fn chain_fused_once() -> String {
    CHAIN.replace("  end do\n  do j = 1, n\n    b(j) = a(j)", "    b(i) = a(i)")
}

fn codes(scratch: &Scratch, arguments: &str) -> Vec<[i64; 3]> {
    let listing: Value =
        serde_json::from_str(&scratch.run(&format!("fuse {arguments} --json"), 0).stdout).unwrap();
    let codes = |pair: &Value| ["check", "safe", "advice"].map(|name| pair[name].as_i64().unwrap());
    listing["pairs"].as_array().unwrap().iter().map(codes).collect()
}

#[test]
fn a_fragment_with_an_unknown_call_is_fused_only_by_force() {
    let scratch = Scratch::new();
    scratch.write("bare.f", FRAGMENT);
    assert_eq!(codes(&scratch, "bare.f"), [[1, 0, 0]]);
    assert_contains(&scratch.run("fuse bare.f", 0).stdout, "the unknown `F` at line 5 might print");
    let refused = scratch.run("fuse bare.f --at 1,4 --apply", 1);
    assert_eq!(refused.stdout, "");
    assert_contains(&refused.stderr, "--force");
    let forced = scratch.run("fuse bare.f --at 1,4 --apply --force", 0);
    assert_eq!(forced.stdout, "DO I=1,N\n  PRINT *,I\n  A[I] = F(I)+1\nENDDO\n");
    assert_contains(&forced.stderr, "warning: bare.f:1: fused by force");
}

#[test]
fn any_two_lines_get_a_code() {
    let scratch = Scratch::new();
    scratch.write("chain.f90", CHAIN);
    for (lines, expected) in [
        ("3,6", [1, 1, 1]),
        ("3,9", [1, 1, 0]),
        ("2,6", [0, -1, -1]),
        ("3,99", [-2, -1, -1]),
        ("6,3", [-5, -1, -1]),
    ] {
        assert_eq!(codes(&scratch, &format!("chain.f90 --at {lines}")), [expected], "{lines}");
    }
}

#[test]
fn advice_chooses_the_pairs_unless_all_safe_ones_are_wanted() {
    let scratch = Scratch::new();
    scratch.write("chain.f90", CHAIN);
    assert_eq!(scratch.run("fuse chain.f90 --apply", 0).stdout, chain_fused_once());
    let loops_left = |options| {
        scratch.run(&format!("fuse chain.f90 --apply {options}"), 0).stdout.matches("end do").count()
    };
    assert_eq!([loops_left("--all-safe"), loops_left("--force")], [2, 1]);
    let comments = |level| scratch.run(&format!("fuse chain.f90 --apply --comments {level}"), 0).stdout;
    assert_eq!(comments(1).matches('!').count(), 2);
    assert_contains(&comments(2), "! Safe 1: ");
    assert_eq!(fs::read_to_string(scratch.path("chain.f90")).unwrap(), CHAIN);
}

#[test]
fn one_patch_covers_a_folder() {
    let scratch = Scratch::new();
    scratch.write("src/a.f90", CHAIN);
    scratch.write("src/b.f90", CHAIN.replace("chain", "other"));
    scratch.write("src/bare.f", FRAGMENT);
    let patch = scratch.run("fuse src --diff", 0).stdout;
    let files: Vec<_> = patch.lines().filter(|line| line.starts_with("+++")).collect();
    assert_eq!(files, ["+++ b/src/a.f90", "+++ b/src/b.f90"]);
    assert_contains(&patch, "-  end do\n-  do j = 1, n\n-    b(j) = a(j)\n+    b(i) = a(i)\n");
}

#[test]
fn an_edit_in_place_keeps_the_bytes_the_mode_and_a_link() {
    let marked = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes();
    let latin = |text: &str| [b"! caf\xe9\n", text.trim_end().as_bytes()].concat();
    for saved in [marked, latin] {
        let scratch = Scratch::new();
        scratch.write("kept/chain.f90", saved(CHAIN));
        let path = scratch.path("kept/chain.f90");
        fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
        std::os::unix::fs::symlink(&path, scratch.path("link.f90")).unwrap();
        assert_contains(&scratch.run("fuse link.f90 --in-place", 0).stderr, "Fused 1 pair in 1 file.");
        assert_eq!(fs::read(&path).unwrap(), saved(&chain_fused_once()));
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o640);
        assert!(scratch.path("link.f90").is_symlink());
        assert_eq!(fs::read_dir(scratch.path("kept")).unwrap().count(), 1);
    }
}

#[test]
fn a_call_that_cannot_be_meant_is_refused() {
    let scratch = Scratch::new();
    scratch.write("src/chain.f90", CHAIN);
    for (arguments, cause) in [
        ("src --at 3,6", "--at needs one file"),
        ("src --apply", "use --diff or --in-place"),
        ("src/chain.f90 --at 3", "two line numbers"),
        ("src --compile-commands none.json", "none.json"),
    ] {
        assert_contains(&scratch.run(&format!("fuse {arguments}"), 2).stderr, cause);
    }
}

#[test]
fn the_census_has_every_pair_and_every_error() {
    let scratch = Scratch::new();
    scratch.write("src/chain.f90", format!("subroutine broken\n  x = (1\nend\n{CHAIN}"));
    let summary = scratch.run("run src -o out", 1).stdout;
    assert_contains(&summary, "3 found, 3 past Check, 2 safe, 1 advised");
    assert_eq!(
        scratch.columns("out/fusion.csv", "routine line1 line2 check safe advice reason unlock"),
        [
            "chain 6 9 1 1 1 reuse ",
            "chain 9 12 1 1 0 no-reuse ",
            "chain 12 15 1 -1 -1 backward-dependence shift 1"
        ]
    );
    assert_eq!(scratch.columns("out/errors.csv", "source line"), ["src/chain.f90 2"]);
}

#[test]
fn rows_are_redone_when_another_file_or_a_setting_changes() {
    let scratch = Scratch::new();
    let loops = "for (int i = 0; i < 9; i++) a[i] = 1;\nfor (int i = 0; i < 9; i++) b[i] = a[i + LAG];";
    scratch.write(
        "src/main.c",
        format!("#include \"lag.h\"\nint a[99], b[99];\nvoid f(void) {{\n{loops}\n}}\n"),
    );
    scratch.write("src/lag.h", "#ifndef LAG\n#define LAG 0\n#endif\n");
    let run = |options: &str, rows, safe| {
        assert_contains(&scratch.run(&format!("run src -o out{options}"), 0).stdout, rows);
        assert_eq!(scratch.columns("out/fusion.csv", "safe"), [safe]);
    };
    run(" -D LAG=0", "1 new, 0 already done, 0 replaced", "1");
    run(" -D LAG=0", "0 new, 1 already done, 0 replaced", "1");
    run(" -D LAG=1", "1 new, 0 already done, 1 replaced", "-1");
    scratch.write("src/lag.h", "#undef LAG\n#define LAG 0\n");
    run(" -D LAG=1", "1 new, 0 already done, 1 replaced", "1");
}
