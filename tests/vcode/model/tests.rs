//! The scripted model's own tests.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::time::Duration;

use serde_json::{Value, json};

use super::ScriptedModel;
use super::script::{Failure, Heard, Reply};
use super::tools::Call;

fn reply_with(tools: &Value, script: &str, results: &[&str]) -> Result<Reply, Failure> {
    let mut conversation = vec![Heard::User("%% say stale".into()), Heard::User(script.into())];
    conversation.extend(results.iter().map(|result| Heard::ToolResult(result.to_string())));
    conversation.push(Heard::User("a reminder from the agent".into()));
    let tools = tools.as_object().unwrap().iter().map(|(name, schema)| (name.as_str(), schema)).collect();
    Reply::to(&conversation, &tools)
}

fn reply(script: &str, results: &[&str]) -> Reply {
    reply_with(&json!({"Bash": {}}), script, results).unwrap()
}

fn said(reply: &Reply) -> String {
    reply.words().collect()
}

fn call(name: &str, input: Value) -> Option<Call> {
    Some(Call { name: name.into(), input })
}

#[test]
fn each_tool_result_moves_the_script_past_one_call() {
    let script = "Please:\n%% think hm\n%% say First\n  %% run ls\n%% tool Ping\n%% say Got\\n{result}";
    let first = reply(script, &[]);
    assert_eq!((first.thought.as_deref(), said(&first).as_str()), (Some("hm"), "First"));
    assert_eq!(first.call, call("Bash", json!({"command": "ls"})));
    assert_eq!(reply(script, &["a"]).call, call("Ping", json!({})));
    assert_eq!(reply(script, &["a", "b  c"]).words().collect::<Vec<_>>(), ["Got", "\nb", "  c"]);
}

#[test]
fn a_script_with_nothing_to_say_still_answers() {
    assert_eq!(said(&reply("%% run ls", &["a.txt"])), "done: a.txt");
    assert_eq!(said(&reply("%% think hm", &[])), "ok");
}

#[test]
fn a_request_without_tools_does_not_play_the_script() {
    assert_eq!(said(&reply_with(&json!({}), "%% fail 500", &[]).unwrap()), "ok");
}

#[test]
fn a_nested_script_is_passed_on_unplayed() {
    let command = r"v-code tab new --prompt $'%% run x\n%% say y'";
    assert_eq!(reply(&format!("%% run {command}"), &[]).call, call("Bash", json!({"command": command})));
}

#[test]
fn slow_numbers_its_words_and_sets_the_pace() {
    let reply = reply("%% slow 3 2", &[]);
    assert_eq!((said(&reply).as_str(), reply.pace), ("w0 w1 w2 ", Duration::from_millis(2)));
}

#[test]
fn fail_and_typos_become_http_errors() {
    for (script, status) in
        [("%% fail 429", 429), ("%% sya hi", 400), ("%% slow x", 400), ("%% tool T {", 400)]
    {
        assert_eq!(reply_with(&json!({"Bash": {}}), script, &[]).unwrap_err().status, status, "{script}");
    }
}

#[test]
fn calls_follow_the_schemas_that_the_agent_offers() {
    let tools = json!({
        "shell": {"properties": {"command": {"type": "array"}}},
        "create": {
            "properties": {"path": {}, "file_text": {}, "why": {"type": "string"}, "how": {"enum": ["new"]}},
            "required": ["path", "why", "how"],
        },
    });
    assert_eq!(
        reply_with(&tools, r"%% write a.txt one\ntwo", &[]).unwrap().call,
        call("create", json!({"path": "a.txt", "file_text": "one\ntwo", "why": "scripted", "how": "new"})),
    );
    assert_eq!(
        reply_with(&tools, "%% read a.txt", &[]).unwrap().call,
        call("shell", json!({"command": ["bash", "-lc", "cat a.txt"]})),
    );
}

struct Exchange(BufReader<TcpStream>);

impl Exchange {
    fn post(model: &ScriptedModel, path: &str, body: &Value) -> Self {
        let mut socket = TcpStream::connect(model.url().trim_start_matches("http://")).unwrap();
        socket.set_read_timeout(Some(Duration::from_secs(20))).unwrap();
        let body = body.to_string();
        let head = format!("POST {path} HTTP/1.1\r\nconnection: close\r\ncontent-length: {}", body.len());
        socket.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
        Self(BufReader::new(socket))
    }

    fn expect(&mut self, text: &str) {
        assert!((&mut self.0).lines().any(|line| line.unwrap().contains(text)), "never received {text}");
    }
}

fn prompt(script: &str) -> Value {
    json!({"model": "m", "tools": [{"name": "Bash"}], "messages": [{"role": "user", "content": script}]})
}

#[test]
fn many_streams_deliver_their_first_words_while_all_are_held() {
    let (model, folder) = (ScriptedModel::start(), tempfile::tempdir().unwrap());
    let release = folder.path().join("release");
    let mut body = prompt(&format!("%% say before\n%% await {}\n%% say after", release.display()));
    body["stream"] = true.into();

    let mut streams: Vec<_> =
        (0..24).map(|_| Exchange::post(&model, "/v1/messages?beta=true", &body)).collect();
    streams.iter_mut().for_each(|stream| stream.expect("before"));
    assert!(streams.iter().all(|stream| !String::from_utf8_lossy(stream.0.buffer()).contains("after")));

    fs::write(release, "").unwrap();
    streams.iter_mut().for_each(|stream| stream.expect("after"));
    assert_eq!(model.requests(), vec![body; 24]);
}

#[test]
fn whole_replies_token_counts_and_errors_are_served() {
    let model = ScriptedModel::start();
    Exchange::post(&model, "/v1/messages", &prompt("%% say a b")).expect(r#""text":"a b""#);
    Exchange::post(&model, "/v1/messages/count_tokens", &prompt("hi")).expect("input_tokens");
    Exchange::post(&model, "/v1/messages", &prompt("%% fail 529")).expect("HTTP/1.1 529");
    Exchange::post(&model, "/v1/other", &prompt("hi")).expect("HTTP/1.1 404");
}
