//! Encodes a mouse event in the form that the program asked for.

use termina::event::{Modifiers, MouseButton, MouseEvent, MouseEventKind as Kind};

use super::modes::{Mode, Modes};

const NO_BUTTON: u32 = 3;
const MOTION: u32 = 32;
const WHEEL: u32 = 64;
const MODIFIERS: [(Modifiers, u32); 3] =
    [(Modifiers::SHIFT, 4), (Modifiers::ALT, 8), (Modifiers::CONTROL, 16)];

/// `None` if the program does not want the event, or its encoding cannot reach the position.
pub fn encode(mouse: MouseEvent, modes: Modes) -> Option<Vec<u8>> {
    let tracking = modes.mouse_tracking().filter(|&tracking| is_wanted(mouse.kind, tracking))?;
    let sgr = modes.has(Mode::MouseSgr);
    let mut code = match mouse.kind {
        Kind::Up(_) if !sgr => NO_BUTTON,
        Kind::Down(button) | Kind::Up(button) => button_code(button),
        Kind::Drag(button) => MOTION + button_code(button),
        Kind::Moved => MOTION + NO_BUTTON,
        Kind::ScrollUp => WHEEL,
        Kind::ScrollDown => WHEEL + 1,
        Kind::ScrollLeft => WHEEL + 2,
        Kind::ScrollRight => WHEEL + 3,
    };
    for (modifier, bit) in MODIFIERS {
        if tracking != Mode::MousePress && mouse.modifiers.contains(modifier) {
            code += bit;
        }
    }

    let (x, y) = (u32::from(mouse.column) + 1, u32::from(mouse.row) + 1);
    if sgr {
        let end = if matches!(mouse.kind, Kind::Up(_)) { 'm' } else { 'M' };
        return Some(format!("\x1b[<{code};{x};{y}{end}").into_bytes());
    }
    let mut bytes = b"\x1b[M".to_vec();
    for value in [code, x, y].map(|value| value + 32) {
        if modes.has(Mode::MouseUtf8) {
            let c = char::from_u32(value).filter(|c| c.len_utf8() <= 2)?;
            bytes.extend(c.encode_utf8(&mut [0; 2]).bytes());
        } else {
            bytes.push(value.try_into().ok()?);
        }
    }
    Some(bytes)
}

fn is_wanted(kind: Kind, tracking: Mode) -> bool {
    match kind {
        Kind::Up(_) => tracking != Mode::MousePress,
        Kind::Drag(_) => matches!(tracking, Mode::MouseDrag | Mode::MouseMotion),
        Kind::Moved => tracking == Mode::MouseMotion,
        _ => true,
    }
}

fn button_code(button: MouseButton) -> u32 {
    match button {
        MouseButton::Left => 0,
        MouseButton::Middle => 1,
        MouseButton::Right => 2,
    }
}
