//! What an app-server is asked before Codex gets a prompt in either face.

use serde_json::{Value, json};

use super::launch::GATE_HOOKS;
use crate::agents::rpc;
use crate::agents::wire::{list, string};
use crate::model::text;

/// The parameters of `initialize`.
pub(super) fn hello() -> Value {
    json!({ "clientInfo": rpc::client_info(), "capabilities": { "experimentalApi": true } })
}

/// The parameters of a `command/exec`. Where the sandbox cannot start, threads do, and every command fails.
pub(super) fn sandbox_probe() -> Value {
    json!({ "command": ["/bin/sh", "-c", ":"], "sandboxPolicy": { "type": "readOnly" } })
}

pub(super) fn sandbox_fault(probed: &Result<Value, Value>) -> Option<String> {
    let cause = match probed {
        Ok(ran) if ran["exitCode"] == 0 => return None,
        Ok(ran) => &ran["stderr"],
        Err(error) => &error["message"],
    };
    Some(text::one_line(string(cause), 120))
}

/// The `hooks.state` that trusts our hooks in a `hooks/list`, and the repository's if `with_project`.
/// Codex skips any other, and says nothing.
pub(super) fn trust_in_hooks(listed: Result<Value, Value>, with_project: bool) -> Result<Value, String> {
    let listed = listed.unwrap_or_else(|error| json!({ "data": [{ "errors": [error] }] }));
    let from = |source| list(&listed["data"][0]["hooks"]).iter().filter(move |hook| hook["source"] == source);
    if from("sessionFlags").count() < GATE_HOOKS.len() {
        if let Some(cause) = listed["data"][0]["errors"][0]["message"].as_str() {
            return Err(format!("Codex cannot load its settings: {cause}"));
        }
        return Err("Codex did not load VCode's permission gate, so it got no prompt. It may be too old, \
                    or a managed setting may forbid hooks."
            .into());
    }
    let trust = |hook: &Value| {
        (string(&hook["key"]).to_owned(), json!({ "enabled": true, "trusted_hash": hook["currentHash"] }))
    };
    Ok(from("sessionFlags")
        .chain(from("project").filter(|hook| with_project && hook["enabled"] == true))
        .map(trust)
        .collect())
}
