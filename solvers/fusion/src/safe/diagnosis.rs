//! Says whether a conflict is sure or only possible, and puts it into words.

use super::body::{Body, Use};
use super::conflicts::{Conflict, Reordering};
use crate::algebra::{Answer, Atom, Fact, Poly};
use crate::dependence::Question;
use crate::ir::{Language, Operator, Storage};
use crate::trace::{Access, ContextKind, Event, Manner, Nature, Origin, Part, Root};
use crate::{Reason, Verdict};

impl Reordering<'_, '_> {
    /// The first conflict that is sure, or else the one whose doubt ranks first, if that is before `known`.
    pub fn gravest(&self, mut known: Option<Verdict>) -> Option<Verdict> {
        for candidate in self.candidates() {
            let outranks = |reason| known.as_ref().is_none_or(|known| reason < known.reason);
            let plain = self.plain_doubt(&candidate);
            if plain.as_ref().is_some_and(|doubt| !outranks(doubt.0)) || !self.stands(&candidate) {
                continue;
            }
            let (code, reason, detail) = match plain {
                Some((reason, detail)) => (0, reason, detail.to_owned()),
                None => self.diagnose(&candidate),
            };
            if code < 0 || outranks(reason) {
                let [a, b] =
                    [candidate.earlier, candidate.later].map(|found| describe(self.question, found.access));
                known = Some(Verdict::new(code, reason, format!("{a}, and {b}; {detail}")));
            }
            if code < 0 {
                break;
            }
        }
        known
    }

    /// Why a conflict cannot be sure, whatever its subscripts are.
    fn plain_doubt(&self, conflict: &Conflict) -> Option<(Reason, &'static str)> {
        let (a, b, question) = (conflict.earlier.access, conflict.later.access, self.question);
        let is_exact =
            question.is_same_object(a, b) && conflict.equations.is_exact && a.is_certain && b.is_certain;
        if is_exact {
            let Root::Variable(id) = a.location.root else { return None };
            let (variable, is_last_value) =
                (&question.routine[id], a.is_write && b.is_write && a.location.parts.is_empty());
            let reason = variable
                .doubt
                .as_ref()
                .map(|doubt| doubt.reason)
                .or(variable.has_unseen_uses.then_some(Reason::ConditionalCompilation));
            return reason
                .filter(|_| is_last_value)
                .map(|reason| (reason, "text that is not seen may read its last value"));
        }
        Some(match (question.routine.language, stream_of(a, b)) {
            _ if self.earlier.is_by_unknown_call(a) || self.later.is_by_unknown_call(b) => {
                (Reason::UnknownCall, "the callee's one definition, in the paths given, would settle it")
            }
            (_, Some(reason)) => (reason, "their order may matter, and would change"),
            _ if question.is_same_object(a, b)
                && [a, b].iter().any(|access| matches!(access.manner, Manner::Call(_))) =>
            {
                (Reason::CallEffects, "which part the call reaches, and when, is not known")
            }
            _ if question.is_same_object(a, b) => (Reason::MayAlias, "the parts may overlap"),
            (Language::C, _) => (Reason::MayAlias, "they may overlap, which `restrict` would rule out"),
            (Language::Fortran, _) => {
                (Reason::MayAlias, "they may share storage, through a POINTER, TARGET, EQUIVALENCE or COMMON")
            }
        })
    }

    /// -1 if some trip counts make the conflict happen, and 0 if that is not known.
    fn diagnose(&self, conflict: &Conflict) -> (i8, Reason, String) {
        let (a, b, question) = (conflict.earlier.access, conflict.later.access, self.question);
        let doubt = |reason, detail: &str| (0, reason, detail.to_owned());
        if let Err((reason, detail)) = self.confirm(conflict) {
            return doubt(reason, &detail);
        }
        let is_scalar = a.location.subscripts().next().is_none();
        let folds =
            a.fold.as_ref().zip(b.fold.as_ref()).filter(|(one, other)| one.operator == other.operator);
        let is_real = question.trace.memory.regions[a.region].ty.is_real();
        let (reason, detail) = match (stream_of(a, b), folds) {
            (Some(reason), _) => (reason, "fusion would interleave them"),
            (_, Some(_)) if !is_real => {
                return doubt(
                    Reason::SumMayOverflow,
                    "in another order it might overflow, which an unsigned type would allow",
                );
            }
            (_, Some((fold, _))) if matches!(fold.operator, Operator::Minimum | Operator::Maximum) => {
                return doubt(
                    Reason::RealReduction,
                    "another order changes the result only if a NaN or a negative zero occurs",
                );
            }
            (_, Some(_)) => {
                (Reason::RealReduction, "fusion would reorder the terms, and so change the rounding")
            }
            _ if self.may_be_work_array(conflict) => {
                return doubt(
                    Reason::WorkArray,
                    "it may be scratch space, but not every read is shown to follow a write of the same iteration",
                );
            }
            _ if is_scalar && a.is_write && b.is_write => {
                (Reason::LastValue, "fusion would change which write comes last")
            }
            _ if is_scalar => {
                (Reason::ScalarDependence, "fusion would run the second before the first has finished")
            }
            _ => (
                Reason::BackwardDependence,
                "an element is reached in a later iteration of the first loop than of the second",
            ),
        };
        (-1, reason, detail.to_owned())
    }

    /// Whether the conflict hangs on nothing but the trip counts and the data.
    fn confirm(&self, Conflict { earlier, later, equations }: &Conflict) -> Result<(), (Reason, String)> {
        let (a, b, question) = (earlier.access, later.access, self.question);
        let (trace, atoms) = (question.trace, &question.trace.atoms);
        let leaves = |found: Vec<Atom>| {
            let mut leaves = atoms.with_definitions(found);
            leaves.retain(|&atom| atoms[atom].definition.is_none() && atoms[atom].nature != Nature::Counter);
            leaves.sort_unstable();
            leaves
        };
        let varies = |atom: &&Atom| atoms.varies(**atom, question.first_varying);
        let inner = |is_guard: bool| {
            let contexts = [a, b].into_iter().flat_map(|access| {
                trace.contexts_from(access.context).take_while(|(id, _)| *id > question.outside)
            });
            leaves(
                contexts
                    .filter(|(_, context)| (context.kind == ContextKind::Guard) == is_guard)
                    .flat_map(|(_, context)| context.fact.atoms())
                    .collect(),
            )
        };
        let (sizes, symbols) =
            (inner(false), leaves(equations.differences.iter().flat_map(Poly::atoms).collect()));
        let is_tangled = trace.events[self.earlier.extent.to(&self.later.extent).events]
            .iter()
            .any(|(event, _)| matches!(event, Event::Tangle));
        if symbols.iter().any(|atom| varies(&atom)) {
            return Err((
                Reason::UnknownSubscript,
                "a subscript is not an affine function of the loop indices".into(),
            ));
        }
        if is_tangled || inner(true).iter().filter(varies).any(|&atom| atoms[atom].nature < Nature::Data) {
            return Err((Reason::UnknownSubscript, "in which iterations they happen is not known".into()));
        }
        // A section's own ends count as sizes too.
        let sections = [a, b]
            .into_iter()
            .flat_map(|access| access.location.atoms())
            .filter(|&atom| atoms[atom].nature == Nature::Counter);
        let sizes = [sizes, leaves(sections.collect())].concat();
        let natural = symbols.iter().map(|&symbol| Fact::Nonnegative(symbol.into()));
        if symbols.iter().all(|symbol| sizes.contains(symbol))
            && question.assuming(natural).do_hold(equations, a, b)
        {
            return Ok(());
        }
        let named: Vec<_> = symbols
            .iter()
            .filter_map(|&atom| Some((Poly::from(atom), &question.routine[atoms[atom].variable?].name)))
            .collect();
        let settles = named.iter().find_map(|(symbol, name)| {
            let zero = Fact::Zero(symbol.clone());
            let conditions = [
                ("!=", zero.negated()),
                ("<=", Fact::positive(symbol).negated()),
                (">=", Fact::Nonnegative(symbol.clone())),
                ("==", zero),
            ];
            // A condition under which the accesses never happen would settle nothing.
            let is_settled = |(_, fact): &(_, Fact)| {
                let assumed = question.assuming([fact.clone()]);
                !assumed.can_hold(equations, a, b)
                    && assumed.solve(Vec::new(), a.context, b.context) != Answer::No
            };
            conditions
                .into_iter()
                .find(is_settled)
                .map(|(relation, _)| format!("`{name} {relation} 0` would settle it"))
        });
        // Sizes aside, the symbols do not matter if they can be anything large, in either order.
        let free: Vec<Atom> = symbols.iter().copied().filter(|symbol| !sizes.contains(symbol)).collect();
        let holds_for = |direction: i64| {
            let values = (1..).zip(&free).map(|(rank, &symbol)| {
                Fact::equal(&symbol.into(), &(10_007 + direction * 211 * rank).into())
            });
            question.assuming(values).do_hold(equations, a, b)
        };
        let names: Vec<_> = named.iter().map(|(_, name)| format!("`{name}`")).collect();
        let names = if names.is_empty() { "values that are not known".to_owned() } else { names.join(", ") };
        match settles {
            None if !free.is_empty() && holds_for(1) && holds_for(-1) => Ok(()),
            _ => Err((
                Reason::SymbolicSubscript,
                settles.unwrap_or_else(|| format!("whether they meet depends on {names}")),
            )),
        }
    }

    /// Whether each iteration might fill an array before it uses it, although that was not proved.
    fn may_be_work_array(&self, conflict: &Conflict) -> bool {
        let sides = [(self.earlier, conflict.earlier), (self.later, conflict.later)];
        let is_reused = sides.iter().all(|(body, found)| {
            let atoms = self.question.trace.atoms.with_definitions(found.access.location.atoms());
            !found.access.location.parts.is_empty()
                && body.repeated.is_some_and(|repeated| !atoms.contains(&repeated.counter))
        });
        let within_one_run = Question { given: Vec::new(), ..*self.question };
        let follows_write = |(body, read): &(&Body, &Use)| {
            !read.access.is_write
                && body.earlier_writes(read).any(|write| within_one_run.may_meet(write, read.access))
        };
        let root = conflict.earlier.access.location.root;
        is_reused
            && if sides.iter().all(|(_, found)| found.access.is_write) {
                let mut uses =
                    sides.iter().flat_map(|(body, _)| body.uses().map(move |found| (*body, found)));
                matches!(root, Root::Variable(id) if self.question.routine[id].storage == Storage::Local)
                    || uses.any(|side| side.1.access.location.root == root && follows_write(&side))
            } else {
                sides.iter().any(follows_write)
            }
    }
}

/// For two accesses that are input or output, or volatile.
fn stream_of(a: &Access, b: &Access) -> Option<Reason> {
    let is_volatile = [a, b].iter().any(|access| matches!(access.location.parts[..], [Part::Field(_)]));
    (a.location.root == Root::Stream).then_some(if is_volatile { Reason::Volatile } else { Reason::IoOrder })
}

/// As in "`a` is written at line 5".
pub fn describe(question: &Question, access: &Access) -> String {
    let (line, verb) = (access.line, if access.is_write { "write" } else { "read" });
    let name = access.variable.map(|id| format!("`{}`", question.routine[id].name));
    let origins = &question.trace.memory.regions[access.region].targets.origins;
    match (&access.manner, name) {
        (Manner::Call(by), _) if origins[..] == [Origin::World] && access.is_write => {
            format!("the unknown `{by}` at line {line} might print, or change any shared variable")
        }
        (Manner::Call(by), _) if origins[..] == [Origin::World] => {
            format!("`{by}` at line {line} might read any shared variable")
        }
        (Manner::Call(by), _) if access.location.root == Root::Stream => {
            format!("`{by}` does input or output at line {line}")
        }
        (_, Some(name)) if access.location.root == Root::Stream => {
            format!("the volatile {name} is used at line {line}")
        }
        (Manner::Call(by), name) => {
            let name = name.unwrap_or_else(|| "through a pointer".into());
            if access.is_certain {
                format!("`{by}` {verb}s {name} at line {line}")
            } else {
                format!("`{by}` may {verb} {name} at line {line}")
            }
        }
        (_, name) => {
            let name = name.unwrap_or_else(|| "memory".into());
            format!("{name} is {} at line {line}", if access.is_write { "written" } else { "read" })
        }
    }
}
