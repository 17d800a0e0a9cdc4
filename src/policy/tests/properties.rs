//! What holds for any command line.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::commands::{LOOKING, ROUTINE, RUNNING};
use super::{Outcome, World, outcome};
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
    let world = World::new();
    let shell_like = prop::collection::vec(select(FRAGMENTS), 0..16).prop_map(|parts| parts.concat());
    proptest!(config(), |(line in prop_oneof![any::<String>(), shell_like])| {
        world.gate(Mode::Ask).judge(&world.run(&line));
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
            prop_assert_ne!(outcome(&world.gate(Mode::AcceptEdits), &world.run(&line)), Outcome::Allow, "{}", line);
        }
    });
}
