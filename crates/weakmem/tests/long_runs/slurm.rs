//! A real Slurm with two nodes, which `scripts/slurm` starts.

use crate::support::{self, Run};
use crate::{Place, assert_complete, assert_refused, start, wait_for};
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

const CLUSTER: &str = "--cluster slurm --units 4";

struct Slurm {
    script: Child,
    configuration: String,
}

impl Slurm {
    fn start() -> Self {
        let mut script = Command::new(support::root().join("scripts/slurm"))
            .args(["sh", "-c", "echo \"$SLURM_CONF\"; cat"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let line = BufReader::new(script.stdout.take().unwrap()).lines().next();
        Self { script, configuration: line.expect("Slurm starts").unwrap() }
    }

    fn reach<'c>(&self, command: &'c mut Command) -> &'c mut Command {
        command.env("SLURM_CONF", &self.configuration)
    }

    fn ask(&self, words: &str) -> Vec<String> {
        let mut words = words.split(' ');
        let run = Run::of(self.reach(Command::new(words.next().unwrap()).args(words)));
        run.stdout.lines().map(String::from).collect()
    }

    fn jobs(&self, states: &str) -> Vec<String> {
        self.ask(&format!("squeue --noheader --array --format=%i --states={states}"))
    }
}

impl Drop for Slurm {
    fn drop(&mut self) {
        drop(self.script.stdin.take());
        let _ = self.script.wait();
    }
}

/// Jobs are cancelled and run twice, and the submitting command is killed, before it may finish.
fn the_count_is_the_local_one_whatever_happens(slurm: &Slurm) {
    let place = Place::new();
    let words = format!("check swaps.ll {CLUSTER} --cluster-folder run");
    let submit = |more: &str| start(slurm.reach(&mut place.command(&format!("{words} {more}"))));

    // These jobs are held, so that none can end by itself.
    let mut first = submit("--slice 0.01 --sbatch=--hold");
    assert!(wait_for(&mut first, || slurm.jobs("PD").len() == 4));
    let held = slurm.jobs("PD");
    assert_refused(&submit("--slice 1").wait_with_output().unwrap().into(), "another command");
    slurm.ask(&format!("scancel {} {}", held[0], held[1]));
    assert!(wait_for(&mut first, || slurm.jobs("PD").iter().any(|job| !held.contains(job))));
    first.kill().unwrap();
    let first = Run::from(first.wait_with_output().unwrap());
    assert!(["with no result", "JobHeld"].iter().all(|it| first.stderr.contains(it)), "{first:?}");

    // One unit is run here as well, while Slurm runs it. Their results wait for the next command.
    let unit = place.list("run/units").remove(0);
    slurm.ask(&format!("scontrol release {}", slurm.jobs("PD").join(",")));
    assert_eq!(place.run(&format!("work run/units/{unit}")).status, Some(0));

    let mut second = submit("--slice 0.3");
    let seen = slurm.jobs("all").len();
    if wait_for(&mut second, || slurm.jobs("all").len() > seen && !slurm.jobs("R").is_empty()) {
        slurm.ask(&format!("scontrol requeue {}", slurm.jobs("R").join(",")));
        slurm.ask("scancel --partition=all");
    }
    assert_complete(&second.wait_with_output().unwrap().into());
    let nodes = slurm.ask("squeue --noheader --states=CD --format=%N");
    assert!(["one", "two"].iter().all(|node| nodes.contains(&(*node).to_owned())), "{nodes:?}");
}

fn the_first_bug_cancels_the_rest(slurm: &Slurm) {
    let place = Place::new();
    let words = format!("check late.c {CLUSTER} --cluster-folder run --slice 0.03 --sbatch=--hold");
    let mut child = start(slurm.reach(&mut place.command(&words)));
    assert!(wait_for(&mut child, || !slurm.jobs("PD").is_empty()));
    // Slurm never runs them, so jobs are still waiting when the bug is found here.
    wait_for(&mut child, || {
        let units = place.list("run/units");
        units.iter().for_each(|unit| _ = place.run(&format!("work run/units/{unit}")));
        false
    });
    let run = Run::from(child.wait_with_output().unwrap());
    assert_eq!((run.status, &run.json()["error"]["kind"]), (Some(1), &"assertion".into()));
    assert_eq!(slurm.jobs("PD,R"), [""; 0]);
}

fn what_sbatch_refuses_is_told(slurm: &Slurm) {
    let place = Place::new();
    let words = format!("check swaps.ll {CLUSTER} --slice 0.002 --sbatch=--partition=none");
    assert_refused(&Run::of(slurm.reach(&mut place.command(&words))), "invalid partition");
}

#[test]
fn searches_on_slurm_end_as_local_ones_do() {
    let slurm = Slurm::start();
    the_count_is_the_local_one_whatever_happens(&slurm);
    the_first_bug_cancels_the_rest(&slurm);
    what_sbatch_refuses_is_told(&slurm);
}
