import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");
const sound = (name) => read(`../../fixtures/sound/${name}.team.yaml`);

export const HOSTILE = read("hostile.team.yaml");

/** Between them, they take every branch of the templates. */
export const PLANS = [
  HOSTILE,
  ...["catalog-a", "catalog-c", "full-example", "evaluator-good", "worktree-teammate"].map(sound),
  `team_name: long\npattern: B\ndescription: ${"word ".repeat(9000)}`,
];

export const scratch = mkdtempSync(join(tmpdir(), "teamplan-formats-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

export function emit(plan, format) {
  writeFileSync(join(scratch, "plan.team.yaml"), plan);
  const options = { cwd: scratch, encoding: "utf8", stdio: "pipe" };
  return execFileSync(process.env.TEAMPLAN_BIN, ["emit", "plan.team.yaml", "--format", format], options);
}
