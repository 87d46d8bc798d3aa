//! A brute force over every setting of every unit, on a model of its own. Sets are bit masks.

use std::collections::{BTreeMap, BTreeSet};

use highwater_spoc::{Dag, Unit};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use crate::sample::dag;

/// Images 0, 1 and 2 are the inputs.
const INPUTS: usize = 3;

struct Operation {
    unit: Unit,
    image: usize,
    operands: Vec<usize>,
    /// The images whose measures it needs.
    waits: u32,
}

pub struct Model {
    operations: Vec<Operation>,
    measured: u32,
    outputs: u32,
}

type Sides = [Option<usize>; 2];

fn mask(images: impl IntoIterator<Item = usize>) -> u32 {
    images.into_iter().fold(0, |mask, image| mask | 1 << image)
}

/// A model and its program. Every parameter differs, so that no two images are the same.
pub fn random_model(seed: u64, length: usize) -> (Model, Dag) {
    let random = &mut SmallRng::seed_from_u64(seed);
    let mut names: Vec<String> = ["a", "b", "c"].map(String::from).into();
    let mut model = Model { operations: Vec::new(), measured: 0, outputs: 0 };
    let (mut text, reach) = (String::new(), random.random_range(2..7));
    for image in INPUTS..INPUTS + length {
        let pick = |random: &mut SmallRng| image - 1 - random.random_range(0..image.min(reach));
        if random.random_bool(0.25) {
            let target = pick(random);
            text += &format!("global_vol {} m{target};", names[target]);
            model.measured |= 1 << target;
        }
        let (name, unit, arity, rest) = match random.random_range(0..16) {
            0..4 => ("erode_8c", Unit::Poc, 1, ""),
            4..6 => ("add_const", Unit::Alu, 1, ""),
            6..8 => ("threshold", Unit::Threshold, 1, "200 0"),
            8 => ("set_constant", Unit::Alu, 0, ""),
            9 => ("fast_correlation", Unit::Host, 2, ""),
            _ => ("replace_const", Unit::Alu, 2, ""),
        };
        let operands: Vec<usize> = (0..arity).map(|_| pick(random)).collect();
        let waits: Vec<usize> =
            (0..image).filter(|other| model.measured >> other & 1 == 1 && random.random_bool(0.25)).collect();
        let param: String = waits.iter().map(|other| format!("+m{other}")).collect();
        let inputs: Vec<&str> = operands.iter().map(|&operand| names[operand].as_str()).collect();
        text += &format!("{name} i{image} {} {image}{param} {rest};", inputs.join(" "));
        names.push(format!("i{image}"));
        model.outputs &= !mask(operands.iter().copied().filter(|_| random.random_bool(0.85)));
        model.outputs |= 1 << image;
        model.operations.push(Operation { unit, image, operands, waits: mask(waits) });
    }
    let outputs = (0..names.len()).filter(|image| model.outputs >> image & 1 == 1);
    let outputs: Vec<&str> = outputs.map(|image| names[image].as_str()).collect();
    let dag = dag(&text, &outputs.join(" "));
    (model, dag)
}

impl Model {
    /// The fewest calls, and the fewest images moved with that many.
    pub fn optimum(&self, depth: usize) -> (usize, usize) {
        let mut states = BTreeMap::from([((self.after_host(mask(0..INPUTS), 0), 0), 0)]);
        let mut endings = BTreeMap::new();
        for calls in 0.. {
            let is_done =
                |&(memory, known): &(u32, u32)| self.outputs & !memory == 0 && known == self.measured;
            if let Some(&moved) =
                states.iter().filter(|(state, _)| is_done(state)).map(|(_, moved)| moved).min()
            {
                return (calls, moved);
            }
            for ((memory, known), moved) in std::mem::take(&mut states) {
                let loads: Vec<_> =
                    (0..32).filter(|image| memory >> image & 1 == 1).map(Some).chain([None]).collect();
                for load in loads.iter().flat_map(|&first| loads.iter().map(move |&second| [first, second])) {
                    for &([x, y], seen) in
                        &*endings.entry((load, known)).or_insert_with(|| self.call(load, known, depth))
                    {
                        for store in [[x, y], [x, None], [None, y], [None, None]] {
                            let known = known | seen;
                            let memory = self.after_host(memory | mask(store.into_iter().flatten()), known);
                            let moved = moved + load.iter().chain(&store).flatten().count();
                            states
                                .entry((memory, known))
                                .and_modify(|least| *least = moved.min(*least))
                                .or_insert(moved);
                        }
                    }
                }
            }
        }
        unreachable!()
    }

    fn after_host(&self, memory: u32, known: u32) -> u32 {
        self.runnable(Unit::Host, known).fold(memory, |memory, operation| {
            memory | u32::from(mask(operation.operands.clone()) & !memory == 0) << operation.image
        })
    }

    fn runnable(&self, unit: Unit, known: u32) -> impl Iterator<Item = &Operation> {
        self.operations
            .iter()
            .filter(move |operation| operation.unit == unit && operation.waits & !known == 0)
    }

    fn each_side(&self, unit: Unit, sides: Sides, known: u32) -> Vec<Sides> {
        let [firsts, seconds] = sides.map(|image| {
            let fitting = self.runnable(unit, known).filter(|operation| Some(operation.operands[0]) == image);
            fitting.map(|operation| Some(operation.image)).chain([image]).collect::<Vec<_>>()
        });
        firsts.iter().flat_map(|&first| seconds.iter().map(move |&second| [first, second])).collect()
    }

    fn call(&self, load: Sides, known: u32, depth: usize) -> BTreeSet<(Sides, u32)> {
        let mut points = BTreeSet::from([(load, 0)]);
        for _ in 0..depth {
            for (sides, seen) in std::mem::take(&mut points) {
                for [p0, p1] in self.each_side(Unit::Poc, sides, known) {
                    let fitting = self.runnable(Unit::Alu, known).filter(|operation| {
                        let operands: Vec<_> = operation.operands.iter().copied().map(Some).collect();
                        [p0, p1].starts_with(&operands) || [p1, p0].starts_with(&operands)
                    });
                    for alu in fitting.map(|operation| Some(operation.image)).chain([None]) {
                        let selections =
                            (0..9).map(|choice| [choice / 3, choice % 3].map(|tap| [p0, p1, alu][tap]));
                        for last in selections.flat_map(|sides| self.each_side(Unit::Threshold, sides, known))
                        {
                            points.insert((last, seen | self.measured & mask(last.into_iter().flatten())));
                        }
                    }
                }
            }
        }
        points
    }
}
