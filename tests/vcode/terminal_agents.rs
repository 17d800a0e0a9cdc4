//! An agent with no protocol, of which VCode knows only that it rings, notifies or exits.

use crate::rig::{Devbox, Tab, Text, eventually, keys};

/// It takes a line at a time, and asks for no bracketed paste.
const AGENT: &str = r#"
trap 'echo interrupted' INT
printf 'Plain agent\n\007'
while :; do
  read -r line || { [ -t 0 ] && continue || exit; }
  echo "$line" >> heard
  case $line in
    ring*) printf 'rang for %s\n\007' "$line" ;;
    nine) printf '\033]9;All done\007' ;;
    urxvt) printf '\033]777;notify;Agent;All done\033\\' ;;
    hang) printf '\033]9;4;1;50\007\033]0;busy\007hanging\n'; sleep 600 ;;
    quit) echo 'Last words'; exit ;;
    crash) echo 'Out of memory'; exit 7 ;;
  esac
done
"#;

/// It looks ready long before it asks for bracketed paste, which it does once there is a file `go`.
const LATE: &str = r#"
printf '\033]0;◇ Ready\007Late agent\n'
until [ -e go ]; do sleep 0.05 || exit; done
printf '\033[?2004h'
while read -r line; do
  echo "$line" >> heard
  case $line in *'[201~') printf '\007' ;; esac
done
"#;

fn devbox() -> Devbox {
    let devbox = Devbox::new();
    devbox.write("agent.sh", AGENT);
    devbox.write("late.sh", LATE);
    let config = "[agents.plain]\ncommand = 'sh agent.sh'\nprotocol = 'lines'\n\
        [agents.late]\ncommand = 'sh late.sh'\nprotocol = 'terminal'\n[agents.muse]\ncommand = 'sh late.sh'\n";
    devbox.write("~/.vcode/config.toml", config);
    devbox
}

fn open(devbox: &Devbox) -> Tab<'_> {
    devbox.new_tab("--agent plain")
}

#[test]
fn a_bell_ends_each_turn_but_the_one_at_its_start_ends_none() {
    let devbox = devbox();
    let tab = devbox.new_tab("--agent plain --prompt 'ring 1'");
    tab.send("ring 2").reply();
    assert_eq!(devbox.read("heard").unwrap(), "ring 1\nring 2\n");
    tab.read().has("rang for ring 2");
    assert_eq!((&tab.info()["status"], &tab.info()["face"]), (&"done".into(), &"terminal".into()));
}

#[test]
fn a_notification_ends_the_turn_and_is_its_reply() {
    let devbox = devbox();
    let tab = open(&devbox);
    assert_eq!(tab.send("nine").reply(), "All done");
    assert_eq!(tab.send("urxvt").reply(), "Agent: All done");
}

#[test]
fn progress_and_titles_end_no_turn_and_stop_presses_ctrl_c() {
    let devbox = devbox();
    let tab = open(&devbox);
    tab.send("hang").prints("hanging");
    assert_eq!(tab.info()["status"], "working");
    tab.run("stop").ok();
    tab.failure();
    eventually("the signal", || tab.read().contains("interrupted"));
    assert_eq!(tab.send("nine").reply(), "All done");
}

#[test]
fn an_exit_ends_the_turn_with_its_screen_and_the_next_message_starts_it_again() {
    let devbox = devbox();
    let tab = open(&devbox);
    tab.send("quit").reply().has("Last words");
    tab.send("crash").failure().has("exited with code 7").has("Out of memory");
    assert_eq!(tab.send("nine").reply(), "All done");
}

#[test]
fn a_message_waits_for_the_users_draft() {
    let devbox = devbox();
    let (terminal, tab) = (devbox.attach(""), open(&devbox));
    terminal.sees("Plain agent").press("mine").sees("mine");
    tab.send("nine");
    terminal.press(keys::ENTER);
    assert_eq!(tab.reply(), "All done");
    assert_eq!(devbox.read("heard").unwrap(), "mine\nnine\n");
}

#[test]
fn control_characters_in_a_message_press_no_keys() {
    let devbox = devbox();
    open(&devbox).send("ring \x03\x1b[201~").reply();
    assert_eq!(devbox.read("heard").unwrap(), "ring ␃␛[201~\n");
}

#[test]
fn it_carries_on_under_a_new_server() {
    let devbox = devbox();
    let tab = open(&devbox);
    tab.send("ring 1").reply();
    devbox.server().kill();
    assert_eq!(tab.send("nine").reply(), "All done");
    assert_eq!(devbox.read("heard").unwrap(), "ring 1\nnine\n");
}

#[test]
fn muse_gets_our_instructions_with_its_first_message_alone() {
    let devbox = devbox();
    devbox.write("go", "");
    let tab = devbox.new_tab("--agent muse");
    tab.send("ring 1").send("ring 2").reply();
    let heard = devbox.read("heard").unwrap();
    assert!(
        heard.starts_with("\x1b[200~<vcode-system>\n")
            && heard.ends_with("</vcode-system>\n\nring 1\x1b[201~\n\x1b[200~ring 2\x1b[201~\n"),
        "{heard}"
    );
}

#[test]
fn nothing_is_typed_until_the_program_can_tell_it_from_keys() {
    let agents = [("late", "\x1b[200~Hi!"), ("gemini --terminal", "\x1b[200~<vcode-system>")];
    let devboxes = agents.map(|_| devbox());
    let tabs = [0, 1].map(|at| {
        devboxes[at].install("gemini", "exec sh late.sh");
        devboxes[at].new_tab(&format!("--agent {} --prompt 'Too early!'", agents[at].0))
    });
    for ((devbox, tab), (_, start)) in devboxes.iter().zip(tabs).zip(agents) {
        tab.failure().has("has not asked for bracketed paste").has("protocol = \"lines\"");
        tab.send("Hi!\ntouch ran");
        devbox.write("go", "");
        tab.reply();
        let heard = devbox.read("heard").unwrap();
        assert!(heard.starts_with(start) && heard.ends_with("Hi!\ntouch ran\x1b[201~\n"), "{heard}");
        heard.lacks("Too early");
    }
}
