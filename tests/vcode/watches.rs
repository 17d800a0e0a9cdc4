//! What `watch` refuses before it needs GitHub. The rest is in `real::watches`.

use crate::rig::{Devbox, FAKE, Text};

const URL: &str = "https://github.localhost/acme/site/pull/7";

#[test]
fn a_bad_url_and_a_missing_gh_say_what_to_run() {
    let devbox = Devbox::with(&FAKE);
    let tab = devbox.new_tab("");
    let issue = URL.replace("pull", "issues");
    tab.obeys(&format!("v-code watch pr {issue}"))
        .printed()
        .has("not a pull request's URL")
        .has("gh pr view");
    tab.obeys(&format!("v-code watch pr {URL}")).printed().has("not on VCode's PATH").has("gh auth login");
    assert_eq!(devbox.vcode("watch list --json").ok(), "[]");
}

#[test]
fn a_watch_belongs_to_one_agents_tab_and_never_to_the_commander() {
    let devbox = Devbox::with(&FAKE);
    let [mine, _theirs, _shell] =
        ["Mine", "Theirs", "Shell --shell"].map(|title| devbox.new_tab(&format!("--title {title}")));
    mine.obeys("v-code watch stop --tab Theirs").printed().has("only its own");
    devbox
        .tab("commander")
        .obeys(&format!("v-code watch pr {URL}"))
        .printed()
        .has("the Commander has no watches");
    devbox.vcode(format!("watch pr {URL}")).refused().has("--tab");
    devbox.vcode(format!("watch pr {URL} --tab Shell")).refused().has("is a shell");
    devbox.vcode("watch stop").refused().has("--tab");
}
