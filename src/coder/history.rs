//! The conversation as the model sees it, kept a message to a line so that it can be resumed.

use std::cell::{Cell, Ref, RefCell};
use std::collections::{HashSet, VecDeque};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use genai::chat::{ChatMessage, ChatRole, ContentPart, MessageContent, ToolResponse};

use super::tools::KnownFiles;
use crate::sys::files;

/// OpenAI's limits.
pub const LONGEST_NAME: usize = 64;
const LONGEST_ID: usize = 40;

#[derive(Default)]
pub struct History {
    pub id: String,
    /// It was to be resumed, and is not there.
    pub was_lost: bool,
    pub known_files: KnownFiles,
    /// A subagent's has none.
    file: Option<PathBuf>,
    /// A write has failed, so the next must be of all of it.
    is_file_behind: Cell<bool>,
    /// The model that it was last made fit for.
    model: RefCell<String>,
    messages: RefCell<Vec<ChatMessage>>,
}

fn line(message: &ChatMessage) -> String {
    // The first break ends any line that a crash has left torn.
    format!("\n{}", serde_json::json!(message))
}

/// Whether every provider takes it as the name of a tool.
pub fn is_plain_name(name: &str) -> bool {
    (1..=LONGEST_NAME).contains(&name.len())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c))
}

/// Results come in the order of their calls.
fn number_calls_afresh(messages: &mut [ChatMessage]) {
    let mut open = VecDeque::new();
    for part in messages.iter_mut().flat_map(|message| message.content.iter_mut()) {
        match part {
            ContentPart::ToolCall(call) => {
                call.call_id = format!("call_{}", crate::model::random_hex::<8>());
                open.push_back(call.call_id.clone());
            }
            ContentPart::ToolResponse(response) => response.call_id = open.pop_front().unwrap_or_default(),
            _ => {}
        }
    }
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
        Ok(Self { id, was_lost, file: Some(file), messages: RefCell::new(messages), ..Self::default() })
    }

    pub fn messages(&self) -> Ref<'_, Vec<ChatMessage>> {
        self.messages.borrow()
    }

    pub fn add(&self, message: ChatMessage) -> Result<(), String> {
        if self.is_file_behind.get() {
            return self.rewrite(|messages| messages.push(message));
        }
        let stored =
            self.store(|file| File::options().append(true).open(file)?.write_all(line(&message).as_bytes()));
        self.messages.borrow_mut().push(message);
        stored
    }

    pub fn rewrite(&self, change: impl FnOnce(&mut Vec<ChatMessage>)) -> Result<(), String> {
        change(&mut self.messages.borrow_mut());
        self.store(|file| files::replace(file, self.messages().iter().map(line).collect::<String>(), 0o600))
    }

    fn store(&self, write: impl FnOnce(&Path) -> io::Result<()>) -> Result<(), String> {
        let stored = self.file.as_deref().map_or(Ok(()), write);
        self.is_file_behind.set(stored.is_err());
        stored.map_err(|error| format!("The conversation cannot be saved: {error}"))
    }

    /// Thoughts are sealed for the model that had them, and one provider's ids for calls may be refused by another.
    pub fn hand_to(&self, model: String) -> Result<(), String> {
        if self.model.replace(model.clone()) == model {
            return Ok(());
        }
        self.strip(|part| {
            matches!(
                part,
                ContentPart::ThoughtSignature(_) | ContentPart::ReasoningContent(_) | ContentPart::Custom(_)
            )
        })?;
        let mut seen = HashSet::new();
        let is_fit = |id: &String| id.len() <= LONGEST_ID && is_plain_name(id);
        let are_ids_fit = self
            .messages()
            .iter()
            .flat_map(|message| message.content.tool_calls())
            .all(|call| is_fit(&call.call_id) && seen.insert(call.call_id.clone()));
        if are_ids_fit { Ok(()) } else { self.rewrite(|messages| number_calls_afresh(messages)) }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_could_not_be_saved_is_saved_with_the_next_message() {
        let folder = tempfile::tempdir().unwrap();
        let history = History::open(folder.path(), None).unwrap();
        fs::remove_file(history.file.as_ref().unwrap()).unwrap();
        history.add(ChatMessage::user("One")).unwrap_err();
        history.add(ChatMessage::user("Two")).unwrap();
        assert_eq!(History::open(folder.path(), Some(&history.id)).unwrap().messages().len(), 2);
    }

    #[test]
    fn only_another_model_loses_the_thoughts_and_gets_ids_that_it_takes() {
        let history = History::default();
        history.hand_to("one".into()).unwrap();
        for _ in 0..2 {
            let call = genai::chat::ToolCall {
                call_id: "functions.search:0".into(),
                fn_name: "search".into(),
                fn_arguments: serde_json::json!({}),
                thought_signatures: None,
            };
            let parts = vec![ContentPart::ThoughtSignature("sealed".into()), ContentPart::ToolCall(call)];
            history.add(ChatMessage::assistant(MessageContent::from_parts(parts))).unwrap();
            history.answer_open_calls().unwrap();
        }
        let has_thoughts = || history.messages().iter().any(|message| line(message).contains("sealed"));
        history.hand_to("one".into()).unwrap();
        assert!(has_thoughts());
        history.hand_to("two".into()).unwrap();
        assert!(!has_thoughts());
        let messages = history.messages();
        let calls = [0, 2].map(|at| messages[at].content.tool_calls()[0].call_id.clone());
        assert_eq!(calls, [1, 3].map(|at| messages[at].content.tool_responses()[0].call_id.clone()));
        assert!(calls[0] != calls[1] && is_plain_name(&calls[0]));
    }
}
