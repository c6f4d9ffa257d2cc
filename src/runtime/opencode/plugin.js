// An OpenCode plugin that holds a writer to what it may do. It lays the call's rules under the user's own, and asks teamplan's
// guard before each write, in the form of a Claude Code hook event.
import { spawnSync } from "node:child_process";
import { homedir } from "node:os";
import { resolve } from "node:path";

const call = JSON.parse(process.env.TEAMPLAN_CALL);

const WRITE_TOOLS = ["write", "edit", "multiedit"];
const PATCHED_PATH = /^\*\*\* (?:Add File|Update File|Delete File|Move to): (.+)$/gm;

function pathsOf(tool, input) {
  if (tool === "apply_patch") {
    return Array.from(String(input.patchText).matchAll(PATCHED_PATH), (match) => match[1].trim());
  }
  return WRITE_TOOLS.includes(tool) ? [String(input.filePath)] : [];
}

// What the guard has against a write, if anything.
function objection(folder, path) {
  const event = {
    hook_event_name: "PreToolUse",
    cwd: folder,
    tool_name: "Write",
    tool_input: { file_path: resolve(folder, path) },
  };
  const guard = spawnSync("sh", ["-c", call.guard], {
    input: JSON.stringify(event),
    encoding: "utf8",
  });

  if (guard.status !== 0) {
    return guard.stderr || "The teamplan guard could not be asked.";
  }
  return guard.stdout && JSON.parse(guard.stdout).hookSpecificOutput.permissionDecisionReason;
}

// The patterns and actions that some settings have for a tool, in order. The last that matches wins.
function rulesFor(tool, permission) {
  const entries = Object.entries(permission).filter(([name]) => name === "*" || name === tool);
  return entries.flatMap(([, rules]) => (typeof rules === "string" ? [["*", rules]] : Object.entries(rules)));
}

// Gives the settings new rules for a tool, after all others. An object keeps a key where it first stood.
function setRules(permission, tool, rules) {
  const lastOfEach = rules.filter(([pattern], at) => rules.findLastIndex(([other]) => other === pattern) === at);
  delete permission[tool];
  permission[tool] = Object.fromEntries(lastOfEach);
}

// The call's commands take the place of a rule that allows all. The user's narrower rules come after them, and so win.
function holdCommands(permission, users) {
  const allowsAll = users.findLastIndex(([pattern, action]) => pattern === "*" && action === "allow");
  setRules(permission, "bash", [...call.commands, ...users.slice(allowsAll + 1)]);
}

function hold(config) {
  const permission = config.permission;
  delete permission["bash*"];

  const users = rulesFor("bash", permission);
  holdCommands(permission, users);
  for (const agent of Object.values(config.agent)) {
    const own = rulesFor("bash", agent.permission ?? {});
    if (own.length > 0) {
      holdCommands(agent.permission, [...users, ...own]);
    }
  }

  const caches = call.caches.map((cache) => [`${cache}/*`, "allow"]);
  setRules(permission, "external_directory", [...caches, ...rulesFor("external_directory", permission)]);
}

// OpenCode opens a folder for reading and writing at once, so the plugin keeps writes out of the package caches.
function namesCache(text) {
  return call.caches.some((cache) => text.includes(cache.replace(homedir(), "")));
}

function leavesWorktree(folder, tool, input) {
  if (tool !== "bash") {
    return pathsOf(tool, input).some((path) => call.caches.some((cache) => resolve(folder, path).startsWith(`${cache}/`)));
  }
  if (!call.leavingRedirection) {
    return false;
  }

  const changesFiles = new RegExp(`(^|[;&|(\\n])\\s*(${call.fileCommands.join("|")})\\s`).test(input.command);
  const isInCache = namesCache(`${input.workdir} ${input.command}`);
  return (changesFiles && isInCache) || new RegExp(call.leavingRedirection).test(input.command);
}

function isUnlistedMcpTool(servers, tool) {
  const server = servers.find((name) => tool.startsWith(`${name.replace(/[^\w-]/g, "_")}_`));
  return server !== undefined && !call.mcpTools.includes(tool) && !call.mcpTools.includes(`${server}_*`);
}

export const Teamplan = async ({ directory }) => {
  let servers = [];
  return {
    config: async (config) => {
      servers = Object.keys(config.mcp ?? {});
      hold(config);
    },

    "tool.execute.before": async ({ tool }, { args }) => {
      if (leavesWorktree(directory, tool, args)) {
        throw new Error("teamplan: this would write outside your worktree. Use a path inside it, relative to it.");
      }
      if (isUnlistedMcpTool(servers, tool)) {
        throw new Error("teamplan: the plan's `allowed_tools` does not have this tool.");
      }
      for (const path of pathsOf(tool, args)) {
        const reason = objection(directory, path);
        if (reason) {
          throw new Error(reason);
        }
      }
    },
  };
};
