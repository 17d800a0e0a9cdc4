//! The tools of the user's MCP servers.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use genai::chat::Tool;
use rmcp::model::CallToolRequestParams;
use serde_json::{Value, json};
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout, timeout_at};

use super::{Call, Output};
use crate::agents::mcp_client::{self, Connection};
use crate::coder::history::LONGEST_NAME;
use crate::coder::link::Link;
use crate::coder::pictures;
use crate::coder::secrets::Secrets;
use crate::model::{Action, Event, McpServer, McpServers, ToolState};

/// From the start. A slower server joins at a later turn.
const TIME_TO_JOIN: Duration = Duration::from_secs(10);
const TIME_TO_ANSWER: Duration = Duration::from_secs(120);

type Greeted = (String, Result<(Connection, Vec<rmcp::model::Tool>), String>);

pub struct Servers {
    wanted: McpServers,
    folder: PathBuf,
    starting: tokio::sync::Mutex<Starting>,
    /// By the name that the model is given.
    tools: RefCell<BTreeMap<String, Served>>,
}

struct Starting {
    greetings: JoinSet<Greeted>,
    deadline: Instant,
}

#[derive(Clone)]
struct Served {
    server: String,
    connection: Rc<Connection>,
    /// As rules know it.
    full_name: String,
    tool: rmcp::model::Tool,
}

impl Starting {
    fn add(&mut self, name: &str, server: &McpServer, folder: &Path, secrets: &Secrets) {
        let (name, mut server, folder) = (name.to_owned(), server.clone(), folder.to_owned());
        secrets.variables().into_iter().for_each(|variable| _ = server.env.entry(variable).or_default());
        self.greetings.spawn_local(async move { (name, mcp_client::connect(&server, &folder).await) });
        self.deadline = Instant::now() + TIME_TO_JOIN;
    }
}

impl Servers {
    pub fn start(wanted: &McpServers, folder: &Path, secrets: &Secrets) -> Self {
        let mut starting = Starting { greetings: JoinSet::new(), deadline: Instant::now() };
        wanted.iter().for_each(|(name, server)| starting.add(name, server, folder, secrets));
        Self {
            wanted: wanted.clone(),
            folder: folder.into(),
            starting: starting.into(),
            tools: RefCell::default(),
        }
    }

    /// Starts again those that have died, and takes in those that have started.
    pub async fn settle(&self, link: &Link, secrets: &Secrets) {
        let starting = &mut *self.starting.lock().await;
        let has_died = |_: &String, served: &mut Served| served.connection.is_transport_closed();
        let dead: BTreeSet<_> =
            self.tools.borrow_mut().extract_if(.., has_died).map(|(_, served)| served.server).collect();
        for (name, server) in self.wanted.iter().filter(|(name, _)| dead.contains(*name)) {
            link.record(Event::info(format!("The MCP server {name} has ended, and is started again.")));
            starting.add(name, server, &self.folder, secrets);
        }
        while let Ok(Some(Ok((server, greeted)))) =
            timeout_at(starting.deadline, starting.greetings.join_next()).await
        {
            match greeted {
                Ok((connection, tools)) => self.add(&server, connection.into(), tools),
                Err(why) => {
                    link.record(Event::warning(format!("The MCP server {server} did not start: {why}")))
                }
            }
        }
        if !starting.greetings.is_empty() {
            link.record(Event::warning(
                "An MCP server is slow to start, so this turn goes without it. /mcp shows which.",
            ));
        }
    }

    fn add(&self, server: &str, connection: Rc<Connection>, tools: Vec<rmcp::model::Tool>) {
        for tool in tools {
            let full_name = format!("mcp__{server}__{}", tool.name);
            let mut name = full_name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_");
            if name.len() > LONGEST_NAME || name != full_name {
                name.truncate(LONGEST_NAME - 6);
                name += &blake3::hash(full_name.as_bytes()).to_hex()[..6];
            }
            self.tools.borrow_mut().insert(
                name,
                Served { server: server.into(), connection: connection.clone(), full_name, tool },
            );
        }
    }

    pub fn offered(&self) -> Vec<Tool> {
        let offer = |(name, Served { tool, .. }): (&String, &Served)| {
            // OpenAI refuses the whole request for an object with no `properties`.
            let mut schema = (*tool.input_schema).clone();
            schema.entry("properties").or_insert_with(|| json!({}));
            Tool::new(name.clone())
                .with_description(tool.description.clone().unwrap_or_default())
                .with_schema(schema.into())
        };
        self.tools.borrow().iter().map(offer).collect()
    }
}

impl Call<'_> {
    pub(super) async fn call_server(&self, name: &str, arguments: Value) -> Result<Output, String> {
        let served =
            self.agent.tools.servers.tools.borrow().get(name).cloned().ok_or("There is no such tool.")?;
        self.pass_gate(Action::Other { name: served.full_name, input: format!("{arguments:#}") }).await?;
        let request = CallToolRequestParams::new(served.tool.name)
            .with_arguments(arguments.as_object().cloned().unwrap_or_default());
        let silent = |_| format!("Its server gave no answer in {} seconds.", TIME_TO_ANSWER.as_secs());
        let result = timeout(TIME_TO_ANSWER, served.connection.call_tool(request)).await.map_err(silent)?;
        let result = json!(result.map_err(|error| format!("Its server failed: {error}"))?);
        let (mut texts, mut images) = (Vec::new(), Vec::new());
        for block in result["content"].as_array().into_iter().flatten() {
            match block["data"].as_str().filter(|_| block["type"] == "image").map(pictures::from_base64) {
                Some(Ok(image)) => images.push(image),
                Some(Err(why)) => texts.push(format!("[An image is left out: {why}.]")),
                None => texts.extend(
                    [&block["text"], &block["resource"]["text"], &block["uri"]]
                        .into_iter()
                        .find_map(Value::as_str)
                        .map(String::from),
                ),
            }
        }
        texts.extend(
            (texts.is_empty() && !result["structuredContent"].is_null())
                .then(|| result["structuredContent"].to_string()),
        );
        let state = if result["isError"] == true { ToolState::Failed } else { ToolState::Done };
        Ok(Output { text: texts.join("\n"), images, state })
    }
}
