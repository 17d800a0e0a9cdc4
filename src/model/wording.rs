//! Checkpoints and rewinds in words, the same on the screen and on the command line.

use super::{Change, Checkpoint, CheckpointKind, FileChange, Obstacle, Rewind, text};

impl Checkpoint {
    pub fn moment(&self) -> String {
        let label = text::one_line(&self.label, 56);
        match self.kind {
            CheckpointKind::Turn => format!("before “{label}”"),
            CheckpointKind::Step => format!("  │ before {label}"),
            CheckpointKind::Rewind => label,
        }
    }

    pub fn note(&self) -> String {
        format!(
            "{}, {} ago",
            text::counted(self.files, "file"),
            text::duration(text::now().saturating_sub(self.at))
        )
    }
}

impl FileChange {
    pub fn verb(&self) -> &'static str {
        match self.change {
            _ if self.obstacle.is_some() => "leave",
            Change::Restore => "restore",
            Change::Delete => "delete",
            Change::Recreate => "bring back",
        }
    }

    pub fn note(&self) -> String {
        match (self.obstacle, self.added + self.removed) {
            (Some(Obstacle::ChangedSince), _) => "changed by someone else".into(),
            (Some(Obstacle::NotKept), _) => "not kept, so left alone".into(),
            (None, 0) => self.detail.clone(),
            (None, _) => format!("+{} −{}  {}", self.added, self.removed, self.detail).trim_end().into(),
        }
    }
}

impl Rewind {
    /// How many of its files have this obstacle, or none.
    pub fn count(&self, obstacle: Option<Obstacle>) -> usize {
        self.files.iter().filter(|file| file.obstacle == obstacle).count()
    }

    pub fn outcome(&self) -> String {
        let (done, left) = (self.count(None), self.files.len() - self.count(None));
        let left = if left == 0 { String::new() } else { format!(", and {left} left alone") };
        let undo = self.undo.map(|undo| format!(" Rewinding to {undo} undoes this.")).unwrap_or_default();
        format!("Rewound to checkpoint {}: {} put back{left}.{undo}", self.to, text::counted(done, "file"))
    }
}
