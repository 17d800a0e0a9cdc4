//! One pane's copy mode, and what its keys mean.

use regex::Regex;
use termina::event::{KeyCode, KeyEvent, Modifiers};

use super::composer::Composer;
use super::fuzzy;
use crate::term::{CopyMode, Extent, Motion};

const MOST_REPEATS: usize = 9_999;

pub struct Copying {
    pub mode: CopyMode,
    /// The search that is being typed.
    pub prompt: Option<Composer>,
    pub backwards: bool,
    pub pattern: Option<Regex>,
    pub is_lost: bool,
    /// The digits typed before a motion.
    count: usize,
}

pub enum Outcome {
    Stay,
    Leave,
    Copy(String),
}

impl Copying {
    pub fn new(mode: CopyMode) -> Self {
        Self { mode, prompt: None, backwards: true, pattern: None, is_lost: false, count: 0 }
    }

    pub fn ask(&mut self, backwards: bool) {
        (self.prompt, self.backwards) = (Some(Composer::default()), backwards);
    }

    fn find(&mut self, backwards: bool) {
        self.is_lost = self.pattern.as_ref().is_some_and(|pattern| !self.mode.find(pattern, backwards));
    }

    /// Only a search takes text.
    pub fn paste(&mut self, text: &str) {
        if let Some(prompt) = &mut self.prompt {
            prompt.insert(text.lines().next().unwrap_or_default());
            self.pattern = fuzzy::exactly(prompt.text());
        }
    }

    /// `page` is how many rows the pane has.
    pub fn press(&mut self, event: KeyEvent, page: isize) -> Outcome {
        let ctrl = event.modifiers.contains(Modifiers::CONTROL);
        if let Some(prompt) = &mut self.prompt {
            match event.code {
                KeyCode::Escape | KeyCode::Char('c') if ctrl || event.code == KeyCode::Escape => {
                    (self.prompt, self.pattern) = (None, None)
                }
                KeyCode::Enter => {
                    self.prompt = None;
                    self.find(self.backwards);
                }
                _ => {
                    prompt.press(event);
                    self.pattern = fuzzy::exactly(prompt.text());
                }
            }
            return Outcome::Stay;
        }
        let count = std::mem::take(&mut self.count);
        self.is_lost = false;
        match (event.code, ctrl) {
            (KeyCode::Char(digit @ '0'..='9'), false) if count > 0 || digit != '0' => {
                self.count = (count * 10 + digit as usize - '0' as usize).min(MOST_REPEATS);
            }
            (KeyCode::Escape, _) if self.mode.clear_selection() => {}
            (KeyCode::Escape | KeyCode::Char('q'), _) | (KeyCode::Char('c'), true) => return Outcome::Leave,
            (KeyCode::Enter | KeyCode::Char('y'), false) => return Outcome::Copy(self.mode.text()),
            (KeyCode::Char('v'), true) => self.mode.select(Extent::Block),
            (KeyCode::Char('v' | ' '), false) => self.mode.select(Extent::Characters),
            (KeyCode::Char('V'), false) => self.mode.select(Extent::Lines),
            (KeyCode::Char(sign @ ('/' | '?')), false) => self.ask(sign == '?'),
            (KeyCode::Char(next @ ('n' | 'N')), false) => self.find(self.backwards == (next == 'n')),
            (KeyCode::PageUp, _) | (KeyCode::Char('b'), true) => self.mode.scroll(-page),
            (KeyCode::PageDown, _) | (KeyCode::Char('f'), true) => self.mode.scroll(page),
            (KeyCode::Char('u'), true) => self.mode.scroll(-page / 2),
            (KeyCode::Char('d'), true) => self.mode.scroll(page / 2),
            (KeyCode::Char('y'), true) => self.mode.scroll(-1),
            (KeyCode::Char('e'), true) => self.mode.scroll(1),
            (key, _) => {
                motion(key).into_iter().cycle().take(count.max(1)).for_each(|motion| self.mode.go(motion))
            }
        }
        Outcome::Stay
    }
}

fn motion(key: KeyCode) -> Option<Motion> {
    use KeyCode::Char;
    Some(match key {
        Char('h') | KeyCode::Left => Motion::Left,
        Char('l') | KeyCode::Right => Motion::Right,
        Char('k') | KeyCode::Up => Motion::Rows(-1),
        Char('j') | KeyCode::Down => Motion::Rows(1),
        Char(w @ ('w' | 'W')) => Motion::NextWord(w == 'W'),
        Char(e @ ('e' | 'E')) => Motion::WordEnd(e == 'E'),
        Char(b @ ('b' | 'B')) => Motion::WordBack(b == 'B'),
        Char('0') | KeyCode::Home => Motion::LineStart,
        Char('^') => Motion::FirstInk,
        Char('$') | KeyCode::End => Motion::LineEnd,
        Char('{') => Motion::ParagraphBack,
        Char('}') => Motion::NextParagraph,
        Char('g') => Motion::Oldest,
        Char('G') => Motion::Newest,
        Char('H') => Motion::InView(0),
        Char('M') => Motion::InView(1),
        Char('L') => Motion::InView(2),
        Char('o') => Motion::Swap,
        _ => return None,
    })
}
