//! Which files checkpoints follow.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use super::*;

#[test]
fn commands_are_followed_except_in_what_is_ignored_or_excluded() {
    let scene = Scene::with(&[(".gitignore", "*.log\nbuild/\n"), ("sub/.gitignore", "!kept.log\n")]);
    let tab = scene.begin(1);
    command(&tab, || {
        for name in [".hidden", "a.log", "build/out", "sub/kept.log", "sub/b.log", ".git/HEAD", "private/key"]
        {
            scene.write(name, "new");
        }
    });
    assert_eq!(outline(&tab.preview(1).unwrap()), [(".hidden", None), ("sub/kept.log", None)]);
}

#[test]
fn a_subfolder_obeys_its_repositorys_ignore_files() {
    let scene = Scene::with(&[(".git/info/exclude", "*.tmp"), (".gitignore", "*.log"), ("sub/file", "")]);
    let folders = [scene.path("sub")];
    let tab = scene.store.of(TabId::new(1), &folders);
    tab.turn_begins("first").unwrap();
    command(&tab, || ["sub/a.log", "sub/a.tmp", "sub/a"].iter().for_each(|name| scene.write(name, "")));
    assert_eq!(outline(&tab.preview(1).unwrap()), [("a", None)]);
}

#[test]
fn a_change_of_the_ignore_rules_neither_creates_nor_deletes_files() {
    let scene = Scene::with(&[(".gitignore", ".env\nold/"), (".env", "x"), ("old/a/b", "x"), ("new/c", "x")]);
    let (start, tab) = (scene.tree(), scene.begin(1));
    command(&tab, || scene.write(".gitignore", "new/"));
    assert_eq!(outline(&tab.rewind(1, false).unwrap()), [(".gitignore", None)]);
    assert_eq!(scene.tree(), start);
}

#[test]
fn an_edited_file_stays_tracked_though_ignored_or_outside() {
    let scene = Scene::with(&[(".gitignore", ".env\nbuild/\nmade/"), (".env", "0"), ("build/conf", "0")]);
    let names =
        [scene.path(".env"), scene.path("build/conf"), scene.path("made/new"), scene.outside("notes")];
    let (start, tab) = (scene.tree(), scene.begin(1));
    names.iter().for_each(|name| scene.edit(&tab, name, "edited"));
    command(&tab, || names.iter().for_each(|name| scene.write(name, "by a command")));
    tab.rewind(1, false).unwrap();
    assert_eq!(scene.tree(), start);
    assert!(!scene.outside("notes").exists());
}

#[test]
fn an_outside_file_goes_back_to_what_this_tab_found() {
    let scene = Scene::with(&[]);
    let notes = scene.outside("notes");
    scene.edit(&scene.begin(1), &notes, "long ago");
    scene.write(&notes, "user");
    let tab = scene.store.of(TabId::new(2), &[]);
    tab.turn_begins("first").unwrap();
    scene.edit(&tab, &notes, "agent");
    tab.rewind(1, false).unwrap();
    assert_eq!(scene.read(&notes), "user");
}

#[test]
#[cfg(target_os = "linux")]
fn odd_names_are_restored_and_fifos_are_never_opened() {
    let scene = Scene::with(&[]);
    let name = OsStr::from_bytes(b"caf\xe9\n");
    scene.write(name, "first");
    rustix::fs::mkfifoat(rustix::fs::CWD, scene.path(".gitignore"), rustix::fs::Mode::RWXU).unwrap();
    let (start, tab) = (scene.tree(), scene.begin(1));
    scene.edit(&tab, name, "second");
    command(&tab, || scene.remove(name));
    tab.rewind(1, false).unwrap();
    assert_eq!(scene.tree(), start);
}

#[test]
fn a_write_that_keeps_size_and_time_is_seen() {
    let scene = Scene::with(&[("file", "aaa")]);
    let (modified, tab) = (fs::metadata(scene.path("file")).unwrap().modified().unwrap(), scene.begin(1));
    command(&tab, || {
        scene.write("file", "bbb");
        fs::File::open(scene.path("file")).unwrap().set_modified(modified).unwrap();
    });
    assert_eq!(tab.turn_ends().unwrap(), [scene.path("file")]);
}

#[test]
fn the_tabs_own_folder_comes_back_with_its_files() {
    let scene = Scene::with(&[("src/file", "first")]);
    let (start, tab) = (scene.tree(), scene.begin(1));
    command(&tab, || fs::remove_dir_all(&scene.folders[0]).unwrap());
    tab.rewind(1, false).unwrap();
    assert_eq!(scene.tree(), start);
}

#[test]
fn a_command_is_followed_into_the_ignored_files_that_it_redirects_to() {
    let scene = Scene::with(&[(".gitignore", ".env\nbuild/"), (".env", "0"), ("build/old", "0")]);
    let (start, tab, names) = (scene.tree(), scene.begin(1), [".env", "build/old", "build/new"]);
    tab.before(1, "command", &Extent::AnythingAnd(names.map(|name| scene.path(name)).into())).unwrap();
    names.iter().chain(&["other"]).for_each(|name| scene.write(name, "by a command"));
    tab.after(1).unwrap();
    tab.rewind(1, false).unwrap();
    assert_eq!(scene.tree(), start);
}

#[test]
fn commands_are_followed_in_what_git_tracks_though_it_is_ignored() {
    let scene = Scene::with(&[(".gitignore", "*.lock\ndist/"), ("a.lock", "0"), ("dist/deep/app.js", "0")]);
    for arguments in [&["init", "-q"][..], &["add", "-f", "."]] {
        let mut git = std::process::Command::new("git");
        assert!(git.args(arguments).env_clear().current_dir(scene.path("")).status().unwrap().success());
    }
    let (start, tab) = (scene.tree(), scene.begin(1));
    command(&tab, || {
        scene.write("a.lock", "by a command");
        scene.remove("dist");
    });
    tab.rewind(1, false).unwrap();
    assert_eq!(scene.tree(), start);
}
