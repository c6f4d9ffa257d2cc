//! The module names that a TypeScript or JavaScript file asks for.

use std::ops::Range;

use oxc_allocator::Allocator;
use oxc_ast::ast::{
    CallExpression, Expression, ImportExpression, TSExternalModuleReference, TSImportType,
};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{SourceType, Span};
use oxc_syntax::module_record::ExportExportName;

use crate::base::source::Source;
use crate::imports::EVERY_NAME;
use crate::paths::split_last;

/// A module name as it is written.
pub struct Request {
    pub specifier: String,
    pub line: usize,
    /// The name under which the file exports what it asks for.
    pub re_exports: Option<String>,
}

struct Collector<'s> {
    source: &'s Source,
    /// Where in the file the code that is being read starts.
    offset: usize,
    /// A CommonJS `index.js` has no `export` statement, and is taken to pass on all that it requires.
    is_index: bool,
    requests: Vec<Request>,
}

/// `None` if the file does not parse.
pub fn requests(file: &str, source: &Source) -> Option<Vec<Request>> {
    let text = source.text();
    let mut collector = Collector {
        source,
        offset: 0,
        is_index: split_last(file).1.starts_with("index."),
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
    let end = text.find(|character| {
        is_quoted ^= character == '"';
        character == '>' && !is_quoted
    })?;
    Some(end + 1)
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

        let record = &parsed.module_record;
        for (specifier, places) in record.requested_modules.iter() {
            for place in places {
                self.add(specifier, place.span, None);
            }
        }

        let named = record.indirect_export_entries.iter();
        let passed_on = named.chain(&record.star_export_entries);
        for entry in passed_on.chain(&record.local_export_entries) {
            // `import * as a from './a'` with `export { a }` is listed as a local export.
            let mut imports = record.import_entries.iter();
            let import = imports.find(|it| entry.local_name.name() == Some(it.local_name.name));
            let imported = import.map(|it| &it.module_request);
            if let Some(module) = entry.module_request.as_ref().or(imported) {
                // Without a name, whoever imports the file may use the module.
                let name = match &entry.export_name {
                    ExportExportName::Name(it) if it.name != "default" => it.name.as_str(),
                    _ => EVERY_NAME,
                };
                self.add(&module.name, module.span, Some(name));
            }
        }
        self.visit_program(&parsed.program);
        Some(())
    }

    fn add(&mut self, specifier: &str, span: Span, re_exports: Option<&str>) {
        let (line, _) = self.source.position(self.offset + span.start as usize);
        self.requests.push(Request {
            specifier: specifier.to_owned(),
            line,
            re_exports: re_exports.map(str::to_owned),
        });
    }
}

/// Finds the imports that are no `import` or `export` statement.
impl<'a> Visit<'a> for Collector<'_> {
    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        if let Some(name) = call.common_js_require() {
            self.add(&name.value, name.span, self.is_index.then_some(EVERY_NAME));
        }
        walk::walk_call_expression(self, call);
    }

    fn visit_import_expression(&mut self, import: &ImportExpression<'a>) {
        if let Expression::StringLiteral(name) = &import.source {
            self.add(&name.value, name.span, None);
        }
    }

    fn visit_ts_external_module_reference(&mut self, import: &TSExternalModuleReference<'a>) {
        self.add(&import.expression.value, import.span, None);
    }

    fn visit_ts_import_type(&mut self, import: &TSImportType<'a>) {
        self.add(&import.source.value, import.span, None);
        walk::walk_ts_import_type(self, import);
    }
}
