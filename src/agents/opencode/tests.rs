//! The lines here are opencode 1.19.5's, trimmed.

use serde_json::{Value, json};

use super::*;
use crate::agents::acp::tests::{Replay, sent};
use crate::agents::{Op, Update};
use crate::model::{Action, Event, ToolState};

fn hook(agent: &mut Replay, event: &str, mut payload: Value) -> Output {
    (payload["sessionID"], payload["directory"]) = ("s".into(), "/site".into());
    agent.step(|driver, out| driver.hook(Hook { id: event.into(), event: event.into(), payload }, out))
}

fn status(agent: &mut Replay, status: &str) -> Output {
    hook(agent, "session.status", json!({ "status": { "type": status } }))
}

fn write(agent: &mut Replay) -> Output {
    hook(
        agent,
        "tool",
        json!({ "tool": "write", "callID": "c", "args": { "filePath": "~/a", "content": "x" } }),
    )
}

fn working() -> Replay {
    let mut agent = Replay::new(start, |_| {});
    hook(&mut agent, "loaded", json!({}));
    agent.open(json!({}));
    agent.prompt("go");
    status(&mut agent, "busy");
    agent
}

#[test]
fn a_command_gets_a_row_once_it_is_known_then_its_output_once_then_its_exit_code() {
    let printed = |text| json!([{ "type": "content", "content": { "type": "text", "text": text } }]);
    let mut agent = working();
    let mut updates = agent.update(json!({ "sessionUpdate": "tool_call", "toolCallId": "c", "title": "bash", "kind": "execute", "status": "pending", "rawInput": { "cwd": "/site" } }));
    for mut update in [
        json!({ "status": "in_progress", "title": "make", "rawInput": { "command": "make", "cwd": "/site" } }),
        json!({ "status": "in_progress", "content": printed("a\n") }),
        json!({ "status": "in_progress", "content": printed("a\nb\n") }),
        json!({ "status": "completed", "content": printed("a\nb\n"), "rawOutput": { "metadata": { "exit": 3 } } }),
    ] {
        (update["sessionUpdate"], update["toolCallId"]) = ("tool_call_update".into(), "c".into());
        updates.extend(agent.update(update));
    }
    let events = [
        Event::ToolStarted { id: "c".into(), call: crate::agents::wire::named_row("Run", "make") },
        Event::ToolPrinted { id: "c".into(), text: "a\n".into() },
        Event::ToolPrinted { id: "c".into(), text: "b\n".into() },
        Event::ToolEnded { id: "c".into(), state: ToolState::Failed, output: "a\nb\n".into() },
    ];
    assert_eq!(updates, events.map(Update::Event));
}

#[test]
fn a_call_that_waits_or_arrives_once_the_turn_is_cancelled_is_refused() {
    let mut agent = working();
    let action = Action::WriteFile { path: "/site/~/a".into(), content: "x".into() };
    assert_eq!(
        write(&mut agent).updates,
        [Update::Ask { id: "tool".into(), action, insists: false, call: "c".into() }]
    );
    agent.perform(Op::Interrupt);
    assert!(agent.result(3, json!({ "stopReason": "cancelled" })).hook_answers[0].1["reason"].is_string());
    let late = write(&mut agent);
    assert!(late.updates.is_empty() && late.hook_answers[0].1["reason"].is_string());
}

#[test]
fn a_cancel_during_a_retry_is_a_stop_though_it_says_otherwise() {
    let mut agent = working();
    agent.perform(Op::Interrupt);
    assert_eq!(
        agent.result(3, json!({ "stopReason": "end_turn" })).updates,
        [Update::Ended(Outcome::Stopped)]
    );
}

#[test]
fn an_approved_call_gets_no_further_card_however_often_opencode_asks() {
    let mut agent = working();
    write(&mut agent);
    agent.perform(Op::Answer { ask: "tool".into(), answer: Answer::Approved });
    for (id, input) in
        [json!({ "parentDir": "/etc" }), json!({ "filepath": "/etc/a" })].into_iter().enumerate()
    {
        let params = json!({ "toolCall": { "toolCallId": "c", "status": "pending", "rawInput": input }, "options": [{ "optionId": "once", "kind": "allow_once" }] });
        let out = agent.hear(json!({ "id": id, "method": "session/request_permission", "params": params }));
        assert_eq!(
            (sent(&out)["result"]["outcome"]["optionId"].as_str(), out.updates.len()),
            (Some("once"), 0)
        );
    }
}

#[test]
fn a_slow_start_is_explained() {
    let alarm = |agent: &mut Replay| agent.step(|driver, out| driver.notice(Sign::Alarm, out)).updates.len();
    assert_eq!((alarm(&mut Replay::new(start, |_| {})), alarm(&mut working())), (1, 0));
}

#[test]
fn in_the_terminal_a_stop_that_overtakes_its_prompt_is_given_once_opencode_is_at_work() {
    let mut agent = Replay::new(start_tui, |launch| launch.resume = Some("s"));
    hook(&mut agent, "loaded", json!({}));
    hook(&mut agent, "orders", json!({}));
    assert!(agent.prompt("go").hook_answers.is_empty());
    let shown = agent
        .step(|driver, out| driver.notice(Sign::Drawn { title: "", screen: "┃", takes_pastes: true }, out));
    assert_eq!(shown.hook_answers[0].1["verb"], "message");
    assert_eq!(agent.perform(Op::Interrupt).updates, []);
    status(&mut agent, "busy");
    assert_eq!(hook(&mut agent, "orders", json!({})).hook_answers[0].1["verb"], "abort");
    status(&mut agent, "idle");
    hook(&mut agent, "obeyed", json!({}));
    assert_eq!(hook(&mut agent, "obeyed", json!({})).updates, [Update::Ended(Outcome::Stopped)]);
}
