//! Whatever is wrong with the disk, a folder or the database, VCode says so and destroys nothing.

use std::fs;

use rusqlite::Connection;

use crate::rig::{Devbox, FAKE, Text};

const DATABASE: &str = "~/.vcode/state/vcode.db";

/// A stopped server with the conversations `Kept` and `Other`.
fn with_two_conversations() -> Devbox {
    let devbox = Devbox::with(&FAKE);
    for title in ["Kept", "Other"] {
        devbox.new_tab(&format!("--title {title} --prompt hello")).reply();
    }
    devbox.vcode("server stop").ok();
    devbox
}

fn database(devbox: &Devbox) -> Connection {
    Connection::open(devbox.path(DATABASE)).unwrap()
}

#[test]
fn a_tab_that_cannot_be_read_is_set_aside_and_returns_once_it_can() {
    let devbox = with_two_conversations();
    let replace = |from, to| {
        let update = "UPDATE tabs SET record = replace(record, ?, ?)";
        database(&devbox).execute(update, [from, to]).unwrap()
    };
    replace(r#""title":"Other""#, r#""title":["swordfish"]"#);
    assert_eq!(devbox.titles(), ["Kept"]);
    devbox.vcode("server status").ok().has("cannot read the record tabs/").has("set_aside");
    devbox.attach("").sees("cannot read the record tabs/");
    assert_eq!(devbox.tab("Kept").send("again").reply(), "Fine");
    devbox.vcode("server stop").ok();
    devbox.line_in("~/.vcode/state/server.log").has("cannot read the record").lacks("swordfish");
    let kept = database(&devbox).query_row("SELECT record FROM set_aside", [], |row| row.get::<_, String>(0));
    kept.unwrap().has("swordfish");

    replace(r#""title":["swordfish"]"#, r#""title":"Other""#);
    devbox.tab("Other").read().has("hello").has("Fine");
}

#[test]
fn tabs_outlive_damage_to_every_other_record() {
    let devbox = with_two_conversations();
    let damage = "UPDATE projects SET record = '{'; UPDATE facts SET value = '{';
                  UPDATE feed SET record = CAST(x'ff' AS TEXT); UPDATE receipts SET reply = '{'";
    database(&devbox).execute_batch(damage).unwrap();
    assert_eq!(devbox.tab("Kept").send("again").reply(), "Fine");
    devbox.vcode("server status").ok().has("cannot read the record").has(" more");
    devbox.vcode("view show Other").ok();
    devbox.attach("").sees("Kept").sees("Other");
}

#[test]
fn a_database_with_ruined_pages_or_from_a_newer_version_is_left_as_it_is() {
    let devbox = with_two_conversations();
    let (path, sound) = (devbox.path(DATABASE), database(&devbox));
    sound.pragma_update(None, "journal_mode", "DELETE").unwrap();
    sound.pragma_update(None, "journal_mode", "WAL").unwrap();
    drop(sound);
    let whole = fs::read(&path).unwrap();
    let ruined = [&whole[..4096], &vec![7; whole.len() - 4096]].concat();
    // The header has `user_version` at byte 60.
    let newer = [&whole[..60], &999_u32.to_be_bytes(), &whole[64..]].concat();
    for (bytes, advice) in
        [(&ruined[..], "move it away"), (&whole[..whole.len() / 2], "move it away"), (&newer, "newer VCode")]
    {
        fs::write(&path, bytes).unwrap();
        devbox.vcode("tab list").refused().has("vcode.db").has("left as it is").has(advice);
        devbox.vcode("server stop").ok();
        assert!(fs::read(&path).unwrap() == bytes);
    }
    fs::write(&path, whole).unwrap();
    devbox.tab("Kept").read().has("Fine");
}

#[test]
fn a_deleted_project_keeps_its_conversations_until_its_folder_is_back() {
    let devbox = Devbox::with(&FAKE);
    devbox.write("~/app/.git/HEAD", "ref: refs/heads/main\n");
    let tab = devbox.new_tab("--folder ../app --prompt hello");
    tab.reply();
    fs::remove_dir_all(devbox.path("~/app")).unwrap();
    devbox.vcode("tab new --shell --project app").refused().has("app does not exist; create it");
    tab.send("still running").failure().has("app does not exist; create it");
    devbox.vcode("server stop").ok();
    tab.send("anyone").failure().has("app does not exist; create it");
    tab.read().has("hello").has("Fine").has("anyone");
    assert!(!devbox.path("~/app").exists());
    fs::create_dir(devbox.path("~/app")).unwrap();
    assert_eq!(tab.send("again").reply(), "Fine");
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "needs /proc")]
fn a_very_long_home_works_and_one_too_long_for_the_database_says_so() {
    let mut devbox = Devbox::with(&FAKE);
    let home = |devbox: &Devbox, parts| devbox.path(&format!("~/{}", vec!["x".repeat(99); parts].join("/")));
    devbox.set_env("VCODE_HOME", home(&devbox, 50));
    devbox.vcode("tab list").refused().has("too long");
    devbox.set_env("VCODE_HOME", home(&devbox, 10));
    devbox.vcode("tab list").refused().has("too long").has("set VCODE_HOME");
    devbox.set_env("VCODE_HOME", home(&devbox, 3));
    assert_eq!(devbox.new_tab("--prompt hello").reply(), "Fine");
}
