//! The messages here are Copilot CLI 1.0.102's, trimmed.

use std::path::Path;

use serde_json::{Value, json};

use super::{start, start_tui, tools};
use crate::agents::acp::tests::{Replay, sent};
use crate::agents::{Answer, Author, Hook, Op, Output, Sign, Update, wire};
use crate::model::{Action, Event, Outcome, Reach, Sender, ToolState, Voice};

const LOADED: &str = "**Hooks**\n\n- preToolUse: 2 hooks (sources: `global settings`, `vcode`)\n";

fn hook(agent: &mut Replay, event: &str, payload: Value) -> Output {
    agent.step(|driver, out| driver.hook(Hook { id: event.into(), event: event.into(), payload }, out))
}

fn call(tool: &str, arguments: Value) -> Value {
    json!({ "sessionId": "s", "cwd": "/site", "toolName": tool, "toolArgs": arguments })
}

fn chunk(agent: &mut Replay, text: &str) -> Vec<Update> {
    agent.update(
        json!({ "sessionUpdate": "agent_message_chunk", "content": { "type": "text", "text": text } }),
    )
}

/// Has a prompt waiting while Copilot answers the probe with `report`.
fn probed(report: &str) -> (Replay, Output) {
    let mut agent = Replay::new(start, |_| {});
    agent.prompt("go");
    assert_eq!(sent(&agent.open(json!({})))["params"]["prompt"][0]["text"], "/env");
    assert_eq!(chunk(&mut agent, report), []);
    let out = agent.result(3, json!({ "stopReason": "end_turn" }));
    (agent, out)
}

fn joined() -> Replay {
    let mut agent = Replay::new(start_tui, |_| {});
    hook(&mut agent, "joined", json!({ "session": "s", "report": LOADED }));
    agent
}

fn happens(agent: &mut Replay, event: Value) -> Vec<Update> {
    hook(agent, "events", json!([event])).updates
}

fn takes(agent: &mut Replay, prompt: &str) -> Vec<Update> {
    happens(agent, json!({ "type": "user.message", "data": { "content": prompt } }))
}

#[test]
fn no_prompt_goes_out_in_either_face_unless_copilot_lists_our_gate() {
    assert_eq!(sent(&probed(LOADED).1)["params"]["prompt"][0]["text"], "go");
    let report = "**Plugins**\n\n- vcode\n\n**Hooks**\n\n- sessionEnd: 1 hook (sources: `vcode`)\n";
    let out = probed(report).1;
    assert_eq!((out.updates.last(), out.lines.len()), (Some(&Update::Spent), 0));

    let mut agent = Replay::new(start_tui, |_| {});
    agent.prompt("go");
    assert_eq!(hook(&mut agent, "joined", json!({ "report": report })).updates.last(), Some(&Update::Spent));
    assert_eq!(hook(&mut agent, "orders", json!({})).hook_answers, []);
}

#[test]
fn a_search_of_several_places_runs_only_once_each_is_allowed() {
    let mut agent = probed(LOADED).0;
    let ask = |path: &str| {
        [Update::Ask {
            id: "preToolUse".into(),
            action: Action::Search { path: path.into(), reach: Reach::Unignored },
            insists: false,
            call: "c".into(),
        }]
    };
    let answer = |answer| Op::Answer { ask: "preToolUse".into(), answer };
    let search = call("rg", json!({ "pattern": "key", "paths": ["/etc", "src"] }));
    let row = json!({ "sessionUpdate": "tool_call", "toolCallId": "c", "rawInput": search["toolArgs"] });
    agent.update(row);
    assert_eq!(hook(&mut agent, "preToolUse", search).updates, ask("/site/src"));
    let out = agent.perform(answer(Answer::Allowed));
    assert_eq!((out.updates, out.hook_answers.len()), (ask("/etc").into(), 0));
    assert_eq!(
        agent.perform(answer(Answer::Denied("No.".into()))).hook_answers[0].1["permissionDecision"],
        "deny"
    );
}

#[test]
fn a_hook_that_overtakes_its_row_waits_for_it_but_not_for_ever() {
    let asked_call = |updates: Vec<Update>| match updates.last() {
        Some(Update::Ask { call, .. }) => Some(call.clone()),
        _ => None,
    };
    let (mut agent, arguments) = (joined(), json!({ "command": "ls" }));
    let start = |id, arguments| json!({ "type": "tool.execution_start", "data": { "toolCallId": id, "arguments": arguments } });
    assert_eq!(hook(&mut agent, "preToolUse", call("bash", arguments.clone())).updates, []);
    assert_eq!(asked_call(happens(&mut agent, start("other", json!({ "command": "pwd" })))), None);
    assert_eq!(asked_call(happens(&mut agent, start("c", arguments.clone()))), Some("c".into()));

    let mut agent = joined();
    assert!(hook(&mut agent, "preToolUse", call("bash", arguments)).alarm.is_some());
    assert_eq!(
        asked_call(agent.step(|driver, out| driver.notice(Sign::Alarm, out)).updates),
        Some(String::new())
    );
}

#[test]
fn only_its_own_plan_and_database_are_copilots_own_affair() {
    let is_own = |tool, arguments| tools::hooked_actions(&call(tool, arguments)) == [Action::Internal];
    assert!(is_own("create", json!({ "path": "/home/.copilot/session-state/s/plan.md" })));
    assert!(!is_own("create", json!({ "path": "/home/.copilot/session-state/other/plan.md" })));
    assert!(is_own("sql", json!({ "query": "select * from todos" })));
    assert!(!is_own("sql", json!({ "query": "VACUUM INTO '/tmp/copy'" })));
    assert!(!is_own("write_bash", json!({ "input": "y" })));
    assert_eq!(
        tools::row("glob", &json!({ "pattern": "*.rs" }), Path::new("/site")),
        wire::named_row("Search", "*.rs")
    );
}

#[test]
fn failures_that_pass_for_a_reply_become_rows_and_fail_the_turn() {
    let mut agent = probed(LOADED).0;
    let failure =
        json!({ "errorContext": "model_call", "error": { "message": r#"{"message":"slow down"}"# } });
    assert_eq!(hook(&mut agent, "errorOccurred", failure.clone()).updates, []);
    let retrying = Update::Retrying("The request has failed 2 times: slow down".into());
    assert_eq!(hook(&mut agent, "errorOccurred", failure).updates, [retrying]);
    assert_eq!(chunk(&mut agent, "Info: Request failed due to a transient API error. Retrying..."), []);
    assert_eq!(chunk(&mut agent, "Error: 429 slow down"), [Update::Event(Event::error("429 slow down"))]);
    hook(&mut agent, "sessionEnd", json!({ "reason": "error" }));
    assert_eq!(
        agent.result(4, json!({ "stopReason": "end_turn" })).updates,
        [Update::Ended(Outcome::Failed)]
    );
}

#[test]
fn a_steering_message_waits_since_it_would_cancel_and_tokens_are_counted_once() {
    let mut agent = probed(LOADED).0;
    assert_eq!(agent.prompt("and this").lines.len(), 0);
    for (id, total) in [(4, 100), (5, 200)] {
        let out = agent.result(id, json!({ "usage": { "inputTokens": total, "outputTokens": total / 5 } }));
        assert_eq!(out.updates[0], Update::Tokens { input: 100, output: 20 });
    }
}

#[test]
fn a_subagents_calls_are_nested_and_its_words_are_not_the_reply() {
    let mut agent = probed(LOADED).0;
    agent.update(json!({ "sessionUpdate": "tool_call", "toolCallId": "t", "title": "Help", "rawInput": { "agent_type": "task" } }));
    let started = agent.update(json!({ "sessionUpdate": "tool_call", "toolCallId": "c", "title": "List", "kind": "execute", "rawInput": { "command": "ls" }, "_meta": { "github.com/copilot": { "agentId": "a" } } }));
    assert!(
        matches!(&started[0], Update::Event(Event::ToolStarted { call, .. }) if call.nested && call.subject == "ls")
    );
    let ended = agent.update(json!({ "sessionUpdate": "tool_call_update", "toolCallId": "c", "status": "completed", "rawOutput": { "contents": [{ "exitCode": 0 }] }, "content": [{ "content": { "text": "a\n<shellId: 1 completed with exit code 0>" } }] }));
    assert_eq!(
        ended,
        [Update::Event(Event::ToolEnded { id: "c".into(), state: ToolState::Done, output: "a\n".into() })]
    );
    assert_eq!(chunk(&mut agent, "Aside"), []);
    agent.update(json!({ "sessionUpdate": "tool_call_update", "toolCallId": "t", "status": "completed" }));
    assert_eq!(
        chunk(&mut agent, "Hi"),
        [Update::Event(Event::Said { voice: Voice::Reply, text: "Hi".into() })]
    );
}

#[test]
fn a_command_that_exits_with_an_error_has_failed() {
    let end = json!({ "sessionUpdate": "tool_call_update", "toolCallId": "c", "status": "completed", "rawOutput": { "contents": [{ "exitCode": 1 }] } });
    let ended = Event::ToolEnded { id: "c".into(), state: ToolState::Failed, output: String::new() };
    assert_eq!(probed(LOADED).0.update(end).pop(), Some(Update::Event(ended)));
}

#[test]
fn its_interface_records_only_the_prompts_that_the_user_typed_there() {
    let mut agent = joined();
    agent.perform(Op::Prompt { text: "/allow-all".into(), images: Vec::new(), author: Author::Other });
    assert_eq!(hook(&mut agent, "orders", json!({})).hook_answers[0].1[1]["kind"], "prompt");
    assert_eq!(takes(&mut agent, "/allow-all"), [Update::Resumable("s".into()), Update::Began]);
    assert_eq!(
        takes(&mut agent, "mine")[0],
        Update::Event(Event::Message { from: Sender::User, text: "mine".into() })
    );
}

#[test]
fn a_turn_there_waits_for_subagents_but_not_for_shells() {
    let mut agent = joined();
    takes(&mut agent, "go");
    let idle =
        |kind| json!({ "type": "assistant.idle", "tasks": [{ "type": kind, "description": "Serve" }] });
    assert_eq!(happens(&mut agent, idle("agent")), [Update::Background(Vec::new())]);
    assert_eq!(
        happens(&mut agent, idle("shell")),
        [Update::Background(vec!["Serve".into()]), Update::Ended(Outcome::Done)]
    );
}

#[test]
fn late_news_of_a_stop_does_not_end_the_next_turn() {
    let mut agent = joined();
    takes(&mut agent, "go");
    agent.perform(Op::Interrupt);
    let aborted = |kind| json!({ "type": kind, "data": { "aborted": true } });
    assert_eq!(happens(&mut agent, aborted("assistant.idle")), [Update::Ended(Outcome::Stopped)]);
    agent.prompt("again");
    assert_eq!(happens(&mut agent, aborted("session.idle")), []);
    assert_eq!(happens(&mut agent, json!({ "type": "vcode.obeyed", "data": { "kind": "abort" } })), []);
}

#[test]
fn an_interface_whose_extension_never_joins_is_given_up_unless_it_shows_a_dialog() {
    for (screen, is_given_up) in [("❯", true), ("│ Do you trust the files? │\n╰──╯", false)] {
        let mut agent = Replay::new(start_tui, |_| {});
        agent.step(|driver, out| driver.notice(Sign::Drawn { title: "", screen, takes_pastes: true }, out));
        let mut alarm = || agent.step(|driver, out| driver.notice(Sign::Alarm, out)).updates;
        assert_eq!((alarm().len(), alarm().contains(&Update::Spent)), (0, is_given_up));
    }
}
