//! `!command` in the message box.

use super::agents::CLAUDE;
use crate::rig::keys::ESCAPE;
use crate::rig::{Devbox, Text};

#[test]
#[ignore = "needs Claude Code"]
fn its_output_and_status_become_a_row_and_go_with_the_next_message() {
    let devbox = Devbox::with(&CLAUDE);
    let terminal = devbox.attach("--agent claude");
    terminal.enter("!echo is-$((6 * 7)); exit 3").sees("✗ exit 3").sees("│ is-42");
    assert!(devbox.model.requests().is_empty());
    terminal.enter("Why?");
    devbox.model_heard("Why?").has("is-42").has("exited with 3");
}

#[test]
#[ignore = "needs Claude Code"]
fn it_can_be_typed_into() {
    let devbox = Devbox::with(&CLAUDE);
    let terminal = devbox.attach("--agent claude");
    terminal
        .enter("!read name; echo hello-$name")
        .sees("╭ ! read")
        .enter("Ada")
        .sees("✓ exit 0")
        .sees("hello-Ada");
}

#[test]
#[ignore = "needs Claude Code"]
fn escape_stops_it_even_if_it_ignores_the_interrupt() {
    let devbox = Devbox::with(&CLAUDE);
    let terminal = devbox.attach("--agent claude");
    terminal.enter("!trap '' INT; echo $$ > pid; exec sleep 600");
    let command = devbox.process_in("pid");
    terminal.press(ESCAPE).sees("✗ exit 130").sees("Message Claude");
    command.ends();
}

#[test]
#[ignore = "needs Claude Code"]
fn from_another_agent_it_is_only_words() {
    let devbox = Devbox::with(&CLAUDE);
    let [sender, receiver] = ["Sender", "Receiver"].map(|title| devbox.new_tab(&format!("--title {title}")));
    sender.send("%% run v-code tab send Receiver '!touch made'").reply();
    assert_eq!(receiver.reply(), "ok");
    assert_eq!(devbox.read("made"), None);
}
