//! The real agents, at the versions in `.ci/agents/package.json`.

use std::path::Path;

pub use crate::rig::builtin::{ON_CHAT, ON_MESSAGES, ON_RESPONSES};
use crate::rig::{Agent, Devbox};

pub const CLAUDE: Agent = Agent {
    name: "claude",
    install: |devbox| {
        link(devbox, "claude");
        devbox.add_tools(&["bash", "setsid"]);
        devbox.set_env("ANTHROPIC_BASE_URL", devbox.model.url());
        devbox.set_env("ANTHROPIC_API_KEY", "scripted");
        devbox.set_env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        // So that `%% fail` ends the turn at once.
        devbox.set_env("CLAUDE_CODE_MAX_RETRIES", "0");
        let answered_dialogs = serde_json::json!({
            "hasCompletedOnboarding": true,
            "customApiKeyResponses": { "approved": ["scripted"] },
            "projects": { devbox.path("~/site").to_str().unwrap(): { "hasTrustDialogAccepted": true } },
        });
        devbox.write("~/.claude.json", &answered_dialogs.to_string());
    },
};

pub const OPENCODE: Agent = Agent {
    name: "opencode",
    install: |devbox| {
        link(devbox, "opencode");
        devbox.add_tools(&["bash", "setsid"]);
        devbox.set_env("OPENCODE_DISABLE_MODELS_FETCH", "1");
        devbox.set_env("OPENCODE_DISABLE_AUTOUPDATE", "1");
        let model = serde_json::json!({
            "limit": { "context": 100_000, "output": 4_000 },
            "modalities": { "input": ["text", "image"], "output": ["text"] },
            "cost": { "input": 100, "output": 500 },
        });
        let provider = serde_json::json!({
            "npm": "@ai-sdk/openai-compatible",
            "options": { "baseURL": format!("{}/v1", devbox.model.url()), "apiKey": "scripted" },
            "models": { "plain": model, "deep": { "reasoning": true } },
        });
        let settings = serde_json::json!({
            "enabled_providers": ["scripted"],
            "model": "scripted/plain",
            "provider": { "scripted": provider },
        });
        devbox.write("~/.config/opencode/opencode.json", &settings.to_string());
        // It would otherwise wait for the network to install this before it loads any plug-in.
        devbox.write("~/.config/opencode/node_modules/.keep", "");
        let installed = r#"{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}"#;
        devbox.write("~/.config/opencode/package-lock.json", installed);
    },
};

pub const CODEX: Agent = Agent { name: "codex", install: |devbox| install_codex(devbox, "scripted") };

/// A model that Codex knows gets other tools: it runs commands from JavaScript.
pub const CURRENT_CODEX: Agent =
    Agent { name: "codex", install: |devbox| install_codex(devbox, "gpt-6.2-sol") };

fn install_codex(devbox: &Devbox, model: &str) {
    link(devbox, "codex");
    devbox.add_tools(&["node", "setsid"]);
    let (url, site) = (devbox.model.url(), devbox.path("~/site"));
    let settings = format!(
        r#"model = "{model}"
        model_provider = "scripted"
        check_for_update_on_startup = false
        analytics.enabled = false
        projects.{site:?}.trust_level = "trusted"
        model_providers.scripted = {{ name = "scripted", base_url = "{url}/v1", request_max_retries = 0, stream_max_retries = 0 }}
        "#
    );
    devbox.write("~/.codex/config.toml", &settings);
}

pub const COPILOT: Agent = Agent {
    name: "copilot",
    install: |devbox| {
        link(devbox, "copilot");
        devbox.add_tools(&["bash", "node", "setsid"]);
        devbox.set_env("COPILOT_OFFLINE", "true");
        devbox.set_env("COPILOT_PROVIDER_BASE_URL", format!("{}/v1", devbox.model.url()));
        devbox.set_env("COPILOT_MODEL", "scripted");
        // It unpacks 200 MB of itself on its first run, which all tests can share.
        devbox.set_env("COPILOT_PKG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("copilot"));
        let trusted = serde_json::json!({ "trustedFolders": [devbox.path("~/site")] });
        devbox.write("~/.copilot/config.json", &trusted.to_string());
    },
};

pub const GEMINI: Agent = Agent {
    name: "gemini",
    install: |devbox| {
        link(devbox, "gemini");
        devbox.add_tools(&["bash", "node", "setsid"]);
        devbox.set_env("GOOGLE_GEMINI_BASE_URL", devbox.model.url());
        devbox.set_env("GEMINI_API_KEY", "scripted");
        devbox.write("~/.gemini/settings.json", r#"{"privacy": {"usageStatisticsEnabled": false}}"#);
    },
};

fn link(devbox: &Devbox, command: &str) {
    let program = Path::new(env!("CARGO_MANIFEST_DIR")).join(".ci/agents/node_modules/.bin").join(command);
    assert!(program.exists(), "{command} is missing; run `npm install` in .ci/agents");
    devbox.link(command, program);
}

/// An MCP server with a tool of every kind. It needs `node`.
pub fn everything() -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(".ci/agents/node_modules/.bin/mcp-server-everything")
}
