//! What Codex asks of its client. Our `PermissionRequest` hook settles approvals before they get this far,
//! so one that does is put to the user as it is.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::agents::wire::{self, list, string};
use crate::agents::{Answer, Output, Update, rpc};
use crate::model::{Action, Event, text};

/// By the request's id, as JSON.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Requests(BTreeMap<String, Asked>);

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Asked {
    Approval {
        yes: Value,
        no: Value,
    },
    /// With the id of each.
    Questions(Vec<String>),
}

impl Requests {
    pub fn asked(&mut self, id: Value, method: &str, params: &Value, out: &mut Output) {
        let (yes, no) = match method {
            "item/tool/requestUserInput" => {
                let questions = list(&params["questions"]);
                let ids = questions.iter().map(|question| string(&question["id"]).into()).collect();
                self.0.insert(id.to_string(), Asked::Questions(ids));
                let queries = wire::queries(&params["questions"]);
                return out.update(Update::Question { id: id.to_string(), queries });
            }
            "item/permissions/requestApproval" => (
                json!({ "permissions": params["permissions"], "scope": "turn" }),
                json!({ "permissions": {} }),
            ),
            "mcpServer/elicitation/request" => {
                (json!({ "action": "accept", "content": {} }), json!({ "action": "decline" }))
            }
            // Never one of the decisions that write a rule into the user's settings.
            _ if method.ends_with("/requestApproval") => {
                (json!({ "decision": "accept" }), json!({ "decision": "decline" }))
            }
            _ => {
                let method = text::one_line(method, 80);
                out.event(Event::info(format!("Codex asked for {method}, which VCode does not have.")));
                return rpc::refuse(&id, &method, out);
            }
        };
        let told = ["command", "message", "url", "reason"].iter().filter_map(|field| params[field].as_str());
        let input = match told.collect::<Vec<_>>().join("\n\n") {
            words if words.is_empty() || params["permissions"].is_object() => format!("{params:#}"),
            words => words,
        };
        self.0.insert(id.to_string(), Asked::Approval { yes, no });
        let action = Action::Other { name: params["serverName"].as_str().unwrap_or(method).into(), input };
        out.update(Update::Ask {
            id: id.to_string(),
            action,
            insists: true,
            call: string(&params["itemId"]).into(),
        });
    }

    pub fn answer(&mut self, ask: &str, answer: Answer, out: &mut Output) {
        let Some((asked, id)) = self.0.remove(ask).zip(ask.parse().ok()) else { return };
        let result = match (asked, answer) {
            (Asked::Approval { no, .. }, Answer::Denied(_)) => no,
            (Asked::Approval { yes, .. }, _) => yes,
            (Asked::Questions(ids), answer) => {
                let chosen = match answer {
                    Answer::Chosen(chosen) => chosen,
                    Answer::Denied(reason) => vec![vec![reason]; ids.len()],
                    Answer::Allowed | Answer::Approved => Vec::new(),
                };
                let answers = chosen.into_iter().map(|answers| json!({ "answers": answers }));
                json!({ "answers": Value::from_iter(ids.into_iter().zip(answers)) })
            }
        };
        rpc::respond(&id, result, out);
    }

    pub fn resolved(&mut self, id: &Value, out: &mut Output) {
        if self.0.remove(&id.to_string()).is_some() {
            out.update(Update::Withdrawn(id.to_string()));
        }
    }
}
