//! The switches that a program sets with DECSET, and its requests about the keyboard.

/// The mode that brackets a frame. The reader acts on it, so a screen never has it on.
pub const SYNCHRONIZED_OUTPUT: u16 = 2026;

/// A DEC private mode, by its number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mode {
    ApplicationCursor = 1,
    Origin = 6,
    Autowrap = 7,
    MousePress = 9,
    CursorVisible = 25,
    ApplicationKeypad = 66,
    MouseClick = 1000,
    MouseDrag = 1002,
    MouseMotion = 1003,
    FocusEvents = 1004,
    MouseUtf8 = 1005,
    MouseSgr = 1006,
    BracketedPaste = 2004,
}

impl Mode {
    pub const ALL: [Self; 13] = [
        Self::ApplicationCursor,
        Self::Origin,
        Self::Autowrap,
        Self::MousePress,
        Self::CursorVisible,
        Self::ApplicationKeypad,
        Self::MouseClick,
        Self::MouseDrag,
        Self::MouseMotion,
        Self::FocusEvents,
        Self::MouseUtf8,
        Self::MouseSgr,
        Self::BracketedPaste,
    ];
    /// At most one of these is on.
    const MOUSE_TRACKING: [Self; 4] =
        [Self::MousePress, Self::MouseClick, Self::MouseDrag, Self::MouseMotion];

    pub fn from_number(number: u16) -> Option<Self> {
        Self::ALL.into_iter().find(|&mode| mode as u16 == number)
    }

    fn bit(self) -> u16 {
        Self::ALL.iter().position(|&mode| mode == self).map_or(0, |index| 1 << index)
    }
}

#[derive(Clone, Copy)]
pub struct Modes(u16);

impl Default for Modes {
    fn default() -> Self {
        Self(Mode::Autowrap.bit() | Mode::CursorVisible.bit())
    }
}

impl Modes {
    #[inline]
    pub fn has(self, mode: Mode) -> bool {
        self.0 & mode.bit() != 0
    }

    pub fn set(&mut self, mode: Mode, on: bool) {
        if Mode::MOUSE_TRACKING.contains(&mode) {
            Mode::MOUSE_TRACKING.iter().for_each(|tracking| self.0 &= !tracking.bit());
        }
        self.0 = if on { self.0 | mode.bit() } else { self.0 & !mode.bit() };
    }

    pub fn mouse_tracking(self) -> Option<Mode> {
        Mode::MOUSE_TRACKING.into_iter().find(|&mode| self.has(mode))
    }
}

/// The kitty keyboard protocol's stack of flags, of which we honour the first: disambiguation.
#[derive(Default)]
pub struct KittyStack(Vec<bool>);

impl KittyStack {
    const DEPTH: usize = 16;

    pub fn disambiguates(&self) -> bool {
        self.0.last() == Some(&true)
    }

    pub fn entries(&self) -> &[bool] {
        &self.0
    }

    pub fn push(&mut self, flags: u16) {
        if self.0.len() == Self::DEPTH {
            self.0.remove(0);
        }
        self.0.push(flags & 1 != 0);
    }

    pub fn pop(&mut self, count: u16) {
        self.0.truncate(self.0.len().saturating_sub(count.into()));
    }

    /// Changes the top entry: `how` is 2 to add the flags, 3 to remove them, and otherwise replaces.
    pub fn change(&mut self, flags: u16, how: u16) {
        let current = u16::from(self.0.pop() == Some(true));
        self.push(match how {
            2 => current | flags,
            3 => current & !flags,
            _ => flags,
        });
    }
}
