//! Reads a YAML tree as a plan. A mistake is recorded, and reading goes on.
//!
//! The key of a mistake joins the `InvalidKeys`, and a rule that needs that key is skipped. So one check reports all
//! that it can, and nothing twice.

use super::fields::Fields;
use super::keys::{self, Key};
use super::reader::{PathExists, Reader};
use super::sizing::Sizing;
use super::{Criterion, Details, Lead, Plan, Settings, SpawnOptions, Task, Teammate, Waiver};
use crate::base::finding::{Finding, ReadError};
use crate::base::limits;
use crate::base::source::Span;
use crate::base::text::same_name;
use crate::base::yaml::{Node, Value};

/// Reads a plan, and adds its mistakes to `findings`. Without a plan there is at least one.
pub fn read(root: &Node, path_exists: PathExists, findings: &mut Vec<Finding>) -> Option<Plan> {
    let mut reader = Reader {
        path_exists: Some(path_exists),
        ..Reader::default()
    };
    let plan = plan(&mut reader, root);

    findings.append(&mut reader.findings);
    plan.filter(|_| !reader.is_over_limit)
}

fn plan(reader: &mut Reader, root: &Node) -> Option<Plan> {
    if root.is_null() {
        let finding = ReadError::Shape
            .at(Span::default(), "the plan is empty")
            .help("the shortest plan is two lines: `team_name: login` and `pattern: A`");
        return reader.refuse(finding);
    }

    for (key, limit) in [
        (Key::Teammates, limits::TEAMMATES),
        (Key::Tasks, limits::TASKS),
    ] {
        if let Some(span) = find_longer_list(root, key, limit) {
            reader.exceed(span, limit, key.name());
            return None;
        }
    }

    let mut fields = Fields::new(reader, root, &keys::PLAN)?;
    fields.optional(Key::Version, Reader::version);
    let mut plan = Plan {
        team_name: fields.required(Key::TeamName, Reader::text),
        pattern: fields.optional(Key::Pattern, Reader::text),
        settings: settings(&mut fields),
        lead: fields.optional(Key::Lead, lead).unwrap_or_default(),
        roster: fields.key_span(Key::Teammates),
        teammates: fields.list(Key::Teammates, teammate),
        tasks: fields.list(Key::Tasks, task),
        invalid_keys: fields.invalid_keys,
    };

    plan.settings.unquoted = std::mem::take(&mut reader.unquoted);
    require_team(reader, &plan);
    Some(plan)
}

/// Where `key` is written, if its list has more than `limit` items.
fn find_longer_list(mapping: &Node, key: Key, limit: usize) -> Option<Span> {
    for pair in mapping.pairs() {
        let is_too_long = matches!(&pair.value.value, Value::List(items) if items.len() > limit);
        let name = pair.key.text().unwrap_or_default();
        if is_too_long && same_name(name.trim(), key.name()) {
            return Some(pair.key.span);
        }
    }

    None
}

/// Reports a plan that gives no way to know who is on the team.
fn require_team(reader: &mut Reader, plan: &Plan) {
    let has_team = !plan.teammates.is_empty() || plan.pattern.is_some();
    if has_team || plan.invalid_keys.has_any(&[Key::Teammates, Key::Pattern]) {
        return;
    }

    let name_span = plan.team_name.as_ref().map(|name| name.span);
    let span = plan.roster.or(name_span).unwrap_or_default();
    let finding = ReadError::Shape
        .at(span, "the plan has no teammates and no pattern")
        .help("list `teammates`, or name a `pattern`; `teamplan patterns` shows them");
    reader.report(finding);
}

fn settings(fields: &mut Fields<'_>) -> Settings {
    let sizing_key = fields.key_span(Key::Sizing).unwrap_or_default();
    let (verify, verify_span) = verify(fields);

    Settings {
        description: fields.optional(Key::Description, Reader::string),
        sizing: fields
            .optional(Key::Sizing, sizing)
            .map(|sizing| sizing_key.holding(sizing)),
        shared_read: fields.optional_list(Key::SharedRead, Reader::entries),
        protected: fields.list(Key::Protected, Reader::positive_entries),
        generated: fields.list(Key::Generated, Reader::positive_entries),
        runtime: fields.optional(Key::Runtime, Reader::runtime),
        workspace: fields.optional(Key::Workspace, Reader::bare_choice),
        unowned: fields.optional(Key::Unowned, Reader::choice),
        allowed_tools: bare_names(fields, Key::AllowedTools),
        setup: fields.optional(Key::Setup, Reader::string),
        verify,
        verify_span,
        max_cost: fields.optional(Key::MaxCost, Reader::dollars),
        retries: fields.optional(Key::Retries, Reader::count),
        timeout: fields.optional(Key::Timeout, Reader::duration),
        allow: fields.list(Key::Allow, waiver),
        key_spans: fields.key_spans(),
        unquoted: Vec::new(),
    }
}

/// The command of `verify`, unless it is empty, and its place.
fn verify(fields: &mut Fields<'_>) -> (Option<String>, Span) {
    let text = fields
        .optional(Key::Verify, Reader::text)
        .unwrap_or_default();
    ((!text.is_empty()).then_some(text.value), text.span)
}

/// A list of names whose places are not needed.
fn bare_names(fields: &mut Fields<'_>, key: Key) -> Vec<String> {
    let names = fields.list(key, Reader::names);
    names.into_iter().map(|name| name.value).collect()
}

fn sizing(reader: &mut Reader, node: &Node) -> Option<Sizing> {
    let mut fields = Fields::new(reader, node, &keys::SIZING)?;
    let sizing = Sizing {
        files_changed: fields.optional(Key::FilesChanged, Reader::count),
        work_areas: fields.optional(Key::WorkAreas, Reader::count),
        complexity: fields.optional(Key::Complexity, Reader::bare_choice),
        time_pressure: fields.optional(Key::TimePressure, Reader::bare_choice),
    };

    // A headcount that rests on only some of the factors could be wrong.
    fields.invalid_keys.is_empty().then_some(sizing)
}

fn lead(reader: &mut Reader, node: &Node) -> Option<Lead> {
    let mut fields = Fields::new(reader, node, &keys::LEAD)?;

    Some(Lead {
        model: fields.optional(Key::Model, Reader::text),
        agent_type: fields.optional(Key::AgentType, Reader::text),
        exclusive_write: fields.list(Key::ExclusiveWrite, Reader::entries),
        invalid_keys: fields.invalid_keys,
    })
}

fn teammate(reader: &mut Reader, node: &Node) -> Option<Teammate> {
    let mut fields = Fields::new(reader, node, &keys::TEAMMATE)?;
    let name = fields.required(Key::Name, Reader::text);

    // The other keys are read even without a name, so that one run reports all their mistakes.
    let teammate = Teammate {
        name: name.clone().unwrap_or_default(),
        role: fields.optional(Key::Role, Reader::text),
        subagent_type: fields.optional(Key::SubagentType, Reader::text),
        model: fields.optional(Key::Model, Reader::text),
        description: fields
            .optional(Key::Description, Reader::text)
            .filter(|text| !text.is_empty()),
        prompt: fields.optional(Key::Prompt, Reader::string),
        exclusive_write: fields.optional_list(Key::ExclusiveWrite, Reader::entries),
        shared_read: fields.optional_list(Key::SharedRead, Reader::entries),
        launch: SpawnOptions {
            runtime: fields.optional(Key::Runtime, Reader::runtime),
            mode: fields.optional(Key::Mode, Reader::choice),
            isolation: fields.optional(Key::Isolation, Reader::choice),
            effort: fields.optional(Key::Effort, Reader::choice),
            run_in_background: fields.optional(Key::RunInBackground, Reader::flag),
            allowed_tools: bare_names(&mut fields, Key::AllowedTools),
            key_spans: fields.key_spans(),
        },
        uses: bare_names(&mut fields, Key::Uses),
        invalid_keys: fields.invalid_keys,
    };

    match name {
        Some(_) => Some(teammate),
        None => reader.skip_value(),
    }
}

fn task(reader: &mut Reader, node: &Node) -> Option<Task> {
    let mut fields = Fields::new(reader, node, &keys::TASK)?;
    let id = fields.required(Key::Id, Reader::text);
    let subject = fields.required(Key::Subject, Reader::text);
    let owner = fields
        .optional(Key::Owner, Reader::text)
        .filter(|owner| !owner.is_empty());
    let kind = fields.optional(Key::Kind, Reader::choice);
    let blocked_by = fields.list(Key::BlockedBy, Reader::names);
    let blocks = fields.list(Key::Blocks, Reader::names);
    let (verify, verify_span) = verify(&mut fields);

    let details = Details {
        description: fields.optional(Key::Description, Reader::string),
        active_form: fields.optional(Key::ActiveForm, Reader::string),
        metadata: fields.optional(Key::Metadata, Reader::metadata),
        complexity: fields.optional(Key::Complexity, Reader::bare_choice),
        security: fields
            .optional(Key::Security, Reader::flag)
            .unwrap_or(false),
        files: fields.list(Key::Files, Reader::entries),
        verify,
        verify_span,
        recheck: fields.optional(Key::Recheck, Reader::flag),
        question: fields.optional(Key::Question, Reader::string),
        uses: bare_names(&mut fields, Key::Uses),
        estimate: fields.optional(Key::Estimate, Reader::duration),
        retries: fields.optional(Key::Retries, Reader::count),
        timeout: fields.optional(Key::Timeout, Reader::duration),
        rubric: fields.list(Key::Rubric, criterion),
    };

    let invalid_keys = fields.invalid_keys;
    let id = id.or_else(|| reader.skip_value())?;
    let subject = subject.unwrap_or_else(|| id.span.holding(String::new()));

    Some(Task {
        id,
        subject,
        owner,
        kind,
        blocked_by,
        blocks,
        details,
        invalid_keys,
    })
}

fn criterion(reader: &mut Reader, node: &Node) -> Option<Criterion> {
    let mut fields = Fields::new(reader, node, &keys::CRITERION)?;
    let criterion = fields.required(Key::Criterion, Reader::string);
    let weight = fields.optional(Key::Weight, Reader::weight).unwrap_or(1.0);
    let threshold = fields.required(Key::Threshold, Reader::fraction);

    match (criterion, threshold) {
        (Some(criterion), Some(threshold)) => Some(Criterion {
            criterion,
            weight,
            threshold,
        }),
        _ => reader.skip_value(),
    }
}

fn waiver(reader: &mut Reader, node: &Node) -> Option<Waiver> {
    let mut fields = Fields::new(reader, node, &keys::WAIVER)?;
    let rule = fields.required(Key::Rule, Reader::text);
    let reason = fields.required(Key::Reason, Reader::string);
    let subjects = fields.list(Key::For, Reader::names);

    Some(Waiver {
        rule: rule?,
        reason: reason?,
        subjects,
    })
}
