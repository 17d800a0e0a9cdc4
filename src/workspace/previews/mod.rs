//! Previews.

use super::requests::Carried;
use super::{Caller, Workspace};
use crate::api::Refusal;
use crate::api::preview::PreviewRequest;
use crate::model::TabId;
use crate::store::Store;

pub(super) struct Previews;

impl Previews {
    pub fn load(_store: &Store) -> anyhow::Result<Self> {
        Ok(Self)
    }
}

impl Workspace {
    pub(super) fn resume_previews(&mut self) {}

    pub(super) fn close_previews_of(&mut self, _tab: TabId) {}

    pub(super) fn preview_request(
        &mut self,
        _caller: Caller,
        _request: PreviewRequest,
    ) -> Result<Carried, Refusal> {
        Ok(Carried::DONE)
    }
}
