//! Making other people's text safe and short enough to show.

use std::borrow::Cow;
use std::path::Path;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

/// Swaps each character that a terminal would obey, or that reorders text, for a visible stand-in.
/// Line ends and tabs stay.
pub fn printable(text: &str) -> Cow<'_, str> {
    let obeyed = |c: char| {
        (c.is_control() && !matches!(c, '\n' | '\t'))
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(obeyed) {
        return Cow::Borrowed(text);
    }
    let stand_in = |c: char| match c {
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(c)),
        _ => None,
    };
    let shown = |c| if obeyed(c) { stand_in(c).unwrap_or(char::REPLACEMENT_CHARACTER) } else { c };
    Cow::Owned(text.replace("\r\n", "\n").chars().map(shown).collect())
}

/// A command's output without its colour codes, and with each progress line at its last state.
pub fn without_escapes(output: &str) -> Cow<'_, str> {
    if !output.contains(['\x1b', '\r']) {
        return Cow::Borrowed(output);
    }
    let last_state = |line: &str| {
        anstream::adapter::strip_str(line.trim_end_matches('\r').rsplit('\r').next().unwrap_or_default())
            .to_string()
    };
    Cow::Owned(output.lines().map(last_state).collect::<Vec<_>>().join("\n"))
}

/// The start of `text` as one printable line of at most `width` cells.
pub fn one_line(text: &str, width: usize) -> String {
    // No line needs more than a few bytes for each cell, so a huge text costs no more than a short one.
    let head = &text[..text.floor_char_boundary(width.saturating_mul(16).saturating_add(256))];
    let line = printable(head).split_whitespace().collect::<Vec<_>>().join(" ");
    if line.width() <= width {
        return line;
    }
    let mut used = 1;
    let fits = |grapheme: &&str| {
        used += grapheme.width();
        used <= width
    };
    let kept: String = line.graphemes(true).take_while(fits).collect();
    if width == 0 { kept } else { format!("{}…", kept.trim_end()) }
}

/// The same of Markdown, without its marks and its links' targets.
pub fn plain_line(markdown: &str, width: usize) -> String {
    let head = &markdown[..markdown.floor_char_boundary(width.saturating_mul(16).saturating_add(256))];
    let mut words = String::new();
    for event in Parser::new_ext(head, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH) {
        match event {
            Event::Text(text) | Event::Code(text) | Event::Html(text) | Event::InlineHtml(text) => {
                words += &text
            }
            Event::Start(Tag::Emphasis | Tag::Strong | Tag::Link { .. })
            | Event::End(TagEnd::Emphasis | TagEnd::Strong | TagEnd::Link) => {}
            _ => words.push(' '),
        }
    }
    one_line(&words, width)
}

/// As many whole parts of `a · b · c` as fit, or else the start of the first.
pub fn leading_parts(mut parts: &str, width: usize) -> String {
    while let Some((fewer, _)) = parts.rsplit_once(" · ").filter(|_| parts.width() > width) {
        parts = fewer;
    }
    one_line(parts, width)
}

/// A path in at most `width` cells. It loses its first folders before any of its file's name.
pub fn path_end(path: &str, width: usize) -> String {
    let shorter = path.match_indices('/').map(|(at, _)| format!("…{}", &path[at..]));
    let mut end = path.to_owned();
    for next in shorter {
        if end.width() <= width {
            break;
        }
        end = next;
    }
    one_line(&end, width)
}

/// A name as one part of a line whose parts are set off by `·` and brackets.
pub fn bare(name: &str) -> String {
    one_line(name, 200).replace('·', "-").replace('[', "(").replace(']', ")")
}

/// The same, in quotes.
pub fn quoted(title: &str) -> String {
    format!("\"{}\"", bare(title).replace('\\', "\\\\").replace('"', "\\\""))
}

/// Keeps both ends of a text that is longer than `limit` bytes, and says how much is left out.
pub fn abridged(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.to_owned();
    }
    let (head, tail) = (text.floor_char_boundary(limit / 2), text.ceil_char_boundary(text.len() - limit / 2));
    format!("{}\n… {} bytes left out …\n{}", &text[..head], tail - head, &text[tail..])
}

/// How many lines the hunks of a diff add and remove.
pub fn lines_changed(hunks: &str) -> (usize, usize) {
    let count = |sign| hunks.lines().filter(|line| line.starts_with(sign)).count();
    (count('+'), count('-'))
}

/// Hunks without their line numbers, for those that were not made from whole files.
pub fn unnumbered(hunks: &str) -> String {
    let is_header = |line: &&str| line.starts_with("@@");
    let lines = hunks.split_inclusive('\n').skip_while(is_header);
    lines.map(|line| if is_header(&line) { "@@\n" } else { line }).collect()
}

/// Such as `1 file` or `2 files`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Seconds since 1970.
pub fn now() -> u64 {
    std::time::SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

/// A span of time as people say it, such as `42s` or `3m 05s`.
pub fn duration(seconds: u64) -> String {
    match seconds {
        ..60 => format!("{seconds}s"),
        60..3_600 => format!("{}m {:02}s", seconds / 60, seconds % 60),
        _ => format!("{}h {:02}m", seconds / 3_600, seconds / 60 % 60),
    }
}

/// A count in a few digits, such as `950`, `31k` or `1.2M`.
pub fn rounded(count: u64) -> String {
    match count {
        ..1_000 => count.to_string(),
        1_000..999_500 => format!("{}k", (count + 500) / 1_000),
        _ => format!("{:.1}M", count as f64 / 1e6),
    }
}

/// `path` with the home folder written as `~`.
pub fn from_home(path: &Path, home: &Path) -> String {
    match path.strip_prefix(home) {
        Ok(rest) if rest.as_os_str().is_empty() => "~".into(),
        Ok(rest) => format!("~/{}", rest.display()),
        Err(_) => path.display().to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_become_visible_text() {
        assert_eq!(printable("a\x1b]52;c;x\x07\r\nb\rc\u{9b}\u{202e}"), "a␛]52;c;x␇\nb␍c��");
    }

    #[test]
    fn a_line_is_cut_by_cells_and_never_inside_a_character() {
        assert_eq!(one_line("fix\n  the login", 20), "fix the login");
        assert_eq!(one_line("日本語のテキスト", 6), "日本…");
        assert_eq!(one_line("abc", 0), "");
    }

    #[test]
    fn a_commands_colours_and_progress_lines_leave_only_its_words() {
        assert_eq!(without_escapes("10%\r100%\r\n\x1b[32mok\x1b[m"), "100%\nok");
    }

    #[test]
    fn a_line_of_markdown_keeps_only_its_words() {
        let reply = "## Done\n**Fixed** `a_b`, see [the page](vcode://preview/80/).\n- one\n- Vec<T>\n\n![Shot](~/a.png)";
        assert_eq!(plain_line(reply, 80), "Done Fixed a_b, see the page. one Vec<T> Shot");
    }

    #[test]
    fn a_note_loses_whole_parts_and_a_path_its_folders() {
        let note = |width| leading_parts("claude · done · site", width);
        assert_eq!([20, 19, 4].map(note), ["claude · done · site", "claude · done", "cla…"]);
        let path = |width| path_end("src/auth/login.rs", width);
        assert_eq!(
            [17, 16, 14, 6].map(path),
            ["src/auth/login.rs", "…/auth/login.rs", "…/login.rs", "…/log…"]
        );
    }

    #[test]
    fn a_long_text_keeps_both_ends() {
        assert_eq!(abridged("ééééé", 5), "é\n… 6 bytes left out …\né");
    }
}
