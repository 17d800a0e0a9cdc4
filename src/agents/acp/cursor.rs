//! Cursor, which adds requests of its own to ACP. Written from its documentation alone.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Acp, Vendor};
use crate::agents::todos::Todos;
use crate::agents::wire::{list, queries, string};
use crate::agents::{Answer, Launch, Output, Session, Startup, Update, rpc};
use crate::model::Action;

/// Its documentation calls this a notification, yet gives it a response.
const UPDATE_TODOS: &str = "cursor/update_todos";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Cursor {
    /// The id of each request that waits for the user, with its questions. A plan has none.
    open: BTreeMap<String, (Value, Option<Vec<Value>>)>,
    #[serde(default)]
    todos: Todos,
}

pub(in crate::agents) fn start(launch: &Launch<'_>, startup: &mut Startup) -> Session {
    Session::Cursor(Box::new(Acp::start(Cursor::default(), launch, startup)))
}

impl Vendor for Cursor {
    const AUTHENTICATION: Option<&str> = Some("cursor_login");
    const SIGN_IN: &str = "Run `cursor-agent login` in a shell tab";

    fn request(&mut self, id: Value, method: &str, params: &Value, out: &mut Output) {
        let ask = format!("cursor-{id}");
        match method {
            "cursor/ask_question" => {
                let questions = list(&params["questions"]);
                out.update(Update::Question { id: ask.clone(), queries: queries(&params["questions"]) });
                self.open.insert(ask, (id, Some(questions.into())));
            }
            "cursor/create_plan" => {
                let action = Action::LeavePlan { plan: string(&params["plan"]).into() };
                out.update(Update::Ask { id: ask.clone(), action, insists: true, call: String::new() });
                self.open.insert(ask, (id, None));
            }
            UPDATE_TODOS => {
                self.notified(method, params, out);
                respond(&id, json!({ "outcome": "accepted", "todos": params["todos"] }), out)
            }
            _ => rpc::refuse(&id, method, out),
        }
    }

    fn notified(&mut self, method: &str, params: &Value, out: &mut Output) {
        if method == UPDATE_TODOS {
            if params["merge"] != true {
                self.todos = Todos::default();
            }
            self.todos.merge_all(&params["todos"]);
            out.update(self.todos.plan());
        }
    }

    fn answer(&mut self, ask: &str, answer: &Answer, out: &mut Output) {
        let Some((id, questions)) = self.open.remove(ask) else { return };
        let outcome = match (questions, answer) {
            (Some(questions), Answer::Chosen(labels)) => answered(&questions, labels),
            (Some(_), Answer::Denied(reason)) => json!({ "outcome": "skipped", "reason": reason }),
            (Some(_), _) => json!({ "outcome": "skipped" }),
            (None, Answer::Denied(reason)) => json!({ "outcome": "rejected", "reason": reason }),
            (None, _) => json!({ "outcome": "accepted" }),
        };
        respond(&id, outcome, out);
    }
}

fn respond(id: &Value, outcome: Value, out: &mut Output) {
    rpc::respond(id, json!({ "outcome": outcome }), out);
}

/// An answer can hold only the ids of options, so the user's own words go as the reason for giving none.
fn answered(questions: &[Value], labels: &[Vec<String>]) -> Value {
    let answer = |(question, labels): (&Value, &Vec<String>)| {
        let options = list(&question["options"]);
        let id = |label: &String| Some(&options.iter().find(|option| option["label"] == **label)?["id"]);
        let ids: Vec<_> = labels.iter().map(id).collect::<Option<_>>()?;
        Some(json!({ "questionId": question["id"], "selectedOptionIds": ids }))
    };
    match questions.iter().zip(labels).map(answer).collect::<Option<Vec<_>>>() {
        Some(answers) => json!({ "outcome": "answered", "answers": answers }),
        None => {
            json!({ "outcome": "skipped", "reason": format!("The user answered: {}", labels.concat().join("; ")) })
        }
    }
}
