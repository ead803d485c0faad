//! What Yosys is given, and what is made of undefined values, resets and clocks.

use crate::support::Run;
use crate::{Copy, faults};
use std::process::Command;

#[test]
fn an_undefined_value_may_be_anything() {
    let declared =
        "wire floating; reg kept; always @(posedge clock) kept <= kept;\n  reg [31:0] result;";
    for undefined in ["1'bx", "floating", "kept"] {
        let copy = Copy::small().edit("core.v", "reg [31:0] result;", declared).edit(
            "core.v",
            "forwarded : port_loaded",
            &format!("forwarded : port_loaded | {undefined} << 9"),
        );
        let report = copy.report("CoRR.litmus --depth 8", "violation");
        assert!(faults(&report["tests"][0]).contains(&"stray-value"), "{undefined}");
        assert!(report["tests"][0]["no_proof"].is_string());
    }
}

#[test]
fn no_signal_is_identical_to_x() {
    let with = |test: &str| {
        let new = format!("forwarded : port_loaded | ({test} ? 512 : 0)");
        Copy::small().edit("core.v", "forwarded : port_loaded", &new)
    };
    for never in ["port_loaded[0] === 1'bx", "!(2'b0z !== port_loaded[1:0])"] {
        with(never).report("CoRR.litmus", "ok");
    }
    with("port_loaded[0] === 1'b0").report("CoRR.litmus --depth 8", "violation");
}

#[test]
fn a_register_that_reset_forgets_is_found() {
    let copy = Copy::small().edit("store_buffer.v", "      older   <= 0;\n", "");
    assert_ne!(faults(&copy.report("CoRR.litmus --depth 8", "violation")["tests"][0]), [""; 0]);
}

#[test]
fn a_reset_may_be_asynchronous_and_low() {
    let copy = Copy::small()
        .edit("store_buffer.v", "posedge clock", "posedge clock or posedge reset")
        .edit("quad.v", ".reset(reset)", ".reset(!reset)")
        .edit("design.toml", "[reset]", "[reset]\nactive = \"low\"\ncycles = 3");
    assert_eq!(copy.report("SB.litmus MP.litmus", "ok")["tests"][0]["observable"], true);
}

#[test]
fn what_one_clock_cannot_model_is_refused() {
    for (file, old, new, cause) in [
        ("store_buffer.v", "posedge clock", "negedge clock", "`negedge clock`"),
        ("quad.v", ".clock(clock)", ".clock(clock & drain)", "several clocks or edges"),
        ("quad.v", "posedge clock", "posedge drain", "`posedge drain`"),
        ("quad.v", "!drain", "!clock", "the clock `clock` also drives logic"),
        (
            "quad.v",
            "genvar n;",
            "assign writes[0] = !drain; genvar n;",
            "multiple conflicting drivers",
        ),
        ("core.v", "execute_valid && !stalls", "execute_valid && !executes", "logic loop"),
    ] {
        let refusal = Copy::small().edit(file, old, new).refusal("MP.litmus");
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn files_may_have_any_name_and_any_line_ends() {
    let mut copy = Copy::small().edit("design.toml", "\"core.v\"", "\"a b;[é].v\"");
    std::fs::rename(copy.path("core.v"), copy.path("a b;[é].v")).unwrap();
    for file in ["design.toml", "quad.v", "a b;[é].v", "quad.uarch", "SB.litmus"] {
        let text = format!("\u{feff}{}", copy.read(file).trim_end().replace('\n', "\r\n"));
        copy = copy.with(file, &text);
    }
    assert_eq!(copy.report("SB.litmus", "ok"), Copy::small().report("SB.litmus", "ok"));
    let refusal = copy.edit("a b;[é].v", "module core (", "module core ((").refusal("SB.litmus");
    assert!(refusal.starts_with("a b;[é].v:6: Yosys: syntax error"), "{refusal}");
}

#[test]
fn includes_macros_and_parameters_reach_the_verilog() {
    let options =
        "include = [\"more parts\"]\ndefines = [\"LIMIT=2 + 1\"]\nparameters.N = 3\ntop =";
    let copy = Copy::small()
        .edit("design.toml", "top =", options)
        .edit("quad.v", "  genvar n;", "`include \"extra.vh\"\n genvar n;")
        .edit("quad.v", "if (writes[grant])", "if (writes[grant] && works)")
        .edit("quad.v", "  reg  [ 31:0] memory", "wire works; reg [31:0] memory");
    std::fs::create_dir(copy.path("more parts")).unwrap();
    let copy = copy.with("more parts/extra.vh", "parameter N = 0; assign works = N == `LIMIT;\n");
    copy.report("CoWW.litmus", "ok");
    copy.edit("design.toml", "N = 3", "N = 4").report("CoWW.litmus", "violation");
}

#[test]
fn a_design_in_btor2_needs_no_yosys() {
    let copy = Copy::small();
    let script = "read_verilog -DREORDER quad.v core.v store_buffer.v; hierarchy -top quad; proc; \
                  flatten; dffunmap; write_btor quad.btor2";
    let mut yosys = Command::new("yosys");
    assert_eq!(
        Run::of(yosys.current_dir(copy.path("")).args(["-q", "-p", script])).status,
        Some(0)
    );
    let verilog = "[verilog]\nfiles = [\"quad.v\", \"core.v\", \"store_buffer.v\"]\ntop = \"quad\"";
    let copy = copy.edit("design.toml", verilog, "btor2 = \"quad.btor2\"");
    let report = copy.report("MP.litmus --yosys ./none", "violation");
    assert_eq!(faults(&report["tests"][0]), ["outcome", "Store_buffer_is_in_order"]);
}

/// Whether a load can return a wrong value, if it does so whenever `f` holds.
fn can_hold(declarations: &str) -> bool {
    let copy = Copy::small()
        .edit(
            "core.v",
            "reg [31:0] result;",
            &format!("wire one = execute_valid; {declarations}\n reg [31:0] result;"),
        )
        .edit("core.v", "forwarded : port_loaded", "forwarded : port_loaded | f << 9");
    let run = copy.run("CoRR.litmus --depth 8");
    assert!(matches!(run.status, Some(0 | 1)), "{run:?}");
    run.status == Some(1)
}

#[test]
fn a_memory_has_just_the_words_of_its_range() {
    let memory = "reg [1:0] m[1:3]; initial begin m[1] = 1; m[2] = 0; m[3] = 0; end";
    for (index, holds) in [
        ("{1'b0, one}", true),
        ("{one, 1'b0}", false),
        ("{one, 2'b10}", true),
        ("{!one, 1'b0}", true),
    ] {
        assert_eq!(can_hold(&format!("{memory} wire f = m[{index}][0];")), holds, "{index}");
    }
    let beyond = Copy::small().edit("quad.v", "memory[index] <=", "memory[index + 4'd8] <=");
    beyond.report("MP.litmus", "violation");
    let short = Copy::small().edit("quad.v", "memory[0:7]", "memory[0:4]").edit(
        "design.toml",
        "start = 0\n",
        "start = 20\n",
    );
    assert!(short.refusal("MP.litmus").contains("past its end"));
    let alike = "reg [1:0] m[0:1]; initial begin m[0] = 2'bx0; m[1] = 2'bx0; end wire [2:0] index = m[drain] ^";
    assert!(
        Copy::small()
            .edit("quad.v", "wire [  2:0] index =", alike)
            .refusal("MP.litmus")
            .contains("the same bits x")
    );
}

#[test]
fn a_select_past_the_end_and_a_division_by_zero_are_undefined() {
    for (f, holds) in [
        ("zeros[{one, one}]", true),
        ("zeros[{one, 1'b0}]", false),
        ("~(2'd1 / !one)", true),
        ("2'd1 / {one, 1'b0}", false),
    ] {
        assert_eq!(
            can_hold(&format!("wire [2:0] zeros = {{3{{!one}}}}; wire f = {f};")),
            holds,
            "{f}"
        );
    }
}

#[test]
fn what_weakens_a_pass_is_told() {
    let copy = Copy::small()
        .edit("design.toml", "cores = 2", "cores = 2\nassume = [\"!tile[{core}].core.is_full\"]")
        .edit("design.toml", "fetch_pc == $pc", "fetch_pc == 0")
        .edit("quad.v", "genvar n;", "assign tpyo = drain; genvar n;");
    let run = copy.run("MP.litmus -D REODER");
    assert!(run.stdout.contains("Bound: only runs that meet 1 assumption"), "{run:?}");
    assert!(
        ["macro `REODER`", "`Fetch` has no `$pc`", "tpyo"].iter().all(|it| run.stderr.contains(it)),
        "{run:?}"
    );
}
