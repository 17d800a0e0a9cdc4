//! What the policy is to do around a conversation's actions and turns.

use serde::{Deserialize, Serialize};

use super::{Conversation, Effect, Settlement};
use crate::model::{Event, Notice, NoticeKind, Outcome, ToolState};
use crate::policy::checkpoints::Extent;
use crate::policy::{Asking, Claim, Footprint};

/// These are done in order, so an action's hooks have run before the next is judged.
#[derive(Debug, PartialEq)]
pub(in crate::workspace) enum Duty {
    /// For [`Conversation::judged`].
    Judge {
        ask: u64,
        asking: Asking,
    },
    /// A checkpoint, for [`Conversation::guarded`].
    Guard {
        ask: u64,
        label: String,
        extent: Extent,
    },
    FollowUp {
        ask: u64,
        footprint: Footprint,
        output: Option<String>,
        failed: bool,
    },
    BeginTurn,
    /// For [`Conversation::concluded`]. `stop` is what Stop hooks are told, if they are due.
    EndTurn {
        turn: u64,
        stop: Option<(Outcome, String)>,
    },
    AllowAlways(Vec<String>),
    Trust(Vec<Claim>),
}

/// An action that has been let through, and whose end has not been seen.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Underway {
    pub ask: u64,
    pub call: String,
    pub footprint: Footprint,
}

impl Conversation {
    pub(super) fn request(&mut self, duty: Duty) {
        self.effects.push(Effect::Policy(duty));
    }

    pub(super) fn call_ended(&mut self, call: &str, state: ToolState, output: &str) {
        for Underway { ask, footprint, .. } in self.underway.extract_if(.., |each| each.call == call) {
            let output = footprint.is_watched().then(|| output.into());
            let duty = Duty::FollowUp {
                ask,
                footprint,
                output,
                failed: matches!(state, ToolState::Failed | ToolState::Cut),
            };
            self.effects.push(Effect::Policy(duty));
        }
    }

    pub(in crate::workspace) fn hooks_failed(&mut self, failures: Vec<String>) {
        for failure in failures {
            self.brief(&failure);
            self.record(Event::warning(failure));
        }
    }

    /// A turn that went well is settled only once its hooks have run, since they may still change its work.
    pub(super) fn conclude(&mut self, settlement: Settlement) {
        let is_done = settlement.outcome == Outcome::Done;
        for Underway { ask, footprint, .. } in std::mem::take(&mut self.underway) {
            self.request(Duty::FollowUp { ask, footprint, output: None, failed: !is_done });
        }
        let stop =
            (settlement.outcome != Outcome::Stopped).then(|| (settlement.outcome, settlement.reply.clone()));
        self.request(Duty::EndTurn { turn: self.turns, stop });
        self.closing.push_back((self.turns, settlement));
        if !is_done {
            self.settle_closing(u64::MAX);
        }
    }

    pub(in crate::workspace) fn concluded(&mut self, turn: u64, failures: Vec<String>) {
        self.hooks_failed(failures);
        self.settle_closing(turn);
    }

    pub(super) fn settle_closing(&mut self, last_turn: u64) {
        while let Some((_, settlement)) = self.closing.pop_front_if(|(turn, _)| *turn <= last_turn) {
            match settlement.outcome {
                Outcome::Done => self.announce(NoticeKind::Done, &Notice::gist_of_reply(&settlement.reply)),
                Outcome::Failed => self.announce(NoticeKind::Failed, &settlement.reply),
                Outcome::Stopped => {}
            }
            self.effects.push(Effect::Settled(settlement));
        }
    }
}
