use super::*;

#[test]
fn nothing_is_typed_until_a_hook_has_shown_that_the_gate_is_loaded() {
    let mut claude = Replay::new(start_tui);
    claude.prompt("hi");
    assert_eq!(claude.draw(DIALOG).updates, [Update::Dialog(true)]);
    let out = claude.draw(BOX);
    assert_eq!((out.lines, out.updates), (vec![], vec![Update::Dialog(false)]));
    let out = claude.step(|driver, out| driver.notice(Sign::Alarm, out));
    assert_eq!((out.lines.len(), out.updates.last()), (0, Some(&Update::Spent)));
}

#[test]
fn a_prompt_waits_for_a_dialog_that_the_user_has_left_open() {
    let mut claude = Replay::tui();
    assert!(claude.draw(DIALOG).updates.is_empty());
    let out = claude.prompt("hi");
    assert_eq!((out.lines, out.updates), (vec![], vec![Update::Dialog(true)]));
    assert_eq!(claude.draw(BOX).lines.len(), 1);
}

#[test]
fn a_card_goes_when_claudes_own_dialog_is_answered_and_no_prompt_answers_that() {
    let mut claude = Replay::tui();
    claude.hook("1", bash_hook("PreToolUse"));
    claude.answer("1", Answer::Allowed);
    claude.hook("2", bash_hook("PermissionRequest"));
    assert!(claude.prompt("steer").lines.is_empty());
    assert!(claude.draw(DIALOG).lines.is_empty());
    let out = claude.draw(BOX);
    assert_eq!((out.updates, out.lines.len()), (vec![Update::Withdrawn("2".into())], 1));
}

#[test]
fn an_approved_call_gets_no_second_card_unless_its_input_has_changed() {
    let mut claude = Replay::tui();
    claude.hook("1", bash_hook("PreToolUse"));
    claude.answer("1", Answer::Approved);
    let mut request = bash_hook("PermissionRequest");
    assert_eq!(
        claude.hook("2", request.clone()).hook_answers[0].1["hookSpecificOutput"]["decision"]["behavior"],
        "allow"
    );
    request["tool_input"]["command"] = "make clean".into();
    assert!(matches!(claude.hook("3", request).updates[..], [Update::Ask { .. }]));
}

#[test]
fn a_subagent_keeps_the_turn_going_and_a_shell_does_not() {
    let stop = |kind| json!({ "hook_event_name": "Stop", "background_tasks": [{ "type": kind, "description": "serve" }] });
    let mut claude = Replay::tui();
    assert_eq!(ending(&claude.hook("1", stop("subagent"))), None);
    let wake = json!({ "hook_event_name": "UserPromptSubmit", "prompt": "<task-notification>\n" });
    assert_eq!(claude.hook("2", wake).updates, [Update::Began]);
    let out = claude.hook("3", stop("shell"));
    assert!(out.updates.ends_with(&[Update::Background(vec!["serve".into()]), Update::Ended(Outcome::Done)]));
}

#[test]
fn only_the_users_words_may_use_claudes_shortcuts() {
    assert_eq!(keys::defused("!cat @a", Author::User), "!cat @a");
    assert_eq!(keys::defused("!cat @a\n@b me@c", Author::Other), "\\!cat \\@a\n\\@b me@c");
}

#[test]
fn each_line_is_a_paste_of_its_own() {
    assert_eq!(keys::submitting("a\nb\\", &[]), "\x1b[200~a\n\x1b[201~\x1b[200~b\\ \x1b[201~\r");
}
