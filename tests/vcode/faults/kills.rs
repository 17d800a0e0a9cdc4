//! The server is killed at random points while messages flow. `VCODE_TEST_SEED` picks other points.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use super::words;
use crate::rig::builtin::ON_CHAT;
use crate::rig::{Devbox, Process, eventually};

#[test]
fn no_acknowledged_message_is_lost_or_doubled_in_20_kills() {
    kill(20);
}

#[test]
#[ignore = "takes a minute or two"]
fn no_acknowledged_message_is_lost_or_doubled_in_200_kills() {
    kill(200);
}

/// Ends the senders, also when the test fails.
struct Ending<'a>(&'a AtomicBool);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

fn kill(times: usize) {
    let seed = std::env::var("VCODE_TEST_SEED").map_or(2027, |seed| seed.parse().unwrap());
    let mut random = fastrand::Rng::with_seed(seed);
    let devbox = Devbox::with(&ON_CHAT);
    let agents = [(); 3].map(|()| devbox.new_tab(""));
    let shell = devbox.new_tab("--shell");
    let is_over = &AtomicBool::new(false);
    let numbers = || (0..).take_while(|_| !is_over.load(Ordering::Relaxed));
    let message = |number: usize| format!("message-{number}\n%% say reply-{number} \n%% slow 8 5");

    let (sent, typed) = thread::scope(|scope| {
        let ending = Ending(is_over);
        let senders = agents.each_ref().map(|tab| {
            scope.spawn(move || {
                // Two are sent for each wait, so that kills meet queues as well as turns.
                let send = |number: &usize| {
                    tab.send(&message(*number));
                    (number % 2 == 1).then(|| assert!(tab.reply().contains(&format!("reply-{number}"))));
                };
                numbers().inspect(send).count()
            })
        });
        let typist =
            scope.spawn(|| numbers().inspect(|n| _ = shell.send(&format!("echo {n} >> typed"))).count());
        for _ in 0..times {
            let server = devbox.server();
            // This chooses the point, and waits for nothing.
            thread::sleep(Duration::from_micros(random.u64(..300_000)));
            server.kill();
            if random.u8(..4) == 0 {
                // The next one dies while it is taking over.
                thread::sleep(Duration::from_micros(random.u64(..10_000)));
                let pid = devbox.read("~/.vcode/run/lock").and_then(|pid| pid.parse().ok());
                pid.map(Process::new).filter(|next| next.is_alive()).inspect(|next| next.kill());
            }
        }
        drop(ending);
        (senders.map(|sender| sender.join().unwrap()), typist.join().unwrap())
    });

    shell.send("echo end >> typed");
    eventually("the shell's last line", || {
        devbox.read("typed").is_some_and(|lines| lines.ends_with("end\n"))
    });
    assert_eq!(
        devbox.read("typed").unwrap(),
        String::from_iter((0..typed).map(|n| format!("{n}\n"))) + "end\n"
    );
    agents.iter().for_each(|tab| _ = tab.reply());
    devbox.vcode("server stop").ok();
    for (tab, count) in agents.iter().zip(sent) {
        let stored = tab.run("read --last 100000").ok();
        let lines = stored.lines().filter(|line| !line.starts_with("%%") && !line.ends_with(':'));
        let expected = (0..count).map(|number| format!("message-{number}reply-{number}{}", words(8)));
        assert!(count > 0);
        assert_eq!(String::from_iter(lines).replace(' ', ""), String::from_iter(expected).replace(' ', ""));
    }
    assert_eq!(devbox.model.requests().len(), sent.iter().sum::<usize>());
    eprintln!("{sent:?} messages and {typed} lines, with seed {seed}");
}
