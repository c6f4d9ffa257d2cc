// Draws docs/run.svg from a run of examples/shop on a real terminal: `npm run capture-run`, after `cargo build`.

import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";

const PROJECT = join(import.meta.dirname, "../..");
const COLUMNS = 100;
const CELL = { width: 8.4, height: 20 };
const MARGIN = 16;
const PLAIN = "#e6edf3";
const COLOURS = { 0: PLAIN, 2: "#8b949e", 31: "#ff7b72", 32: "#7ee787", 33: "#e3b341" };

/** The screen at the first moment that it shows `moment`, with its colour codes. */
async function capture(home, moment) {
  const shop = join(home, "shop");
  cpSync(join(PROJECT, "examples/shop"), shop, { recursive: true });
  writeFileSync(join(home, ".gitconfig"), "[user]\nname = test\nemail = test@example.com\n");

  const env = {
    PATH: process.env.PATH,
    HOME: home,
    LANG: "C.UTF-8",
    CLAUDE_BIN: join(PROJECT, "examples/stand-in.sh"),
    TEAMPLAN_BIN: resolve(process.env.TEAMPLAN_BIN ?? join(PROJECT, "target/debug/teamplan")),
  };
  const tmux = (...words) =>
    execFileSync("tmux", ["-S", join(home, "tmux"), ...words], { cwd: shop, env, encoding: "utf8" });

  const script = 'git init -q && git add . && git commit -qm Start && "$TEAMPLAN_BIN" run tax.team.yaml';
  tmux("new-session", "-d", "-x", String(COLUMNS), "-y", "30", script);

  // If the moment never comes, the session ends with the run, and tmux fails.
  while (!moment.test(tmux("capture-pane", "-p"))) await setTimeout(100);
  const screen = tmux("capture-pane", "-p", "-e");
  tmux("kill-server");
  return screen.trimEnd();
}

/** The live view styles whole lines, and a style lasts until the next code. */
function draw(screen) {
  let colour = PLAIN;
  const rows = screen.split("\n").map((line, row) => {
    const [start, ...styled] = line.split("\x1b[");
    let text = start;
    for (const piece of styled) {
      const [, codes, rest] = piece.match(/^([\d;]*)m(.*)/);
      for (const code of codes.split(";")) colour = code === "39" ? PLAIN : (COLOURS[code] ?? colour);
      text += rest;
    }

    const escaped = text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
    const y = MARGIN + (row + 0.75) * CELL.height;
    return `<text x="${MARGIN}" y="${y}" fill="${colour}" xml:space="preserve">${escaped}</text>`;
  });

  const width = COLUMNS * CELL.width + 2 * MARGIN;
  const height = rows.length * CELL.height + 2 * MARGIN;
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14">
<rect width="100%" height="100%" rx="8" fill="#0d1117"/>
${rows.join("\n")}
</svg>
`;
}

const home = mkdtempSync(join(tmpdir(), "teamplan-"));
const screen = await capture(home, /receipt +running +2s .*Write receipt\.sh/);
writeFileSync(join(PROJECT, "docs/run.svg"), draw(`$ teamplan run tax.team.yaml\n${screen}`));
rmSync(home, { recursive: true, maxRetries: 5 });
