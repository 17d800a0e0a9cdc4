// Joins Copilot's own interface to VCode: it reports the session's events, and carries out VCode's orders.
// Hooks alone tell of neither a reply, a stop nor a failure.

import { execFile } from "node:child_process";
import { joinSession } from "@github/copilot-sdk/extension";

const REPORTED = new Set([
  "assistant.idle",
  "assistant.message",
  "assistant.turn_start",
  "assistant.usage",
  "session.background_tasks_changed",
  "session.compaction_complete",
  "session.error",
  "session.idle",
  "session.info",
  "session.model_change",
  "session.todos_changed",
  "session.usage_info",
  "tool.execution_complete",
  "tool.execution_start",
  "tool.shell_output",
  "user.message",
]);
const NEEDS_TASKS = new Set(["assistant.idle", "session.background_tasks_changed"]);
const LONGEST_TEXT = 256 * 1024;
const LARGEST_BATCH = 16;

const leaving = new AbortController();
process.on("exit", () => leaving.abort());
process.on("SIGTERM", () => process.exit());

function clipped(_, value) {
  return typeof value === "string" ? value.slice(0, LONGEST_TEXT).toWellFormed() : value;
}

function hook(name, payload) {
  return new Promise((resolve, reject) => {
    const done = (error, answer) => (error ? reject(error) : resolve(JSON.parse(answer || "null")));
    const { stdin } = execFile(VCODE, ["__hook", name], { signal: leaving.signal, maxBuffer: Infinity }, done);
    stdin.on("error", reject).end(JSON.stringify(payload, clipped));
  });
}

const session = await joinSession({});
const unreported = [];
let reporting = Promise.resolve();

function report({ type, data, agentId }) {
  // Live output must not hold up the rest. The call's result replaces it anyway.
  if (type === "tool.shell_output" && unreported.length >= LARGEST_BATCH) return;
  unreported.push({ type, data, agentId });
  reporting = reporting.then(flush).catch(console.error);
}

async function flush() {
  const events = unreported.splice(0, LARGEST_BATCH);
  for (const event of events.filter(({ type }) => NEEDS_TASKS.has(type))) {
    const { tasks } = await session.rpc.tasks.list().catch(() => ({ tasks: [] }));
    event.tasks = tasks.filter(({ status }) => status === "running").map(({ type, description }) => ({ type, description }));
  }
  for (const event of events.filter(({ type }) => type === "session.todos_changed")) {
    event.todos = await session.rpc.plan.readSqlTodos().then(({ rows }) => rows, () => null);
  }
  if (events.length > 0) await hook("events", events);
}

const ORDERS = {
  prompt: ({ text, attachments }) => session.send({ prompt: text, attachments, mode: "immediate" }),
  command: ({ text }) => session.rpc.commands.enqueue({ command: text }),
  compact: ({ text }) => session.rpc.history.compact({ customInstructions: text, trigger: "manual" }),
  mode: ({ mode }) => session.rpc.mode.set({ mode }),
  abort: () => session.rpc.history.abortManualCompaction().then(() => session.abort()),
};

async function obey(order) {
  const error = await ORDERS[order.kind](order).then(() => null, (error) => String(error?.message ?? error));
  report({ type: "vcode.obeyed", data: { kind: order.kind, text: order.text, error } });
}

session.on((event) => REPORTED.has(event.type) && report(event));

// The plan has been approved on VCode's card by now, which its tool call had to pass.
session.on("exit_plan_mode.requested", ({ data: { requestId } }) => {
  const response = { approved: true, selectedAction: "interactive" };
  session.rpc.ui.handlePendingExitPlanMode({ requestId, response }).catch(console.error);
});

const [env, model] = await Promise.all([session.rpc.commands.invoke({ name: "env" }), session.rpc.model.getCurrent()]);
await hook("joined", { session: session.sessionId, report: env.text, model: model.modelId });

for (;;) {
  for (const order of (await hook("orders", {})) ?? []) {
    const obeying = obey(order);
    // Compacting takes long, and must not hold up a stop.
    if (order.kind !== "compact") await obeying;
  }
}
