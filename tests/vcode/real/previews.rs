//! Previews of real Vite servers, in Chromium.

use crate::rig::{Devbox, FAKE, Tab, Text, found};

const MODULES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/.ci/agents/node_modules/");
const VISIT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/vcode/real/previews/visit.mjs");
const MAIN: &str = "import word from '/word.js';
const show = (word) => (document.querySelector('h1').textContent = word);
show(word);
import.meta.hot.accept('/word.js', (module) => show(module.default));";

/// Has the agent start Vite on an app that shows its own name, and preview it. Returns the port.
fn serve(devbox: &Devbox, tab: &Tab, name: &str, host: &str) -> String {
    devbox.write(&format!("{name}/index.html"), "<h1></h1><script type=module src=/main.js></script>");
    devbox.write(&format!("{name}/main.js"), MAIN);
    devbox.write(&format!("{name}/word.js"), &format!("export default '{name}'"));
    tab.obeys(&format!("NO_COLOR=1 node {MODULES}vite/bin/vite.js {name} --host {host} > {name}.log 2>&1 &"))
        .printed();
    let port = found("Vite to listen", || {
        let log = devbox.read(&format!("{name}.log"))?;
        Some(
            log.lines()
                .find(|line| line.contains("Local:"))?
                .strip_suffix('/')?
                .rsplit(':')
                .next()?
                .to_owned(),
        )
    });
    tab.obeys(&format!("v-code preview {port}")).printed().has("node ").lacks("You did not start");
    port
}

/// What the browser saw, and where it was sent.
fn visit(devbox: &Devbox, ports: &[&str]) -> (String, Vec<String>) {
    let url = |port| devbox.json(&format!("preview open {port}"))["url"].as_str().unwrap().to_owned();
    let urls = Vec::from_iter(ports.iter().map(url));
    let chromium = which::which("chromium").expect("this test needs chromium; see .ci/run");
    let mut node = devbox.command(["node", VISIT, MODULES, chromium.to_str().unwrap()]);
    // Debian starts Chromium from a script, and its socket's path must be short.
    node.args(&urls)
        .env("PATH", format!("{}:/usr/bin:/bin", devbox.path("../../bin").display()))
        .env_remove("TMPDIR");
    let seen = crate::rig::Running::start(&mut node).finish().ok();
    (seen, urls.iter().map(|url| url.split('/').nth(2).unwrap().to_owned()).collect())
}

#[test]
#[ignore = "needs Vite and Chromium"]
fn vite_reloads_hot_with_two_previews_in_one_browser_and_at_a_bare_address() {
    let devbox = Devbox::with(&FAKE);
    devbox.add_tools(&["node"]);
    let tab = devbox.new_tab("");
    let (one, two) = (serve(&devbox, &tab, "one", "::1"), serve(&devbox, &tab, "two", "127.0.0.1"));
    let (seen, hosts) = visit(&devbox, &[&one, &two]);
    let expected = format!(
        "socket {}\nshows one\nsocket {}\nshows two\nfrom the other: 403\nupdated in place\ncookies []",
        hosts[0], hosts[1]
    );
    assert_eq!(seen, expected);

    devbox.write("one/word.js", "export default 'again'");
    devbox.vcode("settings set preview_address 127.0.0.2:0").ok();
    let (seen, hosts) = visit(&devbox, &[&one]);
    hosts[0].has("127.0.0.2:");
    assert_eq!(seen, format!("socket {}\nshows again\nupdated in place\ncookies []", hosts[0]));
}
