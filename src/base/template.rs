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

static ENVIRONMENT: LazyLock<Environment<'static>> = LazyLock::new(environment);

/// Fills in a template. Templates are compiled in, so an error is a bug and not bad input.
pub fn render(name: &str, context: &impl Serialize) -> String {
    let rendered = ENVIRONMENT
        .get_template(name)
        .and_then(|template| template.render(Serde(context)));
    rendered.unwrap_or_else(|error| panic!("the template `{name}` is broken: {error}"))
}

fn environment() -> Environment<'static> {
    let syntax = SyntaxConfig::builder()
        .trim_blocks(true)
        .lstrip_blocks(true)
        .keep_trailing_newline(true)
        .build()
        .expect("the delimiters are the default ones");

    let mut environment = Environment::new();
    environment.set_syntax(syntax);
    environment.set_undefined_behavior(UndefinedBehavior::Strict);
    environment.set_auto_escape_callback(auto_escape);
    environment.set_loader(|name| {
        let found = TEMPLATES.iter().find(|(known, _)| *known == name);
        Ok(found.map(|(_, text)| (*text).to_owned()))
    });

    add_escape_filters(&mut environment);
    add_wording_filters(&mut environment);
    environment
}

fn auto_escape(name: &str) -> AutoEscape {
    if name.ends_with(".html") {
        AutoEscape::Html
    } else {
        AutoEscape::None
    }
}

/// The filters that keep a plan's text as text in each language that we write.
fn add_escape_filters(environment: &mut Environment<'_>) {
    environment.add_filter("code", code_span);
    environment.add_filter("codes", code_spans);
    environment.add_filter("fenced", code_block);
    environment.add_filter("markdown", escape::markdown);
    environment.add_filter("shorten", |text: &str, most: usize| {
        text::shorten(text, most).into_owned()
    });
    environment.add_filter("line", text::one_line);
    environment.add_filter("cell", table_cell);
    environment.add_filter("shell", escape::quote);
    environment.add_filter("yaml", escape::yaml);
    environment.add_filter("prose", escape::yaml_prose);
    environment.add_filter("comment", escape::comment);
    environment.add_filter("toml", |value: minijinja::Value| escape::toml(&value));
    environment.add_filter("dot", escape::dot);
    environment.add_filter("mermaid", escape::mermaid);
}

/// The filters that write quantities as people do.
fn add_wording_filters(environment: &mut Environment<'_>) {
    environment.add_filter("counted", text::count);
    environment.add_filter("thousands", text::thousands);
    environment.add_filter("dollars", text::dollars);
    environment.add_filter("duration", |seconds: f64| {
        text::duration(Duration::from_secs_f64(seconds))
    });
}

/// Markdown code that no backtick in the text can end.
fn code_span(text: &str) -> String {
    let longest_run = longest_run_of_backticks(text);
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// A Markdown block that no line of the text can end. It is wrapped, since a viewer would not wrap it.
fn code_block(text: &str) -> String {
    const WIDTH: usize = 100;

    let fence = "`".repeat(longest_run_of_backticks(text).max(2) + 1);
    let wrapped = textwrap::fill(text.trim_end(), WIDTH);
    format!("{fence}text\n{wrapped}\n{fence}")
}

fn longest_run_of_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

fn code_spans(texts: Vec<String>) -> String {
    let spans: Vec<String> = texts.iter().map(|text| code_span(text)).collect();
    spans.join(", ")
}

/// Text for a cell of a Markdown table, which a line break or a `|` would end.
fn table_cell(text: &str) -> String {
    text::one_line(text).replace('|', "\\|")
}
