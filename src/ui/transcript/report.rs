//! A notice of several lines that the user has asked for, such as `/help`.

use ratatui::style::Style;
use ratatui::text::Span;

use crate::config::{Role, Theme};
use crate::ui::wrap::{Row, indented, wrap_text};

/// A line is a heading if it has no indent and the next has one.
pub(super) fn rows(text: &str, width: usize, theme: &Theme) -> Vec<Row> {
    let nexts = text.lines().skip(1).chain([""]);
    let line_rows = |(line, next): (&str, &str)| {
        let is_heading = !line.starts_with(' ') && next.starts_with(' ');
        hanging(line, if is_heading { theme[Role::Heading] } else { Style::new() }, width)
    };
    text.lines().zip(nexts).flat_map(line_rows).collect()
}

/// What does not fit goes on under the line's second column, or else a little further in than its start.
fn hanging(line: &str, style: Style, width: usize) -> Vec<Row> {
    let indent_at = |at: usize| line.len() - line[at..].trim_start_matches(' ').len();
    let margin = indent_at(0);
    let second_column = line[margin..].find("  ").map(|gap| indent_at(margin + gap));
    let is_fit =
        |at: &usize| *at <= width / 2 && line[..*at].chars().all(|c| c == ' ' || c.is_ascii_graphic());
    if let Some(at) = second_column.filter(is_fit) {
        let lead = Span::styled(line[..at].to_owned(), style);
        return indented(wrap_text(&line[at..], style, width - at), &lead, &" ".repeat(at).into());
    }
    let (words, margin) = (&line[margin..], margin.min(width / 4));
    let hang = if margin == 0 { 0 } else { margin + 2 };
    // Padding that lined up columns only wastes a narrow row.
    let words = if margin + Span::raw(words).width() > width { squeezed(words) } else { words.into() };
    let fits = margin + Span::raw(&words).width() <= width;
    let rows = wrap_text(&words, style, width.saturating_sub(if fits { margin } else { hang }));
    indented(rows, &" ".repeat(margin).into(), &" ".repeat(hang).into())
}

fn squeezed(words: &str) -> String {
    words.split("  ").map(str::trim).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("  ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_stand_out_and_long_lines_hang() {
        let theme = Theme::default();
        let rows = rows(
            "Commands\n  /new  Start over with nothing\n  one rule that is far too long\nNone.",
            24,
            &theme,
        );
        let lines: Vec<_> = rows.iter().map(|row| row.to_string().trim_end().to_owned()).collect();
        assert_eq!(
            lines,
            [
                "Commands",
                "  /new  Start over with",
                "        nothing",
                "  one rule that is far",
                "    too long",
                "None."
            ]
        );
        assert_eq!([0, 5].map(|row| rows[row].spans[1].style), [theme[Role::Heading], Style::new()]);
    }
}
