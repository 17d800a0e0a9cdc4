//! Every version opens the databases that earlier ones wrote, which `tests/vcode/formats` holds as SQL.
//! When a migration is added, add the dump that `what_this_version_stores_…` leaves in `target/tmp`.

use std::fs;
use std::path::Path;

use rusqlite::Connection;

use super::watches::github::{GitHub, URL};
use crate::rig::builtin::ON_CHAT;
use crate::rig::{Devbox, FAKE, Text};

const DATABASE: &str = "~/.vcode/state/vcode.db";
/// Stands for the scratch folder in a dump.
const SCRATCH: &str = "{SCRATCH}";

fn scratch(devbox: &Devbox) -> String {
    devbox.path("").ancestors().nth(2).unwrap().to_str().unwrap().into()
}

/// Stores every kind of record, and returns the dump.
fn dump_of_everything() -> String {
    let mut devbox = Devbox::with(&FAKE);
    (ON_CHAT.install)(&mut devbox);
    devbox.add_tools(&["sqlite3"]);
    devbox.install("ssh", "exit 255");
    devbox.write(".gitignore", "heard\npid\n");
    devbox.commit_all();
    let _github = GitHub::serve(&devbox);

    let own = devbox.new_tab("--agent vcode --title Own --permission-mode full");
    own.send("forgotten").reply();
    own.send("/clear");
    own.send("%% think Pondering\n%% run echo ran-$((6 * 7)); sleep 1\n%% write new.txt Fresh\n%% slow 9 90")
        .reply();
    own.send("/diff").prints("+Fresh");
    own.send("/handoff claude carry on").reply();

    let work = devbox.new_tab("--agent claude --title Work --permission-mode full");
    let port = devbox.model.url().rsplit_once(':').unwrap().1.to_owned();
    let toolkit = "v-code todo add Survive; v-code tab send Own greetings; v-code proof --base main";
    work.obeys(&format!("{toolkit}; v-code watch pr {URL}")).printed().has("Watching");
    devbox.vcode(format!("preview {port}")).ok();
    work.send("!echo bang-$((6 * 7))").prints("bang-42");

    let cut = devbox.new_tab("--agent claude --title Cut --prompt please-ask");
    cut.card();
    cut.send("waiting");
    devbox.new_tab("--agent claude --title Tree --worktree --prompt hello").reply();
    let closed = devbox.new_tab("--agent claude --title Closed --prompt needle");
    closed.reply();
    closed.send("please-ask").card();
    closed.send("never sent");
    closed.run("close").ok();
    devbox.new_tab("--shell --title Shell");
    devbox.vcode("tab commander").ok();
    _ = devbox.vcode("box add far far.invalid");
    devbox.vcode("view show Work").ok();
    devbox.vcode("view split right Shell").ok();
    devbox.vcode("view show Work").ok();
    let terminal = devbox.attach("");
    terminal.enter("remembered");
    work.prints("remembered").reply();
    terminal.press("half a thought").sees("half a thought");
    devbox.write("~/empty/.git/HEAD", "");
    devbox
        .terminal(["sh", "-c", "cd ../empty; exec vcode"])
        .sees("Agents found")
        .press("a page")
        .sees("a page");
    own.reply();
    devbox.vcode("server stop").ok();

    let sql = devbox.sh(&format!("sqlite3 {DATABASE} .dump"));
    // A preview's receipt names the process that serves it, which is this one.
    let sql = sql.replace(&Vec::from_iter(std::env::args()).join(" "), "server");
    let version = devbox.sh(&format!("sqlite3 {DATABASE} 'PRAGMA user_version'"));
    format!("{}\nPRAGMA user_version = {version};\n", sql.replace(&scratch(&devbox), SCRATCH))
}

fn opens_whole(dump: &str) {
    let devbox = Devbox::with(&FAKE);
    devbox.write("~/empty/.git/HEAD", "");
    devbox.write(DATABASE, "");
    let sql = dump.replace(SCRATCH, &scratch(&devbox));
    Connection::open(devbox.path(DATABASE)).unwrap().execute_batch(&sql).unwrap();

    assert_eq!(devbox.titles(), ["Own", "Work", "Cut", "Tree", "Shell"]);
    assert_eq!(devbox.json("server status")["problems"], serde_json::json!([]));
    let [own, work, cut] = ["Own", "Work", "Cut"].map(|title| devbox.tab(title).read());
    devbox.tab("Own").run("read --last 99 --json").ok().has("ran-42");
    own.has("Thinking Pondering")
        .has("w7 w8")
        .has("+Fresh")
        .has("carry on")
        .has("greetings")
        .lacks("forgotten");
    work.has("Proof of").has("bang-42");
    cut.has("please-ask").has("waiting");
    for transcript in [own, work, cut] {
        transcript.lacks("damaged");
    }
    devbox.tab("Tree").info()["branch"].to_string().has("vcode/tree-");
    devbox.vcode("search needle").ok().has("Closed");
    devbox.vcode("tab reopen Closed").ok();
    devbox.tab("Closed").read().has("needle").has("Fine").has("never sent");
    devbox.vcode("feed").ok().has("Tree");
    devbox.vcode("watch list").ok().has("acme/site");
    devbox.vcode("preview list").ok().has("vcode://preview/");
    devbox.vcode("box list").ok().has("far.invalid");
    devbox.vcode("project list").ok().has("site").has("empty");
    devbox.vcode("view show Work").ok();
    devbox.attach("").sees("half a thought").sees("Survive");
    let page = devbox.terminal(["sh", "-c", "cd ../empty; exec vcode"]);
    page.sees("a page");
    assert_eq!(devbox.tab("Work").send("hello").reply(), "Fine");
}

#[test]
#[ignore = "needs git, gh and sqlite3"]
fn what_this_version_stores_opens_whole_from_a_dump() {
    let dump = dump_of_everything();
    fs::write(Path::new(env!("CARGO_TARGET_TMPDIR")).join("format.sql"), &dump).unwrap();
    opens_whole(&dump);
}

#[test]
fn the_database_of_format_3_opens_whole() {
    opens_whole(include_str!("../formats/3.sql"));
}
