//! Opening, choosing and closing tabs on the screen, and finding the keys for it.

use crate::rig::keys::{CTRL_B, CTRL_W, ESCAPE};
use crate::rig::{Devbox, Terminal};

fn shells<'a>(devbox: &'a Devbox, titles: &[&str]) -> Terminal<'a> {
    titles.iter().for_each(|title| _ = devbox.new_tab(&format!("--shell --title {title}")));
    devbox.attach("")
}

#[test]
fn tmuxs_keys_a_click_and_the_list_each_choose_a_tab() {
    let devbox = Devbox::new();
    let terminal = shells(&devbox, &["one", "two", "three"]);
    for (key, title) in [("3", "three"), ("n", "one"), ("n", "two"), ("l", "one"), ("p", "three")] {
        terminal.prefixed(key).sees(&format!("─ {title} ──"));
    }
    terminal.click("2 $ two").sees("─ two ──");
    terminal.prefixed("w").sees("Tabs").enter("one").sees("─ one ──");
}

#[test]
fn the_strip_scrolls_to_keep_the_focused_tab_in_sight() {
    let devbox = Devbox::new();
    let terminal = shells(&devbox, &["first", "second", "third", "fourth", "fifth"]);
    terminal.resize((40, 15)).prefixed("1").sees("1 $ first").sees("›").loses("fifth");
    terminal.prefixed("5").sees("5 $ fifth").sees("‹").loses("first");
}

#[test]
fn a_tab_is_renamed_closed_and_reopened_by_key() {
    let devbox = Devbox::new();
    let terminal = shells(&devbox, &["old"]);
    terminal
        .prefixed(",")
        .sees("Rename the tab")
        .press(CTRL_W)
        .enter("日本語 build")
        .sees("1 $ 日本語 build");
    terminal.prefixed("&").sees("No agent was found");
    terminal.prefixed("u").sees("1 $ 日本語 build").sees("sh>");
}

#[test]
fn closing_a_busy_shell_asks_first() {
    let devbox = Devbox::new();
    let terminal = shells(&devbox, &["build"]);
    terminal.enter("sh -c 'echo $$ > pid; exec sleep 600'");
    let job = devbox.process_in("pid");
    terminal.prefixed("&").sees("build is busy").press("n").loses("is busy");
    assert!(job.is_alive());
    terminal.prefixed("&").sees("build is busy").press("y").loses("1 $ build");
    job.ends();
}

#[test]
fn help_lists_the_keys_and_runs_the_one_chosen() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("");
    terminal.prefixed("?").sees("New agent tab").press("split").sees("│ split").sees("Split: a shell below");
    assert_eq!(terminal.find("^B %").1, terminal.find("Split: a shell to the right").1);
    terminal.loses("New agent tab").press(ESCAPE).loses("Split: a shell");
    terminal.click("keys").enter("new shell").sees("1 $ sh");
}

#[test]
fn a_pause_after_the_prefix_shows_the_choices() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("");
    terminal.press(CTRL_B).sees("After the prefix").sees("c  New shell tab");
    terminal.press("c").sees("1 $ sh").loses("After the prefix");
}

#[test]
fn the_last_row_names_the_keys_that_work_now() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("");
    terminal.sees("Enter start").prefixed("c").sees("^B % split").prefixed("w").sees("Enter choose");
}
