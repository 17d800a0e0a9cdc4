//! What an app-server is asked before Codex gets a prompt in either face.

use serde_json::{Map, Value, json};

use super::launch::GATE_HOOKS;
use crate::agents::wire::{list, string};
use crate::model::text;

/// The parameters of `initialize`.
pub(super) fn hello() -> Value {
    let client = json!({ "name": "vcode", "title": "VCode", "version": env!("CARGO_PKG_VERSION") });
    json!({ "clientInfo": client, "capabilities": { "experimentalApi": true } })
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

/// The `hooks.state` that trusts our hooks in a `hooks/list`. Codex skips any other, and says nothing.
pub(super) fn trust_in_our_hooks(listed: &Value) -> Result<Value, String> {
    let ours = list(&listed["data"][0]["hooks"]).iter().filter(|hook| hook["source"] == "sessionFlags");
    let trust = |hook: &Value| {
        (string(&hook["key"]).into(), json!({ "enabled": true, "trusted_hash": hook["currentHash"] }))
    };
    let trusted = Map::from_iter(ours.map(trust));
    if trusted.len() < GATE_HOOKS.len() {
        return Err("Codex did not load VCode's permission gate, so it got no prompt. It may be too old, \
                    or a managed setting may forbid hooks."
            .into());
    }
    Ok(trusted.into())
}
