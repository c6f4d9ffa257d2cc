//! Builds the branch again from copies of its commits, and moves it there in a way that a kill cannot tear.

use crate::base::error::{Error, Result};
use crate::base::text::backticked;
use crate::os::git::tree::{Changes, Rebased};
use crate::os::git::{CommitId, Git, Revision};
use crate::run::jobs::Context;
use crate::run::model::{Fact, Rewrite};
use crate::run::store::Writer;
use crate::run::workspace::branch::Branch;
use crate::run::workspace::{Repository, commit};

/// A commit that is to be copied.
pub struct Original {
    id: CommitId,
    /// The first, if it is a merge.
    pub parent: CommitId,
    pub is_merge: bool,
    /// What it changes in that parent.
    pub changes: Changes,
    /// The author's name, address and date.
    author: [String; 3],
    message: String,
}

impl Original {
    pub fn read(git: &Git, commit: &CommitId) -> Result<Self> {
        let format = "--format=%P%x00%an%x00%ae%x00%aI%x00%B";
        let fields = git.fields(&[
            "show",
            "--no-patch",
            "--no-show-signature",
            format,
            commit,
            "--",
        ])?;
        let Ok([parents, name, email, date, message]) = <[String; 5]>::try_from(fields) else {
            return Err(Error::new(format!("cannot read the commit {commit}")));
        };

        let parent = CommitId(parents.split(' ').next().unwrap_or_default().to_owned());
        Ok(Self {
            id: commit.clone(),
            is_merge: parents.contains(' '),
            changes: git.diff_trees(&parent, commit)?,
            parent,
            author: [name, email, date],
            message: format!("{}\n", message.trim_end()),
        })
    }

    pub fn changes_on(&self, git: &Git, onto: &Revision) -> Result<Rebased> {
        git.rebase(&self.changes, &git.diff_trees(&self.parent, &onto.tree)?)
    }

    /// A commit of these changes, with the author and the message of this one.
    pub fn copy(
        &self,
        context: &Context<'_>,
        onto: &Revision,
        changes: &Changes,
    ) -> Result<Revision> {
        let git = &context.repository.git;
        let [name, email, date] = &self.author;
        let as_author = commit::author(git)?
            .with("GIT_AUTHOR_NAME", name)
            .with("GIT_AUTHOR_EMAIL", email)
            .with("GIT_AUTHOR_DATE", date);

        let tree = git.apply(&onto.tree, changes)?;
        commit::create(
            &as_author,
            &context.supervisor,
            &tree,
            &onto.commit,
            &self.message,
        )
    }

    /// The refusal of an option that cannot carry this commit over.
    pub fn would_be_lost(&self, context: &Context<'_>, option: &str, why: &str) -> Error {
        Error::new(format!(
            "`{option}` would lose the commit {} ({}), which {why}; take it off `{}` first",
            backticked(self.message.lines().next().unwrap_or_default()),
            self.id,
            context.team().branch()
        ))
    }
}

/// Saves a fact, and then moves the branch as its `rewrite` asks.
pub fn record(repository: &Repository, facts: &mut Writer, fact: Fact) -> Result<()> {
    // If the run is killed before the branch has moved, only this ref keeps git from pruning the new commits.
    if let Fact::Rebased { rewrite, .. }
    | Fact::WorkDiscarded {
        rewrite: Some(rewrite),
        ..
    } = &fact
    {
        repository.set_reference("rewritten", &rewrite.to.commit)?;
    }
    facts.record(fact)?;
    move_branch(repository, facts)
}

/// Makes the move of the branch that the state still owes, if there is one.
pub fn move_branch(repository: &Repository, facts: &mut Writer) -> Result<()> {
    let Some(Rewrite { from, to, .. }) = &facts.state.rewrite else {
        return Ok(());
    };

    let branch = Branch::of(repository);
    if branch.tip()?.as_ref() == Some(from) {
        branch.ensure_not_checked_out()?;
        let kept_in = repository.keep("replaced", from)?;
        branch.set(&to.commit, Some(from))?;
        repository.note(format!(
            "the commits that leave `{}` are kept in `{kept_in}`",
            branch.name
        ));
    }
    facts.record(Fact::BranchRewritten)
}
