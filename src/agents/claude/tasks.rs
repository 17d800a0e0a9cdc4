//! Claude's own to-do tools: `TodoWrite` gives a whole list, and the `Task` tools one item at a time.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::agents::Output;
use crate::agents::todos::{self, Todos};
use crate::agents::wire::string;

pub(super) const TOOLS: [&str; 4] = ["TaskCreate", "TaskList", "TaskUpdate", "TodoWrite"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Tasks(Todos);

impl Tasks {
    /// Takes a call of the main agent's that has succeeded.
    pub fn called(&mut self, tool: &str, input: &Value, result: &Value, out: &mut Output) {
        let has_changed = match tool {
            "TodoWrite" => return out.update(todos::plan(&input["todos"])),
            "TaskCreate" => {
                if self.0.is_finished() {
                    self.0 = Todos::default();
                }
                self.0.merge(string(&result["task"]["id"]), input)
            }
            "TaskUpdate" => result["success"] == true && self.0.merge(string(&result["taskId"]), input),
            // It also tells of the tasks from before a resume.
            "TaskList" => {
                self.0 = Todos::default();
                self.0.merge_all(&result["tasks"]);
                !self.0.is_finished()
            }
            _ => false,
        };
        out.updates.extend(has_changed.then(|| self.0.plan()));
    }
}
