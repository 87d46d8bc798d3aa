//! How the second loop's index gives way to the first's.

use crate::couple::Couple;
use crate::ir::{Language, Mention, Span, Storage, VariableId};
use crate::plan::Handover;
use crate::trace::{Access, Extent, Manner, Position, Root};

use super::body::Body;

/// The second index's fate.
pub struct IndexChange {
    pub handover: Handover,
    /// Whether the second body's mentions of each index take the other's name.
    pub renames: [bool; 2],
}

impl Couple<'_> {
    /// An error says why the text cannot be made to mean the same.
    pub fn index_change(&self) -> Result<IndexChange, String> {
        let [kept, dropped] = [self.first.header, self.second.header].map(|header| header.index);
        let [kept_name, dropped_name] = [kept, dropped].map(|id| &self.routine[id].name);
        if kept == dropped {
            return Ok(IndexChange { handover: Handover::Nothing, renames: [false; 2] });
        }
        let mentions = self.mentions(self.second.body_span());
        let [namesakes, own] = [kept_name, dropped_name]
            .map(|name| mentions.iter().filter(|used| used.name == *name).collect::<Vec<_>>());
        let is_outer = |used: &&Mention| {
            used.variable != Some(dropped) && !self.is_declared_in(self.second.body_span(), used)
        };
        if namesakes.iter().any(|used| is_outer(used) && used.variable != Some(kept)) {
            return Err(format!(
                "the second body names another `{kept_name}`, which the first loop's index would hide"
            ));
        }
        let is_read_later =
            !self.second.header.declares_index && self.is_live(dropped, self.extent().accesses.end);
        let sets_kept =
            self.accesses_to(kept, &self.second.trace.body.accesses).any(|access| access.is_write);
        let has_hidden_use = |id| {
            self.accesses_to(id, &self.second.trace.body.accesses).any(|access| self.is_hidden(access, id))
        };
        let swaps = kept_name != dropped_name
            && (sets_kept || namesakes.iter().any(|used| used.variable != Some(kept)));
        let can_rename = self.routine[kept].declared_type == self.routine[dropped].declared_type
            && !has_hidden_use(dropped)
            && mentions.iter().all(|used| used.variable != Some(dropped) || used.name == *dropped_name)
            && (kept_name == dropped_name || own.iter().all(|used| used.is_editable))
            && (!is_read_later || !self.first.header.declares_index && self.second.source.can_be_followed);
        let can_swap = || {
            let first_needs = self.reads_from_before(dropped, self.first.trace.body.clone());
            let second_needs = self.reads_from_before(kept, self.second.trace.body.clone());
            let is_lost = sets_kept
                && (self.second.header.declares_index || self.is_live(kept, self.extent().accesses.end));
            let is_stuck = namesakes.iter().any(|used| !used.is_editable)
                || own.iter().any(is_outer)
                || has_hidden_use(kept);
            !(is_stuck || first_needs || second_needs || is_lost)
                && (sets_kept || namesakes.iter().all(|used| used.variable != Some(kept)))
        };
        if can_rename && (!swaps || can_swap()) {
            let handover = if is_read_later { Handover::AfterLoop } else { Handover::Nothing };
            return Ok(IndexChange { handover, renames: [swaps, kept_name != dropped_name] });
        }
        let first_uses = self.accesses_to(dropped, &self.first.trace.body.accesses).next().is_some();
        let handover = match (self.first.header.declares_index, self.second.header.declares_index) {
            _ if kept_name == dropped_name || sets_kept || first_uses => None,
            (_, true) => (self.routine.language == Language::C && self.second.header.is_written)
                .then_some(Handover::Declare),
            _ if !is_read_later => Some(Handover::AtSeam),
            (false, _) if self.second.source.can_be_followed => Some(Handover::AtSeamAndAfterLoop),
            _ => self.can_run_alongside().then_some(Handover::Alongside),
        };
        let clash = || {
            format!(
                "the index `{dropped_name}` can be neither renamed to `{kept_name}` nor kept beside it; one index for both loops would settle it"
            )
        };
        Ok(IndexChange { handover: handover.ok_or_else(clash)?, renames: [false; 2] })
    }

    /// The accesses that may reach a scalar.
    fn accesses_to(
        &self,
        id: VariableId,
        among: &std::ops::Range<Position>,
    ) -> impl Iterator<Item = &Access> {
        self.trace.accesses[among.clone()]
            .iter()
            .filter(move |access| self.trace.memory.scalars[access.region].contains(&id))
    }

    /// Whether it reaches the variable without naming it.
    fn is_hidden(&self, access: &Access, id: VariableId) -> bool {
        let is_shared = matches!(self.routine[id].storage, Storage::Shared(_));
        access.location.root != Root::Variable(id)
            || access.manner == Manner::ThroughPointer
            || is_shared && matches!(access.manner, Manner::Call(_))
    }

    fn reads_from_before(&self, id: VariableId, extent: Extent) -> bool {
        let reaches = |access: &Access| self.trace.memory.scalars[access.region].contains(&id);
        Body::new(self.trace, extent, None, reaches).uses().any(|found| !found.access.is_write)
    }

    /// Whether a name belongs to a block inside some text, and so means nothing around it.
    pub fn is_declared_in(&self, text: Span, used: &Mention) -> bool {
        let declared_at = used.variable.and_then(|id| self.routine[id].declared_at);
        declared_at.is_some_and(|at| text.range().contains(&(at as usize)))
    }

    /// Whether the second header's start and step can join the first's. They must depend on nothing.
    fn can_run_alongside(&self) -> bool {
        let is_constant =
            self.second.header.start.as_constant().and(self.second.header.step.as_constant()).is_some();
        self.routine.language == Language::C
            && is_constant
            && self.first.header.is_written
            && self.second.header.is_written
            && !self.is_jump_target(self.first.id)
    }
}
