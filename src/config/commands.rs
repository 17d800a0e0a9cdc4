//! Custom slash commands: a Markdown file each, whose text is the prompt.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::{Paths, Repository};
use crate::model::{CommandOffer, text};
use crate::sys::files;

const ARGUMENTS: &str = "$ARGUMENTS";

pub struct CustomCommand {
    /// With its links resolved.
    pub path: PathBuf,
    description: Option<String>,
    prompt: String,
}

impl CustomCommand {
    /// The repository's, or else the user's own.
    pub fn named(name: &str, repository: &Repository, paths: &Paths) -> Result<Option<Self>, String> {
        for (folder, is_shared) in [(repository.commands(), true), (paths.commands(), false)] {
            let file = folder.join(format!("{name}.md"));
            let Ok(path) = file.canonicalize() else { continue };
            if is_shared && !repository.holds(&path) {
                return Err(format!("{} leads out of the repository, so it is not read", file.display()));
            }
            let text = files::read_text(&path).map_err(|error| format!("{}: {error}", file.display()))?;
            return Ok(text.map(|text| Self::parse(path, &text.replace("\r\n", "\n"))));
        }
        Ok(None)
    }

    /// Files written for other agents start with a block of settings, which is no part of the prompt.
    fn parse(path: PathBuf, text: &str) -> Self {
        let (head, prompt) = front_matter(text).unwrap_or(("", text));
        let description = head.lines().find_map(|line| line.strip_prefix("description:"));
        Self { path, description: description.map(|words| words.trim().into()), prompt: prompt.trim().into() }
    }

    /// Arguments that the file has no place for go at its end.
    pub fn expand(&self, arguments: &str) -> String {
        if self.prompt.contains(ARGUMENTS) {
            self.prompt.replace(ARGUMENTS, arguments)
        } else {
            format!("{}\n\n{arguments}", self.prompt).trim().into()
        }
    }
}

/// The block between `---` lines at the top, and what follows it.
fn front_matter(text: &str) -> Option<(&str, &str)> {
    let is_fence = |line: &str| line.trim_end() == "---";
    let (_, rest) = text.split_once('\n').filter(|(first, _)| is_fence(first))?;
    let length = rest.split_inclusive('\n').take_while(|line| !is_fence(line)).map(str::len).sum();
    let (head, tail) = rest.split_at(length);
    Some((head, tail.strip_prefix("---")?))
}

pub fn list(root: &Path, paths: &Paths) -> Vec<CommandOffer> {
    let repository = Repository::at(root);
    let folders = [repository.commands(), paths.commands()];
    let offer = |file: std::fs::DirEntry| {
        let name = file.file_name().to_str()?.strip_suffix(".md")?.to_owned();
        let command = CustomCommand::named(&name, &repository, paths).ok()??;
        let is_typeable = !name.contains(|c: char| c.is_whitespace() || c == '.');
        is_typeable
            .then(|| (name, text::one_line(command.description.as_ref().unwrap_or(&command.prompt), 200)))
    };
    let found: BTreeMap<_, _> = folders
        .iter()
        .flat_map(|folder| folder.read_dir().into_iter().flatten().flatten())
        .filter_map(offer)
        .collect();
    found.into_iter().map(|(name, note)| CommandOffer { name, note }).collect()
}
