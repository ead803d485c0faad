//! The page in a real browser. All share one start of it.

use crate::browser::Browser;
use crate::support::Run;
use crate::{BUGGY_DESIGN, Bench, RACE, list};
use serde_json::json;
use std::process::Command;

#[test]
fn pages_work_in_a_browser() {
    let (bench, browser) = (Bench::new(), &mut Browser::start());
    a_race_is_marked_and_keys_step_through_it(&bench, browser);
    the_users_text_stays_text(&bench, browser);
    five_hundred_events_stay_legible(&bench, browser);
    a_livelock_and_a_graph_of_stages_are_drawn(&bench, browser);
    the_tests_of_a_package_share_a_page_with_the_library_folded(&bench, browser);
    browser.assert_quiet();
}

fn open(bench: &Bench, browser: &mut Browser, name: &str, line: &str) {
    bench.run(1, &format!("{line} --report {name}.html --report {name}.svg"));
    browser.open(&bench.path(&format!("{name}.html")));
}

/// Counted from 1.
fn current(browser: &mut Browser) -> u64 {
    let all = browser.each(".node.current", "Number(it.dataset.node) + 1");
    assert_eq!(list(&all).len(), 1);
    all[0].as_u64().unwrap()
}

fn a_race_is_marked_and_keys_step_through_it(bench: &Bench, browser: &mut Browser) {
    open(bench, browser, "race", RACE);
    assert_eq!(browser.text(".badge"), "data-race");
    assert_eq!(browser.text(".heading"), "main|thread 1|thread 2");
    let ends = "[Number(it.dataset.from) + 1, Number(it.dataset.to) + 1]";
    let pair = browser.each(".node.error", "Number(it.dataset.node) + 1");
    assert_eq!(browser.each(".arrow.conflict", ends), json!([pair]));
    assert_eq!(current(browser), pair[0]);

    let last = list(&browser.each(".node", "0")).len() as u64;
    let moves = [
        ("Home", 1),
        ("k", 1),
        ("j", 2),
        ("ArrowDown ArrowRight", 4),
        ("ArrowUp ArrowLeft", 2),
        ("End j", last),
        ("Home J", 2),
    ];
    for (keys, step) in moves {
        browser.press(keys);
        assert_eq!(current(browser), step, "{keys}");
    }
    browser.press("End K");
    let load = current(browser);
    assert!(browser.text(".what").starts_with("loads 1 from"));
    assert!(browser.text(".line.current").contains("atomic_load_explicit"));
    browser.press("r");
    assert!(browser.text(".line.current").contains("atomic_store_explicit"));
    assert_eq!(json!([[current(browser), load]]), browser.each(".arrow.rf.current", ends));
    browser.press("Home n");
    assert_eq!(current(browser), pair[0]);

    // The ground, the text, a box and the text in that, each by its brightness.
    let shades = "[[document.body, 'backgroundColor'], [document.body, 'color'], [it.querySelector('rect'), 'fill'], \
        [it.querySelector('text'), 'fill']].map(([it, key]) => getComputedStyle(it)[key].match(/\\d+/g)[1] > 128)";
    for (scheme, is_light) in [("dark", false), ("light", true)] {
        browser.prefer(scheme);
        assert_eq!(
            browser.each(".node.current", shades),
            json!([[is_light, !is_light, is_light, !is_light]])
        );
    }
}

fn the_users_text_stays_text(bench: &Bench, browser: &mut Browser) {
    let (source, file) = (bench.read("programs/hostile.c"), "<i>\"&'.c");
    bench.write(file, &source);
    open(bench, browser, "hostile", &format!("check {file}"));
    assert_eq!(browser.text(".line"), source.trim_end().replace('\n', "|"));
    assert!(
        browser.text("h1").contains(&format!("{file}:8"))
            && browser.text("h1").contains("</script><!-- '")
    );
    browser.press("Home");
    assert!(browser.text(".what").contains("&amp;</b>"));
    let intruders = "document.querySelectorAll('img, i, #injected, parsererror').length";
    assert_eq!(
        browser.value(&format!("[{intruders}, document.scripts.length, document.title == 'ran']")),
        json!([0, 2, false])
    );
    bench.run(1, "check --replay hostile.html");

    // Even a script that got in would not run.
    browser.assert_quiet();
    let intrusion = "document.body.appendChild(Object.assign(document.createElement('script'), \
        {textContent: 'document.title = \"ran\"'})) && document.title == 'ran'";
    assert_eq!(browser.value(intrusion), false);
    browser.value("0");
    browser.forget_events();

    browser.open(&bench.path("hostile.svg"));
    assert_eq!(
        browser.value(&format!("[{intruders}, document.querySelectorAll('script').length]")),
        json!([0, 0])
    );
    assert!(browser.text(".node").contains("</script><!-- '"));
}

fn five_hundred_events_stay_legible(bench: &Bench, browser: &mut Browser) {
    open(bench, browser, "long", "check programs/long.c");
    let boxes =
        browser.each(".node", "(({top, bottom}) => [top, bottom])(it.getBoundingClientRect())");
    assert!(list(&boxes).len() > 500);
    assert!(
        list(&boxes).windows(2).all(|it| it[0][1].as_f64() <= it[1][0].as_f64()),
        "two steps overlap"
    );
    let overflows = "[...it.querySelectorAll('text')].some(text => text.getBBox().width > it.querySelector('rect').getBBox().width)";
    assert!(!list(&browser.each(".node", overflows)).contains(&true.into()));

    browser.press("Home j j j j j j j");
    let strong = browser.each(".arrow", "getComputedStyle(it).opacity == 1");
    assert!(
        list(&strong).len() > 300 && list(&strong).iter().filter(|it| **it == true).count() < 12
    );
    assert_eq!(browser.each(".arrow.rf.current", "getComputedStyle(it).opacity"), json!(["1"]));
    assert!(list(&browser.each(".arrow.co", "0")).len() > 100);

    browser.press("End");
    let is_in_view = "(({top, bottom}) => top >= document.querySelector('.graph').getBoundingClientRect().top - 1 \
        && bottom <= innerHeight)(it.getBoundingClientRect())";
    assert_eq!(
        browser.each(".band, .node.current, .line.current", is_in_view),
        json!([true, true, true])
    );
}

fn a_livelock_and_a_graph_of_stages_are_drawn(bench: &Bench, browser: &mut Browser) {
    let program = crate::support::tests().join("programs/stateful/polite_lock.c");
    open(
        bench,
        browser,
        "livelock",
        &format!("check {} --engine stateful", program.to_string_lossy().replace(' ', "␣")),
    );
    assert_eq!(browser.text(".badge"), "livelock");
    assert!(browser.text(".loop").contains("repeat for ever"));
    assert_eq!(browser.text(".label.conflict tspan"), "repeats|repeats");
    assert!(browser.text(".label.co").contains("co"));

    open(bench, browser, "stages", BUGGY_DESIGN);
    assert_eq!(browser.text(".heading"), "W x=1|W y=1|R y=1|R x=0");
    assert_eq!(browser.text(".label tspan"), "rf|fr");
    assert!(browser.text(".line.current").contains("Axiom"));
}

fn the_tests_of_a_package_share_a_page_with_the_library_folded(
    bench: &Bench,
    browser: &mut Browser,
) {
    let manifest =
        |name| format!("[package]\nname = \"{name}\"\nedition = \"2021\"\n[workspace]\n");
    bench.write(
        "bank/Cargo.toml",
        &(manifest("bank") + "[dependencies]\nrates.path = \"../rates\"\n"),
    );
    bench.write("rates/Cargo.toml", &manifest("rates"));
    bench.write("rates/src/lib.rs", "");
    bench.write("bank/tests/later.rs", "");
    bench.write("bank/src/lib.rs", &bench.read("programs/bank.rs"));
    let test = |words: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-weakmem"));
        command
            .args(["weakmem", "test", "--offline", "--tests"])
            .args(words.split(' '))
            .current_dir(bench.path("bank"));
        let run = Run::of(command.env_remove("CARGO_TARGET_DIR").env_remove("RUSTFLAGS"));
        assert_eq!(run.status, Some(1), "{run:#?}");
        run
    };
    let first = test("--report w.html --report w.sarif");
    browser.open(&bench.path("bank/w.html"));
    assert_eq!(browser.text(".badge"), "assertion");
    browser.press("Home");
    while !browser.text(".what").starts_with("Mutex::lock") {
        let before = current(browser);
        browser.press("j");
        assert_ne!(current(browser), before);
    }
    assert!(browser.text(".line.current").contains("balance.lock()"));
    assert_eq!(browser.text(".step details button"), "");
    browser.press("f");
    assert!(browser.text(".step details button").contains("acquire"));
    browser.press("]");
    assert_eq!(browser.text(".badge"), "deadlock");
    assert!(browser.text("h1").contains("tests::a_lock_is_taken_twice"));

    let results = &bench.json("bank/w.sarif")["runs"][0]["results"];
    assert_eq!(list(results).len(), 2);
    assert_eq!(
        results[1]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"],
        "src/lib.rs"
    );

    assert!(
        bench
            .notifications("bank/w.sarif")
            .contains("`later` in the package `bank` was not checked")
    );

    assert_eq!(test("--replay w.html").stdout, first.stdout);
    bench.write("rates/src/lib.rs", "\n");
    assert!(test("--replay w.html").stderr.contains("rates/src/lib.rs has changed"));
    bench.write("bank/Cargo.toml", &(bench.read("bank/Cargo.toml") + "\n"));
    assert!(test("--replay w.html --report old.html").stderr.contains("Cargo.toml has changed"));
    browser.open(&bench.path("bank/old.html"));
    assert!(browser.text(".banner").contains("Cargo.toml has changed"));
}
