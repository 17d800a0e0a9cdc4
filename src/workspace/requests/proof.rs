//! Making a proof for the tab that asks, of files that its agent may read.

use std::path::Path;

use super::{Carried, invalid};
use crate::api::{ProofRequest, Refusal, Reply};
use crate::config::Repository;
use crate::model::Mode;
use crate::policy::Gate;
use crate::toolkit::checkout::checkout_of;
use crate::toolkit::proof::{self, Grounds, Offer};
use crate::workspace::projects::resolve_folder;
use crate::workspace::{Caller, Workspace};

impl Workspace {
    pub(super) fn prove(&mut self, caller: Caller, request: ProofRequest) -> Result<Carried, Refusal> {
        let ProofRequest::Make { folder, base, shots, checks } = request;
        let id =
            caller.tab().ok_or_else(|| invalid("a proof belongs to an agent's tab; run this inside one"))?;
        let (tab, conversation) = self.agent_tab(&id.into())?;
        let (site, runs, folder) = (self.site(tab), conversation.runs().to_vec(), resolve_folder(&folder)?);
        let is_free = tab.mode() == Mode::Full;
        let make = move || {
            let place = &site.place;
            let (gate, shots_folder) = (Gate::at(place), place.paths.shots());
            let main = checkout_of(&folder).map(Repository::at);
            let mut open = [place.folders.clone(), vec![shots_folder.clone(), std::env::temp_dir()]].concat();
            // The project's worktrees count too, wherever they are.
            open.extend(main.filter(|each| place.folders.contains(&each.main)).map(|each| each.root));
            let open: Vec<_> = open.iter().filter_map(|each| each.canonicalize().ok()).collect();
            let is_open = |path: &Path| is_free || open.iter().any(|each| path.starts_with(each));
            if !is_open(&folder) {
                return Err(format!(
                    "{} is outside this tab's project; run this where the work is",
                    folder.display()
                ));
            }
            let objection = |path: &Path| {
                gate.forbids_reading(path)
                    .or((!is_open(path)).then(|| "it is outside this tab's project".into()))
            };
            let grounds = Grounds {
                folder: &folder,
                runs: &runs,
                shots_folder: &shots_folder,
                objection: &objection,
                gone_by: &|path| site.timeline().gone_by(path).ok().flatten(),
            };
            proof::make(&Offer { base, shots, checks }, &grounds)
        };
        Ok(Carried::after(None, make, move |workspace, proof| {
            let (proof, basis) = proof.map_err(invalid)?;
            workspace.converse(id, |conversation| conversation.prove(proof.clone(), basis));
            Ok(Reply::Proof(proof.into()))
        }))
    }
}
