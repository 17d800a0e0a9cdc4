//! Pictures in a form that every provider takes. One that a provider refuses would fail the whole request.

use std::io::Cursor;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use genai::chat::ContentPart;
use image::codecs::jpeg::JpegEncoder;
use image::{ExtendedColorType, ImageFormat, ImageReader, ImageResult, Rgba, imageops};

/// Anthropic's limits: 5 MB once it is encoded, and 8,000 pixels.
const LARGEST: usize = 3_750_000;
const LONGEST_SIDE: u32 = 8_000;
/// Providers scale a larger picture down to about this anyway.
const SCALED_SIDE: u32 = 1_568;
const QUALITY: u8 = 85;

/// Going by its first bytes, since a file's name may say otherwise.
pub fn format_of(start: &[u8]) -> Option<ImageFormat> {
    image::guess_format(start).ok().filter(ImageFormat::reading_enabled)
}

pub fn from_base64(encoded: &str) -> Result<ContentPart, String> {
    from_bytes(&STANDARD.decode(encoded).map_err(|error| error.to_string())?)
}

pub fn from_bytes(bytes: &[u8]) -> Result<ContentPart, String> {
    let format = format_of(bytes).ok_or("it is not a PNG, JPEG, GIF or WebP image")?;
    let part = |format: ImageFormat, bytes: &[u8]| {
        ContentPart::from_binary_base64(format.to_mime_type(), STANDARD.encode(bytes), None)
    };
    let reader = || ImageReader::with_format(Cursor::new(bytes), format);
    let fitted = reader().into_dimensions().and_then(|(width, height)| {
        Ok(match bytes.len() <= LARGEST && width.max(height) <= LONGEST_SIDE {
            true => part(format, bytes),
            false => part(ImageFormat::Jpeg, &scaled(reader())?),
        })
    });
    fitted.map_err(|error| format!("the image cannot be read ({error})"))
}

fn scaled(reader: ImageReader<Cursor<&[u8]>>) -> ImageResult<Vec<u8>> {
    let whole = reader.decode()?.into_rgba8();
    let longest = whole.width().max(whole.height()).max(SCALED_SIDE);
    let [width, height] = [whole.width(), whole.height()]
        .map(|side| (u64::from(side) * u64::from(SCALED_SIDE)).div_ceil(longest.into()) as u32);
    let on_white = |&Rgba([red, green, blue, alpha]): &Rgba<u8>| {
        [red, green, blue].map(|level| 255 - (u16::from(255 - level) * u16::from(alpha) / 255) as u8)
    };
    let pixels: Vec<_> = imageops::thumbnail(&whole, width, height).pixels().flat_map(on_white).collect();
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, QUALITY).encode(
        &pixels,
        width,
        height,
        ExtendedColorType::Rgb8,
    )?;
    Ok(jpeg)
}

#[cfg(test)]
mod tests {
    use genai::chat::BinarySource;
    use image::RgbaImage;

    use super::*;

    fn png(width: u32, height: u32) -> Vec<u8> {
        let mut file = Cursor::new(Vec::new());
        RgbaImage::new(width, height).write_to(&mut file, ImageFormat::Png).unwrap();
        file.into_inner()
    }

    fn sent(bytes: &[u8]) -> Vec<u8> {
        let ContentPart::Binary(binary) = from_bytes(bytes).unwrap() else { panic!("no image") };
        let BinarySource::Base64(encoded) = binary.source else { panic!("no data") };
        STANDARD.decode(&*encoded).unwrap()
    }

    #[test]
    fn only_a_picture_past_a_limit_is_changed() {
        assert_eq!(sent(&png(4, 4)), png(4, 4));
        let padded = [png(4, 4), vec![0; LARGEST]].concat();
        assert!(sent(&padded).len() < 1_000);
        let wide = image::load_from_memory(&sent(&png(9_000, 2))).unwrap().into_rgb8();
        assert_eq!((wide.dimensions(), wide[(0, 0)].0), ((SCALED_SIDE, 1), [255; 3]));
    }
}
