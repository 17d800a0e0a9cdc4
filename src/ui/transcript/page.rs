//! What a transcript is laid out from.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use ratatui::layout::Size;

use crate::config::Theme;
use crate::model::{Item, Job, ToolCall, ToolState, Transcript};
use crate::toolkit::jobs;
use crate::ui::Look;
use crate::ui::highlight::Highlighter;
use crate::ui::pictures::{Album, Gallery};
use crate::workspace::Conversation;

/// A transcript, and all that decides how it looks.
#[derive(Clone, Copy)]
pub struct Page<'a> {
    pub transcript: &'a Transcript,
    pub agent: &'a str,
    pub jobs: &'a [Job],
    pub size: Size,
    pub theme: &'a Theme,
    pub opener: &'a str,
    pub highlighter: Option<&'a Highlighter>,
    pub gallery: Option<&'a Gallery>,
}

impl<'a> Page<'a> {
    pub fn of(conversation: &'a Conversation, size: Size, look: &'a Look) -> Self {
        let (transcript, agent) = (conversation.transcript(), conversation.agent_label());
        Self {
            transcript,
            agent,
            jobs: conversation.jobs(),
            size,
            theme: &look.theme,
            opener: &look.opener,
            highlighter: Some(&look.highlighter),
            gallery: Some(&look.gallery),
        }
    }

    /// The oldest item that can be laid out, which takes knowing the one before it.
    pub(super) fn floor(self) -> usize {
        self.transcript.first() + usize::from(self.transcript.first() > 0)
    }

    /// Whether an item is a command that has returned with no exit status, and is a job now.
    pub(super) fn runs_on(self, item: &Item) -> bool {
        matches!(item, Item::Tool { call, state: ToolState::Cut | ToolState::Background, .. }
            if call.name == ToolCall::RUN && self.jobs.iter().any(|job| jobs::is_from(job, &call.subject)))
    }

    pub(super) fn album(self, item: usize) -> Option<Album<'a>> {
        let identity = (std::ptr::from_ref(self.transcript), self.transcript.generation(), item);
        Some(self.gallery?.album(BuildHasherDefault::<DefaultHasher>::new().hash_one(identity)))
    }
}
