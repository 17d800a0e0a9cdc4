//! Which project a folder belongs to, and what one with no tabs shows.

use insta::assert_snapshot;

use crate::rig::{Devbox, Terminal, Text};

fn attach_in<'a>(devbox: &'a Devbox, folder: &str) -> Terminal<'a> {
    let mut command = devbox.command("vcode");
    command.current_dir(devbox.path(folder));
    Terminal::open(command, Terminal::USUAL_SIZE)
}

#[test]
fn the_empty_page_says_how_to_add_an_agent() {
    let devbox = Devbox::new();
    assert_snapshot!(devbox.attach("").snapshot());
}

#[test]
fn a_bang_on_the_empty_page_runs_in_a_new_shell() {
    let devbox = Devbox::new();
    devbox.attach("").enter("!echo is-$((6 * 7))").sees("1 $ sh").sees("is-42");
}

#[test]
fn the_empty_pages_draft_survives_a_stop() {
    let devbox = Devbox::new();
    let mut terminal = devbox.attach("");
    terminal.press("half a thought").sees("half a thought");
    devbox.vcode("server stop").ok();
    terminal.exits(0);
    devbox.attach("").sees("half a thought");
}

#[test]
fn a_folder_in_a_repository_belongs_to_the_repositorys_project() {
    let devbox = Devbox::new();
    devbox.write("src/auth/login.ts", "");
    attach_in(&devbox, "src/auth").sees("site ▾").sees("site  ~/site");
}

#[test]
fn the_home_folder_opens_worktop_or_the_project_used_last() {
    let devbox = Devbox::new();
    attach_in(&devbox, "~/").sees("Worktop ▾");
    devbox.attach("").sees("site ▾");
    attach_in(&devbox, "~/").sees("site ▾");
}

#[test]
fn a_repository_at_or_above_the_home_folder_claims_nothing_in_it() {
    let devbox = Devbox::new();
    ["~/.git/HEAD", "~/../.git/HEAD", "~/notes/today.md"].iter().for_each(|file| devbox.write(file, ""));
    attach_in(&devbox, "~/").sees("Worktop ▾");
    attach_in(&devbox, "~/notes").sees("notes ▾");
}

#[test]
fn each_project_has_its_own_tabs() {
    let devbox = Devbox::new();
    devbox.write("~/notes/today.md", "");
    devbox.new_tab("--shell --title serve");
    devbox.new_tab("--shell --title write --folder ../notes");
    let terminal = devbox.attach("");
    terminal.sees("site ▾ │ 1 $ serve  +").prefixed("g").sees("Projects").enter("notes");
    terminal.sees("notes ▾ │ 1 $ write  +").click("notes ▾").click("Worktop (0)").sees("Worktop ▾ │ +");
}

#[test]
fn two_folders_of_one_name_are_told_apart() {
    let devbox = Devbox::new();
    devbox.write("~/old/site/index.html", "");
    assert_eq!(devbox.new_tab("--shell").info()["project"], "site");
    assert_eq!(devbox.new_tab("--shell --folder ../old/site").info()["project"], "old/site");
}

#[test]
fn a_project_of_several_folders_is_made_changed_and_removed() {
    let devbox = Devbox::new();
    ["~/api/x", "~/web/x"].into_iter().for_each(|file| devbox.write(file, ""));
    devbox.vcode("project add ../api ../web --name shop").ok();
    devbox.vcode("project add ../web --name Shop").refused().has("a name of its own");
    devbox.vcode("project add ..").refused().has("too broad");
    devbox.vcode("project edit Worktop --name x").refused().has("built in");
    let tab = devbox.new_tab("--shell --folder ../web");
    devbox.vcode("project edit shop --name store --remove ../api").ok();
    devbox.vcode("project edit store --remove ../web").refused().has("from 1 to 32 folders");
    devbox.vcode("server stop").ok();
    assert_eq!(devbox.json("project list")[1]["folders"], serde_json::json!([devbox.path("~/web")]));
    assert_eq!(tab.info()["project"], "store");
    devbox.vcode("project remove store").refused().has("1 tab open");
    tab.run("close").ok();
    devbox.vcode("project remove store").ok();
    tab.run("reopen").ok();
    assert_eq!((tab.info()["project"].as_str(), devbox.read("~/web/x").is_some()), (Some("Worktop"), true));
}
