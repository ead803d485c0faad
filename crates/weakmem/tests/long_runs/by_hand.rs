use crate::support::Run;
use crate::{Place, assert_complete, assert_refused, own};
use std::fs;

const CLUSTER: &str = "--cluster manual --cluster-folder run --units 6 --slice 0.01";

/// After so many units, each has the time to finish.
const SHORT_UNITS: usize = 24;

/// Goes round until there is a verdict. `treat` is given each unit's number and name.
fn rounds(place: &Place, words: &str, mut treat: impl FnMut(usize, &str)) -> Run {
    let mut count = 0..;
    loop {
        let slice = if count.start < SHORT_UNITS { "" } else { " --slice 1000" };
        let run = place.run(&format!("{words} {CLUSTER}{slice}"));
        let units = place.list("run/units");
        if units.is_empty() {
            assert!(count.start > 0, "no unit was made: {run:?}");
            return run;
        }
        assert_eq!((run.status, &run.json()["reason"]), (Some(3), &"units".into()), "{run:?}");
        assert!(units.len() <= 6);
        for (unit, number) in units.iter().zip(&mut count) {
            treat(number, unit.strip_suffix(".unit").unwrap());
        }
    }
}

fn work(place: &Place, unit: &str) -> Run {
    let run = place.run(&format!("work run/units/{unit}.unit --jobs 1"));
    assert_eq!(run.status, Some(0), "{run:?}");
    run
}

#[test]
fn units_that_are_lost_damaged_late_or_run_twice_give_the_local_count() {
    let place = Place::new();
    let result = |unit: &str| place.file(format!("run/results/{unit}.result"));
    let mut earlier = Vec::new();
    let run = rounds(&place, "check swaps.ll", |number, unit| match number % 9 {
        1 => fs::remove_file(place.file(format!("run/units/{unit}.unit"))).unwrap(),
        2 => fs::write(place.file(format!("run/units/{unit}.unit")), "weakmem unit 1\n").unwrap(),
        3 => fs::write(result(unit), "weakmem result 1\n").unwrap(),
        // A result that has been taken in comes again, in place of this unit's.
        4 if !earlier.is_empty() => fs::write(result(unit), &earlier).unwrap(),
        5 => {}
        _ => {
            assert_eq!(work(&place, unit).json()["unit"], "handed-in");
            assert_eq!(work(&place, unit).json()["unit"], "not-needed");
            earlier = fs::read(result(unit)).unwrap();
        }
    });
    assert_complete(&run);
    assert_eq!(place.list("run/results"), [""; 0]);
}

#[test]
fn a_unit_that_is_never_run_never_gives_ok() {
    let place = Place::new();
    let words = format!("check swaps.ll {CLUSTER}");
    assert_eq!(place.run(&words).status, Some(3));
    let kept = place.list("run/units").remove(0);
    let words = words + " --slice 1000";
    while let Some(other) = place.list("run/units").into_iter().find(|unit| *unit != kept) {
        work(&place, other.strip_suffix(".unit").unwrap());
        assert_eq!(place.run(&words).status, Some(3));
    }
    // What is left can also be done here.
    assert_complete(&place.run("check swaps.ll --checkpoint run/weakmem.checkpoint"));
    assert_complete(&place.run(&words));
    assert_eq!(place.list("run/units"), [""; 0]);
}

#[test]
fn an_error_in_any_unit_ends_the_search() {
    let place = Place::new();
    let run = rounds(&place, "check late.c", |_, unit| {
        // An archive drops the folder if it is empty.
        let _ = fs::remove_dir(place.file("run/results"));
        work(&place, unit);
    });
    assert_eq!((run.status, &run.json()["error"]["kind"]), (Some(1), &"assertion".into()));
}

#[test]
fn linearize_has_the_local_report_and_its_units_need_no_sources() {
    let (place, words) = (Place::new(), "linearize michael_scott.c --spec queue --ops 7");
    let (source, aside) = (place.file("michael_scott.c"), place.file("aside"));
    let run = rounds(&place, words, |_, unit| {
        fs::rename(&source, &aside).unwrap();
        work(&place, unit);
        fs::rename(&aside, &source).unwrap();
    });
    assert_eq!(run.json(), place.run(words).json());
}

#[test]
fn units_that_wait_are_no_verdict_on_a_loop() {
    let place = Place::new();
    fs::copy(own("reversal.c"), place.file("reversal.c")).unwrap();
    let run = rounds(&place, "check reversal.c", |_, unit| _ = work(&place, unit));
    assert_eq!(run.status, Some(0), "{run:?}");
}

#[test]
fn a_folder_of_the_first_format_goes_on_from_where_it_was() {
    let place = Place::new();
    for folder in ["", "units", "results"] {
        let (from, to) = (own("stored/1").join(folder), place.file("run").join(folder));
        fs::create_dir(&to).unwrap();
        for file in from.read_dir().unwrap().flatten().filter(|it| it.path().is_file()) {
            fs::copy(file.path(), to.join(file.file_name())).unwrap();
        }
    }
    let units = place.list("run/units");
    let answer = |unit: &String| work(&place, unit.strip_suffix(".unit").unwrap()).json();
    let fates = Vec::from_iter(units.iter().map(|unit| answer(unit)["unit"].clone()));
    assert_eq!(fates, ["not-needed", "handed-in"]);
    let run = place.run(&format!("check swaps.ll {CLUSTER}"));
    assert!(!run.stderr.contains("warning"), "{run:?}");
    assert!(place.list("run/units").iter().all(|unit| !units.contains(unit)));
    assert_complete(&place.run("check swaps.ll --checkpoint run/weakmem.checkpoint"));
}

#[test]
fn another_checks_folder_and_what_is_no_unit_are_refused() {
    let place = Place::new();
    place.run(&format!("check swaps.ll {CLUSTER}"));
    let units = place.list("run/units");
    assert_refused(&place.run(&format!("check late.c {CLUSTER}")), "another program");
    assert_eq!(place.list("run/units"), units);
    assert_refused(&place.run("work swaps.ll"), "this is no unit");
    assert_refused(&place.run("work run/weakmem.plan"), "this is no unit");
    let mut without = place.command("check swaps.ll --cluster slurm");
    assert_refused(&Run::of(without.env("PATH", "")), "cannot run Slurm's `squeue`");
}
