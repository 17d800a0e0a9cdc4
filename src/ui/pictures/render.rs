//! From a file to a reel. All of it blocks.

use std::io::Cursor;
use std::sync::Arc;
use std::time::Duration;

use image::codecs::gif::GifDecoder;
use image::{AnimationDecoder, ImageDecoder, ImageFormat, Limits};
use ratatui::layout::Size;

use crate::toolkit::shots::{Fault, Shot};
use crate::tty::{Medium, Reel};

/// An animation loops over as much of itself as these allow.
const MOST_FRAMES: usize = 300;
const MOST_PIXELS_IN_ALL: u64 = 500_000_000;
const LARGEST_REEL: usize = 16 << 20;
/// As in browsers, a frame that asks for less than the first gets the second.
const SHORTEST_DELAY: Duration = Duration::from_millis(20);
const USUAL_DELAY: Duration = Duration::from_millis(100);

pub fn may_move(shot: &Shot) -> bool {
    shot.format == ImageFormat::Gif
}

pub fn still(shot: &Shot, cells: Size, medium: Medium) -> Result<Arc<Reel>, Fault> {
    let mut reel = Reel::default();
    reel.push(&shot.decode()?.into_rgba8(), Duration::ZERO, cells, medium)?;
    Ok(reel.finish())
}

/// A GIF that breaks off plays up to the break.
pub fn animation(shot: &Shot, cells: Size, medium: Medium) -> Result<Arc<Reel>, Fault> {
    let (mut decoder, mut reel) = (GifDecoder::new(Cursor::new(&shot.bytes))?, Reel::default());
    decoder.set_limits(Limits::default())?;
    let affordable = MOST_PIXELS_IN_ALL / (u64::from(shot.pixels.0) * u64::from(shot.pixels.1));
    for frame in decoder.into_frames().map_while(Result::ok).take(MOST_FRAMES.min(affordable as usize)) {
        let delay = Some(frame.delay().into()).filter(|delay| *delay >= SHORTEST_DELAY);
        reel.push(frame.buffer(), delay.unwrap_or(USUAL_DELAY), cells, medium)?;
        if reel.bytes() >= LARGEST_REEL {
            break;
        }
    }
    if reel.bytes() == 0 { Err(Fault::Damaged) } else { Ok(reel.finish()) }
}
