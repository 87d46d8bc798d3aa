//! Which images are defined, and which are alive, along a trace.

use std::collections::{BTreeMap, BTreeSet};

use super::trace::{Event, ImageId, Trace};
use super::value::ObjectId;

type Images = BTreeSet<ImageId>;

pub struct Flow<'a> {
    trace: &'a Trace,
    images_in: BTreeMap<ObjectId, Vec<ImageId>>,
    /// Those of all jumps.
    moves: BTreeSet<[ObjectId; 2]>,
    /// False for the events of host code that has nothing to do with images.
    matters: Vec<bool>,
}

impl<'a> Flow<'a> {
    pub fn new(trace: &'a Trace) -> Self {
        let mut flow =
            Self { trace, images_in: BTreeMap::new(), moves: trace.moves().collect(), matters: Vec::new() };
        for (id, image) in trace.images.iter().enumerate() {
            flow.images_in.entry(image.place.object).or_default().push(id);
        }
        let mut concerned = vec![0];
        for event in &trace.events {
            let concerns_image = match event {
                Event::Operation(_) | Event::Fault { .. } | Event::Receive(_) => true,
                Event::Touch(object) => flow.touched(*object).next().is_some(),
                Event::Jump { moves, .. } => {
                    moves.as_flattened().iter().any(|it| flow.images_in.contains_key(it))
                }
                _ => false,
            };
            concerned.push(concerned[concerned.len() - 1] + usize::from(concerns_image));
            flow.matters.push(concerns_image || !matches!(event, Event::Touch(_) | Event::Nothing));
        }
        for region in trace.regions.iter().filter(|it| concerned[it.start] == concerned[it.end]) {
            flow.matters[region.clone()].fill(false);
        }
        flow
    }

    pub fn events(&self) -> impl DoubleEndedIterator<Item = (usize, &'a Event)> {
        self.trace.events.iter().enumerate().filter(|(at, _)| self.matters[*at])
    }

    fn within(&self, object: ObjectId) -> impl Iterator<Item = ImageId> {
        self.images_in.get(&object).into_iter().flatten().copied()
    }

    fn touched(&self, object: ObjectId) -> impl Iterator<Item = ImageId> {
        let mut others = self.trace.overlapping(object);
        others.remove(&object);
        self.wherever_moved(others).into_iter().chain([object]).flat_map(|object| self.within(object))
    }

    /// Whether another name may reach the same pixels.
    pub fn may_alias(&self, image: ImageId) -> bool {
        let place = &self.trace.images[image].place;
        let pointer = self.trace.objects[place.object].pointer;
        !place.is_exact()
            || pointer.is_some_and(|it| self.trace.symbols[it].is_mixed)
            || self.touched(place.object).any(|other| self.trace.images[other].place.object != place.object)
    }

    /// What an event may read, and may write a part of.
    fn exposed(&self, event: &Event) -> Vec<ImageId> {
        let objects = match event {
            Event::Touch(object) => vec![*object],
            Event::Fault { objects, .. } => objects.clone(),
            Event::Operation(it) => {
                let uncertain = it.inputs.iter().chain(&it.output).filter(|&&image| self.may_alias(image));
                uncertain.map(|&image| self.trace.images[image].place.object).collect()
            }
            _ => Vec::new(),
        };
        objects.into_iter().flat_map(|object| self.touched(object)).collect()
    }

    /// `images` on the other side of a jump's moves: with `from` 0 after them, with 1 before.
    fn moved(&self, images: &Images, moves: &[[ObjectId; 2]], from: usize) -> Images {
        let is_replaced =
            |image: &ImageId| moves.iter().any(|it| it[1] == self.trace.images[*image].place.object);
        let carried = moves.iter().filter(|it| self.within(it[from]).any(|image| images.contains(&image)));
        let carried = carried.flat_map(|it| self.within(it[1 - from]));
        images.iter().copied().filter(|image| !is_replaced(image)).chain(carried).collect()
    }

    /// By event, an operand that no path has defined.
    pub fn undefined_reads(&self) -> BTreeMap<usize, ImageId> {
        let is_outside =
            |image: &ImageId| self.trace.objects[self.trace.images[*image].place.object].is_outside;
        let mut at_label = BTreeMap::<usize, Images>::new();
        loop {
            let mut defined: Images = (0..self.trace.images.len()).filter(is_outside).collect();
            let (mut undefined, mut has_grown) = (BTreeMap::new(), false);
            for (at, event) in self.events() {
                defined.extend(self.exposed(event));
                match event {
                    Event::Operation(it) => {
                        let missing = it.inputs.iter().find(|image| !defined.contains(image));
                        undefined.extend(missing.map(|&image| (at, image)));
                        defined.extend(it.output);
                    }
                    Event::Receive(image) => drop(defined.insert(*image)),
                    Event::Clear(image) => drop(defined.remove(image)),
                    Event::Label => defined.extend(at_label.get(&at).into_iter().flatten()),
                    Event::Jump { to, is_conditional, moves } => {
                        has_grown |= grow(at_label.entry(*to).or_default(), self.moved(&defined, moves, 0))
                            && *to < at;
                        defined.retain(|_| *is_conditional);
                    }
                    Event::Stop => defined.clear(),
                    _ => {}
                }
            }
            if !has_grown {
                return undefined;
            }
        }
    }

    /// The operations whose image is read after their program has ended.
    pub fn lasting_writes(&self) -> BTreeSet<usize> {
        let mut at_label = BTreeMap::<usize, Images>::new();
        let visible = self.wherever_moved(self.trace.visible.clone());
        let at_exit: Images = visible.into_iter().flat_map(|object| self.touched(object)).collect();
        let watched = &at_exit | &self.aliased_images();
        loop {
            // The program at hand reads the first set; what comes after it, the second.
            let (mut read_here, mut read_later) = (Images::new(), at_exit.clone());
            let (mut lasting, mut has_grown) = (BTreeSet::new(), false);
            for (at, event) in self.events().rev() {
                if !matches!(event, Event::Operation(_) | Event::Clear(_)) {
                    read_later.extend(std::mem::take(&mut read_here));
                }
                match event {
                    Event::Operation(it) => {
                        if let Some(image) = &it.output {
                            read_here.remove(image);
                            lasting.extend(read_later.remove(image).then_some(at));
                        }
                        read_here.extend(&it.inputs);
                    }
                    Event::Receive(image) | Event::Clear(image) => {
                        read_here.remove(image);
                        read_later.remove(image);
                    }
                    Event::Label => has_grown |= grow(at_label.entry(at).or_default(), read_later.clone()),
                    Event::Jump { to, is_conditional, moves } => {
                        read_later.retain(|_| *is_conditional);
                        read_later.extend(self.moved(at_label.entry(*to).or_default(), moves, 1));
                        // An image whose name another takes is lost from sight, but others may still read it.
                        let displaced = moves.iter().filter(|it| moves.iter().all(|other| other[0] != it[1]));
                        read_later.extend(
                            displaced.flat_map(|it| self.within(it[1])).filter(|it| watched.contains(it)),
                        );
                    }
                    Event::Stop => read_later.clear(),
                    _ => {}
                }
                read_later.extend(self.exposed(event));
            }
            if !has_grown {
                return lasting;
            }
        }
    }

    /// The objects, and those that they have been moved to.
    fn wherever_moved(&self, mut objects: BTreeSet<ObjectId>) -> BTreeSet<ObjectId> {
        let mut waiting = Vec::from_iter(objects.iter().copied());
        while let Some(from) = waiting.pop() {
            let moves = self.moves.range([from, 0]..=[from, ObjectId::MAX]);
            waiting.extend(moves.map(|it| it[1]).filter(|&to| objects.insert(to)));
        }
        objects
    }

    /// The images that pointers of uncertain target may lead to.
    fn aliased_images(&self) -> Images {
        let touches = self
            .events()
            .filter_map(|(_, it)| if let Event::Touch(object) = it { Some(*object) } else { None });
        let used: BTreeSet<_> = touches.chain(self.images_in.keys().copied()).collect();
        let others =
            |object| self.touched(object).filter(move |&it| self.trace.images[it].place.object != object);
        used.into_iter().flat_map(others).collect()
    }
}

fn grow(images: &mut Images, more: Images) -> bool {
    let count = images.len();
    images.extend(more);
    images.len() > count
}
