//! The lists and questions that commands open.

use super::View;
use super::dialog::{Button, Dialog, Subject};
use super::draw::glyph;
use super::overlay::{Body, Deed, Entry, Overlay, Purpose};
use super::{markdown, preview, projects, settings};
use crate::api::{NewTab, TabInfo, TabName, TabRequest};
use crate::config::Command;
use crate::model::{Face, Item, Job, Mode, ModelOffer, Plan, Project, TabId, Voice, slash, text};
use crate::workspace::{Conversation, Tab, Workspace};

/// How far back the list of things to copy goes.
const MOST_TO_COPY: usize = 40;

impl View {
    /// `None` if the command opens no menu, or none where the focus is.
    pub(super) fn menu(&self, command: Command, workspace: &Workspace) -> Option<Overlay> {
        let tab = || workspace.tab(self.focus(workspace)?);
        let agent_tab = || tab().and_then(|tab| Some((tab, tab.conversation()?)));
        let keymap = &workspace.config().keymap;
        let menu = match command {
            Command::PickTab => self.tab_menu(workspace),
            Command::PickProject => projects::menu(self.arrangement.front, workspace),
            Command::Search => Overlay::list("Search all conversations", Vec::new(), 0),
            Command::PickAgent => agent_menu("New tab", workspace, |name| {
                Deed::Open(NewTab { agent: Some(name.into()), ..NewTab::default() })
            }),
            Command::Handoff => {
                let tab = agent_tab()?.0.id();
                agent_menu("Hand the conversation to", workspace, |name| {
                    send(tab, format!("/handoff {name}"))
                })
            }
            Command::PickMode => mode_menu(agent_tab()?),
            Command::PickModel => model_menu(agent_tab()?, workspace),
            Command::PickEffort => effort_menu(agent_tab()?, workspace),
            Command::Copy => copy_menu(agent_tab()?.1),
            Command::Previews => preview::menu(agent_tab()?.1),
            Command::ReadPlan => plan_window(tab()?.plan()),
            Command::RenameTab => {
                Overlay::question("Rename the tab", tab()?.title(), Purpose::Rename(tab()?.id()))
            }
            Command::Settings => settings::settings_menu("", workspace),
            Command::Palette => Overlay::commands("Commands", keymap, &self.look),
            Command::Help => Overlay::commands("Keys", keymap, &self.look),
            _ => return None,
        };
        let is_partial =
            matches!(command, Command::Copy | Command::Previews) && agent_tab()?.1.transcript().first() > 0;
        Some(Overlay { opened_by: Some(command), is_partial, ..menu })
    }

    fn tab_menu(&self, workspace: &Workspace) -> Overlay {
        let tabs = workspace.projects().iter().flat_map(|project| {
            workspace.strip(project.id).iter().zip(1..).map(move |(id, number)| (project, number, *id))
        });
        let tabs: Vec<_> =
            tabs.filter_map(|(project, number, id)| Some((project, number, workspace.tab(id)?))).collect();
        let selected = tabs.iter().position(|(.., tab)| Some(tab.id()) == self.arrangement.focus());
        let row = |(project, number, tab): (&Project, usize, &Tab)| {
            let state = match (tab.conversation(), tab.remote()) {
                (Some(open), _) => format!("{} · {}", open.agent(), tab.status().name()),
                (None, Some(address)) => format!("{address} · {}", tab.status().name()),
                (None, None) => "shell".into(),
            };
            let note = format!("{state} · {}", project.name);
            Entry {
                badge: Some((number, glyph(tab))),
                ..Entry::new(tab.title(), note, Deed::ShowTab(tab.id()))
            }
        };
        let has_pane = |info: &TabInfo| workspace.tabs().any(|tab| tab.remote() == Some(&info.address));
        let elsewhere =
            workspace.remote_tabs().filter(|info| !has_pane(info) && !info.project.is_empty()).map(|info| {
                let note = format!("{} · {} · {}", info.agent, info.status.name(), info.project);
                Entry::new(
                    format!("{}: {}", info.box_name, info.title),
                    note,
                    Deed::Visit(info.address.clone()),
                )
            });
        Overlay::list(
            "Tabs and projects",
            tabs.into_iter().map(row).chain(elsewhere).chain(projects::rows(workspace)).collect(),
            selected.unwrap_or(0),
        )
    }
}

fn send(tab: TabId, text: String) -> Deed {
    Deed::Request(TabRequest::Send { tab: tab.into(), text, typed: None, steer: false })
}

pub(super) fn memory_menu(tab: TabId) -> Overlay {
    let row = |(name, meaning)| Entry::new(name, meaning, send(tab, format!("/memory {name}")));
    Overlay::list("Edit the notes", slash::MEMORIES.map(row).into(), 0)
}

fn plan_window(plan: &Plan) -> Overlay {
    let title = match plan.steps().len() {
        0 => "This tab has no plan".into(),
        steps => format!("Plan: {} of {steps} done", plan.done()),
    };
    Overlay::new(
        &title,
        Body::Dialog(Dialog::new(Subject::Plan(plan.clone()), [Button::new("Close", Deed::Nothing)])),
    )
}

/// For an own interface that has ended, and may well do so again.
pub(super) fn faces_menu(tab: TabId) -> Overlay {
    let entry =
        |(label, face)| Entry::new(label, "", Deed::Request(TabRequest::Face { tab: tab.into(), face }));
    let choices = [("Start it again", Face::Terminal), ("Go on in the transcript", Face::Transcript)];
    Overlay::list("Its own UI is not running", choices.map(entry).into(), 0)
}

pub(super) fn jobs_menu(tab: &TabName, jobs: &[Job]) -> Overlay {
    let row = |job: &Job| {
        if job.pid.is_none() {
            let (start, purpose) =
                (format!("Stop your background task: {}", job.command), Purpose::Reply(tab.clone()));
            return Entry::new(
                &job.command,
                job.note(),
                Deed::Ask { title: "Ask the agent", start, purpose },
            );
        }
        let stop = TabRequest::StopJobs { tab: tab.clone(), pid: job.pid };
        let text = format!("{}\n{}", text::one_line(&job.command, 200), job.note());
        let ask = Deed::Confirm { title: "Stop this?", text, deed: Deed::Inquire(stop.into()).into() };
        Entry::new(&job.command, job.note(), ask)
    };
    Overlay::list("Left running: choose one to stop", jobs.iter().map(row).collect(), 0)
}

/// Installed agents first. Choosing another says how to install it.
fn agent_menu(title: &str, workspace: &Workspace, deed: impl Fn(&str) -> Deed) -> Overlay {
    let agents = &workspace.host().agents;
    let missing =
        agents.all().iter().filter(|agent| agents.installed().all(|found| found.name != agent.name));
    let rows =
        agents.installed().map(|agent| (agent, "")).chain(missing.map(|agent| (agent, "not installed")));
    Overlay::list(
        title,
        rows.map(|(agent, note)| Entry::new(&agent.name, note, deed(&agent.name))).collect(),
        0,
    )
}

fn mode_menu((tab, conversation): (&Tab, &Conversation)) -> Overlay {
    let row = |mode: Mode| {
        Entry::new(
            mode.name(),
            mode.meaning(),
            Deed::Request(TabRequest::Mode { tab: tab.id().into(), mode }),
        )
    };
    Overlay::list("Permission mode", Mode::ALL.map(row).into(), conversation.mode() as usize)
}

fn models<'a>(conversation: &Conversation, workspace: &'a Workspace) -> (&'a [ModelOffer], Option<usize>) {
    let models = workspace.offers(conversation.agent()).map_or(&[][..], |offers| &offers.models);
    let position = |id: Option<&str>| models.iter().position(|model| Some(&*model.id) == id);
    (models, position(conversation.chosen_model()).or(position(conversation.model())))
}

fn model_menu((tab, conversation): (&Tab, &Conversation), workspace: &Workspace) -> Overlay {
    let (models, current) = models(conversation, workspace);
    let choose = |id: &str| {
        Deed::Request(TabRequest::Model { tab: tab.id().into(), model: Some(id.into()), effort: None })
    };
    let rows = models.iter().map(|model| Entry::new(&model.label, &model.note, choose(&model.id)));
    let title = if models.is_empty() { "No models are listed yet; /model NAME sets any" } else { "Model" };
    Overlay::list(title, rows.collect(), current.unwrap_or(0))
}

fn effort_menu((tab, conversation): (&Tab, &Conversation), workspace: &Workspace) -> Overlay {
    let (models, current) = models(conversation, workspace);
    let efforts = models.get(current.unwrap_or(0)).map_or(&[][..], |model| &model.efforts);
    let choose = |effort: &str| {
        Deed::Request(TabRequest::Model { tab: tab.id().into(), model: None, effort: Some(effort.into()) })
    };
    let names =
        (!efforts.is_empty()).then_some("default").into_iter().chain(efforts.iter().map(String::as_str));
    let selected = names.clone().position(|name| Some(name) == conversation.effort());
    let title = if efforts.is_empty() {
        "No efforts are listed for this model; /effort NAME sets any"
    } else {
        "Effort"
    };
    Overlay::list(
        title,
        names.map(|name| Entry::new(name, "", choose(name))).collect(),
        selected.unwrap_or(0),
    )
}

/// Newest first, each reply followed by its code blocks.
fn copy_menu(conversation: &Conversation) -> Overlay {
    let row = |kind: &str, text: &str| {
        let lines = text.lines().count();
        Entry::new(
            text::one_line(text, 200),
            format!("{kind} · {lines} line{}", if lines == 1 { "" } else { "s" }),
            Deed::Copy(text.into()),
        )
    };
    let rows = |item: &Item| match item {
        Item::Prose { voice: Voice::Reply, text } => {
            let blocks = markdown::code_blocks(text).into_iter().map(|code| row("code", &code));
            [row("reply", text)].into_iter().chain(blocks).collect()
        }
        Item::Message { text, .. } | Item::Unsent { text, .. } => vec![row("message", text)],
        Item::Ran { output, .. } => vec![row("output", output)],
        _ => Vec::new(),
    };
    Overlay::list(
        "Copy",
        conversation.transcript().held().iter().rev().flat_map(rows).take(MOST_TO_COPY).collect(),
        0,
    )
}
