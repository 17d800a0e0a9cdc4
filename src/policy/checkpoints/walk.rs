//! Finds the folders whose listing has changed, in parallel and without opening their files.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::{panic, thread};

use anyhow::{Result, ensure};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::Limits;
use super::state::{self, Stamp};
use crate::sys::files::unless_gone;

const MAX_THREADS: usize = 8;

pub struct Listing {
    pub folder: PathBuf,
    /// `None` if the folder cannot be read.
    pub entries: Option<Vec<Entry>>,
    pub fingerprint: Stamp,
}

#[derive(Hash)]
pub struct Entry<Name = OsString> {
    pub name: Name,
    pub stamp: Stamp,
    pub is_folder: bool,
    pub ignored: bool,
}

impl Entry<&OsStr> {
    fn into_owned(self) -> Entry {
        let Self { name, stamp, is_folder, ignored } = self;
        Entry { name: name.into(), stamp, is_folder, ignored }
    }
}

/// The listings under `root` whose fingerprints are not the `known` ones, parents first.
pub fn changed(
    root: &Path,
    known: &HashMap<OsString, Option<Stamp>>,
    excluded: &[PathBuf],
    limits: Limits,
) -> Result<Vec<Listing>> {
    let walk = Walk { known, excluded, limits, entries: AtomicU64::new(0), bytes: AtomicU64::new(0) };
    let threads = thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
    let mut listings = Vec::new();
    let mut level = vec![(root.to_owned(), Rules::above(root))];
    while !level.is_empty() {
        let next = AtomicUsize::new(0);
        let work = || {
            let (mut found, mut children) = (Found::default(), Children::default());
            while let Some((folder, rules)) = level.get(next.fetch_add(1, Relaxed)) {
                walk.visit(folder, rules, &mut children, &mut found)?;
            }
            anyhow::Ok(found)
        };
        let shares = thread::scope(|scope| {
            let spawn = |_| thread::Builder::new().spawn_scoped(scope, work).ok();
            let others: Vec<_> = (1..threads.min(level.len())).filter_map(spawn).collect();
            let mut shares = vec![work()];
            shares.extend(
                others.into_iter().map(|other| other.join().unwrap_or_else(|e| panic::resume_unwind(e))),
            );
            shares
        });
        level.clear();
        for found in shares {
            let found = found?;
            listings.extend(found.listings);
            level.extend(found.folders);
        }
    }
    Ok(listings)
}

struct Walk<'a> {
    known: &'a HashMap<OsString, Option<Stamp>>,
    excluded: &'a [PathBuf],
    limits: Limits,
    entries: AtomicU64,
    bytes: AtomicU64,
}

#[derive(Default)]
struct Found {
    listings: Vec<Listing>,
    folders: Vec<(PathBuf, Rules)>,
}

impl Walk<'_> {
    fn visit(&self, folder: &Path, rules: &Rules, children: &mut Children, found: &mut Found) -> Result<()> {
        let Limits { folder_entries, folder_bytes, file_bytes, .. } = self.limits;
        let Ok(count) = children.read(folder, folder_entries as usize + 1) else {
            found.listings.push(Listing { folder: folder.into(), entries: None, fingerprint: 0 });
            return Ok(());
        };
        ensure!(add(&self.entries, count as u64) <= folder_entries, "it has over {folder_entries} files");

        let rules = rules.within(folder, |wanted| children.iter().any(|(name, _)| name == wanted));
        let (mut entries, mut bytes, mut path) = (Vec::with_capacity(count), 0, folder.to_owned());
        for (name, metadata) in children.iter() {
            path.push(name);
            let is_folder = metadata.is_dir();
            let ignored = name == ".git"
                || self.excluded.iter().any(|excluded| excluded.as_os_str() == path.as_os_str())
                || rules.ignore(&path, is_folder);
            if !ignored && is_folder {
                found.folders.push((path.clone(), rules.clone()));
            } else if !ignored && metadata.len() <= file_bytes {
                bytes += metadata.len();
            }
            entries.push(Entry { name, stamp: state::stamp(metadata), is_folder, ignored });
            path.pop();
        }
        ensure!(add(&self.bytes, bytes) <= folder_bytes, "it holds over {} MiB", folder_bytes >> 20);

        // A sum, because the order of a listing means nothing.
        let fingerprint = entries.iter().map(state::digest).fold(0, Stamp::wrapping_add);
        if self.known.get(folder.as_os_str()) != Some(&Some(fingerprint)) {
            let entries = Some(entries.into_iter().map(Entry::into_owned).collect());
            found.listings.push(Listing { folder: folder.into(), entries, fingerprint });
        }
        Ok(())
    }
}

/// Room for one folder's children at a time. Threads that kept an allocation for each file would queue for the allocator.
#[derive(Default)]
struct Children {
    /// Each is ended by NUL.
    names: Vec<u8>,
    metadata: Vec<Metadata>,
}

impl Children {
    /// How many there are, up to `most`. A folder that has gone has none.
    fn read(&mut self, folder: &Path, most: usize) -> io::Result<usize> {
        self.names.clear();
        self.metadata.clear();
        for child in unless_gone(fs::read_dir(folder))?.into_iter().flatten().take(most) {
            let child = child.and_then(|child| Ok((child.file_name(), child.metadata()?)));
            if let Some((name, metadata)) = unless_gone(child)? {
                self.names.extend(name.as_bytes().iter().chain(&[0]));
                self.metadata.push(metadata);
            }
        }
        Ok(self.metadata.len())
    }

    fn iter(&self) -> impl Iterator<Item = (&OsStr, &Metadata)> {
        self.names.split(|&byte| byte == 0).map(OsStr::from_bytes).zip(&self.metadata)
    }
}

fn add(total: &AtomicU64, more: u64) -> u64 {
    total.fetch_add(more, Relaxed) + more
}

/// The ignore files in force, outermost first.
#[derive(Clone, Default)]
struct Rules(Vec<Arc<Gitignore>>);

impl Rules {
    /// Those of the repository around `root`, unless they ignore all of it.
    fn above(root: &Path) -> Self {
        let ancestors: Vec<_> = root.ancestors().collect();
        let top = ancestors.iter().position(|folder| folder.join(".git").exists()).unwrap_or(0);
        let mut rules = Self::default();
        for pair in ancestors[..=top].windows(2).rev() {
            rules = rules.within(pair[1], |name| pair[1].join(name).exists());
            if rules.ignore(pair[0], true) {
                return Self::default();
            }
        }
        rules
    }

    fn within(&self, folder: &Path, has: impl Fn(&str) -> bool) -> Self {
        let mut rules = self.clone();
        if has(".git") {
            rules.0 = Self::read(folder, ".git/info/exclude").into_iter().collect();
        }
        if has(".gitignore") {
            rules.0.extend(Self::read(folder, ".gitignore"));
        }
        rules
    }

    fn read(folder: &Path, name: &str) -> Option<Arc<Gitignore>> {
        let file = folder.join(name);
        fs::symlink_metadata(&file).ok().filter(Metadata::is_file)?;
        let mut builder = GitignoreBuilder::new(folder);
        // As in git, a bad pattern costs only its own line.
        builder.add(file);
        builder.build().ok().map(Arc::new)
    }

    fn ignore(&self, path: &Path, is_folder: bool) -> bool {
        let mut verdicts = self.0.iter().rev().map(|file| file.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}
