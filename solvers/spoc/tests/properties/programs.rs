//! How a program becomes a DAG, and the faults that it can hold.

use highwater_spoc::{Dag, Depth, Image, MAX_DEPTH, Operation, Unit};

use crate::sample::{dag, program};

#[test]
fn reused_variables_resolve_to_their_latest_write() {
    let dag = dag(
        "not a a; global_max a v; sub a b a; scalar v+1 v; convolution b a k v 3; add_const a a v",
        "a c",
    );
    let sub = &dag.vertices()[2];
    assert_eq!((sub.unit, sub.operation, sub.output), (Unit::Alu, Operation::Sub, Some(Image::Vertex(2))));
    assert_eq!(
        (&sub.inputs[..], &sub.successors[..]),
        (&[Image::Input(1), Image::Vertex(0)][..], &[4, 5][..])
    );
    assert_eq!((dag.statement(2).line, dag.statement(2).to_string().as_str()), (Some(3), "a = sub(b, a)"));
    assert_eq!(dag.vertices()[4].unit, Unit::Host);
    assert_eq!([&dag.vertices()[3].reads, &dag.vertices()[5].reads], [&[0], &[1]]);
    assert_eq!(dag.outputs(), [Image::Vertex(5), Image::Input(2)]);
}

#[test]
fn a_write_through_a_pointer_keeps_the_other_elements() {
    let dag = dag("global_max a *p; global_max b *p; global_max c p[1]; global_min a *p", "");
    assert_eq!(dag.parts(3).collect::<Vec<_>>(), [3, 2, 1]);
}

#[test]
fn faults_name_their_line_and_cause() {
    let long = format!("add_const o a {}", "1".repeat(5000));
    for (statements, outputs, line, message) in [
        ("not x a; add o x", "o", Some(2), "op 1: `add` takes 2 input images, not 1"),
        ("add_const o a", "o", Some(1), "takes 1 parameter, not 0"),
        ("global_max a v w", "", Some(1), "takes 1 result, not 2"),
        ("not o x; not x a", "o", Some(1), "`x` is read before it is defined"),
        ("not x a", "o", None, "the output `o` is no input"),
        ("not o a", "o o", None, "names `o` twice"),
        ("global_max a v+1", "", Some(1), "`v+1` is no scalar"),
        ("global_max a full[0]", "", Some(1), "overwrites a kernel"),
        ("global_max a m[i]; scalar i+1 i", "", Some(1), "is indexed by `i`"),
        (&long, "o", Some(1), "longer than the limit"),
    ] {
        let error = Dag::new(program(statements, outputs)).unwrap_err();
        assert!(error.line == line && error.to_string().contains(message), "{error}");
    }
    assert_eq!(
        [0, 1, MAX_DEPTH, MAX_DEPTH + 1].map(|stages| Depth::new(stages).is_ok()),
        [false, true, true, false]
    );
}
