//! Says whether a conflict is sure or only possible, and puts it into words.

use super::conflicts::{Conflict, Reordering};
use crate::algebra::{Atom, Fact, Poly};
use crate::dependence::Question;
use crate::ir::{Language, Operator, Storage};
use crate::trace::{Access, ContextKind, Event, Manner, Nature, Origin, Part, Root};
use crate::{Reason, Verdict};

impl Reordering<'_, '_> {
    /// -1 if some trip counts make the conflict happen, and 0 if that is not known.
    pub fn diagnose(&self, conflict: &Conflict) -> Verdict {
        let (a, b, question) = (conflict.earlier.access, conflict.later.access, self.question);
        let both = format!("{} and {}", describe(question, a), describe(question, b));
        let doubt = |reason, detail: &str| Verdict::new(0, reason, format!("{both}; {detail}"));
        let is_unknown_call = |access: &&Access| {
            question.trace.memory.regions[access.region].targets.origins[..] == [Origin::World]
        };
        if let Some(Manner::Call(callee)) = [b, a].into_iter().find(is_unknown_call).map(|call| &call.manner)
        {
            return doubt(
                Reason::UnknownCall,
                &format!("the one definition of `{callee}`, in the paths given, would settle it"),
            );
        }
        if !question.is_same_object(a, b) {
            return doubt(
                Reason::MayAlias,
                match question.routine.language {
                    Language::C => "they may overlap, which `restrict` would rule out",
                    Language::Fortran => {
                        "they may share storage, through a POINTER, TARGET, EQUIVALENCE or COMMON"
                    }
                },
            );
        }
        let is_volatile = |access: &Access| matches!(access.location.parts[..], [Part::Field(_)]);
        let stream = (a.location.root == Root::Stream)
            .then(|| if is_volatile(a) || is_volatile(b) { Reason::Volatile } else { Reason::IoOrder });
        if !(conflict.equations.is_exact && a.is_certain && b.is_certain) {
            let by_call = [a, b].iter().any(|access| matches!(access.manner, Manner::Call(_)));
            return match stream {
                Some(reason) => doubt(reason, "their order may matter, and would change"),
                None if by_call => {
                    doubt(Reason::CallEffects, "which part the call reaches, and when, is not known")
                }
                None => doubt(Reason::MayAlias, "the parts may overlap"),
            };
        }
        if let Err((reason, detail)) = self.confirm(conflict) {
            return doubt(reason, &detail);
        }
        let is_scalar = a.location.subscripts().next().is_none();
        let folds =
            a.fold.as_ref().zip(b.fold.as_ref()).filter(|(one, other)| one.operator == other.operator);
        let is_real = question.trace.memory.regions[a.region].ty.is_real();
        let (reason, detail) = match (stream, folds) {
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
        Verdict::new(-1, reason, format!("{both}; {detail}"))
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
        if is_tangled || inner(true).iter().filter(varies).any(|&atom| atoms[atom].nature != Nature::Data) {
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
            let is_settled =
                |(_, fact): &(_, Fact)| !question.assuming([fact.clone()]).can_hold(equations, a, b);
            conditions
                .into_iter()
                .find(is_settled)
                .map(|(relation, _)| format!("`{name} {relation} 0` would settle it"))
        });
        let names: Vec<_> = named.iter().map(|(_, name)| format!("`{name}`")).collect();
        let names = if names.is_empty() { "values that are not known".to_owned() } else { names.join(", ") };
        Err((
            Reason::SymbolicSubscript,
            settles.unwrap_or_else(|| format!("whether they meet depends on {names}")),
        ))
    }

    /// Whether each iteration might fill an array before it uses it, although that was not proved.
    fn may_be_work_array(&self, conflict: &Conflict) -> bool {
        let sides = [(self.earlier, conflict.earlier), (self.later, conflict.later)];
        let is_reused = sides.iter().all(|(body, found)| {
            let atoms = self.question.trace.atoms.with_definitions(found.access.location.atoms());
            !found.access.location.parts.is_empty()
                && body.repeated.is_none_or(|repeated| !atoms.contains(&repeated.counter))
        });
        let within_one_run = Question { given: Vec::new(), ..*self.question };
        let follows_write = |(body, read): &(&super::body::Body, &super::body::Use)| {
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

/// As in "`a` is written at line 5".
pub fn describe(question: &Question, access: &Access) -> String {
    let (line, verb) = (access.line, if access.is_write { "write" } else { "read" });
    let name = access.variable.map(|id| format!("`{}`", question.routine[id].name));
    let origins = &question.trace.memory.regions[access.region].targets.origins;
    match (&access.manner, name) {
        (Manner::Call(by), _) if origins[..] == [Origin::World] && access.is_write => {
            format!(
                "the unknown `{by}` at line {line} might do input or output, or change any shared variable"
            )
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
