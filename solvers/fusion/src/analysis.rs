//! The questions that can be asked of a routine's loops.

use std::cell::OnceCell;

use highwater_saturation::Deadline;

use crate::couple::{Couple, Member};
use crate::ir::{Routine, StatementId};
use crate::trace::{Liveness, Trace};
use crate::{Effects, Plan, Reason, Registers, Unlock, Verdict, check};

/// A routine, and what has been worked out about it. The first question pays for that.
pub struct Analysis {
    routine: Routine,
    known: OnceCell<Known>,
}

struct Known {
    trace: Trace,
    liveness: Liveness,
    sequences: Vec<Vec<StatementId>>,
    /// By statement: its sequence, and its place there.
    places: Vec<(usize, usize)>,
}

/// All the answers about a pair.
#[derive(Clone, Debug)]
pub struct Verdicts {
    /// See [`Analysis::check`].
    pub check: Verdict,
    /// See [`Analysis::safe`].
    pub safe: Verdict,
    /// See [`Analysis::advice`].
    pub advice: Verdict,
    /// What would make a refused pair fusable.
    pub unlock: Option<Unlock>,
    /// The arrays that both loops use, in order of name.
    pub shared_arrays: Vec<String>,
}

impl Verdicts {
    /// Why the pair is not fused, or else why it should be: the cause of the first answer that is not 1.
    pub fn reason(&self) -> Reason {
        [&self.check, &self.safe].into_iter().find(|verdict| verdict.code != 1).unwrap_or(&self.advice).reason
    }

    /// The answers about a pair that fails Check.
    pub fn refused(check: Verdict) -> Self {
        let refusal = Verdict::new(-1, check.reason, "Check is not 1");
        Self { check, safe: refusal.clone(), advice: refusal, unlock: None, shared_arrays: Vec::new() }
    }
}

impl Analysis {
    /// Takes a finished routine.
    pub fn new(mut routine: Routine) -> Self {
        routine.mentions.sort_by_key(|mention| mention.span);
        Self { routine, known: OnceCell::new() }
    }

    /// The routine.
    pub fn routine(&self) -> &Routine {
        &self.routine
    }

    /// Whether the loops can be fused at all.
    ///
    /// | code | meaning |
    /// |---|---|
    /// | 1 | both are counted loops over the same values in the same order |
    /// | 0, -2 | the first, or the second, is not a counted loop |
    /// | -1, -3 | the first, or the second, holds what fusion cannot carry |
    /// | -4 | bounds or steps differ |
    /// | -5 | the second does not follow the first in one sequence |
    pub fn check(&self, first: StatementId, second: StatementId) -> Verdict {
        self.checked(first, second).map_or_else(|refusal| refusal, |couple| couple.check_verdict())
    }

    /// 1 if fusion is proved to keep every result, -1 if it breaks a dependence or Check fails, and 0 if
    /// something is unknown.
    pub fn safe(&self, first: StatementId, second: StatementId) -> Verdict {
        self.checked(first, second)
            .map_or_else(|refusal| Verdicts::refused(refusal).safe, |couple| couple.safe())
    }

    /// 1 if fusion should pay, -1 if it is unsafe or costs parallelism, and otherwise 0.
    pub fn advice(
        &self,
        first: StatementId,
        second: StatementId,
        registers: Registers,
        deadline: Deadline,
    ) -> Verdict {
        self.verdicts(first, second, registers, deadline).advice
    }

    /// All three at once. The deadline bounds the search for the fused body's register saturation.
    pub fn verdicts(
        &self,
        first: StatementId,
        second: StatementId,
        registers: Registers,
        deadline: Deadline,
    ) -> Verdicts {
        let mut couple = match self.couple(first, second) {
            Ok(couple) => couple,
            Err(refusal) => return Verdicts::refused(refusal),
        };
        let shared_arrays = couple.shared_arrays();
        if let Err(refusal) = couple.compare_iterations() {
            let unlock = (refusal.reason != Reason::BoundChanges).then(|| couple.unlock()).flatten();
            return Verdicts { unlock, shared_arrays, ..Verdicts::refused(refusal) };
        }
        let safe = couple.safe();
        let unlock = (safe.reason == Reason::BackwardDependence).then(|| couple.unlock()).flatten();
        let advice = couple.advice(&safe, registers, deadline);
        Verdicts { check: couple.check_verdict(), safe, advice, unlock, shared_arrays }
    }

    /// The edit that fuses the loops, whether or not that is safe. It needs Check to be 1.
    pub fn plan(&self, first: StatementId, second: StatementId) -> Result<Plan, Verdict> {
        self.checked(first, second)?.plan()
    }

    /// What a call of the routine does.
    pub fn effects(&self) -> Effects {
        Effects::of(&self.routine, &self.known().trace)
    }

    fn known(&self) -> &Known {
        self.known.get_or_init(|| {
            let trace = Trace::new(&self.routine);
            let sequences: Vec<_> =
                self.routine.sequences().into_iter().map(|(sequence, _)| sequence.to_vec()).collect();
            let mut places = vec![(usize::MAX, 0); self.routine.statements.len()];
            for (number, sequence) in sequences.iter().enumerate() {
                sequence.iter().enumerate().for_each(|(at, id)| places[id.index()] = (number, at));
            }
            Known { liveness: Liveness::new(&self.routine, &trace), trace, sequences, places }
        })
    }

    fn checked(&self, first: StatementId, second: StatementId) -> Result<Couple<'_>, Verdict> {
        let mut couple = self.couple(first, second)?;
        couple.compare_iterations().map(|()| couple)
    }

    fn couple(&self, first: StatementId, second: StatementId) -> Result<Couple<'_>, Verdict> {
        let (routine, Known { trace, liveness, sequences, places }) = (&self.routine, self.known());
        let member = |id: StatementId, not_counted: i8| {
            let message = || format!("the loop at line {} is not a counted loop", routine[id].line);
            let member = Member::new(routine, trace, id)
                .ok_or_else(|| Verdict::new(not_counted, Reason::NotCounted, message()))?;
            match check::obstacle(routine, trace, &member, not_counted == 0) {
                Some((reason, message)) => Err(Verdict::new(not_counted - 1, reason, message)),
                None => Ok(member),
            }
        };
        let (first, second) = (member(first, 0)?, member(second, -2)?);
        let ((sequence, start), (other, end)) = (places[first.id.index()], places[second.id.index()]);
        if sequence != other || end <= start {
            return Err(Verdict::other_sequence(first.line, second.line));
        }
        let (above, between) = (&sequences[sequence][..start], &sequences[sequence][start + 1..end]);
        Ok(Couple {
            routine,
            trace,
            liveness,
            first,
            second,
            above,
            between,
            equalities: Vec::new(),
            doubt: None,
            bodies: OnceCell::new(),
        })
    }
}

impl Couple<'_> {
    fn check_verdict(&self) -> Verdict {
        Verdict::new(1, Reason::SameIterations, format!("both loops count `{}`", self.first.header.spelling))
    }
}
