//! Giving the user a way in to a preview or a file.

use std::path::Path;
use std::time::{Duration, SystemTime};

use crate::api::preview::{LINK_PREFIX, Link, PreviewReply};
use crate::api::{Refusal, RefusalKind, Reply};
use crate::toolkit::preview::{Shot, Site};
use crate::workspace::requests::{Carried, invalid};
use crate::workspace::signals::signal_after;
use crate::workspace::{Caller, Signal, Workspace};

const FILE_LIFE: Duration = Duration::from_secs(60 * 60);
/// Each holds a descriptor. The oldest makes way.
const MOST_FILES: usize = 16;

impl Workspace {
    pub(super) fn open_preview(&mut self, caller: Caller, target: &str) -> Result<Carried, Refusal> {
        if matches!(caller, Caller::Agent(_)) {
            return Err(RefusalKind::Forbidden
                .because("only the user opens a preview; run `v-code preview PORT` and show them its link"));
        }
        let (path, folder) = (self.host.paths.expand(Path::new(target)), self.host.paths.shots());
        if path.is_absolute() {
            return Ok(Carried::after(
                None,
                move || Shot::open(&path, &folder),
                |workspace, shot| workspace.open_shot(shot.map_err(|error| invalid(format!("{error:#}")))?),
            ));
        }
        let link = match (target.parse(), target.parse::<Link>()) {
            (Ok(port), _) => Link::new(port, &self.previews.find(port)?.path),
            (_, Ok(link)) => self.previews.find(link.port).map(|_| link)?,
            _ => {
                return Err(invalid(format!(
                    "name a port up to 65535, a link that begins {LINK_PREFIX}PORT, or a file in {}",
                    folder.display()
                )));
            }
        };
        self.check_port(link.port)?;
        self.ticket(&link.port.to_string(), link.path).map(Carried::Done)
    }

    fn open_shot(&mut self, shot: Shot) -> Result<Reply, Refusal> {
        self.preview_door()?;
        let file_name = shot.name.clone();
        let site = Site::file(shot);
        let (name, page) = (site.name.clone(), Link::new(0, &(site.root() + &file_name)).path);
        let previews = &mut self.previews;
        previews.admission.open(site);
        previews.files.push_back(name.clone());
        let surplus = previews.files.len().saturating_sub(MOST_FILES);
        previews.files.drain(..surplus).for_each(|oldest| previews.admission.close(&oldest));
        let ticket = self.ticket(&name, page);
        let close = Signal::then(move |workspace| workspace.previews.close_site(&name));
        signal_after(&self.host.signals, FILE_LIFE, close);
        ticket
    }

    fn ticket(&mut self, site: &str, page: String) -> Result<Reply, Refusal> {
        let path = self.previews.admission.issue(site, page, SystemTime::now());
        let path = path.ok_or_else(|| RefusalKind::NotFound.because("that preview has been closed"))?;
        let box_name = self.host.box_name.clone();
        Ok(Reply::Preview(PreviewReply::Ticket(self.preview_door()?.ticket(site, &path, &box_name))))
    }
}
