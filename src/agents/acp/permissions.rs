//! ACP's own permission requests, while they wait for our gate.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Permission;
use crate::agents::wire::{list, string};
use crate::agents::{Answer, Output, Update, rpc};
use crate::model::Action;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Permissions {
    open: BTreeMap<String, Request>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Request {
    id: Value,
    allow: Option<Value>,
    reject: Option<Value>,
}

impl Permissions {
    pub fn requested(
        &mut self,
        id: Value,
        request: &Value,
        how: Permission,
        action: Action,
        out: &mut Output,
    ) {
        // An "always" would keep later calls from our gate, and may be written to the agent's settings.
        let option = |kind: &str| {
            list(&request["options"])
                .iter()
                .find(|option| option["kind"] == kind)
                .map(|option| option["optionId"].clone())
        };
        let call = string(&request["toolCall"]["toolCallId"]).into();
        let request = Request { id, allow: option("allow_once"), reject: option("reject_once") };
        if how == Permission::Grant {
            return respond(&request.id, request.allow, out);
        }
        let ask = format!("permission-{}", request.id);
        out.update(Update::Ask { id: ask.clone(), action, insists: how == Permission::Insist, call });
        self.open.insert(ask, request);
    }

    pub fn is_open(&self, ask: &str) -> bool {
        self.open.contains_key(ask)
    }

    /// ACP has no field for a refusal's reason, so it is returned, to be told with the next prompt.
    pub fn answer(&mut self, ask: &str, answer: &Answer, out: &mut Output) -> Option<String> {
        let Request { id, allow, reject } = self.open.remove(ask)?;
        let Answer::Denied(reason) = answer else {
            respond(&id, allow, out);
            return None;
        };
        respond(&id, reject, out);
        Some(format!("[An earlier tool call was refused. {reason}]"))
    }

    pub fn cancel(&mut self, out: &mut Output) {
        for (ask, request) in std::mem::take(&mut self.open) {
            respond(&request.id, None, out);
            out.update(Update::Withdrawn(ask));
        }
    }
}

fn respond(id: &Value, option: Option<Value>, out: &mut Output) {
    let outcome = match option {
        Some(option) => json!({ "outcome": "selected", "optionId": option }),
        None => json!({ "outcome": "cancelled" }),
    };
    rpc::respond(id, json!({ "outcome": outcome }), out);
}
