//! Real programs show the same text and colours in a pane as in tmux.

use super::agents::{CLAUDE, CODEX, COPILOT, OPENCODE};
use super::replay::Recording;
use crate::rig::keys::{BARE_ESCAPE, CTRL_A, CTRL_W, DOWN, ENTER, LEFT, PAGE_DOWN, TAB, UP};
use crate::rig::{Agent, Devbox, Terminal};

/// Runs a program beside `sample.c`, which has tabs, long lines, wide characters and combining marks.
#[track_caller]
fn compare(command: &str, drive: impl FnOnce(&Terminal)) {
    let devbox = Devbox::new();
    devbox.add_tools(&[command.split(' ').next().unwrap()]);
    let line = |n: usize| {
        format!("int line_{n}(void) {{\treturn {n}; }} // {}\n", "日本語 cafe\u{301} ".repeat(n % 9))
    };
    devbox.write("sample.c", &String::from_iter((100..300).map(line)));
    Recording::of(&devbox, command, drive).looks_the_same_in_tmux();
}

#[track_caller]
fn compare_agent(agent: &Agent, ready: &str, command_in_menu: &str) {
    let devbox = Devbox::with(agent);
    let recording = Recording::of(&devbox, agent.name, |terminal| {
        terminal.sees(ready).press("/").sees(command_in_menu).press("\x7f").loses(command_in_menu);
        let reply = r"# Plan\n- **bold**, *slanted* and `code`\n- 日本語 ✓\n\n```rust\nfn main() {}\n```\nAll {result}said";
        terminal.paste(&format!("%% say {reply}")).sees("said").press(ENTER).sees("All said");
    });
    recording.looks_the_same_in_tmux();
}

#[test]
#[ignore = "needs vim and tmux"]
fn vim() {
    compare("vim --clean sample.c", |terminal| {
        terminal.sees("line_100").enter(":set number cursorline hlsearch").press(PAGE_DOWN).sees("line_130");
        terminal.press("3\x19Otyped 語").sees("typed 語").press(BARE_ESCAPE).loses("-- INSERT --");
        terminal.enter(":colorscheme blue").enter(":vsplit").enter("/line_250").sees("line_252");
        terminal.press("3ddVkk").sees("VISUAL").press(BARE_ESCAPE).loses("VISUAL");
        terminal.enter(":set termguicolors").enter(":colorscheme desert").press("G").sees("line_299");
    });
}

#[test]
#[ignore = "needs less and tmux"]
fn less() {
    compare("less sample.c", |terminal| {
        terminal.sees("line_100").press(" ").sees("line_130").enter("/return 25").sees("line_255");
        terminal.press("kkkkk").sees("line_247").enter("-S").press("G").sees("(END)");
    });
}

#[test]
#[ignore = "needs htop and tmux"]
fn htop() {
    // With `-p`, it shows nothing of the machine's other processes.
    compare("htop -p $$", |terminal| {
        terminal.sees("F10Quit").press("t").sees("F5List").press("S").sees("Display options");
        terminal.press(DOWN).press(DOWN).press("q").sees("F10Quit").press("h").sees("CPU usage bar");
    });
}

#[test]
#[ignore = "needs nano and tmux"]
fn nano() {
    compare("nano --linenumbers sample.c", |terminal| {
        terminal.sees("line_100").press("typed 語").sees("typed 語").press(PAGE_DOWN).sees("line_130");
        terminal.press(CTRL_W).enter("line_250").sees("line_252").press(&DOWN.repeat(20)).sees("line_270");
        terminal.press("\x0b\x07").sees("help text");
    });
}

#[test]
#[ignore = "needs mc and tmux"]
fn mc() {
    compare("mc --nosubshell", |terminal| {
        terminal.sees("sample.c").press(TAB).press("\x1b[18~").sees("Create a new Directory");
        terminal.enter("made").loses("Create a new").press("\x1b[4~\x1bOR").sees("line_100");
        terminal.press("q").loses("line_100").press("\x1b[20~").press(ENTER).sees("Quick view");
    });
}

#[test]
#[ignore = "needs dialog and tmux"]
fn dialog() {
    let widgets =
        "--checklist Pick 12 40 4 a 日本語 on b Bread off --inputbox Name 8 40 --textbox sample.c 20 70";
    compare(&format!("dialog {widgets}"), |terminal| {
        terminal.sees("[ ] b").press("b ").sees("[*] b").press(ENTER).sees("│ Name");
        terminal.enter("Zoë").sees("line_100").press(PAGE_DOWN).sees("line_120");
    });
}

#[test]
#[ignore = "needs fzf and tmux"]
fn fzf() {
    compare(r#"fzf --multi --border --height 20 --preview "seq {n}" < sample.c"#, |terminal| {
        terminal.sees("200/200").press(TAB).press(UP).sees("(1)");
        terminal.press("line_25").sees("line_259").press(CTRL_W).sees("200/200");
    });
}

#[test]
#[ignore = "needs bash and tmux"]
fn bash_line_editing() {
    compare("bash --norc", |terminal| {
        terminal.enter(r"PS1='\[\e[1;32m\]\W\[\e[m\]> '").sees("site>");
        terminal.press(&format!("echo {}end", "word 日本語 ".repeat(20))).sees("end");
        terminal.press(&LEFT.repeat(30)).press("middle").sees("middle").press(CTRL_W).loses("middle");
        terminal.press(CTRL_A).enter("seq 40; ").sees("39").press("\x12word").sees("i-search");
        terminal.press("\x05\x15\x0c").loses("39").paste("echo pasted-$?").enter("").sees("pasted-0");
    });
}

#[test]
#[ignore = "needs Claude Code and tmux"]
fn claude() {
    compare_agent(&CLAUDE, "❯", "/add-dir");
}

#[test]
#[ignore = "needs Codex and tmux"]
fn codex() {
    compare_agent(&CODEX, "scripted", "/permissions");
}

#[test]
#[ignore = "needs opencode and tmux"]
fn opencode() {
    compare_agent(&OPENCODE, "Ask anything", "/agents");
}

#[test]
#[ignore = "needs Copilot and tmux"]
fn copilot() {
    compare_agent(&COPILOT, "scripted", "/add-dir");
}
