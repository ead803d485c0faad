//! The models against the known answers of the classic litmus tests.

mod notation;
mod witnesses;

use notation::{event, execution};
use weakmem_model::{Model, WeakStep, weak_steps};

/// Each row is an execution, and the models that allow it.
fn check(rows: &[(&str, &str)]) {
    for (text, allowing) in rows {
        let execution = execution(text);
        for model in Model::ALL {
            let allowed = allowing.split(' ').any(|name| name == model.name());
            assert_eq!(model.allows(&execution), allowed, "cat, {model:?}: {text}");
            assert_eq!(model.consistent(&execution), allowed, "matrices, {model:?}: {text}");
            assert_eq!(model.admits(&execution).is_ok(), allowed, "clocks, {model:?}: {text}");
        }
        if Model::Ra.consistent(&execution) {
            assert_eq!(weak_steps(&execution).is_empty(), allowing.contains("sc"), "{text}");
        }
    }
}

const ALL: &str = "rc11 ra sc tso";

#[test]
fn message_passing_needs_release_and_acquire() {
    check(&[
        ("Wx=1 Wy=1 | Ry=1 Rx=1", ALL),
        ("Wx=1 Wy=1 | Ry=1 Rx=0", "rc11 ra"),
        ("Wx=1 Wy=1:rel | Ry=1 Rx=0", "rc11 ra"),
        ("Wx=1 Wy=1 | Ry=1:acq Rx=0", "rc11 ra"),
        ("Wx=1 Wy=1:rel | Ry=1:acq Rx=0", ""),
        ("Wx=1 F:rel Wy=1 | Ry=1 F:acq Rx=0", ""),
        ("Wx=1 F:rel Wy=1 | Ry=1:acq Rx=0", ""),
        ("Wx=1 F:acq Wy=1 | Ry=1 F:acq Rx=0", "rc11 ra"),
        ("Wx=1 F:rel Wy=1 | F:acq Ry=1 Rx=0", "rc11 ra"),
        ("Wx=1 Wy=1:rel | Ry=1:acq Wz=1:rel | Rz=1:acq Rx=0", ""),
        ("Wx=1 Wy=1:rel | Ry=1 F:ar Wz=1 | Rz=1:acq Rx=0", ""),
    ]);
}

#[test]
fn loads_never_release_and_stores_never_acquire() {
    check(&[
        ("Wx=1 Rz=0:sc Wy=1 | Ry=1:acq Rx=0", "rc11 ra"),
        ("Wx=1 Wy=1:rel | Ry=1 Wz=1:sc Rx=0", "rc11 ra"),
    ]);
}

#[test]
fn release_sequences_go_through_updates_only() {
    check(&[
        ("Wx=1 Wy=1:rel | Uy=1>2 | Ry=2:acq Rx=0", ""),
        ("Wx=1 Wy=1:rel | Uy=1>2 | Uy=2>3 | Ry=3:acq Rx=0", ""),
        ("Wx=1 Wy=1:rel Wy=2 | Ry=2:acq Rx=0", "rc11 ra"),
        ("Wx=1 Wy=1:rel | Uyz=10>21 | Rz=1:acq Rx=0", ""),
        ("Wx=1 Wy=1:rel | Uy=1>2! | Ry=2:acq Rx=0", "rc11 ra"),
        ("Wx=1 Wy=1:rel | Ry=1!:acq Rx=0", "rc11 ra"),
    ]);
}

#[test]
fn store_buffering_needs_sc_or_a_drain() {
    check(&[
        ("Wx=1:rel Ry=0:acq | Wy=1:rel Rx=0:acq", "rc11 ra tso"),
        ("Wx=1:sc Ry=0:sc | Wy=1:sc Rx=0:sc", "ra"),
        ("Wx=1:sc Ry=0 | Wy=1:sc Rx=0", "rc11 ra"),
        ("Wx=1 Ry=0:sc | Wy=1 Rx=0:sc", "rc11 ra tso"),
        ("Wx=1 F:sc Ry=0 | Wy=1 F:sc Rx=0", "ra"),
        ("Wx=1 F:sc Ry=0 | Wy=1:sc Rx=0:sc", "ra"),
        ("Wx=1 F:ar Ry=0 | Wy=1 F:ar Rx=0", "rc11 ra tso"),
        ("Wx=1 Wz=1:na Ry=0 | Wy=1 Rw=0:na Rx=0", "rc11 ra tso"),
        ("Wx=1 Uz=0>1 Ry=0 | Wy=1 Uw=0>1 Rx=0", "rc11 ra"),
        ("Wx=1 Cy=0 | Wy=1 Cx=0", "rc11 ra"),
        ("Wx=1 Cz=0 Ry=0 | Wy=1 Cy=1 Rx=0", "rc11 ra"),
        ("Wx=1 Cy=0 | Wy=1 Rx=0", "rc11 ra tso"),
        ("Cz=0 Wx=1 Ry=0 | Wy=1 Cx=0", "rc11 ra tso"),
        ("Wx=1 Rx=1 Ry=0 | Wy=1 Ry=1 Rx=0", "rc11 ra tso"),
    ]);
}

#[test]
fn no_model_has_load_buffering() {
    check(&[("Rx=1 Wy=1 | Ry=1 Wx=1", "")]);
}

#[test]
fn independent_reads_agree_under_sc_only() {
    check(&[
        ("Wx=1:rel | Wy=1:rel | Rx=1:acq Ry=0:acq | Ry=1:acq Rx=0:acq", "rc11 ra"),
        ("Wx=1:sc | Wy=1:sc | Rx=1:sc Ry=0:sc | Ry=1:sc Rx=0:sc", "ra"),
        ("Wx=1:sc | Wy=1:sc | Rx=1:acq Ry=0:sc | Ry=1:acq Rx=0:sc", "rc11 ra"),
        ("Wx=1 | Wy=1 | Rx=1 F:sc Ry=0 | Ry=1 F:sc Rx=0", "ra"),
        ("Wx=1 | Wy=1 | Rx=1 F:ar Ry=0 | Ry=1 F:ar Rx=0", "rc11 ra"),
    ]);
}

#[test]
fn shapes_with_coherence_edges_have_their_known_answers() {
    check(&[
        // 2+2W
        ("Wx=2:rel Wy=1:rel | Wy=2:rel Wx=1:rel", "rc11 ra"),
        ("Wx=2:sc Wy=1:sc | Wy=2:sc Wx=1:sc", "ra"),
        ("Wx=2 F:sc Wy=1 | Wy=2 F:sc Wx=1", "ra"),
        // R
        ("Wx=1 Wy=1 | Wy=2 Rx=0", "rc11 ra tso"),
        ("Wx=1:sc Wy=1:sc | Wy=2:sc Rx=0:sc", "ra"),
        // RWC
        ("Wx=1 | Rx=1 Ry=0 | Wy=1 Rx=0", "rc11 ra tso"),
        ("Wx=1 | Rx=1 F:sc Ry=0 | Wy=1 F:sc Rx=0", "ra"),
        // W+RWC
        ("Wx=1 Wz=1:rel | Rz=1:acq F:sc Ry=0 | Wy=1 F:sc Rx=0", "ra"),
        // Z6.U, which RC11 allows and C11 did not.
        ("Wx=1:sc Wy=1:rel | Uy=1>2:sc Ry=3 | Wy=3:sc Rx=0:sc", "rc11 ra"),
        ("Wx=1:sc Wy=1:sc | Uy=1>2:sc Ry=3 | Wy=3:sc Rx=0:sc", "ra"),
    ]);
}

#[test]
fn sc_events_are_ordered_through_events_at_other_locations() {
    check(&[
        ("Wx=1:sc Wz=1:rel | Rz=1:acq Ry=0:sc | Wy=1:sc Rx=0:sc", "ra"),
        ("Wx=1:sc Wx=2:rel | Rx=2:acq Ry=0:sc | Wy=1:sc Rx=0:sc", "rc11 ra"),
        ("Wx=1:sc Wz=1:na Wx=2:rel | Rx=2:acq Ry=0:sc | Wy=1:sc Rx=0:sc", "ra"),
        ("Wx=1:sc Az Dz Wx=2:rel | Rx=2:acq Ry=0:sc | Wy=1:sc Rx=0:sc", "rc11 ra"),
    ]);
}

#[test]
fn every_model_is_coherent_and_atomic() {
    check(&[
        ("Wx=1 Wx=2 | Rx=1 Rx=2", ALL),
        ("Wx=1 Wx=2 | Rx=2 Rx=1", ""),
        ("Wx=1 | Rx=1 Rx=0", ""),
        ("Wx=2 Wx=1", ""),
        ("Wx=1 Rx=0", ""),
        ("Rx=2 Wx=1 | Wx=2", ""),
        ("Ux=0>1 | Ux=1>2", ALL),
        ("Ux=0>1 | Ux=0>2", ""),
        ("Wx=1 | Ux=0>2", ""),
    ]);
}

#[test]
fn accesses_do_not_tear() {
    check(&[
        ("Wxy=11 | Rxy=11", ALL),
        ("Wxy=11 | Rxy=10", ""),
        ("Wxy=12 | Wxy=21", ""),
        ("Wx=1 | Wy=1 | Rxy=10", ALL),
        ("Wxy=11 | Wy=2 | Rxy=12", ALL),
        ("Wxy=11 | Wy=2 | Rxy=02", ""),
        // A thread may see its own store before the one that it follows.
        ("Wxy=11 | Wy=2 Rxy=02", "rc11 ra tso"),
        ("Wx=1 Rxy=10 | Wy=1 Rxy=01", "rc11 ra tso"),
        ("Wx=1:sc Rxy=10:sc | Wy=1:sc Rxy=01:sc", "ra"),
    ]);
}

#[test]
fn every_read_synchronises_under_sc_and_tso_unless_overwritten() {
    for (text, live) in
        [("Wx=1:na Wy=1 | Ry=1 Rx=1:na", true), ("Wx=1:na Wy=1 | Ry=1! Rx=1:na", false)]
    {
        let execution = execution(text);
        for model in Model::ALL {
            let hb = model.happens_before(&execution);
            let ordered = hb.contains(event(&execution, 0, 0), event(&execution, 1, 1));
            assert_eq!(
                ordered,
                live && matches!(model, Model::Sc | Model::Tso),
                "{model:?}: {text}"
            );
        }
    }
}

#[test]
fn weak_steps_name_one_edge_of_each_cycle() {
    // The first read is stale too, but an interleaving explains that.
    let stale = execution("Wx=1 Wy=1 Wz=1 | Rz=0 Ry=1 Rx=0");
    let (read, missed) = (event(&stale, 1, 2), event(&stale, 0, 0));
    assert_eq!(weak_steps(&stale), [WeakStep::StaleRead { read, missed }]);

    let crossed = execution("Wx=2 Wy=1 | Wy=2 Wx=1");
    let (write, overtaken) = (event(&crossed, 1, 1), event(&crossed, 0, 0));
    assert_eq!(weak_steps(&crossed), [WeakStep::ReorderedWrites { write, overtaken }]);
}
