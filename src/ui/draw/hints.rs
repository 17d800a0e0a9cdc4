//! The last row: the keys that work now, the box, and what the focused conversation has used.

use ratatui::layout::Rect;
use ratatui::text::Line;

use super::Canvas;
use crate::config::{Command, Role, Scope};
use crate::model::{CardKind, Status, Usage, text};
use crate::ui::Chord;
use crate::ui::card::{Card, Holder};
use crate::ui::frame::Target;
use crate::ui::geometry::{BOXED, Geometry};
use crate::ui::overlay::{Body, Purpose};
use crate::workspace::{Conversation, Tab};

const PREVIEW_LINK: &str = "](vcode://preview/";
const IDLE: &[(Command, &str)] =
    &[(Command::Send, "send"), (Command::NextMode, "mode"), (Command::PageUp, "scroll")];

struct Hint {
    key: String,
    meaning: &'static str,
    command: Option<Command>,
}

fn fixed(hints: &[(&str, &'static str)]) -> Vec<Hint> {
    hints.iter().map(|&(key, meaning)| Hint { key: key.into(), meaning, command: None }).collect()
}

fn on_card(card: Card<'_>, area: Rect) -> Vec<Hint> {
    fixed(match card.query() {
        Some(query) if query.multiple => {
            &[("Space", "tick"), ("↑↓", "move"), ("Enter", "choose"), ("Esc", "back")]
        }
        _ if card.choice_rows(area.inner(BOXED).width) > 1 => {
            &[("Enter", "choose"), ("↑↓", "move"), ("Esc", "back")]
        }
        _ => &[("Enter", "choose"), ("←→", "move"), ("↑↓", "scroll"), ("Esc", "back")],
    })
}

impl Canvas<'_> {
    pub(super) fn hints(&mut self, geometry: &Geometry) {
        let mut room = geometry.hints;
        let focus = self.view.focus(self.workspace).and_then(|id| self.workspace.tab(id));
        if let Some(trouble) = self.workspace.store_trouble() {
            self.line(room, self.span(format!(" ✗ {trouble}"), Role::Failure));
            return;
        }
        let copying = focus.and_then(|tab| self.view.panes.get(&tab.id())?.copying.as_ref());
        if let Some((copying, prompt)) = copying.and_then(|copying| Some((copying, copying.prompt.as_ref()?)))
        {
            self.put(
                &mut room,
                self.span(if copying.backwards { " Find up: " } else { " Find down: " }, Role::Accent).into(),
                None,
            );
            return self.typed(room, prompt, "", true);
        }
        let lost = copying.filter(|copying| copying.is_lost).map(|_| "No match.");
        if let Some(aside) = lost.or(self.view.aside.as_deref()) {
            self.line(room, format!(" {aside}"));
            return;
        }
        if self.workspace.host().is_outdated {
            let banner = if self.view.arrangement.narrow {
                " ↑ update "
            } else {
                " ↑ Update: vcode server restart "
            };
            room.width -= self.line_right(room, self.span(banner, Role::Attention)).width;
        }
        if !self.view.arrangement.narrow {
            let usage = focus.and_then(Tab::conversation).map(Conversation::usage).unwrap_or_default();
            let facts = format!(" {}{} ", self.workspace.host().box_name, spent(usage));
            room.width -= self.line_right(room, self.span(facts, Role::Muted)).width;
        }
        let mut hints = self.keys_that_work(focus, geometry);
        let width = |hints: &[Hint]| {
            hints.iter().map(|hint| hint.key.chars().count() + hint.meaning.len() + 4).sum::<usize>()
        };
        // The last hint leads to all the others, so it is the one that stays.
        while width(&hints) > usize::from(room.width) + 2 && hints.len() > 1 {
            hints.remove(hints.len() - 2);
        }
        for (at, Hint { key, meaning, command }) in hints.into_iter().enumerate() {
            let gap = self.span(if at == 0 { " " } else { " · " }, Role::Muted);
            let line = Line::from(vec![gap, key.into(), self.span(format!(" {meaning}"), Role::Muted)]);
            self.put(&mut room, line, command.map(Target::Command));
        }
    }

    fn keys_that_work(&self, focus: Option<&Tab>, geometry: &Geometry) -> Vec<Hint> {
        use Command::*;
        let bound = |scope, hints: &[(Command, &'static str)]| -> Vec<Hint> {
            let hint = |&(command, meaning)| {
                Some(Hint { key: self.key(scope, command)?, meaning, command: Some(command) })
            };
            hints.iter().filter_map(hint).collect()
        };
        if matches!(self.view.chord, Chord::Prefixed(_) | Chord::Hesitating) {
            let usual = [
                (NewAgent, "agent"),
                (NewShell, "shell"),
                (NextTab, "next"),
                (Zoom, "zoom"),
                (Detach, "detach"),
                (Help, "keys"),
            ];
            return bound(Scope::Prefixed, &usual);
        }
        if let Some(overlay) = &self.view.overlay {
            return fixed(match overlay.body {
                Body::List { .. } if overlay.is_search() => {
                    &[("Enter", "go to it"), ("↑↓", "move"), ("Esc", "close")]
                }
                Body::Question { purpose: Purpose::Folder(_), .. } => {
                    &[("Enter", "confirm"), ("Tab", "complete"), ("Esc", "cancel")]
                }
                Body::List { .. } => {
                    &[("Enter", "choose"), ("↑↓", "move"), ("Type", "to narrow"), ("Esc", "close")]
                }
                Body::Question { .. } => &[("Enter", "confirm"), ("Esc", "cancel")],
                Body::Confirmation { .. } => &[("y", "yes"), ("n", "no")],
                Body::Dialog(ref dialog) if dialog.scrolls() => {
                    &[("Enter", "choose"), ("↑↓", "scroll"), ("←→", "move"), ("Esc", "close")]
                }
                Body::Dialog(ref dialog) if dialog.is_stacked() => {
                    &[("Enter", "choose"), ("↑↓", "move"), ("Esc", "close")]
                }
                Body::Dialog(_) => &[("Enter", "choose"), ("←→", "move"), ("Esc", "close")],
                Body::Text { .. } => &[("Enter", "close")],
            });
        }
        if let Some(inbox) = &self.view.inbox {
            return match (inbox.card(), inbox.in_hand()) {
                (Some(card), _) if card.state.focused => {
                    on_card(card, inbox.areas(geometry.body, &self.view.look.theme).detail)
                }
                (Some(_), _) => {
                    fixed(&[("Tab", "answer"), ("Enter", "go to it"), ("↑↓", "move"), ("Esc", "close")])
                }
                (None, Some(_)) => fixed(&[
                    ("r", "reply"),
                    ("d", "dismiss"),
                    ("Enter", "go to it"),
                    ("↑↓", "move"),
                    ("PgDn", "read on"),
                    ("Esc", "close"),
                ]),
                (None, None) => fixed(&[("↑↓", "move"), ("Esc", "close")]),
            };
        }
        let pane = focus.and_then(|tab| self.view.panes.get(&tab.id()));
        let card = focus.and_then(|tab| self.view.card(Holder::Pane(tab.id()), self.workspace));
        let query = card.and_then(Card::query);
        let allow = match card {
            _ if query.is_some() => "answer",
            Some(card) if card.is_plan() => "approve",
            _ => "allow",
        };
        let in_transcript = |hints| bound(Scope::Transcript, hints);
        let mut hints = match focus.map(|tab| (tab, tab.conversation())) {
            _ if pane.is_some_and(|pane| pane.copying.is_some()) => {
                return fixed(&[
                    ("v V", "select"),
                    ("y", "copy"),
                    ("/ ? n", "find"),
                    ("hjkl", "move"),
                    ("q", "leave"),
                ]);
            }
            _ if self.view.completion.is_open() => {
                return fixed(&[("Tab", "complete"), ("↑↓", "move"), ("Esc", "close")]);
            }
            _ if pane.is_some_and(|pane| pane.search.is_some()) => {
                return fixed(&[("Enter ↑", "older"), ("↓", "newer"), ("Esc", "close")]);
            }
            Some((tab, _)) if let Some(card) = card.filter(|card| card.state.focused) => {
                return on_card(card, geometry.pane(tab.id()).map(|areas| areas.card).unwrap_or_default());
            }
            _ if pane.is_some_and(|pane| !pane.history.is_live()) => {
                return fixed(&[("PgUp PgDn ↑↓", "scroll"), ("?", "find"), ("q", "back")]);
            }
            None => in_transcript(&[(Send, "start")]),
            Some((tab, None)) if tab.status() == Status::NeedsYou => {
                bound(Scope::Prefixed, &[(Answer, "answer")])
            }
            Some((_, None)) => {
                bound(Scope::Prefixed, &[(Split(crate::model::Axis::Right), "split"), (Detach, "detach")])
            }
            Some((tab, Some(open))) => match open.shown_card() {
                _ if tab.running_line().is_some() => in_transcript(&[(Stop, "stop")]),
                Some((_, question)) if question.kind == CardKind::Trust => {
                    bound(Scope::Prefixed, &[(Answer, "answer")])
                }
                Some(_) if tab.is_terminal() && query.is_some() => {
                    bound(Scope::Prefixed, &[(Answer, "answer")])
                }
                Some(_) if tab.is_terminal() => bound(Scope::Prefixed, &[(Allow, allow), (Answer, "answer")]),
                None if tab.is_shell() => {
                    bound(Scope::Prefixed, &[(SwitchShell, "agent"), (Detach, "detach")])
                }
                None if tab.is_terminal() => {
                    bound(Scope::Prefixed, &[(SwitchFace, "transcript"), (Detach, "detach")])
                }
                None if !open.queue().is_empty() && open.draft().is_empty() => {
                    let mut hints = in_transcript(&[(Stop, "stop"), (Steer, "steer with queued")]);
                    hints.extend(fixed(&[("↑", "edit queued")]));
                    hints
                }
                Some(_) => in_transcript(&[(Allow, allow), (Stop, "stop")]),
                None if open.is_busy() && !open.is_stopping() => {
                    in_transcript(&[(Stop, "stop"), (Send, "queue"), (Steer, "steer"), (PageUp, "scroll")])
                }
                None if tab.is_commander() => {
                    in_transcript(&[(Stop, "close"), (Send, "send"), (PageUp, "scroll")])
                }
                None if open.transcript().answer().contains(PREVIEW_LINK) => {
                    let mut hints = bound(Scope::Prefixed, &[(Previews, "preview")]);
                    hints.extend(in_transcript(IDLE));
                    hints
                }
                None => in_transcript(IDLE),
            },
        };
        let commander = if self.view.arrangement.commander_open { "back" } else { "Commander" };
        hints.extend(bound(Scope::Prefixed, &[(Commander, commander), (Help, "keys")]));
        hints
    }
}

fn spent(usage: Usage) -> String {
    let context = usage.context_tokens.map(|tokens| format!(" · {} ctx", text::rounded(tokens)));
    context.into_iter().chain(usage.cost_usd.map(|usd| format!(" · ${usd:.2}"))).collect()
}
