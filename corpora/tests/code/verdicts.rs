//! Check, Safe and Advice on labelled pairs.

use highwater_corpora::code::Wanted;

use crate::support::{alone, brief, code, data, judge, only_pair, sources};

#[test]
fn each_labelled_case_gets_its_label() {
    let labels = std::fs::read_to_string(data("cases/expected.csv")).unwrap();
    let labels: Vec<Vec<&str>> =
        labels.lines().skip(1).map(|line| line.split(',').take(5).collect()).collect();
    assert_eq!(labels.len(), sources("cases").len());
    for label in labels {
        let text = std::fs::read(data("cases").join(label[0])).unwrap();
        let judged = judge(&alone().read(&text, &code(label[0]), Wanted::Pairs));
        let ([line1, line2], verdicts) = &judged[0];
        assert_eq!(
            format!("{line1} {line2} {} {}", verdicts.check.code, verdicts.safe.code),
            label[1..].join(" "),
            "{}",
            label[0]
        );
    }
}

#[test]
fn each_kind_of_pair_gets_the_verdicts_that_are_written_beside_it() {
    for (code, text) in sources("kinds") {
        let reading = alone().read(&text, &code, Wanted::Pairs);
        assert!(reading.errors.is_empty(), "{:?}", reading.errors);
        let (text, judged) = (String::from_utf8(text).unwrap(), judge(&reading));
        let expected: Vec<(u32, &str)> = (1..)
            .zip(text.lines())
            .filter_map(|(line, text)| Some((line, text.split_once(" expect ")?.1)))
            .collect();
        let differs = |&(line, wanted): &(u32, &str)| {
            let found = judged.iter().find(|pair| pair.0[0] == line).map(|pair| &pair.1);
            (found.map(brief).as_deref() != Some(wanted))
                .then(|| format!("line {line}: wanted {wanted}, found {found:?}"))
        };
        let wrong: Vec<_> = expected.iter().filter_map(differs).collect();
        assert!(wrong.is_empty() && expected.len() > 5, "{:?}\n{}", code.path, wrong.join("\n"));
    }
}

#[test]
fn no_hidden_dependence_is_called_safe() {
    for (code, text) in sources("traps") {
        let judged = judge(&alone().read(&text, &code, Wanted::Pairs));
        let missed: Vec<_> = judged.iter().filter(|pair| pair.1.safe.code == 1).map(|pair| pair.0).collect();
        assert!(missed.is_empty() && judged.len() >= 10, "{:?}: {missed:?} of {}", code.path, judged.len());
    }
}

fn fortran_pair([first, second]: [&str; 2]) -> highwater_fusion::Verdicts {
    let head = "subroutine s(n, k, a, b, c, d, s, t)\nreal a(*), b(*), c(*), d(*)";
    only_pair("s.f90", &format!("{head}\ndo i = {first}\nend do\ndo i = {second}\nend do\nend\n"))
}

#[test]
fn a_refused_pair_names_the_one_step_that_would_unlock_it() {
    let pairs = [
        (["1, n; a(i) = b(i)", "1, n; c(i) = a(i+2)"], Some("shift 2")),
        (["1, n; a(i) = b(i)", "1, n; c(i) = a(n+1-i)"], Some("reverse")),
        (["1, n; a(i) = b(i)", "n, 1, -1; c(i) = a(i)"], Some("reverse")),
        (["1, n; a(i) = b(i)", "3, n; c(i) = a(i)"], Some("peel 2")),
        (["1, n; a(i) = b(i)", "0, n-1; c(i+1) = a(i+1)"], Some("shift 1")),
        (["1, n; a(i) = b(i)", "n, 1, -1; c(i) = c(i+1) + a(i)"], None),
        (["1, n; a(i) = b(i)", "2, n; c(i) = a(n)"], None),
    ];
    for (loops, unlock) in pairs {
        assert_eq!(
            fortran_pair(loops).unlock.map(|unlock| unlock.to_string()).as_deref(),
            unlock,
            "{loops:?}"
        );
    }
}

#[test]
fn a_doubt_says_what_would_settle_it() {
    let message = |loops| fortran_pair(loops).safe.message;
    assert!(message(["1, n; a(i) = 1", "1, n; b(i) = a(i+k)"]).ends_with("`k <= 0` would settle it"));
    assert!(message(["1, n; a(i*k) = 1", "1, n; b(i) = a(i*k)"]).ends_with("`k != 0` would settle it"));
    assert!(message(["1, n; a(i) = s*b(i)", "1, n; c(i) = a(i) + t"]).contains("multiply-adds"));
    assert!(!message(["1, n; a(i) = s + b(i)", "1, n; c(i) = a(i) + t"]).contains("multiply-adds"));
}

#[test]
fn advice_weighs_reuse_against_parallelism_and_registers() {
    let wide = |target, first: usize| {
        (0..6).fold(format!("1, n; {target}(i) = 0"), |sum, k| format!("{sum} + 0.{}*a(i+{k})", first + k))
    };
    let (left, right) = (wide("c", 11), wide("d", 21));
    let pairs = [
        (["1, n; a(i) = b(i)", "1, n; c(i) = a(i)"], 1, "reuse"),
        (["1, n; s = s + a(i)", "1, n; t = t + a(i)*a(i)"], 1, "reuse"),
        (["1, n; a(i) = b(i)", "1, n; c(i) = d(i)"], 0, "no-reuse"),
        (["1, n; a(i) = b(i)", "1, n; c(i) = b(i+n+9)"], 0, "no-reuse"),
        ([&left, &right], 0, "register-pressure"),
        (["1, n; a(i) = b(i)", "1, n; c(i) = a(i+k)"], 0, "not-safe"),
        (["2, n; a(i) = b(i)", "2, n; c(i) = a(i-1)"], -1, "loses-parallelism"),
        (["1, n; a(i) = b(i)", "1, n; s = s + a(i)"], -1, "loses-parallelism"),
        (["1, n; a(i) = b(i)", "1, n; c(i) = exp(a(i))"], -1, "loses-vectorisation"),
        (["1, n; a(i) = b(i)", "1, n; c(i) = a(i+1)"], -1, "not-safe"),
    ];
    for (loops, code, reason) in pairs {
        let advice = fortran_pair(loops).advice;
        assert_eq!((advice.code, advice.reason.word()), (code, reason), "{loops:?}");
    }
    // Twelve constants, and six elements that are loaded once for both sums.
    assert!(
        fortran_pair([&left, &right])
            .advice
            .message
            .contains("may need 24 floating-point registers of 16, where the two need 12 and 12")
    );
}
