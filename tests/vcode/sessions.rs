//! Listing, going back to and deleting conversations, and reaching the one at work.

use crate::rig::builtin::ON_CHAT;
use crate::rig::{Devbox, FAKE, Text, eventually};

#[test]
fn open_and_closed_conversations_are_listed_latest_first_without_shells_or_unused_tabs() {
    let devbox = Devbox::with(&ON_CHAT);
    devbox.vcode("sessions").ok().has("No conversations yet");
    let [older, newer] = ["Older", "Newer"].map(|title| devbox.new_tab(&format!("--title {title}")));
    newer.send("hello").reply();
    older.send("hello").reply();
    older.run("close").ok();
    devbox.new_tab("--shell");
    devbox.new_tab("").run("close").ok();
    let sessions = devbox.json("sessions");
    let facts =
        sessions.as_array().unwrap().iter().map(|each| format!("{} {}", each["title"], each["closed"]));
    assert_eq!(Vec::from_iter(facts), [r#""Older" true"#, r#""Newer" false"#]);
    devbox.vcode("sessions").ok().has(&format!("{}  closed", older.name)).lacks("COST");
    let tokens = sessions[0]["usage"]["input_tokens"].as_u64().unwrap();
    devbox.vcode("sessions --verbose").ok().has("COST").has("scripted/").has(&format!("  {tokens}  "));
}

#[test]
fn switch_reopens_a_conversation_and_makes_it_the_latest() {
    let devbox = Devbox::with(&FAKE);
    let [older, _] = ["Older", "Newer"].map(|title| devbox.new_tab(&format!("--title {title}")));
    older.run("close").ok();
    let screen = devbox.attach("");
    devbox.vcode("switch older").ok().has(&older.name);
    screen.sees("─ Older ──");
    assert_eq!(devbox.json("sessions")[0]["title"], "Older");

    let unnamed = devbox.vcode("switch");
    unnamed.stderr.has("Newer");
    unnamed.exits(2);
    devbox.terminal("vcode switch").sees("Switch to which?").enter("2").sees("Switched to");
    screen.sees("─ Newer ──");
    devbox.vcode("switch nothing").refused().has("`vcode sessions`");
}

#[test]
fn delete_leaves_nothing_of_a_conversation_and_all_of_the_others() {
    let devbox = Devbox::with(&ON_CHAT);
    let [kept, doomed] =
        ["Kept", "Doomed"].map(|title| devbox.new_tab(&format!("--title {title} --permission-mode full")));
    kept.send("%% run touch one\n%% say aardvark").reply();
    doomed.send("%% run touch two\n%% say zebra").reply();
    devbox.vcode(format!("view show {}", doomed.name)).ok();
    devbox.attach("").enter("typed zebra").sees("typed zebra");
    eventually("the typed message", || doomed.read().contains("typed zebra"));
    doomed.reply();
    let folders = ["state/histories", "run/agents"]
        .map(|them| devbox.path(&format!("~/.vcode/{them}/{}", doomed.name)));
    assert!(folders.iter().all(|folder| folder.exists()));

    devbox.vcode("delete Doomed --yes").ok().has("Deleted");
    assert!(!folders.iter().any(|folder| folder.exists()));
    for _ in ["now", "after a restart"] {
        devbox.vcode("sessions").ok().has("Kept").lacks("Doomed");
        devbox.vcode("feed").ok().has("aardvark").lacks("zebra");
        assert_eq!(devbox.vcode("search zebra").ok(), "");
        devbox.vcode("search aardvark").ok().has("Kept");
        doomed.run("reopen").refused();
        devbox.vcode("server restart").ok();
    }
    devbox.vcode("rewind Kept").ok().has("1  ");
    assert!(devbox.read("two").is_some());

    devbox.vcode("server stop").ok();
    let count = |file: &str, query: &str| -> u32 {
        let db = rusqlite::Connection::open(devbox.path(&format!("~/.vcode/state/{file}"))).unwrap();
        db.query_row(&format!("SELECT count(*) FROM {query}"), [], |row| row.get(0)).unwrap()
    };
    for rows in ["events WHERE event", "passages WHERE words", "facts WHERE value", "feed WHERE record"] {
        assert_eq!(count("vcode.db", &format!("{rows} LIKE '%zebra%'")), 0, "{rows}");
    }
    assert_eq!(count("vcode.db", "search WHERE search MATCH 'zebra'"), 0);
    assert_eq!(count("vcode.db", "receipts WHERE reply LIKE '%Doomed%'"), 0);
    let points = |tab: &str| count("checkpoints/checkpoints.db", &format!("points WHERE tab = '{tab}'"));
    assert!(points(&kept.name) > 0 && points(&doomed.name) == 0);
}

#[test]
fn delete_asks_first_and_never_guesses_between_namesakes() {
    let devbox = Devbox::with(&FAKE);
    let twins = [(); 2].map(|()| devbox.new_tab("--title Twin"));
    twins[0].run("close").ok();
    devbox.vcode("delete Twin --yes").refused().has("fits 2 tabs");
    let delete = format!("delete {}", twins[0].name);
    devbox.vcode(delete.as_str()).refused().has("add --yes");
    devbox.terminal(format!("vcode {delete}")).sees("[y/N]").enter("").sees("nothing was changed");
    devbox.terminal(format!("vcode {delete}")).sees("[y/N]").enter("y").sees("Deleted");
    devbox.vcode("sessions").ok().has(&twins[1].name).lacks(&twins[0].name);
}

#[test]
fn deleting_a_working_tab_ends_its_command() {
    let devbox = Devbox::with(&ON_CHAT);
    let tab = devbox.new_tab("--permission-mode full");
    tab.send("%% run sh -c 'echo $$ > pid; exec sleep 600'");
    let command = devbox.process_in("pid");
    devbox.vcode(["delete", "-y", &tab.name]).ok();
    command.ends();
    devbox.vcode("sessions").ok().has("No conversations");
}

#[test]
fn an_agent_deletes_nothing_unasked_even_at_full() {
    let devbox = Devbox::with(&FAKE);
    devbox.new_tab("--title Other");
    let tab = devbox.new_tab("--permission-mode full");
    let order = tab.obeys("v-code delete Other --yes");
    tab.card().has("Other").has("for good");
    tab.run("approve --deny").ok();
    order.printed().has("the user denied this");
    let order = tab.obeys("v-code delete Other --yes");
    tab.card();
    tab.run("approve").ok();
    order.printed().has("Deleted");
}

#[test]
fn steer_and_stop_list_the_candidates_unless_one_tab_is_at_work_in_this_project() {
    let devbox = Devbox::with(&ON_CHAT);
    let misused = |line: &str| {
        let ran = devbox.vcode(line);
        assert_eq!(ran.code, Some(2), "{ran:?}");
        ran.stderr
    };
    let hold = format!("%% await {}", devbox.latch("never"));
    devbox.write("~/other/file", "");
    let elsewhere = devbox.new_tab("--folder ../other --title Elsewhere");
    elsewhere.send(&hold);
    misused("stop").has("no agent's tab is open here");
    let [one, two] = ["One", "Two"].map(|title| devbox.new_tab(&format!("--title {title}")));
    misused("steer go").has("no tab is at work").has("One").lacks("Elsewhere");
    one.send(&hold);
    two.send(&hold);
    misused("stop").has("several tabs").has("One").has("Two");

    devbox.vcode("stop --tab One").ok();
    one.failure();
    devbox.sh("mkdir src && cd src && vcode stop");
    two.failure();
    assert_eq!(elsewhere.info()["status"], "working");
}
