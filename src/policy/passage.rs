//! An action's way through the policy: the gate and its hooks, then a checkpoint, and hooks again afterwards.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::checkpoints::Extent;
use super::hooks::{self, Moment};
use super::steps::Step;
use super::{Gate, Place, Verdict, card};
use crate::model::{Action, Mode, Outcome};

#[derive(Debug, PartialEq)]
pub struct Asking {
    pub action: Action,
    pub mode: Mode,
    /// The agent wants a person's word, even for what is free.
    pub insists: bool,
    /// Its PreToolUse hooks have not run yet.
    pub is_new: bool,
}

pub struct Ruling {
    pub verdict: Verdict,
    /// The action and the reason for its verdict, for the user.
    pub account: String,
    /// What is to be done around it, if anything.
    pub footprint: Option<Footprint>,
    /// What is wrong with the settings files.
    pub problems: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Footprint {
    pub label: String,
    /// What it may change.
    pub extent: Option<Extent>,
    /// Its types and what hooks are told of it, if a PostToolUse hook waits for it.
    watched: Option<(Vec<String>, Value)>,
}

impl Place {
    pub fn rule_on(&self, Asking { action, mode, insists, is_new }: &Asking) -> Ruling {
        let gate = Gate::at(self);
        let steps = Step::all_in(action, self.paths.user_home());
        let (mut verdict, mut why) = gate.judge(action, &steps, *mode, *insists);
        let (types, hooks) = (types(action, &steps), &gate.book.hooks);
        let is_watched = |moment| hooks.iter().any(|hook| hook.wants(moment, &types).is_some());
        if *is_new
            && is_watched(Moment::Before)
            && !matches!(verdict, Verdict::Deny(_))
            && let Some(failure) =
                hooks::failures(hooks, Moment::Before, &types, self.facts(action), self).next()
        {
            (verdict, why) =
                (Verdict::Deny(format!("This was blocked. {failure}")), format!("blocked. {failure}"));
        }
        let watched = is_watched(Moment::After).then(|| (types.clone(), self.facts(action)));
        let (label, extent) = (card::label(action, &gate.scope), extent(&steps));
        Ruling {
            verdict,
            account: if steps.is_empty() { String::new() } else { format!("{label}\n{why}") },
            footprint: (extent.is_some() || watched.is_some()).then_some(Footprint {
                label,
                extent,
                watched,
            }),
            problems: gate.book.all_problems(),
        }
    }

    /// Runs the PostToolUse hooks, and returns their failures. `output` is `None` if its end was never seen.
    pub fn follow_up(&self, footprint: &Footprint, output: Option<&str>, failed: bool) -> Vec<String> {
        let Some((types, mut facts)) = footprint.watched.clone() else { return Vec::new() };
        (facts["output"], facts["failed"]) = (json!(output), json!(failed));
        hooks::failures(&self.rulebook().hooks, Moment::After, &types, facts, self).collect()
    }

    /// Runs the Stop hooks, and returns their failures.
    pub fn conclude(&self, outcome: Outcome, reply: &str, before: impl FnOnce()) -> Vec<String> {
        let (hooks, any) = (self.rulebook().hooks, [String::new()]);
        hooks.iter().any(|hook| hook.wants(Moment::Stop, &any).is_some()).then(before);
        let mut facts = self.about.clone();
        (facts["outcome"], facts["reply"]) = (json!(outcome), json!(reply));
        hooks::failures(&hooks, Moment::Stop, &any, facts, self).collect()
    }

    fn facts(&self, action: &Action) -> Value {
        let mut facts = self.about.clone();
        facts["input"] = match action {
            Action::Other { name, input } => {
                json!({ "name": name, "arguments": serde_json::from_str(input).unwrap_or_else(|_| json!(input)) })
            }
            _ => json!(action),
        };
        facts["input"].as_object_mut().map(|input| input.remove("type"));
        facts
    }
}

impl Ruling {
    pub fn worded(mut self, reword: impl Fn(&str) -> String) -> Self {
        let remark =
            if let Verdict::Ask(question) = &mut self.verdict { Some(&mut question.remark) } else { None };
        self.problems
            .iter_mut()
            .chain([&mut self.account])
            .chain(remark)
            .for_each(|words| *words = reword(words));
        self
    }
}

impl Footprint {
    pub fn is_watched(&self) -> bool {
        self.watched.is_some()
    }
}

/// A command is only a command to hooks, whatever it redirects.
fn types(action: &Action, steps: &[Step<'_>]) -> Vec<String> {
    let is_own = |step: &&Step<'_>| !matches!((action, step), (Action::RunCommand { .. }, Step::File(_)));
    let mut types: Vec<_> =
        steps.iter().filter(is_own).filter_map(Step::action_type).map(String::from).collect();
    types.dedup();
    types
}

fn extent(steps: &[Step<'_>]) -> Option<Extent> {
    let is_open_ended = |step: &Step<'_>| match step {
        Step::Command(command, _) => !command.harmless,
        Step::Tool(_) | Step::UnknownEdit => true,
        Step::File(_) | Step::Fetch(_) | Step::LeavePlan => false,
    };
    let changed = steps.iter().flat_map(Step::files).filter(|file| file.is_change());
    let files: Vec<_> = changed.filter_map(|file| file.real.clone()).collect();
    match (steps.iter().any(is_open_ended), files.is_empty()) {
        (true, true) => Some(Extent::Anything),
        (true, false) => Some(Extent::AnythingAnd(files)),
        (false, true) => None,
        (false, false) => Some(Extent::Files(files)),
    }
}
