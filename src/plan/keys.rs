//! The keys that each mapping of a plan may hold.

use crate::base::text::same_name;

/// A key of a plan, in whichever mapping.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Key {
    Version,
    TeamName,
    Description,
    Pattern,
    Sizing,
    SharedRead,
    Protected,
    Generated,
    Lead,
    Teammates,
    Tasks,
    AllowedTools,
    Setup,
    Verify,
    MaxCost,
    Retries,
    Timeout,
    Allow,
    FilesChanged,
    WorkAreas,
    Complexity,
    TimePressure,
    Model,
    AgentType,
    ExclusiveWrite,
    Name,
    Role,
    SubagentType,
    Prompt,
    Mode,
    Isolation,
    RunInBackground,
    Effort,
    Id,
    Subject,
    Owner,
    Kind,
    Security,
    BlockedBy,
    Blocks,
    Files,
    Estimate,
    ActiveForm,
    Metadata,
    Rubric,
    Criterion,
    Weight,
    Threshold,
    Rule,
    Reason,
    For,
    /// No key of its own, but the `!` entries of `exclusive_write`. Only losing one of those can make an overlap appear.
    Exclusions,
}

#[derive(Debug)]
pub struct Keys {
    /// The mapping, as messages call it.
    pub of: &'static str,
    pub known: &'static [&'static str],
    /// What other tools call a key, and what it is here.
    pub elsewhere: &'static [(&'static str, &'static str)],
}

impl Keys {
    /// Where a key is in `known`, however it is spelt.
    pub fn position(&self, name: &str) -> Option<usize> {
        let exact = self.known.iter().position(|key| *key == name);
        exact.or_else(|| self.known.iter().position(|key| same_name(key, name)))
    }
}

/// Whether a key is the writer's own, which any mapping may hold.
pub fn is_ignored(name: &str) -> bool {
    name.starts_with("x-") || name.starts_with("X-") || name == "$schema"
}

pub const PLAN: Keys = Keys {
    of: "a plan",
    known: &[
        "version",
        "team_name",
        "description",
        "pattern",
        "sizing",
        "shared_read",
        "protected",
        "generated",
        "lead",
        "teammates",
        "tasks",
        "allowed_tools",
        "setup",
        "verify",
        "max_cost",
        "retries",
        "timeout",
        "allow",
    ],
    elsewhere: &[
        ("name", "team_name"),
        ("team", "team_name"),
        ("goal", "description"),
        ("members", "teammates"),
        ("agents", "teammates"),
    ],
};

pub const SIZING: Keys = Keys {
    of: "`sizing`",
    known: &["files_changed", "work_areas", "complexity", "time_pressure"],
    elsewhere: &[("areas", "work_areas")],
};

pub const LEAD: Keys = Keys {
    of: "`lead`",
    known: &["model", "agent_type", "exclusive_write"],
    elsewhere: &[("subagent_type", "agent_type"), ("type", "agent_type")],
};

pub const TEAMMATE: Keys = Keys {
    of: "a teammate",
    known: &[
        "name",
        "role",
        "subagent_type",
        "model",
        "description",
        "prompt",
        "exclusive_write",
        "shared_read",
        "mode",
        "isolation",
        "run_in_background",
        "effort",
        "allowed_tools",
    ],
    elsewhere: &[
        ("type", "subagent_type"),
        ("agent_type", "subagent_type"),
        ("paths", "exclusive_write"),
        ("files", "exclusive_write"),
        ("owns", "exclusive_write"),
        ("write", "exclusive_write"),
        ("writes", "exclusive_write"),
        ("read", "shared_read"),
        ("reads", "shared_read"),
        ("tools", "allowed_tools"),
        ("permission_mode", "mode"),
    ],
};

pub const TASK: Keys = Keys {
    of: "a task",
    known: &[
        "id",
        "subject",
        "description",
        "owner",
        "kind",
        "complexity",
        "security",
        "blocked_by",
        "blocks",
        "files",
        "verify",
        "estimate",
        "retries",
        "timeout",
        "active_form",
        "metadata",
        "rubric",
    ],
    elsewhere: &[
        ("title", "subject"),
        ("name", "subject"),
        ("assignee", "owner"),
        ("type", "kind"),
        ("depends_on", "blocked_by"),
        ("dependencies", "blocked_by"),
        ("needs", "blocked_by"),
        ("after", "blocked_by"),
        ("add_blocked_by", "blocked_by"),
    ],
};

pub const CRITERION: Keys = Keys {
    of: "a rubric row",
    known: &["criterion", "weight", "threshold"],
    elsewhere: &[("name", "criterion")],
};

pub const WAIVER: Keys = Keys {
    of: "an `allow` entry",
    known: &["rule", "reason", "for"],
    elsewhere: &[("why", "reason")],
};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_schema_has_the_same_keys() {
        let schema: serde_json::Value = serde_json::from_str(crate::base::schemas::PLAN).unwrap();
        for (keys, place) in [
            (PLAN, ""),
            (SIZING, "/properties/sizing"),
            (LEAD, "/properties/lead"),
            (TEAMMATE, "/definitions/teammate"),
            (TASK, "/definitions/task"),
            (CRITERION, "/definitions/criterion"),
            (WAIVER, "/definitions/waiver"),
        ] {
            let properties = schema.pointer(place).unwrap()["properties"]
                .as_object()
                .unwrap();
            assert_eq!(
                properties.keys().collect::<Vec<_>>(),
                keys.known,
                "{}",
                keys.of
            );
        }
    }
}
