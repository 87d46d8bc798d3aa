//! Carries out plans on a file's text. Every byte that a plan does not touch stays as it is.

mod c;
mod columns;
mod fortran;
mod window;

use highwater_fusion::Plan;
use highwater_fusion::ir::{Name, Routine, Span, StatementId};

use super::{Code, Language, Library, ReadRoutine};
use window::{Form, Window};

/// One fusion to carry out.
pub struct Fusion<'a> {
    /// The routine, as read from the very text that is edited.
    pub routine: &'a ReadRoutine,
    /// The edit.
    pub plan: Plan,
    /// Comments to put above the fused loop.
    pub heading: Vec<String>,
    /// A comment to put between the two bodies.
    pub seam: Option<String>,
}

/// Where the parts of a loop stand.
#[derive(Clone)]
pub enum LoopText {
    Fortran(DoLoop),
    C(CLoop),
}

#[derive(Clone)]
pub struct DoLoop {
    /// The DO statement.
    pub header: Span,
    /// Its construct name with the colon, and the label after DO. Each is empty where it would stand, if there is none.
    pub name: Span,
    pub label: Span,
    pub name_text: Option<Span>,
    pub end_label: Option<u32>,
    /// Its last statement, if that does nothing and ends no inner loop.
    pub end: Option<Span>,
}

#[derive(Clone)]
pub struct CLoop {
    /// From the keyword to the closing parenthesis.
    pub header: Span,
    pub initialiser: Option<Span>,
    pub step: Option<Span>,
    pub body: Span,
    pub braces: Option<[Span; 2]>,
    /// The names that its body's own block declares.
    pub declared: Vec<Name>,
}

impl Fusion<'_> {
    /// From the first loop's start to the second's end.
    pub fn span(&self) -> Span {
        self.source()[self.plan.first].span.to(self.source()[self.plan.second].span)
    }

    fn source(&self) -> &Routine {
        self.routine.analysis.routine()
    }

    /// The statements between the loops in the order of the text, each with whether it goes before them.
    fn moved(&self) -> Vec<(Span, bool)> {
        let spans = |ids: &[StatementId], goes_before| {
            ids.iter().map(|&id| (self.source()[id].span, goes_before)).collect::<Vec<_>>()
        };
        let mut moved = [spans(&self.plan.before, true), spans(&self.plan.after, false)].concat();
        moved.sort_unstable();
        moved
    }
}

impl Library {
    /// The text with some of the fusions done, and which. Of two that share a line, only the first is done.
    /// They must be in the order of the text.
    pub fn rewrite(&self, text: &[u8], code: &Code, fusions: &[Fusion]) -> (Vec<u8>, Vec<usize>) {
        let form = match code.language {
            Language::C | Language::Header => Form::C,
            _ => super::fortran::fixed_width(text, code, self).map_or(Form::Free, Form::Fixed),
        };
        let (mut output, mut copied, mut done) = (Vec::with_capacity(text.len()), 0, Vec::new());
        for (number, fusion) in fusions.iter().enumerate() {
            let mut window = Window::around(text, fusion.span(), form);
            let lines = window.original();
            if lines.start < copied {
                continue;
            }
            match [fusion.plan.first, fusion.plan.second].map(|id| fusion.routine.loops.get(&id)) {
                [Some(LoopText::Fortran(first)), Some(LoopText::Fortran(second))] => {
                    fortran::fuse(&mut window, fusion, first, second)
                }
                [Some(LoopText::C(first)), Some(LoopText::C(second))] => {
                    c::fuse(&mut window, fusion, first, second)
                }
                _ => continue,
            }
            output.extend_from_slice(&text[copied..lines.start]);
            output.extend(window.into_bytes());
            copied = lines.end;
            done.push(number);
        }
        output.extend_from_slice(&text[copied..]);
        (output, done)
    }
}
