//! Whatever a program prints, its pane recovers and the server's memory stays bounded.

use crate::rig::{Devbox, Puppet, Terminal, eventually};

/// Runs `abuse` on a shell, and checks that it cost the server less than this much memory.
#[track_caller]
fn within_megabytes(limit: usize, abuse: impl FnOnce(&Devbox, &Terminal)) {
    let devbox = Devbox::new();
    let terminal = devbox.attach("--shell");
    terminal.sees("sh>");
    let (server, before) = (devbox.server(), devbox.server().peak_memory());
    abuse(&devbox, &terminal);
    assert_eq!(devbox.server(), server);
    let growth = server.peak_memory() - before;
    assert!(growth < limit, "the server grew by {growth} MB");
}

#[test]
fn random_bytes_leave_a_shell_that_works_after_a_reset() {
    within_megabytes(16, |devbox, terminal| {
        devbox.add_tools(&["head"]);
        terminal.enter(r"head -c 3000000 /dev/urandom; printf '\033c'; echo calm-$?").sees("calm-0");
        // Ctrl+U clears the answers to whatever queries the noise happened to hold.
        terminal.press("\x15").enter("echo is-$((6 * 7))").sees("is-42");
    });
}

#[test]
fn a_string_that_never_ends_is_abandoned() {
    within_megabytes(16, |devbox, terminal| {
        let program = Puppet::in_shell(devbox, terminal);
        program.print("\x1b[?2026h\x1b]52;c;").print("A".repeat(30 << 20));
        eventually("output to show again", || {
            program.print("\r\nrecovered");
            terminal.text().contains("recovered")
        });
        assert_eq!(terminal.clipboard(), "");
    });
}

#[test]
fn a_line_of_100_megabytes_is_not_all_kept() {
    within_megabytes(80, |devbox, terminal| {
        let program = Puppet::in_shell(devbox, terminal);
        let megabyte = "0123456789".repeat(100_000);
        (0..100).for_each(|_| _ = program.print(&megabyte));
        program.print("\r\nthe end");
        terminal.sees("the end").resize((60, 20));
        eventually("the new width", || program.size().0 == 60);
        terminal.sees("the end");
    });
}

#[test]
fn a_storm_of_resizes_down_to_one_cell_loses_no_text() {
    within_megabytes(16, |devbox, terminal| {
        let program = Puppet::in_shell(devbox, terminal);
        let (size, mut random) = (program.size(), fastrand::Rng::with_seed(4));
        let lines =
            Vec::from_iter((0..300).map(|number| format!("{number} {}", "日本語 é".repeat(number % 20 + 1))));
        for (number, line) in lines.iter().enumerate() {
            program.print(format!("\x1b[3{}m{line}\r\n", number % 8));
            terminal.resize((1, 1)).resize((random.u16(1..200), random.u16(1..60)));
        }
        terminal.resize(Terminal::USUAL_SIZE);
        program.print("the end");
        terminal.sees("the end");
        eventually("the first size", || program.size() == size);
        let tab = devbox.json("tab list")[0]["id"].as_str().unwrap().to_owned();
        assert!(devbox.tab(&tab).read().contains(&lines.join("\n")));
    });
}
