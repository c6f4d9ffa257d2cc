import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import { PLANS, emit, scratch } from "./support.js";

const TYPES = { "/v1/agents": "AgentCreateParams", "/v1/sessions": "SessionCreateParams" };
const modules = fileURLToPath(new URL("node_modules", import.meta.url));
symlinkSync(modules, join(scratch, "node_modules"));

const documents = PLANS.map((plan) => JSON.parse(emit(plan, "managed-agents")));
const requests = documents.flatMap((document) => document.requests);

/** Each value is an object literal, so a field that its type lacks is an error too. */
function compile(values) {
  const lines = values.map(([type, value], at) => `export const value${at}: ${type} = ${JSON.stringify(value)};`);
  const head = `
    import type { AgentCreateParams, BetaManagedAgentsModel } from "@anthropic-ai/sdk/resources/beta/agents/agents";
    import type { SessionCreateParams } from "@anthropic-ai/sdk/resources/beta/sessions/sessions";
    import type { AnthropicBeta } from "@anthropic-ai/sdk/resources/beta/beta";
    type Listed<T> = T extends string ? (string extends T ? never : {} extends Record<T, 1> ? never : T) : never;`;
  writeFileSync(join(scratch, "bodies.mts"), [head, ...lines].join("\n"));
  const options = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "bodies.mts"];
  return spawnSync(join(modules, ".bin/tsc"), options, { cwd: scratch, encoding: "utf8" });
}

test("every body has its type in the SDK, with models and a header that the SDK lists", () => {
  const { status, stdout } = compile([
    ...requests.map(({ path, body }) => [TYPES[path], body]),
    ...requests.filter(({ body }) => body.model).map(({ body }) => ["Listed<BetaManagedAgentsModel>", body.model.id]),
    ["Listed<AnthropicBeta>", documents[0].headers["anthropic-beta"]],
  ]);
  assert.equal(status, 0, stdout);
});

test("an unknown field or model does not compile", () => {
  const { stdout } = compile([
    ["AgentCreateParams", { ...requests[0].body, blocked_by: [] }],
    ["Listed<BetaManagedAgentsModel>", "sonnet"],
  ]);
  assert.match(stdout, /blocked_by.*"sonnet"/s);
});
