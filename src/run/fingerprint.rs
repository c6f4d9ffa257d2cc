//! Tells whether a plan is still as it was when its script was emitted.

use serde_json::json;

use crate::check::ResolvedPlan;
use crate::team::{Task, Teammate};

/// Of the plan's text, whatever its line ends, and of what the config, the pattern and custom agents add to it.
pub fn fingerprint(plan: &ResolvedPlan) -> String {
    let ResolvedPlan {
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
        let blockers: Vec<usize> = task
            .blockers
            .iter()
            .map(|blocker| blocker.value.into())
            .collect();
        json!([
            task.id.value,
            task.subject.value,
            task.details.description,
            task.owner.map(usize::from),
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
