//! An action taken apart into the steps that rules are about.

use std::path::{Path, PathBuf};

use super::paths::{Access, Touch, resolve};
use super::rules::rule::{self, CREATE, DELETE, READ, UPDATE};
use super::shell::{self, SimpleCommand};
use crate::model::{Action, Reach};

pub enum Step<'a> {
    File(FileUse),
    /// A command, with what it does to files by itself. Its redirections are steps of their own.
    Command(SimpleCommand, Vec<FileUse>),
    Fetch(&'a str),
    Tool(&'a str),
    LeavePlan,
    /// A patch that we could not read.
    UnknownEdit,
}

#[derive(Clone)]
pub struct FileUse {
    pub access: Access,
    pub spelled: PathBuf,
    /// `None` if that cannot be told, as through a loop of links.
    pub real: Option<PathBuf>,
}

impl From<Touch> for FileUse {
    fn from((access, spelled): Touch) -> Self {
        Self { access, real: resolve(&spelled), spelled }
    }
}

impl FileUse {
    pub fn is_change(&self) -> bool {
        matches!(self.access, Access::Edit | Access::Delete)
    }

    pub fn action_type(&self) -> &'static str {
        match self.access {
            Access::Edit if self.real.as_ref().is_some_and(|real| !real.exists()) => CREATE,
            Access::Edit => UPDATE,
            Access::Delete => DELETE,
            _ => READ,
        }
    }
}

impl<'a> Step<'a> {
    pub fn all_in(action: &'a Action, home: &Path) -> Vec<Self> {
        let file = |access, path: &Path| Self::File((access, path.into()).into());
        match action {
            Action::ReadFile { path } | Action::Search { path, reach: Reach::Permitted } => {
                vec![file(Access::Read, path)]
            }
            Action::Search { path, reach: Reach::Names } => vec![file(Access::List, path)],
            Action::Search { path, reach: Reach::Unignored } => vec![file(Access::SearchUnignored, path)],
            Action::Search { path, reach: Reach::Everything } => vec![file(Access::Search, path)],
            Action::WriteFile { path, .. } | Action::UpdateFile { path, .. } => {
                vec![file(Access::Edit, path)]
            }
            Action::Patch { paths, .. } if paths.is_empty() => vec![Self::UnknownEdit],
            Action::Patch { paths, deleted, .. } => {
                let access = |path| if deleted.contains(path) { Access::Delete } else { Access::Edit };
                paths.iter().map(|path| file(access(path), path)).collect()
            }
            Action::RunCommand { command: line, folder } => {
                let mut steps = Vec::new();
                for mut command in shell::commands(line, folder, home) {
                    steps.extend(command.redirects.drain(..).map(|touch| Self::File(touch.into())));
                    let files = command.touches.drain(..).map(Into::into).collect();
                    steps.push(Self::Command(command, files));
                }
                // A path may reach its command by way of a variable, or of another command's output.
                if steps.iter().any(|step| matches!(step, Self::Command(each, _) if each.may_hide_paths())) {
                    let guesses =
                        shell::guess_paths(line, home).map(|path| (Access::Guess, folder.join(path)).into());
                    let nothing =
                        SimpleCommand { words: Some(Vec::new()), harmless: true, ..SimpleCommand::default() };
                    steps.push(Self::Command(nothing, guesses.collect()));
                }
                steps
            }
            Action::FetchUrl { url } => {
                let read = url.strip_prefix("file://").map(|path| file(Access::Read, Path::new(path)));
                read.into_iter().chain([Self::Fetch(url)]).collect()
            }
            Action::LeavePlan { .. } => vec![Self::LeavePlan],
            Action::Internal => Vec::new(),
            Action::Other { name, .. } => vec![Self::Tool(name)],
        }
    }

    pub fn files(&self) -> &[FileUse] {
        match self {
            Self::File(file) => std::slice::from_ref(file),
            Self::Command(_, files) => files,
            _ => &[],
        }
    }

    /// As rules and hooks name it.
    pub fn action_type(&self) -> Option<&'a str> {
        match *self {
            Self::File(ref file) => Some(file.action_type()),
            Self::Command(..) => Some(rule::RUN),
            Self::Fetch(_) => Some(rule::FETCH),
            Self::Tool(name) => Some(if name.starts_with(rule::MCP) { name } else { rule::TOOL }),
            Self::UnknownEdit => Some(UPDATE),
            Self::LeavePlan => None,
        }
    }
}
