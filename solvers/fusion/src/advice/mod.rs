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
        if safe.code < 0 {
            return Verdict::new(-1, Reason::NotSafe, "fusion is not safe");
        }
        let (_, bodies) = self.objections();
        if let Some(loss) = self.loss(&bodies, safe.code == 1) {
            return loss;
        }
        let reused = self.reused_arrays(&bodies);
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
        match safe.code {
            1 => Verdict::new(1, Reason::Reuse, gain),
            _ => Verdict::new(0, Reason::NotSafe, format!("{gain}, but fusion is not known to be safe")),
        }
    }
}

fn quoted(names: &[String]) -> String {
    names.iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}
