//! `vcode tab`, `view` and `todo`, on shells.

use std::fs::File;

use serde_json::json;

use crate::rig::{Devbox, Text, eventually};

#[test]
fn tab_new_prints_an_id_that_the_list_describes() {
    let devbox = Devbox::new();
    let tab = devbox.new_tab("--shell --title Build");
    assert!(tab.name.len() == 8 && tab.name.bytes().all(|byte| byte.is_ascii_hexdigit()), "{}", tab.name);
    let facts =
        ["title", "project", "folder", "agent", "mode", "status"].map(|fact| tab.info()[fact].clone());
    assert_eq!(json!(facts), json!(["Build", "site", devbox.path("~/site"), "shell", null, "idle"]));
    let table = format!(
        "ID        STATUS  AGENT  MODE  PROJECT  TITLE\n{}  idle    shell  -     site     Build",
        tab.name
    );
    assert_eq!(devbox.vcode("tab list").ok(), table);
}

#[test]
fn a_tab_is_named_by_its_id_the_start_of_it_or_its_title() {
    let devbox = Devbox::new();
    let tab = devbox.new_tab("--shell --title 'Run tests'");
    for (at, name) in [&tab.name, &tab.name[..3], "run TESTS"].into_iter().enumerate() {
        devbox.tab(name).send(&format!("echo {at} > reached-{at}"));
        assert_eq!(devbox.line_in(&format!("reached-{at}")), at.to_string());
    }
}

#[test]
fn read_gives_a_shells_last_lines_from_its_history() {
    let devbox = Devbox::new();
    let tab = devbox.new_tab("--shell --prompt 'seq 100; cat'");
    let last: Vec<_> = (41..=100).map(|number| number.to_string()).collect();
    assert_eq!(tab.prints("100").run("read --last 60").ok(), last.join("\n"));
}

#[test]
fn send_takes_its_text_from_standard_input() {
    let devbox = Devbox::new();
    devbox.new_tab("--shell");
    devbox.write("lines", "word=piped\necho $word > out\n");
    let sent =
        devbox.command("vcode tab send sh -").stdin(File::open(devbox.path("lines")).unwrap()).status();
    assert!(sent.unwrap().success());
    assert_eq!(devbox.line_in("out"), "piped");
}

#[test]
fn stop_interrupts_a_shells_job_and_keeps_the_shell() {
    let devbox = Devbox::new();
    let tab = devbox.new_tab("--shell");
    tab.send("sh -c 'echo $$ > pid; exec sleep 600'");
    let job = devbox.process_in("pid");
    tab.run("stop").ok();
    job.ends();
    assert_eq!(tab.send("echo alive > out").info()["status"], "idle");
    assert_eq!(devbox.line_in("out"), "alive");
}

#[test]
fn close_ends_the_shell_and_reopen_brings_the_tab_back() {
    let devbox = Devbox::new();
    let tab = devbox.new_tab("--shell --title Build --prompt 'echo $$ > pid'");
    let shell = devbox.process_in("pid");
    tab.run("close").ok();
    shell.ends();
    tab.run("read").refused().has(&format!("is closed; `vcode tab reopen {}`", tab.name));
    assert_eq!(devbox.vcode("tab reopen").ok(), tab.name);
    assert_eq!(devbox.titles(), ["Build"]);
}

#[test]
fn view_arranges_the_attached_client() {
    let devbox = Devbox::new();
    let [top, bottom] = ["top", "bottom"].map(|title| devbox.new_tab(&format!("--shell --title {title}")));
    let terminal = devbox.attach("");
    devbox.vcode("view show top").ok();
    devbox.vcode("view split down bottom").ok();
    assert_eq!((terminal.find("─ top ──"), terminal.find("─ bottom ──")), ((0, 1), (0, 15)));
    assert_eq!(
        devbox.vcode("view list").ok(),
        format!("project site\n   {}  top\n*  {}  bottom", top.name, bottom.name)
    );
    devbox.vcode("view close").ok();
    terminal.loses("─ bottom ──").sees("2 $ bottom");
    devbox.vcode("view close").refused().has("there is no other pane");
}

#[test]
fn view_list_reports_what_keys_have_done() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("--shell");
    terminal.prefixed("%").prefixed("z");
    eventually("the zoom", || devbox.json("view list")["zoomed"] == true);
    assert_eq!(devbox.json("view list")["panes"][1]["focused"], true);
}

#[test]
fn todo_fills_the_plan_strip_of_its_own_tab() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("--shell");
    terminal.enter("v-code todo add Find Fix Ship >out && v-code todo next >out").sees("Plan 0/3 ● Find");
    terminal.enter("v-code todo next --note 'in login.ts' >out").sees("Plan 1/3 ● Fix");
    terminal.click("Plan").sees("✓ Find  in login.ts").sees("○ Ship");
    terminal.enter("v-code todo list > list");
    assert_eq!(devbox.line_in("list"), "✓ Find: in login.ts\n● Fix\n○ Ship");
    terminal.prefixed("c").loses("Plan");
    devbox.vcode("todo list").refused().has("run this inside one");
}

#[test]
fn a_call_bears_closed_streams_and_a_reader_that_has_left() {
    let devbox = Devbox::new();
    devbox.sh("vcode tab new --shell --title first <&- >&- 2>&-");
    assert_eq!(devbox.titles(), ["first"]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(devbox.command("vcode tab list").stdout(writer).status().unwrap().code(), Some(0));
}

#[test]
fn a_groups_options_may_stand_before_or_after_its_command() {
    let devbox = Devbox::new();
    devbox.new_tab("--shell");
    let [before, after] = ["tab --json list", "tab list --json"].map(|line| devbox.vcode(line).ok());
    assert!(before.starts_with("[{") && after.starts_with("[{"), "{before}\n{after}");
    assert!(devbox.vcode("tab list --help").ok().contains("Usage: vcode tab list"));
}
