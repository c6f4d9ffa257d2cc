//! Reads a YAML tree as a plan. A mistake is recorded, and reading goes on.

use super::fields::Fields;
use super::sizing::Sizing;
use super::values::Reader;
use super::{Criterion, Details, Lead, Plan, Settings, SpawnOptions, Task, Teammate, Waiver, keys};
use crate::base::finding::{Finding, ReadError};
use crate::base::limits;
use crate::base::source::Span;
use crate::base::yaml::{Node, Value};
use crate::plan::Key;

/// Without a plan there is at least one finding.
pub fn read(root: &Node, findings: &mut Vec<Finding>) -> Option<Plan> {
    let mut reader = Reader::default();
    let plan = plan(&mut reader, root);
    findings.append(&mut reader.findings);
    plan.filter(|_| !reader.is_over_limit)
}

fn plan(reader: &mut Reader, root: &Node) -> Option<Plan> {
    if root.is_null() {
        let finding = ReadError::Shape.at(Span::default(), "the plan is empty");
        return reader.refuse(
            finding.help("the shortest plan is two lines: `team_name: login` and `pattern: A`"),
        );
    }
    for (key, limit) in [("teammates", limits::TEAMMATES), ("tasks", limits::TASKS)] {
        let Value::Map(pairs) = &root.value else {
            break;
        };
        for pair in pairs.iter().filter(|pair| {
            pair.key
                .text()
                .is_some_and(|text| crate::base::text::same_name(text.trim(), key))
        }) {
            if matches!(&pair.value.value, Value::List(items) if items.len() > limit) {
                reader.exceed(pair.key.span, limit, key);
                return None;
            }
        }
    }
    let mut fields = Fields::new(reader, root, &keys::PLAN)?;
    fields.optional("version", Reader::version);
    let plan = Plan {
        team_name: fields.required("team_name", Reader::text),
        pattern: fields.optional("pattern", Reader::text),
        settings: settings(&mut fields),
        lead: fields.optional("lead", lead).unwrap_or_default(),
        roster: fields.key_span("teammates"),
        teammates: fields.list("teammates", teammate).unwrap_or_default(),
        tasks: fields.list("tasks", task).unwrap_or_default(),
        invalid_keys: fields.invalid_keys,
    };
    if plan.teammates.is_empty()
        && plan.pattern.is_none()
        && !plan.invalid_keys.has_any(&[Key::Teammates, Key::Pattern])
    {
        let span = plan
            .roster
            .or(plan.team_name.as_ref().map(|name| name.span))
            .unwrap_or_default();
        let finding = ReadError::Shape.at(span, "the plan has no teammates and no pattern");
        reader.report(
            finding.help("list `teammates`, or name a `pattern`; `teamplan patterns` shows them"),
        );
    }
    Some(plan)
}

fn settings(fields: &mut Fields<'_>) -> Settings {
    let sizing_key = fields.key_span("sizing").unwrap_or_default();
    Settings {
        description: fields.optional("description", Reader::string),
        sizing: fields
            .optional("sizing", sizing)
            .map(|sizing| sizing_key.holding(sizing)),
        shared_read: fields.list("shared_read", Reader::entries),
        protected: fields
            .list("protected", Reader::plain_entries)
            .unwrap_or_default(),
        generated: fields
            .list("generated", Reader::plain_entries)
            .unwrap_or_default(),
        allowed_tools: allowed_tools(fields),
        setup: fields.optional("setup", Reader::string),
        verify: fields.optional("verify", Reader::string),
        max_cost: fields.optional("max_cost", Reader::dollars),
        retries: fields.optional("retries", Reader::count),
        timeout: fields.optional("timeout", Reader::duration),
        allow: fields.list("allow", waiver).unwrap_or_default(),
    }
}

fn allowed_tools(fields: &mut Fields<'_>) -> Vec<String> {
    fields
        .list("allowed_tools", Reader::names)
        .into_iter()
        .flatten()
        .map(|rule| rule.value)
        .collect()
}

fn sizing(reader: &mut Reader, node: &Node) -> Option<Sizing> {
    let mut fields = Fields::new(reader, node, &keys::SIZING)?;
    let sizing = Sizing {
        files_changed: fields.optional("files_changed", Reader::count),
        work_areas: fields.optional("work_areas", Reader::count),
        complexity: fields
            .optional("complexity", Reader::choice)
            .map(|level| level.value),
        time_pressure: fields
            .optional("time_pressure", Reader::choice)
            .map(|level| level.value),
    };
    fields.invalid_keys.is_empty().then_some(sizing)
}

fn lead(reader: &mut Reader, node: &Node) -> Option<Lead> {
    let mut fields = Fields::new(reader, node, &keys::LEAD)?;
    Some(Lead {
        model: fields.optional("model", Reader::text),
        agent_type: fields.optional("agent_type", Reader::text),
        exclusive_write: fields
            .list("exclusive_write", Reader::entries)
            .unwrap_or_default(),
        invalid_keys: fields.invalid_keys,
    })
}

fn teammate(reader: &mut Reader, node: &Node) -> Option<Teammate> {
    let mut fields = Fields::new(reader, node, &keys::TEAMMATE)?;
    let name = fields.required("name", Reader::text);
    let teammate = Teammate {
        name: name.clone().unwrap_or(node.span.holding(String::new())),
        role: fields.optional("role", Reader::text),
        subagent_type: fields.optional("subagent_type", Reader::text),
        model: fields.optional("model", Reader::text),
        description: fields
            .optional("description", Reader::text)
            .filter(|text| !text.is_empty()),
        prompt: fields.optional("prompt", Reader::string),
        exclusive_write: fields.list("exclusive_write", Reader::entries),
        shared_read: fields.list("shared_read", Reader::entries),
        launch: SpawnOptions {
            mode: fields.optional("mode", Reader::choice),
            isolation: fields.optional("isolation", Reader::choice),
            effort: fields.optional("effort", Reader::choice),
            run_in_background: fields.optional("run_in_background", Reader::flag),
            allowed_tools: allowed_tools(&mut fields),
        },
        invalid_keys: fields.invalid_keys,
    };
    name.map(|_| teammate).or_else(|| reader.lose())
}

fn task(reader: &mut Reader, node: &Node) -> Option<Task> {
    let mut fields = Fields::new(reader, node, &keys::TASK)?;
    let (id, subject) = (
        fields.required("id", Reader::text),
        fields.required("subject", Reader::text),
    );
    let owner = fields
        .optional("owner", Reader::text)
        .filter(|owner| !owner.is_empty());
    let kind = fields.optional("kind", Reader::choice);
    let blocked_by = fields.list("blocked_by", Reader::names).unwrap_or_default();
    let blocks = fields.list("blocks", Reader::names).unwrap_or_default();
    let details = Details {
        description: fields.optional("description", Reader::string),
        active_form: fields.optional("active_form", Reader::string),
        metadata: fields.optional("metadata", Reader::metadata),
        complexity: fields
            .optional("complexity", Reader::choice)
            .map(|level| level.value),
        security: fields.optional("security", Reader::flag).unwrap_or(false),
        files: fields.list("files", Reader::entries).unwrap_or_default(),
        verify: fields.optional("verify", Reader::string),
        estimate: fields.optional("estimate", Reader::duration),
        retries: fields.optional("retries", Reader::count),
        timeout: fields.optional("timeout", Reader::duration),
        rubric: fields.list("rubric", criterion).unwrap_or_default(),
    };
    let invalid_keys = fields.invalid_keys;
    let id = id.or_else(|| reader.lose())?;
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
    let criterion = fields.required("criterion", Reader::string);
    let weight = fields.optional("weight", Reader::weight).unwrap_or(1.0);
    let threshold = fields.required("threshold", Reader::fraction);
    criterion
        .zip(threshold)
        .map(|(criterion, threshold)| Criterion {
            criterion,
            weight,
            threshold,
        })
        .or_else(|| reader.lose())
}

fn waiver(reader: &mut Reader, node: &Node) -> Option<Waiver> {
    let mut fields = Fields::new(reader, node, &keys::WAIVER)?;
    let (rule, reason) = (
        fields.required("rule", Reader::text),
        fields.required("reason", Reader::string),
    );
    let subjects = fields.list("for", Reader::names).unwrap_or_default();
    Some(Waiver {
        rule: rule?,
        reason: reason?,
        subjects,
    })
}
