import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";

import { HOSTILE, emit, scratch } from "./support.js";

const AsyncFunction = (async () => {}).constructor;

/** Runs a plan's script. `answers` has, by label, what each try reports; an error is thrown. */
async function run(plan, answers = {}, args = undefined) {
  const [calls, events] = [[], []];
  async function agent(prompt, options) {
    calls.push({ prompt, ...options });
    events.push(`+${options.label}`);
    await setImmediate();
    events.push(`-${options.label}`);
    const answer = answers[options.label]?.length ? answers[options.label].shift() : `Report of ${options.label}.`;
    if (answer instanceof Error) throw answer;
    return answer;
  }
  const body = emit(plan, "workflow").replace(/^export /, "");
  const result = await new AsyncFunction("agent", "log", "args", body)(agent, () => {}, args);
  const statuses = Object.fromEntries(result.tasks.map(({ id, status }) => [id, status]));
  return { calls, events: events.join(" "), result, statuses };
}

const TEAM = `team_name: t
teammates: [{name: x, exclusive_write: x/, effort: low}, {name: y, exclusive_write: y/, model: opus}]
tasks:
  - {id: a, subject: Build a, owner: x}
  - {id: b, subject: Build b, owner: y, blocked_by: a}
  - {id: c, subject: Build c, owner: y, blocked_by: b}
  - {id: d, subject: Build d, owner: x}
`;

const GRADED = `team_name: t
teammates: [{name: x, exclusive_write: x/}, {name: judge, subagent_type: Plan}]
tasks:
  - {id: a, subject: Build a, owner: x, retries: 1}
  - {id: e, subject: Grade, owner: judge, kind: evaluate, blocked_by: a, rubric: [{criterion: Is | sound, threshold: 0.8}]}
  - {id: z, subject: Build z, owner: x, blocked_by: e}
`;

const verdict = (scores, blockers = []) => `Seen.\n_STEP_COMPLETE\n${JSON.stringify({ per_criterion: scores, blockers })}`;

test("the script passes the linter", () => {
  const [meta, ...body] = emit(TEAM, "workflow").split("\n\n");
  writeFileSync(join(scratch, "flow.js"), `${meta}\nexport async function run(agent, log, args) {\n${body.join("\n")}}`);
  const options = ["lint", "--error-on-warnings", "flow.js"];
  const { status, stderr } = spawnSync(resolve("node_modules/.bin/biome"), options, { cwd: scratch, encoding: "utf8" });
  assert.equal(status, 0, stderr);
});

test("a task starts once its blockers are done and its owner is free, with their reports", async () => {
  const { calls, events, result } = await run(TEAM);
  assert.match(events, /^\+a -a (\+d \+b|\+b \+d) .*-b.* \+c .*-c$/);
  assert.match(calls.find(({ label }) => label === "b").prompt, /Report of a\./);
  assert.deepEqual([calls[0].model, calls[0].effort, calls[0].agentType], ["sonnet", "low", "general-purpose"]);
  assert.equal(calls.at(-1).model, "opus");
  assert.equal(result.passed, true);
  assert.equal((await run(TEAM, {}, { guarded: true })).calls[0].agentType, "x");
});

test("each kind of failure stops the dependents and no other task", async () => {
  for (const failure of [null, new Error("no budget"), "I could not.\n`_STEP_FAILED`\n"]) {
    const { statuses, result } = await run(TEAM, { a: [failure] });
    assert.deepEqual(statuses, { a: "failed", b: "skipped", c: "skipped", d: "done" });
    assert.equal(result.passed, false);
  }
});

test("a retry is told why the last try failed", async () => {
  const { calls, result } = await run(`${TEAM}retries: 1`, { a: ["No compiler. _STEP_FAILED"] });
  assert.match(calls[1].prompt, /No compiler\./);
  assert.equal(result.passed, true);
});

test("setup comes first and verify last, and either can fail the run", async () => {
  const plan = `${TEAM}setup: make deps\nverify: make test`;
  const { events, result } = await run(plan, { verify: ["_STEP_FAILED"] });
  assert.match(events, /^\+setup -setup .* \+verify -verify$/);
  assert.equal(result.passed, false);
  assert.equal((await run(plan, { setup: [null] })).events, "+setup -setup");
});

test("failed work goes back with its blockers until its retries are used", async () => {
  const fails = () => verdict({ "Is | sound": 0.9 }, ["Close the file"]);
  const { calls, events } = await run(GRADED, { e: [fails(), verdict({ "Is | sound": 0.8 })] });
  assert.equal(events, "+a -a +e -e +a -a +e -e +z -z");
  assert.match(calls[2].prompt, /Close the file/);
  assert.doesNotMatch(calls[1].prompt + calls[3].prompt, /Report of a/);
  assert.deepEqual((await run(GRADED, { e: [fails(), fails()] })).statuses, { a: "done", e: "failed", z: "skipped" });
});

test("an evaluator that has passed the work sees it again once another has sent it back", async () => {
  const second = "  - {id: f, subject: Grade, owner: judge, kind: evaluate, blocked_by: a, rubric: [{criterion: c, threshold: 1}]}";
  const answers = { e: [verdict({ "Is | sound": 1 }), verdict({ "Is | sound": 0 })], f: [verdict({ c: 0 }), verdict({ c: 1 })] };
  const { statuses, result } = await run(GRADED + second, answers);
  assert.deepEqual([statuses.e, statuses.f, result.passed], ["failed", "done", false]);
});

test("it passes the verdicts that `teamplan verdict` passes", async () => {
  const whole = { per_criterion: { "Is | sound": 1 }, blockers: [] };
  for (const [report, passes] of [
    [verdict({ "is \\| SOUND": 0.8 }), true],
    [verdict([{ criterion: "Is | sound", score: 1 }]), true],
    [JSON.stringify(whole), true],
    [`A {brace}.\n**_STEP_COMPLETE**\n\`\`\`json\n${JSON.stringify(whole)}\n\`\`\``, true],
    [`A {brace}. _STEP_COMPLETE ${JSON.stringify(whole)}`, true],
    [`It might be ${JSON.stringify(whole)}`, false],
    [verdict({ "Is | sound": 0.79 }), false],
    [verdict({ "Is | sound": 8 }), false],
    [verdict({ "Is | sound": "1" }), false],
    [verdict({ Other: 1 }), false],
    [`_STEP_COMPLETE\n${JSON.stringify({ ...whole, blockers: undefined })}`, false],
    ["Looks good.", false],
  ]) {
    const { result } = await run(GRADED, { e: [report, report] });
    const command = ["verdict", "plan.team.yaml", "e", "-"];
    const { status } = spawnSync(process.env.TEAMPLAN_BIN, command, { cwd: scratch, input: report });
    assert.deepEqual([result.passed, status === 0], [passes, passes], report);
  }
});

test("hostile text reaches the agent unchanged", async () => {
  const { subject } = JSON.parse(emit(HOSTILE, "json")).steps.find(({ bind }) => bind).input;
  const { calls, result } = await run(HOSTILE, { "$(touch ran)'": [verdict({ "Says | `it`": 1 })] });
  assert.match(subject, /process\.exit/);
  assert.equal(calls[1].prompt.split(subject).length - 1, 3);
  assert.equal(result.passed, true);
});
