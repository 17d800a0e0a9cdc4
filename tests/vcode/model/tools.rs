//! Spells `run`, `read` and `write` in the tools that one agent offers.

use std::collections::HashMap;

use serde_json::{Value, json};

const SHELLS: &[&str] =
    &["Bash", "bash", "run_command", "exec_command", "shell_command", "shell", "run_shell_command"];
const WRITERS: &[&str] = &["Write", "write", "create_file", "create", "write_file"];
const READERS: &[&str] = &["Read", "read", "read_file", "view"];

const COMMAND: &[&str] = &["command", "cmd"];
const PATH: &[&str] = &["file_path", "filePath", "path", "absolute_path"];
const CONTENT: &[&str] = &["content", "file_text"];

#[derive(Debug, PartialEq)]
pub struct Call {
    pub name: String,
    pub input: Value,
}

/// The JSON schema of each tool's input, by the tool's name.
pub struct Tools<'a>(HashMap<&'a str, &'a Value>);

impl<'a> FromIterator<(&'a str, &'a Value)> for Tools<'a> {
    fn from_iter<I: IntoIterator<Item = (&'a str, &'a Value)>>(tools: I) -> Self {
        Self(tools.into_iter().collect())
    }
}

impl Tools<'_> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn run(&self, command: &str) -> Call {
        let shell = self.find(SHELLS).unwrap_or(Tool { name: SHELLS[0], schema: &Value::Null });
        let takes_argv = shell.schema["properties"]["command"]["type"] == "array";
        shell.call([(COMMAND, if takes_argv { json!(["bash", "-lc", command]) } else { json!(command) })])
    }

    pub fn write(&self, path: &str, text: &str) -> Call {
        match self.find(WRITERS) {
            Some(writer) => writer.call([(PATH, json!(path)), (CONTENT, json!(text))]),
            // An agent with this shell takes a patch through it.
            None if self.0.contains_key("exec_command") => {
                let lines: String = text.lines().map(|line| format!("+{line}\n")).collect();
                self.run(&format!(
                    "apply_patch <<'EOF'\n*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\nEOF"
                ))
            }
            None => self.run(&format!("printf %s {} > {}", quote(text), quote(path))),
        }
    }

    pub fn read(&self, path: &str) -> Call {
        match self.find(READERS) {
            Some(reader) => reader.call([(PATH, json!(path))]),
            None => self.run(&format!("cat {}", quote(path))),
        }
    }

    fn find(&self, names: &[&'static str]) -> Option<Tool<'_>> {
        names.iter().find_map(|&name| Some(Tool { name, schema: self.0.get(name)? }))
    }
}

struct Tool<'a> {
    name: &'static str,
    schema: &'a Value,
}

impl Tool<'_> {
    /// Each argument comes with the names that agents are known to give it.
    fn call<const N: usize>(&self, arguments: [(&[&str], Value); N]) -> Call {
        let properties = &self.schema["properties"];
        let mut input = json!({});
        for required in self.schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
            input[required] = placeholder(&properties[required]);
        }
        for (names, value) in arguments {
            let name = names.iter().find(|name| properties.get(name).is_some()).unwrap_or(&names[0]);
            input[name] = value;
        }
        Call { name: self.name.into(), input }
    }
}

/// Something valid for an argument that the agent demands and the script does not give.
fn placeholder(property: &Value) -> Value {
    match (property["enum"].get(0), property["type"].as_str()) {
        (Some(choice), _) => choice.clone(),
        (None, Some("string")) => json!("scripted"),
        (None, Some("boolean")) => json!(false),
        (None, Some("integer" | "number")) => json!(30),
        (None, _) => Value::Null,
    }
}

fn quote(text: &str) -> String {
    shlex::try_quote(text).expect("no NUL in a script").into_owned()
}
