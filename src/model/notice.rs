//! News of a tab: what the user is notified of, and what the feed keeps.

use std::fmt;
use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::text;

const LONGEST_TEXT: usize = 180;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum NoticeKind {
    Done,
    NeedsYou,
    Failed,
    /// By a restart, which the user would not otherwise know of.
    Stopped,
    PullRequest,
    Worktree,
}

impl fmt::Display for NoticeKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Done => "done",
            Self::NeedsYou => "needs you",
            Self::Failed => "failed",
            Self::Stopped => "stopped",
            Self::PullRequest => "pull request",
            Self::Worktree => "worktree",
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Notice {
    /// Seconds since 1970.
    pub at: u64,
    pub address: super::TabName,
    pub title: String,
    pub project: String,
    pub kind: NoticeKind,
    pub text: String,
}

impl Notice {
    pub fn gist_of_reply(markdown: &str) -> String {
        text::plain_line(markdown, LONGEST_TEXT)
    }

    pub fn gist(words: &str) -> String {
        text::one_line(words, LONGEST_TEXT).chars().take(LONGEST_TEXT).collect()
    }
}

/// A line of the feed. No title or text can add a line or pass for another part.
impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_secs(self.at.min(1 << 36)))
            .to_string();
        let (day, minute) = (&time[..10], &time[11..16]);
        let (tab, title, project) =
            (text::bare(&self.address.0), text::quoted(&self.title), text::bare(&self.project));
        write!(
            f,
            "{day} {minute}Z · tab {tab} {title} · project {project} · {}: {}",
            self.kind,
            Self::gist(&self.text)
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(title: &str, project: &str, text: &str) -> String {
        let (address, kind) = (super::super::TabId::new(0x7f3a_1c2d).into(), NoticeKind::Done);
        Notice {
            at: 1_791_640_980,
            address,
            title: title.into(),
            project: project.into(),
            kind,
            text: text.into(),
        }
        .to_string()
    }

    #[test]
    fn a_line_has_the_time_the_tab_the_project_and_the_news() {
        let expected = "2026-10-10 14:03Z · tab 7f3a1c2d \"Fix login\" · project site · done: Tests pass.";
        assert_eq!(line("Fix login", "site", "Tests\npass.\n"), expected);
    }

    #[test]
    fn no_words_forge_a_part_or_a_line() {
        let forged = line(
            "a\" · project b · failed: \n",
            "c · failed: d",
            &format!("\x1b[2J\u{2028}{}", "é".repeat(500)),
        );
        let parts: Vec<_> = forged.split(" · ").collect();
        assert_eq!((parts.len(), parts[3].chars().count()), (4, "done: ".len() + LONGEST_TEXT), "{forged}");
        assert!(!forged.contains(['\n', '\x1b', '\u{2028}']));
    }
}
