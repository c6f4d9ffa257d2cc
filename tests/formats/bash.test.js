import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";

import { PLANS, emit } from "./support.js";

/** What Bash gained after 3.2, and what 3.2 gets wrong, each with an example. */
const NEWER = [
  [/\b(declare|local|typeset) +-\w*[AglnuI]/, "declare -A map"],
  [/\b(mapfile|readarray|coproc|compopt)\b/, "mapfile lines"],
  [/\$\{\w+(\[[^\]]*\])?([,^]|@[A-Za-z])/, "${name,,}"],
  [/\$\{\w+\[-\d/, "${list[-1]}"],
  [/\$\{\w+:[^:}]*: *-\d/, "${name:0:-1}"],
  [/\|&|&>>|;&/, "a |& b"],
  [/\{\w+\}[<>]/, "exec {fd}>file"],
  [/\{\w+\.\.\w+\.\.\d+\}|\{0\d+\.\./, "{1..9..2}"],
  [/(\[|test) +(! +)?-[vR] /, "[[ -v name ]]"],
  [/\bwait +-[nfp]|\bread +(-\w+ +)*-[iN]/, "wait -n"],
  [/\b(globstar|lastpipe|inherit_errexit|BASHPID|BASH_ARGV0|EPOCH\w+|SRANDOM)\b/, "shopt -s globstar"],
  [/%\(.*\)T|\$'[^']*\\[uU]/, "printf '%(%F)T'"],
  [/\$\([^)]*<</, "text=$(cat <<'END'"],
  // Under `set -u`, 3.2 takes an empty array for an unset one.
  [/\w=\(\)/, "list=()"],
];

const scripts = ["shell", "headless"].flatMap((format) => PLANS.map((plan) => emit(plan, format)));
const shellcheck = (input) => spawnSync("shellcheck", ["-"], { input, encoding: "utf8" });

test("both scripts pass ShellCheck", () => {
  for (const script of scripts) {
    const { status, stdout } = shellcheck(script);
    assert.equal(status, 0, stdout);
  }
  assert.match(shellcheck(`${scripts[0]}rm $1\n`).stdout, /SC2086/);
});

test("neither script has a construct that is newer than Bash 3.2", () => {
  for (const [construct, example] of NEWER) assert.match(example, construct);
  for (const script of scripts) {
    const code = script.replace(/^( +cat <<'(\w+)')\n.*?^\2$/gms, "$1").replace(/^ *#.*/gm, "");
    assert.match(code, /^exec /m);
    for (const [construct] of NEWER) assert.doesNotMatch(code, construct);
  }
});
