//! The vendors' own to-do tools fill the plan, in both faces.

use serde_json::{Value, json};

use super::agents::{CLAUDE, CODEX, COPILOT, GEMINI, OPENCODE};
use super::codex::add_settings;
use crate::rig::{Devbox, Text};

fn call(tool: &str, input: Value) -> String {
    format!("%% tool {tool} {input}\n")
}

/// The script must leave Find done, Fix running and Ship waiting, whatever its subagent lists.
/// `calls` counts the calls of the to-do tool by both.
fn fills_the_plan(devbox: &Devbox, agent: &str, script: &str, calls: usize) {
    for face in ["", "--terminal"] {
        let tab = devbox.new_tab(&format!("--agent {agent} --permission-mode full {face}"));
        tab.send(&format!("{script}%% say Planned")).reply();
        assert_eq!(
            tab.read()
                .lines()
                .filter(|row| row.starts_with("  ✓ ") && !row.contains("Agent") && !row.contains("Help"))
                .count(),
            calls
        );
        let plan = tab.send("%% run v-code todo list").reply();
        plan.has("✓ Find").has("● Fix").has("○ Ship").lacks("Aside");
    }
}

fn items(words: &str, steps: &[(&str, &str)]) -> Value {
    let item = |(text, status): &(&str, &str)| match words {
        "step" => json!({ words: text, "status": status }),
        _ => json!({ words: text, "status": status, "activeForm": text, "priority": "high" }),
    };
    steps.iter().map(item).collect()
}

const OURS: &[(&str, &str)] = &[("Find", "completed"), ("Fix", "in_progress"), ("Ship", "pending")];
const A_SUBAGENTS: &[(&str, &str)] = &[("Aside", "pending")];

#[test]
#[ignore = "needs Claude Code"]
fn claudes_whole_list_fills_the_plan_and_a_subagents_does_not() {
    let mut devbox = Devbox::with(&CLAUDE);
    devbox.set_env("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1");
    devbox.set_env("CLAUDE_CODE_ENABLE_TASKS", "0");
    let write = |steps| call("TodoWrite", json!({ "todos": items("content", steps) }));
    let subagent = json!({ "description": "Help", "prompt": write(A_SUBAGENTS), "run_in_background": false });
    fills_the_plan(&devbox, "claude", &(write(OURS) + &call("Agent", subagent)), 2);
}

#[test]
#[ignore = "needs Claude Code"]
fn claudes_tasks_fill_the_plan() {
    let mut devbox = Devbox::with(&CLAUDE);
    devbox.set_env("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1");
    let create = |subject| call("TaskCreate", json!({ "subject": subject, "description": "Do it" }));
    let update = |(id, status)| call("TaskUpdate", json!({ "taskId": id, "status": status }));
    let updates = [("1", "completed"), ("2", "deleted"), ("3", "in_progress")].map(update).concat();
    fills_the_plan(&devbox, "claude", &(["Find", "Aside", "Fix", "Ship"].map(create).concat() + &updates), 7);
}

#[test]
#[ignore = "needs Codex"]
fn codexs_list_fills_the_plan_and_a_subagents_does_not() {
    let devbox = Devbox::with(&CODEX);
    add_settings(&devbox, "tools.update_plan.enabled = true\n");
    let write = |steps| call("update_plan", json!({ "plan": items("step", steps) }));
    let subagent = call("multi_agent_v1.spawn_agent", json!({ "message": write(A_SUBAGENTS) }));
    fills_the_plan(&devbox, "codex", &(write(OURS) + &subagent), 2);
}

#[test]
#[ignore = "needs opencode"]
fn opencodes_list_fills_the_plan() {
    let script = call("todowrite", json!({ "todos": items("content", OURS) }));
    fills_the_plan(&Devbox::with(&OPENCODE), "opencode", &script, 1);
}

#[test]
#[ignore = "needs Copilot"]
fn copilots_table_fills_the_plan_and_a_subagents_does_not() {
    let sql = |query: &str| call("sql", json!({ "description": "Plan", "query": query }));
    let insert = |rows: &str| sql(&format!("INSERT INTO todos (id, title, status) VALUES {rows}"));
    let subagent = json!({ "name": "help", "description": "Help", "agent_type": "general-purpose", "prompt": insert("('d', 'Aside', 'pending')") });
    let script = [
        insert("('z', 'Find', 'pending'), ('b', 'Fix', 'in_progress'), ('c', 'Ship', 'pending')"),
        sql("UPDATE todos SET status = 'done' WHERE id = 'z'"),
        call("task", subagent),
    ];
    fills_the_plan(&Devbox::with(&COPILOT), "copilot", &script.concat(), 3);
}

/// Its own interface is a plain terminal to VCode, which learns nothing of its calls.
#[test]
#[ignore = "needs Gemini CLI"]
fn geminis_list_and_its_tracker_fill_the_plan_with_no_card() {
    let mut devbox = Devbox::with(&GEMINI);
    devbox.set_env("GEMINI_MODEL", "gemini-2.5-pro");
    let plan_after = |script: String| {
        let tab = devbox.new_tab("--agent gemini");
        tab.send(&format!("{script}%% run v-code todo list")).reply()
    };
    let todos = OURS.iter().map(|(text, status)| json!({ "description": text, "status": status }));
    plan_after(call("write_todos", json!({ "todos": Value::from_iter(todos) })))
        .has("✓ Find")
        .has("● Fix")
        .has("○ Ship");

    devbox.write("~/.gemini/settings.json", r#"{"experimental": {"taskTracker": true}}"#);
    plan_after(call(
        "tracker_create_task",
        json!({ "title": "Paint", "description": "Red", "type": "task" }),
    ))
    .has("○ task: Paint");
}
