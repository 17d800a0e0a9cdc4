//! Opening a preview: the list of a tab's links, and the window with a one-time address.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use ratatui::layout::Size;
use ratatui::style::{Color, Style};
use ratatui::text::Span;

use super::dialog::{Button, Dialog, Subject};
use super::markdown;
use super::overlay::{Body, Deed, Entry, Overlay};
use super::wrap::{Row, wrap_text};
use crate::api::preview::{self, Link, PreviewRequest, Ticket};
use crate::config::{Role, Theme};
use crate::model::{Item, Voice, text};
use crate::workspace::Conversation;

const MOST_LISTED: usize = 40;
/// A camera needs these whatever the theme is.
const WHITE_ON_BLACK: Style = Style::new().fg(Color::Indexed(231)).bg(Color::Indexed(16));
/// The fewest columns that the words need beside the code.
const NARROWEST_WORDS: usize = 30;

/// A ticket, as a window shows it.
pub struct Pass {
    ticket: Ticket,
    issued: Instant,
    code: Vec<String>,
}

/// Pages and then files, each newest first.
pub fn menu(conversation: &Conversation) -> Overlay {
    let offered = |item: &Item| match item {
        Item::Prose { voice: Voice::Reply, text } if text.contains("](") => markdown::links(text),
        Item::Proof(proof) => {
            let shot = |(number, path): (usize, &PathBuf)| {
                (format!("Proof shot {number}"), path.to_string_lossy().into())
            };
            (1..).zip(&proof.shots).map(shot).collect()
        }
        _ => Vec::new(),
    };
    let mut seen = HashSet::new();
    let mut links: Vec<_> = conversation
        .transcript()
        .held()
        .iter()
        .flat_map(offered)
        .rev()
        .filter(|(_, target)| seen.insert(target.clone()))
        .collect();
    links.sort_by_key(|(_, target)| target.parse::<Link>().is_err());
    let entries: Vec<_> = links
        .into_iter()
        .map(|(label, target)| {
            let kind = match target.parse::<Link>() {
                Ok(link) => format!("port {}", link.port),
                Err(()) if target.to_lowercase().ends_with(".mp4") => "video".into(),
                Err(()) => "picture".into(),
            };
            Entry::new(label, kind, open(target))
        })
        .take(MOST_LISTED)
        .collect();
    Overlay::list(if entries.is_empty() { "No previews or videos yet" } else { "Open a preview" }, entries, 0)
}

fn open(target: String) -> Deed {
    Deed::Inquire(PreviewRequest::Open { target }.into())
}

pub fn window(target: String, ticket: Ticket) -> Overlay {
    let title =
        target.parse().map_or("Preview".into(), |link: Link| format!("Preview of port {}", link.port));
    let buttons = [
        Some(Button::on('c', "Copy the address", Deed::Copy(ticket.url.clone()))),
        (!ticket.forward.is_empty())
            .then(|| Button::on('s', "Copy the ssh line", Deed::Copy(ticket.forward.clone()))),
        Some(Button::on('r', "Get a fresh one", open(target))),
    ];
    let pass = Pass { code: compact(&preview::qr(&ticket.url)), ticket, issued: Instant::now() };
    Overlay::new(&title, Body::Dialog(Dialog::new(Subject::Preview(pass), buttons.into_iter().flatten())))
}

/// The code with half of its quiet zone, which cameras still read.
fn compact(code: &[String]) -> Vec<String> {
    let inner = |row: &String| row.chars().take(row.chars().count() - 2).skip(2).collect();
    code.iter().take(code.len().saturating_sub(1)).skip(1).map(inner).collect()
}

impl Pass {
    fn seconds_left(&self) -> u64 {
        self.ticket.expires_in.saturating_sub(self.issued.elapsed().as_secs())
    }

    /// When the time that it shows next changes.
    pub fn next_second(&self) -> Option<Instant> {
        (self.seconds_left() > 0)
            .then(|| self.issued + Duration::from_secs(self.issued.elapsed().as_secs() + 1))
    }

    /// The code goes above the words, or beside them, or is left out: a part of one is of no use.
    pub fn rows(&self, room: Size, theme: &Theme) -> Vec<Row> {
        let (width, height) = (usize::from(room.width), usize::from(room.height));
        if self.seconds_left() == 0 {
            return wrap_text("This address has expired.", theme[Role::Attention], width);
        }
        let mut words = self.words(width, theme);
        let side = self.code.first().map_or(0, |row| row.chars().count());
        // One more column of the quiet zone can go.
        let cut = side.saturating_sub(width);
        let code = self
            .code
            .iter()
            .map(|row| Span::styled(row.chars().skip(cut).collect::<String>(), WHITE_ON_BLACK));
        if cut <= 1 && code.len() + words.len() <= height {
            let margin = " ".repeat(width.saturating_sub(side) / 2);
            words.splice(..0, code.map(|row| Row::from(vec![margin.clone().into(), row])));
        } else if code.len() <= height + 1 && side + 2 + NARROWEST_WORDS <= width {
            // So can its last row.
            let code = code.take(height);
            words = self.words(width - side - 2, theme);
            words.resize(words.len().max(code.len()), Row::default());
            let code = code.chain(std::iter::repeat(" ".repeat(side).into()));
            words.iter_mut().zip(code).for_each(|(row, code)| _ = row.spans.splice(..0, [code, "  ".into()]));
        }
        words
    }

    fn words(&self, width: usize, theme: &Theme) -> Vec<Row> {
        let Ticket { url, forward, .. } = &self.ticket;
        let expiry = format!("Works once; expires in {}", text::duration(self.seconds_left()));
        let mut parts = vec![(&**url, theme[Role::Accent]), (&expiry, theme[Role::Muted])];
        if !forward.is_empty() {
            parts.extend([("From another machine, first run:", theme[Role::Muted]), (forward, Style::new())]);
        }
        parts.into_iter().flat_map(|(text, style)| wrap_text(text, style, width)).collect()
    }
}
