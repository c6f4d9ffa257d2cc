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
        Self::with(json!({"textDocument": {"codeAction": {"codeActionLiteralSupport": {}}}}))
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
            "Under a lead, the second write replaces the first.",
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

const OVERLAP: &str = "team_name: t
protected: *.md
teammates:
  - {name: api, exclusive_write: [src/**]}
  - {name: qa, exclusive_write: [src/a.ts]}
";

/// What the server says of a plan with a fault that has two places, and one that has a fix.
fn findings_and_actions(mut session: Session) -> Vec<Value> {
    session.open(OVERLAP);
    let earlier = json!({"range": range(0, 0, 0), "message": "", "relatedInformation": [
        {"location": {"uri": session.uri, "range": range(0, 0, 0)}, "message": ""},
    ]});
    session.ask(
        "textDocument/codeAction",
        json!({"range": range(1, 0, 0), "context": {"diagnostics": [earlier]}}),
    );
    session.open(&OVERLAP.replace("*.md", "a.md"));
    session.finish()
}

fn able_editor() -> Session {
    Session::with(json!({"textDocument": {
        "publishDiagnostics": {"relatedInformation": true, "versionSupport": true},
        "codeAction": {"codeActionLiteralSupport": {}, "isPreferredSupport": true},
    }}))
}

#[test]
fn only_the_fields_that_the_editor_declared_are_sent() {
    let bare = findings_and_actions(Session::with(json!({})));
    let with_literals = json!(findings_and_actions(Session::new())).to_string();
    let able = json!(findings_and_actions(able_editor())).to_string();

    assert_eq!(bare[1]["result"], json!([]));
    assert!(bare[2].to_string().contains("line 4: `api` writes this"));
    assert!(with_literals.contains("newText"));
    for field in ["\"relatedInformation\"", "\"version\"", "\"isPreferred\""] {
        assert!(
            able.contains(field) && !with_literals.contains(field),
            "{field}"
        );
    }
}

#[test]
fn an_unescaped_uri_finds_its_project_and_comes_back_as_it_was_sent() {
    for folder in ["[id]", "café 😀", "100%", "c#/a?b", "{a}|^`b`"] {
        let mut session = able_editor();
        session.scratch.git(&["init", "-q", folder]);
        session
            .scratch
            .write(format!("{folder}/teamplan.toml"), "max_teammates = 1");
        session.uri = session.uri.replace("not%20saved", folder);
        let uri = session.uri.clone();

        let said = findings_and_actions(session);
        assert!(said[1]["result"][0]["edit"]["changes"][&uri].is_array());
        assert_eq!(said[2]["params"]["uri"], uri);
        assert!(said[2].to_string().contains("team-too-large"), "{folder}");
    }
}

/// The exit code, and the `id` and error code of each answer, for bodies sent with no `initialize` of ours.
fn answers(bodies: &[&str]) -> (i32, Value) {
    let mut session = Session::new();
    session.input.clear();
    for body in bodies {
        session.send(body);
    }

    let run = session.scratch.pipe(&["lsp"], &session.input);
    let mut answers = Vec::new();
    for frame in run.stdout.split("Content-Length: ").skip(1) {
        let answer: Value = serde_json::from_str(frame.split_once('\n').unwrap().1).unwrap();
        assert_eq!(answer["jsonrpc"], "2.0");
        answers.push(json!([answer.get("id").unwrap(), answer["error"]["code"]]));
    }
    (run.code, json!(answers))
}

const INITIALIZE: &str = r#"{"id": 1, "method": "initialize", "params": {"capabilities": {}}}"#;
const SHUTDOWN: &str = r#"{"id": 9, "method": "shutdown"}"#;

#[test]
fn messages_out_of_turn_are_refused_or_dropped() {
    let open = r#"{"method": "textDocument/didOpen", "params": {"textDocument": {"uri": "untitled:a", "version": 1, "text": "x"}}}"#;
    assert_eq!(answers(&[open, SHUTDOWN]), (1, json!([[9, -32002]])));
    assert_eq!(
        answers(&[open, INITIALIZE, INITIALIZE, SHUTDOWN, open, SHUTDOWN]),
        (0, json!([[1, null], [1, -32600], [9, null], [9, -32600]]))
    );
}

#[test]
fn what_is_no_message_gets_the_protocols_error() {
    for (body, answer) in [
        (r#"{"id": 3,"#, json!([null, -32700])),
        ("", json!([null, -32700])),
        ("[]", json!([null, -32600])),
        (r#"{"id": 3}"#, json!([3, -32600])),
        (r#"{"id": "a", "method": 1}"#, json!(["a", -32600])),
        (r#"{"id": {}, "method": "shutdown"}"#, json!([null, -32600])),
        (
            r#"{"id": 4294967296, "method": "$/x"}"#,
            json!([1_u64 << 32, -32601]),
        ),
        (
            r#"{"id": "\\ud83d \ud83d\ude00 \ud83d", "method": "x"}"#,
            json!(["\\ud83d 😀 \u{fffd}", -32601]),
        ),
    ] {
        assert_eq!(
            answers(&[INITIALIZE, body, SHUTDOWN]),
            (0, json!([[1, null], answer, [9, null]])),
            "{body}"
        );
    }
}

#[test]
fn a_length_that_no_message_has_ends_the_server_calmly() {
    let run = Scratch::new().pipe(&["lsp"], "Content-Length: 999999999999999\r\n\r\n{}");
    assert_eq!(run.failure(1), "");
}
