//! The clipboard of a real display, and of an outer tmux.

use crate::rig::keys::{CTRL_B, ENTER};
use crate::rig::{Devbox, FAKE, Running, Text, eventually, found};

const CTRL_V: &str = "\x16";

/// Starts an X server, which ends with what this returns.
fn display(devbox: &mut Devbox) -> Running {
    devbox.add_tools(&["Xvfb", "xclip"]);
    let server = Running::start(
        &mut devbox.command("sh -c 'exec Xvfb -displayfd 3 -noreset -nolisten tcp 3>display'"),
    );
    devbox.set_env("DISPLAY", format!(":{}", devbox.line_in("display").trim()));
    server
}

#[test]
#[ignore = "needs Xvfb and xclip"]
fn with_a_display_copies_reach_it_and_ctrl_v_attaches_its_image() {
    let mut devbox = Devbox::with(&FAKE);
    let _display = display(&mut devbox);
    let xclip = |options: &str| {
        Running::start(&mut devbox.command(&*format!("xclip -selection clipboard {options}")))
    };
    let terminal = devbox.attach("--prompt hello");
    terminal.sees("Fine").prefixed("Y").sees("reply · 1 line").press(ENTER);
    eventually("the copy", || xclip("-out").finish().stdout == "Fine");

    image::save_buffer(devbox.path("red.png"), &[255, 0, 0], 1, 1, image::ColorType::Rgb8).unwrap();
    let _owner = xclip("-quiet -target image/png red.png");
    eventually("the image", || xclip("-out -target TARGETS").finish().stdout.contains("image/png"));
    terminal.press("see ").press(CTRL_V).sees(".png").press(ENTER);
    found("the message", || devbox.read("heard").filter(|heard| heard.contains("see @")))
        .has("image/png")
        .has("iVBOR");
}

#[test]
#[ignore = "needs tmux"]
fn inside_stock_tmux_a_copy_reaches_its_buffer_and_the_hints_double_the_prefix() {
    let devbox = Devbox::with(&FAKE);
    devbox.add_tools(&["tmux"]);
    devbox.write("tmux.conf", "set -g exit-unattached on");
    let terminal = devbox.terminal("tmux -S socket -f tmux.conf new vcode --prompt hello");
    terminal
        .sees("Fine")
        .sees("^B ^B ? keys")
        .press(CTRL_B)
        .prefixed("Y")
        .sees("reply · 1 line")
        .press(ENTER);
    eventually("the copy", || {
        Running::start(&mut devbox.command("tmux -S socket show-buffer")).finish().stdout == "Fine"
    });
}
