//! `teamplan lsp`

use lsp_server::Message;
use serde_json::{Value, json};

use crate::support::Scratch;

const TEAM: &str = "team_name: t\npattern: A\nteammates:\n  - name: api\n  - {name: \"qa\"}\ntasks:\n  - id: one\n    subject: Café 😀\n";

/// The messages of one session, which are sent all at once.
struct Session {
    scratch: Scratch,
    uri: String,
    input: String,
}

impl Session {
    fn new() -> Self {
        Self::with(json!({}))
    }

    fn with(capabilities: Value) -> Self {
        let scratch = Scratch::repo(&[]);
        let uri = format!("file://{}/not%20saved/a.team.yaml", scratch.root.display());
        let mut session = Self {
            scratch,
            uri,
            input: String::new(),
        };
        session.ask("initialize", json!({"capabilities": capabilities}));
        session
    }

    fn send(&mut self, body: impl ToString) {
        let body = body.to_string();
        self.input += &format!("Content-Length: {}\r\n\r\n{body}", body.len());
    }

    fn ask(&mut self, method: &str, mut params: Value) {
        params["textDocument"] = json!({"uri": self.uri});
        self.send(json!({"id": method, "method": method, "params": params}));
    }

    fn open(&mut self, text: &str) {
        let document = json!({"uri": self.uri, "languageId": "yaml", "version": 1, "text": text});
        self.send(json!({"method": "textDocument/didOpen", "params": {"textDocument": document}}));
    }

    /// All that the server says between the start and a clean shutdown.
    fn finish(self) -> Vec<Value> {
        let said = self.transcript();
        said[1..said.len() - 1].to_vec()
    }

    fn transcript(mut self) -> Vec<Value> {
        self.ask("shutdown", json!({}));
        self.send(json!({"method": "exit"}));
        let output = self
            .scratch
            .pipe(&["lsp", "--stdio"], &self.input)
            .success();
        let mut rest = output.as_bytes();
        std::iter::from_fn(|| {
            Message::read(&mut rest)
                .unwrap()
                .map(|message| json!(message))
        })
        .collect()
    }
}

/// The result of a request at the `¦` of a text.
fn at_cursor(method: &str, text: &str) -> Value {
    let before = text.split('¦').next().unwrap();
    let position = json!({"line": before.matches('\n').count(), "character": before.rsplit('\n').next().unwrap().encode_utf16().count()});
    let mut session = Session::new();
    session.open(&text.replace('¦', ""));
    let params = json!({"position": position, "range": {"start": position, "end": position}, "context": {"diagnostics": []}});
    session.ask(&format!("textDocument/{method}"), params);
    session
        .finish()
        .pop()
        .unwrap()
        .get("result")
        .expect("the request succeeds")
        .clone()
}

fn range(line: u32, start: u32, end: u32) -> Value {
    json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": end}})
}

#[test]
fn findings_and_fixes_count_utf16_units() {
    for (start, line, shift) in [("", 0, 0), ("\u{feff}", 0, 1), ("\u{feff}# é\r\n", 1, 0)] {
        let actions = at_cursor(
            "codeAction",
            &format!(
                "{start}{{team_name: t, description: é😀, pattern: A, lead: {{model: ¦opsu}}}}"
            ),
        );
        let marked = range(line, 59 + shift, 63 + shift);

        assert_eq!(actions[0]["diagnostics"][0]["range"], marked);
        let edits = actions[0]["edit"]["changes"]
            .as_object()
            .unwrap()
            .values()
            .next()
            .unwrap();

        assert_eq!(edits, &json!([{"range": marked, "newText": "opus"}]));
    }
}

#[test]
fn fixing_all_makes_only_safe_fixes() {
    let mut session = Session::new();
    session.open("team_name: t\npatern: A\nprotected: *.md\n");
    session.ask(
        "textDocument/codeAction",
        json!({"range": range(0, 0, 0), "context": {"diagnostics": [], "only": ["source.fixAll"]}}),
    );
    let uri = session.uri.clone();

    assert_eq!(
        session.finish()[1]["result"][0]["edit"]["changes"][uri][0]["newText"],
        "team_name: t\npatern: A\nprotected: \"*.md\"\n"
    );
}

fn offers(items: &Value, text: &str) -> bool {
    items
        .as_array()
        .unwrap()
        .iter()
        .any(|item| item["textEdit"]["newText"] == text)
}

#[test]
fn completion_knows_where_it_is_in_a_half_typed_plan() {
    for (typed, offered, withheld) in [
        ("ver¦", "verify: ", "team_name: "),
        ("    ¦", "owner: ", "subject: "),
        ("  - ¦", "subject: ", "model: "),
        ("    own¦: api", "owner", "id"),
        ("    owner: ¦", "qa", "one"),
        ("    kind: im¦ # later", "implement", "api"),
        ("    security: ¦", "true", "api"),
        ("    blockedBy:\n    - ¦", "one", "api"),
        ("    blocks: x, ¦", "one", "api"),
        (
            "  - {id: two, subject: 😀, blocked_by: [x, \"¦\n  - id: three",
            "three",
            "api",
        ),
        ("  - {id: two, ¦", "subject: ", "id: "),
        (
            "    description: |\n      id: prose\n    blocks: [¦]",
            "one",
            "prose",
        ),
        ("    rubric:\n      - ¦", "threshold: ", "id: "),
        ("lead:\n  model: ¦", "opus", "model: "),
        ("lead: {agent_type: ¦}", "Explore", "opus"),
        ("teammates:\n- role: ¦", "test-writer", "coder"),
        ("allow:\n  - rule: ¦", "write-overlap", "task-cycle"),
    ] {
        let items = at_cursor("completion", &format!("{TEAM}{typed}"));
        assert!(
            offers(&items, offered) && !offers(&items, withheld),
            "{typed}: {items}"
        );
    }

    assert_eq!(
        at_cursor(
            "completion",
            "pattern: E\ntasks: [{subject: 😀, owner: c¦x}]"
        )[0]["textEdit"],
        json!({"range": range(1, 29, 31), "newText": "coder"})
    );
    assert_eq!(at_cursor("completion", "# a comment ¦"), Value::Null);
}

#[test]
fn hover_explains_keys_names_and_rules() {
    for (typed, expected) in [
        (
            "    blocked¦By: [",
            "The ids of the tasks that it waits on.",
        ),
        ("  - {id: two, blocked_by: [o¦ne", "Café 😀"),
        ("    owner: ¦nobody", "`unknown-owner` reports"),
        (
            "allow: [{rule: write-¦overlap",
            "The client lets the second write replace the first.",
        ),
    ] {
        let hover = at_cursor("hover", &format!("{TEAM}{typed}"));
        assert!(
            hover["contents"]["value"]
                .as_str()
                .unwrap()
                .contains(expected),
            "{hover}"
        );
    }
}

#[test]
fn an_editor_gets_only_the_forms_that_it_can_take() {
    let able = json!({"textDocument": {
        "hover": {"contentFormat": ["markdown"]},
        "completion": {"completionItem": {"documentationFormat": ["plaintext", "markdown"]}},
        "codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}},
    }});

    for (capabilities, kind, actions) in [
        (json!({}), "plaintext", json!(true)),
        (
            able,
            "markdown",
            json!({"codeActionKinds": ["quickfix", "source.fixAll.teamplan"]}),
        ),
    ] {
        let mut session = Session::with(capabilities);
        session.open(TEAM);
        for method in ["textDocument/hover", "textDocument/completion"] {
            session.ask(method, json!({"position": {"line": 1, "character": 9}}));
        }

        let said = session.transcript();
        assert_eq!(
            said[0]["result"]["capabilities"]["codeActionProvider"],
            actions
        );
        assert_eq!(
            [
                &said[2]["result"]["contents"]["kind"],
                &said[3]["result"][0]["documentation"]["kind"]
            ],
            [kind; 2]
        );
    }
}

fn definition_range(typed: &str) -> Value {
    at_cursor("definition", &format!("{TEAM}{typed}"))["range"].clone()
}

#[test]
fn an_owner_or_blocker_leads_to_its_definition() {
    assert_eq!(definition_range("    owner: Q¦A"), range(4, 12, 14));
    assert_eq!(
        definition_range("  - {id: two, subject: é😀, blocked_by: [x, ¦one"),
        range(6, 8, 11)
    );
    assert_eq!(definition_range("    owner: ¦one"), Value::Null);
}

#[test]
fn nothing_stops_the_server() {
    let mut session = Session::new();
    session.ask("textDocument/hover", json!({}));
    session.ask("textDocument/rename", json!({}));
    session.send("{\"method\": \"half an emoji \\ud83d\"}");
    session.send(json!({"method": "textDocument/didChange", "params": 1}));
    let plan =
        format!("{TEAM}    files: &a [*.ts, 'a/{{b,c}}']\n    description: |\n      x\n\t<<: *a\n");

    for (end, _) in plan.char_indices() {
        session.open(&plan[..end]);
        for method in ["textDocument/completion", "textDocument/hover"] {
            session.ask(
                method,
                json!({"position": {"line": plan[..end].matches('\n').count(), "character": 999}}),
            );
        }

        session.ask(
            "textDocument/codeAction",
            json!({"range": range(8, 0, 999), "context": {"diagnostics": []}}),
        );
    }

    session.send(json!({"method": "textDocument/didClose", "params": {"textDocument": {"uri": session.uri}}}));
    let said = session.finish();
    assert_eq!(
        said.iter()
            .filter_map(|message| message["error"]["code"].as_i64())
            .collect::<Vec<_>>(),
        [-32602, -32601]
    );
    assert!(!json!(said).to_string().contains("unexpectedly"));
    assert_eq!(said.last().unwrap()["params"]["diagnostics"], json!([]));
}

#[test]
fn a_broken_config_is_a_finding() {
    let mut session = Session::new();
    session.scratch.write("teamplan.toml", "max_teammates = [");
    session.open("team_name: t\npattern: A\n");
    assert!(
        session.finish()[0]["params"]["diagnostics"][0]["message"]
            .as_str()
            .unwrap()
            .contains("teamplan.toml")
    );
}

#[test]
fn a_uri_may_have_bare_brackets() {
    let mut session = Session::new();
    session.uri = session.uri.replace("not%20saved", "[id]");
    session.open("{team_name: t, pattern: Z}");
    assert_eq!(
        session.finish()[0]["params"]["diagnostics"][0]["code"],
        "unknown-pattern"
    );
}
