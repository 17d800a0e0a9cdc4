//! The session's model, effort and mode: what the agent offers, and bringing it to what is wanted.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::complaint;
use crate::agents::wire::{list, string};
use crate::agents::{Output, Update};
use crate::model::{Event, Mode, ModelOffer};

const SET_OPTION: &str = "session/set_config_option";

/// In the order in which they are set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Setting {
    Model,
    Effort,
    Mode,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Tuning {
    model: Option<String>,
    effort: Option<String>,
    wants_plan: bool,
    due: BTreeSet<Setting>,
    is_waiting: bool,
    /// The ids of the agent's config options for these.
    model_option: Option<String>,
    effort_option: Option<String>,
    modes: Vec<String>,
    is_planning: bool,
}

impl Tuning {
    /// ACP has no way back to an agent's default.
    pub fn can_reach(&self, model: &Option<String>, effort: &Option<String>) -> bool {
        (model.is_some() || self.model.is_none()) && (effort.is_some() || self.effort.is_none())
    }

    pub fn want_model(&mut self, model: Option<String>, effort: Option<String>) {
        (self.model, self.effort) = (model, effort);
        self.due.extend([Setting::Model, Setting::Effort]);
    }

    /// Our gate decides in every mode. The agent only needs to know when it is planning.
    pub fn want_mode(&mut self, mode: Mode) {
        self.wants_plan = mode == Mode::Plan;
        self.due.insert(Setting::Mode);
    }

    pub fn is_settled(&self) -> bool {
        self.due.is_empty() && !self.is_waiting
    }

    pub fn next_call(&mut self, out: &mut Output) -> Option<(Setting, &'static str, Value)> {
        while !self.is_waiting {
            let setting = self.due.pop_first()?;
            if let Some((method, params)) = self.call(setting, out) {
                self.is_waiting = true;
                return Some((setting, method, params));
            }
        }
        None
    }

    fn call(&mut self, setting: Setting, out: &mut Output) -> Option<(&'static str, Value)> {
        let set = |option: &str, value: &str| (SET_OPTION, json!({ "configId": option, "value": value }));
        match setting {
            Setting::Model => self.model.as_deref().map(|model| match &self.model_option {
                Some(option) => set(option, model),
                None => ("session/set_model", json!({ "modelId": model })),
            }),
            Setting::Effort => {
                let effort = self.effort.as_deref()?;
                if self.effort_option.is_none() {
                    out.event(Event::info("This model has no efforts to choose from."));
                }
                Some(set(self.effort_option.as_deref()?, effort))
            }
            Setting::Mode if self.wants_plan == self.is_planning => None,
            Setting::Mode => {
                let mode = self.modes.iter().find(|mode| is_plan(mode) == self.wants_plan)?;
                self.is_planning = self.wants_plan;
                Some(("session/set_mode", json!({ "modeId": mode })))
            }
        }
    }

    pub fn replied(&mut self, setting: Setting, result: Result<Value, Value>, out: &mut Output) {
        match (setting, result) {
            // Still waiting, so that no prompt goes to a model that was not asked for.
            (Setting::Model, Err(error)) => {
                let cause = complaint(&error);
                return out.give_up(format!("The model was refused: {cause}\n/model chooses another."));
            }
            (_, Err(error)) => {
                out.event(Event::error(format!("A setting was refused: {}", complaint(&error))))
            }
            (_, Ok(result)) => self.learn(&result, out),
        }
        self.is_waiting = false;
    }

    /// Takes any message that describes the session: in config options, or the older `models` and `modes`.
    pub fn learn(&mut self, state: &Value, out: &mut Output) {
        let option = |category: &str| {
            list(&state["configOptions"]).iter().find(|option| option["category"] == category)
        };
        let id = |option: &Value| string(&option["id"]).to_owned();
        let (model, effort) = (option("model"), option("thought_level"));
        if state["configOptions"].is_array() {
            (self.model_option, self.effort_option) = (model.map(id), effort.map(id));
        }
        let efforts = Menu::of_option(effort).ids();
        let older = || Menu::of_list(&state["models"], "availableModels", "modelId", "currentModelId");
        model.map_or_else(older, |_| Menu::of_option(model)).offer_models(&efforts, out);

        let older = || Menu::of_list(&state["modes"], "availableModes", "id", "currentModeId");
        let modes = option("mode").map_or_else(older, |mode| Menu::of_option(Some(mode)));
        if !modes.entries.is_empty() {
            self.modes = modes.ids();
        }
        if let Some(current) = modes.current.or(state["currentModeId"].as_str()) {
            self.is_planning = is_plan(current);
        }
    }
}

/// Some agents name their modes by URL.
fn is_plan(mode: &str) -> bool {
    mode.rsplit('#').next() == Some("plan")
}

#[derive(Default)]
struct Menu<'a> {
    /// Each with its id.
    entries: Vec<(&'a str, &'a Value)>,
    current: Option<&'a str>,
}

impl<'a> Menu<'a> {
    fn of_option(option: Option<&'a Value>) -> Self {
        let Some(option) = option else { return Self::default() };
        let ungrouped =
            |entry: &'a Value| entry["options"].as_array().map_or(std::slice::from_ref(entry), Vec::as_slice);
        let entries = list(&option["options"]).iter().flat_map(ungrouped);
        Self {
            entries: entries.map(|entry| (string(&entry["value"]), entry)).collect(),
            current: option["currentValue"].as_str(),
        }
    }

    fn of_list(state: &'a Value, entries: &str, id: &str, current: &str) -> Self {
        Self {
            entries: list(&state[entries]).iter().map(|entry| (string(&entry[id]), entry)).collect(),
            current: state[current].as_str(),
        }
    }

    fn ids(&self) -> Vec<String> {
        self.entries.iter().map(|&(id, _)| id.into()).collect()
    }

    /// An agent tells the `efforts` of its current model only.
    fn offer_models(&self, efforts: &[String], out: &mut Output) {
        let offer = |&(id, entry): &(&str, &Value)| ModelOffer {
            id: id.into(),
            label: entry["name"].as_str().unwrap_or(id).into(),
            note: string(&entry["description"]).into(),
            efforts: if self.current == Some(id) { efforts.into() } else { Vec::new() },
        };
        if !self.entries.is_empty() {
            out.update(Update::Models(self.entries.iter().map(offer).collect()));
        }
        if let Some(model) = self.current {
            out.update(Update::Model(model.into()));
        }
    }
}
