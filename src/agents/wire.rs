//! What several vendors' wires have in common.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;
use similar::TextDiff;

use super::Output;
use crate::model::{Action, Event, Query, QueryOption, ToolCall, text};

const SUBJECT_BYTES: usize = 4_000;
/// A longer edit is shown without its diff.
const DIFFED_BYTES: usize = 256 * 1024;

/// A field as text, and empty when it is anything else.
pub fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// A line's JSON. Anything else becomes a row, since it may say why the agent misbehaves.
pub fn parse(line: &str, out: &mut Output) -> Option<Value> {
    let message = serde_json::from_str(line).ok().filter(Value::is_object);
    if message.is_none() && !line.trim().is_empty() {
        out.event(Event::info(format!("The agent printed: {}", text::one_line(line, 200))));
    }
    message
}

/// Reads a path as agents do: trimmed, and with `~` for the home folder.
pub fn resolve(folder: &Path, path: &str) -> PathBuf {
    let path = Path::new(path.trim());
    match path.strip_prefix("~").ok().zip(std::env::home_dir()) {
        Some((rest, home)) => home.join(rest),
        None => folder.join(path),
    }
}

/// The folder that holds all that a glob can match.
pub fn glob_root(base: &Path, pattern: &str) -> PathBuf {
    if ["..", "{/", ",/"].iter().any(|escape| pattern.contains(escape)) {
        return "/".into();
    }
    let is_literal = |part: &&str| !part.contains(['*', '?', '[', '{']);
    resolve(base, &pattern.split_inclusive('/').take_while(is_literal).collect::<String>())
}

/// The hunks that turn all of a file's `old` text into its `new`.
pub fn diff(old: &str, new: &str) -> Option<String> {
    let lines = (old.len() + new.len() <= DIFFED_BYTES)
        .then(|| TextDiff::configure().timeout(Duration::from_millis(2)).diff_lines(old, new))?;
    Some(lines.unified_diff().missing_newline_hint(false).to_string())
}

/// The same of pairs of texts whose place in the file is not known, and so without line numbers.
pub fn diff_of_parts<'a>(parts: impl IntoIterator<Item = (&'a str, &'a str)>) -> Option<String> {
    let hunks: Option<String> = parts.into_iter().map(|(old, new)| diff(old, new)).collect();
    hunks.as_deref().map(text::unnumbered)
}

/// The transcript's row for an action, so that all vendors' read alike. `None` for one that has no usual form.
pub fn row(action: &Action, folder: &Path) -> Option<ToolCall> {
    let shown = |path: &Path| match path.strip_prefix(folder).unwrap_or(path).display().to_string() {
        inside if inside.is_empty() => ".".into(),
        inside => inside,
    };
    let (name, subject, diff) = match action {
        Action::ReadFile { path } => ("Read", shown(path), None),
        Action::Search { path, .. } => ("Search", shown(path), None),
        Action::WriteFile { path, content } => ("Write", shown(path), diff_of_parts([("", &**content)])),
        Action::UpdateFile { path, replacements } => {
            ("Edit", shown(path), diff_of_parts(replacements.iter().map(|edit| (&*edit.old, &*edit.new))))
        }
        Action::Patch { paths, diff, .. } => {
            let names: Vec<_> = paths.iter().map(|path| shown(path)).collect();
            ("Edit", names.join(", "), (diff.len() <= DIFFED_BYTES).then(|| diff.clone()))
        }
        Action::RunCommand { command, .. } => (ToolCall::RUN, command.clone(), None),
        Action::FetchUrl { url } => ("Fetch", url.clone(), None),
        Action::LeavePlan { plan } => {
            let plan = text::abridged(plan, SUBJECT_BYTES);
            let row = named_row("Plan", &gist(&plan));
            return Some(ToolCall { plan: Some(plan), ..row });
        }
        Action::Internal | Action::Other { .. } => return None,
    };
    Some(ToolCall { diff, ..named_row(name, &subject) })
}

/// The words of a plan's first line that says more than "Plan".
fn gist(plan: &str) -> String {
    let words = |line| {
        let words = text::plain_line(line, 200);
        let (label, rest) = words.split_once(':').unwrap_or((&words, ""));
        if label.eq_ignore_ascii_case("plan") { rest.trim() } else { &words }.to_owned()
    };
    plan.lines().map(words).find(|words| !words.is_empty()).unwrap_or_default()
}

pub fn named_row(name: &str, subject: &str) -> ToolCall {
    ToolCall {
        name: text::one_line(name, 80),
        subject: text::abridged(subject, SUBJECT_BYTES),
        ..ToolCall::default()
    }
}

/// What a call of an unknown kind acts on: the first of its `telling` arguments that is text, or else any that is.
pub fn subject<'a>(input: &'a Value, telling: &[&str]) -> &'a str {
    let any = input.as_object().into_iter().flat_map(|fields| fields.values());
    telling.iter().map(|name| &input[name]).chain(any).find_map(Value::as_str).unwrap_or_default()
}

/// Vendors' questions differ only in the names of their fields.
pub fn queries(questions: &Value) -> Vec<Query> {
    let option = |option: &Value| QueryOption {
        label: string(&option["label"]).into(),
        note: string(&option["description"]).into(),
    };
    let query = |question: &Value| Query {
        text: question["question"].as_str().unwrap_or(string(&question["prompt"])).into(),
        options: list(&question["options"]).iter().map(option).collect(),
        multiple: ["multiple", "multiSelect", "allowMultiple"].iter().any(|name| question[name] == true),
    };
    list(questions).iter().map(query).collect()
}

/// A word that a shell takes as it is.
pub(super) fn quoted(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Replacement;

    #[test]
    fn a_plans_row_has_one_plain_line_and_keeps_the_rest() {
        for (plan, subject) in [
            ("## Plan\n\n1. Mend **the** `login`\n2. Test it", "Mend the login"),
            ("# Plan: Dark mode\n\n## Context", "Dark mode"),
            ("Plan ahead: buy milk", "Plan ahead: buy milk"),
            ("", ""),
        ] {
            let row = row(&Action::LeavePlan { plan: plan.into() }, Path::new("/p")).unwrap();
            assert_eq!((row.subject.as_str(), row.in_full()), (subject, plan));
        }
    }

    #[test]
    fn replacements_are_shown_without_line_numbers() {
        let replacements = [("a", "b"), ("@@ c\n", "@@ c\nd\n")]
            .map(|(old, new)| Replacement { old: old.into(), new: new.into(), everywhere: false })
            .into();
        let row = row(&Action::UpdateFile { path: "/p/f".into(), replacements }, Path::new("/p")).unwrap();
        assert_eq!(row.diff.as_deref(), Some("-a\n+b\n@@\n @@ c\n+d\n"));
    }
}
