//! Memory, seen in two ways. A *location* is exact and depends on values. A *region* is coarse and
//! depends on none; it decides whether locations in different objects may overlap.

use foldhash::HashMap;

use super::origins::{Origin, Origins, Targets};
use crate::algebra::{Atom, Poly};
use crate::ir::{Language, Name, Routine, Storage, Type, Variable, VariableId};

#[derive(Clone, Debug, Hash, PartialEq, Eq)]
pub struct Location {
    pub root: Root,
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq)]
pub enum Root {
    Variable(VariableId),
    Pointee(Atom),
    Stream,
    /// Only its region is known.
    Unknown,
}

#[derive(Clone, Debug, Hash, PartialEq, Eq)]
pub enum Part {
    At(Poly),
    Field(Name),
    Somewhere,
    Shape,
}

/// What an address points to.
#[derive(Clone, Debug, Hash, PartialEq, Eq)]
pub struct View {
    pub location: Location,
    /// For each subscript of the pointer: the part that it moves, and how far a step moves it.
    /// `None` drops the subscript.
    pub open: Vec<Option<(usize, Poly)>>,
}

impl Location {
    pub fn subscripts(&self) -> impl Iterator<Item = &Poly> {
        self.parts
            .iter()
            .filter_map(|part| if let Part::At(subscript) = part { Some(subscript) } else { None })
    }

    pub fn atoms(&self) -> impl Iterator<Item = Atom> {
        let pointer = if let Root::Pointee(atom) = self.root { Some(atom) } else { None };
        self.subscripts().flat_map(Poly::atoms).chain(pointer)
    }

    /// Whether nothing about it is unknown but the values of its atoms.
    pub fn is_exact(&self) -> bool {
        self.root != Root::Unknown && !self.parts.contains(&Part::Somewhere)
    }
}

impl View {
    pub fn atoms(&self) -> Vec<Atom> {
        self.location.atoms().chain(self.open.iter().flatten().flat_map(|open| open.1.atoms())).collect()
    }

    /// The location that a pointer with this view reaches by these parts.
    pub fn select(&self, parts: Vec<Part>) -> Location {
        let (mut location, mut parts) = (self.location.clone(), parts.into_iter());
        for open in &self.open {
            match (open, parts.next()) {
                (Some((at, stride)), Some(Part::At(subscript))) => {
                    if let Part::At(base) = &mut location.parts[*at] {
                        *base = subscript * stride + &*base;
                    }
                }
                (None, Some(Part::At(subscript))) if subscript.as_constant() == Some(0) => {}
                _ => {
                    location.parts.truncate(open.as_ref().map_or(0, |open| open.0));
                    location.parts.push(Part::Somewhere);
                    return location;
                }
            }
        }
        location.parts.extend(parts);
        location
    }
}

pub type RegionId = usize;

#[derive(Clone, Debug, Hash, PartialEq, Eq)]
pub struct Region {
    pub targets: Targets,
    pub ty: Type,
    /// The member that it is, or is an element of.
    pub field: Option<Name>,
}

impl Region {
    /// The one variable that it lies in, if no other variable can share that one's storage.
    fn owner(&self, routine: &Routine) -> Option<VariableId> {
        let [Origin::Variable(id)] = self.targets.origins[..] else { return None };
        let may_share = matches!(&routine[id].storage, Storage::Shared(key) if key.layout != 0)
            || routine[id].is_argument && routine[id].is_target;
        (!may_share).then_some(id)
    }
}

pub struct Memory {
    pub origins: Origins,
    pub regions: Vec<Region>,
    ids: HashMap<Region, RegionId>,
    /// By region, the scalars that a write to it may change.
    pub scalars: Vec<Vec<VariableId>>,
    /// By region, the atom that the latest write to it made.
    pub versions: Vec<Option<Atom>>,
    /// By region, the regions whose writes it may see.
    writers: HashMap<RegionId, Vec<RegionId>>,
    /// The regions in each variable that has its storage to itself, and under `None` all the others.
    by_owner: HashMap<Option<VariableId>, Vec<RegionId>>,
    /// The scalars that some other name may reach.
    exposed: Vec<VariableId>,
}

impl Memory {
    pub fn new(routine: &Routine) -> Self {
        let mut memory = Self {
            origins: Origins::new(routine),
            regions: Vec::new(),
            ids: HashMap::default(),
            scalars: Vec::new(),
            versions: Vec::new(),
            writers: HashMap::default(),
            by_owner: HashMap::default(),
            exposed: Vec::new(),
        };
        let all = (0..routine.variables.len() as u32).map(VariableId);
        memory.exposed =
            all.clone().filter(|&id| !routine[id].has_parts && memory.is_exposed(routine, id)).collect();
        // So that a variable's own region has its number.
        for id in all {
            memory.intern(
                routine,
                Region { targets: Origin::Variable(id).into(), ty: routine[id].ty, field: None },
            );
        }
        memory
    }

    pub fn intern(&mut self, routine: &Routine, mut region: Region) -> RegionId {
        if region.targets.is_cast || region.ty == Type::Other {
            (region.ty, region.field) = (Type::Other, None);
        }
        if let Some(&id) = self.ids.get(&region) {
            return id;
        }
        let named = region.targets.origins.iter().filter_map(|origin| match origin {
            Origin::Variable(id) if !routine[*id].has_parts => Some(*id),
            _ => None,
        });
        let is_private =
            matches!(region.targets.origins[..], [Origin::Variable(id)] if !self.is_exposed(routine, id));
        let others =
            self.exposed.iter().take(if is_private { 0 } else { usize::MAX }).copied().filter(|&id| {
                let own = Region { targets: Origin::Variable(id).into(), ty: routine[id].ty, field: None };
                self.overlap(routine, &region, &own, true)
            });
        let mut scalars: Vec<_> = named.chain(others).collect();
        scalars.sort_unstable();
        scalars.dedup();
        self.by_owner.entry(region.owner(routine)).or_default().push(self.regions.len());
        self.scalars.push(scalars);
        self.versions.push(None);
        self.regions.push(region.clone());
        *self.ids.entry(region).or_insert(self.regions.len() - 1)
    }

    /// The atom of the latest write that a read of the region may see.
    pub fn version(&mut self, routine: &Routine, read: RegionId) -> Option<Atom> {
        if !self.writers.contains_key(&read) {
            let owners = [self.regions[read].owner(routine), None];
            let mut writers: Vec<RegionId> = match owners[0] {
                Some(_) => {
                    owners.iter().filter_map(|owner| self.by_owner.get(owner)).flatten().copied().collect()
                }
                None => (0..self.regions.len()).collect(),
            };
            writers.retain(|&write| self.may_overlap(routine, write, read, true));
            self.writers.insert(read, writers);
        }
        self.writers[&read].iter().filter_map(|&write| self.versions[write]).max()
    }

    /// Whether another routine, or a pointer from one, may reach it.
    pub fn is_exposed(&self, routine: &Routine, variable: VariableId) -> bool {
        matches!(routine[variable].storage, Storage::Shared(_))
            || self.has_escaped(routine, Origin::Variable(variable))
    }

    /// Whether a pointer of unknown origin may point into it.
    pub fn has_escaped(&self, routine: &Routine, origin: Origin) -> bool {
        self.origins.escaped.contains(&origin)
            || match origin {
                Origin::Variable(id) => routine[id].is_target,
                Origin::Given(pointer) => !routine[pointer].is_restrict,
                Origin::Allocation(_) => routine.language == Language::Fortran,
                Origin::Escaped | Origin::World => true,
                Origin::Stream => false,
            }
    }

    pub fn may_overlap(
        &self,
        routine: &Routine,
        earlier: RegionId,
        later: RegionId,
        later_reads: bool,
    ) -> bool {
        self.overlap(routine, &self.regions[earlier], &self.regions[later], later_reads)
    }

    fn overlap(&self, routine: &Routine, earlier: &Region, later: &Region, later_reads: bool) -> bool {
        let fields_differ = earlier.field.as_ref().zip(later.field.as_ref()).is_some_and(|(a, b)| a != b);
        let differ = fields_differ || types_differ(earlier.ty, later.ty);
        // In C, a store may give allocated memory a new type, so types only part a read from earlier writes.
        let types_hold = |a, b| {
            later_reads
                || routine.language == Language::Fortran
                || [a, b].iter().any(|o| matches!(o, Origin::Variable(_)))
        };
        earlier.targets.origins.iter().any(|&a| {
            later.targets.origins.iter().any(|&b| {
                let share_storage =
                    matches!((a, b), (Origin::Variable(x), Origin::Variable(y)) if is_overlay(routine, x, y));
                share_storage
                    || self.origins_meet(routine, a.min(b), a.max(b)) && !(differ && types_hold(a, b))
            })
        })
    }

    fn origins_meet(&self, routine: &Routine, low: Origin, high: Origin) -> bool {
        match (low, high) {
            _ if low == high => true,
            (Origin::Variable(a), Origin::Variable(b)) => {
                let (a, b) = (&routine[a], &routine[b]);
                let is_open = |variable: &Variable| variable.is_target && variable.outlives_call();
                is_open(a) && is_open(b) && (a.is_argument || b.is_argument)
            }
            (Origin::Variable(id), Origin::Given(pointer)) => {
                routine[id].outlives_call() && self.has_escaped(routine, low) && !routine[pointer].is_restrict
            }
            (Origin::Given(a), Origin::Given(b)) => !routine[a].is_restrict && !routine[b].is_restrict,
            (Origin::Variable(id), Origin::World) => self.is_exposed(routine, id),
            // A call that leaves by `longjmp` shows the caller whatever was stored so far.
            (Origin::Given(_), Origin::World) | (Origin::World, Origin::Stream) => true,
            (_, Origin::Escaped | Origin::World) => self.has_escaped(routine, low),
            _ => false,
        }
    }
}

fn is_overlay(routine: &Routine, one: VariableId, other: VariableId) -> bool {
    match (&routine[one].storage, &routine[other].storage) {
        (Storage::Shared(a), Storage::Shared(b)) => a.layout != b.layout && a.area == b.area,
        _ => false,
    }
}

fn types_differ(one: Type, other: Type) -> bool {
    match (one, other) {
        (Type::Other | Type::Integer { bits: 8, .. }, _)
        | (_, Type::Other | Type::Integer { bits: 8, .. }) => false,
        (Type::Integer { bits, .. }, Type::Integer { bits: other, .. }) => bits != other,
        _ => one != other,
    }
}
