//! From a message in the queue to the end of its turn.

use std::collections::VecDeque;
use std::time::{Duration, SystemTime};

use super::asks::Origin;
use super::process::Process;
use super::{Alarm, Conversation, Duty, Effect, Message, Settlement, Turn};
use crate::agents::{Author, Image, Op};
use crate::model::slash::{self, Slash};
use crate::model::{Event, Outcome, Sender, text};

/// How long an agent gets to stop by itself before its process is ended.
const TIME_TO_STOP: Duration = Duration::from_secs(5);

impl Conversation {
    pub(in crate::workspace) fn enqueue(&mut self, message: Message) {
        self.taken += 1;
        self.hear_from(&message.from);
        self.outdate_survey();
        self.queue.push_back(Message { number: self.taken, ..message });
    }

    /// Hands the message to the running turn, ahead of the queue. With none running, it queues.
    pub(in crate::workspace) fn steer(&mut self, message: Message) {
        self.enqueue(message);
        if let Some(message) =
            self.queue.pop_back_if(|_| self.turn.as_ref().is_some_and(|turn| !turn.stopping))
        {
            self.turn.iter_mut().for_each(|turn| turn.unheard = None);
            self.record(Event::info("Steering the running turn:"));
            self.deliver(message);
        }
    }

    /// Says whether the message was still in the queue.
    pub(in crate::workspace) fn withdraw(&mut self, number: u64) -> bool {
        let at = self.queue.iter().position(|message| message.number == number);
        let was_queued = at.and_then(|at| self.queue.remove(at)).is_some();
        if was_queued && !self.is_busy() {
            self.settle_unanswered();
        }
        was_queued
    }

    /// For messages that leave the queue with no turn to end, so that nobody takes an earlier reply for theirs.
    fn settle_unanswered(&mut self) {
        self.outcome = Some(Outcome::Stopped);
        self.settle_closing(u64::MAX);
        let settlement = Settlement { answered: self.taken, outcome: Outcome::Stopped, reply: String::new() };
        self.effects.push(Effect::Settled(settlement));
    }

    /// Says whether one was due.
    pub(in crate::workspace) fn start_next_turn(&mut self) -> bool {
        self.process.is_some() && self.survey().is_some() && self.closing.is_empty() && self.start_turn()
    }

    pub(super) fn start_turn(&mut self) -> bool {
        let Some(message) = self.queue.pop_front_if(|_| self.turn.is_none()) else { return false };
        self.begin_turn();
        if let Some(turn) =
            self.turn.as_mut().filter(|_| self.process.as_ref().is_some_and(Process::has_spoken))
        {
            turn.unheard = Some(message.clone()).filter(|message| !message.is_repeat);
        }
        self.deliver(message);
        true
    }

    pub(super) fn begin_turn(&mut self) {
        self.show_proof();
        self.turns += 1;
        self.outdate_survey();
        self.request(Duty::BeginTurn);
        self.turn = Some(Turn {
            began: SystemTime::now(),
            stopping: false,
            loading: VecDeque::new(),
            briefing: Vec::new(),
            unheard: None,
        });
    }

    fn deliver(&mut self, message: Message) {
        if !message.is_repeat {
            self.record(Event::Message { from: message.from.clone(), text: message.text.clone() });
            let names: Vec<_> = message.mentions.iter().map(|path| path.to_string_lossy()).collect();
            (!names.is_empty()).then(|| self.record(Event::info(format!("Attached {}", names.join(", ")))));
        }
        let Some(turn) = &mut self.turn else { return };
        turn.loading.push_back(message);
        if turn.loading.len() == 1 {
            self.load_next();
        }
    }

    pub(super) fn load_next(&mut self) {
        match self.turn.as_ref().and_then(|turn| turn.loading.front()) {
            Some(next) if next.mentions.is_empty() => self.loaded(next.number, Vec::new(), Vec::new()),
            Some(next) => {
                self.effects.push(Effect::Load { message: next.number, mentions: next.mentions.clone() })
            }
            None => {}
        }
    }

    /// Sends a message, now that the `files` and `images` that it mentions have been read.
    pub(in crate::workspace) fn loaded(&mut self, number: u64, files: Vec<String>, images: Vec<Image>) {
        let due =
            self.turn.as_mut().and_then(|turn| turn.loading.pop_front_if(|message| message.number == number));
        let Some(Message { from, text, preface, expansion, is_typed, .. }) = due else { return };
        let op = match (&from, slash::parse(&text)) {
            (Sender::User, Some((Slash::Compact, advice))) => Op::Compact { advice: advice.into() },
            // Anything in front of a slash command would make plain words of it.
            (Sender::User, _) if expansion.is_none() && slash::split(&text).is_some() => {
                Op::Prompt { text, images, author: Author::User }
            }
            _ => {
                let is_all_theirs = is_typed
                    && preface.is_none()
                    && expansion.is_none()
                    && self.briefing.is_empty()
                    && files.is_empty()
                    && images.is_empty();
                let briefing = std::mem::take(&mut self.briefing);
                let parts: Vec<_> = preface
                    .into_iter()
                    .chain(briefing.clone())
                    .chain([expansion.unwrap_or(text)])
                    .chain(files)
                    .collect();
                if let Some(turn) = &mut self.turn {
                    turn.briefing.extend(briefing);
                }
                Op::Prompt {
                    text: parts.join("\n"),
                    images,
                    author: if is_all_theirs { Author::User } else { Author::Other },
                }
            }
        };
        self.perform(op);
        self.load_next();
    }

    /// Stops the turn. What was queued behind it is not sent, but stays in the transcript.
    pub(in crate::workspace) fn stop(&mut self) {
        self.settle_closing(u64::MAX);
        self.note_stop();
        self.set_queue_aside();
        self.asks.retain(|ask| ask.origin != Origin::Request);
        let Some(turn) = self.turn.as_mut().filter(|turn| !turn.stopping) else { return };
        turn.stopping = true;
        turn.loading.clear();
        self.await_stop();
        self.perform(Op::Interrupt);
        self.refuse_all("The user stopped the turn.");
    }

    fn note_stop(&mut self) {
        if self.is_busy() && !self.is_stopping() {
            self.stopped_at = Some(SystemTime::now());
        }
    }

    pub(super) fn await_stop(&mut self) {
        self.effects.push(Effect::Alarm(Alarm::StopOverdue { turn: self.turns }, TIME_TO_STOP));
    }

    fn set_queue_aside(&mut self) {
        if self.turn.is_none() && !self.queue.is_empty() {
            self.settle_unanswered();
        }
        for Message { from, text, .. } in std::mem::take(&mut self.queue) {
            if from == crate::model::Sender::Watch {
                self.unsent_news.truncate(super::REMEMBERED_NEWS - 1);
                self.unsent_news.push_front(text.clone());
            }
            self.record(Event::Unsent { from, text });
        }
    }

    pub(in crate::workspace) fn has_set_aside(&self, news: &String) -> bool {
        self.unsent_news.contains(news)
    }

    /// Ends the agent and whatever it was doing. The conversation can be resumed.
    pub(in crate::workspace) fn halt(&mut self) {
        self.note_stop();
        self.set_queue_aside();
        self.woken = false;
        self.drop_process(Outcome::Stopped);
        self.settle_closing(u64::MAX);
        self.surveying = Default::default();
    }

    /// For an agent that was dead before its message came: the next one gets it.
    pub(super) fn requeue_unheard(&mut self) {
        let Some(turn) = self.turn.take_if(|turn| turn.unheard.is_some() && !turn.stopping) else { return };
        self.briefing.splice(..0, turn.briefing);
        turn.unheard
            .into_iter()
            .for_each(|message| self.queue.push_front(Message { is_repeat: true, ..message }));
    }

    pub(super) fn end_turn(&mut self, outcome: Outcome) {
        let elapsed = self.elapsed().unwrap_or_default().as_secs();
        let Some(turn) = self.turn.take() else { return };
        let outcome = if turn.stopping { Outcome::Stopped } else { outcome };
        if outcome == Outcome::Stopped && !turn.stopping {
            self.stopped_at = Some(SystemTime::now());
        }
        self.asks.retain(|ask| ask.origin == Origin::Request);
        if let Some(process) = &mut self.process {
            process.dialog = false;
        }
        // An agent that never got as far as answering may not have kept what it was told.
        if outcome != Outcome::Done && !self.transcript.has_response() {
            self.briefing.splice(..0, turn.briefing);
        }
        if outcome == Outcome::Failed {
            let cause = self.transcript.answer().to_lowercase();
            let is_limited =
                ["429", "rate limit", "usage limit", "quota"].iter().any(|sign| cause.contains(sign));
            let advice = if is_limited { " `/handoff` carries on with another agent." } else { "" };
            self.record(Event::info(format!("Failed after {}.{advice}", text::duration(elapsed))));
        }
        self.record(Event::TurnEnded { outcome });
        (self.outcome, self.unread) = (Some(outcome), outcome != Outcome::Stopped);
        let answered = self.queue.front().map_or(self.taken, |next| next.number - 1);
        self.conclude(Settlement { answered, outcome, reply: self.transcript.answer().into() });
    }
}
