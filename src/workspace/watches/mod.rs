//! Watches.

use super::requests::Carried;
use super::{Caller, Workspace};
use crate::api::Refusal;
use crate::api::watch::WatchRequest;
use crate::model::TabId;
use crate::store::Store;

pub(super) struct Watches;

impl Watches {
    pub fn load(_store: &Store) -> anyhow::Result<Self> {
        Ok(Self)
    }
}

impl Workspace {
    pub(super) fn resume_watches(&mut self) {}

    pub(super) fn close_watches_of(&mut self, _tab: TabId) {}

    pub(super) fn watch_request(
        &mut self,
        _caller: Caller,
        _request: WatchRequest,
    ) -> Result<Carried, Refusal> {
        Ok(Carried::DONE)
    }
}
