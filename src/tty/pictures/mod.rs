//! Pictures, as the bytes that a terminal takes.
//!
//! A picture is cut into bands one cell high, which scroll and are clipped as rows of text are,
//! and which can be sent a few at a time.

mod graphics;
mod kitty;
mod projector;
mod reel;

use std::sync::Arc;

use ratatui::buffer::Cell;
use ratatui::layout::Rect;
use ratatui::style::Modifier;

pub use self::graphics::{CELL_QUERY, Graphics, Protocol};
pub(super) use self::projector::{Projector, Run};
pub use self::reel::{Medium, Reel};

/// One band of a picture, on the screen.
pub struct Strip {
    pub area: Rect,
    pub reel: Arc<Reel>,
    pub band: usize,
}

/// What a frame holds under a strip. The picture shows only where nothing has been drawn over this.
pub fn reserved() -> Cell {
    let mut cell = Cell::EMPTY;
    cell.modifier = Modifier::HIDDEN;
    cell
}
