//! The tools of the user's MCP servers.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::Path;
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
use crate::model::{Action, Event, McpServers, ToolState};

/// From the start. A slower server joins at a later turn.
const TIME_TO_JOIN: Duration = Duration::from_secs(10);
const TIME_TO_ANSWER: Duration = Duration::from_secs(120);

type Greeted = (String, Result<(Connection, Vec<rmcp::model::Tool>), String>);

pub struct Servers {
    starting: tokio::sync::Mutex<JoinSet<Greeted>>,
    deadline: Instant,
    /// By the name that the model is given.
    tools: RefCell<BTreeMap<String, Served>>,
}

#[derive(Clone)]
struct Served {
    connection: Rc<Connection>,
    /// As rules know it.
    full_name: String,
    tool: rmcp::model::Tool,
}

impl Servers {
    pub fn start(servers: &McpServers, folder: &Path, hidden_variables: &[String]) -> Self {
        let mut starting = JoinSet::new();
        for (name, mut server) in servers.clone() {
            hidden_variables.iter().for_each(|variable| _ = server.env.entry(variable.clone()).or_default());
            let folder = folder.to_owned();
            starting.spawn_local(async move { (name, mcp_client::connect(&server, &folder).await) });
        }
        Self { starting: starting.into(), deadline: Instant::now() + TIME_TO_JOIN, tools: RefCell::default() }
    }

    pub async fn settle(&self, link: &Link) {
        let mut starting = self.starting.lock().await;
        while let Ok(Some(Ok((server, greeted)))) = timeout_at(self.deadline, starting.join_next()).await {
            match greeted {
                Ok((connection, tools)) => self.add(&server, connection.into(), tools),
                Err(why) => {
                    link.record(Event::warning(format!("The MCP server {server} did not start: {why}")))
                }
            }
        }
        if !starting.is_empty() {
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
            self.tools.borrow_mut().insert(name, Served { connection: connection.clone(), full_name, tool });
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
