//! One tab, driven through `vcode tab`.

use serde_json::Value;

use super::{Devbox, Ran, eventually};

pub struct Tab<'a> {
    devbox: &'a Devbox,
    /// An id, unless the test named it otherwise.
    pub name: String,
}

impl<'a> Tab<'a> {
    pub(super) fn new(devbox: &'a Devbox, name: &str) -> Self {
        Self { devbox, name: name.into() }
    }

    /// Runs `vcode tab VERB [ARGS]` on this tab.
    #[track_caller]
    pub fn run(&self, line: &str) -> Ran {
        let (verb, args) = line.split_once(' ').unwrap_or((line, ""));
        self.devbox.vcode(format!("tab {verb} '{}' {args}", self.name))
    }

    #[track_caller]
    pub fn send(&self, text: &str) -> &Self {
        self.devbox.vcode(["tab", "send", &self.name, text]).ok();
        self
    }

    /// Has the fake agent run a script, with no gate in the way.
    #[track_caller]
    pub fn obeys(&self, script: &str) -> Order<'a> {
        let name = format!("order{}", fastrand::u32(..));
        self.devbox.write(&format!("~/{name}"), script);
        self.send(&format!("please-obey:{name}"));
        Order(Self::new(self.devbox, &self.name), name)
    }

    /// Waits for a turn that ends well with no card, and returns its reply.
    #[track_caller]
    pub fn reply(&self) -> String {
        self.run("wait").ok()
    }

    /// Waits for a card, and returns what it asks.
    #[track_caller]
    pub fn card(&self) -> String {
        self.run("wait").exits(3)
    }

    /// Waits for a turn that fails or is stopped, and returns its last word.
    #[track_caller]
    pub fn failure(&self) -> String {
        self.run("wait").exits(4)
    }

    #[track_caller]
    pub fn read(&self) -> String {
        self.run("read --last 1000").ok()
    }

    /// Waits for a whole line, which tells a reply or a command's output from the words that asked for it.
    #[track_caller]
    pub fn prints(&self, line: &str) -> &Self {
        // What is typed before a shell's first prompt is echoed ahead of it, so the output follows the prompt.
        let is_it = |each: &str| each.trim_start_matches("sh> ").trim() == line;
        eventually(&format!("the line {line:?}"), || self.read().lines().any(is_it));
        self
    }

    /// Its entry in `tab list --json`.
    #[track_caller]
    pub fn info(&self) -> Value {
        let tabs = self.devbox.json("tab list");
        let is_this = |tab: &&Value| tab["id"] == *self.name || tab["title"] == *self.name;
        tabs.as_array().unwrap().iter().find(is_this).expect("an open tab").clone()
    }
}

pub struct Order<'a>(Tab<'a>, String);

impl Order<'_> {
    /// Waits for the script's end, with no card on the way, and returns what it printed.
    #[track_caller]
    pub fn printed(&self) -> String {
        self.0.reply();
        self.0.devbox.read(&format!("~/{}.printed", self.1)).unwrap().trim_end().into()
    }
}

impl Drop for Tab<'_> {
    fn drop(&mut self) {
        if std::thread::panicking()
            && let Some(read) = self.devbox.start(["tab", "read", &self.name, "--last", "8"]).try_finish()
        {
            eprintln!("--- tab {}\n{}{}", self.name, read.stdout, read.stderr);
        }
    }
}
