//! The files that a message names with `@`, which go to the agent along with it.

use std::cell::LazyCell;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::agents::Image;
use crate::policy::{Gate, Place};

const MOST_LINES: usize = 400;
/// What 400 lines may come to, since a minified file can be one line.
const MOST_BYTES: u64 = 256 * 1024;
const LARGEST_IMAGE: u64 = 10 << 20;
const MOST_MENTIONS: usize = 50;

fn media_type(path: &Path) -> Option<&'static str> {
    match path.extension()?.to_str()?.to_lowercase().as_str() {
        "png" => Some("image/png"),
        "jpg" | "jpeg" => Some("image/jpeg"),
        "gif" => Some("image/gif"),
        "webp" => Some("image/webp"),
        _ => None,
    }
}

/// Each `@path` or `@"path with spaces"` that starts a word.
fn names(text: &str) -> impl Iterator<Item = &str> {
    let starts = text
        .match_indices('@')
        .filter(|(at, _)| text[..*at].chars().next_back().is_none_or(|c| c.is_whitespace() || c == '('));
    starts.filter_map(|(at, _)| match text[at + 1..].strip_prefix('"') {
        Some(quoted) => quoted.split(['"', '\n']).next(),
        None => text[at + 1..].split(char::is_whitespace).next(),
    })
}

/// The files that `text` mentions. A mention of something that is no file is just a word.
pub(super) fn find(text: &str, folder: &Path, place: &Place) -> Result<Vec<PathBuf>, String> {
    let gate = LazyCell::new(|| Gate::at(place));
    let mut found = Vec::new();
    for name in names(text).take(10 * MOST_MENTIONS) {
        let locate = |name: &str| {
            name.strip_prefix("~/")
                .map_or_else(|| folder.join(name), |rest| place.paths.user_home().join(rest))
        };
        // Some agents take `@file#L10` for a mention, and would read it past the gate.
        let without_lines = name.split('#').next().unwrap_or(name);
        let spellings =
            [name, name.trim_end_matches(['.', ',', ':', ';', '!', '?', ')']), without_lines].map(locate);
        let file = spellings
            .into_iter()
            .find_map(|path| Some((fs::metadata(&path).ok().filter(fs::Metadata::is_file)?.len(), path)));
        match file {
            Some((size, path)) if size > LARGEST_IMAGE && media_type(&path).is_some() => {
                return Err(format!(
                    "{name} is {:.1} MB, and an image can be at most 10 MB; scale it down",
                    size as f64 / f64::from(1 << 20)
                ));
            }
            Some((_, path)) if let Some(why) = gate.forbids_reading(&path) => {
                return Err(place.shortened(&format!("{name} cannot be attached: {why}")));
            }
            Some((_, path)) if !found.contains(&path) => found.push(path),
            _ => {}
        }
    }
    if found.len() > MOST_MENTIONS {
        return Err(format!("a message can attach at most {MOST_MENTIONS} files; name their folder instead"));
    }
    Ok(found)
}

/// The text files, each ready to follow the message, and the images.
pub(super) fn load(mentions: Vec<PathBuf>) -> (Vec<String>, Vec<Image>) {
    let (mut files, mut images) = (Vec::new(), Vec::new());
    for path in mentions {
        match (media_type(&path), head(&path, media_type(&path).map_or(MOST_BYTES, |_| LARGEST_IMAGE))) {
            (Some(media_type), Ok(bytes)) => {
                images.push(Image { path, media_type: media_type.into(), base64: STANDARD.encode(bytes) })
            }
            (None, Ok(bytes)) => files.push(inline(&path, &bytes)),
            (_, Err(error)) => files.push(format!("[{} could not be attached: {error}]", path.display())),
        }
    }
    (files, images)
}

fn head(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(most).read_to_end(&mut bytes).map(|_| bytes)
}

fn inline(path: &Path, bytes: &[u8]) -> String {
    if bytes.contains(&0) {
        return format!("[{} is not text, so it is not attached]", path.display());
    }
    let text = String::from_utf8_lossy(bytes);
    let shown: String = text.split_inclusive('\n').take(MOST_LINES).collect();
    let is_cut = shown.len() < text.len() || bytes.len() as u64 == MOST_BYTES;
    let rest = if is_cut { "\n[The file goes on; read it for the rest.]" } else { "" };
    format!("<file path={:?}>\n{}\n</file>{rest}", path.display().to_string(), shown.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_mentions_of_files_attach_and_long_ones_are_cut() {
        let folder = tempfile::tempdir().unwrap();
        let (long, spaced) = (folder.path().join("long.txt"), folder.path().join("a b.png"));
        fs::write(&long, (1..=500).map(|line| format!("line {line}\n")).collect::<String>()).unwrap();
        fs::write(&spaced, "png").unwrap();

        let text = "see @long.txt, (@\"a b.png\") and @nobody at me@long.txt";
        let (files, images) = load(find(text, folder.path(), &Place::sample(folder.path())).unwrap());
        assert!(matches!(&files[..], [file] if file.contains("line 400\n</file>\n[The file goes on")));
        assert_eq!(images, [Image { path: spaced, media_type: "image/png".into(), base64: "cG5n".into() }]);
    }

    #[test]
    fn an_image_past_the_limit_is_refused_by_name() {
        let folder = tempfile::tempdir().unwrap();
        File::create(folder.path().join("big.jpg")).unwrap().set_len(11 << 20).unwrap();
        assert!(
            find("@big.jpg", folder.path(), &Place::sample(folder.path()))
                .unwrap_err()
                .starts_with("big.jpg is 11.0 MB")
        );
    }
}
