//! Words an action as a question for the user.

use std::path::Path;

use super::diff;
use super::paths::{Scope, resolve};
use crate::model::{Action, Detail, Grant, Question};

pub fn question(action: &Action, scope: &Scope, always: Option<Grant>) -> Question {
    let plain = |text: &str| Detail::Plain(text.into());
    let look = |verb, path: &Path| (format!("{verb} {}", scope.label(path)), plain(&path.to_string_lossy()));
    let (title, detail) = match action {
        Action::ReadFile { path } => look("Read", path),
        Action::Search { path, .. } => look("Search", path),
        Action::WriteFile { path, content } => edit(path, scope, |old| diff::of_write(old, content)),
        Action::UpdateFile { path, replacements } => {
            edit(path, scope, |old| diff::of_update(old, replacements))
        }
        Action::Patch { paths, diff, .. } => {
            let names: Vec<_> = paths.iter().map(|path| scope.label(path)).collect();
            (format!("Edit {}", names.join(", ")), Detail::Diff(diff.clone()))
        }
        Action::RunCommand { command, .. } => ("Run a command".into(), plain(command)),
        Action::FetchUrl { url } => ("Fetch a page".into(), plain(url)),
        Action::LeavePlan { plan } => ("Carry out this plan".into(), Detail::Markdown(plan.clone())),
        Action::Internal => ("Let the agent continue".into(), plain("This step stays inside the agent.")),
        Action::Other { name, input } => (format!("Use {name}"), plain(input)),
    };
    Question { always, ..Question::new(title, detail) }
}

/// `compare` gets the file's present text, if that can be shown.
fn edit(path: &Path, scope: &Scope, compare: impl FnOnce(Option<&str>) -> Detail) -> (String, Detail) {
    let (verb, old) = match resolve(path) {
        Some(real) if !real.exists() => ("Create", Some(String::new())),
        Some(real) if !scope.is_private(&real) => ("Edit", diff::text_of(&real)),
        _ => ("Edit", None),
    };
    (format!("{verb} {}", scope.label(path)), compare(old.as_deref()))
}
