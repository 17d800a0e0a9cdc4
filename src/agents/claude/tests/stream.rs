use super::*;

fn request(id: &str, request: Value) -> String {
    json!({ "type": "control_request", "request_id": id, "request": request }).to_string()
}

fn permission(id: &str, tool: &str, input: Value) -> String {
    request(id, json!({ "subtype": "can_use_tool", "tool_name": tool, "input": input, "tool_use_id": "t" }))
}

#[test]
fn a_prompt_waits_for_the_handshake_which_offers_models_and_commands() {
    let mut claude = Replay::new(start);
    assert!(claude.prompt("hi").lines.is_empty());
    let out = claude.hear(&[HANDSHAKE]);
    assert_eq!(sent(&out)[0]["message"]["content"][0]["text"], "hi");
    let [Update::Models(models), Update::Commands(commands)] = &out.updates[..] else { panic!("{out:?}") };
    assert_eq!((models[0].id.as_str(), models[0].efforts.join(" ")), ("opus", "low max".into()));
    assert_eq!(Vec::from_iter(commands.iter().map(|command| &command.name)), ["usage"]);
}

#[test]
fn images_go_with_the_prompt_and_only_the_user_may_mention_files() {
    let images =
        vec![Image { path: "/p/a.png".into(), media_type: "image/png".into(), base64: "AAAA".into() }];
    let prompt = &sent(&Replay::stream().perform(Op::Prompt {
        text: "@/etc/a".into(),
        images,
        author: Author::Other,
    }))[0];
    assert_eq!(prompt["message"]["content"][0]["source"]["data"], "AAAA");
    assert_eq!(prompt["client_composed"], true);
}

#[test]
fn streamed_blocks_are_not_shown_again_when_whole() {
    let out = Replay::stream().hear(&[
        r#"{"type":"stream_event","session_id":"s","event":{"type":"message_start","message":{"id":"m","usage":{"input_tokens":5,"cache_read_input_tokens":95}}}}"#,
        r#"{"type":"stream_event","event":{"type":"content_block_start"}}"#,
        r#"{"type":"stream_event","event":{"type":"content_block_delta","delta":{"type":"thinking_delta","thinking":"Hm"}}}"#,
        r#"{"type":"assistant","message":{"id":"m","content":[{"type":"thinking","thinking":"Hm"}]}}"#,
        r#"{"type":"stream_event","event":{"type":"content_block_start"}}"#,
        r#"{"type":"stream_event","event":{"type":"content_block_delta","delta":{"type":"text_delta","text":"Done"}}}"#,
        r#"{"type":"stream_event","event":{"type":"content_block_delta","delta":{"type":"text_delta","text":" now"}}}"#,
        r#"{"type":"assistant","message":{"id":"m","content":[{"type":"text","text":"Done now"}]}}"#,
    ]);
    assert_eq!(
        out.updates,
        [
            Update::Resumable("s".into()),
            Update::Context { tokens: 100 },
            Update::Event(Event::Said { voice: Voice::Thought, text: "Hm".into() }),
            Update::Event(Event::Said { voice: Voice::Reply, text: "Done".into() }),
            Update::Event(Event::More { text: " now".into() }),
        ]
    );
}

#[test]
fn a_result_and_a_limit_event_give_usage_and_meters() {
    let out = Replay::stream().hear(&[
        r#"{"type":"system","subtype":"init","model":"sonnet"}"#,
        r#"{"type":"result","total_cost_usd":0.5,"usage":{"input_tokens":300,"output_tokens":60},"modelUsage":{"haiku":{"contextWindow":200},"sonnet":{"contextWindow":1000}}}"#,
        r#"{"type":"rate_limit_event","rate_limit_info":{"unifiedWindows":{"five_hour":{"utilization":0.92,"resetsAt":7}}}}"#,
    ]);
    assert_eq!(
        out.updates[1..],
        [
            Update::Tokens { input: 300, output: 60 },
            Update::ContextWindow { tokens: 1000 },
            Update::Cost { usd: 0.5 },
            Update::Meters(vec![Meter { window: "5h".into(), percent: 92, resets_at: Some(7) }]),
        ]
    );
}

#[test]
fn an_edits_row_gets_the_files_own_hunks() {
    let out = Replay::stream().hear(&[
        r#"{"type":"user","message":{"content":[{"tool_use_id":"t","type":"tool_result","content":"Updated"}]},"tool_use_result":{"filePath":"/p/a.txt","structuredPatch":[{"oldStart":7,"oldLines":2,"newStart":7,"newLines":2,"lines":[" 1","-2","+two","\\ No newline at end of file"]}]}}"#,
    ]);
    let [Event::ToolChanged { call, .. }, Event::ToolEnded { .. }] = events(&out)[..] else {
        panic!("{out:?}")
    };
    assert_eq!(
        (call.subject.as_str(), call.diff.as_deref()),
        ("a.txt", Some("@@ -7,2 +7,2 @@\n 1\n-2\n+two\n"))
    );
}

#[test]
fn a_subagents_row_and_the_turn_last_until_it_ends() {
    let mut claude = Replay::stream();
    let out = claude.hear(&[
        RUNNING,
        r#"{"type":"system","subtype":"background_tasks_changed","tasks":[{"task_type":"local_agent","description":"Help"},{"task_type":"local_bash","description":"serve"}]}"#,
        r#"{"type":"user","message":{"content":[{"tool_use_id":"t","type":"tool_result","content":"Launched"}]},"tool_use_result":{"isAsync":true,"agentId":"a"}}"#,
        COMPLETED,
        r#"{"type":"assistant","parent_tool_use_id":"t","message":{"content":[{"type":"tool_use","id":"u","name":"Bash","input":{"command":"make"}}]}}"#,
    ]);
    assert!(out.updates.contains(&Update::Background(vec!["serve".into()])));
    assert!(matches!(events(&out)[..], [Event::ToolStarted { call, .. }] if call.nested));
    assert_eq!(ending(&out), None);
    let out = claude.hear(&[
        r#"{"type":"system","subtype":"task_notification","tool_use_id":"u","status":"completed","summary":"make"}"#,
        r#"{"type":"system","subtype":"task_notification","tool_use_id":"t","status":"completed","summary":"Found"}"#,
        COMPLETED,
        IDLE,
    ]);
    assert_eq!(
        events(&out),
        [&Event::ToolEnded { id: "t".into(), state: ToolState::Done, output: "Found".into() }]
    );
    assert_eq!(ending(&out), Some(Outcome::Done));
}

#[test]
fn being_idle_ends_no_turn_while_a_prompt_is_on_its_way() {
    let mut claude = Replay::stream();
    let id = sent(&claude.prompt("hi"))[0]["uuid"].clone();
    assert_eq!(ending(&claude.hear(&[COMPLETED, IDLE])), None);
    let completed =
        json!({ "type": "command_lifecycle", "command_uuid": id, "state": "completed" }).to_string();
    assert_eq!(ending(&claude.hear(&[RUNNING, COMPLETED, &completed, IDLE])), Some(Outcome::Done));
}

#[test]
fn a_stopped_turn_is_no_error_and_a_failed_one_is_explained_once() {
    let mut claude = Replay::stream();
    let out = claude.hear(&[r#"{"type":"result","is_error":true,"terminal_reason":"aborted_tools"}"#, IDLE]);
    assert_eq!(out.updates, [Update::Ended(Outcome::Stopped)]);
    let out = claude.hear(&[
        r#"{"type":"system","subtype":"api_retry","attempt":1,"max_retries":10,"error_status":429}"#,
        r#"{"type":"assistant","error":"rate_limit","message":{"id":"x","content":[{"type":"text","text":"API Error: 429"}]}}"#,
        r#"{"type":"result","subtype":"success","is_error":true,"terminal_reason":"api_error","result":"API Error: 429"}"#,
        IDLE,
    ]);
    assert_eq!(
        out.updates,
        [
            Update::Retrying("The request failed (HTTP 429); retry 1 of 10".into()),
            Update::Event(Event::error("API Error: 429")),
            Update::Ended(Outcome::Failed),
        ]
    );
}

#[test]
fn a_refused_sign_in_and_a_lost_session_say_how_to_go_on() {
    let refused = r#"{"type":"assistant","error":"authentication_failed","message":{"id":"x","content":[{"type":"text","text":"401"}]}}"#;
    let lost = r#"{"type":"result","is_error":true,"errors":["No conversation found with session ID: s"]}"#;
    let out = Replay::stream().hear(&[refused]);
    assert!(
        matches!(events(&out)[..], [Event::Notice { level: Level::Error, text }] if text.contains("claude auth login"))
    );
    let out = Replay::stream().hear(&[lost]);
    assert_eq!(out.updates[0], Update::Unresumable("No conversation found with session ID: s".into()));
}

#[test]
fn an_approved_call_gets_no_second_card_but_a_merely_allowed_one_does() {
    let hook = request("1", json!({ "subtype": "hook_callback", "input": bash_hook("PreToolUse") }));
    for (answer, asks_again) in [(Answer::Approved, false), (Answer::Allowed, true)] {
        let mut claude = Replay::stream();
        claude.hear(&[&hook]);
        let verdict = &sent(&claude.answer("1", answer))[0]["response"]["response"]["hookSpecificOutput"];
        assert_eq!(verdict["permissionDecision"], "allow");
        let out = claude.hear(&[&permission("2", "Bash", json!({ "command": "make" }))]);
        assert_eq!(matches!(out.updates[..], [Update::Ask { insists: true, .. }]), asks_again);
        assert_eq!(out.lines.is_empty(), asks_again);
    }
}

#[test]
fn answers_to_questions_go_back_under_their_wording() {
    let mut claude = Replay::stream();
    let input = json!({ "questions": [{ "question": "Colour?", "multiSelect": true, "options": [{ "label": "Red" }] }] });
    let out = claude.hear(&[&permission("1", "AskUserQuestion", input)]);
    assert!(matches!(&out.updates[..], [Update::Question { queries, .. }] if queries[0].multiple));
    let out = claude.answer("1", Answer::Chosen(vec![vec!["Red".into(), "Teal".into()]]));
    assert_eq!(
        sent(&out)[0]["response"]["response"]["updatedInput"]["answers"],
        json!({ "Colour?": "Red, Teal" })
    );
}

#[test]
fn a_withdrawn_request_gets_no_answer() {
    let mut claude = Replay::stream();
    let plan = permission("1", "ExitPlanMode", json!({ "plan": "Dig" }));
    let out = claude.hear(&[&plan, r#"{"type":"control_cancel_request","request_id":"1"}"#]);
    let ask = Update::Ask {
        id: "1".into(),
        action: Action::LeavePlan { plan: "Dig".into() },
        insists: false,
        call: "t".into(),
    };
    assert_eq!(out.updates, [ask, Update::Withdrawn("1".into())]);
    assert!(claude.answer("1", Answer::Approved).lines.is_empty());
}

#[test]
fn changing_the_effort_leaves_the_model_alone() {
    let out = Replay::stream().perform(Op::SetModel { model: None, effort: Some("max".into()) });
    assert_eq!(out.lines.len(), 1);
    assert_eq!(sent(&out)[0]["request"]["settings"]["effortLevel"], "max");
}

#[test]
fn what_a_compaction_sends_again_is_not_shown_again() {
    let out = Replay::stream().hear(&[
        r#"{"type":"system","subtype":"compact_boundary","compact_metadata":{"post_tokens":29,"preserved_messages":{"uuids":["u"]}}}"#,
        r#"{"type":"assistant","uuid":"u","message":{"id":"x","content":[{"type":"text","text":"Estimated cost"}]}}"#,
    ]);
    assert_eq!(
        out.updates,
        [Update::Event(Event::info("The conversation was compacted.")), Update::Context { tokens: 29 }]
    );
}

#[test]
fn a_huge_tool_result_is_abridged() {
    let result = json!({ "type": "tool_result", "tool_use_id": "t", "content": "x".repeat(50 << 20) });
    let out =
        Replay::stream().hear(&[&json!({ "type": "user", "message": { "content": [result] } }).to_string()]);
    assert!(
        matches!(events(&out)[..], [Event::ToolEnded { output, .. }] if output.len() < 2 * TOOL_OUTPUT_BYTES)
    );
}
