//! The `VCODE.md` files that every agent is given, and adding a note to one.

use std::io::Write;
use std::path::{Path, PathBuf};

use super::paths::{resolve, tidied};
use super::{Gate, Place};
use crate::config::Repository;
use crate::model::text;
use crate::sys::files;

/// It has to fit in one argument of a command, and it is paid for in every request.
const MOST_BYTES: usize = 96 * 1024;

struct Reader<'a> {
    gate: &'a Gate<'a>,
    home: &'a Path,
    seen: Vec<PathBuf>,
    told: String,
    problems: &'a mut Vec<String>,
}

/// All of a tab's memory, worded for an agent.
pub fn recall(place: &Place, gate: &Gate<'_>, problems: &mut Vec<String>) -> String {
    let own = place.repository();
    let others =
        place.folders.iter().filter(|folder| !folder.starts_with(&own.root)).map(|root| Repository::at(root));
    let mut reader =
        Reader { gate, home: place.paths.user_home(), seen: Vec::new(), told: String::new(), problems };
    reader.read_with_imports(&place.paths.memory(), None);
    for repository in others.chain([own.clone()]) {
        reader.read_with_imports(&repository.memory(), Some(&repository));
        reader.read_with_imports(&repository.local_memory(), Some(&repository));
    }
    if reader.told.is_empty() {
        return String::new();
    }
    format!(
        "The user keeps these notes for you. Follow them; a later one outranks an earlier one.\n{}",
        reader.told
    )
}

impl Reader<'_> {
    fn read_with_imports(&mut self, path: &Path, fence: Option<&Repository>) {
        let Some(notes) = self.read(path, fence) else { return };
        for name in imports(&notes) {
            let (folder, rest) = name
                .strip_prefix("~/")
                .map_or((path.parent().unwrap_or(path), name), |rest| (self.home, rest));
            let import = folder.join(rest);
            if is_meant_as_path(name) && !import.exists() {
                let notes = text::from_home(path, self.home);
                self.problems.push(format!("{notes} imports @{name}, and there is no such file."));
            }
            self.read(&import, fence);
        }
    }

    /// A name that is no file is just a word.
    fn read(&mut self, path: &Path, fence: Option<&Repository>) -> Option<String> {
        let real = resolve(path).filter(|real| real.is_file() && !self.seen.contains(real))?;
        self.seen.push(real.clone());
        let obstacle = match fence {
            Some(repository) if !repository.holds(&real) => Some("it is outside the repository".into()),
            _ => self.gate.forbids_reading(path),
        };
        let read = obstacle.map_or_else(|| files::read_text(&real).map_err(|error| error.to_string()), Err);
        let notes = read.and_then(|notes| match notes.unwrap_or_default().replace("\r\n", "\n") {
            notes if notes.contains('\0') => Err("it is not text".into()),
            notes if self.told.len() + notes.len() > MOST_BYTES => {
                Err(format!("memory can hold {} KB in all", MOST_BYTES / 1024))
            }
            notes => Ok(notes),
        });
        let name = text::from_home(&tidied(path), self.home);
        let notes =
            notes.map_err(|why| self.problems.push(format!("{name} is left out of memory: {why}."))).ok()?;
        if !notes.trim().is_empty() {
            self.told += &format!("\n<notes file={name:?}>\n{}\n</notes>\n", notes.trim());
        }
        Some(notes)
    }
}

/// Each `@path` that starts a word outside code.
fn imports(notes: &str) -> impl Iterator<Item = &str> {
    let prose = notes.split("```").step_by(2).flat_map(|text| text.split('`').step_by(2));
    let names = prose
        .flat_map(str::split_whitespace)
        .filter_map(|word| word.trim_start_matches('(').strip_prefix('@'));
    names.map(|name| name.trim_end_matches(['.', ',', ':', ';', '!', '?', ')']))
}

/// As against a person's or a package's name, such as `@ada.l` or `@types/node`.
fn is_meant_as_path(name: &str) -> bool {
    let has_kind =
        |kind: &std::ffi::OsStr| kind == "md" || kind == "txt" || (name.contains('/') && !name.contains('@'));
    ["./", "../", "~/"].iter().any(|start| name.starts_with(start))
        || Path::new(name).extension().is_some_and(has_kind)
}

pub fn add_note(path: &Path, note: &str) -> Result<(), String> {
    let append = || {
        let old = files::read_text(path)?.unwrap_or_default();
        let ending = if old.contains("\r\n") { "\r\n" } else { "\n" };
        let gap = if old.is_empty() || old.ends_with('\n') { "" } else { ending };
        let line = format!("{gap}- {note}{ending}");
        // A file in UTF-16 has to be written anew; any other keeps its bytes.
        if std::fs::read(path).is_ok_and(|bytes| bytes.contains(&0)) {
            return files::replace(path, &(old + &line), 0o666);
        }
        std::fs::File::options().create(true).append(true).open(path)?.write_all(line.as_bytes())
    };
    append().map_err(|error| format!("cannot add to {}: {error}", path.display()))
}
