//! The Gemini API's dialect.

use std::io;

use serde_json::{Value, json};
use tiny_http::Request;

use super::anthropic::items;
use super::http::{EventStream, send_json};
use super::script::{Failure, Heard, Reply};
use super::tools::Tools;

const INPUT_TOKENS: u32 = 100;
const OUTPUT_TOKENS: u32 = 20;

pub fn answer(request: Request, body: &Value) -> io::Result<()> {
    // Gemini asks for JSON to choose a model or to judge a loop, and retries for long if it gets none.
    let schema = &body["generationConfig"]["responseJsonSchema"];
    if schema.is_object() {
        return send_json(request, 200, &last(vec![json!({"text": instance(schema).to_string()})]));
    }
    match Reply::to(&conversation(body), &tools(body)) {
        Err(failure) => refuse(request, &failure),
        Ok(reply) => {
            let text = json!({"text": reply.words().collect::<String>()});
            send_json(request, 200, &last([text].into_iter().chain(call(&reply)).collect()))
        }
    }
}

pub fn stream(request: Request, body: &Value) -> io::Result<()> {
    let reply = match Reply::to(&conversation(body), &tools(body)) {
        Ok(reply) => reply,
        Err(failure) => return refuse(request, &failure),
    };
    let mut events = EventStream::open(request)?;
    let thought = reply.thought.iter().map(|thought| json!({"text": thought, "thought": true}));
    for part in thought.chain(reply.words().map(|word| json!({"text": word}))) {
        events.send_data(chunk(vec![part]))?;
    }
    events.send_data(last(vec![call(&reply).unwrap_or(json!({"text": ""}))]))?;
    events.close()
}

pub fn count_tokens(request: Request) -> io::Result<()> {
    send_json(request, 200, &json!({"totalTokens": INPUT_TOKENS}))
}

fn refuse(request: Request, Failure { status, message }: &Failure) -> io::Result<()> {
    send_json(request, *status, &json!({"error": {"code": status, "message": message}}))
}

fn conversation(body: &Value) -> Vec<Heard> {
    let from_user = items(&body["contents"]).iter().filter(|content| content["role"] == "user");
    let hear = |part: &Value| {
        let response = &part["functionResponse"]["response"];
        match response["output"].as_str().or(response["error"].as_str()) {
            Some(result) => Some(Heard::ToolResult(result.into())),
            None => part["text"].as_str().map(|text| Heard::User(text.into())),
        }
    };
    from_user.flat_map(|content| items(&content["parts"])).filter_map(hear).collect()
}

fn tools(body: &Value) -> Tools<'_> {
    let functions = items(&body["tools"]).iter().flat_map(|tool| items(&tool["functionDeclarations"]));
    functions
        .filter_map(|function| Some((function["name"].as_str()?, &function["parametersJsonSchema"])))
        .collect()
}

fn call(reply: &Reply) -> Option<Value> {
    reply.call.as_ref().map(|call| json!({"functionCall": {"name": call.name, "args": call.input}}))
}

fn chunk(parts: Vec<Value>) -> Value {
    json!({"candidates": [{"content": {"role": "model", "parts": parts}}]})
}

fn last(parts: Vec<Value>) -> Value {
    let mut last = chunk(parts);
    last["candidates"][0]["finishReason"] = "STOP".into();
    last["usageMetadata"] = json!({"promptTokenCount": INPUT_TOKENS, "candidatesTokenCount": OUTPUT_TOKENS});
    last
}

/// The least that a schema accepts.
fn instance(schema: &Value) -> Value {
    match schema["type"].as_str().unwrap_or_default().to_lowercase().as_str() {
        _ if schema["enum"].is_array() => schema["enum"][0].clone(),
        "object" => {
            let fields = schema["properties"].as_object().into_iter().flatten();
            fields.map(|(name, field)| (name.clone(), instance(field))).collect()
        }
        "integer" => json!(1),
        "number" => json!(0),
        "boolean" => json!(false),
        _ => json!("scripted"),
    }
}
