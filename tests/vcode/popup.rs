//! The Commander on the screen: its mark, its popup, and its name in other tabs.

use crate::rig::keys::{CTRL_SPACE, CTRL_W, DOWN, ENTER, ESCAPE, PAGE_DOWN, PAGE_UP};
use crate::rig::{Devbox, FAKE, Terminal, Text};

const OPEN: &str = "╭ Agent Commander";
const INVITATION: &str = "Tell VCode what to do";

fn is_pressed(terminal: &Terminal) -> bool {
    terminal.screen().cell(0, 1).unwrap().inverse()
}

#[test]
fn the_mark_opens_it_over_the_tab_and_stays_pressed() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("--prompt Under");
    assert!(!is_pressed(&terminal));
    terminal.click("◆ VCode").sees(OPEN).sees(INVITATION).sees("Message Claude");
    assert!(is_pressed(&terminal));
    terminal.click("◆ VCode").loses(OPEN).sees("─ Under ──");
    assert!(!is_pressed(&terminal));
}

#[test]
fn every_way_in_leads_to_the_same_conversation_until_it_is_cleared() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("");
    terminal.prefixed(" ").enter("Remember me").sees("Fine");
    let ways: [&dyn Fn(); 4] = [
        &|| _ = terminal.press(CTRL_SPACE),
        &|| _ = terminal.enter("/commander"),
        &|| _ = terminal.enter("/vcode"),
        &|| _ = devbox.vcode("tab commander").ok(),
    ];
    for open in ways {
        terminal.prefixed(" ").loses(OPEN);
        open();
        terminal.sees(OPEN).sees("Remember me");
    }
    terminal.enter("/clear").loses("Remember me").sees(OPEN);
}

#[test]
fn every_way_out_leaves_the_tab_beneath_open() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("--prompt Under");
    terminal.sees("Fine").prefixed("%").sees("sh>").prefixed(" ").sees(OPEN).press("a draft");
    let ways: [&dyn Fn(); 5] = [
        &|| _ = terminal.click("×"),
        &|| _ = terminal.press(ESCAPE),
        &|| _ = terminal.press(CTRL_W),
        &|| _ = terminal.click("1 ✓ Under"),
        &|| _ = terminal.click_at((98, 5)),
    ];
    for close in ways {
        terminal.sees("a draft");
        close();
        terminal.loses(OPEN).sees("─ Under ──").prefixed(" ").sees(OPEN);
    }
    assert_eq!(devbox.json("view list")["panes"].as_array().unwrap().len(), 2);
}

#[test]
fn the_first_escape_stops_its_turn_and_the_next_closes_it() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("");
    terminal.prefixed(" ").enter("please-hang").sees("Hanging").press(ESCAPE).loses("Working…").sees(OPEN);
    terminal.press(ESCAPE).loses(OPEN);
}

#[test]
fn the_tab_beside_takes_the_place_of_one_closed_beneath_it() {
    let devbox = Devbox::with(&FAKE);
    let tabs = ["First", "Second", "Third"].map(|title| devbox.new_tab(&format!("--title {title}")));
    let terminal = devbox.attach("");
    terminal.prefixed("2").sees("─ Second").prefixed(" ").sees(OPEN);
    tabs[1].run("close").ok();
    terminal.loses("Second").sees(OPEN).press(ESCAPE).sees("─ Third");
}

#[test]
fn a_turn_that_ends_out_of_sight_ticks_the_mark_until_it_is_opened() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("");
    terminal.prefixed(" ").sees(OPEN).press(ESCAPE).loses(OPEN);
    devbox.tab("commander").send("Report").reply();
    terminal.sees("◆ VCode ✓").prefixed(" ").sees("Fine").press(ESCAPE).loses(OPEN).sees("◆ VCode │");
}

#[test]
fn a_question_marks_it_until_the_next_messages_answer_and_is_not_counted_as_a_tabs() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("");
    terminal.prefixed(" ").enter("please-quiz").sees("Question 1 of 2").prefixed(" ").loses(OPEN);
    terminal.sees("◆ VCode !").text().lacks("needs you");
    terminal.prefixed(" ").sees("Question 1 of 2").sees("◆ VCode !");
    terminal.enter("Green").sees("Question 2 of 2").enter("Mauve").loses("◆ VCode !");
    crate::rig::eventually("the answers", || {
        devbox
            .read("~/.vcode/commander/heard")
            .is_some_and(|heard| heard.contains("Green") && heard.contains("Mauve"))
    });
}

#[test]
fn it_keeps_its_title_is_in_no_strip_and_hides_the_screen_line() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("--prompt Under");
    terminal.sees("Fine").prefixed(" ").enter("First words").sees("◆ VCode").sees("│ Fine").sees(OPEN);
    terminal.sees("1 ✓ Under  +").text().lacks("[screen:");
    terminal
        .prefixed("n")
        .loses(OPEN)
        .prefixed("w")
        .sees("Tabs and projects")
        .text()
        .lacks("Agent Commander");
}

#[test]
fn it_has_no_shell_but_runs_a_line() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("");
    terminal.prefixed(" ").sees(INVITATION).prefixed("s").sees("no shell").sees(INVITATION);
    terminal.enter("!echo $((6 * 7))").sees("│ 42").sees("✓ exit 0").sees(OPEN);
}

#[test]
fn the_page_keys_scroll_its_transcript() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("");
    terminal.prefixed(" ").enter("Earliest").sees("Fine");
    for _ in 0..4 {
        devbox.tab("commander").send("More").reply();
    }
    terminal.loses("Earliest").press(PAGE_UP).sees("Earliest").press(PAGE_DOWN).loses("Earliest");
}

#[test]
fn on_a_narrow_screen_it_takes_the_width_below_the_strip() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("--prompt Under");
    terminal.sees("Fine").resize((40, 15)).loses("VCode").prefixed(" ").sees(INVITATION);
    assert_eq!((terminal.find(OPEN), terminal.find("× ╮")), ((0, 1), (37, 1)));
    terminal.click("1 ✓ Under").loses(OPEN).sees("Message Claude");
}

#[test]
fn the_settings_screen_offers_its_agents_and_says_what_is_unset() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("");
    terminal.prefixed("S").sees("commander_agent: (not set)").click("commander_agent").sees("Other…");
    terminal.text().lacks("codex");
    terminal.enter("claude").sees("commander_agent: claude").press(ENTER).sees("Other…");
    terminal.press(DOWN).press(ENTER).sees("commander_agent: (not set)");
}

#[test]
fn a_senders_label_cannot_be_borrowed_and_leads_to_the_sender() {
    let devbox = Devbox::with(&FAKE);
    let worker = devbox.new_tab("--title Worker");
    let poser = devbox.new_tab("--title '◆ Agent Commander'");
    devbox.vcode("tab commander").ok();
    let order = format!("v-code tab send {} Hello", worker.name);
    for sender in [&devbox.tab("commander"), &poser] {
        sender.obeys(&order).printed();
        worker.reply();
    }
    let terminal = devbox.attach("");
    terminal.prefixed("1").sees("→ Tab \"◆ Agent Commander\" (claude)");
    let label =
        terminal.text().lines().position(|row| row == " ◆ Agent Commander").expect("the Commander's label");
    terminal.click_at((4, label as u16)).sees(OPEN).press(ESCAPE).loses(OPEN);
    terminal.click("→ Tab").sees("─ ◆ Agent Commander ──");
}
