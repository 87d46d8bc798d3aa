//! The limits that solvers keep to by themselves.

use std::time::{Duration, Instant};

/// The most memory that one table of a solver may take. Only tables that can outgrow the graph
/// are counted.
pub(crate) const TABLE_BYTES: usize = 768 << 20;

/// The moment at which a solver gives up and returns what it has.
#[derive(Clone, Copy, Debug)]
pub struct Deadline(Option<Instant>);

impl Deadline {
    /// No limit.
    pub const NEVER: Self = Self(None);

    /// `limit` from now.
    pub fn after(limit: Duration) -> Self {
        Self(Instant::now().checked_add(limit))
    }

    /// The time left, or `None` if there is no limit.
    pub fn remaining(self) -> Option<Duration> {
        self.0.map(|end| end.saturating_duration_since(Instant::now()))
    }

    pub(crate) fn extended(self, extra: Duration) -> Self {
        Self(self.0.and_then(|end| end.checked_add(extra)))
    }

    pub(crate) fn has_passed(self) -> bool {
        self.0.is_some_and(|end| Instant::now() >= end)
    }

    pub(crate) fn check(self) -> Result<(), Halt> {
        if self.has_passed() { Err(Halt::Time) } else { Ok(()) }
    }

    /// [`Deadline::check`] between passes over `items`, unless a pass is too short to matter.
    pub(crate) fn check_pass(self, items: usize) -> Result<(), Halt> {
        if items > 2000 { self.check() } else { Ok(()) }
    }

    /// [`Deadline::check`] on every 256th step of a loop whose steps cost less than the clock.
    #[inline]
    pub(crate) fn check_at(self, step: usize) -> Result<(), Halt> {
        if step % 256 == 255 { self.check() } else { Ok(()) }
    }
}

/// Why a computation stopped early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Halt {
    /// The deadline passed.
    #[error("the time limit passed")]
    Time,
    /// A table would have taken more than 768 MiB.
    #[error("a table of the solver would take more than {} MiB", TABLE_BYTES >> 20)]
    Memory,
}
