//! OpenCL's functions, scopes and regions.

use crate::{assert_refused, opencl, states, verdict};

const GLOBAL: &str = "global int *x, global atomic_int *y";
const STALE: &str = "exists (1:r0=1 /\\ 1:r1=0)";

#[test]
fn atomics_synchronise_if_they_name_one_scope_that_holds_both() {
    for (release, acquire, place, expected) in [
        ("work_group", "work_group", "0,0", "No"),
        ("work_group", "work_group", "1,0", "Ok data-race"),
        ("work_group", "device", "0,0", "Ok data-race"),
        ("device", "device", "1,0", "No"),
        ("device", "device", "0,1", "Ok data-race"),
        ("all_svm_devices", "all_svm_devices", "0,1", "No"),
    ] {
        let writer = format!("0,0; *x = 1; atomic_store_explicit(y, 1, $release, #{release});");
        let load = format!("atomic_load_explicit(y, $acquire, #{acquire})");
        let reader = format!("{place}; int r0 = {load}; if (r0) r1 = *x;");
        assert_eq!(verdict(&opencl(GLOBAL, &[&writer, &reader], STALE)), expected, "{reader}");
    }
}

#[test]
fn a_fence_or_barrier_orders_only_the_regions_that_it_names() {
    for (regions, expected) in [
        ("CLK_GLOBAL_MEM_FENCE", "No"),
        ("CLK_LOCAL_MEM_FENCE", "Ok data-race"),
        ("CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE", "No"),
    ] {
        let fence = format!("atomic_work_item_fence({regions}, $acq_rel, #device);");
        for order in [fence, format!("B1: barrier({regions});")] {
            let (flag, wait) = match order.starts_with('B') {
                true => ("", "1"),
                false => {
                    ("atomic_store_explicit(y, 1, $relaxed);", "atomic_load_explicit(y, $relaxed)")
                }
            };
            let writer = format!("0,0; *x = 1; {order} {flag}");
            let reader = format!("0,0; int r0 = {wait}; if (r0) {{ {order} r1 = *x; }}");
            assert_eq!(verdict(&opencl(GLOBAL, &[&writer, &reader], STALE)), expected, "{order}");
        }
    }
}

#[test]
fn a_compare_exchange_that_fails_stores_what_it_saw() {
    let test = |kind: &str, start: u8| {
        let code = format!("0,0; *x = {start}; int r = atomic_compare_exchange_{kind}(y, x, 7);");
        states(&opencl(GLOBAL, &[&code], "locations [x; y] exists 0:r=1"))
    };
    assert_eq!(test("strong", 0), ["0:r=1; [x]=0; [y]=7;"]);
    assert_eq!(test("strong", 5), ["0:r=0; [x]=0; [y]=0;"]);
    assert_eq!(test("weak", 0), ["0:r=0; [x]=0; [y]=0;", "0:r=1; [x]=0; [y]=7;"]);
}

#[test]
fn a_compare_exchange_that_fails_has_its_failure_order() {
    for (failure, expected) in [("acquire", "No"), ("relaxed", "Ok data-race")] {
        let swap =
            format!("atomic_compare_exchange_strong_explicit(y, e, 2, $acquire, ${failure})");
        let reader = format!("0,0; int r0 = !{swap}; if (r0) r1 = *x;");
        let threads = ["0,0; *x = 1; atomic_store(y, 1);", &reader];
        assert_eq!(
            verdict(&opencl(&format!("{GLOBAL}, global int *e"), &threads, STALE)),
            expected
        );
    }
}

#[test]
fn expressions_mean_what_they_do_in_c() {
    let code = "int *p = a + 1; int r = *p * 2 - 1; int s = 0 && atomic_fetch_add(y, 1);
        int t = r > 100 || atomic_exchange(y, 4) == 0 && true; if (!t) r = 0; else *(p + 1) = r;";
    let test = format!(
        "OPENCL t\n{{ int a[3] = {{1, 5, 0}}; }}\nP0@wg 0, dev 0 (global int *a, \
         global atomic_int *y) {{ {code} }}\nlocations [0:s; 0:t; a; y] exists 0:r=9"
    );
    assert_eq!(states(&test), ["0:r=9; 0:s=0; 0:t=1; a={1,5,9}; [y]=4;"]);
}

#[test]
fn a_value_out_of_thin_air_can_be_any_one_number() {
    let copy = |from, to| {
        format!(
            "0,0; atomic_store_explicit({to}, atomic_load_explicit({from}, $relaxed), $relaxed);"
        )
    };
    for (condition, expected) in [
        ("exists (x=42 /\\ y=42)", "Ok"),
        ("exists (x=42 /\\ y=43)", "No"),
        ("exists (x>42 /\\ y<44)", "Ok"),
        ("forall (not x=42)", "No"),
        ("filter (x=7) exists (y=8)", "No"),
        ("filter (x=7) exists (y=7)", "Ok"),
    ] {
        let threads = [&*copy("x", "y"), &copy("y", "x")];
        let test = opencl("global atomic_int *x, global atomic_int *y", &threads, condition);
        assert_eq!(verdict(&test), expected, "{condition}");
    }
}

#[test]
fn a_branch_on_equality_gives_a_value_out_of_thin_air_its_number() {
    let threads = [
        "0,0; int r = atomic_load_explicit(x, $relaxed); \
         if (r == 42) atomic_store_explicit(y, r, $relaxed);",
        "0,0; atomic_store_explicit(x, atomic_load_explicit(y, $relaxed), $relaxed);",
    ];
    let test = opencl("global atomic_int *x, global atomic_int *y", &threads, "exists x=42");
    assert_eq!(states(&test), ["[x]=0;", "[x]=42;"]);
}

#[test]
fn a_race_in_an_iteration_that_only_waits_is_found() {
    let threads = ["0,0; *x = 1; atomic_store(y, 1);", "0,0; while (atomic_load(y) == 0) r = *x;"];
    assert_eq!(verdict(&opencl(GLOBAL, &threads, "exists x=1")), "Ok data-race");
}

#[test]
fn a_thread_sees_its_own_writes_in_any_region() {
    let code = "0,0; *x = 1; *x = 2; int r = *x; *x = 3;";
    assert_eq!(states(&opencl("int *x", &[code], "exists 0:r=2 /\\ x=3")), ["0:r=2; [x]=3;"]);
}

#[test]
fn bad_code_is_refused_with_its_line() {
    for (code, cause) in [
        ("smp_mb();", "`smp_mb` is not supported"),
        ("atomic_store_explicit(y, 1, $weak);", "found `memory_order_weak`"),
        ("atomic_store_explicit(y, 1, $release, #sub_group);", "found `memory_scope_sub_group`"),
        ("atomic_store(y, 1, #device);", "takes 2 arguments"),
        ("int r = atomic_store(y, 1);", "has no value"),
        ("*z = 1;", "`z` is no parameter"),
        ("barrier(CLK_GLOBAL_MEM_FENCE);", "needs a label"),
        ("B1: barrier(CLK_GLOBAL_MEM_FENCE, #device);", "found `memory_scope_device`"),
        ("B1: atomic_load(y);", "only a barrier"),
        ("*(x + 1) = 1;", "outside"),
    ] {
        assert_refused(&opencl(GLOBAL, &[&format!("0,0; {code}")], "exists x=1"), 3, cause);
    }
    assert_refused("OPENCL t\n{}\nP0 (int *x) {}\nexists x=1", 3, "P0@wg 0, dev 0");
    assert_refused(&opencl("global int x", &["0,0;"], "exists x=1"), 3, "must point");
}
