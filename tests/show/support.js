// Runs teamplan in a scratch folder, and starts a browser that can reach nothing.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { chromium } from "playwright-core";

const PROJECT = join(import.meta.dirname, "../..");
const BINARY = resolve(PROJECT, process.env.TEAMPLAN_BIN ?? "target/debug/teamplan");

/** @typedef {{plan: string, files?: string[]}} Example */

/** @type {Example} */
export const SMALL = {
  plan: readFileSync(join(import.meta.dirname, "checkout.team.yaml"), "utf8"),
  files: `README.md package.json package-lock.json src/api/orders.ts src/api/users.ts src/api/fixtures/cards.json
    src/components/Cart.tsx src/components/Header.tsx src/config/env.ts src/types/user.ts tests/login.test.ts`.split(/\s+/),
};

/** Text that means something in HTML, Mermaid or DOT. None is long enough to be cut short in a label. */
export const HOSTILE = [
  "</title></style></script><script>ran=1</script>",
  '"><img src=x onerror="ran=1">',
  "' onmouseover='ran=1",
  '"]; t0 --> evil["x',
  '"]; evil -> t0 [label="',
  "ends in a backslash \\",
  "\\N \\G \\l \\n",
  "&amp; &lt; &#65; #35; #quot;",
  "`**bold** _it_` [a](b) www.example.com",
  "%%{init: {'theme':'dark'}}%% %% note",
  "set the direction LR now",
  "style t0 fill:#f00; click t0 call ran()",
  "$$x^2$$",
  "fa:fa-car",
  "- item",
  "1. end",
  "{{ 7 * 7 }} {% raw %} <!-- <br>",
  "naïve 日本語 😀 ﬂ°°65¶ß",
];

/** @type {Example} A chain in which each hostile text is an id, a subject and a description. */
export const HOSTILE_CHAIN = {
  plan: JSON.stringify({
    team_name: "graph",
    description: HOSTILE.join(" "),
    teammates: ["end", "node"].map((name) => ({ name, description: HOSTILE[0], exclusive_write: [`${name}/b'&amp/`] })),
    tasks: HOSTILE.map((text, at) => ({
      ...{ id: text, subject: text, description: text, verify: text },
      ...{ owner: at % 2 ? "end" : "node", kind: "implement", blocked_by: at ? [HOSTILE[at - 1]] : [] },
    })),
  }),
  files: ["<img src=x onerror=ran=1>/<b>.txt"],
};

/**
 * Eight teammates with 200 tasks between them, the same every time.
 * @returns {Example}
 */
export function large() {
  const names = ["accounts", "billing", "catalog", "delivery", "search", "web", "mobile", "reports"];
  const verbs = ["Define", "Migrate", "Implement", "Refactor", "Test"];
  const things = ["the event schema", "the retry queue", "the admin screens", "the audit log", "the public API"];
  let seed = 7;
  /** @type {(limit: number) => number} */
  const below = (limit) => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
  const tasks = Array.from({ length: 200 }, (_, at) => ({
    id: `t${at}`,
    subject: `${verbs[below(5)]} ${things[below(5)]}`,
    owner: names[below(8)],
    estimate: `${10 + 5 * below(8)}m`,
    blocked_by: Array.from({ length: at < 16 ? 0 : below(3) }, () => `t${at - 1 - below(16)}`),
  }));
  const teammates = names.map((name) => ({ name, exclusive_write: [`services/${name}/**`] }));
  return {
    plan: JSON.stringify({ team_name: "platform", description: "Move every service to events", teammates, tasks }),
    files: [...names, "legacy"].flatMap((name) => things.map((_, at) => `services/${name}/src/part${at}.go`)),
  };
}

/**
 * What `teamplan show` prints, in a folder that holds the example's files.
 * @param {Example} example
 * @param {string} format
 * @returns {string}
 */
export function show({ plan, files = [] }, format) {
  const root = mkdtempSync(join(tmpdir(), "teamplan-show-"));
  try {
    for (const folder of new Set(files.map(dirname))) mkdirSync(join(root, folder), { recursive: true });
    for (const file of files) writeFileSync(join(root, file), "");
    const options = { cwd: root, input: plan, env: { HOME: root }, maxBuffer: 1 << 26 };
    return execFileSync(BINARY, ["show", "-", "--format", format], { ...options, stdio: "pipe" }).toString();
  } finally {
    rmSync(root, { recursive: true });
  }
}

/** @returns {Promise<import("playwright-core").Browser>} */
export function launch() {
  const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));
  const executablePath = process.env.CHROMIUM_BIN ?? onPath.find(existsSync);
  if (!executablePath) throw new Error("put `chromium` on PATH, or set CHROMIUM_BIN");
  return chromium.launch({ executablePath, args: ["--host-resolver-rules=MAP * ~NOTFOUND"] });
}

/**
 * Loads a page. `faults` collects every request, script error and console error.
 * @param {import("playwright-core").Browser} browser
 * @param {string} html
 * @param {import("playwright-core").BrowserContextOptions} [options]
 * @returns {Promise<{page: import("playwright-core").Page, faults: string[]}>}
 */
export async function open(browser, html, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, offline: true, ...options });
  page.setDefaultTimeout(120_000);
  /** @type {string[]} */
  const faults = [];
  page.on("request", (request) => faults.push(request.url()));
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  await page.setContent(html);
  return { page, faults };
}
