//! `todo` and `tab list` go as errands, through `v-code` and `vcode` alike, and nobody can tell but by their speed.

use std::os::unix::net::UnixListener;

use crate::rig::{Devbox, Ran, Running, Text};

const PROGRAMS: [&str; 2] = ["v-code", "vcode"];

/// A devbox whose commands have the variables of a shell tab.
fn in_a_tab() -> Devbox {
    let mut devbox = Devbox::new();
    devbox.new_tab("--shell --title Work").send("echo $VCODE_TOKEN > ~/token");
    devbox.set_env("VCODE_TOKEN", devbox.line_in("~/token"));
    devbox.link("v-code", devbox.path("~/.vcode/bin/v-code"));
    devbox
}

fn start(devbox: &Devbox, line: &str) -> Running {
    Running::start(&mut devbox.command(["sh", "-c", line]))
}

fn run(devbox: &Devbox, line: &str) -> Ran {
    start(devbox, line).finish()
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn the_runner_needs_the_whole_program_for_all_but_errands() {
    let devbox = in_a_tab();
    devbox.sh("v-code --version && rm ~/.vcode/bin/whole/v-code");
    assert_eq!(devbox.sh("v-code todo add One '二 \"two\"'"), "Plan 0/2 ○ One");
    devbox.sh("v-code todo next; v-code todo next --note ''; v-code todo next --note=-1");
    assert_eq!(devbox.sh("v-code todo list"), "✓ One: \n✓ 二 \"two\": -1");
    assert_eq!(devbox.sh("v-code tab list --json"), devbox.sh("vcode tab --json list"));
    run(&devbox, "v-code --version").exits(127);
}

#[test]
fn an_errand_prints_what_the_same_call_over_http_does() {
    let devbox = in_a_tab();
    devbox.sh("vcode todo add One Two && vcode todo next");
    for program in PROGRAMS {
        assert_eq!(devbox.sh(&format!("{program} tab list --json")), devbox.sh("vcode tab --json list"));
        for words in ["tab list", "todo list", "todo list --json"] {
            let over_http = devbox.sh(&format!("vcode __errand {words}; echo end"));
            assert_eq!(devbox.sh(&format!("{program} {words}; echo end")), over_http);
        }
    }
}

#[test]
fn help_misuse_refusals_and_long_words_are_left_to_the_whole_program() {
    let devbox = in_a_tab();
    for program in PROGRAMS {
        run(&devbox, &format!("{program} todo --help")).ok().has(&format!("Usage: {program} todo"));
        run(&devbox, &format!("{program} todo nest")).exits(2);
        run(&devbox, &format!("{program} todo add \"$(printf '\\377')\"")).exits(2);
        run(&devbox, &format!("{program} todo add ' '")).refused().has("a step needs some words");
        run(&devbox, &format!("VCODE_TOKEN= {program} todo list")).refused().has("belongs to a tab");
    }
    let steps = format!("{} ", "long".repeat(100)).repeat(50);
    PROGRAMS.iter().for_each(|program| _ = devbox.sh(&format!("{program} todo add {steps}")));
    assert_eq!(devbox.sh("v-code todo list").lines().count(), 100);
}

#[test]
fn an_errand_reaches_the_home_that_its_caller_names() {
    let devbox = in_a_tab();
    let elsewhere = "export VCODE_HOME=~/other; v-code tab list; v-code server stop > /dev/null";
    assert_eq!(devbox.sh(elsewhere), "");
    devbox.sh("unset VCODE_HOME; v-code tab list").has("Work");
}

#[test]
fn an_errand_whose_answer_cannot_be_printed_is_still_run_once() {
    let devbox = in_a_tab();
    for program in PROGRAMS {
        devbox.sh(&format!("{program} todo add Closed >&-"));
        run(&devbox, &format!("{program} todo add Full > /dev/full")).refused().has("No space left");
    }
    assert_eq!(devbox.sh("v-code todo list"), "○ Closed\n○ Full\n○ Closed\n○ Full");
}

#[test]
#[cfg(target_os = "linux")]
fn an_errand_that_a_slow_server_hears_twice_is_run_once() {
    use rustix::process::Signal;

    use crate::rig::eventually;

    let devbox = in_a_tab();
    let (server, socket) = (devbox.server(), devbox.path("~/.vcode/run/socket"));
    server.signal(Signal::STOP);
    let calls = PROGRAMS.map(|program| start(&devbox, &format!("{program} todo add {program}")));
    // The listener, and each caller's errand and repeat.
    let sockets =
        || std::fs::read_to_string("/proc/net/unix").unwrap().matches(socket.to_str().unwrap()).count();
    eventually("both callers to turn to HTTP", || sockets() >= 5);
    server.signal(Signal::CONT);
    calls.into_iter().for_each(|call| _ = call.finish().ok());
    assert_eq!(devbox.sh("v-code todo list").lines().count(), 2);
}

#[test]
#[cfg(target_os = "linux")]
fn an_answer_that_is_printed_in_part_is_not_begun_again() {
    use std::io::Read;
    use std::process::Stdio;

    let devbox = in_a_tab();
    devbox.sh(&format!("v-code todo add {}", format!("{} ", "long".repeat(50)).repeat(100)));
    let whole = devbox.sh("v-code todo list") + "\n";
    for program in PROGRAMS {
        // A pipe that takes one page at a time, and refuses more until that is read.
        let (mut reader, writer) = std::io::pipe().unwrap();
        rustix::pipe::fcntl_setpipe_size(&writer, 1).unwrap();
        rustix::io::ioctl_fionbio(&writer, true).unwrap();
        let mut call =
            devbox.command([program, "todo", "list"]).stdout(writer).stderr(Stdio::null()).spawn().unwrap();
        let mut printed = Vec::new();
        reader.read_to_end(&mut printed).unwrap();
        assert!(whole.as_bytes().starts_with(&printed));
        assert_eq!(call.wait().unwrap().success(), printed.len() == whole.len());
    }
}

#[test]
fn calls_that_bring_no_key_to_the_hand_over_are_each_run() {
    let devbox = in_a_tab();
    devbox.sh("vcode __errand todo add One && vcode __errand todo add Two");
    assert_eq!(devbox.sh("v-code todo list"), "○ One\n○ Two");
}

#[test]
fn an_errand_from_a_tab_does_not_start_again_a_server_that_ends_under_it() {
    let devbox = in_a_tab();
    devbox.write("~/other/run/lock", "");
    let socket = devbox.path("~/other/run/socket");
    for program in PROGRAMS {
        let listener = UnixListener::bind(&socket).unwrap();
        let from_a_tab = format!("export VCODE_HOME=~/other VCODE_THREAD=1; {program} tab list");
        let call = start(&devbox, &format!("{from_a_tab} && vcode server stop"));
        let heard = listener.accept().unwrap();
        std::fs::remove_file(&socket).unwrap();
        drop(heard);
        call.finish().refused().has("the server was stopped");
    }
}

#[test]
fn an_errand_is_run_once_whenever_the_server_dies() {
    let (devbox, mut random) = (in_a_tab(), fastrand::Rng::with_seed(2027));
    let mut steps = 0;
    for program in PROGRAMS.repeat(6) {
        let server = devbox.server();
        let calls = start(&devbox, &format!("for n in $(seq 15); do {program} todo add $n || exit; done"));
        std::thread::sleep(std::time::Duration::from_micros(random.u64(..20_000)));
        server.kill();
        calls.finish().ok();
        steps += 15;
        assert_eq!(devbox.sh("v-code todo list").lines().count(), steps);
    }
}
