//! `vcode login`, `whoami` and `logout`, and what becomes of the credentials.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::rig::builtin::KEY;
use crate::rig::issuer::Issuer;
use crate::rig::{Devbox, FAKE, Ran, Running, Text, eventually};

const STORE: &str = "~/.vcode/state/credentials.json";

/// Its `anthropic` is the issuer's model, which takes `KEY`.
fn with_anthropic(issuer: &Issuer) -> Devbox {
    let mut devbox = Devbox::new();
    devbox.set_env("ANTHROPIC_BASE_URL", issuer.url());
    devbox
}

fn pipe(devbox: &Devbox, key: &str, provider: &str) -> Ran {
    devbox.write("~/key", key);
    Running::start(&mut devbox.command(["sh", "-c", &format!("cat ~/key | vcode login {provider}")])).finish()
}

#[test]
fn a_piped_key_is_checked_stored_privately_and_forgotten_at_logout() {
    let issuer = Issuer::start();
    let devbox = with_anthropic(&issuer);
    pipe(&devbox, "sk-wrong", "anthropic").refused().has("was refused").lacks("sk-wrong");
    pipe(&devbox, "\n", "anthropic").refused().has("no key");
    pipe(&devbox, "two words", "anthropic").refused().has("not an API key");
    pipe(&devbox, KEY, "").refused().has("name the provider");
    pipe(&devbox, KEY, KEY).refused().has("anthropic, ollama, openai").lacks(KEY);
    assert_eq!(devbox.read(STORE), None);

    pipe(&devbox, &format!("{KEY}\r\n"), "anthropic").ok().has("Signed in to anthropic");
    assert_eq!(fs::metadata(devbox.path(STORE)).unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(devbox.vcode("whoami").ok(), "anthropic  a stored API key");
    assert_eq!(devbox.vcode("logout").ok(), "Signed out of anthropic.");
    devbox.read(STORE).unwrap().lacks(KEY);
    Devbox::new().vcode("whoami").refused().has("vcode login");
}

#[test]
fn a_key_that_cannot_be_checked_is_stored_with_a_warning() {
    let (issuer, mut devbox) = (Issuer::start(), Devbox::new());
    devbox.set_env("OPENAI_BASE_URL", format!("{}/elsewhere", devbox.model.url()));
    let ran = pipe(&devbox, KEY, "openai");
    ran.stderr.has("could not be checked");
    ran.ok();
    devbox.set_env("OPENAI_BASE_URL", issuer.url());
    assert_eq!(devbox.new_tab("--prompt hello").reply(), "ok");
}

#[test]
fn a_typed_key_is_not_shown() {
    let issuer = Issuer::start();
    let devbox = with_anthropic(&issuer);
    devbox.add_tools(&["tty"]);
    let mut terminal = devbox.terminal("sh -c 'tty > tty; exec vcode login'");
    terminal.sees("Provider [1]").enter("anthropic").sees("API key (not shown)");
    let modes = format!("stty -a < {}", devbox.line_in("tty"));
    eventually("the echo to be off", || devbox.sh(&modes).split_whitespace().any(|mode| mode == "-echo"));
    terminal.enter(KEY).sees("Signed in").received().lacks(KEY);
    terminal.exits(0);
}

#[test]
fn the_empty_page_leads_through_a_sign_in_and_keeps_the_message() {
    let (issuer, devbox) = (Issuer::start(), Devbox::new());
    let table = format!("[providers.openai]\nissuer = '{}'\nclient_id = 'vcode-cli'", issuer.url());
    devbox.write("~/.vcode/config.toml", &table);
    let terminal = devbox.attach("");
    terminal
        .sees("No agent was found")
        .enter("fix the build")
        .sees("Agents found: vcode")
        .sees("fix the build");
}

#[test]
fn ollama_needs_no_key_and_becomes_the_provider_in_use() {
    let mut devbox = Devbox::new();
    devbox.set_env("OLLAMA_HOST", devbox.model.url());
    devbox.vcode("login ollama").ok().has("needs no key");
    assert_eq!(devbox.vcode("config get model").ok(), "ollama/plain");
}

#[test]
fn an_open_tab_takes_up_a_login_and_a_logout() {
    let issuer = Issuer::start();
    let devbox = issuer.devbox();
    let tab = devbox.new_tab("--agent vcode --model corp/plain --prompt hello");
    tab.failure().has("vcode login corp");
    let agent = devbox.agent();
    devbox.vcode("login").ok();
    assert_eq!(tab.send("again").reply(), "ok");
    devbox.vcode("logout corp").ok();
    tab.send("and again").failure().has("vcode login corp");
    assert_eq!(devbox.agent(), agent);
}

#[test]
fn single_sign_on_waits_for_approval_and_logout_revokes_it() {
    let issuer = Issuer::start();
    let devbox = issuer.devbox();
    issuer.state().polls = ["authorization_pending", "slow_down"].into();
    let ran = devbox.vcode("login");
    ran.stderr.has("/approve").has("WDJB-MJHT").lacks("secret");
    assert_eq!(ran.ok(), "Signed in to corp with single sign-on as ada@example.com.");
    devbox.vcode("whoami").ok().has("ada@example.com");
    devbox.vcode("logout").ok();
    let heard = issuer.state().heard.join("\n");
    heard.has("scope=openid+offline_access").has("client_id=vcode-cli").has("/revoke token=refresh-secret-1");
}

#[test]
fn a_sign_on_that_is_denied_or_expires_stores_nothing() {
    let issuer = Issuer::start();
    let devbox = issuer.devbox();
    for (error, words) in
        [("access_denied", "was denied"), ("expired_token", "expired"), ("invalid_client", "invalid_client")]
    {
        issuer.state().polls = [error].into();
        devbox.vcode("login corp").refused().has(words);
    }
    assert_eq!(devbox.read(STORE), None);
}

#[test]
fn an_issuer_that_is_not_what_it_should_be_is_refused() {
    // Each is refused before any request to it.
    for (field, value, words) in [
        ("token_endpoint", "http://id.invalid/token".into(), "needs https"),
        ("issuer", "https://id.invalid".into(), "says that the issuer is"),
        ("device_authorization_endpoint", serde_json::Value::Null, "does not offer the device flow"),
    ] {
        let issuer = Issuer::start();
        issuer.state().metadata[field] = value;
        issuer.devbox().vcode("login").refused().has(words);
        assert_eq!(issuer.state().heard.len(), 1);
    }
}

#[test]
fn a_token_near_its_end_is_refreshed_before_it_is_sent() {
    let issuer = Issuer::start();
    let devbox = issuer.devbox();
    issuer.state().life = 30;
    devbox.vcode("login").ok();
    issuer.state().life = 3600;
    assert_eq!(devbox.new_tab("--prompt hello").reply(), "ok");
    assert_eq!(issuer.state().issued, 2);
    issuer.state().heard.join("\n").lacks("/v1/");
}

#[test]
fn tabs_that_are_all_refused_refresh_once_between_them() {
    let issuer = Issuer::start();
    let devbox = issuer.devbox();
    devbox.vcode("login").ok();
    let script = "'%% run until [ -e go ]; do sleep 0.05; done'";
    let tabs = [(); 4].map(|()| devbox.new_tab(&format!("--permission-mode full --prompt {script}")));
    tabs.iter().for_each(|tab| eventually("the command", || tab.read().matches("until").count() > 1));
    issuer.state().refuses_access = true;
    devbox.write("go", "");
    tabs.iter().for_each(|tab| _ = tab.reply().has("done"));
    assert_eq!(issuer.state().heard.iter().filter(|it| it.contains("grant_type=refresh_token")).count(), 1);

    issuer.state().refuses_refresh = true;
    issuer.state().refuses_access = true;
    tabs[0].send("again").failure().has("has ended").has("vcode login corp");
}

#[test]
fn no_token_reaches_a_tool_a_transcript_or_a_log_even_after_a_refresh() {
    let issuer = Issuer::start();
    let devbox = issuer.devbox();
    devbox.vcode("login").ok();
    let tab = devbox.new_tab("--permission-mode full --prompt hello");
    tab.reply();
    issuer.state().refuses_access = true;
    tab.send("%% run env > variables").reply();
    devbox.read("variables").unwrap().has("VCODE_THREAD").lacks("-secret-");
    // Someone else refreshes, and the user leaves a copy where the agent may read it.
    issuer.state().refuses_access = true;
    devbox.vcode("doctor").ok().lacks("-secret-");
    devbox.write("copy", devbox.read(STORE).unwrap().has("refresh-secret-3"));
    tab.send("%% read copy").reply().has("[a credential]");
    tab.send("%% run cat copy").reply().has("[a credential]");
    tab.send(&format!("%% read {}", devbox.path(STORE).display())).reply().lacks("access_token");
    tab.read().lacks("-secret-");
    devbox.vcode("server stop").ok();
    devbox.add_tools(&["grep"]);
    assert_eq!(
        devbox.sh("cd ~/.vcode && grep -rlE '(access|refresh)-secret-' ."),
        "./state/credentials.json"
    );
}

#[test]
fn an_agent_neither_signs_in_nor_out() {
    let issuer = Issuer::start();
    let mut devbox = issuer.devbox();
    (FAKE.install)(&mut devbox);
    devbox.vcode("login").ok();
    let (before, tab) = (devbox.read(STORE), devbox.new_tab("--agent claude --permission-mode full"));
    for line in ["v-code login corp 2>&1", "v-code logout 2>&1"] {
        tab.obeys(line).printed().has("only the user signs in or out");
    }
    assert_eq!(devbox.read(STORE), before);
}

#[test]
fn before_a_sign_on_whoami_and_a_turn_with_no_model_both_say_to_log_in() {
    let issuer = Issuer::start();
    let devbox = issuer.devbox();
    devbox.vcode("whoami").refused().has("vcode login");
    devbox.new_tab("--agent vcode --prompt hello").failure().has("vcode login corp").lacks("/model");
}

#[test]
fn a_sign_ons_code_has_a_line_to_itself() {
    let issuer = Issuer::start();
    issuer.devbox().vcode("login").stderr.has("\n  WDJB-MJHT\n");
}

#[test]
fn the_empty_page_leads_to_a_sign_on_that_is_set_up_but_not_made() {
    let issuer = Issuer::start();
    let devbox = issuer.devbox();
    let terminal = devbox.attach("");
    terminal.sees("to set up VCode's own").enter("").sees("Agents found: vcode");
    devbox.vcode("whoami").ok().has("ada@example.com");
    devbox.vcode("logout").ok();
    terminal.sees("to set up VCode's own");
}
