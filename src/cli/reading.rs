//! A transcript and a card as plain text.

use std::fmt::Write;

use crate::api::{CardInfo, Reading};
use crate::model::{Check, Item, Proof, ProvenFile, Question, ToolState, Voice, text};

const MOST_FILES: usize = 30;

/// Quotes each line of someone's words that could pass for a sender or for a row.
fn body(words: &str, agent: &str) -> String {
    let is_like_ours = |line: &str| {
        let is_label = ["You", "Tab \"", "Agent Commander", "Pull request", "Queued", "Proof", agent]
            .iter()
            .any(|name| line.starts_with(name));
        (is_label && line.trim_end().ends_with(':'))
            || line.trim_start().starts_with(['✓', '✗', '●', '■', '·', '⇄', '?'])
            || line.trim_start().starts_with("& ")
            || line.starts_with("! ")
    };
    let lines = words
        .trim_end()
        .lines()
        .map(|line| if is_like_ours(line) { format!("> {line}") } else { line.into() });
    lines.collect::<Vec<_>>().join("\n")
}

pub(super) fn card(card: &CardInfo) -> String {
    let Question { title, detail, remark, always, .. } = &card.question;
    let remark = if remark.is_empty() { String::new() } else { format!(" ({remark})") };
    let always =
        if always.is_empty() { String::new() } else { format!("\n--always allows {}", always.join(", ")) };
    format!("! {title}{remark}\n{}{always}", detail.text().trim_end())
}

fn proof(proof: &Proof) -> String {
    let check = |check: &Check| {
        let [command, result] = [&check.command, &check.result].map(|words| text::bare(words));
        format!("\n  {} [{}] {command}: {result}", check.glyph(), check.evidence.name())
    };
    let file = |file: &ProvenFile| {
        let counts = file.counts().map(|(added, removed)| format!("  +{added} −{removed}"));
        let note = file.note().map(|note| format!("  {note}"));
        let origin = file.old_name().map(|name| format!(" from {}", text::bare(name)));
        format!(
            "\n  {}{}",
            text::bare(&file.path),
            String::from_iter([counts, note, origin].into_iter().flatten())
        )
    };
    let shots = proof.shots.iter().map(|shot| format!("\n  shot {}", shot.display()));
    let rows: String = proof
        .checks
        .iter()
        .map(check)
        .chain(shots)
        .chain(proof.files.iter().take(MOST_FILES).map(file))
        .collect();
    format!("Proof of {}:{rows}", text::bare(&proof.summary()))
}

pub(super) fn reading(reading: &Reading) -> String {
    let (agent, items, queued, open_card) = match reading {
        Reading::Terminal { text } => return text.clone(),
        Reading::Transcript { agent, items, queued, card, .. } => (agent, items, queued, card),
    };
    let former_agents = items
        .iter()
        .filter_map(|item| if let Item::HandedOff { from, .. } = item { Some(from) } else { None });
    let (mut page, mut former_agents) = (String::new(), former_agents.peekable());
    for (at, item) in items.iter().enumerate() {
        if item.is_agents() && !items[..at].last().is_some_and(Item::is_agents) {
            _ = writeln!(page, "\n{}:", former_agents.peek().unwrap_or(&agent));
        }
        _ = match item {
            Item::Message { from, text } => writeln!(page, "\n{}:\n{}", from.label(), body(text, agent)),
            Item::Unsent { from, text } => {
                writeln!(page, "\n{} (not sent):\n{}", from.label(), body(text, agent))
            }
            Item::Prose { voice: Voice::Reply, text } => writeln!(page, "{}", body(text, agent)),
            Item::Prose { voice: Voice::Thought, text } => {
                writeln!(page, "  ∴ Thinking {}", text::one_line(text, 200))
            }
            Item::Tool { call, state, output } => {
                let cause = if *state == ToolState::Failed && !output.trim().is_empty() {
                    format!(": {}", text::one_line(output, 300))
                } else {
                    String::new()
                };
                writeln!(
                    page,
                    "  {} {} {}{cause}",
                    state.glyph(),
                    call.name,
                    text::one_line(&call.subject, 200)
                )
            }
            Item::Ran { command, exit_code, output } => {
                writeln!(page, "\n! {} (exit {exit_code})\n{}", text::one_line(command, 400), output)
            }
            Item::HandedOff { from, to } => {
                former_agents.next();
                writeln!(page, "\n⇄ {to} takes over from {from}.")
            }
            Item::Notice { level, text } => writeln!(page, "{} {}", level.glyph(), text),
            Item::Proof(shown) => writeln!(page, "\n{}", proof(shown)),
            Item::Changes { title, files } => {
                let files: String =
                    files.iter().map(|file| format!("\n{}\n{}", file.path, file.hunks.trim_end())).collect();
                writeln!(page, "· {title}{files}")
            }
        };
    }
    page.extend(open_card.iter().map(|open| format!("\n{}\n", card(open))));
    page.extend(queued.iter().map(|text| format!("\nQueued:\n{}\n", body(text, agent))));
    page.trim_start().into()
}
