//! What a script has to know to find its plan again, in any clone of the repository.

use std::path::Path;

use serde::Serialize;
use serde_json::json;

use crate::error::{Error, Result};
use crate::files::real_path;
use crate::project::Resolved;
use crate::team::{Task, Teammate};

/// The context of `script.sh`, which expects it under the name `frame`.
#[derive(Serialize)]
pub struct Frame {
    team: String,
    /// From the top of the checkout.
    root: String,
    /// From the root, unless it is outside.
    plan: String,
    config: Option<String>,
    client: String,
    fingerprint: String,
}

impl Frame {
    pub fn new(plan: &Resolved) -> Result<Self> {
        let (project, root) = (&plan.project, plan.project.repo.root());
        let file = plan.source.path().ok_or_else(|| {
            Error::new("a script reads its plan again when it runs, so the plan cannot come from standard input")
        })?;
        let from_root = |file: &Path| {
            Path::new(".")
                .join(file.strip_prefix(root).unwrap_or(file))
                .display()
                .to_string()
        };
        Ok(Self {
            team: plan.team.name.value.clone(),
            root: project.repo.root_from_top().display().to_string(),
            plan: from_root(&real_path(file)?),
            config: project.config_file.as_deref().map(from_root),
            client: project.client.version.to_string(),
            fingerprint: fingerprint(plan),
        })
    }
}

/// Of the plan's text, whatever its line ends, and of what the config, the pattern and custom agents add to it.
pub(super) fn fingerprint(plan: &Resolved) -> String {
    let Resolved {
        team,
        ownership,
        project,
        source,
    } = plan;
    let teammate = |teammate: &Teammate| {
        let paths: Vec<&str> = teammate
            .exclusive_write
            .iter()
            .map(|entry| entry.text.as_str())
            .collect();
        let agent = project
            .repo
            .agents()
            .iter()
            .find(|agent| agent.name == *teammate.agent_type.name);
        let agent = agent.map(|agent| {
            json!([
                agent.prompt,
                agent.tools,
                agent.disallowed_tools,
                agent.memory
            ])
        });
        let (kind, model) = (&teammate.agent_type.name.value, &teammate.model.name.value);
        json!([
            teammate.name.value,
            kind,
            teammate.can_write(),
            model,
            teammate.prompt,
            paths,
            agent
        ])
    };
    let task = |task: &Task| {
        let blockers: Vec<usize> = task.blockers.iter().map(|blocker| blocker.value).collect();
        json!([
            task.id.value,
            task.subject.value,
            task.details.description,
            task.owner,
            blockers
        ])
    };
    let facts = json!([
        source.text(),
        team.teammates.iter().map(teammate).collect::<Vec<_>>(),
        team.tasks.iter().map(task).collect::<Vec<_>>(),
        ownership
            .protections
            .iter()
            .map(|(entry, _)| entry)
            .collect::<Vec<_>>(),
    ]);
    digest(&facts.to_string().replace("\\r\\n", "\\n"))
}

/// Tells an edit from none. It is no defence against someone who can edit the script too.
pub fn digest(text: &str) -> String {
    sha1_smol::Sha1::from(text).digest().to_string()[..16].to_owned()
}
