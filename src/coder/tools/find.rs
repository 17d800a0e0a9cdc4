//! `list_files` and `search`. Both leave out each file that `read_file` would be denied.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use regex::bytes::{Regex, RegexBuilder};
use serde::Deserialize;

use super::{Call, RESULT_BYTES, aside, explained};
use crate::agents::wire;
use crate::model::{Action, Reach, text};
use crate::policy::{Gate, Place};

const MOST_WALKED: usize = 300_000;
const LARGEST_SEARCHED: u64 = 16 << 20;
const LONGEST_LINE: usize = 300;

#[derive(Deserialize)]
pub struct List {
    path: Option<String>,
    glob: Option<String>,
}

#[derive(Deserialize)]
pub struct Search {
    pattern: String,
    path: Option<String>,
    glob: Option<String>,
}

/// Holds files to the rules as they are now, however long a card has been open.
struct Sieve<'a> {
    gate: Gate<'a>,
    place: &'a Place,
    folder: &'a Path,
    /// The first file that it held back, and why.
    withheld: Option<String>,
}

impl Sieve<'_> {
    fn passes(&mut self, file: &Path) -> bool {
        let Some(why) = self.gate.forbids_reading(file) else { return true };
        self.withheld
            .get_or_insert_with(|| format!("{}: {}", shown(file, self.folder), self.place.shortened(&why)));
        false
    }
}

impl Call<'_> {
    pub(super) async fn list(&self, List { path, glob }: List) -> Result<String, String> {
        let subject = [path.as_deref().unwrap_or("."), glob.as_deref().unwrap_or_default()].join(" ");
        self.show(wire::named_row("List", &subject));
        self.look_under(path, glob, |_, files, sieve| listing(files, sieve)).await
    }

    pub(super) async fn search(&self, Search { pattern, path, glob }: Search) -> Result<String, String> {
        let regex = RegexBuilder::new(&pattern)
            .multi_line(true)
            .crlf(true)
            .build()
            .map_err(|error| error.to_string())?;
        self.show(wire::named_row("Search", &pattern));
        self.look_under(path, glob, move |root, files, sieve| matches(&regex, root, files, sieve)).await
    }

    async fn look_under(
        &self,
        path: Option<String>,
        glob: Option<String>,
        look: impl FnOnce(&Path, Vec<PathBuf>, &mut Sieve<'_>) -> String + Send + 'static,
    ) -> Result<String, String> {
        let root = self.path(path.as_deref().unwrap_or_default());
        self.agent
            .link
            .permission(&self.id, Action::Search { path: root.clone(), reach: Reach::Permitted })
            .await?;
        let (place, folder) = (self.agent.place.clone(), self.agent.folder.clone());
        aside(move || {
            let files = files(&root, glob.as_deref(), &folder)?;
            let mut sieve = Sieve { gate: Gate::at(&place), place: &place, folder: &folder, withheld: None };
            let page = look(&root, files, &mut sieve);
            Ok(match sieve.withheld {
                Some(first) => {
                    format!("{}\n[Some files may not be read, and are left out. {first}.]", page.trim_end())
                }
                None => page,
            })
        })
        .await
    }
}

fn listing(mut files: Vec<PathBuf>, sieve: &mut Sieve<'_>) -> String {
    files.sort_by_key(|file| file.components().count());
    let (mut page, mut rest) = (String::new(), files.iter());
    while page.len() < RESULT_BYTES / 2
        && let Some(file) = rest.find(|file| sieve.passes(file))
    {
        _ = writeln!(page, "{}", shown(file, sieve.folder));
    }
    page.extend(
        (rest.len() > 0).then(|| format!("[And {} deeper ones. Name a folder or a glob.]", rest.len())),
    );
    if page.is_empty() { "No files.".into() } else { page }
}

fn matches(regex: &Regex, root: &Path, files: Vec<PathBuf>, sieve: &mut Sieve<'_>) -> String {
    let (mut page, mut too_large, folder) = (String::new(), Vec::new(), sieve.folder);
    for file in files.into_iter().filter(|file| sieve.passes(file)) {
        // The gate has not judged where a link in the folder leads.
        let metadata = if file == root { file.metadata() } else { file.symlink_metadata() };
        let Some(metadata) = metadata.ok().filter(|metadata| metadata.is_file()) else { continue };
        if metadata.len() > LARGEST_SEARCHED {
            too_large.push(shown(&file, folder));
            continue;
        }
        let bytes = std::fs::read(&file).unwrap_or_default();
        if bytes.is_empty() || !regex.is_match(&bytes) || memchr::memchr(0, &bytes).is_some() {
            continue;
        }
        let lines = bytes.strip_suffix(b"\n").unwrap_or(&bytes).split(|byte| *byte == b'\n');
        for (line, number) in lines.zip(1..) {
            let line = line.strip_suffix(b"\r").unwrap_or(line);
            let Some(found) = regex.find(line) else { continue };
            _ = writeln!(page, "{}:{number}:{}", shown(&file, folder), excerpt(line, found.start()));
            if page.len() > RESULT_BYTES {
                return page + "[There are more. Narrow the pattern, the path or the glob.]";
            }
        }
    }
    if page.is_empty() {
        page += "No line matches.";
    }
    if !too_large.is_empty() {
        let names = text::abridged(&too_large.join(", "), LONGEST_LINE);
        _ = write!(page, "\n[Too large to search, though `grep` can: {names}]");
    }
    page
}

/// Of a long line, the part around the match.
fn excerpt(line: &[u8], at: usize) -> String {
    let from = at.saturating_sub(LONGEST_LINE / 3).min(line.len().saturating_sub(LONGEST_LINE));
    let to = line.len().min(from + LONGEST_LINE);
    let [before, after] = [from > 0, to < line.len()].map(|is_cut| if is_cut { "…" } else { "" });
    format!("{before}{}{after}", String::from_utf8_lossy(&line[from..to]).trim_end())
}

fn shown(file: &Path, folder: &Path) -> String {
    file.strip_prefix(folder).unwrap_or(file).display().to_string()
}

/// In the order of their names. A glob with no `/` is for the name alone; any other starts from the root or the folder.
fn files(root: &Path, glob: Option<&str>, folder: &Path) -> Result<Vec<PathBuf>, String> {
    root.metadata().map_err(|error| explained(root, &error))?;
    let glob = glob.filter(|glob| !glob.is_empty()).map(|glob| {
        if glob.contains('/') { glob.trim_start_matches("./").into() } else { format!("**/{glob}") }
    });
    let fits = |file: &PathBuf| {
        file == root
            || glob.as_ref().is_none_or(|glob| {
                [root, folder].iter().any(|start| fast_glob::glob_match(glob, shown(file, start)))
            })
    };
    let mut walk = ignore::WalkBuilder::new(root);
    walk.hidden(false).sort_by_file_name(Ord::cmp).filter_entry(|entry| entry.file_name() != ".git");
    let mut entries = walk.build().flatten();
    let is_file = |entry: &ignore::DirEntry| entry.file_type().is_some_and(|kind| !kind.is_dir());
    let files = entries
        .by_ref()
        .take(MOST_WALKED)
        .filter(is_file)
        .map(ignore::DirEntry::into_path)
        .filter(fits)
        .collect();
    entries.next().map_or(Ok(files), |_| {
        Err(format!("{} holds over {MOST_WALKED} files. Name a folder within it.", root.display()))
    })
}
