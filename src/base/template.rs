//! The prompts, runbooks, scripts and pages, whose templates lie beside the code that renders them.

use std::sync::LazyLock;
use std::time::Duration;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde::Serialize;

use super::{escape, text};

/// Every file in a `templates` folder, by its name without `.jinja`. `build.rs` makes the list.
const TEMPLATES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/templates.rs"));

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
    environment.add_filter("line", |text: &str| text::one_line(text));
    environment.add_filter("cell", |text: &str| {
        text::one_line(text).replace('|', "\\|")
    });
    environment.add_filter("shell", |text: &str| crate::base::escape::quote(text));
    environment.add_filter("yaml", |text: &str| escape::yaml(text));
    environment.add_filter("prose", |text: &str, indent: usize| {
        escape::yaml_prose(text, indent)
    });
    environment.add_filter("comment", |text: &str| escape::comment(text));
    environment.add_filter("toml", |value: minijinja::Value| escape::toml(&value));
    environment.add_filter("dot", |text: &str| escape::dot(text));
    environment.add_filter("mermaid", |text: &str| escape::mermaid(text));
    environment.add_filter("counted", |number: usize, noun: &str| {
        text::count(number, noun)
    });
    environment.add_filter("thousands", text::thousands);
    environment.add_filter("dollars", text::dollars);
    environment.add_filter("duration", |seconds: f64| {
        text::duration(Duration::from_secs_f64(seconds))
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
