//! A scratch folder with a store beside it, and tabs that act in it.

mod attribution;
mod coverage;
mod limits;
mod random;
mod reports;

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::{Checkpoints, Extent, Timeline};
use crate::model::{Obstacle, Rewind, TabId};

struct Scene {
    store: Checkpoints,
    folders: [PathBuf; 1],
    scratch: TempDir,
}

/// Each path's type and mode, and its content or target.
type Tree = BTreeMap<PathBuf, (u32, Vec<u8>)>;

impl Scene {
    fn with(files: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().unwrap();
        let folder = scratch.path().canonicalize().unwrap().join("project");
        fs::create_dir(&folder).unwrap();
        let store = Checkpoints::new(scratch.path().join("store"), vec![folder.join("private")]);
        let scene = Self { store, folders: [folder], scratch };
        files.iter().for_each(|(name, text)| scene.write(name, text));
        scene
    }

    fn restart(&mut self) {
        self.store = Checkpoints::new(self.scratch.path().join("store"), Vec::new());
    }

    fn tab(&self, number: u32) -> Timeline<'_> {
        self.store.of(TabId::new(number), &self.folders)
    }

    /// A tab whose first turn has begun.
    fn begin(&self, number: u32) -> Timeline<'_> {
        let tab = self.tab(number);
        tab.turn_begins("first").unwrap();
        tab
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folders[0].join(name)
    }

    fn outside(&self, name: &str) -> PathBuf {
        self.folders[0].with_file_name(name)
    }

    fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn chmod(&self, name: impl AsRef<Path>, mode: u32) {
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(mode)).unwrap();
    }

    fn remove(&self, name: impl AsRef<Path>) {
        let path = self.path(name);
        match fs::symlink_metadata(&path) {
            Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path).unwrap(),
            Ok(_) => fs::remove_file(path).unwrap(),
            Err(_) => {}
        }
    }

    fn read(&self, name: impl AsRef<Path>) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn edit(&self, tab: &Timeline<'_>, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        tab.before(1, "edit", &Extent::Files(vec![self.path(&name)])).unwrap();
        self.write(name, content);
        tab.after(1).unwrap();
    }

    fn tree(&self) -> Tree {
        let (mut tree, mut folders) = (Tree::new(), self.folders.to_vec());
        while let Some(folder) = folders.pop() {
            for path in fs::read_dir(folder).unwrap().map(|child| child.unwrap().path()) {
                let metadata = fs::symlink_metadata(&path).unwrap();
                let content = match fs::read_link(&path) {
                    Ok(target) => target.into_os_string().into_vec(),
                    Err(_) if metadata.is_file() => fs::read(&path).unwrap(),
                    Err(_) => Vec::new(),
                };
                folders.extend(metadata.is_dir().then(|| path.clone()));
                tree.insert(path, (metadata.mode(), content));
            }
        }
        tree
    }
}

fn command(tab: &Timeline<'_>, run: impl FnOnce()) {
    tab.before(2, "command", &Extent::Anything).unwrap();
    run();
    tab.after(2).unwrap();
}

const CONFLICT: Option<Obstacle> = Some(Obstacle::ChangedSince);

fn outline(rewind: &Rewind) -> Vec<(&str, Option<Obstacle>)> {
    rewind.files.iter().map(|file| (file.path.as_str(), file.obstacle)).collect()
}
