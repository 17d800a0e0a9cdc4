//! A shell's history outlives the server, and is never on disk.

use crate::rig::{Devbox, Tab, Text, eventually};

/// A job's name shows once the terminal has been left with the keeper.
fn settles(tab: &Tab, job: &str) {
    eventually("the job's name", || tab.info()["title"] == job);
}

#[test]
fn history_outlives_one_crash_after_another_and_is_in_no_file() {
    let devbox = Devbox::new();
    devbox.add_tools(&["grep"]);
    let tab = devbox.new_tab("--shell");
    let mut expected = String::new();
    for (round, job) in [(1, "cat"), (2, "sleep"), (3, "cat")] {
        let lines = String::from_iter((1..=600).map(|number| format!("output-{round}-{number}\n")));
        let args = if job == "sleep" { "600" } else { "" };
        tab.send(&format!("seq -f output-{round}-%g 600; {job} {args}"))
            .prints(&format!("output-{round}-600"));
        settles(&tab, job);
        expected += &lines;
        devbox.server().kill();
        let read = tab.run("read --last 5000").ok();
        let output = read
            .lines()
            .map(|line| line.trim_start_matches("sh> "))
            .filter(|line| line.starts_with("output-"));
        assert_eq!(String::from_iter(output.map(|line| format!("{line}\n"))), expected);
        tab.run("stop").ok();
    }
    devbox.vcode("server restart").ok();
    tab.run("read --last 5000").ok().has("output-1-1\n").has("output-3-600");
    assert_eq!(devbox.sh("grep -rl -D skip output- ~ $TMPDIR; true"), "");
}
