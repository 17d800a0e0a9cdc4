// @ts-check
// VCode's plug-in for opencode. It carries questions and news to the tab's driver, which decides everything.

import { execFile } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";

/** @typedef {import("@opencode-ai/plugin").PluginInput} PluginInput */
/** @typedef {{ path: string, body?: object }} Post A request to opencode's own API. */
/** @typedef {{ session?: string, verb: string, body: Record<string, unknown> }} Order */

/** Events that are told in either face. Those that end in `.asked` are answered with a {@link Post}. */
const NEWS = /^(session\.(status|error|compacted)|todo\.updated|(permission|question)\.\w+)$/;
const SECRETS = ["OPENCODE_SERVER_PASSWORD", "OPENCODE_CONFIG_CONTENT"];

/** The sessions of subagents. */
const children = new Set();
/** Settles once all news so far has been told, so that the driver hears of things in order. */
let told = Promise.resolve();
/** How many of the next messages are VCode's own. */
let ordered = 0;
/** opencode sets a plug-in up again whenever it reloads its settings. */
let isObeying = false;

/**
 * @param {PluginInput} input
 * @param {{ vcode: string, isTerminal: boolean }} options
 * @returns {Promise<import("@opencode-ai/plugin").Hooks>}
 */
export default async function ({ client, directory }, { vcode, isTerminal }) {
  /** @type {(event: string, facts?: any) => Promise<any>} */
  const call = (event, facts = {}) =>
    new Promise((resolve, reject) => {
      const hook = execFile(vcode, ["__hook", event], { maxBuffer: Infinity }, (error, answer, complaint) =>
        error ? reject(new Error(complaint || error.message)) : resolve(JSON.parse(answer || "null")),
      );
      hook.stdin?.on("error", reject);
      hook.stdin?.end(JSON.stringify({ ...facts, directory, nested: children.has(facts.sessionID) }));
    });
  /** @type {(event: string, facts: object) => void} */
  const tell = (event, facts) => void (told = told.then(() => call(event, facts)).catch(() => {}));
  /** @type {(event: string, facts: object) => Promise<any>} */
  const ask = (event, facts) => told.then(() => call(event, facts));
  /** @type {(post: Post) => Promise<any>} */
  const post = async ({ path, body = {} }) => {
    // @ts-expect-error The client that plug-ins get has no methods for the newer routes.
    const { data } = await client._client.post({ url: path, body, throwOnError: true });
    return data;
  };

  /** @param {Order} order */
  async function carryOut({ session, verb, body }) {
    if (verb === "summarize" && session) {
      /** @type {any} */
      const { model } = (await client.session.get({ path: { id: session }, throwOnError: true })).data;
      body = { providerID: model.providerID, modelID: model.id };
    }
    await post({ path: `/session/${session}/${verb}`, body });
  }

  /** In the terminal face, prompts come this way and not as keys, which would land in the user's draft. */
  async function obey() {
    for (;;) {
      /** @type {Order | undefined} */
      const order = await call("orders").catch(() => sleep(1000));
      if (!order) continue;
      /** @param {any} [error] */
      const finish = (error) => {
        if (error) ordered = 0;
        tell("obeyed", { error: error && (error.data?.message ?? error.message ?? JSON.stringify(error)) });
      };
      try {
        order.session ??= (await post({ path: "/session" })).id;
        await post({ path: "/tui/select-session", body: { sessionID: order.session } });
        if (order.verb === "message" || order.verb === "command") ordered += 1;
        carryOut(order).then(finish, finish);
      } catch (error) {
        finish(error);
      }
    }
  }

  /** @param {any} part */
  function isWorthTelling({ type, state, time, sessionID }) {
    const isShown = isTerminal || children.has(sessionID);
    if (type === "tool") return isShown && (state.status === "completed" || state.status === "error");
    return type === "step-finish" || (isTerminal && Boolean(time?.end));
  }

  await call("loaded");
  if (isTerminal && !isObeying) {
    isObeying = true;
    obey();
  }
  return {
    async "tool.execute.before"(input, { args }) {
      const verdict = await ask("tool", { ...input, args });
      if (verdict?.allow !== true) throw new Error(verdict?.reason ?? "VCode's gate gave no answer.");
    },
    async "shell.env"(_, { env }) {
      for (const name of SECRETS) env[name] = "";
    },
    async "chat.message"({ sessionID }, { message, parts }) {
      if (!isTerminal || children.has(sessionID)) return;
      const text = parts.flatMap((part) => (part.type === "text" && !part.synthetic ? [part.text] : []));
      tell("message", { ...message, text: text.join("\n"), isOurs: ordered > 0 });
      ordered = Math.max(0, ordered - 1);
    },
    async event({ event }) {
      const { type, properties } = /** @type {{ type: string, properties: any }} */ (event);
      if (type === "session.created" || type === "session.updated") {
        if (properties.info.parentID) children.add(properties.info.id);
        else if (isTerminal && properties.info.cost) tell("cost", { usd: properties.info.cost });
      } else if (type === "message.updated") {
        // A stop that comes before the model's first word raises no error event of its own.
        const { sessionID, error } = properties.info;
        if (isTerminal && error?.name === "MessageAbortedError") tell("session.error", { sessionID, error });
      } else if (type === "message.part.updated") {
        const { attachments, ...state } = properties.part.state ?? {};
        if (isWorthTelling(properties.part)) tell("part", { ...properties.part, state });
      } else if (NEWS.test(type) && type.endsWith(".asked")) {
        ask(type, properties).then((reply) => reply && post(reply)).catch(() => {});
      } else if (NEWS.test(type)) {
        tell(type, properties);
      }
    },
  };
}
