//! The clipboard of the client's display. The server cannot reach it, since its own display goes stale.
//! A forwarded display can be slow, so these are for a thread of their own.

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};

use anyhow::Context;
use arboard::Clipboard;

use crate::model::random_hex;

/// Under X11 what is copied lasts only as long as its owner.
static OWNER: Mutex<Option<Clipboard>> = Mutex::new(None);

fn with<T>(act: impl FnOnce(&mut Clipboard) -> Result<T, arboard::Error>) -> Result<T, arboard::Error> {
    let mut owner = OWNER.lock().unwrap_or_else(PoisonError::into_inner);
    let clipboard = owner.take().map_or_else(Clipboard::new, Ok)?;
    act(owner.insert(clipboard))
}

/// Does nothing where there is neither a display nor a tmux: the server has sent OSC 52 as well.
pub(super) fn set(text: &str) {
    _ = with(|clipboard| clipboard.set_text(text));
    // A stock tmux ignores OSC 52 from the programs in it, but will send its own.
    if std::env::var_os("TMUX").is_some()
        && let Ok(mut tmux) = Command::new("tmux")
            .args(["load-buffer", "-w", "-"])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
    {
        _ = tmux.stdin.take().map(|mut input| input.write_all(text.as_bytes()));
        _ = tmux.wait();
    }
}

/// What to paste: a mention of the clipboard's image, once saved in `folder`, or else its text.
pub(super) fn get(folder: &Path) -> anyhow::Result<String> {
    let Ok(image) = with(Clipboard::get_image) else {
        let none = "Nothing to paste from this machine's clipboard. Over SSH, paste text with your terminal, and name an image with @";
        return with(Clipboard::get_text).ok().context(none);
    };
    let path = folder.join(format!("{}.png", random_hex::<4>()));
    let (width, height) = (image.width.try_into()?, image.height.try_into()?);
    crate::sys::files::private_folder(folder)?;
    image::save_buffer(&path, &image.bytes, width, height, image::ColorType::Rgba8)
        .context("cannot save the image")?;
    Ok(format!("@\"{}\" ", path.display()))
}
