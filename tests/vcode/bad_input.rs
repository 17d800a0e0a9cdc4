//! Each mistake gets a message that names the cause and the way out.

use std::fs;

use crate::rig::keys::ENTER;
use crate::rig::{Devbox, Terminal, Text};

const INSTALL: &str = "npm install -g @anthropic-ai/claude-code";

#[test]
fn an_unknown_tab_points_to_the_list() {
    let devbox = Devbox::new();
    let verbs =
        ["tab read", "tab wait", "tab approve", "tab stop", "tab close", "view show", "view split down"];
    for line in verbs.map(|verb| format!("{verb} nobody")).into_iter().chain(["tab send nobody hi".into()]) {
        assert_eq!(
            devbox.vcode(line).refused(),
            "vcode: there is no tab `nobody`; `vcode tab list` shows them"
        );
    }
}

#[test]
fn a_name_that_fits_two_tabs_lists_them_and_touches_neither() {
    let devbox = Devbox::new();
    let [first, second] = [(); 2].map(|()| devbox.new_tab("--shell"));
    devbox.vcode("tab close sh").refused().has("fits 2 tabs").has(&first.name).has(&second.name);
    assert_eq!(devbox.titles().len(), 2);
}

#[test]
fn a_missing_folder_or_project_opens_no_tab() {
    let devbox = Devbox::new();
    devbox.vcode("tab new --shell --folder gone").refused().has("site/gone does not exist; create it");
    devbox.vcode("tab new --shell --folder .git/HEAD").refused().has("is a file; name its folder");
    devbox.vcode("tab new --shell --project gone").refused().has("no project `gone`").has("Worktop");
    assert!(devbox.titles().is_empty());
}

#[test]
fn an_agent_that_is_not_installed_comes_with_its_install_command() {
    let devbox = Devbox::new();
    devbox.vcode("tab new --agent claude --prompt hi").refused().has("Claude is not installed").has(INSTALL);
    devbox.vcode("tab commander").refused().has("The Commander needs an agent");
    devbox.vcode("tab new --agent hal").refused().has("no agent called `hal`; choose from: claude");
    devbox.terminal("vcode --agent claude").exits(1).sees("Claude is not installed");
}

#[test]
fn a_message_that_no_agent_can_take_stays_in_its_box() {
    let devbox = Devbox::new();
    devbox.write("~/.vcode/config.toml", "agent = 'claude'");
    devbox.attach("").enter("Fix the login").sees("is not installed").sees("│ Fix the login");
}

#[test]
fn a_broken_config_is_named_by_file_and_line_and_the_rest_loads() {
    let devbox = Devbox::new();
    devbox.write("~/.vcode/config.toml", "mouse = true\npermission_mode = 'yolo'\n");
    devbox.write("~/.vcode/keymaps/default.toml", "[prefixed]\nq = = 1\nv = 'new-shell'\n");
    let terminal = devbox.attach("");
    terminal.sees("config.toml:2").sees("default.toml:2").sees("as soon as you save it");
    terminal.press(ENTER).prefixed("v").sees("1 $ sh");
    for command in ["tab new --shell", "config get mouse", "whoami"] {
        devbox.vcode(command).stderr.has("config.toml:2").has("yolo");
    }
}

#[test]
fn a_shell_that_cannot_run_points_to_the_setting() {
    let mut devbox = Devbox::new();
    devbox.set_env("SHELL", "/bin/gone");
    devbox.vcode("tab new --shell").refused().has("cannot run the shell /bin/gone; set `shell` in");
}

#[test]
fn with_no_terminal_vcode_says_how_to_get_one_and_starts_nothing() {
    let devbox = Devbox::new();
    devbox.vcode("").refused().has("needs a terminal").has("ssh -t");
    devbox.vcode("server status").refused();
}

#[test]
fn a_dumb_terminal_is_refused() {
    let mut devbox = Devbox::new();
    devbox.set_env("TERM", "dumb");
    devbox.terminal("vcode").exits(1).sees("TERM=dumb");
}

#[test]
fn a_terminal_of_one_cell_is_told_the_size_that_it_needs() {
    let devbox = Devbox::new();
    Terminal::open(devbox.command(["sh", "-c", "exec vcode 2> complaint"]), (1, 1)).process().ends();
    devbox.line_in("complaint").has("too small (1×1); enlarge it to 20×8");
}

#[test]
fn a_home_that_cannot_be_made_points_to_the_variable() {
    let mut devbox = Devbox::new();
    devbox.set_env("VCODE_HOME", devbox.path(".git/HEAD/home"));
    devbox.vcode("tab list").refused().has(".git/HEAD/home").has("set VCODE_HOME");
}

#[test]
fn a_damaged_database_is_named_and_left_as_it_is() {
    let devbox = Devbox::new();
    let (database, damage) = ("~/.vcode/state/vcode.db", "not a database\n".repeat(100));
    devbox.write(database, &damage);
    devbox.vcode("tab list").refused().has("vcode.db");
    devbox.terminal("vcode").exits(1).sees("the server cannot start");
    assert_eq!(devbox.read(database).unwrap(), damage);
    fs::remove_file(devbox.path(database)).unwrap();
    devbox.vcode("tab list").ok();
}

#[test]
fn misuse_exits_with_2() {
    let devbox = Devbox::new();
    for line in
        ["tab frob", "tab wait", "tab wait x --timeout soon", "--permission-mode yolo", "--shell --yes"]
    {
        assert_eq!(devbox.vcode(line).exits(2), "");
    }
}

#[test]
fn near_misses_and_impossible_settings_are_explained() {
    let devbox = Devbox::new();
    devbox.new_tab("--shell --title Fix-the-login");
    devbox.vcode("tab read fix").refused().has("did you mean").has("(Fix-the-login)?");
    devbox.vcode("settings set shell /nope").refused().has("there is no program `/nope`");
    devbox.vcode("settings set history_lines -3").refused().has("history_lines is a whole number");
}
