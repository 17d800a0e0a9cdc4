//! What a conversation makes of each thing that its driver tells it.

use super::{Conversation, Effect, Offer};
use crate::agents::Update;
use crate::model::{Event, Outcome, Usage, text};

impl Conversation {
    pub(super) fn update(&mut self, update: Update) {
        if !matches!(update, Update::Event(_)) {
            self.effects.push(Effect::Changed);
        }
        match update {
            Update::Event(Event::Cleared) => {
                self.record(Event::Cleared);
                (self.resume, self.usage) = (None, Usage::default());
            }
            Update::Event(event) => {
                match &event {
                    Event::ToolEnded { id, state, output } => self.call_ended(id, *state, output),
                    Event::Message { from, .. } => self.hear_from(from),
                    _ => {}
                }
                self.record(event);
            }
            Update::Began if self.turn.is_none() => self.begin_turn(),
            Update::Began => {}
            // A message that is still being loaded belongs to this turn too.
            Update::Ended(_) if self.turn.as_ref().is_some_and(|turn| !turn.loading.is_empty()) => {}
            Update::Ended(outcome) => self.end_turn(outcome),
            Update::Ask { id, call, action, insists } => self.agent_asks(id, call, action, insists),
            Update::Question { id, queries } => self.agent_wonders(id, queries),
            Update::Withdrawn(id) => self.asks.retain(|ask| !ask.is_agents(&id)),
            Update::Retrying(cause) => {
                let elapsed = text::duration(self.elapsed().unwrap_or_default().as_secs());
                self.record(Event::info(format!(
                    "{} ({elapsed} into the turn)",
                    text::one_line(&cause, 300)
                )));
            }
            // It becomes an argument of the next launch, so it must not look like an option.
            Update::Resumable(id) => {
                self.resume = Some(id).filter(|id| !id.starts_with('-')).or(self.resume.take())
            }
            Update::Plan(steps) => self.effects.push(Effect::Plan(steps)),
            Update::Model(model) => self.running_model = Some(model),
            Update::Models(models) => self.effects.push(Effect::Offer(Offer::Models(models))),
            Update::Commands(commands) => self.effects.push(Effect::Offer(Offer::Commands(commands))),
            Update::Meters(meters) => self.effects.push(Effect::Offer(Offer::Meters(meters))),
            Update::Context { tokens } => self.usage.context_tokens = Some(tokens),
            Update::ContextWindow { tokens } => self.usage.context_window = Some(tokens),
            Update::Tokens { input, output } => {
                let Usage { input_tokens, output_tokens, .. } = &mut self.usage;
                *input_tokens = Some(input.saturating_add(input_tokens.unwrap_or(0)));
                *output_tokens = Some(output.saturating_add(output_tokens.unwrap_or(0)));
            }
            Update::Cost { usd } => {
                let before = std::mem::replace(&mut self.reported_cost, usd);
                *self.usage.cost_usd.get_or_insert(0.0) += if usd < before { usd } else { usd - before };
            }
            Update::Dialog(open) => {
                if let Some(process) = &mut self.process {
                    process.dialog = open;
                }
            }
            Update::Background(tasks) => {
                if let Some(process) = &mut self.process {
                    process.background.clone_from(&tasks);
                }
            }
            Update::Outdated => {
                if let Some(process) = &mut self.process {
                    process.outdated = true;
                }
            }
            Update::Spent => self.drop_process(Outcome::Failed),
            // The session's id stays, since the cause may pass.
            Update::Unresumable(cause) => {
                let (agent, name) = (self.agent_label(), self.agent());
                self.record(Event::error(format!(
                    "{agent} cannot resume this conversation: {cause}\n\
                     Send `/handoff {name}` to go on in a new session, which is told what was said."
                )));
                self.drop_process(Outcome::Failed)
            }
        }
    }
}
