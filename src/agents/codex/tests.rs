//! Lines that Codex 0.177.4 sent, trimmed, with the orders and faults that are hard to get from the real one.

use serde_json::{Value, json};

use crate::agents::{Answer, Author, Driver, Hook, Launch, Op, Output, Session, Sign, Startup, Update};
use crate::model::{Action, Event, Meter, Outcome, TOOL_OUTPUT_BYTES, ToolState, Voice};

const HOOKS: &str = r#"{"data":[{"hooks":[
    {"key":"pre_tool_use:0:0","source":"sessionFlags","currentHash":"sha256:a"},
    {"key":"permission_request:0:0","source":"sessionFlags","currentHash":"sha256:b"},
    {"key":"post_tool_use:0:0","source":"sessionFlags","currentHash":"sha256:c"},
    {"key":"theirs","source":"user","currentHash":"sha256:d"}]}]}"#;
const BOX: &str = "──\n› Ask Codex to do anything\n──\n  scripted default · ~/site";

/// Stores and loads the driver between any two steps, as a crash would.
struct Run {
    session: Session,
    sent: Vec<Value>,
}

impl Run {
    fn start(start: fn(&Launch<'_>, &mut Startup) -> Session) -> Self {
        let launch = Launch::sample();
        let mut startup = Startup::default();
        startup.program.set_env("VCODE_TOKEN", "secret");
        let session = start(&launch, &mut startup);
        assert!(!startup.program.args.concat().contains("secret"));
        Self { session, sent: startup.output.lines.iter().map(|line| line.parse().unwrap()).collect() }
    }

    /// An app-server that has been given a prompt, and has answered all but `hooks/list`.
    fn shaking() -> Self {
        let mut run = Self::start(super::start);
        run.prompt("Go");
        run.reply("initialize", json!({}));
        run.reply("account/read", json!({"account": null, "requiresOpenaiAuth": false}));
        run.reply("command/exec", json!({"exitCode": 0}));
        run
    }

    fn working() -> Self {
        let mut run = Self::shaking();
        run.reply("hooks/list", HOOKS.parse().unwrap());
        run.reply("thread/start", json!({"thread": {"id": "T"}, "model": "scripted"}));
        run.notify("turn/started", json!({"turn": {"id": "1"}}));
        run
    }

    fn step(&mut self, step: impl FnOnce(&mut dyn Driver, &mut Output)) -> Output {
        let mut out = Output::default();
        step(self.session.driver(), &mut out);
        self.session = serde_json::from_str(&serde_json::to_string(&self.session).unwrap()).unwrap();
        self.sent.extend(out.lines.iter().filter_map(|line| line.parse().ok()));
        out
    }

    fn perform(&mut self, op: Op) -> Output {
        self.step(|driver, out| driver.perform(op, out))
    }

    fn prompt(&mut self, text: &str) -> Output {
        self.perform(Op::Prompt { text: text.into(), images: Vec::new(), author: Author::Other })
    }

    fn hear(&mut self, line: impl ToString) -> Vec<Update> {
        self.step(|driver, out| driver.hear(&line.to_string(), out)).updates
    }

    fn last(&self, method: &str) -> Option<&Value> {
        self.sent.iter().rfind(|line| line["method"] == method)
    }

    fn reply(&mut self, method: &str, result: Value) -> Vec<Update> {
        self.hear(json!({"id": self.last(method).unwrap()["id"], "result": result}))
    }

    fn notify(&mut self, method: &str, mut params: Value) -> Vec<Update> {
        params["threadId"] = "T".into();
        self.hear(json!({"method": method, "params": params}))
    }

    fn complete(&mut self, status: &str) -> Vec<Update> {
        self.notify("turn/completed", json!({"turn": {"id": "1", "status": status}}))
    }

    fn hook(&mut self, event: &str, mut payload: Value) -> Output {
        (payload["hook_event_name"], payload["session_id"]) = (event.into(), "T".into());
        self.step(|driver, out| driver.hook(Hook { id: event.into(), event: String::new(), payload }, out))
    }

    fn command(&mut self, command: &str) -> Output {
        self.hook(
            "PreToolUse",
            json!({"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": "c"}),
        )
    }

    fn allow(&mut self) -> Output {
        self.perform(Op::Answer { ask: "PreToolUse".into(), answer: Answer::Allowed })
    }

    fn draw(&mut self, title: &str, screen: &str) -> Output {
        self.step(|driver, out| driver.notice(Sign::Drawn { title, screen, takes_pastes: true }, out))
    }
}

#[test]
fn without_our_hooks_no_thread_is_opened() {
    let mut run = Run::shaking();
    assert_eq!(run.reply("hooks/list", json!({"data": [{"hooks": []}]})).last(), Some(&Update::Spent));
    assert_eq!(run.last("thread/start"), None);
}

#[test]
fn a_thread_trusts_only_our_hooks_and_names_no_folder() {
    let run = Run::working();
    let opening = &run.last("thread/start").unwrap()["params"];
    assert_eq!(opening["config"]["hooks.state"].as_object().unwrap().len(), 3);
    assert_eq!(opening.get("cwd"), None);
}

#[test]
fn a_stop_during_the_handshake_sends_no_prompt() {
    let mut run = Run::shaking();
    assert_eq!(run.perform(Op::Interrupt).updates.last(), Some(&Update::Ended(Outcome::Stopped)));
    run.reply("hooks/list", HOOKS.parse().unwrap());
    run.reply("thread/start", json!({"thread": {"id": "T"}}));
    assert_eq!(run.last("turn/start"), None);
}

#[test]
fn a_steer_that_comes_too_late_gets_a_turn_of_its_own() {
    let mut run = Run::working();
    run.prompt("Left");
    assert_eq!(run.complete("completed"), []);
    let refusal = json!({"id": run.last("turn/steer").unwrap()["id"], "error": {"code": -32600}});
    assert_eq!(run.hear(refusal), []);
    assert_eq!(run.last("turn/start").unwrap()["params"]["input"][0]["text"], "Left");
}

#[test]
fn prose_is_shown_once_whether_or_not_it_streams() {
    let mut run = Run::working();
    let said = |text: &str| [Update::Event(Event::Said { voice: Voice::Reply, text: text.into() })];
    let whole = |id: &str| json!({"item": {"type": "agentMessage", "id": id, "text": "Which?\n- A"}});
    assert_eq!(run.notify("item/agentMessage/delta", json!({"itemId": "a", "delta": "Wh"})), said("Wh"));
    assert_eq!(run.notify("item/completed", whole("a")), []);
    assert_eq!(run.notify("item/completed", whole("b")), said("Which?\n- A"));
}

#[test]
fn a_command_that_the_sandbox_refuses_has_no_item_but_gets_its_row() {
    let mut run = Run::working();
    run.command("touch /x");
    assert_eq!(run.allow().hook_answers, [("PreToolUse".into(), Value::Null)]);
    run.hook("PostToolUse", json!({"tool_name": "Bash", "tool_response": "Read-only", "tool_use_id": "c"}));
    let hook = json!({"id": "post-tool-use:2:/<session-flags>/config.toml:c", "eventName": "postToolUse", "source": "sessionFlags"});
    let ended = Event::ToolEnded { id: "c".into(), state: ToolState::Failed, output: "Read-only".into() };
    assert_eq!(run.notify("hook/completed", json!({"run": hook})), [Update::Event(ended)]);
}

#[test]
fn only_a_command_that_is_nothing_but_a_patch_counts_as_an_edit() {
    let is_edit = |command: String| {
        let asked = Run::working().command(&command).updates.pop();
        matches!(asked, Some(Update::Ask { action: Action::Patch { .. }, .. }))
    };
    let patch = "*** Begin Patch\n*** Delete File: a\n*** End Patch";
    assert!(is_edit(format!("apply_patch <<'EOF'\n{patch}\nEOF\n")));
    assert!(!is_edit(format!("apply_patch <<EOF\n{patch}\nEOF")));
    assert!(!is_edit(format!("apply_patch <<'EOF'\n{patch}\nEOF\nrm b\nEOF")));
    assert!(!is_edit(format!("apply_patch <<'A'; rm 'b'\n{patch}\nA'; rm 'b")));
}

#[test]
fn a_call_that_still_waits_when_its_turn_ends_is_denied() {
    let mut run = Run::working();
    run.command("rm a");
    let line =
        json!({"method": "turn/completed", "params": {"threadId": "T", "turn": {"status": "completed"}}});
    let out = run.step(|driver, out| driver.hear(&line.to_string(), out));
    assert_eq!(out.hook_answers[0].1["hookSpecificOutput"]["permissionDecision"], "deny");
    assert!(run.last("thread/decrement_elicitation").is_some());
}

#[test]
fn a_huge_result_is_cut() {
    let item = json!({"type": "commandExecution", "id": "c", "aggregatedOutput": "x".repeat(50 << 20)});
    let updates = Run::working().notify("item/completed", json!({"item": item}));
    let [Update::Event(Event::ToolEnded { output, .. })] = &updates[..] else { panic!() };
    assert!(output.len() < TOOL_OUTPUT_BYTES + 100);
}

#[test]
fn what_we_do_not_know_is_skipped_shown_refused_or_put_to_the_user() {
    let mut run = Run::working();
    assert_eq!(run.notify("item/novelty", json!({})), []);
    assert_eq!(run.hear("oops"), [Update::Event(Event::info("The agent printed: oops"))]);
    assert_eq!(run.hear(r#"{"id":0,"method":"novelty"}"#).len(), 1);
    assert_eq!(run.sent.last().unwrap()["error"]["code"], -32_601);
    let asked = run.hear(r#"{"id":1,"method":"item/novelty/requestApproval"}"#);
    assert!(matches!(asked[..], [Update::Ask { insists: true, .. }]));
    run.perform(Op::Answer { ask: "1".into(), answer: Answer::Denied(String::new()) });
    assert_eq!(run.sent.last().unwrap()["result"]["decision"], "decline");
    assert_eq!(run.complete("completed").last(), Some(&Update::Ended(Outcome::Done)));
}

#[test]
fn usage_is_counted_once_and_limits_and_retries_are_told() {
    let mut run = Run::working();
    let usage = json!({"tokenUsage": {"total": {"totalTokens": 120}, "last": {"inputTokens": 100, "outputTokens": 20}}});
    assert_eq!(
        run.notify("thread/tokenUsage/updated", usage.clone())[0],
        Update::Tokens { input: 100, output: 20 }
    );
    assert_eq!(run.notify("thread/tokenUsage/updated", usage), []);
    // From the schema, since only an account has limits.
    let limits = json!({"rateLimits": {"primary": {"usedPercent": 41.6, "windowDurationMins": 300}, "secondary": null}});
    let meter = Meter { window: "5h".into(), percent: 42, resets_at: None };
    assert_eq!(run.notify("account/rateLimits/updated", limits), [Update::Meters(vec![meter])]);
    let retry =
        json!({"error": {"message": "Reconnecting... 1/5", "additionalDetails": "500"}, "willRetry": true});
    assert_eq!(run.notify("error", retry), [Update::Retrying("Reconnecting... 1/5: 500".into())]);
}

#[test]
fn nothing_is_typed_into_a_dialog_nor_as_a_command() {
    let mut run = Run::start(super::start_tui);
    run.draw("Ready", BOX);
    assert_eq!(run.prompt("!rm a").lines, ["\x1b[200~> !rm a \x1b[201~\r"]);
    run.hook("UserPromptSubmit", json!({"prompt": "> !rm a"}));
    run.hook("Stop", json!({}));
    assert!(run.prompt("Go on").lines.is_empty());
    let out = run.draw("Ready", "  Implement this plan?\n› 1. Yes, implement this plan\n  2. No");
    assert_eq!((out.lines, out.updates), (Vec::new(), vec![Update::Dialog(true)]));
    assert_eq!(run.draw("Ready", BOX).lines.len(), 1);
}

#[test]
fn an_earlier_turns_error_on_the_screen_does_not_fail_this_one() {
    let mut run = Run::start(super::start_tui);
    run.hook("UserPromptSubmit", json!({"prompt": "Again"}));
    assert_eq!(run.draw("Ready", &format!("› Go\n■ Old\n› Again\n{BOX}")).updates, []);
    let updates = run.draw("Ready", &format!("› Again\n■ New and\nlong\n{BOX}")).updates;
    assert_eq!(updates, [Update::Event(Event::error("New and long")), Update::Ended(Outcome::Failed)]);
}

#[test]
fn a_servers_secret_and_the_instructions_are_on_no_command_line() {
    let servers =
        serde_json::from_value(json!({"db": {"command": "db", "env": {"KEY": "swordfish"}}})).unwrap();
    let launch = Launch { mcp_servers: &servers, instructions: "Prefer tabs".into(), ..Launch::sample() };
    for start in [super::start, super::start_tui] {
        let mut startup = Startup::default();
        start(&launch, &mut startup);
        let line = startup.program.args.concat();
        assert!(
            line.contains("mcp_servers.db") && !line.contains("swordfish") && !line.contains("Prefer tabs")
        );
    }
}

#[test]
fn leaving_the_sandbox_is_asked_about_the_same_call_and_is_the_rules_to_allow_unless_it_had_a_card() {
    for (answer, is_for_rules) in [(Answer::Allowed, true), (Answer::Approved, false)] {
        let mut run = Run::working();
        assert!(matches!(run.command("make").updates.pop(), Some(Update::Ask { call, .. }) if call == "c"));
        run.perform(Op::Answer { ask: "PreToolUse".into(), answer });
        let out =
            run.hook("PermissionRequest", json!({"tool_name": "Bash", "tool_input": {"command": "make"}}));
        let [Update::Ask { call, action, insists, .. }] = &out.updates[..] else { panic!() };
        assert_eq!((call.as_str(), *insists), ("c", is_for_rules));
        assert_eq!(matches!(action, Action::RunCommand { .. }), is_for_rules);
    }
}
