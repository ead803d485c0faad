use crate::support::Run;
use crate::{Place, assert_complete, assert_refused, own, start, wait_for};
use std::fs;
use std::process::Command;
use std::time::Duration;

/// Kills a command so often, each time soon after a save, and has it go on. Each run that gets to its
/// end must say what an uninterrupted one says.
fn survives(kills: u32, words: &str) {
    let (place, mut random) = (Place::new(), fastrand::Rng::with_seed(kills.into()));
    let (expected, saved) = (place.run(words), || fs::read(place.file("saved")).ok());
    assert_eq!(expected.status, Some(0), "{expected:?}");
    let mut left = kills;
    loop {
        let (before, jobs) = (saved(), random.u32(1..=2));
        let options = format!(" --checkpoint saved --checkpoint-every 0.002 --jobs {jobs} ");
        let words = words.replacen(' ', &options, 1);
        let mut child = start(&mut place.command(&words));
        if left > 0 && wait_for(&mut child, || saved() != before) {
            std::thread::sleep(Duration::from_micros(random.u64(..10_000)));
            child.kill().unwrap();
        }
        let run = Run::from(child.wait_with_output().unwrap());
        if run.status.is_none() {
            left -= 1;
            continue;
        }
        assert_eq!((run.status, &run.stdout), (expected.status, &expected.stdout), "{run:?}");
        assert!(!place.list("").iter().any(|name| name.ends_with(".part")));
        if left == 0 {
            return;
        }
        fs::remove_file(place.file("saved")).unwrap();
    }
}

#[test]
fn a_check_that_is_killed_twenty_times_has_the_count_of_an_uninterrupted_one() {
    survives(20, "check swaps.ll");
}

#[test]
fn linearize_goes_on_amid_its_clients() {
    survives(8, "linearize michael_scott.c --spec queue --ops 6");
}

#[test]
fn the_general_checker_goes_on_too() {
    survives(8, "check late.c --model imm -- -DTURNS=3 -DFIXED");
}

#[test]
fn whether_symmetry_holds_does_not_depend_on_where_the_search_is_cut() {
    let place = Place::new();
    fs::copy(own("window.c"), place.file("window.c")).unwrap();
    let whole = place.run("check window.c --jobs 1");
    let cut = place.run("check window.c --checkpoint saved --checkpoint-every 0.0001");
    assert_eq!((whole.status, whole.json()), (Some(0), cut.json()));
}

/// Starts a check that never saves by itself, and ends it by a signal.
fn interrupted(place: &Place, signal: &str) -> Run {
    let words = "check swaps.ll --no-reductions --checkpoint saved --checkpoint-every 1e9";
    let mut child = start(&mut place.command(words));
    assert!(wait_for(&mut child, || place.file("saved").exists()));
    std::thread::sleep(Duration::from_millis(50));
    assert!(
        Command::new("kill").args([signal, &child.id().to_string()]).status().unwrap().success()
    );
    child.wait_with_output().unwrap().into()
}

#[test]
fn a_signal_saves_the_work_so_far() {
    let place = Place::new();
    let mut counts = Vec::new();
    while counts.iter().filter(|count| **count > 0).count() < 3 {
        let run = interrupted(&place, ["-INT", "-TERM"][counts.len() % 2]);
        // The signal may come before the command is ready for it.
        if run.status == Some(3) && run.stderr.contains("saved in saved") {
            counts.push(run.json()["executions"].as_u64().unwrap());
        }
    }
    counts.retain(|count| *count > 0);
    assert!(counts.is_sorted(), "{counts:?}");
}

#[test]
fn a_violation_is_the_same_one_also_from_a_finished_checkpoint() {
    let place = Place::new();
    let expected = place.run("check late.c");
    assert_eq!(expected.status, Some(1));
    for _ in 0..2 {
        let run = place.run("check late.c --checkpoint saved --checkpoint-every 0.002");
        assert_eq!(run.json()["error"], expected.json()["error"]);
    }
}

#[test]
fn a_file_that_is_not_this_checks_own_is_refused_and_left_as_it_is() {
    let (place, whole) = (Place::new(), fs::read(own("stored/1.checkpoint")).unwrap());
    let refuses = |bytes: &[u8], words: &str, cause: &str| {
        fs::write(place.file("saved"), bytes).unwrap();
        assert_refused(&place.run(&format!("{words} --checkpoint saved")), cause);
        assert!(fs::read(place.file("saved")).unwrap() == bytes);
    };
    for length in [5, 19, 20, 21, 50, 86, whole.len() / 2, whole.len() - 1] {
        refuses(&whole[..length], "check swaps.ll", "truncated or damaged");
    }
    let changed = |at: usize, byte: u8| [&whole[..at], &[byte], &whole[at + 1..]].concat();
    refuses(&changed(200, !whole[200]), "check swaps.ll", "truncated or damaged");
    refuses(&changed(19, b'9'), "check swaps.ll", "format 9, which needs a later weakmem");
    refuses(b"", "check swaps.ll", "empty");
    refuses(b"int main(void) {}\n", "check swaps.ll", "no checkpoint of weakmem");
    refuses(&whole, "check late.c", "another program");
    refuses(&whole, "check swaps.ll --model tso", "the model rc11, and this is tso");
    refuses(&whole, "check swaps.ll --unroll 3", "`check`, and this is `check --unroll 3`");
    refuses(&whole, "check swaps.ll --volatile atomic", "and this is `check --volatile atomic`");
    refuses(&whole, "linearize michael_scott.c --spec queue --ops 2", "`linearize --spec queue");
    fs::write(place.file("short.c"), "int main(void) {}").unwrap();
    place.run("check short.c --volatile atomic --checkpoint other");
    assert_refused(&place.run("check short.c --checkpoint other"), "for `check --volatile atomic");
    assert_refused(&place.run("check swaps.ll --checkpoint none/saved"), "folder does not exist");
    assert_refused(&place.run("check swaps.ll --checkpoint ."), "must be a plain file");
}

#[test]
fn a_checkpoint_of_the_first_format_goes_on_from_where_it_was() {
    let place = Place::new();
    fs::copy(own("stored/1.checkpoint"), place.file("saved")).unwrap();
    // This only deals what is left, and so tells what was done.
    let dealt = place.run("check swaps.ll --checkpoint saved --cluster manual");
    assert_eq!(dealt.json()["executions"], 569_703);
    assert_complete(&place.run("check swaps.ll --checkpoint saved"));
}

#[test]
fn a_full_disk_loses_no_earlier_checkpoint() {
    let (place, earlier) = (Place::new(), fs::read(own("stored/1.checkpoint")).unwrap());
    fs::write(place.file("saved"), &earlier).unwrap();
    // No file may grow past 512 bytes.
    let script = "trap '' XFSZ; ulimit -f 1; \
        exec \"$0\" check --json swaps.ll --checkpoint saved --checkpoint-every 0.002";
    let mut shell = Command::new("sh");
    shell.current_dir(place.file("")).args(["-c", script, env!("CARGO_BIN_EXE_weakmem")]);
    let run = Run::of(&mut shell);
    assert_complete(&run);
    assert_eq!(run.stderr.matches("saved: cannot write it").count(), 1, "{run:?}");
    assert!(fs::read(place.file("saved")).unwrap() == earlier);
    assert_eq!(place.list(""), ["late.c", "michael_scott.c", "saved", "swaps.ll"]);
}

#[test]
fn a_program_is_the_same_one_with_another_temporary_folder() {
    let place = Place::new();
    fs::write(place.file("a.cpp"), "#include <genmc.h>\n#include <mutex>\nint main() {}").unwrap();
    for folder in ["t", "temporary"] {
        fs::create_dir(place.file(folder)).unwrap();
        let mut command = place.command("check a.cpp --checkpoint saved");
        let run = Run::of(command.env("TMPDIR", place.file(folder)));
        assert_eq!(run.status, Some(0), "{run:?}");
    }
}
