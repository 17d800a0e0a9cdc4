//! A server under steady use does not grow. `VCODE_SOAK_MINUTES` turns the few quick rounds into a long run.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::rig::builtin::ON_CHAT;
use crate::rig::calls::{answer, post_with_key};
use crate::rig::{Devbox, Footprint, Tab, Text, patiently};

const TABS: usize = 50;
/// Enough for every buffer, cache and thread to have been needed once.
const WARM_UP: usize = 3;
const LEAST_ROUNDS: usize = 8;
const WORDS: usize = 100;
/// A reply must end well within the rig's patience, on a busy machine too.
const SLOW_PACE_MS: usize = 80;
/// More items than a tab holds in memory.
const FULL_WINDOW: usize = 300;
/// Enough turns in every tab to fill the feed.
const FULL_FEED: usize = 10;
/// What an allocator's leftovers may come to, however long the run.
const SLACK_KB: usize = 3_000;

fn send_at_once(devbox: &Devbox, agents: &[Tab], text: &str) {
    let call = |agent: &Tab| {
        let key = fastrand::u64(..).to_string();
        post_with_key(devbox, "tab/send", &json!({ "tab": agent.name, "text": text }), &key)
    };
    Vec::from_iter(agents.iter().map(call)).into_iter().for_each(|call| _ = answer(call));
}

/// Fills all that has a bound: the transcripts' windows, the receipts, the database's cache, the feed and
/// the pool of workers.
fn fill(devbox: &Devbox, agents: &[Tab]) {
    (0..FULL_WINDOW).for_each(|_| send_at_once(devbox, agents, "/status"));
    for _ in 0..FULL_FEED {
        send_at_once(devbox, agents, &format!("%% slow {WORDS} 0"));
        agents.iter().for_each(|agent| _ = agent.reply());
    }
}

/// Every agent streams a reply, while shells flood, and clients, callers and tabs come and go.
fn round(devbox: &Devbox, agents: &[Tab], number: usize, pace_ms: usize) {
    agents.iter().for_each(|agent| _ = agent.send(&format!("%% slow {WORDS} {pace_ms}")));
    let abandoned = devbox.start(["tab", "wait", &agents[TABS - 1].name]);
    let (mut leaver, victim) = (devbox.attach(""), devbox.attach(""));
    let passing = devbox.new_tab("--shell");
    for shell in [&devbox.tab("flood"), &passing] {
        devbox.vcode(["view", "show", &shell.name]).ok();
        shell.send(&format!("seq 200000; echo end-$(({number}))")).prints(&format!("end-{number}"));
    }
    passing.run("close").ok();
    devbox.vcode(["view", "show", &agents[number % TABS].name]).ok();
    drop(abandoned);
    victim.process().kill();
    for agent in agents {
        agent.reply().has(&format!("w{}", WORDS - 1));
    }
    leaver.prefixed("d");
    leaver.exits(0);
}

#[test]
#[ignore = "runs 50 agents, and needs /proc"]
fn memory_and_descriptors_stay_flat_under_fifty_streaming_tabs() {
    let minutes = std::env::var("VCODE_SOAK_MINUTES").map_or(0, |minutes| minutes.parse().unwrap());
    let devbox = Devbox::with(&ON_CHAT);
    let agents = Vec::from_iter((0..TABS).map(|_| devbox.new_tab("--agent vcode")));
    devbox.new_tab("--shell --title flood");
    let processes = [devbox.server(), devbox.keeper()];
    let measure = || processes.map(|process| process.footprint());

    fill(&devbox, &agents);
    let (start, length) = (Instant::now(), Duration::from_mins(minutes));
    let (mut rounds, mut warm) = (0, measure());
    while rounds < LEAST_ROUNDS || start.elapsed() < length {
        round(&devbox, &agents, rounds, if minutes == 0 { 5 } else { SLOW_PACE_MS });
        rounds += 1;
        println!("round {rounds}, {} s, server and keeper: {:?}", start.elapsed().as_secs(), measure());
        if rounds == WARM_UP {
            warm = measure();
        }
    }

    assert_eq!([devbox.server(), devbox.keeper()], processes);
    for (process, warm) in processes.into_iter().zip(warm) {
        let is_flat =
            |now: &Footprint| now.descriptors <= warm.descriptors && now.heap_kb <= warm.heap_kb + SLACK_KB;
        let flat = patiently(|| Some(process.footprint()).filter(is_flat));
        assert!(flat.is_some(), "{warm:?} grew to {:?}", process.footprint());
    }
}
