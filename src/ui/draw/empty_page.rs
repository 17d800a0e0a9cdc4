//! What a project shows while it has no tabs.

use ratatui::layout::Rect;
use ratatui::text::Span;

use super::Canvas;
use crate::config::{Command, Role, Scope};
use crate::model::text;
use crate::ui::geometry::BOXED;
use crate::ui::wrap::{Row, wrap, wrap_text};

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

    fn advice(&self, width: usize) -> Vec<Row> {
        let installed: Vec<_> =
            self.workspace.host().agents.installed().map(|agent| agent.name.as_str()).collect();
        let mut rows = if installed.is_empty() {
            let commands: Vec<_> = self
                .workspace
                .host()
                .agents
                .all()
                .iter()
                .filter(|agent| !agent.install.is_empty())
                .map(|agent| format!("  {}", agent.install))
                .collect();
            let plea = format!(
                "No agent was found on PATH. To add one, open a shell and run:\n{}",
                commands.join("\n")
            );
            wrap_text(&plea, self.style(Role::Attention), width)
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
