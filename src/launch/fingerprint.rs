//! Tells whether a plan is still as it was when its script was emitted.
//!
//! Scripts hold the digest of these facts as a JSON array. So the facts are tuples, and neither their order nor their
//! form can ever change.

use serde::Serialize;

use crate::base::error::{Error, Result};
use crate::base::text::backticked;
use crate::check::ResolvedPlan;
use crate::repo::CustomAgent;
use crate::team::{Task, Teammate};

/// The digest of the plan's text, whatever its line ends, and of what the config, the pattern and custom agents add.
pub fn fingerprint(plan: &ResolvedPlan) -> String {
    let teammates = plan.team.teammates.iter();
    let runtimes: Vec<_> = teammates.map(|it| (it.runtime, &it.model.asked)).collect();
    let facts = (first_fingerprint(plan), runtimes);
    digest(&serde_json::to_string(&facts).expect("the facts hold no map"))
}

/// Fails unless a script's fingerprint is that of this plan, as this release or the first computes it.
pub fn ensure_unchanged(plan: &ResolvedPlan, emitted: &str) -> Result<()> {
    if fingerprint(plan) == emitted || first_fingerprint(plan) == emitted {
        return Ok(());
    }

    Err(Error::new(format!(
        "{} has changed since this script was emitted, or a config, pattern or agent that it uses has, \
         or teamplan now reads such an agent differently; emit the script again",
        backticked(plan.source.name())
    )))
}

/// The fingerprint of the first release, which has no runtimes in it.
fn first_fingerprint(plan: &ResolvedPlan) -> String {
    let teammates = plan.team.teammates.iter();
    let teammates: Vec<_> = teammates.map(|it| teammate_facts(plan, it)).collect();
    let tasks: Vec<_> = plan.team.tasks.iter().map(task_facts).collect();
    let protections = plan.ownership.protections.iter();
    let protected: Vec<_> = protections.map(|(entry, _)| entry).collect();

    let facts = (plan.source.text(), teammates, tasks, protected);
    let text = serde_json::to_string(&facts).expect("the facts hold no map");
    digest(&text.replace("\\r\\n", "\\n"))
}

fn teammate_facts(plan: &ResolvedPlan, teammate: &Teammate) -> impl Serialize {
    let entries = teammate.exclusive_write.iter();
    let paths: Vec<&str> = entries.map(|entry| entry.text.as_str()).collect();
    // The first release counted a file with a built-in name, though it did not use it.
    let agent = plan.project.repo.agent(&teammate.agent_type.name);

    (
        &teammate.name.value,
        &teammate.agent_type.name.value,
        teammate.can_write(),
        &teammate.model.name.value,
        &teammate.prompt,
        paths,
        agent.map(agent_facts),
    )
}

fn agent_facts(agent: &CustomAgent) -> impl Serialize {
    (
        &agent.prompt,
        &agent.tools,
        &agent.disallowed_tools,
        &agent.memory,
    )
}

fn task_facts(task: &Task) -> impl Serialize {
    let blockers = task.blockers.iter();
    let positions: Vec<usize> = blockers.map(|blocker| blocker.value.into()).collect();

    (
        &task.id.value,
        &task.subject.value,
        &task.details.description,
        task.owner.map(usize::from),
        positions,
    )
}

/// Tells an edit from none. It is no defence against someone who can edit the script too.
pub fn digest(text: &str) -> String {
    sha1_smol::Sha1::from(text).digest().to_string()[..16].to_owned()
}
