//! What well-known programs do to the files that they name. Like [`super::wrapped`], this serves deny rules.

use super::options::listed;
use super::{SimpleCommand, wrapped};

const REMOVERS: &str = "mv rm rmdir shred trash unlink";
const WRITERS: &str = "chmod chown cp dd ed install ln patch perl rsync sed tee touch truncate";

/// The programs that a line may run, each with its arguments.
#[derive(Default)]
pub struct Calls(Vec<Vec<String>>);

impl Calls {
    pub fn of<'a>(line: &str, commands: impl Iterator<Item = &'a SimpleCommand> + Clone) -> Self {
        let acting = commands.filter(|command| !command.harmless);
        let mut calls: Vec<_> = acting.clone().filter_map(|command| command.words.clone()).collect();
        if acting.into_iter().any(SimpleCommand::hides_others) {
            for stretch in wrapped::stretches(line) {
                for programs in [REMOVERS, WRITERS] {
                    let call = stretch.split(' ').skip_while(|word| !is_among(programs, word));
                    calls.push(call.map(Into::into).collect());
                }
            }
        }
        Self(calls)
    }

    pub fn remove(&self) -> bool {
        self.0.iter().any(|call| match &call[..] {
            [git, verb, ..] if git == "git" => is_among(REMOVERS, verb),
            [find, words @ ..] if find == "find" => words.iter().any(|word| word == "-delete"),
            _ => runs(REMOVERS, call),
        })
    }

    pub fn write(&self) -> bool {
        self.0.iter().any(|call| runs(WRITERS, call))
    }

    /// The words, or globs, for what is deleted or moved away.
    pub fn removed(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|call| runs(REMOVERS, call)).flat_map(|call| {
            let mut operands: Vec<_> =
                call[1..].iter().map(String::as_str).filter(|word| !word.starts_with('-')).collect();
            let names_target = call.iter().any(|word| word.starts_with("-t") || word.starts_with("--target"));
            operands.pop_if(|_| runs("mv", call) && !names_target);
            operands
        })
    }
}

fn runs(programs: &'static str, call: &[String]) -> bool {
    call.first().is_some_and(|word| is_among(programs, word))
}

fn is_among(programs: &'static str, word: &str) -> bool {
    listed(programs, wrapped::program(word)).is_some()
}
