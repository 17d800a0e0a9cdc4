//! A picture, scaled and encoded for one terminal. Making one is work for another thread.

use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use icy_sixel::{EncodeOptions, sixel_encode};
use image::buffer::ConvertBuffer;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{ImageResult, Pixel, RgbImage, Rgba, RgbaImage, imageops};
use ratatui::layout::Size;

use super::Protocol;
use super::kitty::Upload;
use crate::tty::Rgb;

/// xterm cuts off what is wider.
const WIDEST_SIXEL: u16 = 1_000;
/// Each band carries its own palette.
const SIXEL_COLOURS: u16 = 128;

/// All about a terminal that decides a picture's bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Medium {
    pub protocol: Protocol,
    /// In pixels.
    pub cell: Size,
    /// What shows through a transparent picture.
    pub paper: Rgb,
}

/// The frames of an animation, or the only one of a still.
#[derive(Default)]
pub struct Reel {
    pub(super) stills: Vec<Still>,
    newest: RgbaImage,
    bytes: usize,
}

pub(super) struct Still {
    pub delay: Duration,
    pub upload: Option<Upload>,
    /// One that has not changed is shared with the frame before, and so is not sent again.
    pub bands: Vec<Arc<Band>>,
}

pub struct Band {
    /// Each cell's upper and lower half.
    pub halves: Vec<[Rgb; 2]>,
    /// Draws all of it at the cursor.
    pub sequence: Option<String>,
}

impl Medium {
    pub const LARGEST: Size = Size::new(100, 30);

    /// The cells that a picture takes: at its own size, or less to fit the room.
    pub fn fit(self, (width, height): (u32, u32), room: Size) -> Size {
        let widest = if self.protocol == Protocol::Sixel { WIDEST_SIXEL / self.cell.width } else { u16::MAX };
        let most_columns = f64::from(room.width.min(widest).clamp(1, Self::LARGEST.width));
        let most_rows = f64::from(room.height.clamp(1, Self::LARGEST.height));
        let (columns, rows) =
            (f64::from(width) / f64::from(self.cell.width), f64::from(height) / f64::from(self.cell.height));
        // Rows are the coarser, so they are rounded first and the columns follow.
        let whole_rows = rows.round().min(most_rows).min(most_columns * rows / columns).floor().max(1.0);
        Size::new((whole_rows * columns / rows).round().clamp(1.0, most_columns) as u16, whole_rows as u16)
    }

    fn scaled(self, image: &RgbaImage, width: u32, height: u32) -> RgbaImage {
        let ([r, g, b], mut scaled) = (self.paper, imageops::thumbnail(image, width, height));
        for pixel in scaled.pixels_mut().filter(|pixel| pixel[3] < u8::MAX) {
            let mut paper = Rgba([r, g, b, u8::MAX]);
            paper.blend(pixel);
            *pixel = paper;
        }
        scaled
    }

    fn band(self, pixels: &RgbaImage, columns: u16) -> ImageResult<Band> {
        let coarse = imageops::thumbnail(pixels, columns.into(), 2);
        let halves = (0..columns.into()).map(|x| [0, 1].map(|y| coarse[(x, y)].to_rgb().0)).collect();
        let sequence = match self.protocol {
            Protocol::Kitty | Protocol::Blocks => None,
            Protocol::Iterm => {
                let png = png(pixels)?;
                let (size, data) = (png.len(), BASE64_STANDARD.encode(png));
                let place = format!("width={columns};height=1;preserveAspectRatio=0");
                Some(format!("\x1b]1337;File=inline=1;size={size};{place}:{data}\x07"))
            }
            Protocol::Sixel => {
                // Dithering does nothing for text, and makes a gradient two to eight times the bytes.
                let options =
                    EncodeOptions { max_colors: SIXEL_COLOURS, diffusion: 0.0, ..Default::default() };
                sixel_encode(pixels, pixels.width() as usize, pixels.height() as usize, &options).ok()
            }
        };
        Ok(Band { halves, sequence })
    }
}

impl Reel {
    pub fn push(
        &mut self,
        image: &RgbaImage,
        delay: Duration,
        cells: Size,
        medium: Medium,
    ) -> ImageResult<()> {
        let [width, band_height] =
            [u32::from(cells.width) * u32::from(medium.cell.width), medium.cell.height.into()];
        let scaled = medium.scaled(image, width, u32::from(cells.height) * band_height);
        let cut = |image: &RgbaImage, row: u16| {
            imageops::crop_imm(image, 0, u32::from(row) * band_height, width, band_height).to_image()
        };
        let mut bands = Vec::new();
        for (row, pixels) in (0..cells.height).map(|row| (row, cut(&scaled, row))) {
            bands.push(match self.stills.last().filter(|_| cut(&self.newest, row) == pixels) {
                Some(before) => before.bands[usize::from(row)].clone(),
                None => {
                    let band = medium.band(&pixels, cells.width)?;
                    self.bytes +=
                        size_of_val(&band.halves[..]) + band.sequence.as_ref().map_or(0, String::len);
                    Arc::new(band)
                }
            });
        }
        let png = (medium.protocol == Protocol::Kitty).then(|| png(&scaled)).transpose()?;
        let upload = png.map(|png| Upload::of(&png, cells));
        self.bytes += upload.iter().flat_map(|upload| &upload.chunks).map(String::len).sum::<usize>();
        self.stills.push(Still { delay, upload, bands });
        self.newest = scaled;
        Ok(())
    }

    /// Drops what was kept only for the next [`Self::push`].
    pub fn finish(self) -> Arc<Self> {
        Arc::new(Self { newest: RgbaImage::default(), ..self })
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }
}

fn png(image: &RgbaImage) -> ImageResult<Vec<u8>> {
    let (opaque, mut bytes): (RgbImage, _) = (image.convert(), Vec::new());
    opaque.write_with_encoder(PngEncoder::new_with_quality(
        &mut bytes,
        CompressionType::Default,
        FilterType::Adaptive,
    ))?;
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_keeps_its_shape_and_is_never_larger_than_itself_or_the_room() {
        let medium = Medium { protocol: Protocol::Kitty, cell: Size::new(10, 20), paper: [0; 3] };
        let fitted = [(200, 100), (1600, 800), (800, 1600), (1, 1), (40_000, 1)]
            .map(|pixels| medium.fit(pixels, Size::new(60, 20)))
            .map(|cells| (cells.width, cells.height));
        assert_eq!(fitted, [(20, 5), (60, 15), (20, 20), (2, 1), (60, 1)]);
    }
}
