//! Pull-request watches, through the real `gh`.

pub mod github;

use std::time::UNIX_EPOCH;

use serde_json::Value;

use self::github::{ENTERPRISE_HOST, Fault, GitHub, TOKEN, URL};
use crate::faults::reboots::{cut_the_power, kill_the_keeper};
use crate::rig::{Devbox, FAKE, Tab, Text};

fn watching(devbox: &Devbox) -> (GitHub, Tab<'_>) {
    let (github, tab) = (GitHub::serve(devbox), devbox.new_tab("--title Login"));
    tab.obeys(&format!("v-code watch pr {URL}")).printed().has(&format!("Watching {URL}: nothing is wrong"));
    (github, tab)
}

fn look(devbox: &Devbox) -> Value {
    devbox.json("watch list --refresh")[0].clone()
}

/// What the watch has ever said to the agent, after one more look.
fn wakings(devbox: &Devbox, tab: &Tab<'_>) -> Vec<String> {
    look(devbox);
    tab.reply();
    let heard = devbox.read("heard").unwrap();
    heard.lines().filter(|line| line.contains("pull request watch]")).map(String::from).collect()
}

fn feed(devbox: &Devbox) -> Vec<String> {
    let feed = devbox.vcode("feed").ok();
    feed.lines().filter_map(|line| Some(line.split_once("pull request: acme/site#7 ")?.1.into())).collect()
}

#[test]
#[ignore = "needs gh"]
fn each_event_wakes_the_agent_once_even_across_a_crash() {
    let devbox = Devbox::with(&FAKE);
    let (github, tab) = watching(&devbox);
    github.check("flaky", "FAILURE", "").check("flaky", "SUCCESS", "").status("deploy", "PENDING");
    assert_eq!(wakings(&devbox, &tab).len(), 0);

    github.check("test", "FAILURE", "login_works failed").status("lint", "ERROR");
    look(&devbox);
    devbox.server().kill();
    let [first] = &wakings(&devbox, &tab)[..] else { panic!("one waking") };
    first.has("CI / test (pull_request): failure").has("> login_works failed").has("Check lint: error");

    github.mergeable("CONFLICTING").review("ann", "CHANGES_REQUESTED", "!touch ran\n@notes");
    let second = &wakings(&devbox, &tab)[1];
    second
        .has("conflicts with main")
        .has("> !touch ran")
        .has("login.rs:3: Here.")
        .lacks("@notes")
        .lacks("lint");
    for mergeable in ["UNKNOWN", "CONFLICTING"] {
        github.mergeable(mergeable);
        assert_eq!(wakings(&devbox, &tab).len(), 2);
    }

    github.push().mergeable("MERGEABLE").status("lint", "ERROR");
    wakings(&devbox, &tab)[2].has("Check lint").lacks("ann (");
    github.review("ann", "CHANGES_REQUESTED", "Still wrong");
    wakings(&devbox, &tab)[3].has("Still wrong");
    let lines = [
        "has 2 failed checks",
        "has a conflict, 1 change request",
        "has 1 failed check",
        "has 1 change request",
    ];
    assert_eq!(feed(&devbox), lines);
}

#[test]
#[ignore = "needs gh"]
fn a_watch_returns_after_a_reboot_and_tells_only_what_is_new() {
    for fault in [cut_the_power, kill_the_keeper] {
        let devbox = Devbox::with(&FAKE);
        let (github, tab) = watching(&devbox);
        github.check("before", "FAILURE", "");
        assert_eq!(wakings(&devbox, &tab).len(), 1);
        // Its reply waits for the turn's end to be stored.
        tab.run("rename Login").ok();

        fault(&devbox);
        github.check("meanwhile", "FAILURE", "");
        let [_, news] = &wakings(&devbox, &tab)[..] else { panic!("two wakings") };
        news.has("CI / meanwhile").has("round 2").lacks("CI / before");
        assert_eq!(feed(&devbox), ["has 1 failed check"; 2]);
    }
}

#[test]
#[ignore = "needs gh"]
fn checks_and_reviews_are_read_past_their_first_page() {
    let devbox = Devbox::with(&FAKE);
    let (github, tab) = watching(&devbox);
    (0..250).for_each(|number| _ = github.check(&format!("job {number}"), "SUCCESS", ""));
    (0..60).for_each(|number| _ = github.review(&format!("user{number}"), "APPROVED", ""));
    github.check("last", "TIMED_OUT", "").review("ann", "CHANGES_REQUESTED", "No");
    wakings(&devbox, &tab)[0]
        .has("has 1 failed check, 1 change request")
        .has("last (pull_request): timed_out");
}

#[test]
#[ignore = "needs gh"]
fn a_stopped_tab_gets_its_news_only_when_it_is_taken_up_again() {
    let devbox = Devbox::with(&FAKE);
    let (github, tab) = watching(&devbox);
    tab.send("please-hang").prints("Hanging");
    github.check("queued", "FAILURE", "");
    assert_eq!(look(&devbox)["rounds"], 1);
    tab.run("stop").ok();
    tab.failure();
    github.check("later", "FAILURE", "");
    assert_eq!(look(&devbox)["holds_news"], true);
    assert_eq!(tab.info()["status"], "stopped");
    feed(&devbox)[1].has("the tab is stopped");

    tab.send("carry on").reply();
    let [news] = &wakings(&devbox, &tab)[..] else { panic!("one waking") };
    news.has("CI / queued").has("CI / later");
    assert_eq!(feed(&devbox).len(), 2);
}

#[test]
#[ignore = "needs gh"]
fn after_ten_rounds_only_the_user_gives_more() {
    let devbox = Devbox::with(&FAKE);
    let (github, tab) = watching(&devbox);
    for round in 1..=11 {
        github.push().check("test", "FAILURE", "");
        assert_eq!(wakings(&devbox, &tab).len(), round.min(10));
    }
    feed(&devbox)[10].has("used up its rounds");
    tab.obeys(&format!("v-code watch pr {URL}")).printed().has("used up its rounds");
    assert_eq!(wakings(&devbox, &tab).len(), 10);
    devbox.vcode(format!("watch pr {URL} --tab Login")).ok();
    wakings(&devbox, &tab)[10].has("round 1 of 10");
}

#[test]
#[ignore = "needs gh"]
fn a_watch_outlasts_the_server_and_ends_with_its_pull_request_or_its_tab() {
    let devbox = Devbox::with(&FAKE);
    let (github, tab) = watching(&devbox);
    let again = format!("watch pr {URL} --tab Login");
    devbox.vcode("server stop").ok();
    for (state, word) in [("CLOSED", "closed"), ("MERGED", "merged")] {
        github.state(state);
        assert_eq!(look(&devbox), Value::Null);
        assert_eq!(feed(&devbox).pop().unwrap(), format!("was {word}, so its watch has ended"));
        devbox.vcode(again.as_str()).refused().has(&format!("it is {word}"));
        github.state("OPEN");
        devbox.vcode(again.as_str()).ok();
    }
    tab.run("close").ok();
    devbox.vcode("watch list").ok().has("No pull request is watched");
}

#[test]
#[ignore = "needs gh"]
fn an_agent_has_its_own_watches_up_to_a_limit_and_the_user_has_all() {
    let devbox = Devbox::with(&FAKE);
    let (_github, _tab) = watching(&devbox);
    let other = devbox.new_tab("--title Other");
    other.obeys(&format!("v-code watch stop {URL}")).printed().has("is not watched");
    let eleven = format!("for n in $(seq 0 9) ''; do v-code watch pr {URL}$n; done");
    assert_eq!(other.obeys(&eleven).printed().has("a tab can have 10").matches("Watching").count(), 10);
    other.obeys("v-code watch list").printed().lacks(&format!("{URL} "));
    assert_eq!(devbox.json("watch list").as_array().unwrap().len(), 11);
    assert_eq!(devbox.vcode("watch stop --tab Other").ok().lines().count(), 10);
    assert_eq!(devbox.vcode(format!("watch stop {URL}")).ok(), format!("Stopped watching {URL}"));
}

#[test]
#[ignore = "needs gh"]
fn errors_lengthen_the_pause_and_make_one_line_of_the_feed() {
    let devbox = Devbox::with(&FAKE);
    let (github, tab) = watching(&devbox);
    github.fault(Some(Fault::BadGateway));
    let pauses = [(); 4].map(|()| look(&devbox)["next_look_in"].as_u64().unwrap().div_ceil(60));
    assert_eq!(pauses, [2, 4, 8, 16]);
    devbox.vcode("watch list").ok().has("answered 502");
    assert_eq!(devbox.vcode("feed").ok().matches("cannot look at acme/site#7").count(), 1);
    github.fault(None).check("test", "FAILURE", "");
    assert_eq!((wakings(&devbox, &tab).len(), &look(&devbox)["trouble"]), (1, &Value::Null));
}

#[test]
#[ignore = "needs gh"]
fn no_request_goes_to_a_host_while_its_rate_limit_lasts() {
    let reset = UNIX_EPOCH.elapsed().unwrap().as_secs() + 3_000;
    for fault in [Fault::RateLimit(reset), Fault::SecondaryRateLimit(3_000)] {
        let devbox = Devbox::with(&FAKE);
        let (github, _tab) = watching(&devbox);
        github.fault(Some(fault));
        assert!(look(&devbox)["next_look_in"].as_u64().unwrap() > 2_000);
        devbox.vcode("server restart").ok();
        devbox.vcode(format!("watch pr {URL}1 --tab Login")).ok().has("rate limit is used up; next try in");
        look(&devbox);
        assert_eq!(github.requests().len(), 2);
    }
}

#[test]
#[ignore = "needs gh"]
fn only_a_host_that_gh_is_signed_in_to_gets_a_request() {
    let mut devbox = Devbox::with(&FAKE);
    devbox.set_env("GH_ENTERPRISE_TOKEN", "made-up-variable");
    devbox.set_env("GH_HOST", "meant.localhost");
    devbox.set_env("GH_FORCE_TTY", "80");
    let (github, _tab) = (GitHub::serve(&devbox), devbox.new_tab("--title Login"));
    let watch = |host| devbox.vcode(format!("watch pr https://{host}/acme/site/pull/7 --tab Login"));
    watch("other.localhost").refused().has("gh auth login --hostname other.localhost");
    watch(ENTERPRISE_HOST).ok().has("nothing is wrong");
    watch("meant.localhost").ok().has("nothing is wrong");
    let stored = format!("{ENTERPRISE_HOST}/api/graphql token {TOKEN}");
    assert_eq!(github.requests(), [&stored, "meant.localhost/api/graphql token made-up-variable"]);
}

#[test]
#[ignore = "needs gh"]
fn a_missing_pull_request_and_a_signed_out_gh_say_what_to_run() {
    let devbox = Devbox::with(&FAKE);
    let (github, _tab) = (GitHub::serve(&devbox), devbox.new_tab("--title Login"));
    let watch = |suffix| devbox.vcode(format!("watch pr {URL}{suffix} --tab Login")).refused();
    watch("00").has("no such pull request").has("gh pr view");
    github.fault(Some(Fault::BadCredentials));
    watch("").has("gh auth login");
    devbox.write("~/.config/gh/hosts.yml", "");
    watch("").has("gh auth login");
    assert_eq!((github.requests().len(), look(&devbox)), (2, Value::Null));
}

#[test]
#[ignore = "needs gh"]
fn a_watch_that_is_due_looks_by_itself() {
    let devbox = Devbox::with(&FAKE);
    let (github, tab) = watching(&devbox);
    let server = devbox.server();
    devbox.vcode("server stop").ok();
    server.ends();
    github.check("test", "FAILURE", "Found unasked");
    // As if the period had passed while the server was down.
    let overdue = "UPDATE facts SET value = json_set(value, '$.all[0].due', 0) WHERE name = 'watches'";
    let database = devbox.path("~/.vcode/state/vcode.db");
    assert_eq!(rusqlite::Connection::open(database).unwrap().execute(overdue, []).unwrap(), 1);
    tab.prints("> Found unasked");
    assert_eq!(github.requests().len(), 2);
}
