//! Lists, previews and diffs.

use super::*;
use crate::model::{Change, CheckpointKind, Span};

#[test]
fn the_list_has_every_turn_and_only_the_steps_that_changed_something() {
    let scene = Scene::with(&[]);
    let tab = scene.begin(1);
    command(&tab, || {});
    scene.edit(&tab, "a", "");
    command(&tab, || scene.write("b", ""));
    tab.turn_begins("second").unwrap();
    let files: Vec<_> = tab.list().unwrap().iter().map(|each| each.files).collect();
    assert_eq!(files, [2, 2, 1, 0]);

    assert_eq!(tab.rewind(3, false).unwrap().undo, Some(5));
    let list = tab.list().unwrap();
    let list: Vec<_> = list.iter().map(|each| (each.number, each.kind, each.label.as_str())).collect();
    let (turn, step, rewind) = (CheckpointKind::Turn, CheckpointKind::Step, CheckpointKind::Rewind);
    let last = (5, rewind, "before rewind to 3");
    assert_eq!(
        list,
        [(1, turn, "first"), (2, step, "edit"), (3, step, "command"), (4, turn, "second"), last]
    );
}

#[test]
fn a_preview_counts_lines_and_changes_nothing() {
    let scene = Scene::with(&[("changed", "a\nb\n"), ("gone", "a\n")]);
    let tab = scene.begin(1);
    command(&tab, || {
        scene.write("changed", "a\nc\nd\n");
        scene.remove("gone");
        scene.write("new/file", "a\n");
        fs::create_dir(scene.path("empty")).unwrap();
    });
    let (left, files) = (scene.tree(), tab.preview(1).unwrap().files);
    let files: Vec<_> =
        files.iter().map(|file| (file.path.as_str(), file.change, file.added, file.removed)).collect();
    let expected = [
        ("changed", Change::Restore, 1, 2),
        ("empty/", Change::Delete, 0, 0),
        ("gone", Change::Recreate, 1, 0),
        ("new/file", Change::Delete, 0, 1),
    ];
    assert_eq!(files, expected);
    assert_eq!(scene.tree(), left);
}

#[test]
fn a_diff_covers_one_turn_or_the_whole_tab() {
    let scene = Scene::with(&[("file", "a\n")]);
    let tab = scene.begin(1);
    scene.edit(&tab, "file", "b\n");
    tab.turn_begins("second").unwrap();
    scene.edit(&tab, "file", "c\n");
    let hunks = |span| tab.diff(span).unwrap().into_iter().map(|file| file.hunks).collect::<String>();
    assert_eq!(hunks(Span::Turn(1)), "@@ -1 +1 @@\n-a\n+b\n");
    assert_eq!(hunks(Span::Tab), "@@ -1 +1 @@\n-a\n+c\n");
    tab.rewind(1, false).unwrap();
    assert_eq!(hunks(Span::LastTurn), "@@ -1 +1 @@\n-b\n+c\n");
    assert_eq!(hunks(Span::Tab), "");
    assert_eq!(tab.diff(Span::Turn(3)).unwrap_err().to_string(), "there is no turn 3; this tab has had 2");
}

#[test]
fn changes_without_lines_get_a_sentence() {
    let scene = Scene::with(&[("script", "")]);
    scene.chmod("script", 0o644);
    let tab = scene.begin(1);
    command(&tab, || {
        scene.write("binary", [0, 1]);
        scene.write("huge", "line\n".repeat(300_000));
        scene.chmod("script", 0o755);
    });
    let hunks: Vec<_> = tab.diff(Span::LastTurn).unwrap().into_iter().map(|file| file.hunks).collect();
    let expected = ["A binary file changed.", "The file is too large to compare.", "(mode 644 → 755)"];
    assert_eq!(hunks, expected);
}

#[test]
fn a_forgotten_tab_has_no_checkpoints() {
    let scene = Scene::with(&[]);
    scene.edit(&scene.begin(1), "file", "");
    scene.store.forget(TabId::new(1)).unwrap();
    assert_eq!(
        scene.tab(1).preview(1).unwrap_err().to_string(),
        "there is no checkpoint 1; this tab has none"
    );
}

#[test]
fn a_mode_and_a_links_target_show_beside_the_lines() {
    let scene = Scene::with(&[("script", "a\n")]);
    let link = |target| std::os::unix::fs::symlink(target, scene.path("link")).unwrap();
    scene.chmod("script", 0o644);
    link("old");
    let tab = scene.begin(1);
    command(&tab, || {
        scene.write("script", "b\n");
        scene.chmod("script", 0o755);
        scene.remove("link");
        link("new");
    });
    let hunks: Vec<_> = tab.diff(Span::LastTurn).unwrap().into_iter().map(|file| file.hunks).collect();
    assert_eq!(hunks, ["(link to old → new)", "(mode 644 → 755)\n@@ -1 +1 @@\n-a\n+b\n"]);
    let notes: Vec<_> = tab.preview(1).unwrap().files.iter().map(|file| file.note()).collect();
    assert_eq!(notes, ["link to new → old", "+1 −1  mode 755 → 644"]);
    scene.write("script", "mine\n");
    assert_eq!(tab.preview(1).unwrap().files[1].verb(), "leave");
}
