//! Each client is drawn for its own terminal, in the user's theme and keys, which change live.

use vt100::Color::{Default, Idx, Rgb};

use crate::rig::builtin::ON_MESSAGES;
use crate::rig::keys::{ENTER, ESCAPE};
use crate::rig::{Devbox, FAKE, Text, eventually};

const RUST: &str = r"printf '\033[38;2;170;0;0m%s\033[m\n' RU$()ST";

#[test]
fn clients_of_one_pane_each_get_the_colours_that_they_can_show() {
    let devbox = Devbox::new();
    devbox.new_tab("--shell").send(RUST).prints("RUST");
    let seen =
        |variables: &str| devbox.terminal(&*format!("env COLORTERM= {variables} vcode")).colours_of("RUST").0;
    let colours = ["COLORTERM=truecolor", "TERM=xterm-256color", "TERM=linux", "NO_COLOR=1"].map(seen);
    assert_eq!(colours, [Rgb(170, 0, 0), Idx(124), Idx(1), Default]);
}

#[test]
fn a_terminals_answers_bring_true_colour_and_light_colours_and_reach_no_program() {
    let mut devbox = Devbox::with(&FAKE);
    devbox.unset_env("COLORTERM");
    let (asking, shell) = (devbox.new_tab("--prompt please-ask"), devbox.new_tab("--shell"));
    asking.card();
    shell.send(RUST).prints("RUST");
    devbox.vcode(&*format!("view show {}", shell.info()["id"].as_str().unwrap())).ok();
    let terminal = devbox.attach("");
    assert_eq!(terminal.colours_of("! 1 needs").0, Idx(3));
    terminal
        .press("\x1b]10;rgb:1111/2222/3333\x07\x1b]11;rgb:ffff/fefe/fdfd\x1b\\\x1bP1$r0;48:2::1:2:3m\x1b\\");
    eventually("the change", || {
        terminal.colours_of("! 1 needs").0 == Idx(130) && terminal.colours_of("RUST").0 == Rgb(170, 0, 0)
    });
    shell.read().lacks("rgb");
    terminal.enter(r"printf '\033]11;?\007'").sees("11;rgb:ffff/fefe/fdfd");
}

#[test]
fn a_saved_file_applies_at_once_and_a_mistake_in_it_is_shown() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("--shell");
    devbox.write("~/.vcode/config.toml", "theme = 'light'\nkeymap = 'ctrl-a'");
    terminal.sees("^A ? keys");
    eventually("the theme", || terminal.colours_of("sh>") == (Rgb(0x22, 0x26, 0x2e), Rgb(0xfb, 0xfa, 0xf7)));
    devbox.write("~/.vcode/themes/light.toml", "accent = '#010203'\nmuted = 'greyish'");
    terminal.sees("light.toml:2").sees("`greyish`");
    assert_eq!(terminal.colours_of("◆ VCode").0, Rgb(1, 2, 3));
    devbox.write("~/.vcode/themes/light.toml", "");
    terminal.loses("`greyish`");
}

#[test]
fn with_no_prefix_alt_runs_the_commands_and_ctrl_b_reaches_the_program() {
    let devbox = Devbox::new();
    devbox.write("~/.vcode/config.toml", "keymap = 'no-prefix'");
    let terminal = devbox.attach("--shell");
    terminal.sees("Alt+? keys").press("\x1bn").sees("2 $").sees("sh>").press("x\x02").sees("x^B");
}

#[test]
fn the_settings_screen_and_the_command_line_change_the_same_file() {
    let devbox = Devbox::new();
    devbox.write("~/.vcode/config.toml", "# mine\nmouse = true\n");
    let terminal = devbox.attach("");
    terminal.prefixed("S").sees("theme: terminal").enter("permission").sees("acceptEdits").enter("acc");
    terminal
        .sees("permission_mode: acceptEdits")
        .enter("history")
        .press("0")
        .press(ENTER)
        .sees("history_lines: 500000")
        .press(ESCAPE);
    devbox.vcode("config set theme dark").ok();
    devbox.vcode("settings set mouse perhaps").refused().has("mouse").has("boolean");
    assert_eq!(devbox.vcode("settings get permission_mode").ok().trim(), "acceptEdits");
    devbox
        .read("~/.vcode/config.toml")
        .unwrap()
        .has("# mine\n")
        .has("history_lines = 500000")
        .has("theme = \"dark\"");
}

#[test]
fn narrow_settings_keep_names_and_values_whole() {
    let devbox = Devbox::new();
    devbox.write("~/.vcode/config.toml", "permission_mode = 'acceptEdits'");
    devbox.attach("").resize((40, 15)).sees(" ◆ │").prefixed("S").sees("permission_mode: acceptEdits");
}

#[test]
fn the_selected_settings_meaning_can_be_read_to_its_end() {
    let devbox = Devbox::new();
    let terminal = devbox.attach("");
    terminal.resize((40, 15)).sees(" ◆ │").prefixed("S").press("sleep_after").sees("0 for ever");
}

#[test]
fn a_narrow_list_of_tabs_cuts_the_notes_before_a_title() {
    let devbox = Devbox::with(&FAKE);
    devbox.new_tab("--title 'Mend login' --prompt hello").reply();
    let terminal = devbox.attach("");
    terminal.resize((40, 15)).sees(" ◆ │").prefixed("w").sees("│ 1 ✓ Mend login  ");
}

#[test]
fn a_light_terminal_gets_a_darker_green_and_a_grey_that_is_not_just_dim() {
    let devbox = Devbox::with(&FAKE);
    devbox.new_tab("--title Docs --prompt hello").reply();
    let terminal = devbox.terminal("env COLORFGBG=0;15 vcode --shell");
    assert_eq!([terminal.colours_of("✓ Docs").0, terminal.colours_of("keys").0], [Idx(28), Idx(242)]);
}

#[test]
fn the_count_of_hidden_rows_does_not_take_its_borders_colour() {
    let devbox = Devbox::new();
    assert_eq!(devbox.attach("").prefixed("?").colours_of(" more ").0, Default);
}

#[test]
fn names_in_code_get_the_blue_that_the_background_lets_one_read() {
    let devbox = Devbox::with(&ON_MESSAGES);
    let tab = devbox.new_tab("--title Code --permission-mode full");
    tab.send("%% run printf gre$()et\n%% say ```js\\nfunction {result}() {}\\n```").reply();
    for (background, blue) in [(0, 12), (15, 4)] {
        let terminal = devbox.terminal(format!("env COLORFGBG=7;{background} vcode"));
        eventually("the colour", || terminal.colours_of("greet").0 == Idx(blue));
    }
}
