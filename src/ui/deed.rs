//! What a choice in a list, or the answer to a question, is to bring about.

use super::card::Holder;
use super::projects;
use crate::api::{Hit, NewTab, ProjectRequest, Request, TabName, TabRequest};
use crate::config::{Command, Setting};
use crate::model::{ProjectId, TabId};

#[derive(Clone)]
pub enum Purpose {
    Rename(TabId),
    Set(&'static str),
    Deny {
        holder: Holder,
        card: u64,
    },
    Answer {
        holder: Holder,
        card: u64,
    },
    Reply(TabName),
    NameProject(ProjectId),
    /// A folder for this project, or else for a new one.
    Folder(Option<ProjectId>),
}

/// What the user has chosen.
#[derive(Clone)]
pub enum Deed {
    Nothing,
    Run(Command),
    /// Makes a request whose answer is shown when it comes.
    Inquire(Request),
    Request(TabRequest),
    Open(NewTab),
    Answer {
        holder: Holder,
        card: u64,
        words: String,
    },
    Deny {
        holder: Holder,
        card: u64,
        words: String,
    },
    Copy(String),
    /// Offers the values of this setting.
    Setting(&'static Setting),
    Set {
        name: &'static str,
        value: String,
    },
    ShowTab(TabId),
    /// Shows a tab of any box.
    Visit(TabName),
    Jump(Hit),
    Reply {
        tab: TabName,
        words: String,
    },
    Ask {
        title: &'static str,
        start: String,
        purpose: Purpose,
    },
    Confirm {
        title: &'static str,
        text: String,
        deed: Box<Deed>,
    },
    ShowProject(ProjectId),
    /// Offers what can be changed in this project.
    Project(ProjectId),
    AddFolder {
        project: Option<ProjectId>,
        typed: String,
    },
    ChangeProject(ProjectRequest),
}

impl Purpose {
    pub fn deed(&self, answer: &str) -> Deed {
        let words = answer.to_owned();
        match *self {
            Self::Rename(tab) => Deed::Request(TabRequest::Rename { tab: tab.into(), title: words }),
            Self::Set(name) => Deed::Set { name, value: words },
            Self::Answer { holder, card } => Deed::Answer { holder, card, words },
            Self::Deny { holder, card } => Deed::Deny { holder, card, words },
            Self::Reply(ref tab) => Deed::Reply { tab: tab.clone(), words },
            Self::NameProject(project) => {
                Deed::ChangeProject(projects::edit(project, Some(words), None, None))
            }
            Self::Folder(project) => Deed::AddFolder { project, typed: words },
        }
    }
}
