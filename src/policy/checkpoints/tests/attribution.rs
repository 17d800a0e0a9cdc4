//! Whose a change is, and what a rewind does about the changes of others.

use super::*;

#[test]
fn what_only_others_changed_is_left_alone() {
    let scene = Scene::with(&[("mine", "0"), ("users", "0"), ("theirs", "0")]);
    let (tab, other) = (scene.begin(1), scene.begin(2));
    scene.write("users", "1");
    command(&tab, || {
        scene.write("mine", "1");
        scene.edit(&other, "theirs", "1");
    });
    assert_eq!(outline(&tab.rewind(1, true).unwrap()), [("mine", None)]);
    assert_eq!(["mine", "users", "theirs"].map(|name| scene.read(name)), ["0", "1", "1"]);
}

#[test]
fn an_edit_that_another_tab_has_under_way_is_not_the_commands() {
    let scene = Scene::with(&[("file", "0")]);
    let (tab, other) = (scene.begin(1), scene.begin(2));
    other.before(7, "edit", &Extent::Files(vec![scene.path("file")])).unwrap();
    command(&tab, || scene.write("file", "1"));
    assert!(tab.turn_ends().unwrap().is_empty());
    assert_eq!(other.turn_ends().unwrap(), [scene.path("file")]);
}

#[test]
fn a_conflict_is_overwritten_only_on_request_and_that_can_be_undone() {
    let scene = Scene::with(&[("file", "first")]);
    let tab = scene.begin(1);
    scene.edit(&tab, "file", "agent");
    scene.write("file", "user");
    let refused = tab.rewind(1, false).unwrap();
    assert_eq!((outline(&refused), refused.undo), (vec![("file", CONFLICT)], None));
    assert_eq!(scene.read("file"), "user");

    let undo = tab.rewind(1, true).unwrap().undo.unwrap();
    assert_eq!(scene.read("file"), "first");
    tab.rewind(undo, false).unwrap();
    assert_eq!(scene.read("file"), "user");
}

#[test]
fn a_users_change_that_the_tab_built_on_is_a_conflict_only_from_before_it() {
    let scene = Scene::with(&[("file", "first")]);
    let tab = scene.begin(1);
    scene.write("file", "user");
    tab.turn_begins("second").unwrap();
    scene.edit(&tab, "file", "agent");
    assert_eq!(outline(&tab.preview(1).unwrap()), [("file", CONFLICT)]);
    tab.rewind(2, false).unwrap();
    assert_eq!(scene.read("file"), "user");
}

#[test]
fn a_change_during_the_commands_of_two_tabs_is_a_conflict_for_both() {
    let scene = Scene::with(&[]);
    let (tab, other) = (scene.begin(1), scene.begin(2));
    command(&tab, || command(&other, || scene.write("file", "whose?")));
    assert_eq!(outline(&tab.preview(1).unwrap()), [("file", CONFLICT)]);
    assert_eq!(outline(&other.preview(1).unwrap()), [("file", CONFLICT)]);
}

#[test]
fn windows_may_overlap_and_outlast_the_server() {
    let mut scene = Scene::with(&[("a", "0"), ("b", "0")]);
    let (start, tab) = (scene.tree(), scene.begin(1));
    tab.before(1, "A", &Extent::Anything).unwrap();
    scene.write("a", "1");
    tab.before(2, "B", &Extent::Anything).unwrap();
    tab.after(1).unwrap();
    scene.write("b", "1");
    scene.restart();
    assert_eq!(scene.tab(1).turn_ends().unwrap(), [scene.path("a"), scene.path("b")]);
    assert_eq!(outline(&scene.tab(1).preview(3).unwrap()), [("b", None)]);
    scene.tab(1).rewind(1, false).unwrap();
    assert_eq!(scene.tree(), start);
}

#[test]
fn a_new_folder_stays_for_the_users_file_in_it() {
    let scene = Scene::with(&[]);
    let tab = scene.begin(1);
    scene.edit(&tab, "new/agents", "");
    scene.write("new/users", "kept");
    assert_eq!(outline(&tab.rewind(1, true).unwrap()), [("new/agents", None)]);
    assert_eq!(scene.read("new/users"), "kept");
}

#[test]
fn nothing_is_written_through_a_link_that_took_a_folders_place() {
    let scene = Scene::with(&[("src/file", "first")]);
    let (start, tab) = (scene.tree(), scene.begin(1));
    scene.edit(&tab, "src/file", "agent");
    fs::rename(scene.path("src"), scene.outside("moved")).unwrap();
    std::os::unix::fs::symlink(scene.outside("moved"), scene.path("src")).unwrap();
    assert_eq!(outline(&tab.rewind(1, false).unwrap()), [("src", CONFLICT), ("src/file", CONFLICT)]);
    tab.rewind(1, true).unwrap();
    assert_eq!(scene.read(scene.outside("moved/file")), "agent");
    assert!(scene.tree().keys().eq(start.keys()));
    assert_eq!(scene.read("src/file"), "first");
}

#[test]
fn tabs_edit_and_rewind_at_once_in_one_folder() {
    let scene = Scene::with(&[("0", "a"), ("1", "a"), ("2", "a"), ("3", "a")]);
    let (start, scene) = (scene.tree(), &scene);
    std::thread::scope(|scope| {
        for number in 0..4 {
            scope.spawn(move || {
                let tab = scene.begin(number);
                for round in 0..10 {
                    scene.edit(&tab, number.to_string(), round.to_string());
                    command(&tab, || {});
                }
                assert_eq!(outline(&tab.rewind(1, false).unwrap()), [(number.to_string().as_str(), None)]);
            });
        }
    });
    assert_eq!(scene.tree(), start);
}
