//! What Apply must do to the text, in terms of any language.

use crate::couple::Couple;
use crate::ir::{Name, Span, StatementId};
use crate::{Reason, Verdict};

/// The edit that fuses two loops: the second body goes to the end of the first, and the second header goes.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The loop that stays.
    pub first: StatementId,
    /// The loop whose body moves.
    pub second: StatementId,
    /// The statements between the loops that go before the first.
    pub before: Vec<StatementId>,
    /// Those that go after the second.
    pub after: Vec<StatementId>,
    /// Names in the second body, and what each becomes.
    pub renames: Vec<(Span, Name)>,
    /// The first index.
    pub kept_index: Name,
    /// The second.
    pub dropped_index: Name,
    /// What gives the second index its value.
    pub handover: Handover,
}

/// How the second index is kept up, where renaming is not enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Handover {
    /// It is not needed.
    Nothing,
    /// It is assigned the first index after the loop, since it is read later.
    AfterLoop,
    /// It is assigned the first index before the second body.
    AtSeam,
    /// Both of those.
    AtSeamAndAfterLoop,
    /// It is declared before the second body, with the first index's value. Only in C.
    Declare,
    /// It is started before the loop, and stepped with the first index. Only in C.
    Alongside,
}

impl Couple<'_> {
    pub fn plan(&self) -> Result<Plan, Verdict> {
        let change = self.index_change().map_err(|message| Verdict::new(0, Reason::IndexClash, message))?;
        let moves = self.moves();
        if let Some(stuck) = moves.stuck {
            return Err(stuck);
        }
        let names =
            [self.first.header, self.second.header].map(|header| self.routine[header.index].name.clone());
        let mut renames: Vec<(Span, Name)> = Vec::new();
        for used in self.mentions(self.second.body_span()) {
            let side = (0..2).find(|&side| change.renames[side] && used.name == names[side]);
            // A macro may use one argument several times.
            renames.extend(
                side.map(|side| (used.span, names[1 - side].clone()))
                    .filter(|new| renames.last() != Some(new)),
            );
        }
        let [kept_index, dropped_index] = names;
        let (first, second) = (self.first.id, self.second.id);
        Ok(Plan {
            first,
            second,
            before: moves.before,
            after: moves.after,
            renames,
            kept_index,
            dropped_index,
            handover: change.handover,
        })
    }
}
