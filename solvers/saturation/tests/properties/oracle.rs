//! The saturation by brute force, straight from its definition.

use highwater_saturation::{Dag, Instance, Node, Value};

/// Tries every schedule whose times lie within `reach` of the instant, which is 0.
pub fn by_schedules(dag: &Dag, instance: Instance<'_>, reach: i64) -> usize {
    fn extend(
        edges: &[(Node, Node, i32)],
        instance: Instance<'_>,
        reach: i64,
        times: &mut Vec<i64>,
    ) -> usize {
        if times.len() == instance.node_count() {
            let is_alive = |&value: &Value| {
                let (writer, readers) = (instance.writer(value), instance.readers(value));
                let awaited =
                    readers.iter().any(|&reader| times[reader as usize] + instance.read_offset(reader) >= 0);
                times[writer as usize] + instance.write_offset(writer) < 0 && (awaited || readers.is_empty())
            };
            return (0..instance.value_count() as Value).filter(is_alive).count();
        }
        let incoming = edges.iter().filter(|edge| edge.1 as usize == times.len());
        let earliest = incoming
            .map(|&(from, _, latency)| times[from as usize] + i64::from(latency))
            .fold(-reach, i64::max);
        let attempt = |time| {
            times.push(time);
            let alive = extend(edges, instance, reach, times);
            times.pop();
            alive
        };
        (earliest..=reach).map(attempt).max().unwrap_or(0)
    }
    extend(&dag.edges().collect::<Vec<_>>(), instance, reach, &mut Vec::new())
}

/// Tries every set of values, with every choice of a reader that keeps each alive.
pub fn by_subsets(dag: &Dag, instance: Instance<'_>) -> usize {
    let readers = |value| instance.readers(value).to_vec();
    most_alive(&dag.edges().collect::<Vec<_>>(), instance, &readers)
}

/// The most values that can be alive at time 0 under `edges`, each awaited by one of its `readers`.
pub fn most_alive(
    edges: &[(Node, Node, i32)],
    instance: Instance<'_>,
    readers: &dyn Fn(Value) -> Vec<Node>,
) -> usize {
    let mut best = 0;
    let mut stack = vec![(0 as Value, Vec::<(Value, Option<Node>)>::new())];
    while let Some((value, picked)) = stack.pop() {
        best = best.max(picked.len());
        if picked.len() + instance.value_count() - value as usize <= best {
            continue;
        }
        stack.push((value + 1, picked.clone()));
        let options: Vec<_> = readers(value).into_iter().map(Some).collect();
        for reader in if options.is_empty() { vec![None] } else { options } {
            let more = [&picked[..], &[(value, reader)]].concat();
            if has_schedule(edges, instance, &more) {
                stack.push((value + 1, more));
            }
        }
    }
    best
}

/// Bellman and Ford: hold the readers back, settle the edges, and see whether the writers are in time.
fn has_schedule(
    edges: &[(Node, Node, i32)],
    instance: Instance<'_>,
    picked: &[(Value, Option<Node>)],
) -> bool {
    let mut times = vec![i64::MIN / 2; instance.node_count()];
    for reader in picked.iter().filter_map(|pick| pick.1) {
        times[reader as usize] = -instance.read_offset(reader);
    }
    while let Some(&(from, to, latency)) = edges
        .iter()
        .find(|&&(from, to, latency)| times[to as usize] < times[from as usize] + i64::from(latency))
    {
        times[to as usize] = times[from as usize] + i64::from(latency);
    }
    picked
        .iter()
        .map(|pick| instance.writer(pick.0))
        .all(|writer| times[writer as usize] + instance.write_offset(writer) < 0)
}

/// The nodes at or below `start`.
pub fn below(edges: &[(Node, Node, i32)], start: Node) -> Vec<Node> {
    let mut found = vec![start];
    while let Some(edge) = edges.iter().find(|edge| found.contains(&edge.0) && !found.contains(&edge.1)) {
        found.push(edge.1);
    }
    found
}
