//! What is particular to our own agent. `real::conformance` has what it shares with the vendors'.

mod provider;
mod tools;

use serde_json::Value;

use crate::rig::{Devbox, Tab};

fn unasking(devbox: &Devbox) -> Tab<'_> {
    devbox.new_tab("--permission-mode full")
}

/// What the model is told of one call.
fn call(tab: &Tab<'_>, tool: &str, arguments: Value) -> String {
    tab.send(&format!("%% tool {tool} {arguments}\n%% say {{result}}")).reply()
}
