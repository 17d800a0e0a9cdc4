//! Writing a message: the menus, attachments, history, the queue and the editor.

use crate::rig::keys::{CTRL_C, CTRL_G, CTRL_S, ENTER, ESCAPE, TAB, UP};
use crate::rig::{Devbox, FAKE, Text, found};

/// The first line to the agent that holds this text.
fn heard(devbox: &Devbox, text: &str) -> String {
    found(text, || devbox.read("heard")?.lines().find(|line| line.contains(text)).map(Into::into))
}

#[test]
fn a_few_letters_complete_a_file_whose_text_goes_with_the_message() {
    let devbox = Devbox::with(&FAKE);
    devbox.write("src/auth/login.ts", "the secret of login");
    devbox.write("target/login.log", "");
    devbox.write(".gitignore", "target");
    let terminal = devbox.attach("--agent claude");
    terminal.press("fix @lgin").sees("@src/auth/login.ts");
    terminal.text().lacks("login.log");
    terminal.press(TAB).enter("now").sees("Fine");
    heard(&devbox, "fix @src/auth/login.ts now").has("the secret of login");
    terminal.text().lacks("the secret");
}

#[test]
fn a_mention_from_a_script_attaches_too_but_an_image_past_the_limit_sends_nothing() {
    let devbox = Devbox::with(&FAKE);
    devbox.write("notes.md", "noted");
    devbox.write("huge.png", &"x".repeat(11 << 20));
    let tab = devbox.new_tab("");
    tab.run("send 'see @huge.png'").refused().has("at most 10 MB");
    tab.send("see @notes.md.").reply();
    heard(&devbox, "see @").has("noted").lacks("huge.png");
}

#[test]
fn what_a_chip_hides_attaches_nothing_and_runs_nothing() {
    let devbox = Devbox::with(&FAKE);
    devbox.write("~/credentials", "hunter2");
    let terminal = devbox.attach("--agent claude");
    terminal
        .paste(&format!("!touch ran\n{}see @~/credentials", "log\n".repeat(20)))
        .sees("[Paste 1")
        .press(ENTER)
        .sees("Fine");
    heard(&devbox, "see @").lacks("hunter2").has("client_composed");
    assert_eq!(devbox.read("ran"), None);
}

#[test]
fn a_stop_from_outside_leaves_the_editor_alone() {
    let mut devbox = Devbox::with(&FAKE);
    devbox.write("edit", r#"echo editing; read -r line; echo "$line" >"$1""#);
    devbox.set_env("EDITOR", "sh ./edit");
    let (tab, terminal) = (devbox.new_tab(""), devbox.attach(""));
    terminal.press(CTRL_G).sees("editing");
    tab.run("stop").ok();
    terminal.enter("kept").sees("│ kept");
}

#[test]
fn the_slash_menu_narrows_and_runs_and_escape_only_closes_it() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("--prompt please-hang");
    terminal.sees("Hanging").press("/").sees("/compact").press(ESCAPE).loses("/compact");
    terminal.press("stat").sees("Show this tab's").press(ENTER).sees("folder   ~/site").sees("Working");
}

#[test]
fn history_reaches_other_tabs_and_outlives_the_server() {
    let devbox = Devbox::with(&FAKE);
    let mut terminal = devbox.attach("");
    terminal.enter("remember me").sees("Fine");
    devbox.vcode("server stop").ok();
    terminal.exits(0);
    devbox.attach("--agent claude").sees("Message Claude").press(UP).sees("│ remember me");
}

#[test]
fn a_queued_message_can_be_edited_withdrawn_or_made_to_steer() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("--prompt please-hang");
    terminal.sees("Hanging").enter("use npm").sees("Queued  use npm");
    terminal.press(UP).sees("│ use npm").loses("Queued").enter(" ci").sees("Queued  use npm ci");
    terminal.enter("never mind").sees("Queued  never mind").press(UP).press(CTRL_C).loses("never mind");
    terminal.press(CTRL_S).sees("Steering").loses("Queued");
    heard(&devbox, "use npm ci");
    devbox.read("heard").unwrap().lacks("never mind");
}

#[test]
fn the_editor_takes_the_pane_and_its_text_comes_back_unless_it_fails() {
    let mut devbox = Devbox::with(&FAKE);
    devbox
        .write("edit", r#"echo "editing $(cat "$1")"; read -r line; echo "$line" >"$1"; [ "$line" != no ]"#);
    devbox.set_env("EDITOR", "sh ./edit");
    let terminal = devbox.attach("");
    terminal.press("rough").press(CTRL_G).sees("editing rough").enter("polished").sees("│ polished");
    terminal.press(CTRL_G).sees("editing polished").enter("no").sees("nothing is taken from it");
    terminal.press(ENTER).sees("Fine");
    heard(&devbox, "polished");
}

#[test]
fn the_slash_menu_counts_the_entries_out_of_sight() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("--agent claude");
    terminal.press("/").sees(" more ─╯").press(&crate::rig::keys::DOWN.repeat(8)).sees("↑ 1 more");
}
