//! Chromium without a window, driven through its debugging protocol on a pair of pipes.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use tempfile::TempDir;

/// The protocol is on descriptors 3 and 4. The time limit ends a browser that hangs.
const START: &str = "browser=$(command -v chromium-headless-shell || command -v chromium) && \
    exec timeout 300 \"$browser\" \"$@\" 3<&0 4>&1 </dev/null >/dev/null";

const FLAGS: [&str; 6] = [
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-background-networking",
    "--remote-debugging-pipe",
    "--window-size=1400,800",
];

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<String>,
    calls: u64,
    /// The events since the page was opened.
    events: Vec<Value>,
    _profile: TempDir,
}

impl Browser {
    pub fn start() -> Browser {
        let profile = tempfile::tempdir().unwrap();
        let mut process = Command::new("sh")
            .args(["-c", START, "sh"])
            .args(FLAGS)
            .arg(format!("--user-data-dir={}", profile.path().display()))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Browser {
            process,
            replies,
            session: None,
            calls: 0,
            events: Vec::new(),
            _profile: profile,
        };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let session = browser.call(
            "Target.attachToTarget",
            json!({"targetId": target["targetId"], "flatten": true}),
        );
        browser.session = session["sessionId"].as_str().map(String::from);
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser
    }

    fn receive(&mut self) -> Value {
        let mut bytes = Vec::new();
        self.replies.read_until(0, &mut bytes).unwrap();
        assert_eq!(
            bytes.pop(),
            Some(0),
            "the browser has ended; is chromium-headless-shell installed?"
        );
        serde_json::from_slice(&bytes).unwrap()
    }

    fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.calls += 1;
        let mut call = json!({"id": self.calls, "method": method, "params": parameters});
        self.session.iter().for_each(|it| call["sessionId"] = it.as_str().into());
        // If the browser has ended, the lack of a reply says so.
        let _ = self.process.stdin.as_mut().unwrap().write_all(format!("{call}\0").as_bytes());
        loop {
            let mut message = self.receive();
            if message["id"] == self.calls {
                assert!(message["error"].is_null(), "{call}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }

    /// Leaves the last page, which must have loaded nothing and logged no error.
    pub fn open(&mut self, file: &Path) {
        self.assert_quiet();
        self.events.clear();
        let loader = self
            .call("Page.navigate", json!({"url": format!("file://{}", file.display())}))["loaderId"]
            .take();
        let is_own = |it: &&Value| {
            it["method"] == "Page.frameNavigated" && it["params"]["frame"]["loaderId"] == loader
        };
        while !self
            .events
            .iter()
            .skip_while(|it| !is_own(it))
            .any(|it| it["method"] == "Page.loadEventFired")
        {
            let event = self.receive();
            self.events.push(event);
        }
    }

    pub fn assert_quiet(&self) {
        let is_trouble = |it: &&Value| match it["method"].as_str().unwrap_or_default() {
            "Runtime.exceptionThrown" | "Log.entryAdded" => true,
            "Network.requestWillBeSent" => it["params"]["type"] != "Document",
            _ => false,
        };
        assert_eq!(self.events.iter().find(is_trouble), None);
    }

    pub fn forget_events(&mut self) {
        self.events.clear();
    }

    pub fn prefer(&mut self, scheme: &str) {
        self.call(
            "Emulation.setEmulatedMedia",
            json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]}),
        );
    }

    /// Presses keys, whose names have spaces between them.
    pub fn press(&mut self, keys: &str) {
        for key in keys.split(' ') {
            for kind in ["keyDown", "keyUp"] {
                self.call("Input.dispatchKeyEvent", json!({"type": kind, "key": key}));
            }
        }
    }

    #[track_caller]
    pub fn value(&mut self, expression: &str) -> Value {
        let mut result =
            self.call("Runtime.evaluate", json!({"expression": expression, "returnByValue": true}));
        assert!(result["exceptionDetails"].is_null(), "{expression}: {result}");
        result["result"]["value"].take()
    }

    /// Maps each element `it` that is rendered and matches a selector.
    #[track_caller]
    pub fn each(&mut self, selector: &str, expression: &str) -> Value {
        let all = format!("[...document.querySelectorAll({})]", json!(selector));
        self.value(&format!("{all}.filter(it => it.checkVisibility()).map(it => {expression})"))
    }

    /// The text of those, with `|` between them.
    #[track_caller]
    pub fn text(&mut self, selector: &str) -> String {
        let texts = self.each(selector, "it.textContent");
        Vec::from_iter(crate::list(&texts).iter().map(|it| it.as_str().unwrap())).join("|")
    }
}

impl Drop for Browser {
    /// It ends when its pipe does.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        let _ = self.process.wait();
    }
}
