//! Types our prompts into an agent's own interface, which the user types into as well. It holds them
//! until the interface listens, keeps them clear of the user's draft, and tells whose a prompt was.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Output, Sign, Update};
use crate::model::{Event, Outcome, Sender, text};

/// In kitty's form, so that it cannot be taken for the start of the keys that follow.
pub(super) const ESCAPE: &str = "\x1b[27u";
const PASTE_START: &str = "\x1b[200~";
const PASTE_END: &str = "\x1b[201~";
/// How long the user's keys must rest before we type. By then a [`Sign::Drawn`] has shown what they did.
const LULL: Duration = Duration::from_millis(800);
/// How long an idle agent may take to confirm a prompt, or stay silent without asking for pastes.
const RECEIPT: Duration = Duration::from_secs(20);
/// The same for a slash command, which an interface may well deal with by itself.
const COMMAND_RECEIPT: Duration = Duration::from_secs(3);
const REFUSES_PASTES: &str = "The message was not typed: the agent has not asked for bracketed paste, and could take text \
    for keys. If it only reads plain lines, give it `protocol = \"lines\"` in config.toml.";

/// Text as a paste, which cannot end itself early or press a key.
pub(super) fn pasted(text: &str) -> String {
    format!("{PASTE_START}{}{PASTE_END}", text::printable(text))
}

/// What is done about a draft that the user has in the agent's box.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) enum Courtesy {
    /// Our prompt waits until the draft has been sent or erased.
    #[default]
    Wait,
    /// These keys put the draft aside and bring it back. They must do no harm to an empty box.
    Shelve { before: String, after: String },
}

/// Whether the program tells text from keys. To one that does not, a `!` may start a command.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) enum Pastes {
    #[default]
    Taken,
    Refused,
    /// The user has said that it reads plain lines, and so has no keys.
    Needless,
}

/// It takes the driver's alarm while it has prompts.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Typist {
    courtesy: Courtesy,
    is_listening: bool,
    pastes: Pastes,
    is_working: bool,
    /// The keys of prompts that are still to be typed.
    held: Vec<String>,
    /// The text of prompts that the agent has not confirmed, the held ones last.
    unconfirmed: Vec<String>,
    /// Roughly how many characters the user has in the box.
    draft: usize,
    user_has_typed: bool,
    awaits_lull: bool,
    has_explained_wait: bool,
}

impl Typist {
    pub fn new(courtesy: Courtesy) -> Self {
        Self { courtesy, ..Self::default() }
    }

    /// For a program that may be taken to listen before it has drawn anything.
    pub fn assuming(pastes: Pastes) -> Self {
        Self { pastes, ..Self::default() }
    }

    /// Text in the form that the program takes it in.
    pub fn keys_for(&self, text: &str) -> String {
        if self.pastes == Pastes::Needless { text::printable(text).to_string() } else { pasted(text) }
    }

    /// Has `keys` typed as soon as that is safe. The agent will report them as a prompt that holds `text`.
    pub fn submit(&mut self, text: &str, keys: String, out: &mut Output) {
        self.unconfirmed.push(text.into());
        self.held.push(keys);
        self.type_held(out);
    }

    /// The same, with Enter pressed a moment after `keys`.
    pub fn submit_slowly(&mut self, text: &str, keys: String, out: &mut Output) {
        self.unconfirmed.push(text.into());
        self.held.push(keys);
        self.submit("", "\r".into(), out);
    }

    /// Whether keys would reach the agent's box now, rather than a dialog or a program that is starting.
    pub fn set_listening(&mut self, is_listening: bool, out: &mut Output) {
        self.is_listening = is_listening;
        self.type_held(out);
    }

    pub fn is_holding(&self) -> bool {
        !self.held.is_empty()
    }

    pub fn is_working(&self) -> bool {
        self.is_working
    }

    /// Whether a prompt has been typed that the agent has not confirmed.
    pub fn awaits_receipt(&self) -> bool {
        self.unconfirmed.len() > self.held.len()
    }

    /// The agent has taken a prompt. One that is not ours is recorded as the user's.
    pub fn confirmed(&mut self, prompt: &str, out: &mut Output) {
        let (heard, typed) = (squeezed(prompt), self.unconfirmed.len() - self.held.len());
        let before = self.unconfirmed.len();
        // Prompts that an agent has queued may come back as one.
        self.unconfirmed.extract_if(..typed, |ours| heard.contains(&squeezed(ours))).for_each(drop);
        if self.unconfirmed.len() == before {
            out.event(Event::Message { from: Sender::User, text: prompt.into() });
        }
        self.began(out);
    }

    /// The agent is at work on all that has been typed, or of its own accord.
    pub fn assume_confirmed(&mut self, out: &mut Output) {
        self.unconfirmed.drain(..self.unconfirmed.len() - self.held.len());
        self.began(out);
    }

    pub fn began(&mut self, out: &mut Output) {
        self.is_working = true;
        out.update(Update::Began);
    }

    /// The agent has come to rest, which ends the turn unless it is about to take another of our prompts.
    pub fn ended(&mut self, outcome: Outcome, out: &mut Output) {
        self.is_working = false;
        if outcome == Outcome::Stopped {
            self.forget_prompts();
        }
        if self.unconfirmed.is_empty() { out.update(Update::Ended(outcome)) } else { self.await_receipt(out) }
    }

    /// Presses the agent's key for stopping, unless it has been given nothing to stop.
    pub fn interrupt(&mut self, key: &str, out: &mut Output) {
        if self.is_working || self.awaits_receipt() {
            self.unconfirmed.truncate(self.unconfirmed.len() - self.held.len());
            self.held.clear();
            self.awaits_lull = false;
            out.type_keys(key);
        } else {
            self.ended(Outcome::Stopped, out);
        }
    }

    /// For when the agent has put text in its box, or the screen shows that there is none.
    pub fn set_draft(&mut self, has_draft: bool) {
        self.draft = if has_draft { self.draft.max(1) } else { 0 };
    }

    /// Wants every sign.
    pub fn notice(&mut self, sign: Sign<'_>, out: &mut Output) {
        match sign {
            Sign::Typed(keys) if !is_report(keys) => {
                self.draft = draft_after(self.draft, &String::from_utf8_lossy(keys));
                self.user_has_typed = true;
                self.type_held(out);
            }
            Sign::Drawn { takes_pastes, .. } if self.pastes != Pastes::Needless => {
                self.pastes = if takes_pastes { Pastes::Taken } else { Pastes::Refused };
            }
            Sign::Alarm if self.awaits_lull => {
                self.awaits_lull = false;
                self.type_held(out);
            }
            Sign::Alarm if self.awaits_pastes() && !self.is_working => {
                out.event(Event::error(REFUSES_PASTES));
                self.forget_prompts();
                out.update(Update::Ended(Outcome::Failed));
            }
            Sign::Alarm if !self.is_working && self.held.is_empty() && !self.unconfirmed.is_empty() => {
                let was_command = self.awaits_only_commands();
                if !was_command {
                    out.event(Event::error("The agent did not take the message; its terminal may show why."));
                    self.set_draft(true);
                }
                self.forget_prompts();
                out.update(Update::Ended(if was_command { Outcome::Done } else { Outcome::Failed }));
            }
            _ => {}
        }
    }

    fn type_held(&mut self, out: &mut Output) {
        if self.held.is_empty() || !self.is_listening || self.awaits_lull {
            return;
        }
        if self.awaits_pastes() {
            return out.set_alarm(RECEIPT);
        }
        if std::mem::take(&mut self.user_has_typed) {
            return self.await_lull(out);
        }
        let (before, after) = match &self.courtesy {
            _ if self.draft == 0 => ("", ""),
            Courtesy::Shelve { before, after } => (before.as_str(), after.as_str()),
            Courtesy::Wait => {
                if !std::mem::replace(&mut self.has_explained_wait, true) {
                    out.event(Event::info(
                        "This waits until the draft in the agent's box is sent or erased.",
                    ));
                }
                return;
            }
        };
        out.type_keys(format!("{before}{}{after}", self.held.remove(0)));
        self.has_explained_wait = false;
        // One at a time, so that the box has settled, with any draft back in it.
        if self.is_holding() { self.await_lull(out) } else { self.await_receipt(out) }
    }

    fn awaits_pastes(&self) -> bool {
        self.is_holding() && self.is_listening && self.pastes == Pastes::Refused
    }

    fn await_lull(&mut self, out: &mut Output) {
        self.awaits_lull = true;
        out.set_alarm(LULL);
    }

    fn await_receipt(&self, out: &mut Output) {
        if self.held.is_empty() {
            out.set_alarm(if self.awaits_only_commands() { COMMAND_RECEIPT } else { RECEIPT });
        }
    }

    fn awaits_only_commands(&self) -> bool {
        self.unconfirmed.iter().all(|text| text.starts_with('/'))
    }

    fn forget_prompts(&mut self) {
        self.held.clear();
        self.unconfirmed.clear();
        self.awaits_lull = false;
    }
}

/// Interfaces trim, wrap and re-space what they are given.
fn squeezed(prompt: &str) -> String {
    text::printable(prompt).split_whitespace().collect()
}

/// Of the mouse or the focus.
fn is_report(keys: &[u8]) -> bool {
    matches!(keys, [0x1b, b'[', b'<' | b'M' | b'I' | b'O', ..])
}

/// Follows the keys that all line editors share. In doubt, there is a draft.
fn draft_after(length: usize, keys: &str) -> usize {
    match keys {
        "\x1b[13u" | "\x1b[99;5u" | "\x1b[117;5u" => 0,
        "\x1b[127u" => length.saturating_sub(1),
        // Up recalls an earlier prompt.
        "\x1b[A" | "\x1bOA" => length.max(1),
        _ if keys.starts_with(PASTE_START) => {
            length + keys.replace(PASTE_START, "").replace(PASTE_END, "").chars().count()
        }
        _ if keys.starts_with('\x1b') => length,
        _ => keys.chars().fold(length, |length, key| match key {
            '\r' | '\x03' | '\x15' => 0,
            '\x7f' | '\x08' => length.saturating_sub(1),
            _ => length + usize::from(!key.is_control()),
        }),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listening(courtesy: Courtesy) -> (Typist, Output) {
        (Typist { is_listening: true, ..Typist::new(courtesy) }, Output::default())
    }

    fn submit(typist: &mut Typist, text: &str, out: &mut Output) {
        typist.submit(text, format!("{text}\r"), out);
    }

    #[test]
    fn prompts_are_held_until_it_listens_and_then_typed_one_at_a_time() {
        let (mut typist, mut out) = (Typist::default(), Output::default());
        submit(&mut typist, "one", &mut out);
        submit(&mut typist, "two", &mut out);
        assert!(out.lines.is_empty());
        typist.set_listening(true, &mut out);
        assert_eq!(out.lines, ["one\r"]);
        typist.notice(Sign::Alarm, &mut out);
        assert_eq!(out.lines, ["one\r", "two\r"]);
    }

    #[test]
    fn nothing_is_typed_while_the_program_would_take_it_for_keys() {
        let (mut typist, mut out) = listening(Courtesy::Wait);
        let drawn = |takes_pastes| Sign::Drawn { title: "", screen: "", takes_pastes };
        typist.notice(drawn(false), &mut out);
        submit(&mut typist, "!ours", &mut out);
        assert!(out.lines.is_empty());
        typist.notice(drawn(true), &mut out);
        typist.set_listening(true, &mut out);
        assert_eq!(out.lines, ["!ours\r"]);
    }

    #[test]
    fn only_the_users_prompts_are_recorded() {
        let (mut typist, mut out) = listening(Courtesy::Wait);
        submit(&mut typist, "a\tb ", &mut out);
        typist.confirmed("a    b", &mut out);
        typist.confirmed("a b", &mut out);
        let theirs = Update::Event(Event::Message { from: Sender::User, text: "a b".into() });
        assert_eq!(out.updates, [Update::Began, theirs, Update::Began]);
    }

    #[test]
    fn a_prompt_waits_until_the_draft_is_erased() {
        let (mut typist, mut out) = listening(Courtesy::Wait);
        typist.notice(Sign::Typed("né".as_bytes()), &mut out);
        submit(&mut typist, "ours", &mut out);
        for _ in 0..2 {
            typist.notice(Sign::Alarm, &mut out);
            assert!(out.lines.is_empty());
            typist.notice(Sign::Typed(b"\x7f"), &mut out);
        }
        typist.notice(Sign::Alarm, &mut out);
        assert_eq!(out.lines, ["ours\r"]);
    }

    #[test]
    fn a_draft_is_shelved_once_the_user_pauses() {
        let (mut typist, mut out) = listening(Courtesy::Shelve { before: "<".into(), after: ">".into() });
        typist.notice(Sign::Typed(b"x"), &mut out);
        submit(&mut typist, "ours", &mut out);
        assert!(out.lines.is_empty());
        typist.notice(Sign::Alarm, &mut out);
        assert_eq!(out.lines, ["<ours\r>"]);
    }

    #[test]
    fn a_prompt_that_is_never_taken_fails_its_turn_and_a_command_does_not() {
        for (text, outcome) in [("ours", Outcome::Failed), ("/usage", Outcome::Done)] {
            let (mut typist, mut out) = listening(Courtesy::Wait);
            submit(&mut typist, text, &mut out);
            typist.ended(Outcome::Done, &mut out);
            assert!(out.updates.is_empty());
            typist.notice(Sign::Alarm, &mut out);
            assert_eq!(out.updates.last(), Some(&Update::Ended(outcome)));
        }
    }

    #[test]
    fn a_stop_before_anything_was_typed_presses_no_key() {
        let (mut typist, mut out) = (Typist::default(), Output::default());
        submit(&mut typist, "ours", &mut out);
        typist.interrupt("\x03", &mut out);
        typist.set_listening(true, &mut out);
        assert_eq!((out.lines, out.updates), (vec![], vec![Update::Ended(Outcome::Stopped)]));
    }
}
