//! Links that split input, and links that stop taking output.

use std::thread;
use std::time::{Duration, Instant};

use crate::rig::keys::{BARE_ESCAPE, ENTER, LEFT};
use crate::rig::{Devbox, FAKE, Puppet, Terminal, Text, eventually};

const CLICK: &str = "\x1b[<0;9;9M";
const GAP: Duration = Duration::from_millis(200);

/// Says whether every gap was kept short, which a busy machine may fail to do.
fn type_in_halves(terminal: &Terminal<'_>) -> bool {
    [(LEFT, 1), (LEFT, 2), (CLICK, 1), (CLICK, 2), (CLICK, 3), (CLICK, 8)].into_iter().all(
        |(sequence, cut)| {
            let start = Instant::now();
            terminal.press(&sequence[..cut]);
            thread::sleep(GAP);
            terminal.press(&sequence[cut..]);
            start.elapsed() < GAP + GAP / 10
        },
    )
}

#[test]
fn an_arrow_or_a_mouse_report_split_by_the_link_stops_no_turn() {
    eventually("a run with short gaps", || {
        let devbox = Devbox::with(&FAKE);
        let terminal = devbox.attach("--prompt please-hang");
        let counts = type_in_halves(terminal.sees("Hanging").press("ab"));
        if counts {
            terminal.press("c").sees("│ cab");
            devbox.line_in("heard").lacks("interrupt");
            terminal.press(BARE_ESCAPE);
            eventually("a lone Escape to stop it", || devbox.line_in("heard").contains("interrupt"));
        }
        counts
    });
}

#[test]
fn a_lone_escape_reaches_a_program_with_no_such_wait() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("--shell");
    let (program, mut typed) = (Puppet::in_shell(&devbox, &terminal), String::new());
    // A busy machine may delay any one of them.
    eventually("a prompt Escape", || {
        let start = Instant::now();
        terminal.press(BARE_ESCAPE);
        typed += BARE_ESCAPE;
        program.has_read(&typed);
        start.elapsed() < GAP
    });
}

#[test]
fn a_thousand_pasted_lines_in_random_chunks_arrive_intact_and_send_nothing() {
    let devbox = Devbox::with(&FAKE);
    let terminal = devbox.attach("--agent claude");
    let lines = Vec::from_iter((0..1000).map(|number| format!("line {number}")));
    let paste = format!("\x1b[200~{}\x1b[201~", lines.join("\r"));
    let (mut rest, mut random) = (paste.as_str(), fastrand::Rng::with_seed(4));
    while !rest.is_empty() {
        // The brackets themselves come byte by byte.
        let in_bracket = paste.len() - rest.len() < 6 || rest.len() <= 6;
        let length = if in_bracket { 1 } else { random.usize(1..200).min(rest.len() - 6) };
        terminal.press(&rest[..length]);
        rest = &rest[length..];
        thread::sleep(Duration::from_millis(random.u64(0..5)));
    }
    terminal.press(" done").sees(" done");
    devbox.read("heard").unwrap_or_default().lacks("line 0");
    terminal.press(ENTER).sees("Fine");
    assert!(devbox.line_in("heard").contains(&(lines.join(r"\n") + " done")));
}

#[test]
fn a_stalled_client_slows_no_other_costs_no_memory_and_catches_up() {
    let devbox = Devbox::new();
    let stalled = devbox.attach("--shell");
    let program = Puppet::in_shell(&devbox, &stalled);
    let (lively, server) = (devbox.attach(""), devbox.server());
    let (stall, before) = (stalled.stall(), server.peak_memory());
    // Queued for the stalled client, these screens and copies would come to 20 MB.
    for number in 0..100 {
        let (screen, copy) = (format!("{number} ").repeat(600), "YWJj".repeat(50_000));
        program.print(format!("\x1b[H{screen}\x1b]52;c;{copy}\x07\r\nframe-{number}."));
        lively.sees(&format!("frame-{number}."));
    }
    lively.press("typed");
    program.has_read("typed");
    assert!(server.peak_memory() - before < 8);
    drop(stall);
    stalled.sees("frame-99.");
}
