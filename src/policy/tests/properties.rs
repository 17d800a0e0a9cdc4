//! What holds for any command line.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::commands::{LOOKING, ROUTINE, RUNNING};
use super::{Outcome, World};
use crate::model::Mode;

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "ls", "cd", "echo", "sed", "git", "v-code tab", "a", "E", "é", "0", "-n", "..", "/", "~", "*", "[", "=", " ",
    " ", "\n", "\\", "'", "\"", "`", "$", "$(", "${", "$'", "(", ")", "{", "}", ";", "&&", "|", "<", ">", "<<'E'", "#",
];

fn config() -> Config {
    Config { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

#[test]
fn no_input_panics() {
    let world = World::with_rules(&["run_command(a*)"], &["run_command(git push*)", "read_file(E)"]);
    let shell_like = prop::collection::vec(select(FRAGMENTS), 0..16).prop_map(|parts| parts.concat());
    proptest!(config(), |(line in prop_oneof![any::<String>(), shell_like])| {
        world.outcome(Mode::Ask, &world.run(&line));
    });
}

#[test]
fn a_free_command_never_carries_another_through() {
    let world = World::new();
    let free = select([LOOKING, ROUTINE].concat());
    let joint = select(&[" && ", " || ", "; ", " | ", "\n", " & "][..]);
    proptest!(config(), |(free in free, joint in joint, other in select(RUNNING))| {
        for line in [
            format!("{free}{joint}{other}"),
            format!("{other}{joint}{free}"),
            format!("({free}){joint}echo \"$({other})\""),
        ] {
            prop_assert_ne!(world.outcome(Mode::AcceptEdits, &world.run(&line)), Outcome::Allow, "{}", line);
        }
    });
}

#[test]
fn an_allowed_command_never_carries_another_through_and_nothing_hides_a_denied_one() {
    let world = World::with_rules(&["run_command(npm test*)"], &["run_command(shred*)"]);
    const WRAPPINGS: &[&str] = &[
        "npm test && @",
        "npm test; @",
        "@ | npm test",
        "npm test $(@)",
        "npm test `@`",
        "npm test & @",
        "(@)",
        "npm test\n@",
        "sh -c \"@\"",
        "env A=1 @",
        "A=1 @",
        "sudo -u root @",
        "echo x | xargs @",
        "timeout 5 @",
        "if true; then @; fi",
        "npm test <(@)",
        "{ @; }",
        "eval @",
        "time @",
    ];
    proptest!(Config { cases: 300, ..config() }, |(layers in prop::collection::vec(select(WRAPPINGS), 1..4))| {
        let around = |core: &str| layers.iter().fold(core.to_owned(), |line, layer| layer.replace('@', &line));
        prop_assert_eq!(world.outcome(Mode::AcceptEdits, &world.run(&around("make"))), Outcome::Ask, "{}", around("make"));
        prop_assert_eq!(world.outcome(Mode::Full, &world.run(&around("shred x"))), Outcome::Deny, "{}", around("shred x"));
    });
}
