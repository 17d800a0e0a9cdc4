//! The messages here are Gemini CLI 0.72.0's, trimmed.

use serde_json::{Value, json};

use super::start;
use crate::agents::acp::tests::{Replay, sent};
use crate::agents::{Answer, Author, Op, Update};
use crate::model::{Action, Outcome};

fn working() -> Replay {
    let mut agent = Replay::new(start, |_| {});
    agent.open(json!({}));
    agent.prompt("go");
    agent
}

fn announce(agent: &mut Replay, mut call: Value, status: &str) {
    (call["sessionUpdate"], call["status"]) = ("tool_call".into(), status.into());
    agent.update(call);
}

fn asks(agent: &mut Replay, call: Value) -> Action {
    announce(agent, call.clone(), "pending");
    let params = json!({ "toolCall": call, "options": [{ "optionId": "cancel", "kind": "reject_once" }] });
    match agent
        .hear(json!({ "id": 0, "method": "session/request_permission", "params": params }))
        .updates
        .pop()
    {
        Some(Update::Ask { action, .. }) => action,
        other => panic!("{other:?}"),
    }
}

fn shell(note: &str) -> Value {
    let content = json!([{ "type": "content", "content": { "type": "text", "text": note } }]);
    json!({ "toolCallId": "run_shell_command__1", "kind": "execute", "title": "ls", "content": content })
}

#[test]
fn a_commands_folder_is_read_from_its_note_unless_that_is_in_doubt() {
    let run = |folder: &str| Action::RunCommand { command: "ls".into(), folder: folder.into() };
    assert_eq!(asks(&mut working(), shell("[current working directory /site] (List)")), run("/site"));
    assert_eq!(asks(&mut working(), shell("[in src] (List) [background]")), run("/site/src"));
    assert!(matches!(asks(&mut working(), shell("[in a] (/../..] (List)")), Action::Other { .. }));
}

#[test]
fn a_call_that_says_too_little_is_put_to_the_user_under_its_tools_name() {
    let fetch = json!({ "toolCallId": "web_fetch__1", "kind": "fetch", "title": "Processing URLs" });
    let other = Action::Other { name: "web_fetch".into(), input: "Processing URLs".into() };
    assert_eq!(asks(&mut working(), fetch), other);
}

#[test]
fn a_refusals_reason_follows_in_the_same_turn_and_a_bare_refusal_does_not() {
    let refuse = |reason: &str| {
        let mut agent = working();
        asks(&mut agent, shell("[in src]"));
        agent.perform(Op::Answer { ask: "permission-0".into(), answer: Answer::Denied(reason.into()) });
        agent.result(3, json!({ "stopReason": "end_turn" }))
    };
    assert!(sent(&refuse("The user denied this: use pnpm")).to_string().contains("use pnpm"));
    assert!(sent(&refuse("A rule forbids it.")).to_string().contains("A rule forbids it."));
    assert_eq!(refuse("The user denied this.").updates, [Update::Ended(Outcome::Done)]);
}

#[test]
fn a_call_that_succeeds_without_having_asked_ends_the_process() {
    for (status, is_ended) in [("failed", false), ("completed", true)] {
        let mut agent = working();
        announce(&mut agent, shell("[in src]"), "in_progress");
        let end = json!({ "sessionUpdate": "tool_call_update", "toolCallId": "run_shell_command__1", "status": status });
        assert_eq!(agent.update(end).contains(&Update::Spent), is_ended);
    }
}

#[test]
fn notices_that_pass_for_words_are_told_apart() {
    let mut agent = working();
    let mut says = |kind, text| agent.update(json!({ "sessionUpdate": kind, "content": { "text": text } }));
    let retry = "[Retry 1/2] Error. Retrying in 5s...";
    assert_eq!(says("agent_thought_chunk", retry), [Update::Retrying(retry.into())]);
    assert_eq!(says("agent_message_chunk", "[MODE_UPDATE] plan"), []);
}

#[test]
fn another_tab_cannot_run_a_command_by_its_dollar_form() {
    let mut agent = working();
    agent.perform(Op::Prompt {
        text: "$extensions install x".into(),
        images: Vec::new(),
        author: Author::Other,
    });
    assert_eq!(
        sent(&agent.result(3, json!({})))["params"]["prompt"][0]["text"],
        "Message: $extensions install x"
    );
}

#[test]
fn an_edit_has_line_numbers_only_from_an_agent_that_is_known_to_send_whole_files() {
    let edit = json!({ "type": "diff", "path": "/p/a", "oldText": "1\n2\n", "newText": "1\ntwo\n" });
    let call = json!({ "toolCallId": "replace-1", "kind": "edit", "content": [edit] });
    let patch =
        |diff: &str| Action::Patch { paths: vec!["/p/a".into()], deleted: Vec::new(), diff: diff.into() };
    assert_eq!(crate::agents::acp::calls::action(&call, "/p".as_ref()), patch(" 1\n-2\n+two\n"));
    assert_eq!(asks(&mut working(), call), patch("@@ -1,2 +1,2 @@\n 1\n-2\n+two\n"));
}
