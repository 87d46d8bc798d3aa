//! Programs to test on.

use highwater_spoc::{Dag, Depth, Operation, Program, Statement, Unit};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

const KERNELS: [(&str, [i32; 9]); 5] = [
    ("full", [1; 9]),
    ("square", [1; 9]),
    ("east", [0, 0, 0, 0, 1, 1, 0, 0, 0]),
    ("centre", [0, 0, 0, 0, 1, 0, 0, 0, 0]),
    ("heavy", [0, 0, 0, 0, 3, 0, 0, 0, 0]),
];

/// Statements such as `add o a b`, with `;` between them, on the inputs `a`, `b` and `c`.
pub fn program(statements: &str, outputs: &str) -> Program {
    let statements = statements.split(';').filter_map(|statement| {
        let mut words = statement.split_whitespace();
        Some(Statement::new(Operation::named(words.next()?).unwrap(), words))
    });
    Program {
        inputs: ["a", "b", "c"].map(String::from).into(),
        outputs: outputs.split_whitespace().map(String::from).collect(),
        kernels: KERNELS.iter().map(|(name, entries)| (name.to_string(), entries.to_vec())).collect(),
        statements: statements
            .zip(1..)
            .map(|(statement, line)| Statement { line: Some(line), ..statement })
            .collect(),
    }
}

pub fn dag(statements: &str, outputs: &str) -> Dag {
    Dag::new(program(statements, outputs)).unwrap()
}

pub fn depth(stages: usize) -> Depth {
    Depth::new(stages).unwrap()
}

/// Any operations, on so few variables and constants that names are reused and rules apply.
pub fn random_dag(seed: u64, length: usize) -> Dag {
    use Operation::*;
    let random = &mut SmallRng::seed_from_u64(seed);
    let common = [SetConstant, AddConst, SubConst, Copy, Erode8c, Dilate8c, Threshold, Add, Sub, Not, Scalar];
    let values =
        ["0", "1", "-1", "2", "255", "300", "free", "s", "t", "s+t", "m[0]", "m[1]/2", "*m", "(int)s"];
    let mut defined = vec!["a", "b", "c"];
    let mut text = String::new();
    for _ in 0..length {
        let operation = *if random.random() { Operation::ALL } else { &common }.choose(random).unwrap();
        let signature = operation.signature();
        let mut words = vec![operation.name()];
        let output = ["a", "b", "x", "y", "z"].choose(random).filter(|_| signature.outputs == 1);
        words.extend(output);
        words.extend(
            (0..signature.inputs)
                .map(|_| defined[defined.len() - 1 - random.random_range(0..defined.len().min(5))]),
        );
        words.extend((0..signature.params).map(|position| match position {
            0 if operation.takes_kernel() => {
                *["full", "square", "east", "centre", "heavy", "unlisted"].choose(random).unwrap()
            }
            _ if operation.unit() == Unit::Poc => *["3", "3", "3", "5"].choose(random).unwrap(),
            _ => values.choose(random).unwrap(),
        }));
        words
            .extend((0..signature.results).map(|_| ["s", "t", "m[0]", "m[1]", "*m"].choose(random).unwrap()));
        defined.extend(output);
        text += &(words.join(" ") + ";");
    }
    defined.sort_unstable();
    defined.dedup();
    defined.retain(|_| random.random_bool(0.7));
    dag(&text, &defined.join(" "))
}
