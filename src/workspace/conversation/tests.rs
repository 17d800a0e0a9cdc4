//! A conversation's rules, with the plain terminal driver standing in for any.

use super::*;
use crate::agents::{Catalog, Launch, Startup, Update};
use crate::config::{AgentSettings, Protocol};
use crate::model::{Face, Item, Mode};

fn settings(name: &str) -> (Settings, crate::agents::Agent) {
    let custom = AgentSettings {
        command: Some(vec!["sh".into()]),
        protocol: Some(Protocol::Lines),
        ..Default::default()
    };
    let catalog = Catalog::new(&[(name.into(), custom)].into(), &mut Vec::new());
    let agent = catalog.named(name).unwrap().clone();
    (Settings::new(&agent, Face::Terminal, Mode::Ask).unwrap(), agent)
}

fn start(conversation: &mut Conversation) {
    conversation.surveyed(Default::default());
    let mut startup = Startup::default();
    let session = settings("any").1.start(Face::Terminal, &Launch::sample(), &mut startup).unwrap();
    conversation.process_started(ChildId::random(), session, startup.output);
    conversation.notice(crate::agents::Sign::Alarm);
    next_turn(conversation);
}

fn next_turn(conversation: &mut Conversation) {
    conversation.surveyed(Default::default());
    conversation.start_next_turn();
}

fn message(text: &str) -> Message {
    Message {
        number: 0,
        from: Sender::User,
        text: text.into(),
        preface: None,
        mentions: Vec::new(),
        is_typed: true,
        expansion: None,
        is_repeat: false,
    }
}

/// With the first of the messages running.
fn working_on(texts: &[&str]) -> Conversation {
    let mut conversation = Conversation::new(settings("first").0);
    texts.iter().for_each(|text| conversation.enqueue(message(text)));
    start(&mut conversation);
    conversation
}

/// How many messages count as answered once the turn ends.
fn finish(conversation: &mut Conversation) -> u64 {
    conversation.update(Update::Ended(Outcome::Done));
    conversation.concluded(u64::MAX, Vec::new());
    let answered = |effect| if let Effect::Settled(settled) = effect { Some(settled.answered) } else { None };
    conversation.take_effects().into_iter().find_map(answered).unwrap()
}

fn typed(conversation: &mut Conversation) -> String {
    conversation.take_outbox(u64::MAX).into_iter().map(|(_, keys)| keys).collect()
}

#[test]
fn a_queued_message_is_not_answered_by_a_later_one_that_steered_or_was_withdrawn() {
    let mut conversation = working_on(&["one", "two", "three"]);
    conversation.steer(message("four"));
    assert!(conversation.withdraw(3));
    assert_eq!(finish(&mut conversation), 1);
    next_turn(&mut conversation);
    assert_eq!(finish(&mut conversation), 4);
}

#[test]
fn a_stop_keeps_the_queued_words_without_sending_them() {
    let mut conversation = working_on(&["one", "two"]);
    conversation.stop();
    assert_eq!(conversation.status(), Status::Stopped);
    assert!(
        conversation.transcript().held().contains(&Item::Unsent { from: Sender::User, text: "two".into() })
    );
    assert!(!typed(&mut conversation).contains("two"));
}

#[test]
fn a_steering_message_waits_for_the_files_of_the_one_before() {
    let mut conversation = working_on(&[]);
    conversation.enqueue(Message { mentions: vec!["/a".into()], ..message("one") });
    next_turn(&mut conversation);
    conversation.steer(message("two"));
    assert_eq!(typed(&mut conversation), "");
    conversation.loaded(1, vec!["file".into()], Vec::new());
    let keys = typed(&mut conversation);
    assert!(keys.find("one\nfile").unwrap() < keys.find("two").unwrap());
}

#[test]
fn the_next_agent_is_told_the_conversation_once_the_last_has_gone() {
    let mut conversation = working_on(&["fix the login"]);
    let former = conversation.child().unwrap();
    conversation.hand_off(settings("second").0);
    conversation.enqueue(message("go on"));
    conversation.surveyed(Default::default());
    assert!(!conversation.needs_process());
    conversation.process_gone(former);
    assert!(conversation.needs_process());
    start(&mut conversation);
    let keys = typed(&mut conversation);
    assert!(keys.contains("over from first") && keys.contains("> User: fix the login\n"), "{keys}");
}

#[test]
fn cost_adds_up_across_processes_whose_totals_start_again() {
    let mut conversation = working_on(&[]);
    [1.0, 3.0, 0.5].into_iter().for_each(|usd| conversation.update(Update::Cost { usd }));
    assert_eq!(conversation.usage().cost_usd, Some(3.5));
}

#[test]
fn a_stored_conversation_whose_process_is_gone_is_marked_and_not_run_again() {
    let mut restored: Conversation =
        serde_json::from_str(&serde_json::to_string(&working_on(&["one"])).unwrap()).unwrap();
    restored.recover(&[]);
    assert_eq!((restored.status(), restored.needs_process()), (Status::Stopped, false));
}

#[test]
fn what_an_agent_was_to_be_told_is_told_again_if_it_died_before_answering() {
    let mut conversation = working_on(&[]);
    conversation.line_ran("make".into(), 2, "no rule".into());
    for text in ["one", "two"] {
        conversation.enqueue(message(text));
        next_turn(&mut conversation);
        assert!(typed(&mut conversation).contains("no rule"), "{text}");
        conversation.update(Update::Ended(Outcome::Failed));
    }
}

#[test]
fn a_message_that_is_stopped_before_its_turn_does_not_inherit_the_last_outcome() {
    let mut conversation = working_on(&["one"]);
    finish(&mut conversation);
    conversation.halt();
    conversation.enqueue(message("two"));
    conversation.stop();
    assert_eq!(conversation.status(), Status::Stopped);
}

#[test]
fn an_ungated_process_keeps_its_rank_until_it_has_gone() {
    let mut conversation = working_on(&["one"]);
    conversation.set_face(Face::Transcript, true);
    assert_eq!(conversation.rank(), Mode::Full);
    finish(&mut conversation);
    conversation.retire_if_outdated();
    assert_eq!(conversation.rank(), Mode::Ask);
}

#[test]
fn a_driver_state_that_no_longer_reads_costs_only_the_process() {
    let mut stored = serde_json::to_value(working_on(&["one"])).unwrap();
    stored["process"]["session"] = "from another version".into();
    let restored: Conversation = serde_json::from_value(stored).unwrap();
    assert_eq!((restored.agent(), restored.child()), ("first", None));
}

#[test]
fn a_proof_that_the_next_turn_has_overtaken_is_still_called_stale() {
    let mut conversation = working_on(&["next"]);
    conversation.basis_checked(0, true);
    let last = conversation.transcript().held().last();
    assert!(
        matches!(last, Some(Item::Notice { text, .. }) if text.starts_with("The last turn's proof is stale"))
    );
}

#[test]
fn a_proof_that_has_yet_to_be_shown_is_cleared_with_its_conversation() {
    let by_the_agent = |conversation: &mut Conversation| conversation.update(Update::Event(Event::Cleared));
    for clear in [Conversation::clear, by_the_agent] {
        let mut conversation = working_on(&["one"]);
        let proof = Proof { base: "main".into(), files: Vec::new(), shots: Vec::new(), checks: Vec::new() };
        conversation.proof = Some(proof.into());
        clear(&mut conversation);
        conversation.basis_checked(0, true);
        assert!(!conversation.has_proof());
        assert_eq!(conversation.transcript().held(), []);
    }
}

#[test]
fn no_count_of_tokens_overflows() {
    let mut conversation = working_on(&[]);
    (0..2).for_each(|_| conversation.update(Update::Tokens { input: u64::MAX, output: 1 }));
    assert_eq!(
        (conversation.usage.input_tokens, conversation.usage.output_tokens),
        (Some(u64::MAX), Some(2))
    );
}
