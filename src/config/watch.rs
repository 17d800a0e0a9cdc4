//! Noticing edits to the user's files, and a new binary, without polling.

use std::convert::Infallible;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use notify::{Event, RecursiveMode, Watcher};

use super::Paths;

/// Editors save in several steps, and the file is whole only after the last.
const SAVING: Duration = Duration::from_millis(40);

/// Calls `changed` on a thread of its own once watching, and after each edit, for as long as the process runs.
pub fn watch(paths: Paths, binary: PathBuf, changed: impl Fn() + Send + 'static) {
    thread::spawn(move || run(&paths, binary, changed));
}

fn run(paths: &Paths, binary: PathBuf, changed: impl Fn()) -> Option<Infallible> {
    let (sender, edits) = mpsc::channel();
    let programs = binary.parent()?.to_owned();
    let is_edit = move |event: &Event| {
        !event.kind.is_access() && event.paths.iter().any(|path| is_users(path) || *path == binary)
    };
    let report =
        move |event: notify::Result<Event>| _ = event.as_ref().is_ok_and(&is_edit).then(|| sender.send(()));
    let mut watcher = notify::recommended_watcher(report).ok()?;
    let mut watch_all = || {
        let folders = [paths.root().into(), paths.keymaps(), paths.themes()];
        let files = folders.iter().flat_map(|folder| folder.read_dir().into_iter().flatten().flatten());
        // A file that is a link into someone's dotfiles is edited over there.
        let targets =
            files.filter(|file| is_users(&file.path())).filter_map(|file| file.path().canonicalize().ok());
        let linked: Vec<_> = targets.filter_map(|target| Some(target.parent()?.to_owned())).collect();
        folders
            .iter()
            .chain(&linked)
            .chain([&programs])
            .for_each(|folder| _ = watcher.watch(folder, RecursiveMode::NonRecursive));
    };
    loop {
        // An edit may have made one of the folders, or a link to somewhere new; and one may have
        // come before we were watching at all.
        watch_all();
        changed();
        edits.recv().ok()?;
        while edits.recv_timeout(SAVING).is_ok() {}
    }
}

fn is_users(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "toml" || extension == "json")
        || path.ends_with("keymaps")
        || path.ends_with("themes")
}
