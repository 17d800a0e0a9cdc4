//! The requests that it makes, and the ways in which they fail, in each dialect.

use serde_json::{Value, json};

use super::{call, unasking};
use crate::model::Mishap;
use crate::rig::builtin::{DIALECTS, KEY, ON_CHAT, ON_MESSAGES, ON_RESPONSES};
use crate::rig::{Devbox, Text, eventually};

/// Holds every request to the rule that all providers have: each call is answered, once and before all else.
fn in_each_dialect(case: impl Fn(&Devbox)) {
    for devbox in DIALECTS.iter().map(Devbox::with) {
        case(&devbox);
        devbox.model.requests().iter().for_each(assert_calls_are_answered);
    }
}

fn assert_calls_are_answered(request: &Value) {
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let mut open = Vec::new();
    for message in [list(&request["messages"]), list(&request["input"])].concat() {
        let parts = [vec![message.clone()], list(&message["content"]), list(&message["tool_calls"])].concat();
        for part in parts {
            match (part["type"].as_str(), part["role"].as_str()) {
                (Some("tool_use" | "function"), _) => open.push(part["id"].clone()),
                (Some("function_call"), _) => open.push(part["call_id"].clone()),
                (Some("tool_result" | "function_call_output"), _) | (_, Some("tool")) => {
                    let ids = ["tool_use_id", "call_id", "tool_call_id"].map(|field| &part[field]);
                    open.remove(open.iter().position(|id| ids.contains(&id)).expect("a call for the result"));
                }
                (_, Some("user")) if message["content"][0]["type"] == "tool_result" => {}
                (_, Some("user")) => assert_eq!(open, [] as [Value; 0], "in {request}"),
                _ => {}
            }
        }
    }
    assert_eq!(open, [] as [Value; 0], "in {request}");
}

fn last_request(devbox: &Devbox) -> Value {
    devbox.model.requests().pop().unwrap()
}

#[test]
fn thoughts_stream_and_tokens_are_counted() {
    in_each_dialect(|devbox| {
        let (terminal, tab) = (devbox.attach(""), unasking(devbox));
        assert_eq!(tab.send("%% think Hmm\n%% say So").reply(), "So");
        terminal.sees("Thinking  Hmm").sees("120 ctx");
        terminal.text().lacks("$0");
    });
}

#[test]
fn a_price_that_the_user_gives_makes_a_cost() {
    let devbox = Devbox::with(&ON_CHAT);
    let config = devbox.read("~/.vcode/config.toml").unwrap() + "prices.plain = [10000, 50000]\n";
    devbox.write("~/.vcode/config.toml", &config);
    let terminal = devbox.attach("");
    unasking(&devbox).send("%% say Hi").reply();
    terminal.sees("$2.00");
}

#[test]
fn the_start_of_a_request_never_changes_and_is_marked_for_the_cache() {
    let [messages, responses] = [ON_MESSAGES, ON_RESPONSES].map(|agent| {
        let devbox = Devbox::with(&agent);
        let tab = unasking(&devbox);
        tab.send("%% run ls").reply();
        tab.send("%% say Two").reply();
        let (first, last) = (devbox.model.requests().remove(0), last_request(&devbox));
        for field in ["system", "tools", "instructions", "prompt_cache_key"] {
            assert_eq!(first[field], last[field]);
        }
        last
    });
    assert_eq!(messages["system"][0]["cache_control"]["type"], "ephemeral");
    assert_eq!(messages["messages"][4]["content"][0]["cache_control"]["type"], "ephemeral");
    assert_eq!(messages.to_string().matches("cache_control").count(), 2);
    assert!(messages["max_tokens"].is_u64() && responses["prompt_cache_key"].is_string());
    assert_eq!(responses["store"], false);
}

#[test]
fn images_reach_the_model_from_a_message_and_from_a_read() {
    in_each_dialect(|devbox| {
        image::RgbImage::new(2, 2).save(devbox.path("dot.png")).unwrap();
        let tab = unasking(devbox);
        tab.send("See @dot.png").reply();
        call(&tab, "read_file", json!({ "path": "dot.png" }));
        assert_eq!(last_request(devbox).to_string().matches("iVBORw0KGgo").count(), 2);
    });
}

#[test]
fn the_providers_models_are_offered_and_can_be_switched() {
    let devbox = Devbox::with(&ON_CHAT);
    let (terminal, tab) = (devbox.attach(""), unasking(&devbox));
    tab.send("The password is swordfish").reply();
    terminal.sees("· plain").enter("/model").sees("deep").enter("deep").sees("· deep");
    tab.send("Again").reply();
    assert_eq!(last_request(&devbox)["model"], "deep");
    last_request(&devbox).to_string().has("swordfish");
    tab.send("/model elsewhere/x").send("Hi").failure().has("names no provider");
}

#[test]
fn a_models_name_is_sent_as_it_is() {
    for devbox in [ON_CHAT, ON_RESPONSES].iter().map(Devbox::with) {
        devbox.new_tab("--model scripted/maker/big-max --prompt Hi").reply();
        let request = last_request(&devbox);
        assert_eq!(request["model"], "maker/big-max");
        assert!(request["reasoning_effort"].is_null() && request["reasoning"].is_null());
    }
}

#[test]
fn a_busy_provider_is_asked_again_when_it_says() {
    in_each_dialect(|devbox| {
        let tab = unasking(devbox);
        devbox.model.suffer(Mishap::Refuse(529, "Overloaded", Some("0")));
        assert_eq!(tab.send("%% say Through").reply(), "Through");
        devbox.model.suffer(Mishap::Refuse(429, "Slow down", Some("90")));
        tab.send("%% say Later");
        eventually("the pause", || tab.read().contains("Trying again in 1m"));
        tab.run("stop").ok();
        tab.failure();
        assert_eq!(devbox.model.requests().len(), 3);
    });
}

#[test]
fn a_quota_that_says_when_it_is_back_is_waited_for() {
    let devbox = Devbox::with(&ON_CHAT);
    devbox.model.suffer(Mishap::Refuse(429, "Over the quota for this minute", Some("0")));
    assert_eq!(unasking(&devbox).send("%% say Through").reply(), "Through");
}

#[test]
fn an_open_tab_takes_up_a_mended_address() {
    let devbox = Devbox::with(&ON_CHAT);
    let tab = devbox.new_tab("--model later/plain");
    devbox.vcode("config set providers.later.api chat").ok();
    tab.send("Hi").failure().has("needs a base_url");
    devbox.vcode(["config", "set", "providers.later.base_url", &devbox.model.url()]).ok();
    assert_eq!(tab.send("%% say Reached").reply(), "Reached");
}

#[test]
fn what_waiting_cannot_mend_fails_at_once_with_its_cause() {
    in_each_dialect(|devbox| {
        let tab = unasking(devbox);
        for (status, message, pause, advice) in [
            (401, "Incorrect API key provided: sk-scripted-0123456789", None, "vcode login scripted"),
            (404, "model: plain", None, "/model lists"),
            (429, "You exceeded your current quota", None, "quota"),
            (429, "Come back tomorrow", Some("86400"), "tomorrow"),
        ] {
            devbox.model.suffer(Mishap::Refuse(status, message, pause));
            tab.send("Hi").failure().has(advice);
        }
        tab.read().lacks(KEY);
        assert_eq!(devbox.model.requests().len(), 4);
    });
}

#[test]
fn a_stream_cut_short_is_asked_for_again_and_its_half_is_not_acted_on() {
    in_each_dialect(|devbox| {
        let tab = unasking(devbox);
        devbox.model.suffer(Mishap::CutAt("three"));
        assert_eq!(tab.send("%% say one two three").reply(), "one two three");
        devbox.model.suffer(Mishap::CutAt(r#"tokens":20"#));
        tab.send("%% run echo ran >> runs").reply();
        assert_eq!(devbox.read("runs").unwrap(), "ran\n");
    });
}

#[test]
fn arguments_that_are_not_json_write_nothing_and_the_turn_goes_on() {
    in_each_dialect(|devbox| {
        let tab = unasking(devbox);
        devbox.model.suffer(Mishap::Garble("half", r#"\"half"#));
        tab.send("%% write made half").reply().has("not a whole JSON object");
        assert_eq!(devbox.read("made"), None);
    });
}

#[test]
fn a_full_context_is_compacted_and_the_message_is_answered() {
    for words in [
        "prompt is too long: 210000 tokens > 200000 maximum",
        "This model's maximum context length is 128000 tokens.",
        "Your input exceeds the context window of this model.",
    ] {
        in_each_dialect(|devbox| {
            let tab = unasking(devbox);
            tab.send("The password is swordfish\n%% run ls").reply();
            devbox.model.suffer(Mishap::Refuse(400, words, None));
            assert_eq!(tab.send("%% say Roomy").reply(), "Roomy");
            devbox.model_heard("<conversation>").has("swordfish");
            last_request(devbox).to_string().lacks("swordfish");
        });
    }
}

#[test]
fn it_compacts_by_itself_before_the_context_fills_and_when_asked() {
    let devbox = Devbox::with(&ON_MESSAGES);
    let config = devbox.read("~/.vcode/config.toml").unwrap() + "context_tokens = 8000\n";
    devbox.write("~/.vcode/config.toml", &config);
    let tab = unasking(&devbox);
    tab.send("%% run seq 100000 105000").reply();
    tab.read().has("Compacting");
    last_request(&devbox).to_string().lacks("100001");
    tab.send("/compact keep the herring").reply();
    tab.read().has("Compacted.");
    devbox.model_heard("keep the herring").has("<conversation>");
}

#[test]
fn a_message_too_long_for_the_model_does_not_spoil_the_conversation() {
    let devbox = Devbox::with(&ON_CHAT);
    let tab = unasking(&devbox);
    devbox.model.suffer(Mishap::Refuse(400, "maximum context length", None));
    tab.send("Enormous").failure().has("does not fit this model even alone");
    tab.send("Small").reply();
    last_request(&devbox).to_string().lacks("Enormous");
}

#[test]
fn a_stop_or_a_crash_amid_a_call_leaves_the_conversation_valid() {
    in_each_dialect(|devbox| {
        let tab = unasking(devbox);
        tab.send("%% run echo $$ > one; sleep 600");
        devbox.process_in("one");
        tab.run("stop").ok();
        tab.failure();
        let agent = devbox.agent();
        tab.send("%% run echo $$ > two; sleep 600");
        let command = devbox.process_in("two");
        agent.kill();
        tab.failure();
        command.ends();
        assert_eq!(tab.send("%% say Whole").reply(), "Whole");
    });
}

#[test]
fn a_model_that_repeats_one_call_is_warned_and_then_stopped() {
    in_each_dialect(|devbox| {
        unasking(devbox).send(&"%% run ls\n".repeat(50)).failure().has("same call 6 times");
        devbox.model_heard("Try something else");
    });
}

#[test]
fn the_same_check_after_each_of_many_edits_is_no_repeat() {
    let devbox = Devbox::with(&ON_CHAT);
    let steps = String::from_iter((0..7).map(|n| format!("%% write file{n} text\n%% run true\n")));
    assert_eq!(unasking(&devbox).send(&format!("{steps}%% say Finished")).reply(), "Finished");
}

#[test]
fn the_model_still_knows_of_plan_mode_after_a_compaction() {
    let devbox = Devbox::with(&ON_CHAT);
    let tab = devbox.new_tab("--permission-mode plan");
    tab.send("Hi").reply();
    devbox.model.suffer(Mishap::Refuse(400, "maximum context length", None));
    tab.send("Again").reply();
    last_request(&devbox).to_string().has("its summary").has("Plan mode is on");
}

#[test]
fn a_tool_name_that_a_provider_would_refuse_is_not_sent_back() {
    let devbox = Devbox::with(&ON_CHAT);
    call(&unasking(&devbox), "multi.parallel", json!({})).has("no tool `multi.parallel`");
    last_request(&devbox).to_string().lacks(r#""name":"multi.parallel""#);
}
