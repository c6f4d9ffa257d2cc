//! The module names that a TypeScript or JavaScript file asks for.

use std::ops::Range;

use oxc_allocator::Allocator;
use oxc_ast::ast::{
    CallExpression, Expression, ImportExpression, TSExternalModuleReference, TSImportType,
};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{SourceType, Span};

use crate::base::source::Source;

/// A module name as it is written.
pub struct Request {
    pub specifier: String,
    pub line: usize,
}

struct Collector<'s> {
    source: &'s Source,
    /// Where in the file the code that is being read starts.
    offset: usize,
    requests: Vec<Request>,
}

/// `None` if the file does not parse.
pub fn requests(file: &str, source: &Source) -> Option<Vec<Request>> {
    let text = source.text();
    let mut collector = Collector {
        source,
        offset: 0,
        requests: Vec::new(),
    };

    match SourceType::from_path(file) {
        // Projects put JSX in `.js` files too.
        Ok(kind) => collector.read(
            0..text.len(),
            kind.with_jsx(kind.is_jsx() || kind.is_javascript()),
        )?,
        Err(_) => {
            for block in script_blocks(text) {
                collector.read(block, SourceType::ts())?;
            }
        }
    }
    Some(collector.requests)
}

/// What stands between the `<script>` tags of a Vue or Svelte component.
fn script_blocks(text: &str) -> Vec<Range<usize>> {
    let mut blocks = Vec::new();
    for (end, _) in text.match_indices("</script>") {
        if let Some(tag) = text[..end].rfind("<script")
            && let Some(length) = tag_length(&text[tag..end])
        {
            blocks.push(tag + length..end);
        }
    }
    blocks
}

/// An attribute such as `generic="T extends List<U>"` can hold a `>`.
fn tag_length(text: &str) -> Option<usize> {
    let mut is_quoted = false;
    for (at, character) in text.char_indices() {
        match character {
            '"' => is_quoted = !is_quoted,
            '>' if !is_quoted => return Some(at + 1),
            _ => {}
        }
    }
    None
}

impl Collector<'_> {
    fn read(&mut self, code: Range<usize>, kind: SourceType) -> Option<()> {
        let allocator = Allocator::default();
        let options = ParseOptions {
            allow_return_outside_function: true,
            ..ParseOptions::default()
        };
        self.offset = code.start;
        let parser = Parser::new(&allocator, &self.source.text()[code], kind);
        let parsed = parser.with_options(options).parse();
        if parsed.panicked {
            return None;
        }

        for (specifier, places) in parsed.module_record.requested_modules.iter() {
            for place in places {
                self.add(specifier, place.span);
            }
        }
        self.visit_program(&parsed.program);
        Some(())
    }

    fn add(&mut self, specifier: &str, span: Span) {
        let (line, _) = self.source.position(self.offset + span.start as usize);
        let specifier = specifier.to_owned();
        self.requests.push(Request { specifier, line });
    }
}

/// Finds the imports that are no `import` or `export` statement.
impl<'a> Visit<'a> for Collector<'_> {
    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        if let Some(name) = call.common_js_require() {
            self.add(&name.value, name.span);
        }
        walk::walk_call_expression(self, call);
    }

    fn visit_import_expression(&mut self, import: &ImportExpression<'a>) {
        if let Expression::StringLiteral(name) = &import.source {
            self.add(&name.value, name.span);
        }
    }

    fn visit_ts_external_module_reference(&mut self, import: &TSExternalModuleReference<'a>) {
        self.add(&import.expression.value, import.span);
    }

    fn visit_ts_import_type(&mut self, import: &TSImportType<'a>) {
        self.add(&import.source.value, import.span);
        walk::walk_ts_import_type(self, import);
    }
}
