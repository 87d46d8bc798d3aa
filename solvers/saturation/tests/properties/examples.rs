//! Small graphs whose answers are known by reasoning.

use highwater_saturation::{
    Access, Dag, Deadline, Edge, Graph, GraphError, KillersKind, KillingError, WitnessError,
    check_killing_function, check_witness, enumerate, exact, greedy_k,
};

use crate::solvers::{checked, proved};

/// Nodes that each write one `GR` value, joined by flow edges.
fn flow_graph(nodes: usize, edges: &[(usize, usize)]) -> Dag {
    let mut graph = Graph::default();
    let nodes: Vec<_> = (0..nodes).map(|node| graph.add_node(&node.to_string(), "op")).collect();
    let values: Vec<_> = nodes.iter().map(|&node| graph.add_value(node, "GR").unwrap()).collect();
    edges.iter().for_each(|&(from, to)| graph.add_edge(Edge::flow(values[from], nodes[to])));
    graph.unroll(1).unwrap()
}

#[test]
fn greedy_k_avoids_the_cycle_that_its_ratios_lead_to() {
    // Node 10 would kill value 0 after 12, and node 11 value 1 after 13; but 10 precedes 13, and 11 precedes 12.
    let mut edges = vec![(0, 12), (0, 10), (1, 13), (1, 11), (10, 13), (11, 12)];
    edges.extend((2..10).map(|source| (source, if source < 6 { 10 } else { 11 })));
    let dag = flow_graph(14, &edges);
    let instance = dag.instance("GR").unwrap();
    assert_eq!(checked(instance, &greedy_k(instance, Deadline::NEVER)), 10);
}

#[test]
fn greedy_k_breaks_a_tie_toward_the_killer_that_covers_more() {
    let dag = flow_graph(5, &[(0, 2), (0, 3), (1, 3), (3, 4)]);
    let instance = dag.instance("GR").unwrap();
    assert_eq!(checked(instance, &greedy_k(instance, Deadline::NEVER)), 3);
}

#[test]
fn greedy_k_prefers_a_killer_that_writes_nothing_in_either_order() {
    for readers in [["store", "add"], ["add", "store"]] {
        let mut graph = Graph::default();
        let load = graph.add_node("load", "");
        let value = graph.add_value(load, "GR").unwrap();
        for id in readers {
            let reader = graph.add_node(id, "");
            graph.add_edge(Edge::flow(value, reader));
            if id == "add" {
                graph.add_value(reader, "GR").unwrap();
            }
        }
        let dag = graph.unroll(1).unwrap();
        let instance = dag.instance("GR").unwrap();
        assert_eq!(checked(instance, &greedy_k(instance, Deadline::NEVER)), 2);
    }
}

#[test]
fn with_offsets_no_killing_function_may_reach_the_saturation() {
    let mut graph = Graph::default();
    let [a, b, c] = ["a", "b", "c"].map(|id| graph.add_node(id, "op"));
    let value = graph.add_value(a, "GR").unwrap();
    graph.add_value(c, "GR").unwrap();
    graph.set_offset(b, Access::Read, Some("GR"), 2).unwrap();
    [Edge::flow(value, b), Edge::flow(value, c), Edge::serial(b, c)]
        .into_iter()
        .for_each(|edge| graph.add_edge(edge));
    let dag = graph.unroll(1).unwrap();
    let instance = dag.instance("GR").unwrap();

    let outcome = exact(instance, Deadline::NEVER);
    assert_eq!(proved(instance, &outcome), 2);
    assert_eq!(outcome.answer.unwrap().killers_kind, KillersKind::LastReaders);
    assert_eq!(checked(instance, &enumerate(instance, Deadline::NEVER)), 1);
}

#[test]
fn a_path_that_dips_far_below_zero_still_orders_a_read_before_a_write() {
    // The latencies from the reader of `first` to the writer of `second` sum to `total`.
    for (total, expected) in [(0, 1), (-1, 2)] {
        let mut graph = Graph::default();
        let nodes: Vec<_> = (0..=81).map(|node| graph.add_node(&node.to_string(), "op")).collect();
        let first = graph.add_value(nodes[0], "GR").unwrap();
        graph.add_value(nodes[81], "GR").unwrap();
        graph.add_edge(Edge::flow(first, nodes[1]));
        for step in 1..81 {
            let latency = if step == 1 {
                1 + total
            } else if step <= 40 {
                1
            } else {
                -1
            };
            graph.add_edge(Edge { latency, ..Edge::serial(nodes[step], nodes[step + 1]) });
        }
        let dag = graph.unroll(1).unwrap();
        let instance = dag.instance("GR").unwrap();
        assert_eq!(proved(instance, &exact(instance, Deadline::NEVER)), expected);
        assert_eq!(checked(instance, &greedy_k(instance, Deadline::NEVER)), expected);
        assert!(
            checked(instance, &highwater_saturation::greedy_k_fast(instance, Deadline::NEVER)) <= expected
        );
    }
}

#[test]
fn only_values_that_die_are_mapped_and_only_to_potential_killers() {
    let dag = flow_graph(3, &[(0, 1), (0, 2), (1, 2)]);
    let check = |killers: &[_]| check_killing_function(dag.instance("GR").unwrap(), killers, Deadline::NEVER);
    assert_eq!(check(&[Some(2), Some(2), None]), Ok(()));
    assert_eq!(check(&[None, Some(2), None]), Err(KillingError::Unmapped(0)));
    assert_eq!(check(&[Some(1), Some(2), None]), Err(KillingError::NotAKiller { value: 0, killer: 1 }));
    assert_eq!(check(&[Some(2), Some(2), Some(2)]), Err(KillingError::NotAKiller { value: 2, killer: 2 }));
    assert_eq!(check(&[]), Err(KillingError::Length { entries: 0, values: 3 }));
}

#[test]
fn the_checker_refuses_each_kind_of_false_witness() {
    let dag = flow_graph(3, &[(0, 2), (1, 2)]);
    let check = |values: &[_], schedule: &[_], time| {
        let witness = highwater_saturation::Witness { schedule: schedule.to_vec(), time };
        check_witness(dag.instance("GR").unwrap(), values, &witness)
    };
    assert_eq!(check(&[0, 1], &[0, 0, 1], 1), Ok(()));
    assert_eq!(check(&[0, 1], &[0, 0], 1), Err(WitnessError::Length { times: 2, nodes: 3 }));
    assert_eq!(check(&[0], &[0, 1, 1], 1), Err(WitnessError::BrokenEdge { from: 1, to: 2 }));
    assert_eq!(check(&[0, 0], &[0, 0, 1], 1), Err(WitnessError::BadValue(0)));
    assert_eq!(check(&[3], &[0, 0, 1], 1), Err(WitnessError::BadValue(3)));
    assert_eq!(check(&[0, 2], &[0, 0, 1], 1), Err(WitnessError::NotAlive(2)), "not yet written");
    assert_eq!(check(&[0, 2], &[0, 0, 1], 2), Err(WitnessError::NotAlive(0)), "already read");
}

/// `x = x[-2] * k`, with a store that waits for the store before it.
fn recurrence() -> Graph {
    let mut graph = Graph::default();
    let [store, x, k] =
        [("s", "store"), ("x", "mul"), ("k", "livein")].map(|(id, op)| graph.add_node(id, op));
    let [x_value, k_value] = [x, k].map(|node| graph.add_value(node, "FP").unwrap());
    graph.add_edge(Edge { distance: 2, ..Edge::flow(x_value, x) });
    graph.add_edge(Edge::flow(k_value, x));
    graph.add_edge(Edge::flow(x_value, store));
    graph.add_edge(Edge { distance: 1, ..Edge::serial(store, store) });
    graph
}

#[test]
fn unrolling_adds_live_ins_and_live_outs_and_keeps_one_invariant() {
    let dag = recurrence().unroll(3).unwrap();
    let instance = dag.instance("FP").unwrap();
    let describe = |value| {
        let readers: Vec<_> =
            instance.readers(value).iter().map(|&reader| dag.id(reader).to_string()).collect();
        format!("{}:{}", dag.id(instance.writer(value)), readers.join(","))
    };
    let values: Vec<_> = (0..instance.value_count() as u32).map(describe).collect();
    assert_eq!(values, ["k:", "x@-1:x@1", "x@-2:x@0", "x@0:s@0,x@2", "x@1:", "x@2:"]);
    assert_eq!((dag.node_count(), dag.edge_count(), dag.copies()), (9, 11, 3));
    assert_eq!(proved(instance, &exact(instance, Deadline::NEVER)), 4);
}

#[test]
fn an_unroll_factor_past_the_limits_is_refused_before_any_work() {
    assert!(matches!(recurrence().unroll(u32::MAX), Err(GraphError::TooLarge { .. })));
    assert!(matches!(recurrence().unroll(0), Err(GraphError::NoCopies)));
}
