//! What can be told of a vendor's project file without knowing its format.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde_json::Value;

use crate::config::jsonc;
use crate::model::{McpServer, text};
use crate::sys::files;

const MOST_NAMED: usize = 10;

fn is_json(path: &Path) -> bool {
    path.extension().is_some_and(|kind| kind == "json" || kind == "jsonc")
}

/// The bytes that trust is given to. They leave out the `$schema` that opencode puts first in its settings.
pub fn substance_of(path: &Path, length: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    _ = File::open(path).and_then(|file| file.take(length).read_to_end(&mut bytes));
    let fields = str::from_utf8(&bytes).ok().filter(|_| is_json(path)).and_then(|json| after(json, "{"));
    match fields {
        Some(fields) => format!("{{{}", after_schema(fields).unwrap_or(fields)).into(),
        None => bytes,
    }
}

fn after_schema(fields: &str) -> Option<&str> {
    let address = ["\"$schema\"", ":", "\""].into_iter().try_fold(fields, after)?;
    let rest =
        after(address.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || ":/._-".contains(c)), "\"")?;
    Some(after(rest, ",").unwrap_or(rest))
}

fn after<'a>(json: &'a str, token: &str) -> Option<&'a str> {
    json.trim_ascii_start().strip_prefix(token).map(str::trim_ascii_start)
}

/// The command lines of its hooks and servers.
pub fn commands_in(path: &Path) -> Vec<String> {
    let mut settings = Value::Null;
    if is_json(path) {
        _ = jsonc::read(path, |top| top.decode().map(|value| settings = value));
    } else if path.extension().is_some_and(|kind| kind == "toml") {
        let text = files::read_text(path).ok().flatten().unwrap_or_default();
        settings = toml::from_str(&text).unwrap_or_default();
    }
    let mut found = Vec::new();
    gather(&settings, &mut found);
    found
}

fn gather(value: &Value, found: &mut Vec<String>) {
    let quoted = |list: &Value| {
        let words = list.as_array().into_iter().flatten().filter_map(Value::as_str);
        words.map(McpServer::quoted).collect::<Vec<_>>().join(" ")
    };
    // Copilot's hooks name their shell instead. To opencode, `bash` is a permission.
    let command = value.get("command").or(value.get("bash").filter(|_| value["type"] == "command"));
    let line = command.map(|command| command.as_str().map_or_else(|| quoted(command), Into::into));
    found.extend(
        line.filter(|line| !line.is_empty()).map(|line| format!("{line} {}", quoted(&value["args"]))),
    );
    match value {
        Value::Array(list) => list.iter().for_each(|each| gather(each, found)),
        Value::Object(fields) => fields.values().for_each(|each| gather(each, found)),
        _ => {}
    }
}

/// To follow the file's name.
pub fn summary(commands: &[String]) -> String {
    let named = commands.iter().take(MOST_NAMED).map(|line| format!("`{}`", text::one_line(line, 200)));
    let more = (commands.len() > MOST_NAMED).then(|| format!("and {} more", commands.len() - MOST_NAMED));
    match named.chain(more).collect::<Vec<_>>().join(", ") {
        list if list.is_empty() => list,
        list => format!(", which run {list}"),
    }
}
