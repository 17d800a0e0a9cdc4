//! Words an action as a question for the user.

use std::path::Path;

use super::diff;
use super::paths::{Scope, resolve};
use crate::model::{Action, CardKind, Detail, Question, text};

pub fn question(action: &Action, scope: &Scope) -> Question {
    let plain = |text: &str| Detail::Plain(text.into());
    let (title, detail) = match action {
        Action::ReadFile { path } | Action::Search { path, .. } => (None, plain(&path.to_string_lossy())),
        Action::WriteFile { path, content } => {
            (None, diff::of_write(present(path, scope).as_deref(), content))
        }
        Action::UpdateFile { path, replacements } => {
            (None, diff::of_update(present(path, scope).as_deref(), replacements))
        }
        Action::Patch { diff, .. } => (None, Detail::Diff(diff.clone())),
        Action::RunCommand { command, .. } => (Some("Run a command"), plain(command)),
        Action::FetchUrl { url } => (Some("Fetch a page"), plain(url)),
        Action::LeavePlan { plan } => (None, Detail::Markdown(plan.clone())),
        Action::Internal => (None, plain("This step stays inside the agent.")),
        Action::Other { input, .. } => (None, plain(input)),
    };
    let kind = if matches!(action, Action::LeavePlan { .. }) { CardKind::Plan } else { CardKind::Action };
    Question { kind, ..Question::new(title.map_or_else(|| label(action, scope), Into::into), detail) }
}

/// The action in one line, such as `Edit src/main.rs`.
pub fn label(action: &Action, scope: &Scope) -> String {
    let label = match action {
        Action::ReadFile { path } => format!("Read {}", scope.label(path)),
        Action::Search { path, .. } => format!("Search {}", scope.label(path)),
        Action::WriteFile { path, .. } if !path.exists() => format!("Create {}", scope.label(path)),
        Action::WriteFile { path, .. } | Action::UpdateFile { path, .. } => {
            format!("Edit {}", scope.label(path))
        }
        Action::Patch { paths, .. } => {
            format!("Edit {}", paths.iter().map(|path| scope.label(path)).collect::<Vec<_>>().join(", "))
        }
        Action::RunCommand { command, .. } => format!("Run {command}"),
        Action::FetchUrl { url } => format!("Fetch {url}"),
        Action::LeavePlan { .. } => "Carry out this plan".into(),
        Action::Internal => "Let the agent continue".into(),
        Action::Other { name, .. } => format!("Use {name}"),
    };
    text::one_line(&label, 1_000)
}

/// The file's text, if that can be shown.
fn present(path: &Path, scope: &Scope) -> Option<String> {
    match resolve(path)? {
        real if !real.exists() => Some(String::new()),
        real if scope.is_private(&real) => None,
        real => diff::text_of(&real),
    }
}
