//! The OpenAI Responses dialect, streamed. `%% tool` takes `GROUP.NAME` for a tool in a namespace, and a
//! JSON string for one whose input is free text.

use std::io;

use serde_json::{Value, json};
use tiny_http::Request;

use super::anthropic::{fresh_id, items, refuse, text};
use super::http::EventStream;
use super::script::{Heard, Reply};
use super::tools::{Call, Tools};

/// The tool through which current models do everything, in JavaScript.
const SCRIPT_TOOL: &str = "exec";
const SHELL_TOOL: &str = "exec_command";

pub fn answer(request: Request, body: &Value) -> io::Result<()> {
    let offered = offered(body);
    let is_scripting = offered.iter().any(|(name, _)| *name == SCRIPT_TOOL);
    let hidden_shell = json!({"properties": {"cmd": {"type": "string"}}});
    let tools: Tools =
        offered.into_iter().chain(is_scripting.then_some((SHELL_TOOL, &hidden_shell))).collect();
    match Reply::to(&conversation(body), &tools) {
        Err(failure) => refuse(request, failure.status, &failure.message),
        Ok(mut reply) => {
            reply.call = reply.call.map(|call| if is_scripting { as_script(call) } else { call });
            stream(request, &reply)
        }
    }
}

fn conversation(body: &Value) -> Vec<Heard> {
    let hear = |item: &Value| match item["type"].as_str() {
        Some(kind) if kind.ends_with("_call_output") => Some(Heard::ToolResult(text(&item["output"]))),
        _ => (item["role"] == "user").then(|| Heard::User(text(&item["content"]))),
    };
    items(&body["input"]).iter().filter_map(hear).collect()
}

/// Tools come beside the input or inside it, alone or in namespaces.
fn offered(body: &Value) -> Vec<(&str, &Value)> {
    let outer = items(&body["input"]).iter().chain([body]).flat_map(|holder| items(&holder["tools"]));
    let all = outer.flat_map(|tool| items(&tool["tools"]).iter().chain([tool]));
    all.filter_map(|tool| Some((tool["name"].as_str()?, &tool["parameters"]))).collect()
}

fn as_script(call: Call) -> Call {
    if ![SHELL_TOOL, "apply_patch"].contains(&call.name.as_str()) {
        return call;
    }
    Call {
        name: SCRIPT_TOOL.into(),
        input: format!("text(await tools.{}({}))", call.name, call.input).into(),
    }
}

fn stream(request: Request, reply: &Reply) -> io::Result<()> {
    let (mut stream, id) =
        (ResponseStream { events: EventStream::open(request)?, output: Vec::new() }, fresh_id("resp"));
    stream.event("response.created", json!({"response": {"id": id}}))?;
    if let Some(thought) = &reply.thought {
        let mut item = stream.open(json!({"type": "reasoning", "id": fresh_id("rs"), "summary": []}))?;
        stream
            .event("response.reasoning_summary_text.delta", json!({"summary_index": 0, "delta": thought}))?;
        item["summary"] = json!([{"type": "summary_text", "text": thought}]);
        stream.close(item)?;
    }
    let (mut words, mut said) = (reply.words().peekable(), String::new());
    if words.peek().is_some() {
        let empty = json!({"type": "message", "id": fresh_id("msg"), "role": "assistant", "content": []});
        let mut item = stream.open(empty)?;
        for word in words {
            stream.event("response.output_text.delta", json!({"content_index": 0, "delta": word}))?;
            said += word;
        }
        item["content"] = json!([{"type": "output_text", "text": said}]);
        stream.close(item)?;
    }
    if let Some(call) = &reply.call {
        stream.close(call_item(call))?;
    }
    let usage = json!({"input_tokens": 100, "output_tokens": 20, "total_tokens": 120});
    let response = json!({"id": id, "status": "completed", "model": "scripted", "output": stream.output, "usage": usage});
    stream.event("response.completed", json!({"response": response}))?;
    stream.events.close()
}

fn call_item(call: &Call) -> Value {
    let mut item = match &call.input {
        Value::String(input) => json!({"type": "custom_tool_call", "input": input}),
        input => json!({"type": "function_call", "arguments": input.to_string()}),
    };
    (item["call_id"], item["name"]) = (fresh_id("call").into(), call.name.as_str().into());
    if let Some((namespace, name)) = call.name.rsplit_once('.') {
        (item["namespace"], item["name"]) = (namespace.into(), name.into());
    }
    item
}

struct ResponseStream {
    events: EventStream,
    output: Vec<Value>,
}

impl ResponseStream {
    fn event(&mut self, kind: &str, mut fields: Value) -> io::Result<()> {
        fields["type"] = kind.into();
        fields["output_index"] = self.output.len().into();
        self.events.send(kind, &fields)
    }

    fn open(&mut self, item: Value) -> io::Result<Value> {
        self.event("response.output_item.added", json!({"item": item})).map(|()| item)
    }

    fn close(&mut self, item: Value) -> io::Result<()> {
        self.event("response.output_item.done", json!({"item": item})).map(|()| self.output.push(item))
    }
}
