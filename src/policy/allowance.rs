//! Allow rules: finding the one that lets a step through, and wording a narrow one that would.

use std::path::Path;

use super::paths::Scope;
use super::rules::Rulebook;
use super::rules::rule::{self, Address, Effect, Rule, literal};
use super::shell::{SimpleCommand, UNKNOWN};
use super::steps::Step;

/// Commands whose further arguments only choose what is built, checked or recorded.
const EVERYDAY: &[(&str, &str)] = &[
    ("npm pnpm yarn bun", "test run"),
    ("cargo", "bench build check clippy doc fmt nextest test"),
    ("go", "build fmt test vet"),
    ("git", "add commit"),
    ("eslint jest mypy prettier pytest ruff tsc vitest", ""),
];
const PATH_SPECIALS: &str = r"*?[]{}\!";

impl Rulebook {
    pub(super) fn allowance(&self, step: &Step<'_>, scope: &Scope) -> Option<&Rule> {
        self.naming(step).or_else(|| {
            // A command that only looks is its reads.
            let Step::Command(SimpleCommand { harmless: true, .. }, files) = step else { return None };
            let outside =
                files.iter().filter(|file| !file.real.as_ref().is_some_and(|real| scope.contains(real)));
            outside.map(|file| self.naming(&Step::File(file.clone()))).collect::<Option<Vec<_>>>()?.pop()
        })
    }

    fn naming(&self, step: &Step<'_>) -> Option<&Rule> {
        let action_type = step.action_type()?;
        let matches = |rule: &Rule| match step {
            Step::File(file) => file.real.as_ref().is_some_and(|real| rule.matches_path(real)),
            Step::Command(command, _) => command.text().is_some_and(|text| rule.matches_command(&text)),
            Step::Fetch(url) => rule.matches_url(url),
            Step::Tool(name) => rule.matches_text(name),
            Step::LeavePlan | Step::UnknownEdit => false,
        };
        self.on(Effect::Allow, &[action_type]).find(|rule| matches(rule))
    }
}

/// The rule that "always" would write for this step.
pub fn proposal(step: &Step<'_>, root: &Path) -> Option<String> {
    let glob = match step {
        Step::File(file) => {
            let real = file.real.as_ref()?;
            match real.strip_prefix(root).map(Path::to_str) {
                Ok(inside) => inside.map(|path| literal(path, PATH_SPECIALS)).map(|path| {
                    // A bare name would match in every folder.
                    if path.contains('/') && !path.starts_with('~') { path } else { format!("./{path}") }
                })?,
                Err(_) => literal(real.to_str()?, PATH_SPECIALS),
            }
        }
        Step::Command(command, _) => command_glob(command)?,
        Step::Fetch(url) => {
            let address = Some(Address::of(url)).filter(Address::is_plain)?;
            format!("{}://{}/*", address.scheme, address.host)
        }
        Step::Tool(name) if name.starts_with(rule::MCP) => return Some(literal(name, r"*?\")),
        Step::Tool(name) => literal(name, r"*?\"),
        Step::LeavePlan | Step::UnknownEdit => return None,
    };
    let is_readable = glob.len() <= 200 && !glob.contains(char::is_control) && glob == glob.trim();
    is_readable.then_some(format!("{}({glob})", step.action_type()?))
}

fn command_glob(command: &SimpleCommand) -> Option<String> {
    let words = command.words.as_ref()?;
    let has = |list: &str, at: usize| {
        list.split(' ').any(|listed| words.get(at).is_some_and(|word| word == listed))
    };
    let everyday =
        EVERYDAY.iter().find(|(programs, verbs)| has(programs, 0) && (verbs.is_empty() || has(verbs, 1)));
    let head = everyday.map(|(_, verbs)| if verbs.is_empty() { 1 } else { 2 + usize::from(has("run", 1)) });
    let is_name =
        |word: &String| word.starts_with(char::is_alphabetic) && !word.contains(['*', '?', '\\', ' ']);
    match head.and_then(|count| words.get(..count)).filter(|head| head.iter().all(is_name)) {
        // `npm run db*` would let `db:drop` through.
        Some(head) if has("run", 1) => Some(format!("{} *", head.join(" "))),
        Some(head) => Some(format!("{}*", head.join(" "))),
        None => command.text().filter(|text| !text.contains(UNKNOWN)).map(|text| literal(&text, r"*?\")),
    }
}
