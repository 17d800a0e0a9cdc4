//! What happens past each limit.

use super::*;
use crate::policy::checkpoints::Refused;

#[test]
fn a_file_too_large_to_keep_is_shown_and_never_touched() {
    let mut scene = Scene::with(&[("shrinks", "too large"), ("grows", "ok")]);
    scene.store.limits.file_bytes = 4;
    let tab = scene.begin(1);
    scene.edit(&tab, "shrinks", "ok");
    command(&tab, || scene.write("grows", "too large"));
    let (left, lost) = (scene.tree(), Some(Obstacle::NotKept));
    assert_eq!(outline(&tab.rewind(1, true).unwrap()), [("grows", lost), ("shrinks", lost)]);
    assert_eq!(scene.tree(), left);
}

#[test]
fn a_folder_past_the_limits_is_refused_but_its_edits_are_covered() {
    for (entries, bytes, cause) in [(2, 100, "it has over 2 files"), (100, 2, "it holds over")] {
        let mut scene = Scene::with(&[("a", "0"), ("b", "0"), ("c", "0")]);
        (scene.store.limits.folder_entries, scene.store.limits.folder_bytes) = (entries, bytes);
        let tab = scene.tab(1);
        let error = tab.turn_begins("first").unwrap_err();
        assert!(error.is::<Refused>() && error.to_string().contains(cause), "{error}");
        assert!(tab.before(9, "command", &Extent::Anything).unwrap_err().is::<Refused>());
        scene.edit(&tab, "a", "1");
        tab.rewind(1, false).unwrap();
        assert_eq!(scene.read("a"), "0");
    }
}

#[test]
fn the_oldest_checkpoints_are_pruned_and_the_rest_keep_their_numbers() {
    let mut scene = Scene::with(&[("still", "never changed")]);
    scene.store.limits.store_bytes = 1 << 20;
    let noise = |turn| {
        let mut bytes = vec![0; 100_000];
        fastrand::Rng::with_seed(turn).fill(&mut bytes);
        bytes
    };
    let tab = scene.tab(1);
    for turn in 0..40 {
        tab.turn_begins("turn").unwrap();
        scene.edit(&tab, "file", noise(turn));
        assert!(scene.store.with(|db| db.size()).unwrap() <= 1 << 20);
    }
    let first = tab.list().unwrap()[0].number;
    let error = tab.preview(1).unwrap_err().to_string();
    assert_eq!(error, format!("there is no checkpoint 1; they run from {first} to 80"));
    command(&tab, || scene.remove("still"));
    tab.rewind(first, false).unwrap();
    assert_eq!(fs::read(scene.path("file")).unwrap(), noise(u64::from(first - 1) / 2 - 1));
    assert_eq!(scene.read("still"), "never changed");
}

#[test]
fn a_damaged_copy_is_reported_and_never_written() {
    let scene = Scene::with(&[("file", "first")]);
    let tab = scene.begin(1);
    scene.edit(&tab, "file", "second");
    scene.store.with(|db| db.run("UPDATE blobs SET packed = x'00'", [])).unwrap();
    assert!(tab.rewind(1, false).unwrap_err().to_string().contains("damaged"));
    assert_eq!(scene.read("file"), "second");
}
