//! The prompts, runbooks, scripts and pages, which are template files beside this one.

mod escape;

use std::sync::LazyLock;
use std::time::Duration;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde::Serialize;

use crate::words;

const TEMPLATES: &[(&str, &str)] = &[
    ("closing.txt", include_str!("closing.txt.jinja")),
    ("coordinator.md", include_str!("coordinator.md.jinja")),
    ("graph.dot", include_str!("graph.dot.jinja")),
    ("graph.mmd", include_str!("graph.mmd.jinja")),
    ("handoff.txt", include_str!("handoff.txt.jinja")),
    ("headless.sh", include_str!("headless.sh.jinja")),
    ("history.md", include_str!("history.md.jinja")),
    ("imported.yaml", include_str!("imported.yaml.jinja")),
    ("new.yaml", include_str!("new.yaml.jinja")),
    ("outcome.md", include_str!("outcome.md.jinja")),
    ("page.css", include_str!("page.css")),
    ("page.html", include_str!("page.html.jinja")),
    ("page.js", include_str!("page.js")),
    ("pattern.toml", include_str!("pattern.toml.jinja")),
    ("preview.txt", include_str!("preview.txt.jinja")),
    ("prompt.md", include_str!("prompt.md.jinja")),
    ("rubric.md", include_str!("rubric.md.jinja")),
    ("runbook.md", include_str!("runbook.md.jinja")),
    ("script.sh", include_str!("script.sh.jinja")),
    ("shell.sh", include_str!("shell.sh.jinja")),
    ("steps.md", include_str!("steps.md.jinja")),
    ("suggestion.txt", include_str!("suggestion.txt.jinja")),
    ("workflow.js", include_str!("workflow.js.jinja")),
];

static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut environment = Environment::new();
    let syntax = SyntaxConfig::builder()
        .trim_blocks(true)
        .lstrip_blocks(true)
        .keep_trailing_newline(true)
        .build();
    environment.set_syntax(syntax.expect("the delimiters are the default ones"));
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(|name| {
        if name.ends_with(".html") {
            AutoEscape::Html
        } else {
            AutoEscape::None
        }
    });
    environment.set_loader(|name| {
        Ok(TEMPLATES
            .iter()
            .find(|(known, _)| *known == name)
            .map(|(_, text)| (*text).to_owned()))
    });
    environment.add_filter("code", |text: &str| code_span(text));
    environment.add_filter("codes", |texts: Vec<String>| {
        texts
            .iter()
            .map(|text| code_span(text))
            .collect::<Vec<_>>()
            .join(", ")
    });
    environment.add_filter("line", |text: &str| words::one_line(text));
    environment.add_filter("cell", |text: &str| {
        words::one_line(text).replace('|', "\\|")
    });
    environment.add_filter("shell", |text: &str| crate::shell::quote(text));
    environment.add_filter("yaml", |text: &str| escape::yaml(text));
    environment.add_filter("prose", |text: &str, indent: usize| {
        escape::yaml_prose(text, indent)
    });
    environment.add_filter("comment", |text: &str| escape::comment(text));
    environment.add_filter("toml", |value: minijinja::Value| escape::toml(&value));
    environment.add_filter("dot", |text: &str| escape::dot(text));
    environment.add_filter("mermaid", |text: &str| escape::mermaid(text));
    environment.add_filter("counted", |number: usize, noun: &str| {
        words::count(number, noun)
    });
    environment.add_filter("thousands", words::thousands);
    environment.add_filter("dollars", words::dollars);
    environment.add_filter("duration", |seconds: f64| {
        words::duration(Duration::from_secs_f64(seconds))
    });
    environment
});

pub fn render(name: &str, context: &impl Serialize) -> String {
    let rendered = ENVIRONMENT
        .get_template(name)
        .and_then(|template| template.render(Serde(context)));
    rendered.unwrap_or_else(|error| panic!("the template `{name}` is broken: {error}"))
}

/// Markdown code that no backtick in the text can end.
fn code_span(text: &str) -> String {
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = (
        "`".repeat(longest_run + 1),
        if longest_run > 0 { " " } else { "" },
    );
    format!("{fence}{pad}{text}{pad}{fence}")
}
