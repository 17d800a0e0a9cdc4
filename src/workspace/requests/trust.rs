//! Trusting a repository.

use std::path::Path;

use super::{Carried, invalid};
use crate::api::{Refusal, Reply, Trusted};
use crate::policy::Trust;
use crate::workspace::Workspace;
use crate::workspace::projects::resolve_folder;

impl Workspace {
    pub(super) fn trust(&mut self, folder: &Path, is_given: bool) -> Result<Carried, Refusal> {
        let place = self.place_at(&resolve_folder(folder)?);
        let change = move || {
            let repository = place.repository();
            let mut claims = Vec::new();
            if is_given {
                let survey = place.survey();
                claims = [survey.trusted, survey.untrusted].concat();
                Trust::extend(&place.paths, &repository, &claims, || Ok(()))?;
            } else {
                Trust::revoke(&place.paths, &repository)?;
            }
            Ok(Trusted {
                repository: repository.main,
                trusted: claims.into_iter().map(|claim| claim.words).collect(),
                problems: if is_given { place.settings_problems() } else { Vec::new() },
            })
        };
        Ok(Carried::after(None, change, |workspace, trusted: Result<_, String>| {
            workspace.judge_cards_again();
            trusted.map(Reply::Trusted).map_err(invalid)
        }))
    }
}
