//! The whole toolkit in one piece of work, as each of the two main agents does it.

use serde_json::json;

use super::agents::CLAUDE;
use super::codex::{self, run_outside_the_sandbox};
use super::watches::github::{GitHub, URL};
use crate::previews::web::Browser;
use crate::rig::keys::ESCAPE;
use crate::rig::{Devbox, Tab, Text, eventually};

const SERVER: &str = "const fs = require('fs')
    const server = require('http').createServer((_, response) => response.end(fs.readFileSync('page.html')))
    server.listen(0, '127.0.0.1', () => {
        fs.writeFileSync(process.env.HOME + '/pid', process.pid + '\\n')
        fs.writeFileSync(process.env.HOME + '/port', server.address().port + '\\n')
    })";

/// What each agent does in its own way.
struct Ways {
    agent: &'static str,
    serve: fn(&Tab<'_>, &str),
    commit: fn(&Tab<'_>, &str),
}

/// Approves whatever cards the script raises. None may be for leaving a sandbox.
#[track_caller]
fn work(tab: &Tab<'_>, script: &str) -> String {
    tab.send(script);
    while tab.run("wait").code == Some(3) {
        tab.card().lacks("outside the sandbox");
        tab.run("approve").ok();
    }
    tab.reply()
}

fn uses_the_whole_toolkit(devbox: &Devbox, ways: &Ways) {
    devbox.add_tools(&["cp", "grep", "node"]);
    devbox.write("page.html", "old");
    devbox.write("serve.js", SERVER);
    image::RgbImage::from_pixel(64, 64, image::Rgb([200, 0, 0])).save(devbox.path("red.png")).unwrap();
    devbox.commit_all();
    let github = GitHub::serve(devbox);
    let terminal = devbox.attach("");
    let tab = devbox.new_tab(&format!("--agent {} --worktree --title Page", ways.agent));
    let info = tab.info();
    let (folder, branch) = (info["folder"].as_str().unwrap(), info["branch"].as_str().unwrap());
    devbox.vcode("view show Page").ok();
    terminal.resize((120, 50)).sees(branch);

    work(
        &tab,
        "%% run v-code todo add Change Show Prove && v-code todo next && sh -c 'echo new > page.html'",
    );
    devbox.model_heard("todo add Change").has("v-code watch pr URL").has(branch);
    terminal.sees("Plan 0/3 ● Change").sees("No proof for this turn");
    assert_eq!(devbox.read("page.html").unwrap(), "old");

    (ways.serve)(&tab, "node serve.js");
    let (port, server) = (devbox.line_in("~/port"), devbox.process_in("~/pid"));
    tab.run("jobs").ok().has("node serve.js").has(&format!("port {port}, "));
    terminal.sees("& 1 running");
    work(&tab, &format!("%% run v-code todo next --note Reworded && v-code preview {port}"))
        .has(&format!("(process {})", devbox.line_in("~/pid")))
        .has(&format!("](vcode://preview/{port}"))
        .lacks("You did not start");
    let browser = Browser::admitted(devbox, &port);
    browser.get("/", "").has("200 OK").has("new");

    work(&tab, "%% run cp red.png ~/.v-code-shots/page.png\n%% say ![The page](~/.v-code-shots/page.png)");
    eventually("the picture", || {
        let screen = terminal.screen();
        let is_red =
            |row| screen.cell(row, 5).is_some_and(|cell| cell.bgcolor() == vt100::Color::Rgb(200, 0, 0));
        (0..50).any(is_red)
    });

    (ways.commit)(&tab, "git commit -qam Reword");
    work(
        &tab,
        "%% run v-code todo next && sh -c 'grep new page.html'
%% run v-code proof --base main --shot ~/.v-code-shots/page.png --check \"sh -c 'grep new page.html': ok\"
%% say Reworded the page",
    );
    tab.run("read --last 1").ok().has("page.html  +1 −1").has("✓ [seen]").has(".v-code-shots/proof-");
    terminal.sees("Plan 3/3").sees("Proof");
    terminal.prefixed("v").enter("Proof shot 1").sees("Works once").press(ESCAPE).loses("Works once");

    work(&tab, &format!("%% run v-code watch pr {URL}")).has("nothing is wrong");
    github.check("test", "FAILURE", "page_works failed");
    devbox.vcode("watch list --refresh").ok();
    devbox.model_heard("> page_works failed");
    tab.reply();

    devbox.sh(&format!("git merge -q {branch}"));
    assert!(server.is_alive());
    tab.run("close").ok();
    server.ends();
    eventually("the worktree to go", || !std::path::Path::new(folder).exists());
    devbox.vcode("watch list").ok().has("No pull request is watched");
    assert_eq!(devbox.read("page.html").unwrap(), "new\n");
}

#[test]
#[ignore = "needs Claude Code and gh"]
fn claude_uses_the_whole_toolkit() {
    let ways = Ways {
        agent: "claude",
        serve: |tab, line| {
            _ = work(tab, &format!("%% tool Bash {}", json!({"command": line, "run_in_background": true})))
        },
        commit: |tab, line| _ = work(tab, &format!("%% run {line}")),
    };
    uses_the_whole_toolkit(&Devbox::with(&CLAUDE), &ways);
}

#[test]
#[ignore = "needs Codex and gh"]
fn codex_uses_the_whole_toolkit_and_leaves_its_sandbox_only_to_listen_and_to_commit() {
    let ways = Ways {
        agent: "codex",
        serve: |tab, line| _ = run_outside_the_sandbox(tab, line, 250),
        commit: |tab, line| _ = run_outside_the_sandbox(tab, line, 30_000),
    };
    uses_the_whole_toolkit(&codex::devbox(), &ways);
}

#[test]
#[ignore = "needs Claude Code"]
fn a_reply_closes_the_last_step_and_a_failure_or_a_stop_does_not() {
    let devbox = Devbox::with(&CLAUDE);
    let (tab, never) = (devbox.new_tab("--title Plan"), devbox.latch("never"));
    let terminal = devbox.attach("");
    tab.send("%% run v-code todo add Only && v-code todo next\n%% fail 400").failure();
    terminal.sees("scripted 400").sees("Plan 0/1");
    tab.send(&format!("%% say Thinking\n%% await {never}")).prints("Thinking").run("stop").ok();
    tab.failure();
    terminal.sees("Stopped").sees("Plan 0/1");
    tab.send("%% say Finished").reply();
    terminal.sees("Plan 1/1");
}
