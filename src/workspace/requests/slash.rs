//! The slash commands that VCode answers itself.

use super::{Carried, invalid};
use crate::api::{Refusal, Reply};
use crate::config::commands;
use crate::doctor;
use crate::model::slash::{self, Slash};
use crate::model::{Depth, Event, Meter, Mode, Plan, TabId, text};
use crate::policy::Place;
use crate::workspace::{Caller, Conversation, Tab, Workspace};

impl Workspace {
    /// `None` if the command is for the agent.
    pub(super) fn obey_slash(
        &mut self,
        id: TabId,
        command: Slash,
        argument: &str,
    ) -> Result<Option<Carried>, Refusal> {
        let (tab, conversation) = self.agent_tab(&id.into())?;
        let report = match (command, argument) {
            (Slash::Compact | Slash::Init, _) => return Ok(None),
            (Slash::Diff, _) => return self.show_diff(id, argument).map(Some),
            (Slash::Handoff, _) => {
                let (agent, message) = argument.split_once(char::is_whitespace).unwrap_or((argument, ""));
                let (agent, message) = (agent.to_owned(), message.to_owned());
                let hand_off = move |workspace: &mut Self| {
                    workspace.hand_off(id, &agent)?;
                    workspace.send_on(id, &message).map(|()| Reply::Done {})
                };
                return Carried::with_past(self, (id, Depth::WHOLE), hand_off).map(Some);
            }
            (Slash::Help | Slash::Permissions | Slash::Mcp | Slash::Doctor, _) => {
                let server = self.server_info();
                let (place, mode, last) =
                    (self.place_of(tab), conversation.mode(), conversation.last_ruling.clone());
                let compose = move || match command {
                    Slash::Help => help(&place),
                    Slash::Doctor => {
                        let binary = doctor::installed_version(&place.paths);
                        doctor::report(&doctor::examine(&place.paths, binary.as_deref(), Some(&server)))
                            + "`vcode doctor` in your terminal checks that too."
                    }
                    Slash::Mcp => super::mcp::listing(&place, true).to_string(),
                    _ => permissions(&place, mode, &last),
                };
                return Ok(Some(Carried::after(None, compose, move |workspace, report| {
                    workspace.converse(id, |conversation| conversation.record(Event::info(report)));
                    Ok(Reply::Done {})
                })));
            }
            (Slash::Rewind, _) => format!("`vcode rewind {id} --list` shows the checkpoints."),
            (Slash::Status, _) | (Slash::Model | Slash::Effort | Slash::Mode, "") => {
                self.status_report(tab, conversation)
            }
            (Slash::Cost, _) => self.cost_report(conversation),
            (Slash::Terminals, _) => return self.show_jobs(id, argument).map(Some),
            _ => return self.act_on_slash(id, command, argument).map(|()| Some(Carried::DONE)),
        };
        self.converse(id, |conversation| conversation.record(Event::info(report)));
        Ok(Some(Carried::DONE))
    }

    fn act_on_slash(&mut self, id: TabId, command: Slash, argument: &str) -> Result<(), Refusal> {
        match command {
            Slash::Stop => self.stop(Caller::User(None), id),
            Slash::Commander => _ = self.show_commander()?,
            Slash::Model => self.set_model(&id.into(), Some(argument.into()), None)?,
            Slash::Effort => self.set_model(&id.into(), None, Some(argument.into()))?,
            Slash::Mode => {
                let mode = argument.parse().map_err(invalid)?;
                self.converse(id, |conversation| conversation.set_mode(mode));
            }
            Slash::Plan => {
                let leaves =
                    |conversation: &Conversation| conversation.mode() == Mode::Plan && argument.is_empty();
                self.converse(id, |open| open.set_mode(if leaves(open) { Mode::Ask } else { Mode::Plan }));
                self.send_on(id, argument)?;
            }
            Slash::Clear => {
                let tab = self.tabs.find_mut(&id.into())?;
                tab.plan = Plan::default();
                let fresh = tab.is_commander().then(|| self.commanders_settings()).transpose()?;
                self.converse(id, |conversation| {
                    conversation.clear();
                    fresh.into_iter().for_each(|settings| conversation.start_over_with(settings));
                });
            }
            Slash::Memory => self.edit_memory(id, argument)?,
            _ => {}
        }
        Ok(())
    }

    /// Words after a command that takes none of its own are the next message.
    fn send_on(&mut self, id: TabId, words: &str) -> Result<(), Refusal> {
        if words.trim().is_empty() {
            Ok(())
        } else {
            self.enqueue(Caller::Keyboard, id, words.trim().to_owned().into())
        }
    }

    fn status_report(&self, tab: &Tab, conversation: &Conversation) -> String {
        let gate = if conversation.is_gated() {
            conversation.mode().meaning()
        } else {
            "but VCode cannot gate this agent"
        };
        let facts = [
            ("tab", format!("{} on {}", tab.id, self.host.box_name)),
            ("agent", conversation.agent().into()),
            ("model", conversation.model().unwrap_or("default").into()),
            ("effort", conversation.effort().unwrap_or("default").into()),
            ("mode", format!("{}, {gate}", conversation.mode())),
            ("folder", text::from_home(&tab.folder, self.host.paths.user_home())),
            ("session", conversation.resume.clone().unwrap_or_else(|| "none yet".into())),
        ];
        facts.iter().map(|(name, value)| format!("{name:<8} {value}\n")).collect()
    }

    fn cost_report(&self, conversation: &Conversation) -> String {
        let usage = conversation.usage();
        let count = |tokens: Option<u64>| tokens.map_or("unknown".into(), text::rounded);
        let cost = usage.cost_usd.map_or("unknown".into(), |usd| format!("${usd:.4}"));
        let window =
            usage.context_window.map(|tokens| format!(" of {}", text::rounded(tokens))).unwrap_or_default();
        let (input, output, context) =
            (count(usage.input_tokens), count(usage.output_tokens), count(usage.context_tokens));
        let now = text::now();
        let limit = |meter: &Meter| {
            let reset =
                meter.resets_at.map(|at| format!(", resets in {}", text::duration(at.saturating_sub(now))));
            format!("\nlimit    {} {}% used{}", meter.window, meter.percent, reset.unwrap_or_default())
        };
        let limits: String = self
            .offers(conversation.agent())
            .iter()
            .flat_map(|offers| offers.current_meters())
            .map(limit)
            .collect();
        format!("tokens   {input} in, {output} out\ncontext  {context}{window}\ncost     {cost}{limits}")
    }
}

fn help(place: &Place) -> String {
    let custom = commands::list(&place.root, &place.paths);
    let ours = slash::TABLE.iter().map(|(_, name, meaning)| (*name, *meaning));
    let all = ours.chain(custom.iter().map(|command| (&*command.name, &*command.note)));
    all.map(|(name, meaning)| format!("/{name:<12} {meaning}\n")).collect()
}

fn permissions(place: &Place, mode: Mode, last_ruling: &str) -> String {
    let last = match last_ruling {
        "" => String::new(),
        account => format!("The last action\n  {}", account.replace('\n', "\n  ")),
    };
    format!("The mode is {mode}: it {}.\n{}{last}", mode.meaning(), place.shortened(&place.report()))
}
