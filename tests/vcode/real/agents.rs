//! The real agents, at the versions in `.ci/agents/package.json`.

use std::path::Path;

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

fn link(devbox: &Devbox, command: &str) {
    let program = Path::new(env!("CARGO_MANIFEST_DIR")).join(".ci/agents/node_modules/.bin").join(command);
    assert!(program.exists(), "{command} is missing; run `npm install` in .ci/agents");
    devbox.link(command, program);
}
