//! Opening, choosing and closing tabs on the screen, and finding the keys for it.

use crate::rig::keys::{CTRL_B, CTRL_W, ESCAPE};
use crate::rig::{Devbox, FAKE, Terminal, Text};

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
    terminal.resize((40, 15)).prefixed("1").sees("1 $ first").sees("4›").loses("fifth");
    terminal.prefixed("5").sees("5 $ fifth").sees("‹4").loses("first");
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

#[test]
fn tabs_out_of_sight_show_their_most_urgent_status() {
    let devbox = Devbox::with(&FAKE);
    devbox.new_tab("--prompt please-die").failure();
    devbox.new_tab("--prompt please-ask").card();
    devbox.new_tab("--shell --title 'a long title'");
    devbox.new_tab("--prompt please-die").failure();
    devbox.attach("").resize((40, 15)).prefixed("3").sees("‹2! 3 $ a").sees("1✗› +");
}

#[test]
fn the_list_of_tabs_has_their_numbers_agents_and_colours() {
    let devbox = Devbox::with(&FAKE);
    devbox.new_tab("--title broken --prompt please-die").failure();
    let terminal = shells(&devbox, &["twin", "twin"]);
    terminal.prefixed("3").prefixed("w").sees("│ 2 $ twin").sees("│ 3 $ twin").sees("claude · failed · site");
    let (column, row) = terminal.find("│ 1 ✗ broken   ");
    assert_eq!(terminal.screen().cell(row, column + 4).unwrap().fgcolor(), terminal.colours_of("✗").0);
}

#[test]
fn the_palette_says_when_nothing_matches() {
    let devbox = Devbox::new();
    devbox.attach("").prefixed(":").sees("╭ Commands").press("zzzz").sees("Nothing matches");
}

#[test]
fn inside_tmux_the_empty_page_and_help_both_double_the_prefix() {
    let mut devbox = Devbox::new();
    devbox.set_env("TMUX", "/outer");
    let terminal = devbox.attach("");
    terminal.sees("^B ^B Space  the Commander").sees("^B ^B c      a shell");
    terminal.prefixed("?").press("split").sees("^B ^B %");
}

#[test]
fn a_narrow_pane_gives_up_the_model_before_its_mode() {
    let devbox = Devbox::with(&FAKE);
    devbox.new_tab("--title 'Fix the login page' --model opus-5-6 --permission-mode acceptEdits");
    let terminal = devbox.attach("");
    terminal
        .sees("claude · opus-5-6 · acceptEdits")
        .resize((80, 24))
        .prefixed("%")
        .sees("── claude · acceptEdits");
    terminal.text().lacks("opus");
}

#[test]
fn the_commanders_status_shares_the_highlight_of_its_mark() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("");
    terminal.prefixed(" ").enter("please-hang").sees("◆ VCode ●");
    assert!(terminal.screen().cell(0, terminal.find("●").0).unwrap().inverse());
}

#[test]
fn a_narrow_switcher_leaves_no_part_of_the_message_box_showing() {
    let devbox = Devbox::with(&FAKE);
    let _tabs = [1, 2, 3, 4, 5].map(|_| devbox.new_tab(""));
    let terminal = devbox.attach("");
    terminal.resize((40, 15)).loses("VCode").prefixed("w").sees("Tabs and projects");
    assert_eq!(terminal.text().matches('╯').count(), 1);
}
