"""Codex, Gemini CLI and OpenCode: their pinned versions, and the settings that point them at the scripted model."""

import json
from pathlib import Path

from . import clients

# Each program's npm package and version.
PACKAGES = {
    "codex": ("@openai/codex", "0.177.3"),
    "gemini": ("@google/gemini-cli", "0.72.0"),
    "opencode": ("opencode-ai", "1.19.5"),
}

CODEX_CONFIG = """\
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features.plugins = false

[model_providers.scripted]
name = "scripted"
env_key = "OPENAI_API_KEY"
base_url = "{url}/codex/v1"
"""


def executable(program: str) -> Path:
    return _prefix(program) / "node_modules" / ".bin" / program


def install(program: str) -> None:
    package, version = PACKAGES[program]
    clients.install_package(f"{package}@{version}", _prefix(program))


def settings(url: str) -> dict[str, str]:
    """The files of the home. They grant no permission and trust no folder: that is left to teamplan."""
    gemini = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "general": {"enableAutoUpdate": False},
        "privacy": {"usageStatisticsEnabled": False},
    }
    opencode = {
        "enabled_providers": ["anthropic"],
        "provider": {"anthropic": {"options": {"baseURL": f"{url}/opencode/v1"}}},
        "model": "anthropic/claude-sonnet-4-5",
        "autoupdate": False,
    }
    return {
        ".codex/config.toml": CODEX_CONFIG.format(url=url),
        ".gemini/settings.json": json.dumps(gemini),
        ".config/opencode/opencode.json": json.dumps(opencode),
    }


def environment(url: str, key: str) -> dict[str, str]:
    return {
        "OPENAI_API_KEY": key,
        "GEMINI_API_KEY": key,
        "GOOGLE_GEMINI_BASE_URL": f"{url}/gemini",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        # OpenCode would wait for npm to fetch the package for plugins.
        "npm_config_offline": "true",
    }


def _prefix(program: str) -> Path:
    return clients.CACHE / f"{program}-{PACKAGES[program][1]}"
