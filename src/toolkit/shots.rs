//! The pictures and videos that agents show, and why one cannot be shown. Whatever reads a file blocks.

use std::fs::{self, File};
use std::io::{self, Cursor, Read};
use std::os::fd::AsRawFd;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use image::metadata::Orientation::{self, NoTransforms, Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};
use pulldown_cmark::{Event, Parser, Tag};
use rustix::fs::OFlags;

use crate::config::Paths;
use crate::model::text;

const LARGEST_BYTES: u64 = 20 << 20;
const MOST_PIXELS: u64 = 40_000_000;
/// How many of a reply's image lines are checked, since each is decoded.
const MOST_CHECKED: usize = 20;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    Missing,
    Outside,
    NotAFile,
    TooLarge,
    Damaged,
    Unreadable(io::ErrorKind),
}

impl Fault {
    pub fn cause(&self) -> String {
        match self {
            Self::Missing => "there is no such file".into(),
            Self::Outside => "it is outside ~/.v-code-shots/".into(),
            Self::NotAFile => "it is not a regular file".into(),
            Self::TooLarge => {
                format!(
                    "it is too large (over {} MB or {} megapixels)",
                    LARGEST_BYTES >> 20,
                    MOST_PIXELS / 1_000_000
                )
            }
            Self::Damaged => "it is not a whole PNG, JPEG, GIF or WebP picture".into(),
            Self::Unreadable(kind) => format!("it cannot be read ({kind})"),
        }
    }

    /// The cause, and what the agent should do instead.
    pub fn advice(&self) -> String {
        let remedy = match self {
            Self::Missing => "take the shot first, and copy it to ~/.v-code-shots/",
            Self::Outside => "copy it there with `cp`, and name the copy",
            Self::NotAFile | Self::Unreadable(_) => "copy the picture to ~/.v-code-shots/, and name the copy",
            Self::TooLarge => "scale it down, as with `ffmpeg -i in.png -vf scale=1600:-1 out.png`",
            Self::Damaged => "take the shot again",
        };
        format!("{}; {remedy}", self.cause())
    }
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::NotFound { Self::Missing } else { Self::Unreadable(error.kind()) }
    }
}

impl From<ImageError> for Fault {
    fn from(error: ImageError) -> Self {
        if matches!(error, ImageError::Limits(_)) { Self::TooLarge } else { Self::Damaged }
    }
}

/// A picture's file, within the limits and not yet decoded.
pub struct Shot {
    pub bytes: Vec<u8>,
    pub format: ImageFormat,
    /// Once it is upright.
    pub pixels: (u32, u32),
    orientation: Orientation,
}

impl Shot {
    /// `real` has had its links resolved.
    pub fn read(real: &Path) -> Result<Self, Fault> {
        let (file, mut bytes) = (open(real)?, Vec::new());
        if file.metadata()?.len() > LARGEST_BYTES {
            return Err(Fault::TooLarge);
        }
        file.take(LARGEST_BYTES).read_to_end(&mut bytes)?;
        let format = image::guess_format(&bytes)?;
        let (orientation, (width, height)) = {
            let mut decoder = ImageReader::with_format(Cursor::new(&bytes), format).into_decoder()?;
            (decoder.orientation().unwrap_or(NoTransforms), decoder.dimensions())
        };
        let is_on_its_side = matches!(orientation, Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH);
        let pixels = if is_on_its_side { (height, width) } else { (width, height) };
        match u64::from(width) * u64::from(height) {
            0 => Err(Fault::Damaged),
            1..=MOST_PIXELS => Ok(Self { bytes, format, pixels, orientation }),
            _ => Err(Fault::TooLarge),
        }
    }

    /// Of an animation, the first frame.
    pub fn decode(&self) -> Result<DynamicImage, Fault> {
        let mut picture = ImageReader::with_format(Cursor::new(&self.bytes), self.format).decode()?;
        picture.apply_orientation(self.orientation);
        Ok(picture)
    }
}

/// `real` has had its links resolved.
pub(super) fn open(real: &Path) -> Result<File, Fault> {
    // Opening a pipe would otherwise wait for a writer.
    let flags = (OFlags::NONBLOCK | OFlags::NOFOLLOW).bits().cast_signed();
    let file = File::options().read(true).custom_flags(flags).open(real)?;
    // One of its folders may have become a link since.
    if fs::read_link(format!("/proc/self/fd/{}", file.as_raw_fd())).is_ok_and(|opened| opened != real) {
        return Err(Fault::Outside);
    }
    if file.metadata()?.is_file() { Ok(file) } else { Err(Fault::NotAFile) }
}

/// The path in an image line's address, with any `~` left in it. A web address has none.
pub fn path_in(address: &str) -> Option<String> {
    let path = ["file://localhost", "file://"].iter().find_map(|scheme| address.strip_prefix(scheme));
    let path = path.or(Some(address).filter(|address| !address.is_empty() && !address.contains("://")))?;
    Some(percent_encoding::percent_decode_str(path).decode_utf8_lossy().into())
}

/// Where a path really leads, if that is into the shots `folder`.
pub(super) fn resolve(path: &Path, folder: &Path) -> Result<PathBuf, Fault> {
    let is_inside = |real: &PathBuf| folder.canonicalize().is_ok_and(|folder| real.starts_with(folder));
    match path.canonicalize() {
        Ok(real) if path.is_absolute() && is_inside(&real) => Ok(real),
        // Whether a file exists elsewhere is not the agent's to learn here.
        Err(error) if path.starts_with(folder) && path.iter().all(|part| part != "..") => Err(error.into()),
        _ => Err(Fault::Outside),
    }
}

/// The picture at a path in the shots folder, or `None` for a video there.
pub fn find(path: &str, paths: &Paths) -> Result<Option<Shot>, Fault> {
    let real = resolve(&paths.expand(Path::new(path)), &paths.shots())?;
    if real.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("mp4")) {
        return open(&real).map(|_| None);
    }
    Shot::read(&real).map(Some)
}

/// A sentence for each image line of a reply that the user cannot see.
pub fn problems_in(reply: &str, paths: &Paths) -> Vec<String> {
    let named = Parser::new(reply).filter_map(|event| match event {
        Event::Start(Tag::Image { dest_url, .. }) => path_in(&dest_url),
        _ => None,
    });
    let problem = |path: String| {
        let fault = find(&path, paths).and_then(|shot| shot.as_ref().map(Shot::decode).transpose()).err()?;
        Some(format!("{} cannot be shown: {}.", text::one_line(&path, 200), fault.advice()))
    };
    named.take(MOST_CHECKED).filter_map(problem).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_image_lines_that_cannot_be_shown_are_problems() {
        let home = tempfile::tempdir().unwrap();
        let paths = Paths::at(home.path().join(".vcode"), home.path().into());
        std::fs::create_dir(paths.shots()).unwrap();
        image::RgbImage::new(2, 2).save(paths.shots().join("good.png")).unwrap();
        let reply = "![](~/.v-code-shots/good.png) `![](/code.png)` ![](https://a.example/web.png)\n\
            ![](~/.v-code-shots/gone.png) ![](/nowhere/else.png)";
        assert_eq!(
            problems_in(reply, &paths),
            [
                format!("~/.v-code-shots/gone.png cannot be shown: {}.", Fault::Missing.advice()),
                format!("/nowhere/else.png cannot be shown: {}.", Fault::Outside.advice()),
            ]
        );
    }

    #[test]
    fn a_photograph_is_turned_upright() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let mut encoder = image::codecs::jpeg::JpegEncoder::new(file.as_file());
        let turned = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
        image::ImageEncoder::set_exif_metadata(&mut encoder, turned.into()).unwrap();
        image::RgbImage::new(16, 8).write_with_encoder(encoder).unwrap();
        let shot = Shot::read(&file.path().canonicalize().unwrap()).unwrap();
        assert_eq!((shot.pixels, shot.decode().unwrap().width()), ((8, 16), 8));
    }

    #[test]
    fn an_address_gives_a_path_unless_it_is_of_the_web() {
        for address in ["/a b.png", "/a%20b.png", "file:///a%20b.png", "file://localhost/a%20b.png"] {
            assert_eq!(path_in(address).as_deref(), Some("/a b.png"));
        }
        assert_eq!(path_in("https://a.example/b.png"), None);
    }
}
