//! One rule, `action_type(glob)`, and what it matches.

use std::fmt;
use std::path::Path;

use wildcard::Wildcard;

use super::path_glob::PathGlob;

pub const READ: &str = "read_file";
pub const CREATE: &str = "create_file";
pub const UPDATE: &str = "update_file";
pub const DELETE: &str = "delete_file";
pub const RUN: &str = "run_command";
pub const FETCH: &str = "fetch_url";
/// Any other tool of an agent's own. Its glob is for the tool's name.
pub const TOOL: &str = "use_tool";
pub const MCP: &str = "mcp__";
pub const FILE_TYPES: [&str; 4] = [READ, CREATE, UPDATE, DELETE];
const TYPES: [&str; 7] = [READ, CREATE, UPDATE, DELETE, RUN, FETCH, TOOL];
const WILDCARDS: [char; 3] = ['*', '?', '\\'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Allow,
    Deny,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub effect: Effect,
    types: String,
    glob: Option<String>,
    paths: Vec<PathGlob>,
    /// Its file and line.
    pub place: String,
}

/// `*` is any text, and `\` takes the next character as it is.
pub fn fits(glob: &str, text: &str) -> bool {
    if !glob.contains(WILDCARDS) {
        return glob == text;
    }
    Wildcard::new(glob.as_bytes()).map_or(glob == text, |glob| glob.is_match(text.as_bytes()))
}

pub fn literal(text: &str, special: &str) -> String {
    text.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// `mcp__server` stands for all of that server's tools. In their names `-` and `_` are alike, as they are to Codex.
pub fn covers_type(glob: &str, action_type: &str) -> bool {
    let dashed =
        |name: &str| name.split("__").map(|part| part.replace('_', "-")).collect::<Vec<_>>().join("__");
    let covers_tool = |glob: String, tool: String| {
        fits(&glob, &tool) || (glob.starts_with(MCP) && fits(&format!("{glob}__*"), &tool))
    };
    fits(glob, action_type)
        || (action_type.starts_with(MCP) && covers_tool(dashed(glob), dashed(action_type)))
}

pub fn check_type(glob: &str) -> Result<(), String> {
    if glob.starts_with(MCP) || TYPES.iter().any(|known| fits(glob, known)) || fits(glob, MCP) {
        return Ok(());
    }
    let advice = match for_claudes_tool(glob) {
        Some(ours) => format!("write {ours}"),
        None => format!("there are {} and mcp__server__tool", TYPES.join(", ")),
    };
    Err(format!("`{glob}` is not an action type; {advice}"))
}

fn for_claudes_tool(name: &str) -> Option<&'static str> {
    Some(match name {
        "Bash" => RUN,
        "Read" | "Grep" | "Glob" => READ,
        "Edit" | "MultiEdit" | "NotebookEdit" => UPDATE,
        "Write" => "create_file and update_file",
        "WebFetch" => FETCH,
        "WebSearch" => TOOL,
        _ => return None,
    })
}

impl Rule {
    /// A relative path in it starts from `root`. That and `home` have their links resolved.
    pub fn parse(effect: Effect, text: &str, root: &Path, home: &Path) -> Result<Self, String> {
        let (types, glob) = match text.trim().split_once('(') {
            None => (text.trim(), None),
            Some((types, rest)) => {
                let glob = rest.strip_suffix(')').ok_or_else(|| format!("`{text}` lacks its closing `)`"))?;
                (types.trim(), Some(glob.trim()).filter(|glob| *glob != "*"))
            }
        };
        check_type(types)?;
        let mut rule = Self {
            effect,
            types: types.into(),
            glob: glob.map(Into::into),
            paths: Vec::new(),
            place: String::new(),
        };
        match glob {
            Some("") => return Err(format!("`{text}` matches nothing; `{types}` alone matches everything")),
            Some(_) if types.starts_with(MCP) => return Err(format!("`{text}`: an MCP tool takes no glob")),
            Some(glob) if glob.starts_with('!') => {
                return Err(format!("`{text}`: a glob cannot start with `!`"));
            }
            _ if FILE_TYPES.iter().any(|each| rule.is_for(each)) => {
                rule.paths = PathGlob::readings(glob.unwrap_or("*"), effect, root, home)
                    .map_err(|why| format!("`{rule}`: {why}"))?;
            }
            _ => {}
        }
        Ok(rule)
    }

    pub fn found_at(self, place: String) -> Self {
        Self { place, ..self }
    }

    pub fn is_for(&self, action_type: &str) -> bool {
        covers_type(&self.types, action_type)
    }

    /// A rule that matches a folder matches all that is in it.
    pub fn matches_path(&self, path: &Path) -> bool {
        self.paths.iter().any(|glob| glob.covers(path))
    }

    pub fn paths(&self) -> &[PathGlob] {
        &self.paths
    }

    /// What every command that it matches has in it.
    pub fn literal_start(&self) -> &str {
        let start = self.glob.as_deref().and_then(|glob| glob.split(WILDCARDS).next());
        start.unwrap_or_default().trim_end_matches([' ', ':'])
    }

    pub fn matches_command(&self, text: &str) -> bool {
        self.matches_command_after("", text)
    }

    /// From any of its words on, since any of them may be the program.
    pub fn matches_command_within(&self, text: &str) -> bool {
        ["", "* ", "*/", "*="].iter().any(|lead| self.matches_command_after(lead, text))
    }

    /// `git push *` is also `git push` with no arguments, and so is Claude Code's `git push:*`.
    fn matches_command_after(&self, lead: &str, text: &str) -> bool {
        let Some(glob) = self.glob.as_deref() else { return true };
        let fits = |glob: &str, end: &str| fits(&format!("{lead}{glob}{end}"), text);
        let head = glob.strip_suffix(" *").or(glob.strip_suffix(":*"));
        text.contains(self.literal_start())
            && (fits(glob, "") || head.is_some_and(|head| fits(head, "") || fits(head, " *")))
    }

    pub fn matches_text(&self, text: &str) -> bool {
        self.glob.as_ref().is_none_or(|glob| fits(glob, text))
    }

    /// Host and path are matched apart, so that a `*` in the one cannot reach into the other.
    pub fn matches_url(&self, url: &str) -> bool {
        let Some(glob) = &self.glob else { return true };
        let (wanted, given) = (Address::of(glob.strip_prefix("domain:").unwrap_or(glob)), Address::of(url));
        let is_deny = self.effect == Effect::Deny;
        // Parsers disagree on where an oddly spelled address leads.
        if !given.is_plain() {
            return is_deny;
        }
        let bare_host = given.host.split(':').next().unwrap_or_default().trim_end_matches('.');
        let path = format!("/{}", given.path.trim_start_matches('/'));
        let page = path.split(['?', '#']).next().unwrap_or_default();
        (is_deny || wanted.scheme.is_empty() || fits(wanted.scheme, given.scheme))
            && (fits(&wanted.host, &given.host) || (is_deny && fits(&wanted.host, bare_host)))
            && (wanted.path.is_empty()
                || fits(wanted.path, &path)
                || (is_deny
                    && fits(&format!("{}/*", wanted.path.trim_end_matches('/')), &format!("{page}/"))))
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.glob {
            Some(glob) => write!(f, "{}({glob})", self.types),
            None => f.write_str(&self.types),
        }
    }
}

pub struct Address<'a> {
    pub scheme: &'a str,
    /// With its port.
    pub host: String,
    path: &'a str,
}

impl<'a> Address<'a> {
    pub fn of(url: &'a str) -> Self {
        let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
        let (host, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        Self { scheme, host: host.to_ascii_lowercase(), path }
    }

    pub fn is_plain(&self) -> bool {
        matches!(self.scheme, "http" | "https")
            && !self.host.is_empty()
            && self.host.chars().all(|c| c.is_ascii_alphanumeric() || ".-:[]".contains(c))
            && !self.path.to_ascii_lowercase().replace("%2e", ".").contains("/..")
    }
}
