// An OpenCode plugin that asks teamplan's guard before each write, in the form of a Claude Code hook event.
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";

const WRITE_TOOLS = ["write", "edit", "multiedit"];
const PATCHED_PATH = /^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)$/gm;

function pathsOf(tool, input) {
  if (tool === "apply_patch") {
    return Array.from(String(input.patchText).matchAll(PATCHED_PATH), (match) => match[1].trim());
  }
  return WRITE_TOOLS.includes(tool) ? [String(input.filePath)] : [];
}

// What the guard has against a write, if anything.
function objection(folder, callId, path) {
  const event = {
    hook_event_name: "PreToolUse",
    cwd: folder,
    tool_name: "Write",
    tool_use_id: callId,
    tool_input: { file_path: resolve(folder, path) },
  };
  const guard = spawnSync("sh", ["-c", process.env.TEAMPLAN_GUARD], {
    input: JSON.stringify(event),
    encoding: "utf8",
  });

  if (guard.status !== 0) {
    return guard.stderr || "The teamplan guard could not be asked.";
  }
  return guard.stdout && JSON.parse(guard.stdout).hookSpecificOutput.permissionDecisionReason;
}

export const TeamplanGuard = async ({ directory }) => ({
  "tool.execute.before": async ({ tool, callID }, { args }) => {
    for (const path of pathsOf(tool, args)) {
      const reason = objection(directory, callID, path);
      if (reason) {
        throw new Error(reason);
      }
    }
  },
});
