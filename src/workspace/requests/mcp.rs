//! Listing, adding and removing MCP servers.

use std::thread;

use super::{Carried, invalid};
use crate::agents::mcp_client;
use crate::api::{McpInfo, McpListing, McpRequest, Refusal, RefusalKind, Reply};
use crate::config::mcp;
use crate::policy::{self, Claim, Place, Trust};
use crate::workspace::Workspace;
use crate::workspace::projects::resolve_folder;

impl Workspace {
    pub(super) fn mcp_request(&mut self, request: McpRequest) -> Result<Carried, Refusal> {
        let (McpRequest::List { folder, .. }
        | McpRequest::Add { folder, .. }
        | McpRequest::Remove { folder, .. }) = &request;
        let place = self.place_at(&resolve_folder(folder)?);
        Ok(Carried::after(None, move || carry_out(request, &place), |_, reply| reply))
    }
}

fn carry_out(request: McpRequest, place: &Place) -> Result<Reply, Refusal> {
    let (repository, personal) = (place.repository(), place.paths.mcp());
    let shared_file = || policy::check_inside(&repository.mcp(), &repository).map(|()| repository.mcp());
    match request {
        McpRequest::List { tools, .. } => return Ok(Reply::Mcp(listing(place, tools))),
        McpRequest::Add { shared, name, server, .. } => {
            let known = place.mcp_servers(&mut Vec::new());
            mcp::check_distinct(&name, known.iter().map(|(name, _)| name)).map_err(invalid)?;
            let file = if shared { shared_file().map_err(invalid)? } else { personal };
            let (claim, write) = (Claim::of_server(&name, &server), || mcp::add(&file, &name, &server));
            if shared { Trust::extend(&place.paths, &repository, &[claim], write) } else { write() }
                .map_err(invalid)?;
            let (mut added, file) = (listing(place, false), place.shortened(&file.to_string_lossy()));
            added.servers.retain(|each| each.name == name && each.file == file);
            return Ok(Reply::Mcp(added));
        }
        McpRequest::Remove { shared, name, .. } => {
            let was_there = (!shared && mcp::remove(&personal, &name).map_err(invalid)?)
                || shared_file().and_then(|file| mcp::remove(&file, &name)).map_err(invalid)?;
            if !was_there {
                let why = format!("there is no MCP server `{name}`; `vcode mcp list` shows them");
                return Err(RefusalKind::NotFound.because(why));
            }
        }
    }
    Ok(Reply::Done {})
}

pub(super) fn listing(place: &Place, with_tools: bool) -> McpListing {
    let mut problems = Vec::new();
    let listed = place.mcp_servers(&mut problems);
    let folder = place.folders.first().unwrap_or(&place.root);
    let servers = thread::scope(|scope| {
        let describe = |(name, each): &(String, policy::ListedServer)| {
            let tools = (with_tools && each.is_trusted).then(|| mcp_client::tool_names(&each.server, folder));
            McpInfo {
                name: name.clone(),
                command: each.server.command_line(),
                file: place.shortened(&each.file.to_string_lossy()),
                trusted: each.is_trusted,
                error: tools.clone().and_then(Result::err),
                tools: tools.and_then(Result::ok),
            }
        };
        let asking: Vec<_> = listed.iter().map(|each| scope.spawn(move || describe(each))).collect();
        asking.into_iter().filter_map(|thread| thread.join().ok()).collect()
    });
    McpListing { servers, problems: problems.iter().map(|problem| place.shortened(problem)).collect() }
}
