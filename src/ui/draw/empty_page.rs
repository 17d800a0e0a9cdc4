//! What a project shows while it has no tabs.

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::Canvas;
use crate::agents::builtin;
use crate::config::{Command, Role, Scope};
use crate::model::text;
use crate::ui::geometry::BOXED;
use crate::ui::wrap::{Row, indented, wrap, wrap_text};

const WIDEST: u16 = 76;
const TALLEST_BOX: u16 = 8;

impl Canvas<'_> {
    pub(super) fn empty_page(&mut self, body: Rect) {
        let (host, project) = (self.workspace.host(), self.workspace.project(self.view.arrangement.front));
        let width = body.width.saturating_sub(2).min(WIDEST);
        let column = Rect { x: body.x + (body.width - width) / 2, width, ..body };
        let folder =
            self.span(format!("  {}", text::from_home(&project.folder, host.paths.user_home())), Role::Muted);
        let heading = wrap(&[self.span(&project.name, Role::Heading), folder], width.into());
        let advice = self.advice(width.into());
        let box_height = self.view.page_box.height(column.inner(BOXED).width, TALLEST_BOX) + 2;

        let spare = usize::from(body.height)
            .saturating_sub(heading.len() + advice.len() + usize::from(box_height) + 1);
        let mut y = body.y + spare as u16 / 3;
        let mut next = |height: usize| {
            y += height as u16;
            Rect { y: y - height as u16, height: height as u16, ..column }.intersection(body)
        };
        self.rows(next(heading.len()), heading);
        let entry = next(box_height.into());
        let inside = self.boxed(entry, "", Role::Accent);
        let invitation = host
            .agents
            .installed()
            .next()
            .map_or("!command opens a shell".into(), |agent| format!("Message {}", agent.label));
        let has_cursor = self.view.overlay.is_none() && !self.view.arrangement.commander_open;
        self.typed(inside, &self.view.page_box, &invitation, has_cursor);
        self.rows(next(advice.len()), advice);
        if has_cursor {
            self.suggestions(entry, body);
        }
    }

    fn first_steps(&self, width: usize) -> Vec<Row> {
        let host = self.workspace.host();
        let indent = Span::raw("  ");
        let detail = |words: &str| {
            indented(wrap_text(words, self.style(Role::Muted), width.saturating_sub(2)), &indent, &indent)
        };
        let mut rows = wrap_text("No agent was found on PATH.", self.style(Role::Attention), width);
        rows.push(Row::default());
        if host.has_no_agent() {
            let key = self.key(Scope::Transcript, Command::Send).unwrap_or("Enter".into());
            rows.extend(wrap(
                &["Press ".into(), self.span(key, Role::Accent), " to set up VCode's own.".into()],
                width,
            ));
            rows.extend(detail("It takes an API key, single sign-on or a local Ollama."));
            rows.push(Row::default());
        }
        let others =
            host.agents.all().iter().filter(|agent| agent.name != builtin::NAME && !agent.install.is_empty());
        rows.extend(wrap(
            &["Type ".into(), self.span("/doctor", Role::Accent), " for how to install:".into()],
            width,
        ));
        rows.extend(detail(&Vec::from_iter(others.map(|agent| agent.label.as_str())).join(", ")));
        rows
    }

    fn advice(&self, width: usize) -> Vec<Row> {
        let installed: Vec<_> =
            self.workspace.host().agents.installed().map(|agent| agent.name.as_str()).collect();
        let mut rows = if installed.is_empty() {
            self.first_steps(width)
        } else {
            wrap(&[self.span("Agents found: ", Role::Muted), installed.join(", ").into()], width)
        };
        rows.push(Row::default());
        let ways = [
            (Command::NewShell, "a shell"),
            (Command::NewAgent, "an agent"),
            (Command::PickAgent, "an agent of your choice"),
            (Command::Commander, "the Commander"),
            (Command::PickProject, "another project"),
        ];
        let ways: Vec<_> = ways
            .into_iter()
            .filter_map(|(command, what)| Some((self.key(Scope::Prefixed, command)?, what)))
            .collect();
        let widest = ways.iter().map(|(key, _)| key.chars().count()).max().unwrap_or(0);
        for (key, what) in ways {
            rows.push(Row::from(vec![Span::raw(format!("{key:<widest$}  ")), self.span(what, Role::Muted)]));
        }
        rows
    }
}
