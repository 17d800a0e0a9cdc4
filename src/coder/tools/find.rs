//! `list_files` and `search`.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use regex::bytes::RegexBuilder;
use serde::Deserialize;

use super::{Call, RESULT_BYTES, aside, explained};
use crate::agents::wire;
use crate::model::{Action, Reach};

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

impl Call<'_> {
    pub(super) async fn list(&self, List { path, glob }: List) -> Result<String, String> {
        let (root, folder) = (self.path(path.as_deref().unwrap_or_default()), self.agent.folder.clone());
        self.pass_gate(Action::Search { path: root.clone(), reach: Reach::Names }).await?;
        self.show(crate::agents::wire::named_row(
            "List",
            &[path.as_deref().unwrap_or("."), glob.as_deref().unwrap_or_default()].join(" "),
        ));
        aside(move || {
            let mut files = files(&root, glob.as_deref())?;
            files.sort_by_key(|file| file.components().count());
            let (mut page, mut rest) = (String::new(), files.iter());
            while page.len() < RESULT_BYTES / 2
                && let Some(file) = rest.next()
            {
                _ = writeln!(page, "{}", shown(file, &folder));
            }
            page.extend(
                (rest.len() > 0)
                    .then(|| format!("[And {} deeper ones. Name a folder or a glob.]", rest.len())),
            );
            Ok(if page.is_empty() { "No files.".into() } else { page })
        })
        .await
    }

    pub(super) async fn search(&self, Search { pattern, path, glob }: Search) -> Result<String, String> {
        let (root, folder) = (self.path(path.as_deref().unwrap_or_default()), self.agent.folder.clone());
        let regex = RegexBuilder::new(&pattern)
            .multi_line(true)
            .crlf(true)
            .build()
            .map_err(|error| error.to_string())?;
        self.show(wire::named_row("Search", &pattern));
        self.agent
            .link
            .permission(&self.id, Action::Search { path: root.clone(), reach: Reach::Unignored })
            .await?;
        aside(move || {
            let mut page = String::new();
            for file in files(&root, glob.as_deref())? {
                // The gate has not judged where a link in the folder leads.
                let metadata = if file == root { file.metadata() } else { file.symlink_metadata() };
                let is_plain =
                    metadata.is_ok_and(|metadata| metadata.is_file() && metadata.len() <= LARGEST_SEARCHED);
                let bytes = is_plain.then(|| std::fs::read(&file).ok()).flatten().unwrap_or_default();
                if !regex.is_match(&bytes) || memchr::memchr(0, &bytes).is_some() {
                    continue;
                }
                for (line, number) in
                    bytes.split(|byte| *byte == b'\n').zip(1..).filter(|(line, _)| regex.is_match(line))
                {
                    let line = String::from_utf8_lossy(&line[..line.len().min(LONGEST_LINE)]);
                    _ = writeln!(page, "{}:{number}:{}", shown(&file, &folder), line.trim_end());
                    if page.len() > RESULT_BYTES {
                        return Ok(page + "[There are more. Narrow the pattern, the path or the glob.]");
                    }
                }
            }
            Ok(if page.is_empty() { "No line matches.".into() } else { page })
        })
        .await
    }
}

fn shown(file: &Path, folder: &Path) -> String {
    file.strip_prefix(folder).unwrap_or(file).display().to_string()
}

/// In the order of their names. A glob with no `/` is for the name alone.
fn files(root: &Path, glob: Option<&str>) -> Result<Vec<PathBuf>, String> {
    root.metadata().map_err(|error| explained(root, &error))?;
    let glob = glob
        .filter(|glob| !glob.is_empty())
        .map(|glob| if glob.contains('/') { glob.into() } else { format!("**/{glob}") });
    let fits = |file: &PathBuf| {
        file == root || glob.as_ref().is_none_or(|glob| fast_glob::glob_match(glob, shown(file, root)))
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
