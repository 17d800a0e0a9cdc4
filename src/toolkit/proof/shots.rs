//! A proof's screenshots, copied to where transcripts show pictures from.

use std::fs;
use std::path::{Path, PathBuf};

use super::Grounds;

const LARGEST_BYTES: u64 = 20 << 20;
const MOST_PIXELS: u64 = 40_000_000;

/// The copy stays as it is when the agent takes the next shot under the same name.
pub fn keep(shot: &Path, grounds: &Grounds<'_>) -> Result<PathBuf, String> {
    let copy = || -> Result<PathBuf, String> {
        let real = shot
            .canonicalize()
            .map_err(|_| "there is no such file; take the shot first, or leave --shot out")?;
        (grounds.objection)(&real)
            .map_or(Ok(()), |why| Err(format!("{why}; copy it to ~/.v-code-shots/ and name that")))?;
        let shrink = "it is too large; scale it down, as with `ffmpeg -i in.png -vf scale=1600:-1 out.png`";
        real.metadata().ok().filter(|file| file.is_file() && file.len() <= LARGEST_BYTES).ok_or(shrink)?;
        let bytes = fs::read(&real).map_err(|error| error.to_string())?;
        let damaged = |_| "it is not a whole PNG, JPEG, GIF or WebP picture; take the shot again";
        let format = image::guess_format(&bytes).map_err(damaged)?;
        let reader = || image::ImageReader::with_format(std::io::Cursor::new(&bytes), format);
        let (width, height) = reader().into_dimensions().map_err(damaged)?;
        (u64::from(width) * u64::from(height) <= MOST_PIXELS).then_some(()).ok_or(shrink)?;
        reader().decode().map_err(damaged)?;
        let name = format!("proof-{}.{}", &blake3::hash(&bytes).to_hex()[..16], format.extensions_str()[0]);
        let kept = grounds.shots_folder.join(name);
        // The agent can write there, and so could have put a link in the copy's place.
        _ = fs::remove_file(&kept);
        let create = || fs::create_dir_all(grounds.shots_folder).and_then(|()| fs::File::create_new(&kept));
        create()
            .and_then(|mut file| std::io::Write::write_all(&mut file, &bytes))
            .map(|()| kept)
            .map_err(|error| error.to_string())
    };
    copy().map_err(|why| format!("{} cannot be shown: {why}", shot.display()))
}
