//! OpenMP, OpenACC and compilers' own directives.

use highwater_fusion::ir::{Directive, Language, StatementKind};

/// Takes a `#pragma`'s words, or a Fortran directive from its sentinel on.
pub fn directive(text: &str, language: Language) -> StatementKind {
    let words: Vec<&str> = text
        .split(|character: char| !character.is_ascii_alphanumeric() && character != '_')
        .filter(|word| !word.is_empty())
        .collect();
    let is_standalone = |word: &str| {
        word.starts_with("end") || ["barrier", "flush", "taskwait", "update", "wait"].contains(&word)
    };
    let (governs_next, is_self_contained) = match words[..] {
        // They mark a region for other tools, or switch warnings.
        ["scop" | "endscop" | "region" | "endregion" | "message" | "warning", ..] | [_, "diagnostic", ..] => {
            return StatementKind::Empty;
        }
        ["omp" | "acc", "threadprivate" | "routine" | "declare", ..] => return StatementKind::Empty,
        ["omp", "parallel", "do" | "for", ..] | ["omp", "simd", ..] | ["acc", "loop", "seq"] => (true, true),
        ["omp", "end", "parallel", "do", ..] | ["omp", "end", "simd"] => (false, true),
        ["omp" | "acc", word, ..] if is_standalone(word) => (false, false),
        // In Fortran a region has an END, and holds both loops or neither unless that stands between them.
        ["omp" | "acc", "parallel" | "data" | "kernels" | "master" | "single" | "critical", ..]
            if language == Language::Fortran =>
        {
            (words.contains(&"do") || words.contains(&"loop") || text.trim_end().ends_with('&'), false)
        }
        ["omp" | "acc" | "cuf" | "STDC", ..] => (true, false),
        _ => (true, true),
    };
    let shown: String = text.split_whitespace().take(4).collect::<Vec<_>>().join(" ");
    StatementKind::Directive(Directive { text: shown.into(), governs_next, is_self_contained })
}
