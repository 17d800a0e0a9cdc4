//! One line of the doctor's report.

use serde::Serialize;

use crate::model::text;

const LONGEST: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum State {
    Good,
    /// Not set up, and nothing needs it.
    Absent,
    /// It works less well than it could, or may not work.
    Warning,
    Problem,
}

#[derive(Debug, Serialize)]
pub struct Finding {
    topic: String,
    state: State,
    words: String,
    fix: Option<String>,
}

impl Finding {
    fn new(state: State, topic: &str, words: &str) -> Self {
        Self { state, topic: text::one_line(topic, 40), words: text::one_line(words, LONGEST), fix: None }
    }

    pub fn good(topic: &str, words: impl AsRef<str>) -> Self {
        Self::new(State::Good, topic, words.as_ref())
    }

    pub fn absent(topic: &str, words: impl AsRef<str>) -> Self {
        Self::new(State::Absent, topic, words.as_ref())
    }

    pub fn warning(topic: &str, words: impl AsRef<str>) -> Self {
        Self::new(State::Warning, topic, words.as_ref())
    }

    pub fn problem(topic: &str, words: impl AsRef<str>) -> Self {
        Self::new(State::Problem, topic, words.as_ref())
    }

    pub fn mended_by(self, fix: impl AsRef<str>) -> Self {
        Self { fix: Some(text::one_line(fix.as_ref(), LONGEST)).filter(|fix| !fix.is_empty()), ..self }
    }

    pub fn is_problem(&self) -> bool {
        self.state == State::Problem
    }
}

pub fn report(findings: &[Finding]) -> String {
    let width = findings.iter().map(|finding| finding.topic.chars().count()).max().unwrap_or(0);
    let lines = |Finding { topic, state, words, fix }: &Finding| {
        let sign = match state {
            State::Good => '✓',
            State::Absent => '○',
            State::Warning => '!',
            State::Problem => '✗',
        };
        let fix = fix.as_ref().map(|fix| format!("  {:width$}  → {fix}\n", "")).unwrap_or_default();
        format!("{sign} {topic:width$}  {words}\n{fix}")
    };
    findings.iter().map(lines).collect()
}
