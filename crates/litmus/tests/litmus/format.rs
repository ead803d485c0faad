//! What all dialects share: sections, initial states, conditions, states and hashes.

use crate::support::{Options, build, build_with, final_state, refusal, single};
use weakmem_litmus::{Test, Value};

const MP: &str = "AArch64 MP
\"a {braced} description\"
(* a comment *)
Cycle=Rfe PodRR Fre PodWW
{ 0:X1=x; 0:X3=y; 1:X1=y; 1:X3=x; uint64_t z[2]={1,2}; }
 P0          | P1           ;
 MOV W0,#1   | LDR W0,[X1]  ;
 STR W0,[X1] | CBNZ W0,skip ;
 DMB SY      | skip:        ;
 STR W0,[X3] | LDR W2,[X3]  ;
locations [z[1]; x;]
exists (1:X0=1 /\\ 1:X2=0)
";

/// What herd7 7.58 prints for it.
const MP_HASH: &str = "fc38b2c3a465514e3fd48ef63e4f2e70";

fn condition(text: &str) -> String {
    build(&single("", "", "NOP", text)).condition.to_string()
}

#[test]
fn the_hash_is_that_of_herd7() {
    assert_eq!(build(MP).hash, MP_HASH);
}

#[test]
fn spelling_and_line_ends_leave_the_hash_alone() {
    let respelled = MP.replace("skip", "L9").replace("MOV W0,#1", "mov\tw0, 1 (* é *)");
    let saved = format!("\u{feff}{}", respelled.trim_end().replace('\n', "\r\n"));
    assert_eq!(build(&saved).hash, MP_HASH);
    assert_ne!(build(&MP.replace("DMB SY", "DMB ST")).hash, MP_HASH);
}

#[test]
fn a_hash_line_is_believed() {
    assert_eq!(build(&MP.replace("Cycle=Rfe PodRR Fre PodWW", "Hash=1234")).hash, "1234");
}

#[test]
fn a_test_named_by_dashes_has_the_name_of_its_file() {
    let test = Test::parse("some/where/SB.litmus", &MP.replace("AArch64 MP", "AArch64 --"));
    assert_eq!(test.unwrap().name, "SB");
}

#[test]
fn conditions_print_with_the_parentheses_of_herd7() {
    for (written, printed) in [
        ("", "forall (true)"),
        ("exists x=1 /\\ y=2 \\/ x=0x10", "exists ([x]=1 /\\ [y]=2 \\/ [x]=16)"),
        ("~ exists x=1 /\\ (y=2 \\/ false)", "~exists ([x]=1 /\\ ([y]=2 \\/ false))"),
        ("forall x=1 /\\ x=2 => y!=-1", "forall ([x]=1 /\\ ([x]=2 => not ([y]=-1)))"),
        ("final (P0:x1==y); with tso: ~exists;", "exists (0:X1=y)"),
        ("observed x=1; y=1; and 0:X0=0:X1;", "exists ([x]=1 /\\ [y]=1 \\/ 0:X0=0:X1)"),
        ("exists x=1\n<< show 0 >>", "exists ([x]=1)"),
    ] {
        assert_eq!(condition(written), printed);
    }
}

#[test]
fn a_condition_is_decided_as_soon_as_the_known_values_allow() {
    let program = build(&single("", "", "NOP", "filter y=2 exists x=1 \\/ y=1"));
    let (condition, one) = (program.condition, Some(Value::Integer(1)));
    assert_eq!(condition.holds(&[None, one]), Some(true));
    assert_eq!(condition.holds(&[Some(Value::Integer(0)), None]), None);
    assert_eq!(condition.keeps(&[None, one]), Some(false));
    assert_eq!(condition.keeps(&[one, None]), None);
}

#[test]
fn types_cut_and_sign_what_is_shown_and_compared() {
    let init = "0:X0=-1; uint8_t 0:X1=-1; uint64_t 0:X2=-1; int16_t 0:X3=0x18000";
    let text = single("", init, "NOP", "locations [0:X10;0:X3;0:X2;0:X0] exists 0:X1=255");
    let program = build(&text);
    assert_eq!(
        final_state(&program),
        "0:X0=-1; 0:X1=255; 0:X2=18446744073709551615; 0:X3=-32768; 0:X10=x;"
    );
    assert_eq!(program.condition.holds(&[Some(Value::Integer(-1)); 5]), Some(true));
    let program = build_with(&text, &Options { hexadecimal: true, ..Options::default() }).unwrap();
    assert!(final_state(&program).starts_with("0:X0=0xffffffff; 0:X1=0xff;"));
}

#[test]
fn arrays_show_whole_and_by_element() {
    let single_element = build(&single("", "int t[1]", "NOP", "exists t=0"));
    assert_eq!(single_element.condition.to_string(), "exists ([t]=0)");
    let program = build(&single("", "int t[2]={1,2}", "NOP", "locations [t[1]] exists t={1,2}"));
    let values = [1, 2].map(Value::Integer);
    assert_eq!(program.condition.state(&values).to_string(), "t={1,2}; t[1]=2;");
    assert_eq!(program.condition.holds(&values.map(Some)), Some(true));
}

#[test]
fn states_sort_by_value_with_numbers_before_pointers() {
    let program = build(&single("", "", "NOP", "exists x=0"));
    let pointer = program.condition.slots.iter().find_map(|slot| match slot {
        weakmem_litmus::Slot::Memory(address) => Some(Value::Address(*address)),
        weakmem_litmus::Slot::Register => None,
    });
    let values = [Value::Unknown(3), Value::Integer(9), Value::Integer(10), pointer.unwrap()];
    let states = values.map(|value| program.condition.state(&[value]));
    assert!(states.is_sorted());
    assert_eq!(states.map(|state| state.to_string()), ["[x]=S3;", "[x]=9;", "[x]=10;", "[x]=x;"]);
}

#[test]
fn symbolic_registers_get_the_first_free_ones() {
    let program = build(&single("", "0:X0=7", "MOV W%b,#2;MOV X%a,X0", "exists %a=7 /\\ %b=2"));
    assert_eq!(final_state(&program), "0:X1=7; 0:X2=2;");
}

#[test]
fn a_mapping_line_renames_registers() {
    let program = build(&single("Mapping=0:X1=a, 0:X0=b", "", "NOP", "exists 0:X0=0"));
    assert_eq!(final_state(&program), "0:b=0;");
}

#[test]
fn mistakes_are_reported_with_line_and_cause() {
    for (from, to, message) in [
        ("AArch64 MP", "AArch64", "1: a test starts with its language and its name"),
        ("AArch64 MP", "Z80 MP", "1: `Z80` tests are not supported"),
        ("Cycle=Rfe PodRR Fre PodWW", "Variant=kvm", "4: the variant `kvm` (virtual memory)"),
        ("Cycle=Rfe PodRR Fre PodWW", "Unroll=often", "4: `Unroll=` needs a number"),
        ("0:X3=y", "0:X1=y", "5: `0:X1` is initialized twice"),
        ("0:X3=y", "0:X33=y", "5: `0:X33` is not a register"),
        ("0:X3=y", "0:X3=PTE(y)", "5: `PTE` is not supported here (virtual memory)"),
        ("uint64_t", "float", "5: the size of the type `float` is not known"),
        ("{1,2}", "{1}", "5: `z` needs 2 values in braces"),
        ("| P1 ", "| P2 ", "6: expected `P1`, found `P2`"),
        ("W0,skip", "W0,away", "8: the label `away` is not defined"),
        ("DMB SY      |", "DMB SY", "9: this row has 1 cells, but there are 2 threads"),
        ("z[1]", "z[2]", "11: `z[2]` is not in an array"),
        ("1:X2=0)", "2:X2=0)", "12: the test has no thread P2"),
        ("1:X2=0)", "1:X2=0", "12: expected `)`, found nothing more"),
        ("1:X2=0)", "fault(P0,x))", "12: `fault` is not supported here (faults)"),
    ] {
        let found = refusal(&MP.replace(from, to));
        assert!(found.starts_with(&format!("t.litmus:{message}")), "{found}");
    }
}

#[test]
fn a_condition_may_be_long_but_not_deep() {
    let long = format!("exists x=0{}", " /\\ x=0".repeat(20_000));
    assert!(condition(&long).ends_with("[x]=0)"));
    let deep = single("", "", "NOP", &format!("exists {}x=0", "(".repeat(20_000)));
    assert!(refusal(&deep).ends_with("this is nested more than 200 deep"));
}

#[test]
fn a_damaged_test_is_read_or_refused_with_its_file() {
    for place in 0..MP.len() {
        let (before, after) = MP.split_at(place);
        let changes = ["", "é", "(*", "%", "[", ";", "-", "\"", "99999999999999999999"];
        for text in
            changes.map(|it| [before, it, &after[1..]].concat()).into_iter().chain([before.into()])
        {
            if let Err(error) = build_with(&text, &Options::default()) {
                assert!(error.to_string().starts_with("t.litmus"), "{error}");
            }
        }
    }
}
