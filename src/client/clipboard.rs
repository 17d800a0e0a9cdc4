//! The clipboard of the client's display. The server cannot do this, since its own display goes stale.

use std::sync::Mutex;

use arboard::Clipboard;

/// Under X11 what is copied lasts only as long as its owner.
static OWNER: Mutex<Option<Clipboard>> = Mutex::new(None);

/// Does nothing where there is no display. A forwarded one can be slow, so this does not wait.
pub(super) fn set(text: String) {
    std::thread::spawn(move || {
        let mut owner = OWNER.lock().ok()?;
        *owner = owner.take().or_else(|| Clipboard::new().ok());
        owner.as_mut()?.set_text(text).ok()
    });
}
