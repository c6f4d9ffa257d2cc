//! Turns what would mend a finding into edits of the plan's text.

use std::cell::OnceCell;
use std::sync::Arc;

use super::aliases::AliasIndex;
use super::carve;
use super::layout::Layout;
use super::wait_on;
use crate::base::finding::{Edit, Fix};
use crate::base::ids::Owner;
use crate::base::source::{Source, Span};
use crate::base::text::{backticked, backticked_list, same_name};
use crate::base::yaml::{Node, Value};
use crate::check::ResolvedPlan;
use crate::check::project::Project;
use crate::check::report::Diagnostic;

/// The edits that mend one finding.
pub struct Patch {
    /// What it does, in a few words.
    pub title: String,
    /// Whether it leaves the plan's meaning as it was.
    pub is_safe: bool,
    pub edits: Vec<Edit>,
}

pub struct Fixer<'a> {
    project: &'a Project,
    source: &'a Arc<Source>,
    /// `None` if the text is not YAML.
    root: Option<&'a Node>,
    aliases: Option<AliasIndex<'a>>,
    /// Resolved when a fix first needs an owner's entries or the order of the tasks.
    plan: OnceCell<Option<ResolvedPlan>>,
}

impl<'a> Fixer<'a> {
    /// `root` is the tree of `source`, if it has one.
    pub fn new(project: &'a Project, source: &'a Arc<Source>, root: Option<&'a Node>) -> Self {
        Self {
            project,
            source,
            root,
            aliases: root.map(AliasIndex::new),
            plan: OnceCell::new(),
        }
    }

    /// `None` if the finding has no fix, or if there is no way to write it that changes nothing else.
    pub fn repair(&self, diagnostic: &Diagnostic) -> Option<Patch> {
        let marked = diagnostic.place.span;
        match diagnostic.fix.as_ref()? {
            Fix::Quote => self.quote(marked),
            Fix::Value { text, safe } => self.replace(marked, text, *safe),
            Fix::Edits { title, edits } => Some(Patch {
                title: (*title).to_owned(),
                is_safe: false,
                edits: edits.clone(),
            }),
            Fix::CarveOut { owner, added } => self.carve_out(*owner, added),
            Fix::WaitOn(blocker) => self.wait_on(marked, blocker),
        }
    }

    pub(super) fn plan(&self) -> Option<&ResolvedPlan> {
        self.plan
            .get_or_init(|| self.project.resolve(self.source, &mut Vec::new()))
            .as_ref()
    }

    fn quote(&self, marked: Span) -> Option<Patch> {
        // The value may go on below the marked line. Double quotes fold those lines just as their
        // absence does.
        let mut uses = self.aliases.as_ref()?.starting_at(marked.start());
        let unquoted = uses.find(|found| matches!(found.node.value, Value::Unquoted(_)))?;
        let span = unquoted.node.span;

        let escaped = self.source.text()[span.range()]
            .replace('\\', "\\\\")
            .replace('"', "\\\"");
        Some(Patch {
            title: "put it in quotes".to_owned(),
            is_safe: true,
            edits: vec![(span, format!("\"{escaped}\""))],
        })
    }

    fn replace(&self, marked: Span, text: &str, means_the_same: bool) -> Option<Patch> {
        let uses = self.aliases.as_ref()?.of(marked);
        let first = uses.clone().next()?;

        // `model: &m claude-opus-5` may be shortened, but not if `prompt: *m` reads it too.
        let has_one_meaning = uses
            .filter_map(|found| found.key)
            .all(|key| first.key.is_some_and(|first| same_name(first, key)));

        Some(Patch {
            title: format!("write {}", backticked(text)),
            is_safe: means_the_same && has_one_meaning,
            edits: vec![Layout(self.source).replace_value(first.node, text)?],
        })
    }

    fn wait_on(&self, id: Span, blocker: &str) -> Option<Patch> {
        let aliases = self.aliases.as_ref()?;
        let edits = wait_on::edits(Layout(self.source), aliases, id, blocker)?;

        Some(Patch {
            title: format!("add {} to `blocked_by`", backticked(blocker)),
            is_safe: false,
            edits,
        })
    }

    fn carve_out(&self, owner: Owner, added: &[String]) -> Option<Patch> {
        let aliases = self.aliases.as_ref()?;
        let plan = self.plan()?;
        let edits = carve::edits(plan, self.root?, aliases, owner, added)?;

        let entries = backticked_list(added, "and");
        let name = backticked(&plan.ownership.sets[owner].name);
        Some(Patch {
            title: format!("add {entries} to the `exclusive_write` of {name}"),
            is_safe: false,
            edits,
        })
    }
}
