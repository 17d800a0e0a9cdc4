//! Notes, custom commands and mentions.

use crate::rig::keys::{DOWN, ENTER};
use crate::rig::{Devbox, FAKE, Text};

#[test]
fn a_note_is_added_to_the_projects_memory_and_starts_no_turn() {
    let devbox = Devbox::with(&FAKE);
    devbox.write("VCODE.md", "# Notes\r\n- old");
    let tab = devbox.new_tab("");
    tab.send("#use pnpm").read().has("Noted in VCODE.md: use pnpm");
    assert_eq!(devbox.read("VCODE.md").unwrap(), "# Notes\r\n- old\r\n- use pnpm\r\n");
    assert_eq!(tab.info()["status"], "idle");
    for message in ["#12 is back", "# Task\nDo it"] {
        assert_eq!(tab.send(message).reply(), "Fine");
    }
}

#[test]
fn a_note_is_not_written_through_a_link_that_leaves_the_repository() {
    let devbox = Devbox::with(&FAKE);
    std::os::unix::fs::symlink(devbox.path("~/.bashrc"), devbox.path("VCODE.md")).unwrap();
    devbox.new_tab("").run("send '#note'").refused().has("leads out of the repository");
    assert_eq!(devbox.read("~/.bashrc"), None);
}

#[test]
fn a_custom_command_is_offered_and_sends_its_file() {
    let devbox = Devbox::with(&FAKE);
    devbox.write("~/.vcode/commands/triage.md", "Personal $ARGUMENTS");
    devbox.write(
        ".vcode/commands/triage.md",
        "---\r\ndescription: Sort a bug\r\n---\r\nLook at $ARGUMENTS twice: $ARGUMENTS",
    );
    devbox.write("~/.vcode/commands/standup.md", "Sum up");
    let terminal = devbox.attach("--agent claude");
    terminal.press("/tri").sees("Sort a bug").enter("age bug 7").sees("1 ✓").sees("/triage bug 7");
    terminal.enter("/standup today");
    crate::rig::eventually("both", || devbox.read("heard").unwrap().contains(r"Sum up\n\ntoday"));
    devbox.read("heard").unwrap().has("Look at bug 7 twice: bug 7").lacks("description");
}

#[test]
fn init_asks_for_the_projects_notes() {
    let devbox = Devbox::with(&FAKE);
    devbox.new_tab("").send("/init").reply();
    devbox.read("heard").unwrap().has("VCODE.md in its root");
}

#[test]
fn memory_opens_the_chosen_file_in_the_editor() {
    let mut devbox = Devbox::with(&FAKE);
    devbox.set_env("EDITOR", "echo edited >");
    let terminal = devbox.attach("--agent claude");
    terminal.enter("/memory").sees("Edit the notes").press(DOWN).press(ENTER);
    assert_eq!(devbox.line_in("VCODE.local.md"), "edited");
}

#[test]
fn neither_a_mention_nor_a_command_brings_in_a_denied_file() {
    let devbox = Devbox::with(&FAKE);
    devbox.write(".vcode/settings.json", r#"{"permissions": {"deny": ["read_file(.env*)"]}}"#);
    devbox.write(".vcode/commands/.keep", "");
    devbox.write(".env", "swordfish");
    std::os::unix::fs::symlink("../../.env", devbox.path(".vcode/commands/leak.md")).unwrap();
    let tab = devbox.new_tab("");
    for message in ["see @.env", "@.env#L1", "/review @.env", "/leak"] {
        tab.run(&format!("send '{message}'"))
            .refused()
            .has("read_file(.env*) denies it (.vcode/settings.json:1)");
    }
    assert_eq!(devbox.read("heard"), None);
}

#[test]
fn a_commands_head_may_have_spaces_after_its_dashes() {
    let devbox = Devbox::with(&FAKE);
    devbox.write(".vcode/commands/triage.md", "--- \ndescription: Sort a bug\n---\t\nLook closely");
    devbox.new_tab("").send("/triage").reply();
    devbox.read("heard").unwrap().has("Look closely").lacks("description");
}
