//! DEC line drawing, which curses programs reach by swapping the character set.

/// What `_` to `~` stand for in the DEC special graphics set.
const GRAPHICS: &str = " ◆▒␉␌␍␊°±␤␋┘┐┌└┼⎺⎻─⎼⎽├┤┴┬│≤≥π≠£·";

#[derive(Clone, Copy, Default)]
pub struct Charsets {
    /// Whether G0 and G1 hold the graphics set rather than ASCII.
    pub graphics: [bool; 2],
    /// Whether G1 is in use, after a shift out.
    pub shifted: bool,
}

impl Charsets {
    pub fn draws_lines(self) -> bool {
        self.graphics[usize::from(self.shifted)]
    }

    pub fn translate(self, c: char) -> char {
        match c {
            '_'..='~' if self.draws_lines() => GRAPHICS.chars().nth(c as usize - '_' as usize).unwrap_or(c),
            _ => c,
        }
    }
}
