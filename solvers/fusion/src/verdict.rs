//! What Check, Safe and Advice answer.

use std::fmt;

/// A code, with its cause.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// 1 is yes; the others are listed at each question.
    pub code: i8,
    /// The cause, for grouping.
    pub reason: Reason,
    /// The cause, with names and lines.
    pub message: String,
}

impl Verdict {
    pub(crate) fn new(code: i8, reason: Reason, message: impl Into<String>) -> Self {
        Self { code, reason, message: message.into() }
    }

    /// Check's answer where a line that was given has no loop on it.
    pub fn no_loop(line: u32, is_first: bool) -> Self {
        Self::new(if is_first { 0 } else { -2 }, Reason::NotCounted, format!("no loop starts at line {line}"))
    }

    /// Check's answer for loops that do not follow each other in one sequence.
    pub fn other_sequence(first_line: u32, second_line: u32) -> Self {
        let message = format!(
            "the loop at line {second_line} does not follow the one at line {first_line} in one sequence of statements"
        );
        Self::new(-5, Reason::OtherSequence, message)
    }
}

/// One step that would make a refused pair fusable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unlock {
    /// Offset the second loop by so many iterations.
    Shift(u64),
    /// Take so many iterations off one end of the longer loop.
    Peel(u64),
    /// Run the second loop backwards.
    Reverse,
}

impl fmt::Display for Unlock {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Shift(count) => write!(out, "shift {count}"),
            Self::Peel(count) => write!(out, "peel {count}"),
            Self::Reverse => write!(out, "reverse"),
        }
    }
}

macro_rules! reasons {
    ($($variant:ident $word:literal,)*) => {
        /// The cause of a verdict. Its word is stable, and `docs/fusion.md` explains each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Reason {
            $(#[doc = concat!("`", $word, "`")] $variant,)*
        }

        impl Reason {
            /// Its word in result files.
            pub fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }
        }
    };
}

// Of several doubts about a pair, the one that is listed first here is reported.
reasons! {
    SameIterations "same-iterations",
    NotCounted "not-counted",
    JumpOut "jump-out",
    JumpIn "jump-in",
    Cycle "cycle",
    IndexWritten "index-written",
    Macro "macro",
    NotParsed "not-parsed",
    BoundsDiffer "bounds-differ",
    StepsDiffer "steps-differ",
    BoundChanges "bound-changes",
    OtherSequence "other-sequence",
    NoDependenceReversed "no-dependence-reversed",
    BackwardDependence "backward-dependence",
    ScalarDependence "scalar-dependence",
    LastValue "last-value",
    JumpBetween "jump-between",
    StatementBetween "statement-between",
    UnknownDeclaration "unknown-declaration",
    UnknownCall "unknown-call",
    Fragment "fragment",
    ConditionalCompilation "conditional-compilation",
    Atomic "atomic",
    Unsupported "unsupported",
    IoOrder "io-order",
    Volatile "volatile",
    MayAlias "may-alias",
    CallEffects "call-effects",
    UnknownSubscript "unknown-subscript",
    SymbolicSubscript "symbolic-subscript",
    WorkArray "work-array",
    RealReduction "real-reduction",
    SumMayOverflow "sum-may-overflow",
    BoundMayChange "bound-may-change",
    Directive "directive",
    IndexClash "index-clash",
    TimeLimit "time-limit",
    Reuse "reuse",
    NoReuse "no-reuse",
    LosesParallelism "loses-parallelism",
    LosesVectorisation "loses-vectorisation",
    RegisterPressure "register-pressure",
    NotSafe "not-safe",
}
