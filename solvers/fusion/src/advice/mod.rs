//! Advice: whether fusion should pay.

mod parallel;
mod pressure;
mod reuse;

use highwater_saturation::Deadline;

use crate::couple::Couple;
use crate::{Reason, Verdict};
pub use pressure::Registers;

impl Couple<'_> {
    pub fn advice(&self, safe: &Verdict, registers: Registers, deadline: Deadline) -> Verdict {
        match safe.code {
            ..0 => return Verdict::new(-1, Reason::NotSafe, "fusion is not safe"),
            0 => return Verdict::new(0, Reason::NotSafe, "fusion is not known to be safe"),
            _ => {}
        }
        if let Some(loss) = self.loss() {
            return loss;
        }
        let reused = self.reused_arrays();
        if reused.is_empty() {
            return Verdict::new(
                0,
                Reason::NoReuse,
                "the loops use no element close together in time, so only loop overhead is saved",
            );
        }
        let gain = format!("{} would be used again while still in registers or cache", quoted(&reused));
        if let Some(Verdict { code, reason, message }) = self.pressure_objection(registers, deadline) {
            return Verdict::new(code, reason, format!("{gain}, but {message}"));
        }
        Verdict::new(1, Reason::Reuse, gain)
    }
}

fn quoted(names: &[String]) -> String {
    names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}
