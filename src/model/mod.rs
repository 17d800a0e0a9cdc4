//! Plain data and pure rules. Nothing here does I/O or knows another module.

mod action;
mod arrangement;
mod event;
mod id;
mod layout;
mod mcp;
mod mode;
mod name;
mod notice;
mod offers;
mod plan;
mod project;
mod rewind;
pub mod slash;
mod status;
pub mod text;
mod transcript;
mod wording;

pub use action::{Action, CardKind, Detail, Query, QueryOption, Question, Reach, Replacement};
pub use arrangement::{Arrangement, Strips};
pub use event::{Event, Level, Sender, ToolCall, ToolState, Voice};
pub use id::{ProjectId, TabId, random_hex};
pub use layout::{Axis, Direction, Divider, Layout};
pub use mcp::{McpServer, McpServers};
pub use mode::Mode;
pub use name::TabName;
pub use notice::{Notice, NoticeKind};
pub use offers::{CommandOffer, Meter, ModelOffer, Offers};
pub use plan::{LONGEST_STEP, MOST_STEPS, Plan, Step, StepState};
pub use project::Project;
pub use rewind::{Change, Checkpoint, CheckpointKind, FileChange, FileDiff, Obstacle, Rewind, Span};
pub use status::{Face, Outcome, Status, Usage};
pub use transcript::{Item, TOOL_OUTPUT_BYTES, Transcript};
