//! The product's main job, from end to end.

use super::agents::CLAUDE;
use super::sshd::Sshd;
use crate::rig::Devbox;
use crate::rig::keys::{ENTER, TAB};

#[test]
#[ignore = "needs sshd and Claude Code"]
fn work_handed_to_the_commander_over_ssh_is_finished_after_the_connection_is_cut() {
    let devbox = Devbox::with(&CLAUDE);
    devbox.write("pricing.txt", "Pricng\n");
    let (file, latch) = (devbox.path("pricing.txt"), devbox.latch("cut"));
    let task = [
        "%% run v-code todo add Find Fix && v-code todo next",
        &format!("%% read {}", file.display()),
        "%% run v-code todo next",
        &format!("%% write {} Pricing", file.display()),
        "%% say Checking.",
        &format!("%% await {latch}"),
        "%% say  The typo is gone.",
    ];
    let rounds = [
        &format!(r"%% run v-code tab new --project site --title Typo --prompt $'{}'", task.join(r"\n")),
        "%% run v-code tab wait Typo --through-cards",
        "%% say Typo reports: {result}",
    ];
    let sshd = Sshd::start(&devbox);

    let (laptop, connection) = sshd.log_in();
    laptop.enter("cd site && vcode").sees("site ▾").sees("Agents found: claude");
    laptop.prefixed("%").sees("sh>").enter("kept=$((6 * 7)); echo is-$kept").sees("is-42");
    laptop.prefixed(" ").sees("Agent Commander").paste(&rounds.join("\n")).press(ENTER);
    laptop.sees("2 ! Typo").sees("1 needs you");
    laptop.prefixed(TAB).sees("Plan 1/2 ● Fix").sees("Edit pricing.txt").sees("+Pricing");
    assert_eq!(devbox.read("pricing.txt").unwrap(), "Pricng\n");
    laptop.prefixed("y").sees("Checking.").sees("2 ● Typo").sees("◆ VCode ●");

    connection.cut();
    laptop.process().ends();
    latch.open();

    let (laptop, _connection) = sshd.log_in();
    laptop.enter("cd site && vcode").sees("2 ✓ Typo").sees("Plan 2/2").sees("◆ VCode ✓");
    assert_eq!(devbox.read("pricing.txt").unwrap(), "Pricing");
    laptop.prefixed(" ").sees("Typo reports: Checking. The typo is gone.");
    laptop.prefixed("1").enter("echo still-$kept").sees("still-42");
}
