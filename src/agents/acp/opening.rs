//! From a new process to an open session.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Acp, Permissions, Purpose, Stream, Tuning, Turn, Vendor};
use crate::agents::instructions::{REPLACING, as_block};
use crate::agents::rpc::{self, Peer};
use crate::agents::wire::string;
use crate::agents::{Launch, Output, Startup, mcp_scripts};
use crate::model::Event;

const PROTOCOL_VERSION: u8 = 1;
/// Some agents open no session until each MCP server has listed its tools, and wait ten minutes for one.
const TIME_FOR_SERVERS: Duration = Duration::from_secs(35);

impl<V: Vendor> Acp<V> {
    pub(in crate::agents) fn start(vendor: V, launch: &Launch<'_>, startup: &mut Startup) -> Self {
        let mut peer = Peer::default();
        let hello = json!({
            "protocolVersion": PROTOCOL_VERSION,
            "clientCapabilities": {},
            "clientInfo": rpc::client_info(),
        });
        peer.call("initialize", hello, Purpose::Initialize, &mut startup.output);
        let scripts = if V::TAKES_SERVERS { mcp_scripts::write(launch, startup) } else { Vec::new() };
        let server = |(name, script)| json!({ "name": name, "command": mcp_scripts::SHELL, "args": [script], "env": [] });
        let mut tuning = Tuning::default();
        tuning.want_mode(launch.mode);
        if V::TUNES {
            tuning.want_model(launch.model.map(Into::into), launch.effort.map(Into::into));
        }
        Self {
            vendor,
            peer,
            folder: launch.folder.into(),
            mcp_servers: scripts.into_iter().map(server).collect(),
            session: launch.resume.map(Into::into),
            opener: String::new(),
            is_open: false,
            instructions: None,
            has_news: false,
            compact_command: V::COMPACT.map(Into::into),
            tuning,
            turn: Turn::default(),
            stream: Stream::default(),
            permissions: Permissions::default(),
        }
    }

    /// For an agent that has no better way to be told.
    pub(in crate::agents) fn instructed_in_first_message(
        self,
        launch: &Launch<'_>,
        startup: &mut Startup,
    ) -> Self {
        let block = as_block(&launch.instructions);
        let record = launch.files.join("instructions.md");
        let has_news = std::fs::read_to_string(&record).is_ok_and(|earlier| earlier != block);
        startup.files.push((record, block.clone()));
        Self { instructions: Some(block), has_news, ..self }
    }

    pub(super) fn initialized(&mut self, can: &Value, out: &mut Output) {
        self.turn.takes_images = can["promptCapabilities"]["image"] == true;
        let opener = match self.session {
            Some(_) if can["sessionCapabilities"]["resume"].is_object() => "session/resume",
            Some(_) if can["loadSession"] == true => "session/load",
            _ => {
                if self.session.take().is_some() {
                    out.event(Event::info(
                        "This agent cannot resume, so it has forgotten the messages above.",
                    ));
                }
                self.turn.preface.extend(self.instructions.take());
                "session/new"
            }
        };
        if let Some(block) = self.instructions.take().filter(|_| self.has_news) {
            self.turn.preface.push(format!("{REPLACING}\n{block}"));
        }
        self.opener = opener.into();
        match V::AUTHENTICATION {
            Some(id) => self.peer.call("authenticate", json!({ "methodId": id }), Purpose::Authenticate, out),
            None => self.open(out),
        }
    }

    pub(super) fn open(&mut self, out: &mut Output) {
        let mut params = json!({ "cwd": self.folder.to_string_lossy(), "mcpServers": self.mcp_servers });
        if let Some(session) = &self.session {
            params["sessionId"] = session.as_str().into();
        }
        self.peer.call(&self.opener, params, Purpose::Open, out);
        if !self.mcp_servers.is_empty() {
            out.set_alarm(TIME_FOR_SERVERS);
        }
    }

    pub(super) fn open_without_servers(&mut self, out: &mut Output) {
        if !self.is_open && !self.opener.is_empty() && !std::mem::take(&mut self.mcp_servers).is_empty() {
            out.event(Event::info("An MCP server does not answer, so the agent goes on without VCode's."));
            self.open(out);
        }
    }

    pub(super) fn opened(&mut self, result: &Value, out: &mut Output) {
        if let Err(why) = self.vendor.check_gate() {
            return out.give_up(why);
        }
        self.session.get_or_insert_with(|| string(&result["sessionId"]).into());
        self.is_open = true;
        self.tuning.learn(result, out);
        if let Some(command) = V::PROBE {
            let params =
                json!({ "sessionId": self.session, "prompt": [{ "type": "text", "text": command }] });
            self.peer.call("session/prompt", params, Purpose::Probe, out);
        }
    }
}
