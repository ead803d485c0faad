//! The GPU path, on the stand-in for NVIDIA's driver in `driver/`.

use crate::support::{self, Run};
use crate::{Bench, NO_READS, assert_all_counted, assert_refused, entry, seen};
use std::collections::HashMap;

const MP: &str = "PTX MP
{ x=0; y=0; }
 P0@cta 0, gpu 0     | P1@cta 1, gpu 0      ;
 st.weak x, 1        | ld.relaxed.gpu r0, y ;
 fence.acq_rel.gpu   | fence.sc.sys         ;
 st.relaxed.gpu y, 1 | ld.weak r1, x        ;
exists (1:r0=1 /\\ 1:r1=0)";

const SPIN: &str = "PTX spin
{ x=0; y=0; }
 P0@cta 0, gpu 0         | P1@cta 1, gpu 1         ;
 st.release.sys x, 1     | st.release.sys y, 1     ;
 L: ld.acquire.sys r0, y | L: ld.acquire.sys r0, x ;
 beq r0, 0, L            | beq r0, 0, L            ;
forall (0:r0=1 /\\ 1:r0=1)";

impl Bench {
    pub fn with_driver(self) -> Bench {
        for name in ["libcuda.c", "machine.h"] {
            std::fs::copy(support::tests().join("run/driver").join(name), self.path(name)).unwrap();
        }
        self.clang("-O1 -shared -fPIC libcuda.c -o libcuda.so.1");
        self
    }

    pub fn on_mock(&self, settings: &[(&str, &str)], words: &str) -> Run {
        let mut command = self.command(words);
        Run::of(command.env("LD_LIBRARY_PATH", self.0.path()).envs(settings.iter().copied()))
    }
}

#[test]
fn kernels_compute_as_the_model_does_and_every_run_is_counted() {
    let arithmetic = "PTX arithmetic
{ x=5; y=-1; 0:r9=3; }
 P0@cta 0, gpu 0 ;
 atom.relaxed.cta.sub r0, x, 7 ;
 atom.acq_rel.gpu.cas r1, x, -2, r9 ;
 atom.acquire.gpu.cas r2, x, 0, 8 ;
 red.release.sys.xor y, 1 ;
 xor r3, r1, r1 ;
 ld.weak r4, y+r3 ;
 div r5, r4, 2 ;
 blt r5, 0, L ;
 st.weak x, 0 ;
 L: ;
locations [0:r0; 0:r1; 0:r2; 0:r5; x]";
    let barrier = "PTX barrier
{ x=0; }
 P0@cta 0, gpu 0  | P1@cta 0, gpu 0 | P2@cta 1, gpu 0 ;
 st.weak x, 1     | bar.cta.sync 4  | bar.cta.sync 4  ;
 bar.cta.arrive 4 | ld.weak r0, x   |                 ;
exists (1:r0=0)";
    let opencl = "OPENCL exchange
{ [x]=1; [e]=0; }
P0@wg 0, dev 0 (global atomic_int *x, global int *e) {
  int a = atomic_compare_exchange_strong(x, e, 2);
  int b = atomic_compare_exchange_strong(x, e, 3);
}
locations [0:a; 0:b; x; e]";
    let files = [MP, SPIN, arithmetic, barrier, opencl];
    let bench = Bench::with(&[NO_READS]).with_driver();
    (0..).zip(files).for_each(|(number, text)| bench.write(&format!("t/{number}.litmus"), text));
    let run = bench.on_mock(&[], "t --on gpu --json --runs 333 --jobs 3");
    assert_all_counted(&run, 333);
    let report = run.json();
    assert_eq!(entry(&report, "MP")["machine"], "Mock GPU");
    assert_eq!(entry(&report, "MP")["observable"], false);
    assert_eq!(entry(&report, "spin")["bounds"][0], "the threads of 2 devices ran on one");
    let computed = ["allowed 0:r0=5; 0:r1=-2; 0:r2=3; 0:r5=-1; [x]=3;"];
    assert_eq!(seen(entry(&report, "arithmetic")), computed);
    assert_eq!(seen(entry(&report, "barrier")), ["allowed 1:r0=1;"]);
    assert_eq!(seen(entry(&report, "exchange")), ["allowed 0:a=0; 0:b=1; [e]=1; [x]=3;"]);

    assert_eq!(bench.on_mock(&[], "t/0.litmus --runs 1 --model no-reads.cat").status, Some(1));

    // Each thread waits for the other, and only one block runs at a time.
    let run = bench.on_mock(&[("MOCK_RESIDENT", "1")], "t/1.litmus --json --runs 64");
    assert_all_counted(&run, 64);
    assert_eq!(run.json()["tests"][0]["abandoned"], 64);
}

#[test]
fn each_failure_of_the_driver_is_told_and_leaves_nothing_held() {
    let bench = Bench::with(&[("mp.litmus", MP)]).with_driver();
    let assert_told = |setting, message: &str| {
        let run = bench.on_mock(&[setting], "mp.litmus --on gpu --runs 1");
        assert!(run.status == Some(2) && run.stderr.contains(message), "{run:?}");
    };
    assert_told(
        ("MOCK_DEVICES", "0"),
        "no NVIDIA GPU was found: cuInit failed with CUDA_ERROR_NO_DEVICE",
    );
    assert_told(("MOCK_MAJOR", "6"), "older than compute capability 7.0");
    assert_told(("MOCK_FAIL", "cuModuleLoadDataEx"), "the assembler's log");
    for function in [
        "cuDevicePrimaryCtxRetain",
        "cuModuleGetFunction",
        "cuMemAlloc_v2",
        "cuLaunchKernel",
        "cuCtxSynchronize",
        "cuMemcpyDtoH_v2",
    ] {
        assert_told(("MOCK_FAIL", function), &format!("{function} failed with CUDA_ERROR_UNKNOWN"));
    }
    bench.write("libcuda.so.1", "no library");
    assert_told(("MOCK_DEVICES", "1"), "no NVIDIA GPU was found: its driver cannot be loaded");
}

#[test]
fn a_kernel_has_the_accesses_and_fences_of_its_test() {
    let opencl = "OPENCL orders
{}
P0@wg 0, dev 0 (global atomic_int *x, global int *y) {
  *y = 1;
  atomic_store_explicit(x, 1, memory_order_release, memory_scope_work_group);
  atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acquire, memory_scope_all_svm_devices);
  int r = atomic_load(x);
}
exists (0:r=0)";
    let bench = Bench::with(&[("mp.litmus", MP), ("cl.litmus", opencl)]);
    assert_eq!(bench.run(". --emit out").status, Some(0));
    let code = |name, thread| {
        let text = bench.read(name);
        let (start, is_own) =
            (format!("P{thread}_0:"), |it: &&str| !it.starts_with('P') || it.contains("//"));
        let words = text[text.find(&start).unwrap()..].lines().take_while(is_own);
        let words = words.filter_map(|it| it.split_whitespace().next());
        let accesses =
            words.filter(|it| ["ld.", "st.", "fence."].iter().any(|own| it.starts_with(own)));
        Vec::from_iter(
            accesses.map(|it| it.split([';']).next().unwrap().split(".global").next().unwrap()),
        )
        .join(" ")
    };
    assert_eq!(code("out/mp.ptx", 0), "st.weak fence.acq_rel.gpu st.relaxed.gpu");
    assert_eq!(code("out/mp.ptx", 1), "ld.relaxed.gpu fence.sc.sys ld.weak");
    assert_eq!(
        code("out/cl.ptx", 0),
        "st.weak st.release.cta fence.acq_rel.sys fence.sc.gpu ld.acquire.gpu fence.sc.gpu"
    );
}

/// What a statement of P0 leaves in a register before its first branch, if `%zero` and `%one` are
/// other numbers, as they may be for all that the assembler knows.
fn as_the_assembler_sees(kernel: &str, statement: usize, r0: u32, register: &str) -> u32 {
    let mut values = HashMap::from([("%zero", 0x1234_5677), ("%one", 0x0765_4321), ("%r0", r0)]);
    for line in kernel.split_once(&format!("P0_{statement}:")).unwrap().1.lines().skip(1) {
        let words = Vec::from_iter(line.split([' ', ',', ';']).filter(|it| !it.is_empty()));
        let at = |place: usize| words[place].parse().unwrap_or_else(|_| values[words[place]]);
        let value: u32 = match words[0].split('.').next().unwrap() {
            "add" => at(2).wrapping_add(at(3)),
            "sub" => at(2).wrapping_sub(at(3)),
            "mul" => at(2).wrapping_mul(at(3)),
            "mad" => at(2).wrapping_mul(at(3)).wrapping_add(at(4)),
            "and" => at(2) & at(3),
            "or" => at(2) | at(3),
            "xor" => at(2) ^ at(3),
            _ => break,
        };
        values.insert(words[1], value);
    }
    values[register]
}

#[test]
fn no_false_dependency_can_be_folded_away() {
    let mut cases = Vec::new();
    for operands in ["r0, 0", "0, r0", "r0, r0"] {
        let names = ["and", "mul", "sub", "xor"];
        cases.extend(names.map(|it| (format!("{it} r1, {operands}"), "%r1")));
        cases.push((format!("beq {operands}, L"), "%c"));
    }
    let rows = String::from_iter(cases.iter().map(|it| format!("{};\n", it.0)));
    let test = format!("PTX t\n{{}}\nP0@cta 0, gpu 0;\nld.weak r0, x;\n{rows}L: ;\nexists (x=0)");
    let bench = Bench::with(&[("t.litmus", &test)]);
    assert_eq!(bench.run("t.litmus --emit out").status, Some(0));
    let kernel = bench.read("out/t.ptx");
    for (statement, (text, register)) in (1..).zip(cases) {
        let [one, other] =
            [0, 999].map(|r0| as_the_assembler_sees(&kernel, statement, r0, register));
        assert_ne!(one, other, "`{text}` does not need r0");
    }
}

#[test]
fn what_a_gpu_cannot_do_or_would_hang_on_is_refused_at_its_line() {
    let test = |init: &str, rows: &str| {
        format!(
            "PTX t\n{{ x=0; {init} }}\nP0@cta 0, gpu 0 | P1@cta 0, gpu 0;\n{rows}\nexists (x==0)"
        )
    };
    assert_refused(
        "--on gpu --emit out",
        &[
            ("X86 t\n{}\nP0;\nNOP;\nexists x=0", 1, "for a CPU"),
            (&test("t @ texture aliases x;", "tld.weak r0, t | ;"), 4, "the texture proxy"),
            (&test("y @ generic aliases x;", "ld.weak r0, y | ;"), 4, "a virtual alias"),
            (&test("", "red.relaxed.gpu.mul x, 2 | ;"), 4, "an atomic multiplication"),
            (
                &test("", "bar.cta.sync 1 | bar.cta.sync 2;\nbar.cta.sync 2 | bar.cta.sync 1;"),
                4,
                "never opens",
            ),
            (&test("", "bar.cta.sync 1 | bar.cta.sync 1;\nbar.cta.sync 1 | ;"), 5, "never opens"),
            (&test("", "beq r0, 1, L | ;\nbar.cta.sync 1 | ;\nL: | ;"), 5, "under a condition"),
            (&test("", "L: bar.cta.sync 1 | ;\nbeq r0, 1, L | ;"), 4, "in a loop"),
            (&test("", "bar.cta.sync 1, 1, 1 | bar.cta.sync 1, 1, 1;"), 4, "its count"),
        ],
    );
}
