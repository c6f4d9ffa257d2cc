//! `check --fix`, `--unsafe-fixes` and `--diff`

use std::fs;

use crate::fixtures::{self, FILE};
use crate::support::{Run, Scratch};

const PINNED: &str = "# café\nteam_name: t\npattern: A\nlead:\n  model: claude-opus-5-6 # why\n";
const SHORTENED: &str = "# café\nteam_name: t\npattern: A\nlead:\n  model: opus # why\n";
/// Overlaps with an `api` that writes `src/**`.
const QA: &str = "  - {name: qa, exclusive_write: [src/t/**]}\n";

fn with_plan(plan: impl AsRef<[u8]>) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(FILE, plan);
    scratch
}

/// The plan after a run, which a second run must leave alone.
#[track_caller]
fn fixed(flag: &str, plan: &str) -> String {
    let scratch = with_plan(plan);
    let first = scratch.run(&["check", flag, FILE]);
    let once = scratch.read(FILE);
    let second = scratch.run(&["check", flag, FILE]);
    assert_eq!(
        (second.code, second.stdout, second.stderr),
        (first.code, first.stdout, String::new()),
        "{once}"
    );
    assert_eq!(first.stderr.is_empty(), once == plan, "{}", first.stderr);

    once
}

/// Each case is a plan in which `«old»new¦` marks what the flag changes.
#[track_caller]
fn assert_changes(flag: &str, cases: &[&str]) {
    for case in cases {
        let mut before = String::new();
        let mut after = String::new();
        for (at, piece) in case.split(['«', '»', '¦']).enumerate() {
            before += if at % 3 == 2 { "" } else { piece };
            after += if at % 3 == 1 { "" } else { piece };
        }

        for line_end in ["\n", "\r\n"] {
            assert_eq!(
                fixed(flag, &before.replace('\n', line_end)),
                after.replace('\n', line_end)
            );
        }
    }
}

#[track_caller]
fn assert_carves(teammates: &[&str]) {
    for teammate in teammates {
        assert_changes(
            "--unsafe-fixes",
            &[&format!("team_name: t\nteammates:\n{teammate}{QA}")],
        );
    }
}

fn count_comments(text: &str) -> usize {
    text.matches("# ").count()
}

fn sequence(fixture: &fixtures::Fixture, scratch: &Scratch) -> String {
    fixture
        .run(scratch, &["emit", "--format", "json", "--confirm-size"])
        .stdout
}

#[test]
#[ignore = "slow"]
fn on_every_fixture_fixes_converge_and_parse_and_safe_ones_keep_the_team() {
    let mut changed = 0;
    let mut compared = 0;
    for fixture in fixtures::all() {
        let scratch = fixture.scratch();
        let name = format!("{}/{}", fixture.folder, fixture.name);
        for flag in ["--unsafe-fixes", "--fix"] {
            scratch.write(FILE, &fixture.text);
            let first = fixture.run(&scratch, &["check", flag, "--format", "json"]);
            let mended = scratch.read(FILE);
            if mended == fixture.text {
                // `--unsafe-fixes` makes the safe fixes too, so `--fix` has nothing to do either.
                break;
            }
            changed += 1;
            let second = fixture.run(&scratch, &["check", flag, "--format", "json"]);
            assert_eq!(
                (&second.stdout, &second.stderr[..], &scratch.read(FILE)),
                (&first.stdout, "", &mended),
                "{name}"
            );
            serde_yaml::from_str::<serde::de::IgnoredAny>(&mended)
                .unwrap_or_else(|error| panic!("{name}: {error}"));
            assert_eq!(
                count_comments(&mended),
                count_comments(&fixture.text),
                "{name}"
            );
            if flag == "--fix" {
                let after = sequence(&fixture, &scratch);
                scratch.write(FILE, &fixture.text);
                let before = sequence(&fixture, &scratch);
                if before.is_empty() {
                    // A plan that lacked quotes had no team to compare, and must have gained only those.
                    assert_eq!(
                        mended.replace('"', ""),
                        fixture.text.replace('"', ""),
                        "{name}"
                    );
                } else {
                    assert_eq!(after, before, "{name}");
                    compared += 1;
                }
            }
        }
    }

    assert!(
        changed > 30 && compared > 0,
        "{changed} changed, {compared} compared"
    );
}

#[test]
fn safe_fixes_quote_and_shorten() {
    assert_changes(
        "--fix",
        &[
            "team_name: t\npattern: A\nshared_read:\n  - «**/*.ts»\"**/*.ts\"¦ # all\n  - «!gen\\**»\"!gen\\\\**\"¦\n",
            "team_name: t\npattern: A\nshared_read: [«a/*.{ts,tsx}»\"a/*.{ts,tsx}\"¦, ok, «*.md»\"*.md\"¦]\n",
            "team_name: t\ndescription: «»\"¦Fix: the «\"é\"»\\\"é\\\"¦\n  and more«»\"¦\npattern: A\n",
            "team_name: t\npattern: A\nx-all: &all [«*.md»\"*.md\"¦]\nshared_read: *all\n",
            "team_name: t\npattern: A\nlead: {model: '«claude-opus-5-6»opus¦'}\n",
            "team_name: t\npattern: A\nlead:\n  model: >-\n    «claude-opus-5-6»opus¦\nretries: 1\n",
            "{\"team_name\": \"t\", \"pattern\": \"A\", \"lead\": {\"model\": \"«claude-opus-5-6»opus¦\"}}",
        ],
    );
}

#[test]
fn safe_fixes_guess_nothing() {
    assert_changes(
        "--fix",
        &[
            "team_name: t\npattern: A\nlead: {modle: opus, exclusive_write: [src/**]}\n",
            "team_name: t\npattern: A\nlead: {model: &m claude-opus-5-6}\ndescription: *m\n",
            "team_name: t\nteammates: [{name: a, model: &m claude-opus-5-6}]\ntasks: [{id: a, subject: b, metadata: {model: *m}}]\n",
            "team_name: t\npattern: A\nlead: {model: claude-opus-5-6}\nallow: [{rule: pinned-model, reason: tried}]\n",
            "team_name: t\npattern: A\nlead:\n\tmodel: opus\n",
            "team_name: t\npattern: A\nlead: {model: claude-opus-4-1}\n",
            "team_name: t\nteammates: [{name: a, model: claude-opus-5-6}]\n",
            "team_name: t\nlead: {model: &m claude-opus-5-6}\nteammates: [{name: a, model: *m}]\n",
        ],
    );
}

#[test]
fn unsafe_fixes_write_what_was_probably_meant() {
    assert_changes(
        "--unsafe-fixes",
        &[
            "team_name: t\npattern: A\nlead:\n«\t»  ¦«modle»model¦: «opsu»opus¦\n«\t»  ¦exclusive_write: «*.md»\"*.md\"¦\n",
            "team_name: «!!str »¦t\npattern: A\nshared_read: «*rc»\"*rc\"¦\n",
            "team_name: t\nteammates: [{name: «my api»my-api¦}]\ntasks: [{id: a, subject: Read, owner: «my api»my-api¦}]\n",
            "{\"«team»team_name¦\": \"t\", \"pattern\": \"A\", \"protected\": [\"a/«/»¦b\"]}",
            "team_name: t\nx-base: &base {«modle»model¦: opus}\nteammates: [{<<: *base, name: a}, {<<: *base, name: b}]\n",
        ],
    );
}

#[test]
fn no_fix_makes_a_second_key_or_name_or_hides_a_misspelt_alias() {
    assert_changes(
        "--unsafe-fixes",
        &[
            "team_name: t\npattern: A\nlead: {modle: haiku, Model: opus}\n",
            "team_name: t\nteammates: [{name: a, «paths»exclusive_write¦: a/**, files: b/**}]\n",
            "team_name: t\nteammates: [{name: my api}, {name: My-Api}]\n",
            "team_name: t\npattern: A\nx-a: &paths [a]\nprotected: *frozen\ngenerated: *«pahts»paths¦\n",
        ],
    );
}

#[test]
fn a_plan_that_would_still_not_be_yaml_is_left_alone() {
    assert_changes(
        "--unsafe-fixes",
        &[
            "shared_read: *.md\nteammates: [a\n",
            "lead:\n\tmodel: opus\nteammates: [a\n",
            "lead: {modle: opus}\n---\na: b\n",
        ],
    );
}

#[test]
fn a_carve_out_follows_the_form_of_its_list() {
    assert_carves(&[
        "  - name: api\n    exclusive_write:\n      - src/** # ours\n«»      - \"!src/t/**\"\n¦      # later\n",
        "  - name: api\n    exclusive_write:\n    - 'src/**'\n«»    - '!src/t/**'\n¦    model: opus\n",
        "  - name: api\n    exclusive_write:\n    -\n      src/**\n«»    - \"!src/t/**\"\n¦",
        "  - name: api\n    exclusive_write:\n    - &all src/**\n«»    - \"!src/t/**\"\n¦",
        "  - name: api\n    exclusive_write: &own\n      - &all src/**\n«»      - \"!src/t/**\"\n¦",
        "  - name: api\n    exclusive_write:\n«»      - \"!src/t/**\"\n¦      - >-\n        src/**\n",
        "  - {name: api, exclusiveWrite: [lib/**, src/**«», \"!src/t/**\"¦]} # ours\n",
        "  - name: api\n    exclusive_write: [\n      src/**«»,¦ # ours\n«»      \"!src/t/**\"\n¦      ]\n",
        "  - name: api\n    exclusive_write: [\n      src/**, # ours\n«»      \"!src/t/**\",\n¦      ]\n",
        "  - name: api\n    exclusive_write: «src/**»[src/**, \"!src/t/**\"]¦ # ours\n",
        "  - name: api\n    exclusive_write: «{src,lib}/**»[\"{src,lib}/**\", \"!src/t/**\"]¦\n",
        "  - name: api\n    exclusive_write: lib/**, src/**«», !src/t/**¦ # ours\n",
        "  - {name: api, exclusive_write: 'lib/**, src/**,«» !src/t/**¦'}\n",
        "  - name: api\n    exclusive_write: >\n      lib/**,\n      src/**«», !src/t/**¦\n",
    ]);
}

#[test]
fn a_carve_out_keeps_json_json() {
    let qa = r#"{"name": "qa", "exclusive_write": "src/api/t/**"}"#;
    for api in [
        "{\"name\": \"api\", \"exclusive_write\": [\n  \"src/**\"«»,\n  \"!src/api/t/**\"¦\n ]}",
        r#"{"name": "api", "exclusive_write": «"src/**"»["src/**", "!src/api/t/**"]¦}"#,
        r#"{"name": "api-specialist"«», "exclusive_write": ["src/api/**", "!src/api/t/**"]¦}"#,
    ] {
        assert_changes(
            "--unsafe-fixes",
            &[&format!(
                r#"{{"team_name": "t", "pattern": "D", "teammates": [{api}, {qa}]}}"#
            )],
        );
    }
}

#[test]
fn a_carve_out_reaches_no_other_reader_of_a_shared_list() {
    assert_carves(&[
        "  - name: api\n    x-own: &own [src/**«», \"!src/t/**\"¦]\n    exclusive_write: *own\n",
        "  - name: api\n    shared_read: &own [src/**]\n    exclusive_write: «*own»[\"src/**\", \"!src/t/**\"]¦ # same\n",
        "  - name: api\n    exclusive_write: &own [src/**«», \"!src/t/**\"¦]\n    shared_read: «*own»[\"src/**\"]¦\n",
        "  - name: api\n    shared_read: &all src/**\n    exclusive_write: [«»\"!src/t/**\", ¦*all]\n",
        "  - name: api\n    shared_read: &all src/**\n    exclusive_write:\n«»      - \"!src/t/**\"\n¦      - *all\n",
        "  - name: api\n    exclusive_write: &all src/**\n    shared_read: [*all]\n",
    ]);

    // `later` waits on both, so it may keep all that it shares with `api`.
    let rest = "tasks:\n  - {id: a, subject: Build, owner: api}\n  - {id: q, subject: Test, owner: qa}\n  - {id: l, subject: Build, owner: later, blocked_by: [a, q]}\n";
    for teammates in [
        "  - &base\n    name: api\n    exclusive_write: [src/**«», \"!src/t/**\"¦]\n  - {<<: *base, name: later«», exclusive_write: [\"src/**\"]¦}\n",
        "  - &base {name: later, exclusive_write: [src/**]}\n  - <<: *base\n    name: api\n«»    exclusive_write: [\"src/**\", \"!src/t/**\"]\n¦",
    ] {
        assert_changes(
            "--unsafe-fixes",
            &[&format!("team_name: t\nteammates:\n{teammates}{QA}{rest}")],
        );
    }
}

#[test]
fn a_carve_out_writes_out_what_the_pattern_gave() {
    assert_changes(
        "--unsafe-fixes",
        &[
            &format!(
                "team_name: t\npattern: E\nteammates:\n  - name: coder # c\n«»    exclusive_write: [\"src/**\", \"!src/t/**\"]\n¦    prompt: |\n      Go.\n{QA}"
            ),
            "team_name: t\npattern: A«»\nteammates:\n  - {name: frontend-impl}\n  - {name: backend-impl, exclusive_write: [\"src/api/**\", \"src/types/**\", \"!src/api/a.ts\"]}¦\nlead:\n  exclusive_write: src/api/a.ts",
            "team_name: t\npattern: A\nteammates:«» [{name: frontend-impl, exclusive_write: [\"src/components/**\", \"!src/components/a.ts\"]}, {name: backend-impl}]¦ # all\nlead: {exclusive_write: src/components/a.ts}\n",
            "team_name: t\npattern: A\nlead: {exclusive_write: [src/**«», \"!src/components/**\", \"!src/api/**\", \"!src/types/**\"¦]}\n",
        ],
    );
}

#[test]
fn carve_outs_leave_each_shared_path_to_one_owner() {
    assert_carves(&[
        "  - {name: api, exclusive_write: [src/t/**]}\n",
        "  - {name: api, exclusive_write: [src/**, src/t/a.ts«», \"!src/t/**\"¦]}\n",
    ]);

    // Each of the three would give way to the next.
    let plan = "team_name: t\nteammates:\n  - {name: a, exclusive_write: a/*/*.ts}\n  - {name: b, exclusive_write: '*/b/*.ts'}\n  - {name: c, exclusive_write: 'a/*/*'}\n";
    let scratch = with_plan(fixed("--unsafe-fixes", plan));
    scratch.run(&["check", FILE]).success();
    let owners = scratch.run(&["owner", FILE, "a/b/x.ts"]).success();

    assert!(
        owners.contains("*.ts") && !owners.contains("nobody"),
        "{owners}"
    );
}

#[test]
fn the_encoding_stays() {
    let encodings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").into(),
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect()
        },
        |text| {
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect()
        },
    ];

    for encode in encodings {
        let scratch = with_plan(encode(PINNED));
        scratch.run(&["check", "--fix"]).success();
        assert_eq!(
            fs::read(scratch.root.join(FILE)).unwrap(),
            encode(SHORTENED)
        );
    }

    let latin1 = [b"# caf\xe9\n", PINNED.as_bytes()].concat();
    let scratch = with_plan(&latin1);
    assert_eq!(scratch.run(&["check", "--unsafe-fixes"]).code, 1);
    assert_eq!(fs::read(scratch.root.join(FILE)).unwrap(), latin1);
}

#[cfg(unix)]
#[test]
fn the_mode_stays_and_a_link_stays_a_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let scratch = with_plan(PINNED);
    fs::set_permissions(scratch.root.join(FILE), fs::Permissions::from_mode(0o640)).unwrap();
    symlink(FILE, scratch.root.join("link")).unwrap();
    let run = scratch.run(&["check", "--fix", "--strict", "link"]);

    assert_eq!(
        (run.code, &run.stdout[..], &run.stderr[..]),
        (
            0,
            "checked 1 plan: no findings\n",
            "link: fixed 1 finding\n"
        )
    );
    assert_eq!(scratch.read(FILE), SHORTENED);
    assert_eq!(
        fs::metadata(scratch.root.join(FILE))
            .unwrap()
            .permissions()
            .mode()
            & 0o777,
        0o640
    );
    assert!(scratch.root.join("link").is_symlink());
    assert_eq!(fs::read_dir(&scratch.root).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_the_file_and_its_findings() {
    let scratch = with_plan(PINNED);
    let script = "trap '' XFSZ; ulimit -f 0; exec \"$0\" check --fix";
    let run = Run::of(
        scratch
            .command("sh")
            .args(["-c", script, crate::support::BINARY]),
        "",
    );

    assert!(
        run.code == 2 && run.stderr.contains("cannot write") && run.stdout.contains("pinned-model"),
        "{run:?}"
    );
    assert_eq!(
        (
            scratch.read(FILE),
            fs::read_dir(&scratch.root).unwrap().count()
        ),
        (PINNED.to_owned(), 1)
    );
}

#[test]
fn a_diff_changes_nothing_and_git_applies_it() {
    for form in [
        |text: &str| text.to_owned(),
        |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")),
    ] {
        let scratch = Scratch::repo(&[(FILE, &form(PINNED))]);
        let run = scratch.run(&["check", "--diff"]);
        assert_eq!((run.code, scratch.read(FILE)), (1, form(PINNED)));
        assert!(run.stderr.contains("pinned-model"), "{run:?}");

        Run::of(scratch.command("git").args(["apply", "-p0"]), &run.stdout).success();
        assert_eq!(scratch.read(FILE), form(SHORTENED));
        assert_eq!(scratch.run(&["check", "--diff"]).success(), "");
    }

    assert!(
        with_plan("team_name: t\n")
            .run(&["check", "--diff"])
            .failure(1)
            .contains("plan-shape")
    );
}

#[test]
fn standard_input_is_mended_to_standard_output() {
    let scratch = Scratch::new();
    for plan in [PINNED, SHORTENED] {
        assert_eq!(
            scratch.pipe(&["check", "--fix", "-"], plan).success(),
            SHORTENED
        );
    }

    assert!(
        scratch
            .pipe(&["check", "--fix", "-"], b"a: \xe9")
            .failure(2)
            .contains("cannot fix standard input")
    );
}

#[test]
fn the_index_is_not_fixed() {
    let scratch = Scratch::repo(&[(FILE, PINNED)]);
    assert!(
        scratch
            .run(&["check", "--staged", "--fix"])
            .failure(2)
            .contains("cannot be used with")
    );
}
