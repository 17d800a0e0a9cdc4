//! A proof's screenshots, copied to where transcripts show pictures from.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::Grounds;
use crate::toolkit::shots::{Fault, Shot};

/// The copy stays as it is when the agent takes the next shot under the same name.
pub fn keep(shot: &Path, grounds: &Grounds<'_>) -> Result<PathBuf, String> {
    let copy = || -> Result<PathBuf, String> {
        let real = shot
            .canonicalize()
            .map_err(|_| "there is no such file; take the shot first, or leave --shot out")?;
        (grounds.objection)(&real)
            .map_or(Ok(()), |why| Err(format!("{why}; copy it to ~/.v-code-shots/ and name that")))?;
        let whole = Shot::read(&real).and_then(|shot| shot.decode().map(|_| shot));
        let Shot { bytes, format, .. } = whole.as_ref().map_err(Fault::advice)?;
        let name = format!("proof-{}.{}", &blake3::hash(bytes).to_hex()[..16], format.extensions_str()[0]);
        let kept = grounds.shots_folder.join(name);
        // The agent can write there, and so could have put a link in the copy's place.
        _ = fs::remove_file(&kept);
        let create = || {
            crate::sys::files::private_folder(grounds.shots_folder).and_then(|()| fs::File::create_new(&kept))
        };
        create().and_then(|mut file| file.write_all(bytes)).map(|()| kept).map_err(|error| error.to_string())
    };
    copy().map_err(|why| format!("{} cannot be shown: {why}", shot.display()))
}
