//! Keeping an agent in step with memory, MCP servers and trust, which are read again before each turn.

use serde::{Deserialize, Serialize};

use super::{Conversation, Duty, Effect};
use crate::model::{CardKind, Detail, Question};
use crate::policy::{Claim, Survey};

#[derive(Debug, Default)]
pub(super) enum Surveying {
    /// It is made once a turn or a process is due.
    #[default]
    Stale,
    Wanted,
    Asked,
    /// Asked for the user's eyes alone. By the time that an agent starts, it may be out of date.
    Glancing,
    Fresh(Box<Survey>),
}

/// Asks for trust in a repository. The agent works on meanwhile, without what is asked for.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct TrustCard {
    pub id: u64,
    pub question: Question,
    claims: Vec<Claim>,
    pub is_answered: bool,
}

impl Conversation {
    pub(in crate::workspace) fn survey(&self) -> Option<&Survey> {
        if let Surveying::Fresh(survey) = &self.surveying { Some(survey) } else { None }
    }

    pub(super) fn outdate_survey(&mut self) {
        if self.survey().is_some() {
            self.surveying = Surveying::Stale;
        }
    }

    /// Says whether one is due, and then awaits it.
    pub(in crate::workspace) fn ask_for_survey(&mut self) -> bool {
        let is_awaited = self.woken || !self.queue.is_empty();
        self.surveying = match self.surveying {
            Surveying::Stale if is_awaited && self.turn.is_none() => Surveying::Asked,
            Surveying::Wanted if is_awaited || self.process.is_some() => Surveying::Asked,
            Surveying::Wanted => Surveying::Glancing,
            _ => return false,
        };
        true
    }

    /// For when rules or trust have changed.
    pub(in crate::workspace) fn reconsider(&mut self) {
        self.judge_again();
        if self.trust_card.is_some() {
            self.surveying = Surveying::Wanted;
        }
    }

    pub(in crate::workspace) fn surveyed(&mut self, survey: Survey) {
        self.warn(survey.problems.iter().cloned());
        self.ask_for_trust(&survey.untrusted);
        if let Some(process) = &mut self.process {
            process.outdated |= process.launch_print != survey.launch_print();
            // Starting it again would end what it has running, which notes are not worth.
            if std::mem::replace(&mut process.memory_print, survey.memory_print()) != process.memory_print {
                let notes = if survey.memory.is_empty() { "There are none now." } else { &survey.memory };
                self.brief(&format!("The user's notes have changed. {notes}"));
            }
        }
        self.surveying = match self.surveying {
            Surveying::Glancing => Surveying::Stale,
            _ => Surveying::Fresh(survey.into()),
        };
    }

    fn ask_for_trust(&mut self, claims: &[Claim]) {
        if self.trust_card.as_ref().map_or(&[][..], |card| &card.claims) == claims {
            return;
        }
        let list: Vec<_> = claims.iter().map(|claim| format!("• {}", claim.words)).collect();
        let detail = Detail::Plain(format!(
            "These would run as you. The tab works without them until you trust them.\n{}",
            list.join("\n")
        ));
        let question = Question { kind: CardKind::Trust, ..Question::new("Trust this repository?", detail) };
        self.asks_ever += 1;
        self.trust_card = (!claims.is_empty()).then(|| TrustCard {
            id: self.asks_ever,
            question,
            claims: claims.into(),
            is_answered: false,
        });
        self.effects.push(Effect::Changed);
    }

    /// What was shown is trusted, and not what the files may hold by now.
    pub(super) fn decide_trust(&mut self, id: u64, is_trusted: bool) {
        let Some(card) = self.trust_card.as_mut().filter(|card| card.id == id) else { return };
        card.is_answered = true;
        self.effects.extend(is_trusted.then(|| Effect::Policy(Duty::Trust(card.claims.clone()))));
    }
}
