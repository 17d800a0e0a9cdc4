//! Previews, seen through their port.

pub mod web;

use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::symlink;

use self::web::{Browser, app, field};
use crate::rig::{Devbox, FAKE, Text};

const UPGRADE: &str = "Connection: Upgrade\r\nUpgrade: websocket\r\n";

/// Serves previews at a bare address that no other test has.
fn at_own_address(devbox: Devbox) -> Devbox {
    let [a, b, c] = [(); 3].map(|()| fastrand::u8(1..255));
    devbox.vcode(format!("settings set preview_address 127.{a}.{b}.{c}:7481")).ok();
    devbox
}

fn previewing() -> (Devbox, u16) {
    let (devbox, port) = (at_own_address(Devbox::new()), app("127.0.0.1"));
    devbox.vcode(format!("preview {port}")).ok();
    (devbox, port)
}

#[test]
fn a_link_holds_no_secret_and_each_opening_of_it_works_once() {
    let (devbox, port) = (Devbox::new(), app("127.0.0.1"));
    let link = format!("vcode://preview/{port}/my%20docs?a=1");
    let printed = devbox.vcode(format!("preview {port} --path 'my docs?a=1'")).ok();
    printed.has(&format!("(process {})", std::process::id())).lacks("You did not start");
    assert_eq!(printed.lines().last().unwrap(), format!("[Preview on port {port}]({link})"));
    devbox.vcode("preview list").ok().has(&link);

    let mut browser = Browser::invited(&devbox, port);
    browser.host.has(&format!("{port}.localhost:"));
    browser.get("/", "").has("403").has("needs a ticket");
    assert_eq!(browser.enter(), "/my%20docs?a=1");
    browser.get("/", "").has("200 OK");
    browser.get(&browser.ticket, "").has("403").has("used up");
    assert_eq!(Browser::invited(&devbox, format!("vcode://preview/{port}/other")).enter(), "/other");

    let door = browser.address().port();
    let directions = devbox.vcode(format!("preview open {link}")).ok();
    directions.has("█ ▄▄▄▄▄ █").has(&format!("ssh -N -L {door}:127.0.0.1:{door} ")).has("works once");
}

#[test]
fn the_app_is_visited_at_localhost_and_never_sees_the_pass() {
    let (devbox, port) = previewing();
    let browser = Browser::admitted(&devbox, port);
    let host = &browser.host;
    let fields = format!("Origin: http://{host}\r\nReferer: http://{host}/form\r\nContent-Length: 4\r\n");
    let mut connection = browser.connect();
    connection
        .ask(&(browser.head("POST /assets/a?b", &fields) + "body"))
        .has("POST /assets/a?b HTTP/1.1")
        .has(&format!("host: localhost:{port}\r"))
        .has(&format!("origin: http://localhost:{port}\r"))
        .has(&format!("referer: http://localhost:{port}/form\r"))
        .has("cookie: a=1; z=2\r")
        .has("\r\nbody");
    let redirect = connection.ask(&browser.head("GET /login", ""));
    assert_eq!(field(&redirect, "location").unwrap(), format!("//{host}/home?a=1"));
    redirect.has("set-cookie: who=me; Path=/\r").lacks("vcode-preview");
}

#[test]
fn streams_and_websockets_flow_until_their_preview_is_closed() {
    let (devbox, port) = previewing();
    let other = app("[::1]");
    devbox.vcode(format!("preview {other}")).ok();
    let (browser, second) = (Browser::admitted(&devbox, port), Browser::admitted(&devbox, other));
    let (mut events, mut socket) = (browser.connect(), browser.connect());
    events.ask(&browser.head("GET /events", "")).has("transfer-encoding: chunked");
    assert_eq!([events.line(), events.line(), events.line()], ["6\r\n", "first\n", "\r\n"]);
    let fields = format!("{UPGRADE}Origin: http://{}\r\n", browser.host);
    socket.ask(&browser.head("GET /socket", &fields)).has("101").has("upgrade: websocket");
    assert_eq!(socket.say("ping\n").line(), "ping\n");

    let unused = Browser::invited(&devbox, port);
    devbox.vcode(format!("preview --close {port}")).ok();
    assert_eq!([socket.line(), events.line()], ["", ""]);
    devbox.vcode(format!("preview {port}")).ok();
    browser.get("/", "").has("403");
    unused.get(&unused.ticket, "").has("403");
    second.get("/", "").has(&format!("host: localhost:{other}"));
}

#[test]
fn other_sites_cannot_ride_on_the_pass() {
    let (devbox, port) = previewing();
    let browser = Browser::admitted(&devbox, port);
    let neighbour = format!("http://{}0", browser.host);
    for fields in [
        format!("Origin: {neighbour}\r\n"),
        format!("Referer: {neighbour}/\r\n"),
        format!("{UPGRADE}Origin: {neighbour}\r\n"),
        "Origin: null\r\n".into(),
        "Sec-Fetch-Site: same-site\r\n".into(),
    ] {
        browser.get("/socket", &fields).has("403").has("other sites");
    }
    let clicked = Browser::invited(&devbox, port);
    clicked.get(&clicked.ticket, "Sec-Fetch-Site: cross-site\r\n").has("refresh: 0; url=/\r");
}

#[test]
fn ports_that_cannot_be_shown_are_refused_with_what_to_do() {
    let (devbox, port) = previewing();
    let browser = Browser::admitted(&devbox, port);
    devbox.vcode("preview 1").refused().has("nothing listens on port 1").has("http.server 1");
    devbox.vcode("preview 7481").refused().has("where VCode serves previews").has("a free port");
    devbox.vcode("preview open 1").refused().has("`v-code preview 1`");
    devbox.vcode("preview open 70000").refused().has("up to 65535");
    devbox.vcode("preview --close 1").refused().has("preview list");
    devbox.vcode(format!("preview {port} --path http://localhost/")).refused().has("such as /docs/");
    devbox.vcode("preview").exits(2);

    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let brief = listener.local_addr().unwrap().port();
    devbox.vcode(format!("preview {brief}")).ok();
    let late = Browser::admitted(&devbox, brief);
    // Unlike a close, this also reaches the copy that another test's new child may have.
    rustix::net::shutdown(&listener, rustix::net::Shutdown::Both).unwrap();
    late.get("/", "").has("502").has("start its server again");
    devbox.vcode(format!("preview open {brief}")).refused().has("nothing listens");
    browser.get("/", "").has("200 OK");
}

#[test]
fn an_agent_gets_a_link_and_a_warning_but_no_ticket_and_no_way_to_the_api() {
    let (devbox, port) = (at_own_address(Devbox::with(&FAKE)), app("127.0.0.1"));
    let [tab, other] = [(); 2].map(|()| devbox.new_tab("--permission-mode full"));
    tab.obeys(&format!("v-code preview {port}")).printed().has("You did not start").has("[Preview on port");
    tab.obeys(&format!("v-code preview open {port}")).printed().has("only the user").lacks("http://");
    tab.obeys("p=${VCODE_API##*:}; v-code preview ${p%/api}").printed().has("VCode's own API");
    let takeover = format!("v-code preview {port}; v-code preview --close {port}");
    other.obeys(&takeover).printed().has("not this tab's");
}

#[test]
fn a_preview_and_its_passes_outlast_the_server_and_end_with_their_tab() {
    let (devbox, port) = (at_own_address(Devbox::with(&FAKE)), app("127.0.0.1"));
    let tab = devbox.new_tab("");
    tab.obeys(&format!("v-code preview {port}")).printed();
    let browser = Browser::admitted(&devbox, port);
    let server = devbox.server();
    server.kill();
    server.ends();
    assert_eq!(devbox.json("preview list")[0]["port"], port);
    browser.get("/", "").has("200 OK");
    tab.run("close").ok();
    assert_eq!(devbox.json("preview list"), serde_json::json!([]));
    assert!(TcpStream::connect(browser.address()).is_err());
}

#[test]
fn a_taken_default_port_is_passed_over_and_a_taken_address_that_was_set_is_an_error() {
    let (devbox, port) = (Devbox::new(), app("127.0.0.1"));
    // If this fails, another has it, which does as well.
    let _usual = TcpListener::bind("127.0.0.1:7480");
    devbox.vcode(format!("preview {port}")).ok();
    Browser::admitted(&devbox, port).get("/", "").has("200 OK");
    devbox.vcode(format!("settings set preview_address 127.0.0.1:{}", app("127.0.0.1"))).ok();
    devbox.vcode(format!("preview open {port}")).refused().has("in use").has("set preview_address");
}

#[test]
fn a_video_is_served_in_ranges_beside_a_page() {
    let (devbox, port) = previewing();
    let film = "0123456789".repeat(60_000);
    devbox.write("~/.v-code-shots/my run.mp4", &film);
    let mut player = Browser::invited(&devbox, "'../.v-code-shots/my run.mp4'");
    let path = player.enter();
    assert!(player.get(&path, "").has("video/mp4").has("accept-ranges: bytes").ends_with(&film));
    let part = |range: &str| player.get(&path, &format!("Range: bytes={range}\r\n"));
    assert!(part("2-4").has("206").has("bytes 2-4/600000").ends_with("\n234"));
    assert!(part("-2").has("bytes 599998-599999/600000").ends_with("\n89"));
    assert!(part("599997-").ends_with("\n789"));
    part("600000-").has("416").has("bytes */600000");
    player.get("/", "").has("403");

    let mut both = Browser::admitted(&devbox, port);
    both.cookie = format!("{}; {}", both.cookie, player.cookie);
    both.get(&path, "Range: bytes=0-0\r\n").has("video/mp4");
    both.get("/", "").has("host: localhost");
}

#[test]
fn only_videos_and_images_that_really_are_in_the_shots_folder_open() {
    let devbox = Devbox::new();
    devbox.write("secret.png", "");
    devbox.write("~/.v-code-shots/page.svg", "");
    devbox.write("~/.v-code-shots/folder.mp4/file", "");
    symlink(devbox.path("secret.png"), devbox.path("~/.v-code-shots/link.png")).unwrap();
    for (name, why) in [
        ("link.png", "is outside"),
        ("../site/secret.png", "is outside"),
        ("page.svg", "not an MP4"),
        ("folder.mp4", "not a regular file"),
        ("missing.mp4", "no such file"),
    ] {
        devbox.vcode(format!("preview open ~/.v-code-shots/{name}")).refused().has(why);
    }
}

#[test]
fn a_printed_code_never_wraps() {
    let (devbox, port) = (Devbox::new(), app("127.0.0.1"));
    devbox.vcode(format!("preview {port}")).ok();
    for (columns, has_code) in [(40, true), (30, false)] {
        let terminal = devbox.terminal("sh");
        terminal
            .sees("sh>")
            .resize((columns, 60))
            .enter(&format!("vcode preview open {port}"))
            .sees("ssh -N");
        let screen = terminal.text();
        let rows =
            Vec::from_iter(screen.lines().filter(|row| row.contains('█')).map(|row| row.chars().count()));
        assert_eq!((!rows.is_empty(), rows.iter().all(|row| *row == 39)), (has_code, true), "{screen}");
    }
}
