//! Plans and cards on a narrow screen.

use crate::rig::keys::{ENTER, PAGE_DOWN};
use crate::rig::{Devbox, FAKE, eventually};

const END: &str = "\x1b[F";

#[test]
fn a_long_plan_opens_around_the_step_in_hand_and_can_be_read_in_full_on_a_phone() {
    let devbox = Devbox::with(&FAKE);
    let tab = devbox.new_tab("--prompt hello");
    tab.reply();
    let script = "v-code todo add $(seq -f 'Step-%g-of-the-work' 200); v-code todo next
        for n in $(seq 20); do v-code todo next --note \"outcome $n was as we hoped\"; done";
    tab.obeys(script).printed();
    let terminal = devbox.attach("");
    terminal.resize((40, 24)).sees("Plan 20/200 ● Step-21-");
    terminal.prefixed("P").sees("✓ Step-20-").sees("outcome 20 was as we hoped").sees("○ Step-22-");
    terminal.sees("Message Claude").click("Plan 20").loses("outcome 20").click("Plan 20");
    terminal.click("read all").sees("20 of 200 done").sees("outcome 1 was");
    terminal
        .press(PAGE_DOWN)
        .loses("outcome 1 was")
        .press(END)
        .sees("Step-200-")
        .press(ENTER)
        .loses("200 done");
}

#[test]
fn a_rule_parts_a_cards_choices_from_its_body() {
    let devbox = Devbox::with(&FAKE);
    devbox.new_tab("--prompt please-plan").card();
    let terminal = devbox.attach("");
    terminal.resize((40, 24)).sees(&format!("│ {} │", "─".repeat(34)));
    assert_eq!(terminal.find("Approve").1, terminal.find("│ Dig").1 + 2);
}

#[test]
fn a_task_with_no_process_is_named_where_the_mark_counts_it() {
    let devbox = Devbox::with(&FAKE);
    let tab = devbox.new_tab("--prompt please-delegate");
    tab.reply();
    assert_eq!(tab.run("jobs").ok(), "Review it  inside the agent");
    let terminal = devbox.attach("");
    terminal
        .sees("& 1 running")
        .enter("/terminals")
        .sees("inside the agent")
        .enter("")
        .sees("Ask the agent")
        .enter("");
    eventually("the message", || {
        devbox.read("heard").unwrap().contains("Stop your background task: Review it")
    });
}

#[test]
fn a_reply_with_a_preview_names_the_key_whose_list_has_it_first() {
    let devbox = Devbox::with(&FAKE);
    devbox.write("~/words", r#""[The page](vcode://preview/80/)\n\n![Shot](/elsewhere/the-login-page.png)""#);
    devbox.new_tab("--prompt please-say:words").reply();
    let terminal = devbox.attach("");
    terminal
        .resize((40, 24))
        .sees("   ~/.v-code-shots/")
        .sees("^B v preview")
        .prefixed("v")
        .sees("picture │");
    assert!(terminal.find("port 80 │").1 < terminal.find("picture │").1);
}
