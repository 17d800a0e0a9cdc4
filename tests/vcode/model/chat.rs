//! The OpenAI Chat Completions dialect.

use std::io;

use serde_json::{Value, json};
use tiny_http::Request;

use super::anthropic::{fresh_id, items, refuse, text};
use super::http::{EventStream, send_json};
use super::script::{Heard, Reply};
use super::tools::{Call, Tools};

pub fn answer(request: Request, body: &Value) -> io::Result<()> {
    match Reply::to(&conversation(body), &tools(body)) {
        Err(failure) => refuse(request, failure.status, &failure.message),
        Ok(reply) if body["stream"] == true => stream(request, &body["model"], &reply),
        Ok(reply) => send_json(request, 200, &whole(&body["model"], &reply)),
    }
}

fn conversation(body: &Value) -> Vec<Heard> {
    let hear = |message: &Value| match message["role"].as_str()? {
        "user" => Some(Heard::User(text(&message["content"]))),
        "tool" => Some(Heard::ToolResult(text(&message["content"]))),
        _ => None,
    };
    items(&body["messages"]).iter().filter_map(hear).collect()
}

fn tools(body: &Value) -> Tools<'_> {
    let functions = items(&body["tools"]).iter().map(|tool| &tool["function"]);
    functions.filter_map(|function| Some((function["name"].as_str()?, &function["parameters"]))).collect()
}

fn whole(model: &Value, reply: &Reply) -> Value {
    let mut message = json!({"role": "assistant", "content": reply.words().collect::<String>()});
    if let Some(call) = &reply.call {
        message["tool_calls"] = tool_calls(call);
    }
    json!({
        "id": fresh_id("chatcmpl"),
        "object": "chat.completion",
        "created": 0,
        "model": model,
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason(reply)}],
        "usage": usage(),
    })
}

fn stream(request: Request, model: &Value, reply: &Reply) -> io::Result<()> {
    let (mut events, id) = (EventStream::open(request)?, fresh_id("chatcmpl"));
    let chunk = |delta: Value, finish: Option<&str>| {
        json!({
            "id": id,
            "object": "chat.completion.chunk",
            "created": 0,
            "model": model,
            "choices": [{"index": 0, "delta": delta, "finish_reason": finish}],
            "usage": finish.map(|_| usage()),
        })
    };
    let deltas = [json!({"role": "assistant"})]
        .into_iter()
        .chain(reply.thought.iter().map(|thought| json!({"reasoning_content": thought})))
        .chain(reply.words().map(|word| json!({"content": word})))
        .chain(reply.call.iter().map(|call| json!({"tool_calls": tool_calls(call)})));
    for delta in deltas {
        events.send_data(chunk(delta, None))?;
    }
    events.send_data(chunk(json!({}), Some(finish_reason(reply))))?;
    events.send_data("[DONE]")?;
    events.close()
}

fn tool_calls(call: &Call) -> Value {
    let function = json!({"name": call.name, "arguments": call.input.to_string()});
    json!([{"index": 0, "id": fresh_id("call"), "type": "function", "function": function}])
}

fn finish_reason(reply: &Reply) -> &'static str {
    if reply.call.is_some() { "tool_calls" } else { "stop" }
}

fn usage() -> Value {
    json!({"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120})
}
