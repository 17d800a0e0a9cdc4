use std::path::Path;

use serde_json::{Value, json};

use super::*;
use crate::agents::todos::tests::steps;
use crate::agents::{Answer, Image};
use crate::model::{Action, Mode, StepState, ToolState, Voice};

/// Plays the conversation's part, and stores and restores the driver at each step as a server may.
pub(in crate::agents) struct Replay(Session);

impl Replay {
    pub fn new(start: crate::agents::Start, adjust: impl FnOnce(&mut Launch<'_>)) -> Self {
        let mut launch =
            Launch { folder: Path::new("/site"), instructions: "Be brief.".into(), ..Launch::sample() };
        adjust(&mut launch);
        Self(start(&launch, &mut Startup::default()))
    }

    pub fn step(&mut self, step: impl FnOnce(&mut dyn Driver, &mut Output)) -> Output {
        let mut out = Output::default();
        step(self.0.driver(), &mut out);
        self.0 = serde_json::from_value(json!(self.0)).unwrap();
        out
    }

    pub fn perform(&mut self, op: Op) -> Output {
        self.step(|driver, out| driver.perform(op, out))
    }

    pub fn prompt(&mut self, text: &str) -> Output {
        self.perform(Op::Prompt { text: text.into(), images: Vec::new(), author: Author::User })
    }

    pub fn hear(&mut self, message: Value) -> Output {
        self.step(|driver, out| driver.hear(&message.to_string(), out))
    }

    pub fn result(&mut self, id: u32, result: Value) -> Output {
        self.hear(json!({ "id": id, "result": result }))
    }

    pub fn update(&mut self, update: Value) -> Vec<Update> {
        self.hear(json!({ "method": "session/update", "params": { "update": update } })).updates
    }

    /// Answers our first two requests.
    pub fn open(&mut self, mut session: Value) -> Output {
        self.result(
            1,
            json!({ "agentCapabilities": { "loadSession": true, "promptCapabilities": { "image": true } } }),
        );
        session["sessionId"] = "s".into();
        self.result(2, session)
    }
}

pub(in crate::agents) fn sent(out: &Output) -> Value {
    assert_eq!(out.lines.len(), 1, "{:?}", out.lines);
    serde_json::from_str(&out.lines[0]).unwrap()
}

fn working() -> Replay {
    let mut agent = Replay::new(start, |_| {});
    agent.open(json!({}));
    agent.prompt("go");
    agent
}

#[test]
fn the_model_then_its_effort_then_the_mode_are_set_before_the_first_prompt() {
    let mut agent = Replay::new(start, |launch| {
        (launch.model, launch.effort, launch.mode) = (Some("deep"), Some("high"), Mode::Plan);
    });
    assert!(agent.prompt("go").lines.is_empty());
    let model = json!({ "id": "m", "category": "model", "currentValue": "deep", "options": [{ "options": [{ "value": "deep" }] }] });
    let effort = json!({ "id": "e", "category": "thought_level", "options": [{ "value": "high" }] });
    let modes =
        json!({ "currentModeId": "x#agent", "availableModes": [{ "id": "x#agent" }, { "id": "x#plan" }] });
    assert_eq!(
        sent(&agent.open(json!({ "configOptions": [model], "modes": modes })))["params"]["value"],
        "deep"
    );
    let out = agent.result(3, json!({ "configOptions": [model, effort] }));
    assert!(matches!(&out.updates[0], Update::Models(models) if models[0].efforts == ["high"]));
    assert_eq!(sent(&out)["params"]["configId"], "e");
    assert_eq!(sent(&agent.result(4, json!({})))["params"]["modeId"], "x#plan");
    assert_eq!(sent(&agent.result(5, json!({})))["method"], "session/prompt");
    assert_eq!(sent(&agent.perform(Op::SetMode(Mode::Full)))["params"]["modeId"], "x#agent");
}

#[test]
fn no_prompt_goes_to_another_model_than_the_one_asked_for() {
    let mut agent = Replay::new(start, |launch| launch.model = Some("typo"));
    agent.prompt("go");
    assert_eq!(sent(&agent.open(json!({})))["method"], "session/set_model");
    let out = agent.hear(json!({ "id": 3, "error": { "code": -32602, "message": "no such model" } }));
    assert_eq!((out.updates.last(), out.lines.len()), (Some(&Update::Spent), 0));
}

#[test]
fn a_refusal_to_open_a_session_says_what_to_do() {
    let refused = |code| {
        let mut agent = Replay::new(start, |launch| launch.resume = Some("old"));
        agent.result(1, json!({ "agentCapabilities": { "loadSession": true } }));
        agent.hear(json!({ "id": 2, "error": { "code": code, "message": "No" } })).updates
    };
    assert!(
        matches!(&refused(-32000)[..], [Update::Event(Event::Notice { text, .. }), Update::Spent] if text.contains("Sign in"))
    );
    assert_eq!(refused(-32002), [Update::Unresumable("No".into())]);
}

#[test]
fn a_steering_prompt_waits_for_the_running_one_and_the_turn_ends_once() {
    let mut agent = working();
    assert!(agent.prompt("left").lines.is_empty());
    let out = agent.result(3, json!({ "stopReason": "end_turn" }));
    assert_eq!(sent(&out)["params"]["prompt"][0]["text"], "left");
    assert!(!out.updates.contains(&Update::Ended(Outcome::Done)));
    assert_eq!(agent.result(4, json!({ "stopReason": "end_turn" })).updates, [Update::Ended(Outcome::Done)]);
}

#[test]
fn another_authors_words_are_never_a_command_and_images_go_along() {
    let mut agent = working();
    agent.result(3, json!({}));
    let images = vec![Image { path: "a.png".into(), media_type: "image/png".into(), base64: "AA==".into() }];
    let out = agent.perform(Op::Prompt { text: " /init".into(), images, author: Author::Other });
    let image = json!({ "type": "image", "mimeType": "image/png", "data": "AA==" });
    assert_eq!(sent(&out)["params"]["prompt"], json!([{ "type": "text", "text": "Message:  /init" }, image]));
}

#[test]
fn what_is_unknown_is_shown_skipped_or_refused() {
    let mut agent = working();
    assert_eq!(agent.step(|driver, out| driver.hear("Update available!", out)).updates.len(), 1);
    assert_eq!(agent.update(json!({ "sessionUpdate": "novelty" })), []);
    assert_eq!(agent.update(json!(7)), []);
    assert_eq!(
        sent(&agent.hear(json!({ "id": 3, "method": "fs/write_text_file" })))["error"]["code"],
        -32601
    );
    let out = agent.hear(json!({ "id": 4, "method": "session/request_permission", "params": [] }));
    assert!(matches!(out.updates.last(), Some(Update::Ask { action: Action::Other { .. }, .. })));
    let chunk = json!({ "sessionUpdate": "agent_message_chunk", "content": { "text": "Fine" } });
    assert_eq!(
        agent.update(chunk),
        [Update::Event(Event::Said { voice: Voice::Reply, text: "Fine".into() })]
    );
}

#[test]
fn a_huge_result_is_abridged() {
    let content = json!([{ "content": { "text": "x".repeat(50 << 20) } }]);
    let call =
        json!({ "sessionUpdate": "tool_call", "toolCallId": "c", "status": "completed", "content": content });
    let ended = working().update(call).pop();
    assert!(
        matches!(ended, Some(Update::Event(Event::ToolEnded { state: ToolState::Done, output, .. })) if output.len() < 40_000)
    );
}

#[test]
fn a_plan_update_is_the_whole_list() {
    let entries =
        json!([{ "content": "Find", "status": "completed" }, { "content": "Fix", "status": "in_progress" }]);
    let updates = working().update(json!({ "sessionUpdate": "plan", "entries": entries }));
    assert_eq!(updates, [steps(&[("Find", StepState::Done), ("Fix", StepState::Running)])]);
}

#[test]
fn a_completed_call_with_a_bad_exit_code_has_failed() {
    let call = json!({ "sessionUpdate": "tool_call", "toolCallId": "c", "status": "completed", "rawOutput": { "exitCode": 3 } });
    let ended = working().update(call).pop();
    assert!(matches!(ended, Some(Update::Event(Event::ToolEnded { state: ToolState::Failed, .. }))));
}

#[test]
fn cursors_todos_merge_or_replace_as_a_request_or_a_notification() {
    let mut agent = Replay::new(cursor::start, |_| {});
    let message = |merge: bool, id: &str, content: &str| {
        let todos = json!([{ "id": id, "content": content, "status": "pending" }]);
        json!({ "method": "cursor/update_todos", "params": { "merge": merge, "todos": todos } })
    };
    agent.hear(message(false, "1", "Find"));
    let mut request = message(true, "2", "Fix");
    request["id"] = 0.into();
    let out = agent.hear(request);
    assert_eq!(out.updates, [steps(&[("Find", StepState::Waiting), ("Fix", StepState::Waiting)])]);
    assert_eq!(sent(&out)["result"]["outcome"]["outcome"], "accepted");
    assert_eq!(agent.hear(message(false, "3", "Ship")).updates, [steps(&[("Ship", StepState::Waiting)])]);
}

#[test]
fn cursors_plan_needs_a_card_and_its_refusal_has_a_reason() {
    let mut agent = Replay::new(cursor::start, |_| {});
    let out = agent.hear(json!({ "id": 0, "method": "cursor/create_plan", "params": { "plan": "Do it" } }));
    let [Update::Ask { id, action: Action::LeavePlan { .. }, insists: true, .. }] = &out.updates[..] else {
        panic!()
    };
    let out = agent.perform(Op::Answer { ask: id.clone(), answer: Answer::Denied("No".into()) });
    assert_eq!(sent(&out)["result"], json!({ "outcome": { "outcome": "rejected", "reason": "No" } }));
}
