//! A plan as rows: in the strip over a pane, and in full.

use ratatui::text::Span;

use super::dialog::noted;
use super::wrap::Row;
use crate::config::{Role, Theme};
use crate::model::{Plan, Step, StepState, text};

pub fn mark(step: &Step, theme: &Theme) -> Span<'static> {
    match step.state {
        StepState::Waiting => Span::styled("○ ", theme[Role::Muted]),
        StepState::Running => Span::styled("● ", theme[Role::Working]),
        StepState::Done => Span::styled("✓ ", theme[Role::Success]),
    }
}

pub fn in_full(plan: &Plan, width: usize, theme: &Theme) -> Vec<Row> {
    let rows = |step: &Step| {
        let note = step.note.as_deref().unwrap_or_default();
        noted(mark(step, theme), &step.text, (note, theme[Role::Muted]), width)
    };
    plan.steps().iter().flat_map(rows).collect()
}

/// A step cut to one row, and its outcome to another.
fn in_brief(step: &Step, width: usize, theme: &Theme) -> Vec<Row> {
    let cut = |text: &str| text::one_line(text, width.saturating_sub(2));
    let note = step.note.as_deref().map(cut).unwrap_or_default();
    noted(mark(step, theme), &cut(&step.text), (&note, theme[Role::Muted]), width)
}

/// Up to `most` rows of whole steps around the one in hand.
pub fn around_current(plan: &Plan, width: usize, most: usize, theme: &Theme) -> Vec<Row> {
    let steps = plan.steps();
    let current = steps.iter().position(|step| step.state != StepState::Done).unwrap_or(steps.len());
    let (mut before, mut after) = (steps[..current].iter().rev(), steps[current..].iter());
    let mut rows = Vec::new();
    loop {
        let had = rows.len();
        for (step, is_earlier) in [(after.next(), false), (before.next(), true)] {
            let more = step.map(|step| in_brief(step, width, theme)).unwrap_or_default();
            if rows.len() + more.len() > most {
                return rows;
            }
            let at = if is_earlier { 0 } else { rows.len() };
            rows.splice(at..at, more);
        }
        if rows.len() == had {
            return rows;
        }
    }
}
