//! The front ends and the analysis together: source text in, verdicts and edits out.

mod context;
mod edits;
mod robustness;
mod support;
mod verdicts;
