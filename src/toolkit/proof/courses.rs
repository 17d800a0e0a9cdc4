//! Every course that a shell line may have taken, since VCode learns only whether the whole of it succeeded.

use std::collections::BTreeSet;
use std::mem;

use super::tokens::{CLOSERS, OPENERS, Token};

/// Of groups, which are read by recursion.
const MOST_DEPTH: usize = 32;
/// They seldom fail, and so do not share the blame for a line that did.
const SETUP: [&str; 4] = ["cd", "pushd", "export", "set"];

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Course {
    /// The status so far.
    pub has_failed: bool,
    /// How many of the check's commands have run.
    pub check_commands_run: usize,
    pub has_check_failed: bool,
    pub has_setup_failed: bool,
    has_pipefail: bool,
}

type Courses = BTreeSet<Course>;

pub fn is_setup(token: &Token) -> bool {
    token.program().is_some_and(|program| SETUP.contains(&program))
}

/// `check` has the places of the check's commands. `None` if the line is not understood, as one that
/// defines a function is not.
pub fn courses(tokens: &[Token], check: &[usize]) -> Option<Courses> {
    let mut walk = Walk { tokens, check, at: 0, depth: 0, is_strict: false, exited: Courses::new() };
    let finished = walk.sequence([Course::default()].into(), None)?;
    Some(&finished | &walk.exited)
}

/// Each step takes the courses that reach a part of the line, and gives those that leave it.
struct Walk<'a> {
    tokens: &'a [Token],
    check: &'a [usize],
    at: usize,
    depth: usize,
    /// After a `set`, which may be `set -e`, any failure may end the shell.
    is_strict: bool,
    exited: Courses,
}

impl Walk<'_> {
    fn take(&mut self, mark: &'static str) -> bool {
        let is_next = self.tokens.get(self.at) == Some(&Token::Mark(mark));
        self.at += usize::from(is_next);
        is_next
    }

    fn sequence(&mut self, mut courses: Courses, closer: Option<&'static str>) -> Option<Courses> {
        let mut is_parted = true;
        while !closer.map_or(self.at == self.tokens.len(), |closer| self.take(closer)) {
            is_parted.then_some(())?;
            let after = self.chain(courses.clone())?;
            if self.take("&") {
                // Nothing shows that what is in the background has finished.
                courses = with_status(&courses, false);
            } else {
                (courses, is_parted) = (after, self.take(";"));
            }
        }
        Some(courses)
    }

    fn chain(&mut self, courses: Courses) -> Option<Courses> {
        let mut courses = self.pipeline(courses)?;
        while let Some(operator) = ["&&", "||"].into_iter().find(|operator| self.take(operator)) {
            let (going_on, skipping): (Courses, Courses) =
                courses.into_iter().partition(|course| course.has_failed == (operator == "||"));
            courses = &self.pipeline(going_on)? | &skipping;
        }
        Some(courses)
    }

    fn pipeline(&mut self, mut courses: Courses) -> Option<Courses> {
        // Under `pipefail`, a check that leads a pipeline and fails, fails the whole.
        let is_checks = self.check == [self.at];
        let carried = |course: Course| Course {
            has_failed: course.has_failed || (is_checks && course.has_pipefail && course.has_check_failed),
            ..course
        };
        loop {
            courses = self.stage(courses)?.into_iter().map(carried).collect();
            if self.is_strict {
                self.exited.extend(courses.iter().filter(|course| course.has_failed));
            }
            if !self.take("|") {
                return Some(courses);
            }
        }
    }

    fn stage(&mut self, courses: Courses) -> Option<Courses> {
        let (place, token) = (self.at, self.tokens.get(self.at)?);
        self.at += 1;
        match token {
            Token::Mark("(") => self.group(courses, ")"),
            Token::Mark("{") => self.group(courses, "}"),
            Token::Mark(mark) if OPENERS.contains(mark) => self.branches(&courses),
            Token::Mark(_) => None,
            // The middle of a long line is not kept.
            Token::Command(_) if token.program() == Some("…") => None,
            Token::Command(_) => Some(self.command(&courses, place)),
        }
    }

    fn group(&mut self, courses: Courses, closer: &'static str) -> Option<Courses> {
        (self.depth < MOST_DEPTH).then_some(())?;
        let earlier = mem::take(&mut self.exited);
        self.depth += 1;
        let finished = self.sequence(courses, Some(closer))?;
        // An option may not outlast its group.
        let finished =
            Courses::from_iter(finished.iter().map(|course| Course { has_pipefail: false, ..*course }));
        self.depth -= 1;
        let exited = mem::replace(&mut self.exited, earlier);
        // An exit in braces ends the line, unless they are in a pipeline.
        if closer == "}" {
            self.exited.extend(&exited);
        }
        Some(&finished | &exited)
    }

    /// Nothing in an `if`, a `case` or a loop is sure to run, and an exit there may.
    fn branches(&mut self, courses: &Courses) -> Option<Courses> {
        let mut open = 1;
        while open > 0 {
            match self.tokens.get(self.at)? {
                Token::Mark(mark) if OPENERS.contains(mark) => open += 1,
                Token::Mark(mark) if CLOSERS.contains(mark) => open -= 1,
                token => self.exited.extend(exits(token, &with_either_status(courses)).unwrap_or_default()),
            }
            self.at += 1;
        }
        Some(with_either_status(courses))
    }

    fn command(&mut self, courses: &Courses, place: usize) -> Courses {
        let (token, is_check) = (&self.tokens[place], self.check.contains(&place));
        if let Some(exited) = exits(token, courses) {
            self.exited.extend(exited);
            return Courses::new();
        }
        self.is_strict |= token.program() == Some("set");
        let after = |course: Course| Course {
            check_commands_run: course.check_commands_run + usize::from(is_check),
            has_check_failed: course.has_check_failed || (is_check && course.has_failed),
            has_setup_failed: course.has_setup_failed || (is_setup(token) && course.has_failed),
            has_pipefail: pipefail(token).unwrap_or(course.has_pipefail),
            ..course
        };
        with_either_status(courses).into_iter().map(after).collect()
    }
}

/// Whether this turns the option on or off, if it does either.
fn pipefail(token: &Token) -> Option<bool> {
    let words = token.words().filter(|_| token.program() == Some("set"))?;
    Some(words.windows(2).rfind(|pair| pair[1] == "pipefail")?[0].starts_with('-'))
}

/// How the shell ends, if this command ends it.
fn exits(token: &Token, courses: &Courses) -> Option<Courses> {
    let status = token.words()?.get(1).map(|word| word.parse::<u8>());
    match (token.program()?, status) {
        ("exit" | "return", None) => Some(courses.clone()),
        ("exit" | "return", Some(Ok(status))) => Some(with_status(courses, status != 0)),
        ("exit" | "return" | "exec", Some(_)) => Some(with_either_status(courses)),
        _ => None,
    }
}

fn with_status(courses: &Courses, has_failed: bool) -> Courses {
    courses.iter().map(|course| Course { has_failed, ..*course }).collect()
}

fn with_either_status(courses: &Courses) -> Courses {
    &with_status(courses, false) | &with_status(courses, true)
}
