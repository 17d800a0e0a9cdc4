//! The Proof section under a reply.

use ratatui::text::Span;

use super::Page;
use super::rows::{diff_beside_bar, file_row, tally};
use crate::config::{Role, Theme};
use crate::model::{Check, Claim, Evidence, Proof, ProvenFile, text};
use crate::ui::pictures::{Album, Spot, figure};
use crate::ui::wrap::{Row, indented, wrap};

/// How many files are listed until it is opened.
const FOLDED_FILES: usize = 12;

/// Adds to `rows`, and returns where the shots are among them.
pub(super) fn lay_out(
    proof: &Proof,
    is_open: bool,
    page: Page<'_>,
    album: Option<&Album<'_>>,
    rows: &mut Vec<Row>,
) -> Vec<Spot> {
    let (theme, width) = (page.theme, usize::from(page.size.width));
    let (margin, mut spots) = (Span::raw("  "), Vec::new());
    let title = wrap(&[Span::raw(proof.summary())], width.saturating_sub(7));
    rows.extend(indented(title, &Span::styled("Proof  ", theme[Role::Heading]), &"       ".into()));
    for (number, (shot, album)) in (1..).zip(proof.shots.iter().zip(album.into_iter().cycle())) {
        let (shown, places) =
            figure(&format!("Shot {number}"), &shot.to_string_lossy(), width.saturating_sub(2), theme, album);
        spots.extend(places.into_iter().map(|spot| spot.moved(rows.len(), margin.width())));
        rows.extend(indented(shown, &margin, &margin));
    }
    // Below the shots, which would push them out of sight.
    rows.extend(proof.checks.iter().flat_map(|check| check_rows(check, width, theme)));
    let listed = if is_open { proof.files.len() } else { FOLDED_FILES };
    for file in proof.files.iter().take(listed) {
        rows.extend(file_rows(file, page));
        rows.extend(diff_beside_bar(&file.hunks, if is_open { usize::MAX } else { 0 }, page));
    }
    if !is_open && !proof.files.is_empty() {
        let hint = match proof.files.len().saturating_sub(listed) {
            0 => format!("  … {} to review the diff", page.opener),
            more => format!("  … {more} more; {} to review", page.opener),
        };
        rows.push(Span::styled(hint, theme[Role::Muted]).into());
    }
    spots
}

fn file_rows(file: &ProvenFile, page: Page<'_>) -> Vec<Row> {
    let (muted, width) = (page.theme[Role::Muted], usize::from(page.size.width));
    let mut remarks = file.counts().map(|counts| tally(counts, page.theme)).unwrap_or_default();
    remarks.extend(file.note().map(|note| Span::styled(format!("  {note}"), muted)));
    let mut rows = vec![file_row(&file.path, remarks, page)];
    if let Some(old_name) = file.old_name() {
        let origin =
            Span::styled(format!(" from {}", text::path_end(old_name, width.saturating_sub(9))), muted);
        // The old name takes no room from the new one.
        if rows[0].width() + origin.width() <= width {
            rows[0].push_span(origin);
        } else {
            rows.push(vec!["   ".into(), origin].into());
        }
    }
    rows
}

fn check_rows(check: &Check, width: usize, theme: &Theme) -> Vec<Row> {
    let evidence = match check.evidence {
        Evidence::Seen => Role::Success,
        Evidence::StatusHidden | Evidence::Stale | Evidence::NotSeen => Role::Attention,
        Evidence::Contradicted => Role::Failure,
    };
    let verdict = match (check.claim, evidence) {
        (Claim::Failed, _) => Role::Failure,
        (Claim::Unclear, Role::Success) => Role::Attention,
        _ => evidence,
    };
    let words = [Span::styled(&check.command, theme[Role::Code]), Span::raw(format!(": {}", check.result))];
    let mark = Span::styled(format!("[{}]", check.evidence.name()), theme[evidence]);
    let room = width.saturating_sub(4);
    let mut rows = wrap(&words, room);
    // The mark stays in one piece.
    match rows.last_mut().filter(|last| last.width() + 1 + mark.width() <= room) {
        Some(last) => last.extend([" ".into(), mark]),
        None => rows.push(mark.into()),
    }
    let glyph = Span::styled(format!("  {} ", check.glyph()), theme[verdict]);
    indented(rows, &glyph, &"    ".into())
}
