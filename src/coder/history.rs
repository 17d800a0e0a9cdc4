//! The conversation as the model sees it, kept a message to a line so that it can be resumed.

use std::cell::{Ref, RefCell};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use genai::chat::{ChatMessage, ChatRole, ContentPart, MessageContent, ToolResponse};

use crate::sys::files;

#[derive(Default)]
pub struct History {
    pub id: String,
    /// It was to be resumed, and is not there.
    pub was_lost: bool,
    /// A subagent's has none.
    file: Option<PathBuf>,
    messages: RefCell<Vec<ChatMessage>>,
}

fn line(message: &ChatMessage) -> String {
    // The first break ends any line that a crash has left torn.
    format!("\n{}", serde_json::json!(message))
}

impl History {
    pub fn open(folder: &Path, resume: Option<&str>) -> io::Result<Self> {
        fs::create_dir_all(folder)?;
        let resume = resume.filter(|id| id.chars().all(|c| c.is_ascii_hexdigit()));
        let id = resume.map_or_else(crate::model::random_hex::<8>, Into::into);
        let file = folder.join(format!("{id}.jsonl"));
        let was_lost = resume.is_some() && !file.exists();
        File::options().create(true).append(true).open(&file)?;
        let messages = fs::read(&file)?
            .split(|byte| *byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok())
            .collect();
        Ok(Self { id, was_lost, file: Some(file), messages: RefCell::new(messages) })
    }

    pub fn messages(&self) -> Ref<'_, Vec<ChatMessage>> {
        self.messages.borrow()
    }

    pub fn add(&self, message: ChatMessage) -> Result<(), String> {
        let append =
            |file| File::options().create(true).append(true).open(file)?.write_all(line(&message).as_bytes());
        let stored = self.file.as_ref().map_or(Ok(()), append);
        self.messages.borrow_mut().push(message);
        stored.map_err(|error| format!("The conversation cannot be saved: {error}"))
    }

    pub fn rewrite(&self, change: impl FnOnce(&mut Vec<ChatMessage>)) -> Result<(), String> {
        change(&mut self.messages.borrow_mut());
        let store = |file: &PathBuf| {
            files::replace(file, self.messages().iter().map(line).collect::<String>(), 0o600)
        };
        self.file
            .as_ref()
            .map_or(Ok(()), store)
            .map_err(|error| format!("The conversation cannot be saved: {error}"))
    }

    /// Takes out the parts that a provider has refused or would refuse. Says whether there were any.
    pub fn strip(&self, is_unwanted: impl Fn(&ContentPart) -> bool) -> Result<bool, String> {
        let has_any = self.messages().iter().flat_map(|message| message.content.iter()).any(&is_unwanted);
        let strip = |message: &mut ChatMessage| {
            let mut parts = std::mem::take(&mut message.content).into_parts();
            parts.retain(|part| !is_unwanted(part));
            for part in &mut parts {
                if let ContentPart::ToolCall(call) = part {
                    call.thought_signatures = None;
                }
            }
            message.content = MessageContent::from_parts(parts);
            !message.content.is_empty()
        };
        if has_any { self.rewrite(|messages| messages.retain_mut(strip)).map(|()| true) } else { Ok(false) }
    }

    /// Providers refuse a call that has no result, as a stop or a crash leaves one.
    pub fn answer_open_calls(&self) -> Result<(), String> {
        let open: Vec<_> = {
            let messages = self.messages();
            let since = messages
                .iter()
                .rposition(|message| message.role == ChatRole::Assistant)
                .map_or(&[][..], |at| &messages[at..]);
            let answered: Vec<_> = since
                .iter()
                .flat_map(|message| message.content.tool_responses())
                .map(|each| &each.call_id)
                .collect();
            let calls = since
                .iter()
                .flat_map(|message| message.content.tool_calls())
                .filter(|call| !answered.contains(&&call.call_id));
            calls
                .map(|call| {
                    ToolResponse::from_tool_call(
                        call,
                        "This was interrupted. It may have done some of its work, or none.",
                    )
                })
                .collect()
        };
        if open.is_empty() {
            Ok(())
        } else {
            self.add(ChatMessage::tool(MessageContent::from_tool_responses(open)))
        }
    }
}
