//! Our own agent on the scripted model, in each dialect.

use super::{Agent, Devbox};

pub const KEY: &str = "sk-scripted-0123456789";

pub const ON_MESSAGES: Agent = Agent { name: "vcode", install: |devbox| provide(devbox, "anthropic") };
pub const ON_CHAT: Agent = Agent { name: "vcode", install: |devbox| provide(devbox, "chat") };
pub const ON_RESPONSES: Agent = Agent { name: "vcode", install: |devbox| provide(devbox, "responses") };
pub const DIALECTS: [Agent; 3] = [ON_MESSAGES, ON_CHAT, ON_RESPONSES];

fn provide(devbox: &mut Devbox, api: &str) {
    devbox.add_tools(&["setsid"]);
    devbox.set_env("SCRIPTED_KEY", KEY);
    let url = devbox.model.url();
    let provider = format!("base_url = '{url}'\napi = '{api}'\napi_key_env = 'SCRIPTED_KEY'\n");
    devbox.write("~/.vcode/config.toml", &format!("[providers.scripted]\n{provider}"));
}
