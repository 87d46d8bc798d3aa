//! Finds the location of a place, and records reads and writes of it.

use super::atoms::Key;
use super::memory::{Region, View};
use super::state::Slot;
use super::{Access, Atoms, Event, Location, Manner, Nature, Origin, Part, RegionId, Root, Walker};
use crate::algebra::{Atom, Fact, Poly};
use crate::ir::{Base, Expr, Language, Name, Outside, Place, Range, Step, Touch, Type, VariableId};

/// What a pointer with this value reaches by these parts.
pub(super) fn locate(atoms: &Atoms, pointer: &Poly, mut parts: Vec<Part>) -> Location {
    let mut bases = pointer.atoms().filter(|&atom| atoms[atom].ty == Type::Pointer);
    let unknown = Location { root: Root::Unknown, parts: Vec::new() };
    let (Some(base), None) = (bases.next(), bases.next()) else { return unknown };
    let (factor, offset) = pointer.divide_by(base);
    match (factor.as_constant(), parts.first_mut()) {
        (Some(1), Some(Part::At(subscript))) => *subscript = offset + &*subscript,
        (Some(1), Some(Part::Somewhere)) => {}
        (Some(1), _) if offset.as_constant() == Some(0) => {}
        _ => return unknown,
    }
    match &atoms[base].view {
        Some(view) => view.select(parts),
        None => Location { root: Root::Pointee(base), parts },
    }
}

impl Walker<'_> {
    pub(super) fn location(&mut self, place: &Place) -> Location {
        self.location_with(place, |walker, _, range| walker.any_subscript_of(range))
    }

    fn location_with(
        &mut self,
        place: &Place,
        mut section: impl FnMut(&mut Self, usize, &Range) -> Poly,
    ) -> Location {
        let (root, pointer) = match &place.base {
            Base::Variable(id) => {
                if let Some(doubt) = &self.routine[*id].doubt {
                    self.note(Event::Doubt(doubt.clone()));
                }
                (Root::Variable(*id), None)
            }
            Base::Pointee(pointer) => (Root::Unknown, Some(self.value(pointer))),
        };
        let parts = place.steps.iter().enumerate().map(|(at, step)| match step {
            Step::At(subscript) => Part::At(self.value(subscript)),
            Step::Range(range) => Part::At(section(self, at, range)),
            Step::Field(name) => Part::Field(name.clone()),
            Step::Somewhere => Part::Somewhere,
            Step::Shape => Part::Shape,
        });
        let parts = parts.collect();
        match pointer {
            Some(pointer) => locate(&self.trace.atoms, &pointer, parts),
            None => Location { root, parts },
        }
    }

    /// From, to and stride.
    fn range(&mut self, range: &Range) -> (Option<Poly>, Option<Poly>, Poly) {
        let [from, to, stride] =
            [&range.from, &range.to, &range.stride].map(|end| Some(self.value(end.as_ref()?)));
        (from, to, stride.unwrap_or(1.into()))
    }

    fn any_subscript_of(&mut self, range: &Range) -> Poly {
        let (from, to, stride) = self.range(range);
        let Some(stride) = stride.as_constant().filter(|stride| from.is_some() || *stride == 1) else {
            return self.opaque(Type::INTEGER);
        };
        let counter = self.trace.atoms.fresh(Nature::Counter, Type::INTEGER, None);
        let subscript = Poly::from(counter) * &stride.into() + &from.clone().unwrap_or_default();
        let has_started = from.map(|_| Fact::Nonnegative(counter.into()));
        let has_not_ended = to.map(|to| Fact::Nonnegative((to - &subscript) * &stride.signum().into()));
        self.trace.atoms.define(counter, Fact::All(has_started.into_iter().chain(has_not_ended).collect()));
        subscript
    }

    pub(super) fn address(&mut self, place: &Place) -> Poly {
        let (mut open, mut is_known) = (Vec::new(), true);
        let mut location = self.location_with(place, |walker, at, range| {
            let (from, _, stride) = walker.range(range);
            is_known &= from.is_some();
            open.push((at, stride.clone()));
            from.unwrap_or_default() - &stride
        });
        // Behind another view, the parts are not the place's steps.
        let is_direct = matches!(place.base, Base::Variable(_));
        let mut open: Vec<_> = open.into_iter().map(Some).collect();
        let mut offset = Poly::default();
        if self.routine.language == Language::C {
            match (location.root, &mut location.parts[..]) {
                (Root::Pointee(base), [Part::At(subscript)]) => return Poly::from(base) + &*subscript,
                // Programs run such a pointer across the ends of rows, so it is not kept to its own.
                (_, [.., Part::At(_), Part::At(_)]) => is_known = false,
                (_, [before @ .., Part::At(subscript)]) => {
                    offset = std::mem::take(subscript);
                    open.push(Some((before.len(), 1.into())));
                }
                _ => open.push(None),
            }
        } else {
            is_known &= is_direct || open.is_empty();
        }
        if !is_known || !location.is_exact() {
            return self.opaque(Type::Pointer);
        }
        self.trace.atoms.derive(Key::Address(View { location, open }), Type::Pointer, |_| None) + &offset
    }

    fn region(&mut self, place: &Place) -> RegionId {
        let field = place
            .steps
            .iter()
            .rev()
            .find_map(|step| if let Step::Field(name) = step { Some(name) } else { None });
        let is_overlaid = place.steps.contains(&Step::Somewhere) && field.is_some();
        match place.base {
            Base::Variable(id) if field.is_none() && place.ty == self.routine[id].ty => id.index(),
            _ => {
                let targets = self.trace.memory.origins.of_place(place);
                let ty = if is_overlaid { Type::Other } else { place.ty };
                self.trace.memory.intern(self.routine, Region { targets, ty, field: field.cloned() })
            }
        }
    }

    /// The scalar that a location is.
    pub(super) fn scalar(&self, location: &Location) -> Option<VariableId> {
        match location.root {
            Root::Variable(id) if location.parts.is_empty() && !self.routine[id].has_parts => Some(id),
            _ => None,
        }
    }

    fn record(
        &mut self,
        location: Location,
        region: RegionId,
        is_write: bool,
        manner: Manner,
    ) -> &mut Access {
        let defined_at = self.scalar(&location).map_or(0, |scalar| self.trace.state.get(scalar).defined_at);
        if is_write {
            self.clobber(&[region]);
        }
        self.trace.accesses.push_mut(Access {
            location,
            region,
            is_write,
            is_certain: true,
            manner,
            context: self.context,
            line: self.line,
            variable: None,
            defined_at,
            fold: None,
            stored: None,
        })
    }

    fn record_place(
        &mut self,
        place: &Place,
        location: Location,
        is_write: bool,
        manner: Manner,
    ) -> &mut Access {
        if place.is_volatile {
            self.record_stream(Part::Field("volatile".into()), Manner::Direct).variable =
                place.first_variable();
        }
        let is_indirect = manner == Manner::Direct && matches!(place.base, Base::Pointee(_));
        let region = self.region(place);
        let access = self.record(
            location,
            region,
            is_write,
            if is_indirect { Manner::ThroughPointer } else { manner },
        );
        access.variable = place.first_variable();
        access
    }

    fn record_outside(
        &mut self,
        location: Location,
        origin: Origin,
        ty: Type,
        is_write: bool,
        manner: Manner,
    ) -> &mut Access {
        let region =
            self.trace.memory.intern(self.routine, Region { targets: origin.into(), ty, field: None });
        self.record(location, region, is_write, manner)
    }

    fn record_stream(&mut self, unit: Part, manner: Manner) -> &mut Access {
        self.record_outside(
            Location { root: Root::Stream, parts: vec![unit] },
            Origin::Stream,
            Type::Other,
            true,
            manner,
        )
    }

    pub(super) fn read(&mut self, place: &Place, location: Location) -> Poly {
        let known = self.scalar(&location).map(|scalar| self.trace.state.get(scalar).value.clone());
        let is_worth_naming = self.trace.atoms.keeps_values && known.is_none() && !place.ty.is_real();
        let key = (is_worth_naming && location.is_exact()).then(|| location.clone());
        let region = self.record_place(place, location, false, Manner::Direct).region;
        match (known, key) {
            _ if place.is_volatile => self.data(place.ty),
            (Some(value), _) => value,
            (None, Some(location)) => {
                let version = self.trace.memory.version(self.routine, region);
                self.trace.atoms.derive(Key::Content(location, version), place.ty, |_| None)
            }
            (None, None) => self.data(place.ty),
        }
    }

    /// A store that is sure to happen, of this value if it is known.
    pub(super) fn write(&mut self, place: &Place, location: Location, value: Option<Poly>, manner: Manner) {
        let scalar = self.scalar(&location);
        // A real value is rounded to its variable's kind.
        let is_kept = |id: VariableId| {
            manner == Manner::Header || !(place.ty.is_real() || self.routine[id].has_unseen_uses)
        };
        let is_kept = scalar.is_some_and(is_kept);
        self.record_place(place, location, true, manner).stored = value.clone();
        let (defined_at, trace) = (self.trace.accesses.len(), &mut self.trace);
        match (scalar, value) {
            (Some(scalar), Some(value)) if is_kept => trace.state.set(scalar, Slot { value, defined_at }),
            (Some(scalar), _) => drop(trace.state.forget(scalar, defined_at, &mut trace.atoms)),
            (None, _) => {}
        }
    }

    pub(super) fn touch(&mut self, Touch { place, is_write, is_certain, by }: &Touch) {
        let (location, manner) = (self.location(place), Manner::Call(by.clone()));
        let is_open_index = |id| self.open_loops.iter().any(|open| open.1 == Some(id));
        let is_forbidden =
            self.routine.language == Language::Fortran && place.as_variable().is_some_and(is_open_index);
        if *is_write && *is_certain {
            self.write(place, location, None, manner);
        } else {
            self.record_place(place, location, *is_write && !is_forbidden, manner).is_certain = *is_certain;
        }
    }

    pub(super) fn outside(&mut self, by: &Name, effect: &Outside) {
        let manner = Manner::Call(by.clone());
        let (origin, ty, is_write) = match effect {
            Outside::Stream(unit) => {
                let unit = unit.as_deref().map_or(Part::Somewhere, |unit: &Expr| Part::At(self.value(unit)));
                self.record_stream(unit, manner);
                return;
            }
            Outside::Reads => (Origin::World, Type::Other, false),
            Outside::Anything => (Origin::World, Type::Other, true),
            Outside::Pointee(ty, is_write) => (Origin::Escaped, *ty, *is_write),
        };
        let location = Location { root: Root::Unknown, parts: Vec::new() };
        self.record_outside(location, origin, ty, is_write, manner).is_certain = false;
    }

    pub(super) fn opaque(&mut self, ty: Type) -> Poly {
        self.unknown(Nature::Opaque, ty)
    }

    pub(super) fn data(&mut self, ty: Type) -> Poly {
        self.unknown(Nature::Data, ty)
    }

    pub(super) fn unknown(&mut self, nature: Nature, ty: Type) -> Poly {
        let atoms = &mut self.trace.atoms;
        if atoms.keeps_values { atoms.fresh(nature, ty, None).into() } else { Atom(0).into() }
    }
}
