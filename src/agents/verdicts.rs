//! Our answers to the hooks that Claude Code defined, and Codex has taken up.

use serde_json::{Value, json};

/// For the hook before a call. `decision` is `allow` or `deny`.
pub(super) fn on_call(event: &str, decision: &str, reason: &str) -> Value {
    let verdict =
        json!({ "hookEventName": event, "permissionDecision": decision, "permissionDecisionReason": reason });
    json!({ "hookSpecificOutput": verdict })
}

/// For the hook by which the agent's own rules ask.
pub(super) fn on_request(decision: Value) -> Value {
    json!({ "hookSpecificOutput": { "hookEventName": "PermissionRequest", "decision": decision } })
}

pub(super) fn allow() -> Value {
    json!({ "behavior": "allow" })
}

pub(super) fn deny(reason: &str) -> Value {
    json!({ "behavior": "deny", "message": reason })
}
