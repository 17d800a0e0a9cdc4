//! `mcp.json`, in the form that other tools use too.

use std::path::Path;

use jsonc_parser::cst::CstInputValue;

use super::jsonc::{self, Node};
use crate::model::{McpServer, McpServers};

const SERVERS: &str = "mcpServers";

pub fn read(path: &Path, problems: &mut Vec<String>) -> McpServers {
    let mut servers = McpServers::new();
    let read = jsonc::read(path, |top| {
        for (name, field) in top.fields()?.filter(|(name, _)| *name != "$schema") {
            if name != SERVERS {
                problems
                    .push(field.problem(format!("`{name}` is not known; servers go under \"{SERVERS}\"")));
                continue;
            }
            for (name, entry) in field.fields()? {
                let distinct = check_distinct(name, servers.keys()).map_err(|why| entry.problem(why));
                match distinct.and_then(|()| server(name, entry)) {
                    Ok(server) => _ = servers.insert(name.into(), server),
                    Err(problem) => problems.push(problem),
                }
            }
        }
        Ok(())
    });
    problems.extend(read.err());
    servers
}

fn server(name: &str, entry: Node<'_>) -> Result<McpServer, String> {
    check_name(name).map_err(|why| entry.problem(why))?;
    if entry.fields()?.any(|(field, _)| field == "url") {
        return Err(
            entry.problem(format!("`{name}` has a url, and only servers with a command are supported"))
        );
    }
    entry.decode()
}

/// A tool is called `mcp__server__tool`, which must come apart again.
fn check_name(name: &str) -> Result<(), String> {
    let is_plain =
        |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    (name.len() <= 40 && name.split('_').all(is_plain)).then_some(()).ok_or_else(|| {
        format!("`{name}` cannot name a server; use up to 40 letters, digits, `-` and single `_`")
    })
}

/// Codex spells `-` as `_`, and so do rules.
pub fn check_distinct<'a>(name: &str, mut others: impl Iterator<Item = &'a String>) -> Result<(), String> {
    let twin = others.find(|other| *other != name && other.replace('-', "_") == name.replace('-', "_"));
    twin.map_or(Ok(()), |twin| Err(format!("`{name}` and `{twin}` are one name to agents; rename one")))
}

/// Fails if the file has another server of that name.
pub fn add(path: &Path, name: &str, server: &McpServer) -> Result<(), String> {
    check_name(name)?;
    let text = |text: &String| CstInputValue::from(text.as_str());
    let mut fields = vec![
        ("command".into(), text(&server.command)),
        ("args".into(), CstInputValue::Array(server.args.iter().map(text).collect())),
    ];
    let env: Vec<_> = server.env.iter().map(|(name, value)| (name.clone(), text(value))).collect();
    fields.extend((!env.is_empty()).then(|| ("env".into(), CstInputValue::Object(env))));
    let mut is_taken = false;
    jsonc::edit(path, 0o600, |top| {
        let servers = top.object_value_or_create(SERVERS)?;
        match servers.get(name) {
            Some(_) => is_taken = read(path, &mut Vec::new()).get(name) != Some(server),
            None => _ = servers.append(name, CstInputValue::Object(fields)),
        }
        (!is_taken).then_some(())
    })
    .map_err(|why| match is_taken {
        true => {
            format!("{} has another server `{name}`; `vcode mcp remove {name}` makes room", path.display())
        }
        false => why,
    })
}

/// Says whether the file had it.
pub fn remove(path: &Path, name: &str) -> Result<bool, String> {
    let mut is_there = false;
    jsonc::read(path, |top| {
        let mut lists =
            top.fields()?.filter_map(|(field, list)| list.fields().ok().filter(|_| field == SERVERS));
        is_there = lists.any(|mut servers| servers.any(|(each, _)| each == name));
        Ok(())
    })?;
    if is_there {
        jsonc::edit(path, 0o600, |top| top.object_value(SERVERS)?.get(name).map(|entry| entry.remove()))?;
    }
    Ok(is_there)
}
