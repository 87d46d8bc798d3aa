//! Safe against a plain listing of every access that random affine loops make.

use std::collections::{HashMap, HashSet};

use highwater_fusion::Analysis;
use highwater_fusion::ir::*;
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

/// The factors of 1, `n`, the loop's index and the inner index.
type Affine = [i64; 4];

#[derive(Debug)]
struct Access {
    subscripts: [Affine; 2],
    is_write: bool,
    /// It happens where this is not negative.
    guard: Affine,
    inner: [Affine; 2],
}

#[derive(Debug)]
struct Sample {
    header: [Affine; 2],
    step: i64,
    bodies: [Vec<Access>; 2],
}

fn sample(random: &mut SmallRng) -> Sample {
    let access = |random: &mut SmallRng| {
        let mut affine = |of_n: &[i64], of_index: &[i64], of_inner: &[i64]| {
            [&[-2, -1, 0, 0, 0, 1, 2][..], of_n, of_index, of_inner]
                .map(|factors| *factors.choose(random).unwrap())
        };
        let subscripts = [
            affine(&[0, 0, 0, 1], &[1, 1, 1, 2, -1, 0], &[0, 0, 1]),
            affine(&[0], &[0, 0, 1], &[0, 1, 1, 3]),
        ];
        let guard = affine(&[0, 0, 1], &[0, 0, -1, 1], &[0]);
        let inner =
            *[[[1, 0, 0, 0], [2, 0, 0, 0]], [[1, 0, 0, 0], [0, 0, 1, 0]], [[0, 0, 1, 0], [0, 1, 0, 0]]]
                .choose(random)
                .unwrap();
        Access { subscripts, is_write: random.random(), guard, inner }
    };
    let step = *[1, 1, 2, 3, -1, -2].choose(random).unwrap();
    let [low, high] = [[random.random_range(0..3), 0, 0, 0], [0, 1, 0, 0]];
    let bodies = [(); 2].map(|()| (0..random.random_range(1..3)).map(|_| access(random)).collect());
    Sample { header: if step > 0 { [low, high] } else { [high, low] }, step, bodies }
}

fn value(affine: &Affine, point: [i64; 3]) -> i64 {
    affine[0] + affine[1..].iter().zip(point).map(|(factor, x)| factor * x).sum::<i64>()
}

type Cell = [i64; 2];

/// One access of one run, with its position in the run of the separate loops.
#[derive(Clone, Copy)]
struct Event {
    body: usize,
    trip: usize,
    position: usize,
    cell: Cell,
    is_write: bool,
}

fn separate_run(sample: &Sample, n: i64) -> Vec<Event> {
    let [start, limit] = sample.header.map(|end| value(&end, [n, 0, 0]));
    let indices = (0..).map(|trip| start + trip * sample.step).take_while(|i| (limit - i) * sample.step >= 0);
    let mut events = Vec::new();
    for (body, accesses) in sample.bodies.iter().enumerate() {
        for (trip, i) in indices.clone().enumerate() {
            for access in accesses.iter().filter(|access| value(&access.guard, [n, i, 0]) >= 0) {
                let [from, to] = access.inner.map(|end| value(&end, [n, i, 0]));
                for j in from..=to {
                    let cell = access.subscripts.map(|subscript| value(&subscript, [n, i, j]));
                    events.push(Event {
                        body,
                        trip,
                        position: events.len(),
                        cell,
                        is_write: access.is_write,
                    });
                }
            }
        }
    }
    events
}

/// The write that each read sees, and the last write to each cell.
fn flows(events: &[Event]) -> (HashMap<usize, Option<usize>>, HashMap<Cell, usize>) {
    let (mut seen, mut last) = (HashMap::new(), HashMap::new());
    for event in events {
        if event.is_write {
            last.insert(event.cell, event.position);
        } else {
            seen.insert(event.position, last.get(&event.cell).copied());
        }
    }
    (seen, last)
}

/// Whether the first loop reaches a cell after the second did, and one of the two writes it.
fn reverses_a_dependence(fused: &[Event]) -> bool {
    let mut by_second = HashSet::new();
    fused.iter().any(|event| {
        if event.body == 1 {
            by_second.insert((event.cell, event.is_write));
            return false;
        }
        by_second.contains(&(event.cell, true)) || event.is_write && by_second.contains(&(event.cell, false))
    })
}

fn runs(sample: &Sample) -> impl Iterator<Item = [Vec<Event>; 2]> {
    (-3..=24).map(|n| {
        let separate = separate_run(sample, n);
        let mut fused = separate.clone();
        fused.sort_by_key(|event| (event.trip, event.position));
        [separate, fused]
    })
}

fn build(sample: &Sample) -> Routine {
    let mut routine = Routine::new("sample".into(), Language::Fortran);
    let [n, i, j] = ["n", "i", "j"]
        .map(|name| routine.add_variable(Variable::new(name.into(), Type::INTEGER, Storage::Local)));
    let array = routine.add_variable(Variable {
        has_parts: true,
        ..Variable::new("a".into(), Type::INTEGER, Storage::Reference)
    });
    let (whole, reads) = (routine.place(array), [n, i, j].map(|id| Expr::Read(routine.place(id))));
    let expression = |affine: &Affine| {
        let terms = affine[1..].iter().zip(&reads).filter(|term| *term.0 != 0);
        let terms = terms.map(|(&factor, read)| {
            Expr::binary(Operator::Multiply, Type::INTEGER, Expr::Integer(factor), read.clone())
        });
        terms
            .fold(Expr::Integer(affine[0]), |sum, term| Expr::binary(Operator::Add, Type::INTEGER, sum, term))
    };
    let add = |routine: &mut Routine, kind| routine.add_statement(Statement::new(kind, 1, Span::default()));
    let counted = |routine: &mut Routine, index, [start, limit]: &[Affine; 2], step, body| {
        let counting = Some(Counting::fortran(
            index,
            [expression(start), expression(limit), Expr::Integer(step)],
            "".into(),
        ));
        let repeated =
            Loop { counting, body, body_span: (index == i).then(Span::default), ..Loop::new(routine) };
        add(routine, StatementKind::Loop(Box::new(repeated)))
    };
    for accesses in &sample.bodies {
        let mut body = Vec::new();
        for access in accesses {
            let cell = Place {
                steps: access.subscripts.iter().map(|subscript| Step::At(expression(subscript))).collect(),
                ..whole.clone()
            };
            let effect = if access.is_write {
                Expr::assign(cell, Expr::Unknown(Vec::new()))
            } else {
                Expr::Read(cell)
            };
            let effect = add(&mut routine, StatementKind::Evaluate(effect));
            let inner = counted(&mut routine, j, &access.inner, 1, vec![effect]);
            let guard = Expr::binary(
                Operator::LessOrEqual,
                Type::INTEGER,
                Expr::Integer(0),
                expression(&access.guard),
            );
            body.push(add(&mut routine, StatementKind::If(vec![(guard, vec![inner])])));
        }
        let outer = counted(&mut routine, i, &sample.header, sample.step, body);
        routine.body.push(outer);
    }
    routine
}

#[test]
fn safe_agrees_with_a_listing_of_all_accesses() {
    let (mut random, mut counts) = (SmallRng::seed_from_u64(1), [0; 3]);
    for _ in 0..2000 {
        let sample = sample(&mut random);
        let routine = build(&sample);
        let pair = routine.pairs()[0];
        let safe = Analysis::new(routine).safe(pair.first, pair.second);
        let holds = match safe.code {
            1 => runs(&sample).all(|[separate, fused]| flows(&separate) == flows(&fused)),
            -1 => runs(&sample).any(|[_, fused]| reverses_a_dependence(&fused)),
            _ => true,
        };
        assert!(holds, "{sample:?}\n{}: {}", safe.code, safe.message);
        counts[(safe.code + 1) as usize] += 1;
    }
    let [not_safe, unknown, safe] = counts;
    assert!(not_safe > 200 && safe > 200 && unknown < 40, "{counts:?}");
}
