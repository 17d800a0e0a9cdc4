//! All that the user's and the repository's files have to say to an agent, read before each of its turns.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;

use super::trust::{Claim, Trust};
use super::{Gate, Place, memory};
use crate::config::mcp;
use crate::model::McpServers;

#[derive(Debug, Default)]
pub struct Survey {
    pub memory: String,
    pub mcp_servers: McpServers,
    /// The vendors' project files, if all of them are trusted.
    pub vendors_files: Vec<Claim>,
    pub trusted: Vec<Claim>,
    pub untrusted: Vec<Claim>,
    pub problems: Vec<String>,
    pub folders: Vec<PathBuf>,
    /// Of the tab's own folder. A process stays in the old one when that is deleted or replaced.
    pub inode: Option<u64>,
}

pub struct ListedServer {
    pub server: crate::model::McpServer,
    pub file: PathBuf,
    pub is_trusted: bool,
}

impl Survey {
    /// Changes when an agent that runs would have to be started again.
    pub fn launch_print(&self) -> String {
        let launch = (&self.mcp_servers, &self.vendors_files, &self.folders, self.inode);
        blake3::hash(&serde_json::to_vec(&launch).unwrap_or_default()).to_string()
    }

    pub fn memory_print(&self) -> String {
        blake3::hash(self.memory.as_bytes()).to_string()
    }
}

impl Place {
    pub fn survey(&self) -> Survey {
        let (gate, repository, trust) = (Gate::at(self), self.repository(), Trust::load(&self.paths));
        let mut problems = gate.book.all_problems();
        let memory = memory::recall(self, &gate, &mut problems);
        let (mut claims, mut mcp_servers) = (gate.book.claims, McpServers::new());
        for (name, listed) in self.mcp_servers(&mut problems) {
            claims.extend((listed.file != self.paths.mcp()).then(|| Claim::of_server(&name, &listed.server)));
            mcp_servers.extend(listed.is_trusted.then_some((name, listed.server)));
        }
        let mut vendors_files = self.vendors_files();
        claims.extend(vendors_files.iter().cloned());
        if !vendors_files.iter().all(|claim| trust.covers(&repository, claim)) {
            vendors_files.clear();
        }
        let mut seen = std::collections::HashSet::new();
        claims.retain(|claim| seen.insert(claim.words.clone()));
        let (trusted, untrusted) = claims.into_iter().partition(|claim| trust.covers(&repository, claim));
        Survey {
            memory,
            mcp_servers,
            vendors_files,
            trusted,
            untrusted,
            problems,
            folders: self.folders.clone(),
            inode: self.folders.first().and_then(|own| Some(own.metadata().ok()?.ino())),
        }
    }

    /// What is wrong in the files of rules, hooks and servers.
    pub fn settings_problems(&self) -> Vec<String> {
        let mut problems = self.rulebook().all_problems();
        self.mcp_servers(&mut problems);
        problems.iter().map(|problem| self.shortened(problem)).collect()
    }

    /// The user's own, then the repository's, which take their place once they are trusted.
    pub fn mcp_servers(&self, problems: &mut Vec<String>) -> Vec<(String, ListedServer)> {
        let (repository, trust, personal) = (self.repository(), Trust::load(&self.paths), self.paths.mcp());
        let mut listed = BTreeMap::new();
        let shared = repository.shared(".vcode/mcp.json").into_iter().filter(|file| *file != personal);
        for (file, is_shared) in
            [(personal.clone(), false)].into_iter().chain(shared.map(|file| (file, true)))
        {
            for (name, server) in mcp::read(&file, problems) {
                if let Err(why) = mcp::check_distinct(&name, listed.keys().map(|(name, _)| name)) {
                    problems.push(format!("{}: {why}", file.display()));
                    continue;
                }
                let is_trusted = !is_shared || trust.covers(&repository, &Claim::of_server(&name, &server));
                listed.insert((name, is_shared), ListedServer { server, file: file.clone(), is_trusted });
            }
        }
        listed.into_iter().map(|((name, _), server)| (name, server)).collect()
    }

    /// Vendors look in the tab's folder and in each above it, up to the root.
    fn vendors_files(&self) -> Vec<Claim> {
        let start =
            self.folders.first().filter(|folder| folder.starts_with(&self.root)).unwrap_or(&self.root);
        let folders = start.ancestors().take_while(|folder| folder.starts_with(&self.root));
        let paths =
            folders.flat_map(|folder| self.vendors_files.concat().into_iter().map(|name| folder.join(name)));
        paths.filter_map(|path| Claim::of_vendors_file(&self.root, &path)).collect()
    }
}
