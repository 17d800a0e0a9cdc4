//! What the binary carries, and putting it in place.

use crate::rig::{Devbox, Text};

#[test]
fn install_puts_the_program_and_its_man_pages_in_place_and_speaks_of_path() {
    let mut devbox = Devbox::new();
    let ran = devbox.vcode("install");
    ran.stderr.has("~/.local/bin is not on PATH");
    ran.ok().has("Installed ~/.local/bin/vcode");
    devbox.sh("~/.local/bin/vcode --version").has(env!("CARGO_PKG_VERSION"));
    devbox.read("~/.local/share/man/man1/vcode.1").unwrap().has("continue");
    devbox.read("~/.local/share/man/man1/vcode-tab-wait.1").unwrap().has(r"through\-cards");
    devbox.sh("~/.local/bin/vcode install && ~/.local/bin/vcode --version");

    devbox.set_env("PATH", format!("{}:{}", devbox.sh("echo $PATH"), devbox.path("~/bin").display()));
    let ran = devbox.vcode("install");
    ran.stderr.has("comes first on PATH");
    ran.ok().has("Installed ~/bin/vcode");
    devbox.vcode("install --dir .git/HEAD/bin").refused().has("--dir");
}

#[test]
fn a_banner_stands_from_an_upgrade_until_the_restart() {
    let devbox = Devbox::new();
    devbox.vcode("install").ok();
    devbox.sh("~/.local/bin/vcode server restart");
    let terminal = devbox.attach("--shell");
    terminal.sees("sh>").text().lacks("Update");
    devbox.vcode("install").ok();
    terminal.sees("↑ Update: vcode server restart");
    devbox.vcode("server status").ok().has("A new VCode is installed");
    devbox.sh("~/.local/bin/vcode server restart").lacks("A new VCode");
    terminal.loses("↑ Update").enter("echo $((6 * 7))").sees("42");
}

#[test]
fn each_shell_gets_completions_for_commands_and_their_options() {
    let devbox = Devbox::new();
    for (shell, sign) in [
        ("bash", "complete -F"),
        ("zsh", "#compdef vcode"),
        ("fish", "complete -c vcode"),
        ("powershell", "Register-ArgumentCompleter"),
    ] {
        devbox.vcode(["completion", shell]).ok().has(sign).has("sessions").has("through-cards");
    }
    devbox.vcode("completion csh").exits(2);
}

#[test]
fn docs_prints_every_topic_that_it_lists_and_starts_no_server() {
    let devbox = Devbox::new();
    let contents = devbox.vcode("docs").ok();
    contents.has("permissions").has("agents/claude");
    for (topic, title) in contents.lines().filter_map(|line| line.split_once("  ")) {
        devbox.vcode(["docs", topic]).ok().has(&format!("# {}", title.trim()));
    }
    assert_eq!(devbox.vcode("docs Claude.md").ok(), include_str!("../../docs/agents/claude.md").trim_end());
    devbox.vcode("docs PreToolUse").refused().has("hooks");
    devbox.vcode("server status").refused();
}
