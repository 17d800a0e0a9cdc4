//! The model's tools. Each call gets a row and passes the gate, and whatever goes wrong is told to the model.

mod edit;
mod find;
mod mcp;
mod read;
mod shell;
mod terminals;
mod web;

use std::io;
use std::path::{Path, PathBuf};

use futures_util::future::join_all;
use genai::chat::{ChatMessage, ContentPart, MessageContent, Tool, ToolCall, ToolResponse};
use serde::Deserialize;
use serde_json::{Value, json};

pub use self::edit::KnownFiles;
use super::agent::{Agent, Role};
use super::history::History;
use super::link::Link;
use super::prompt;
use super::secrets::Secrets;
use crate::agents::builtin::Setup;
use crate::agents::wire;
use crate::model::{Action, Event, Query, QueryOption, ToolState, text};

const DEFINITIONS: &str = include_str!("tools.json");
/// Calls of these that come together run together.
const SIDE_BY_SIDE: &[&str] = &["read_file", "list_files", "search", "fetch_url", "subagent"];
const NOT_FOR_SUBAGENTS: &[&str] = &["ask_user", "present_plan", "subagent"];
/// The most that a tool gives the model at once.
const RESULT_BYTES: usize = 30_000;

pub struct Toolbox {
    terminals: terminals::Terminals,
    servers: mcp::Servers,
}

#[derive(Deserialize)]
#[serde(tag = "name", content = "arguments", rename_all = "snake_case")]
enum Request {
    ReadFile(read::Read),
    ListFiles(find::List),
    Search(find::Search),
    CreateFile(edit::Create),
    UpdateFile(edit::Update),
    DeleteFile(edit::Delete),
    RunCommand(shell::Run),
    Terminal(shell::Visit),
    FetchUrl(web::Fetch),
    AskUser {
        question: String,
        #[serde(default)]
        options: Vec<String>,
        #[serde(default)]
        multiple: bool,
    },
    PresentPlan {
        plan: String,
    },
    Subagent {
        task: String,
    },
}

pub struct Output {
    text: String,
    images: Vec<ContentPart>,
    state: ToolState,
}

impl From<String> for Output {
    fn from(text: String) -> Self {
        Self { text, images: Vec::new(), state: ToolState::Done }
    }
}

/// One call on its way.
pub struct Call<'a> {
    agent: &'a Agent,
    known_files: &'a KnownFiles,
    /// Our own, since some providers number theirs afresh in each reply.
    id: String,
    is_nested: bool,
}

impl Call<'_> {
    fn path(&self, name: &str) -> PathBuf {
        self.agent.folder.join(self.agent.paths.expand(Path::new(name))).components().collect()
    }

    fn show(&self, row: crate::model::ToolCall) {
        let call = crate::model::ToolCall { nested: self.is_nested, ..row };
        self.agent.link.record(Event::ToolChanged { id: self.id.clone(), call });
    }

    async fn pass_gate(&self, action: Action) -> Result<(), String> {
        wire::row(&action, &self.agent.folder).into_iter().for_each(|row| self.show(row));
        self.agent.link.permission(&self.id, action).await
    }

    async fn carry_out(
        &self,
        ToolCall { fn_name: name, fn_arguments: arguments, .. }: &ToolCall,
    ) -> Result<Output, String> {
        let offered = self.agent.tools.offered(if self.is_nested { Role::Subagent } else { Role::Main });
        let names: Vec<_> = offered.iter().map(|tool| tool.name.as_str()).collect();
        if !names.contains(&name.as_str()) {
            return Err(format!(
                "There is no tool `{}`. There are: {}.",
                text::one_line(name, 80),
                names.join(", ")
            ));
        }
        let arguments = match arguments {
            Value::Object(_) => arguments.clone(),
            Value::Null => json!({}),
            Value::String(blank) if blank.trim().is_empty() => json!({}),
            _ => return Err("The arguments are not a whole JSON object. If they were cut off, do the work in smaller parts.".into()),
        };
        if name.starts_with("mcp__") {
            return self.call_server(name, arguments).await;
        }
        // Some models give every argument, with null for those that they do not mean.
        let given = arguments.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        let request = serde_json::from_value(
            json!({ "name": name, "arguments": Value::from_iter(given.map(|(name, value)| (name, value.clone()))) }),
        );
        match request.map_err(|error| format!("The arguments do not fit {name}: {error}."))? {
            Request::ReadFile(read) => self.read(read).await,
            Request::ListFiles(list) => self.list(list).await.map(Into::into),
            Request::Search(search) => self.search(search).await.map(Into::into),
            Request::CreateFile(create) => self.create(create).await.map(Into::into),
            Request::UpdateFile(update) => self.update(update).await.map(Into::into),
            Request::DeleteFile(delete) => self.delete(delete).await.map(Into::into),
            Request::RunCommand(run) => self.run(run).await,
            Request::Terminal(visit) => self.visit(visit).await.map(Into::into),
            Request::FetchUrl(fetch) => self.fetch(fetch).await.map(Into::into),
            Request::AskUser { question, options, multiple } => {
                self.show(wire::named_row("Ask", &question));
                let options =
                    options.into_iter().map(|label| QueryOption { label, note: String::new() }).collect();
                let answers =
                    self.agent.link.question(vec![Query { text: question, options, multiple }]).await?;
                Ok(format!("The user answers: {}", answers.concat().join("; ")).into())
            }
            Request::PresentPlan { plan } => self
                .pass_gate(Action::LeavePlan { plan })
                .await
                .map(|()| "The user approves. Carry it out.".to_owned().into()),
            Request::Subagent { task } => {
                self.show(wire::named_row("Subagent", &task));
                let history = History::default();
                history.add(ChatMessage::user(format!("{}\n\n{task}", prompt::SUBAGENT)))?;
                Box::pin(self.agent.work(&history, Role::Subagent)).await.map(Into::into)
            }
        }
    }
}

impl Toolbox {
    pub fn new(setup: &Setup, folder: &Path, secrets: &Secrets) -> io::Result<Self> {
        Ok(Self {
            terminals: terminals::Terminals::new(setup)?,
            servers: mcp::Servers::start(&setup.mcp_servers, folder, secrets),
        })
    }

    pub async fn await_servers(&self, link: &Link, secrets: &Secrets) {
        self.servers.settle(link, secrets).await;
    }

    pub fn offered(&self, role: Role) -> Vec<Tool> {
        let definitions: Vec<Value> = serde_json::from_str(DEFINITIONS).unwrap_or_default();
        let own = definitions.iter().filter_map(|each| {
            let name = each["name"]
                .as_str()
                .filter(|name| role == Role::Main || !NOT_FOR_SUBAGENTS.contains(name))?;
            let schema =
                json!({ "type": "object", "properties": each["properties"], "required": each["required"] });
            Some(Tool::new(name).with_description(each["description"].as_str()?).with_schema(schema))
        });
        own.chain(self.servers.offered()).collect()
    }
}

impl Agent {
    /// Adds each result to the conversation as it comes, and returns them all.
    pub(super) async fn carry_out(
        &self,
        calls: &[ToolCall],
        history: &History,
        role: Role,
    ) -> Result<Vec<String>, String> {
        let (mut results, mut images) = (Vec::new(), Vec::new());
        let is_harmless = |call: &ToolCall| SIDE_BY_SIDE.contains(&call.fn_name.as_str());
        for group in calls.chunk_by(|a, b| is_harmless(a) && is_harmless(b)) {
            let outputs =
                join_all(group.iter().map(|call| self.answer(call, &history.known_files, role))).await;
            let responses = group
                .iter()
                .zip(&outputs)
                .map(|(call, output)| ToolResponse::from_tool_call(call, &output.text));
            history.add(ChatMessage::tool(MessageContent::from_tool_responses(responses.collect())))?;
            for output in outputs {
                results.push(output.text);
                images.extend(output.images);
            }
        }
        // Not every provider takes an image as a tool's result.
        if !images.is_empty() {
            history.add(ChatMessage::user(
                MessageContent::from_parts(images).append("[The images from those calls.]"),
            ))?;
        }
        Ok(results)
    }

    async fn answer(&self, request: &ToolCall, known_files: &KnownFiles, role: Role) -> Output {
        let call = Call {
            agent: self,
            known_files,
            id: crate::model::random_hex::<6>(),
            is_nested: role == Role::Subagent,
        };
        let row = crate::model::ToolCall {
            nested: call.is_nested,
            ..wire::named_row(&request.fn_name, wire::subject(&request.fn_arguments, &[]))
        };
        self.link.record(Event::ToolStarted { id: call.id.clone(), call: row });
        let mut output = call
            .carry_out(request)
            .await
            .unwrap_or_else(|why| Output { state: ToolState::Failed, ..why.into() });
        output.text = match text::abridged(&self.secrets.hidden_in(&output.text), 2 * RESULT_BYTES) {
            blank if blank.trim().is_empty() => "(nothing)".into(),
            text => text,
        };
        self.link.record(Event::ToolEnded {
            id: call.id,
            state: output.state,
            output: text::abridged(&output.text, RESULT_BYTES),
        });
        output
    }
}

/// Runs work on the disk where it cannot hold up a stop.
async fn aside<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, String> + Send + 'static,
) -> Result<T, String> {
    tokio::task::spawn_blocking(work).await.map_err(|_| "The tool failed.")?
}

fn explained(path: &Path, error: &io::Error) -> String {
    match error.kind() {
        io::ErrorKind::NotFound => {
            format!("{} does not exist. list_files and search find files.", path.display())
        }
        _ => format!("{}: {error}", path.display()),
    }
}
