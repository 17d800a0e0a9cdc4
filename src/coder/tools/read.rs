//! `read_file`.

use std::fmt::Write;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read as _};
use std::path::Path;

use serde::Deserialize;

use super::edit::Stamp;
use super::{Call, Output, RESULT_BYTES, aside, explained};
use crate::coder::pictures;
use crate::model::Action;

const USUAL_LINES: usize = 2_000;
const LONGEST_LINE: u64 = 2_000;
const LARGEST_IMAGE: u64 = 32 << 20;

#[derive(Deserialize)]
pub struct Read {
    #[serde(alias = "file_path")]
    path: String,
    offset: Option<usize>,
    limit: Option<usize>,
}

impl Call<'_> {
    pub(super) async fn read(&self, Read { path, offset, limit }: Read) -> Result<Output, String> {
        let path = self.path(&path);
        self.pass_gate(Action::ReadFile { path: path.clone() }).await?;
        let metadata = fs::metadata(&path).map_err(|error| explained(&path, &error))?;
        if !metadata.is_file() {
            return Err(format!(
                "{} is not a plain file. list_files shows what a folder holds.",
                path.display()
            ));
        }
        self.known_files.note(&path, Stamp::of(&path));
        let (first, count) = (offset.unwrap_or(1).max(1), limit.unwrap_or(USUAL_LINES).max(1));
        aside(move || contents(&path, metadata.len(), first, count).map_err(|error| explained(&path, &error)))
            .await
    }
}

fn contents(path: &Path, size: u64, first: usize, count: usize) -> io::Result<Output> {
    let mut file = BufReader::new(File::open(path)?);
    let start = file.fill_buf()?;
    match pictures::format_of(start) {
        Some(_) if size > LARGEST_IMAGE => {
            Err(io::Error::other("the image is too large to be shown; scale a copy down"))
        }
        Some(_) => {
            let images = vec![pictures::from_bytes(&fs::read(path)?).map_err(io::Error::other)?];
            Ok(Output { images, ..String::from("It is an image, which follows.").into() })
        }
        _ if start.contains(&0) => Err(io::Error::other(format!(
            "it is {size} bytes, and not text; a command such as `file` or `xxd` can look at it"
        ))),
        _ => numbered(file, first, count).map(Into::into),
    }
}

/// Holds no more of a huge file than it shows.
fn numbered(mut file: impl BufRead, first: usize, count: usize) -> io::Result<String> {
    let (mut page, mut number) = (String::new(), 1);
    while number < first && file.skip_until(b'\n')? > 0 {
        number += 1;
    }
    while !file.fill_buf()?.is_empty() {
        if number - first >= count || page.len() >= RESULT_BYTES {
            return Ok(page + &format!("[The file goes on. Read on with offset {number}.]"));
        }
        let mut line = Vec::new();
        file.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line)?;
        let cut = if !line.ends_with(b"\n") && file.skip_until(b'\n')? > 1 { " [cut]" } else { "" };
        _ = writeln!(
            page,
            "{number}\t{}{cut}",
            String::from_utf8_lossy(&line).trim_end_matches(['\r', '\n'])
        );
        number += 1;
    }
    Ok(if page.is_empty() { format!("[The file has {} lines.]", number - 1) } else { page })
}
