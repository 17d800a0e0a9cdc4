//! The Anthropic Messages dialect.

use std::io;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use serde_json::{Value, json};
use tiny_http::Request;

use super::http::{EventStream, send_json};
use super::script::{Heard, Reply};
use super::tools::Tools;

const INPUT_TOKENS: u32 = 100;
const OUTPUT_TOKENS: u32 = 20;
/// Agents pass a thought's signature back unread, but drop a thought that has none.
const SIGNATURE: &str = "c2NyaXB0ZWQ=";

pub fn answer(request: Request, body: &Value) -> io::Result<()> {
    match Reply::to(&conversation(body), &tools(body)) {
        Err(failure) => refuse(request, failure.status, &failure.message),
        Ok(reply) if body["stream"] == true => stream(request, &body["model"], &reply),
        Ok(reply) => send_json(request, 200, &whole(&body["model"], &reply)),
    }
}

pub fn count_tokens(request: Request) -> io::Result<()> {
    send_json(request, 200, &json!({"input_tokens": INPUT_TOKENS}))
}

pub fn refuse(request: Request, status: u16, message: &str) -> io::Result<()> {
    send_json(request, status, &json!({"type": "error", "error": {"type": "api_error", "message": message}}))
}

fn conversation(body: &Value) -> Vec<Heard> {
    let from_user = items(&body["messages"]).iter().filter(|message| message["role"] == "user");
    let hear = |block: &Value| match block["type"].as_str() {
        Some("tool_result") => Heard::ToolResult(text(&block["content"])),
        _ => Heard::User(text(block)),
    };
    from_user.flat_map(|message| items(&message["content"])).map(hear).collect()
}

fn tools(body: &Value) -> Tools<'_> {
    items(&body["tools"])
        .iter()
        .filter_map(|tool| Some((tool["name"].as_str()?, &tool["input_schema"])))
        .collect()
}

/// Content may be a bare string or a list of blocks.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)
}

pub fn text(content: &Value) -> String {
    let texts = items(content).iter().filter_map(|block| block.as_str().or(block["text"].as_str()));
    texts.collect::<Vec<_>>().join("\n")
}

fn whole(model: &Value, reply: &Reply) -> Value {
    let said: String = reply.words().collect();
    let text = (!said.is_empty()).then(|| json!({"type": "text", "text": said}));
    let call = reply.call.as_ref().map(|call| tool_use(&call.name, &call.input));
    message(model, text.into_iter().chain(call).collect(), Some(stop_reason(reply)))
}

fn stream(request: Request, model: &Value, reply: &Reply) -> io::Result<()> {
    let mut stream = MessageStream { events: EventStream::open(request)?, blocks_sent: 0 };
    stream.event("message_start", json!({"message": message(model, Vec::new(), None)}))?;
    if let Some(thought) = &reply.thought {
        let deltas = [
            json!({"type": "thinking_delta", "thinking": thought}),
            json!({"type": "signature_delta", "signature": SIGNATURE}),
        ];
        stream.block(json!({"type": "thinking", "thinking": "", "signature": ""}), deltas)?;
    }
    let mut words = reply.words().map(|word| json!({"type": "text_delta", "text": word})).peekable();
    if words.peek().is_some() {
        stream.block(json!({"type": "text", "text": ""}), words)?;
    }
    if let Some(call) = &reply.call {
        let input = json!({"type": "input_json_delta", "partial_json": call.input.to_string()});
        stream.block(tool_use(&call.name, &json!({})), [input])?;
    }
    let delta = json!({"stop_reason": stop_reason(reply), "stop_sequence": null});
    stream.event("message_delta", json!({"delta": delta, "usage": {"output_tokens": OUTPUT_TOKENS}}))?;
    stream.event("message_stop", json!({}))?;
    stream.events.close()
}

struct MessageStream {
    events: EventStream,
    blocks_sent: usize,
}

impl MessageStream {
    fn event(&mut self, kind: &str, mut fields: Value) -> io::Result<()> {
        fields["type"] = kind.into();
        self.events.send(kind, &fields)
    }

    fn block(&mut self, empty: Value, deltas: impl IntoIterator<Item = Value>) -> io::Result<()> {
        let index = self.blocks_sent;
        self.blocks_sent += 1;
        self.event("content_block_start", json!({"index": index, "content_block": empty}))?;
        for delta in deltas {
            self.event("content_block_delta", json!({"index": index, "delta": delta}))?;
        }
        self.event("content_block_stop", json!({"index": index}))
    }
}

fn message(model: &Value, content: Vec<Value>, stop_reason: Option<&str>) -> Value {
    json!({
        "type": "message",
        "id": fresh_id("msg"),
        "role": "assistant",
        "model": model,
        "content": content,
        "stop_reason": stop_reason,
        "stop_sequence": null,
        "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
    })
}

fn tool_use(name: &str, input: &Value) -> Value {
    json!({"type": "tool_use", "id": fresh_id("toolu"), "name": name, "input": input})
}

fn stop_reason(reply: &Reply) -> &'static str {
    if reply.call.is_some() { "tool_use" } else { "end_turn" }
}

/// The clock keeps ids distinct when a conversation is resumed against a server in another process.
pub fn fresh_id(prefix: &str) -> String {
    static ISSUED: AtomicU64 = AtomicU64::new(0);
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros();
    format!("{prefix}_{now:x}{:06x}", ISSUED.fetch_add(1, Ordering::Relaxed))
}
