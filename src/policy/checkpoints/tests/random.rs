//! Random changes to a tree, and rewinds across them.

use std::os::unix::fs::symlink;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::*;

#[derive(Clone, Debug)]
enum Op {
    Write(Vec<u8>),
    Remove,
    Folder,
    Link(PathBuf),
    Mode(u32),
    MoveTo(PathBuf),
}

/// Few names, so that changes collide.
fn path() -> impl Strategy<Value = PathBuf> {
    vec(select(&["a", "a.b", ".c"][..]), 1..4).prop_map(PathBuf::from_iter)
}

fn ops() -> impl Strategy<Value = Vec<(PathBuf, Op)>> {
    let op = prop_oneof![
        4 => vec(any::<u8>(), 0..3).prop_map(Op::Write),
        1 => Just(Op::Remove),
        1 => Just(Op::Folder),
        1 => path().prop_map(Op::Link),
        1 => select(&[0o700, 0o750, 0o777][..]).prop_map(Op::Mode),
        1 => path().prop_map(Op::MoveTo),
    ];
    vec((path(), op), 0..6)
}

fn apply(scene: &Scene, ops: &[(PathBuf, Op)]) {
    let is_folder = |name: &Path| scene.path(name).is_dir() && !scene.path(name).is_symlink();
    let make_folders = |name: &Path| {
        let mut folder = PathBuf::new();
        for part in name {
            folder.push(part);
            if !is_folder(&folder) {
                scene.remove(&folder);
                fs::create_dir(scene.path(&folder)).unwrap();
            }
        }
    };
    for (name, op) in ops {
        let path = scene.path(name);
        make_folders(name.parent().unwrap());
        match op {
            Op::Write(content) => {
                if path.is_symlink() || path.is_dir() {
                    scene.remove(name);
                }
                scene.write(name, content);
            }
            Op::Remove => scene.remove(name),
            Op::Folder => make_folders(name),
            Op::Link(target) => {
                scene.remove(name);
                symlink(target, path).unwrap();
            }
            Op::Mode(mode) if path.exists() && !path.is_symlink() => scene.chmod(name, *mode),
            Op::MoveTo(to) if path.exists() && !to.starts_with(name) && !name.starts_with(to) => {
                make_folders(to.parent().unwrap());
                scene.remove(to);
                fs::rename(path, scene.path(to)).unwrap();
            }
            Op::Mode(_) | Op::MoveTo(_) => {}
        }
    }
}

proptest! {
    #![proptest_config(crate::seeded(150))]

    #[test]
    fn a_rewind_and_its_undoing_restore_the_tree_byte_for_byte(
        start in ops(), turns in vec(ops(), 1..5), picks in vec(any::<Index>(), 1..4),
    ) {
        let scene = Scene::with(&[]);
        apply(&scene, &start);
        let (tab, mut trees) = (scene.tab(1), Vec::new());
        for ops in &turns {
            tab.turn_begins("turn").unwrap();
            trees.push((tab.list().unwrap().last().unwrap().number, scene.tree()));
            command(&tab, || apply(&scene, ops));
            tab.turn_ends().unwrap();
        }
        for pick in picks {
            let ((number, then), now) = (pick.get(&trees).clone(), scene.tree());
            let (listed, preview) = (tab.list().unwrap(), tab.preview(number).unwrap());
            let files = preview.files.iter().filter(|file| !file.path.ends_with('/')).count();
            prop_assert_eq!(listed[number as usize - 1].files, files);
            let rewind = tab.rewind(number, false).unwrap();
            prop_assert_eq!(&rewind.files, &preview.files);
            prop_assert_eq!(scene.tree(), then);
            trees.extend(rewind.undo.map(|undo| (undo, now)));
        }
        let (number, then) = trees.pop().unwrap();
        tab.rewind(number, false).unwrap();
        prop_assert_eq!(scene.tree(), then);
    }

    #[test]
    fn no_rewind_loses_what_the_user_did(start in ops(), agent in ops(), user in ops(), overwrite: bool) {
        let scene = Scene::with(&[]);
        apply(&scene, &start);
        let tab = scene.begin(1);
        command(&tab, || apply(&scene, &agent));
        let left = scene.tree();
        apply(&scene, &user);
        let mixed = scene.tree();

        let rewind = tab.rewind(1, overwrite).unwrap();
        if overwrite {
            prop_assert!(rewind.files.iter().all(|file| file.obstacle.is_none()));
        } else {
            let rewound = scene.tree();
            for (path, held) in mixed.iter().filter(|(path, held)| left.get(*path) != Some(held)) {
                prop_assert_eq!(rewound.get(path), Some(held));
            }
        }
        if let Some(undo) = rewind.undo {
            tab.rewind(undo, false).unwrap();
        }
        prop_assert_eq!(scene.tree(), mixed);
    }
}
