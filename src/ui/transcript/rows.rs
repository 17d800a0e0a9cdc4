//! How each kind of item looks. A reply's own text and a proof, which may hold pictures, are laid out elsewhere.

use ratatui::style::Style;
use ratatui::text::Span;

use super::{Page, report};
use crate::config::{Role, Theme};
use crate::model::{FileDiff, Item, Level, Sender, ToolCall, ToolState, Voice, text};
use crate::ui::markdown;
use crate::ui::wrap::{Row, indented, wrap_text};

/// How many rows of a message or of a `!` line's output show until it is opened.
const FOLDED_ROWS: usize = 16;
/// How many of a running tool's newest lines show.
const LIVE_ROWS: usize = 4;
const FOLDED_DIFF_ROWS: usize = 200;
/// What the user has asked for, such as `/help`, shows whole up to this many lines.
const LONGEST_REPORT: usize = 100;
const FOLDED_BYTES: usize = 8 * 1024;
const OPEN_BYTES: usize = 512 * 1024;

pub(super) fn of(item: &Item, previous: Option<&Item>, is_open: bool, page: Page<'_>) -> Vec<Row> {
    let (theme, width) = (page.theme, usize::from(page.size.width));
    let is_reply = matches!(item, Item::Prose { voice: Voice::Reply, .. });
    let continues = item.is_agents() && previous.is_some_and(Item::is_agents);
    let mut rows = Vec::new();
    if previous.is_some() && (!continues || is_reply) {
        rows.push(Row::default());
    }
    if item.is_agents() && !continues {
        rows.push(Span::styled(page.agent.to_owned(), theme[Role::Heading]).into());
    }
    let (bar, beside) = (Span::styled("  │ ", theme[Role::Border]), width.saturating_sub(4));
    let aside = |text: &str, style| indented(folded(text, style, beside, is_open, page), &bar, &bar);
    match item {
        Item::Message { from, text } | Item::Unsent { from, text } => {
            let (mark, role) = match from {
                Sender::User => ("", Role::Accent),
                Sender::Watch => ("◆ ", Role::Attention),
                Sender::Tab { is_commander: true, .. } => ("◆ ", Role::Accent),
                Sender::Tab { .. } => ("→ ", Role::Muted),
            };
            let mut label = Row::from(Span::styled(
                text::one_line(&format!("{mark}{}", from.label()), width),
                theme[role].bold(),
            ));
            if matches!(item, Item::Unsent { .. }) {
                label.push_span(Span::styled(" · not sent", theme[Role::Attention]));
            }
            rows.push(label);
            rows.extend(folded(text, Style::new(), width, is_open, page));
        }
        Item::Prose { voice: Voice::Reply, .. } | Item::Proof(_) => {}
        Item::Prose { voice: Voice::Thought, text } => {
            let style = theme[Role::Muted].italic();
            let gist = if is_open { String::new() } else { text::one_line(text, width.saturating_sub(14)) };
            rows.push(Span::styled(format!("  ∴ Thinking  {gist}"), style).into());
            rows.extend(is_open.then(|| aside(text, style)).into_iter().flatten());
        }
        Item::Tool { call, state, output } => {
            let (heading, is_whole) = if page.runs_on(item) {
                tool(call, ("&", Role::Working), page)
            } else {
                tool(call, mark(*state), page)
            };
            rows.push(heading);
            if let Some(plan) = call.plan.as_ref().filter(|_| is_open) {
                rows.extend(indented(markdown::render(plan, beside, theme), &bar, &bar));
            } else if is_open && !is_whole {
                rows.extend(aside(&call.subject, theme[Role::Code]));
            }
            let output = &text::without_escapes(output);
            if let Some(diff) = call.diff.as_ref().filter(|_| is_open && *state != ToolState::Failed) {
                rows.extend(indented(diff_rows(diff, beside, theme).collect(), &bar, &bar));
            } else if is_open && !output.is_empty() {
                rows.extend(aside(output, theme[Role::Muted]));
            } else if *state == ToolState::Running {
                let newest: Vec<_> = output.lines().rev().take(LIVE_ROWS).collect();
                let row =
                    |line: &&str| Row::from(Span::styled(text::one_line(line, beside), theme[Role::Muted]));
                rows.extend(indented(newest.iter().rev().map(row).collect(), &bar, &bar));
            } else if *state == ToolState::Failed {
                let cause = text::one_line(output, width.saturating_sub(4));
                rows.push(Span::styled(format!("    {cause}"), theme[Role::Muted]).into());
            }
        }
        Item::Ran { command, exit_code, output } => {
            let (glyph, role) = if *exit_code == 0 { ("✓", Role::Success) } else { ("✗", Role::Failure) };
            let ending = format!("  {glyph} exit {exit_code}");
            let command = text::one_line(command, width.saturating_sub(ending.chars().count() + 2));
            rows.push(Row::from(vec![
                Span::styled("! ", theme[Role::Accent].bold()),
                command.into(),
                Span::styled(ending, theme[role]),
            ]));
            rows.extend((!output.is_empty()).then(|| aside(output, Style::new())).into_iter().flatten());
        }
        Item::HandedOff { from, to } => {
            rows.extend(wrap_text(&format!("⇄ {to} takes over from {from}."), theme[Role::Accent], width))
        }
        Item::Notice { level, text } => {
            let style = theme[match level {
                Level::Info => Role::Muted,
                Level::Warning => Role::Attention,
                Level::Error => Role::Failure,
            }];
            let (text, room) = (text.trim_end(), width.saturating_sub(2));
            let is_whole = is_open || text.lines().nth(LONGEST_REPORT).is_none() && *level == Level::Info;
            let body = if is_whole && *level == Level::Info && text.contains('\n') {
                report::rows(&text::abridged(text, OPEN_BYTES), room, theme)
            } else {
                folded(text, style, room, is_whole, page)
            };
            rows.extend(indented(body, &Span::styled(format!("{} ", level.glyph()), style), &"  ".into()));
        }
        Item::Changes { title, files } => {
            rows.extend(wrap_text(title, theme[Role::Heading], width));
            rows.extend(changes(files, if is_open { usize::MAX } else { FOLDED_DIFF_ROWS }, page));
        }
    }
    rows
}

/// Each file's name, and of the hunks as many rows as there is `room` for.
fn changes(files: &[FileDiff], mut room: usize, page: Page<'_>) -> Vec<Row> {
    let mut rows = Vec::new();
    for file in files.iter().take(room.max(FOLDED_ROWS)) {
        rows.push(file_row(&file.path, tally(text::lines_changed(&file.hunks), page.theme), page));
        let hunks = diff_beside_bar(&file.hunks, room, page);
        room -= hunks.len();
        rows.extend(hunks);
    }
    rows.extend((room == 0).then(|| {
        Span::styled(format!("  … {} to open the rest", page.opener), page.theme[Role::Muted]).into()
    }));
    rows
}

pub(super) fn file_row(path: &str, tally: Vec<Span<'static>>, page: Page<'_>) -> Row {
    let room = usize::from(page.size.width).saturating_sub(2 + tally.iter().map(Span::width).sum::<usize>());
    Row::from([vec![format!("  {}", text::path_end(path, room)).into()], tally].concat())
}

pub(super) fn diff_beside_bar(hunks: &str, most_rows: usize, page: Page<'_>) -> Vec<Row> {
    let (bar, width) = (Span::styled("  │ ", page.theme[Role::Border]), usize::from(page.size.width));
    indented(diff_rows(hunks, width.saturating_sub(4), page.theme).take(most_rows).collect(), &bar, &bar)
}

pub(super) fn tally((added, removed): (usize, usize), theme: &Theme) -> Vec<Span<'static>> {
    let removed = (removed > 0).then(|| Span::styled(format!(" −{removed}"), theme[Role::Removed]));
    [Span::styled(format!("  +{added}"), theme[Role::Added])].into_iter().chain(removed).collect()
}

pub fn diff_rows<'a>(diff: &'a str, width: usize, theme: &'a Theme) -> impl Iterator<Item = Row> + 'a {
    diff.lines().flat_map(move |line| {
        let (sign, style) = match line.as_bytes().first() {
            Some(b'+') => ("+", theme[Role::Added]),
            Some(b'-') => ("-", theme[Role::Removed]),
            Some(b' ') => (" ", Style::new()),
            Some(b'@' | b'\\') => return wrap_text(line, theme[Role::Muted], width),
            _ => return wrap_text(line, Style::new(), width),
        };
        // Each row of a long line has its sign, and a faint one says that no new line starts there.
        let rows = wrap_text(&line[1..], style, width.saturating_sub(1));
        indented(rows, &Span::styled(sign, style), &Span::styled(sign, style.dim()))
    })
}

fn mark(state: ToolState) -> (&'static str, Role) {
    let role = match state {
        ToolState::Running => Role::Working,
        ToolState::Done => Role::Success,
        ToolState::Failed => Role::Failure,
        ToolState::Cut | ToolState::Background => Role::Muted,
    };
    (state.glyph(), role)
}

/// A tool's one row, and whether all of its subject fitted.
fn tool(call: &ToolCall, (glyph, role): (&'static str, Role), page: Page<'_>) -> (Row, bool) {
    let theme = page.theme;
    let indent = if call.nested { "    " } else { "  " };
    let mut row = Row::from(vec![
        indent.into(),
        Span::styled(glyph, theme[role]),
        format!(" {} ", text::one_line(&call.name, 60)).into(),
    ]);
    row.extend(call.change().into_iter().flat_map(|change| tally(change, theme)));
    let subject = text::one_line(&call.subject, usize::from(page.size.width).saturating_sub(row.width()));
    let is_whole = subject == call.subject;
    row.spans.insert(3, Span::styled(subject, theme[Role::Muted]));
    (row, is_whole)
}

/// Text with its middle left out, unless it is short or open.
fn folded(text: &str, style: Style, width: usize, is_open: bool, page: Page<'_>) -> Vec<Row> {
    let text = text.trim_end();
    let mut rows =
        wrap_text(&text::abridged(text, if is_open { OPEN_BYTES } else { FOLDED_BYTES }), style, width);
    if !is_open && rows.len() > FOLDED_ROWS + 2 {
        let fold = Span::styled(
            format!("… {} lines; {} to open", text.lines().count(), page.opener),
            page.theme[Role::Muted],
        );
        rows.splice(FOLDED_ROWS / 2..rows.len() - FOLDED_ROWS / 2, [fold.into()]);
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_row_of_a_wrapped_diff_line_has_its_sign() {
        let theme = Theme::default();
        let rows: Vec<_> = diff_rows(" keep this -1\n-drop all this\n+add\n+\n", 11, &theme).collect();
        let lines: Vec<_> = rows.iter().map(|row| row.to_string().trim_end().to_owned()).collect();
        assert_eq!(lines, [" keep this", " -1", "-drop all", "-this", "+add", "+"]);
        assert_eq!([2, 3].map(|row| rows[row].spans[0].style), [Style::new(), Style::new().dim()]);
    }
}
