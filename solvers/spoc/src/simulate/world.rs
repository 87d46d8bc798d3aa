//! What a program leaves open, drawn from a seed, and the scalars as a statement sees them.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::expression::{Target, evaluate, names, place};
use crate::pixel::Arguments;
use crate::{Picture, PixelType, Program, Statement, Unit};

/// Odd and unequal, so that a swap of the axes or of the rows' parity shows.
const SIZE: (usize, usize) = (9, 7);

/// One choice of all that a program leaves open: the pixel type, the input images (9 by 7), the
/// scalars that it reads but never wrote, and the kernels that it does not list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trial {
    /// The type of every image.
    pub pixel_type: PixelType,
    /// Decides the rest.
    pub seed: u64,
}

impl Trial {
    /// A trial for each pixel type and each of the first `seeds` seeds.
    pub fn series(seeds: u64) -> impl Iterator<Item = Self> {
        (0..seeds).flat_map(|seed| PixelType::ALL.map(|pixel_type| Self { pixel_type, seed }))
    }

    /// The input image with this name. Identities fail at the ends of the range and around zero, so
    /// three pixels in eight lie there.
    pub fn input(self, name: &str) -> Picture {
        let (least, greatest) = self.pixel_type.range();
        Picture::from_fn(SIZE, |index| {
            let bits = self.draw(name, index as i64);
            let near = (bits >> 3) % 4;
            self.pixel_type.wrap(match bits % 8 {
                0 => least + near,
                1 => greatest - near,
                2 => near - 1,
                3 | 4 => (bits >> 3) % 256,
                _ => bits >> 3,
            })
        })
    }

    /// A number that is not negative.
    fn draw(self, name: &str, salt: i64) -> i64 {
        let key = xxh3_64_with_seed(name.as_bytes(), self.seed);
        (xxh3_64_with_seed(&salt.to_le_bytes(), key) >> 1) as i64
    }
}

/// The scalars written so far: for each variable, the value of each of its places.
pub(super) struct Scalars {
    trial: Trial,
    variables: HashMap<String, HashMap<String, i64>>,
}

impl Scalars {
    pub fn new(trial: Trial) -> Self {
        Self { trial, variables: HashMap::default() }
    }

    pub fn assign(&mut self, result: &str, value: i64) {
        let Some(target) = Target::of(result) else { return };
        let place = place(result, &|place| Some(self.read(place))).unwrap_or_else(|| result.to_owned());
        self.variables.entry(target.name.to_owned()).or_default().insert(place, value);
    }

    fn read(&self, place: &str) -> i64 {
        let written = names(place).next().and_then(|name| self.variables.get(name)?.get(place));
        written.copied().unwrap_or_else(|| self.trial.draw(place, 0) % 256)
    }

    /// An expression that is more than integer arithmetic gets an arbitrary value, which depends on
    /// its text and on the scalars that it names.
    fn value(&self, param: &str) -> i64 {
        evaluate(param, &|place| Some(self.read(place))).unwrap_or_else(|| {
            let mixed = names(param).filter_map(|name| self.variables.get(name)).flat_map(HashMap::values);
            self.trial.draw(param, mixed.fold(0, |sum, &value| sum.wrapping_add(value))) % 256
        })
    }

    pub fn image(&self, program: &Program, statement: &Statement, operands: &[&Picture]) -> Picture {
        let params: Vec<i64> = statement.params.iter().map(|param| self.value(param)).collect();
        let name = statement.params.first().map_or("", |param| param.trim());
        let unlisted = self.trial.draw("kernel", params.first().copied().unwrap_or(0));
        let listed = program.kernels.get(name);
        let kernel = |entry: usize| match listed {
            Some(entries) => entries.get(entry).map_or(0, |&weight| weight.into()),
            None => unlisted >> (entry % 63) & 1,
        };
        let arguments = Arguments { params: &params, kernel: &kernel };
        Picture::compute(self.trial.pixel_type, SIZE, statement.operation, operands, &arguments)
    }

    pub fn results(&self, statement: &Statement, operands: &[&Picture]) -> [i64; 3] {
        match statement.unit() {
            Unit::Free => [self.value(&statement.params[0]), 0, 0],
            _ => Picture::measure(statement.operation, operands),
        }
    }
}
