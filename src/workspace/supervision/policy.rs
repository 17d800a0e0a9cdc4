//! Taking a conversation's actions and turns through the policy, on its tab's lane.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;

use crate::model::{Project, TabId, text};
use crate::policy::checkpoints::{Checkpoints, Extent, Timeline};
use crate::policy::{self, Place, Survey, Trust};
use crate::workspace::conversation::Duty;
use crate::workspace::{Conversation, Tab, Workspace};

/// What a hook changes is the tab's doing too. No ask has this number.
const HOOKS_WINDOW: u64 = 0;
const UNSURVEYED: &str =
    "VCode failed to read this project's files, so the agent works without notes, MCP servers and trust.";

/// What a worker needs in order to act for a tab.
pub(in crate::workspace) struct Site {
    pub place: Place,
    tab: TabId,
    checkpoints: Arc<Checkpoints>,
}

impl Site {
    pub fn timeline(&self) -> Timeline<'_> {
        self.checkpoints.of(self.tab, &self.place.folders)
    }
}

impl Workspace {
    /// The folders that a tab works in freely, its own first. One as broad as the home folder is not among them.
    fn folders_at(&self, folder: &Path, project: Option<&Project>) -> Vec<PathBuf> {
        let own = Some(folder).filter(|folder| !self.projects.is_too_broad(folder));
        let others = project.iter().flat_map(|project| project.folders()).filter(|other| *other != folder);
        own.into_iter().chain(others).map(PathBuf::from).collect()
    }

    pub(super) fn folders_of(&self, tab: &Tab) -> Vec<PathBuf> {
        self.folders_at(&tab.folder, tab.project.map(|project| self.projects.get(project)))
    }

    /// Where a tab in this folder would work.
    pub(in crate::workspace) fn place_at(&self, folder: &Path) -> Place {
        let project = self.projects.holding(folder).map(|id| self.projects.get(id));
        self.place_in(self.projects.root_of(folder), self.folders_at(folder, project))
    }

    pub(in crate::workspace) fn place_of(&self, tab: &Tab) -> Place {
        let (conversation, program) = (tab.conversation(), self.host.users_program(tab));
        let (agent, mode) = (conversation.map(Conversation::agent), conversation.map(Conversation::mode));
        Place {
            about: json!({ "tab": tab.id, "title": tab.title, "folder": tab.folder, "agent": agent, "mode": mode }),
            env: program.env.into_iter().filter_map(|(name, value)| Some((name, value?))).collect(),
            ..self.place_in(self.projects.root_of(&tab.folder), self.folders_of(tab))
        }
    }

    fn place_in(&self, root: &Path, folders: Vec<PathBuf>) -> Place {
        Place {
            paths: self.host.paths.clone(),
            root: root.into(),
            folders,
            agents_settings: crate::agents::SETTINGS_NAMES,
            vendors_files: crate::agents::PROJECT_FILES,
            about: json!({}),
            env: Vec::new(),
        }
    }

    pub(in crate::workspace) fn site(&self, tab: &Tab) -> Site {
        Site { place: self.place_of(tab), tab: tab.id, checkpoints: self.checkpoints.clone() }
    }

    /// Off the lane, which a hook of the last turn may still hold.
    pub(super) fn survey(&mut self, id: TabId) {
        let Some(place) = self.tabs.get(id).map(|tab| self.place_of(tab)) else { return };
        let survey = move || {
            let mut survey = place.survey();
            survey.problems.iter_mut().for_each(|problem| *problem = place.shortened(problem));
            survey
        };
        self.workers.run(None, survey, move |workspace, survey| {
            let failed = || Survey { problems: vec![UNSURVEYED.into()], ..Survey::default() };
            workspace.converse(id, |conversation| conversation.surveyed(survey.unwrap_or_else(failed)))
        });
    }

    /// For when rules or trust have changed.
    pub(in crate::workspace) fn judge_cards_again(&mut self) {
        let has_card = |tab: &&Tab| tab.conversation().is_some_and(|open| open.shown_card().is_some());
        for id in self.tabs.iter().filter(has_card).map(Tab::id).collect::<Vec<_>>() {
            self.inform(id, Conversation::reconsider);
        }
    }

    pub(super) fn see_to(&mut self, id: TabId, duty: Duty) {
        match duty {
            Duty::Judge { ask, asking } => self.in_lane(
                id,
                move |Site { place, .. }| place.rule_on(&asking).worded(|words| place.shortened(words)),
                move |conversation, ruling| conversation.judged(ask, ruling),
            ),
            Duty::Guard { ask, label, extent } => self.in_lane(
                id,
                move |site| unkept(site.timeline().before(ask, &label, &extent)),
                move |conversation, trouble| conversation.guarded(ask, trouble.flatten()),
            ),
            Duty::FollowUp { ask, footprint, output, failed } => {
                let follow_up = move |site: &Site| {
                    let timeline = site.timeline();
                    let mut trouble = footprint.extent.as_ref().and_then(|_| unkept(timeline.after(ask)));
                    let mut failures = Vec::new();
                    if footprint.is_watched() {
                        let opened = timeline.before(HOOKS_WINDOW, "PostToolUse hooks", &Extent::Anything);
                        failures = site.place.follow_up(&footprint, output.as_deref(), failed);
                        trouble = trouble.or(unkept(opened.and(timeline.after(HOOKS_WINDOW))));
                    }
                    (failures, trouble)
                };
                self.in_lane(id, follow_up, |open, outcome| {
                    let (failures, trouble) = outcome.unwrap_or_default();
                    open.warn(trouble);
                    open.hooks_failed(failures);
                });
            }
            Duty::BeginTurn => {
                let message = self.conversation(id).map(|open| open.transcript().question());
                let label = text::one_line(message.unwrap_or_default(), 100);
                self.in_lane(
                    id,
                    move |site| unkept(site.timeline().turn_begins(&label)),
                    |open, trouble| open.warn(trouble.flatten()),
                );
            }
            Duty::EndTurn { turn, stop } => {
                let conclude = move |site: &Site| {
                    let timeline = site.timeline();
                    let mut opened = Ok(());
                    let open_window =
                        || opened = timeline.before(HOOKS_WINDOW, "Stop hooks", &Extent::Anything);
                    let failures =
                        stop.map(|(outcome, reply)| site.place.conclude(outcome, &reply, open_window));
                    (failures.unwrap_or_default(), unkept(opened.and(timeline.turn_ends())))
                };
                self.in_lane(id, conclude, move |open, outcome| {
                    let (failures, trouble) = outcome.unwrap_or_default();
                    open.warn(trouble);
                    open.concluded(turn, failures);
                });
            }
            Duty::AllowAlways(rules) => self.amend(id, move |place| {
                policy::allow_always(&rules, &place.repository(), &place.paths)
                    .map_err(|why| format!("The rule was not saved, so this is allowed only once: {why}"))
            }),
            Duty::Trust(claims) => self
                .amend(id, move |place| Trust::extend(&place.paths, &place.repository(), &claims, || Ok(()))),
        }
    }

    /// Changes the policy itself, which may settle any tab's cards.
    fn amend(&mut self, id: TabId, change: impl FnOnce(&Place) -> Result<(), String> + Send + 'static) {
        let Some(place) = self.tabs.get(id).map(|tab| self.place_of(tab)) else { return };
        self.workers.run(
            Some(id),
            move || change(&place),
            move |workspace, changed| {
                workspace.inform(id, |conversation| {
                    conversation.warn(changed.and_then(Result::err));
                    conversation.reconsider();
                });
                workspace.judge_cards_again();
            },
        );
    }

    fn in_lane<T: Send + 'static>(
        &mut self,
        id: TabId,
        work: impl FnOnce(&Site) -> T + Send + 'static,
        then: impl FnOnce(&mut Conversation, Option<T>) + Send + 'static,
    ) {
        let Some(site) = self.tabs.get(id).map(|tab| self.site(tab)) else { return };
        self.workers.run(
            Some(id),
            move || work(&site),
            move |workspace, result| workspace.inform(id, |conversation| then(conversation, result)),
        );
    }
}

fn unkept<T>(checkpoint: anyhow::Result<T>) -> Option<String> {
    checkpoint.err().map(|error| format!("/rewind may not undo all of this: {error:#}"))
}
