//! What one file learns from the others, and from the build's settings.

use std::fs;

use highwater_corpora::code::{Build, Corpus, FileBuild, Library, Wanted};
use highwater_corpora::{Source, discover};
use tempfile::TempDir;

use crate::support::{brief, judge};

struct Project(TempDir);

impl Project {
    fn with(files: &[(&str, &str)]) -> Self {
        let project = Self(TempDir::new().unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    fn write(&self, name: &str, text: &str) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn index(&self, build: Build) -> Corpus {
        Corpus::index(discover(self.0.path(), |_| false), build)
    }

    /// On the first pair of a file, which is read after the others named.
    fn verdict_after(&self, others: &[&str], name: &str, build: Build) -> String {
        let library = Library::new(self.index(build).into());
        let read = |name: &&str| {
            let source = Source::file(&self.0.path().join(name));
            library.read(&source.text().unwrap(), &source.code().unwrap(), Wanted::Pairs)
        };
        others.iter().for_each(|other| drop(read(other)));
        brief(&judge(&read(&name))[0].1)
    }

    fn verdict(&self, name: &str) -> String {
        self.verdict_after(&[], name, Build::default())
    }
}

const USER: &str =
    "subroutine s(n)\nuse data\ndo i = 1, n\nx(i) = 1\nend do\ndo i = 1, n\ny(i) = x(i+lag)\nend do\nend\n";

#[test]
fn a_module_counts_only_if_it_is_defined_once() {
    let module = |lag| format!("module data\ninclude 'lag.inc'\nreal x(99), y(99)\nend module ! {lag}\n");
    let project = Project::with(&[("user.f90", USER)]);
    assert_eq!(project.verdict("user.f90"), "1 0 unknown-declaration");
    project.write("a/data.f90", &module("one"));
    assert_eq!(project.verdict("user.f90"), "1 0 unknown-declaration");
    project.write("a/lag.inc", "parameter (lag = -1)\n");
    assert_eq!(project.verdict("user.f90"), "1 1");
    let hash = project.index(Build::default()).hash();
    project.write("a/lag.inc", "parameter (lag = 1)\n");
    assert_eq!(project.verdict("user.f90"), "1 -1 backward-dependence");
    assert_ne!(project.index(Build::default()).hash(), hash);

    // A copy is no second definition, but one that differs is.
    project.write("b/data.f90", &module("two"));
    assert_eq!(project.verdict("user.f90"), "1 -1 backward-dependence");
    project.write("b/lag.inc", "parameter (lag = 0)\n");
    assert_eq!(project.verdict("user.f90"), "1 0 unknown-declaration");
}

#[test]
fn a_callee_in_another_file_is_followed() {
    let caller = "#include <lib/put.h>\nvoid f(int n, double *restrict a) { for (int i = 0; i < n; i++) put(a, i); for (int i = 0; i < n; i++) put(a, i); }";
    let project = Project::with(&[
        ("f.c", caller),
        ("include/lib/put.h", "void unused(int); void put(double *, int);"),
    ]);
    assert_eq!(project.verdict("f.c"), "1 0 unknown-call");
    project.write("put.c", "void put(double *x, int at) { x[at] = 2 * x[at]; }");
    assert_eq!(project.verdict("f.c"), "1 1");
    project.write("put.c", "#define NAME put\n#include \"body.c\"\n");
    project.write("body.c", "void NAME(double *x, int at) { x[at] = x[at + 1]; }");
    assert_eq!(project.verdict("f.c"), "1 -1 backward-dependence");
}

#[test]
fn a_cycle_of_calls_gives_one_answer_wherever_it_is_entered() {
    let calling = |name: &str, callee: &str| {
        format!(
            "recursive subroutine {name}(n, a)\nreal a(n)\ndo i = 1, n\ncall {callee}(n, a)\nend do\ndo i = 1, n\nprint *, i\nend do\nend\n"
        )
    };
    let (p, q, r) = (calling("p", "q"), calling("q", "p"), calling("r", "q"));
    let project = Project::with(&[("p.f90", &p), ("q.f90", &q), ("r.f90", &r)]);
    for others in [&[][..], &["p.f90"], &["q.f90"]] {
        assert_eq!(project.verdict_after(others, "r.f90", Build::default()), "1 0 unknown-call");
    }
}

#[test]
fn the_build_settles_macros_and_the_last_column() {
    let text = format!(
        "      SUBROUTINE S(N,A,B)\n      REAL A(*),B(*)\n      DO I=1,N\n      A(I)=1\n      ENDDO\n      DO I=1,N\n#ifdef AHEAD\n      B(I)=A(I+AHEAD)\n#endif\n{:72}+A(I+1)\n      ENDDO\n      END\n",
        "      B(I)=A(I)"
    );
    let project = Project::with(&[("s.F", &text)]);
    let under = |common: FileBuild| project.verdict_after(&[], "s.F", Build::new(common));
    let without = FileBuild { undefines: vec!["AHEAD".into()], ..FileBuild::default() };
    assert_eq!(project.verdict("s.F"), "1 0 conditional-compilation");
    assert_eq!(under(without.clone()), "1 1");
    assert_eq!(under(FileBuild { fixed_line_length: Some(132), ..without }), "1 -1 backward-dependence");
    assert_eq!(under(FileBuild { defines: vec!["AHEAD=-1".into()], ..FileBuild::default() }), "1 1");

    project.write(
        "build/compile_commands.json",
        r#"[{"directory": ".", "file": "../s.F", "command": "f77 -D 'AHEAD=1 + 1' -c ../s.F"}]"#,
    );
    let mut build = Build::default();
    build.add_commands(&project.0.path().join("build/compile_commands.json")).unwrap();
    assert_eq!(project.verdict_after(&[], "s.F", build), "1 -1 backward-dependence");
}

#[test]
fn copies_of_an_included_file_count_as_one() {
    let user = USER.replace("use data", "include 'data.inc'");
    let data = "real x(99), y(99)\ninclude 'lag.inc'\n";
    let project = Project::with(&[("user.f90", &user), ("a/data.inc", data), ("b/data.inc", data)]);
    project.write("a/lag.inc", "parameter (lag = -1)\n");
    project.write("b/lag.inc", "parameter (lag = -1)\n");
    assert_eq!(project.verdict("user.f90"), "1 1");
    project.write("b/lag.inc", "parameter (lag = 1)\n");
    assert_eq!(project.verdict("user.f90"), "1 0 unknown-declaration");
}
