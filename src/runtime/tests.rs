//! Each parser on what its real program printed, as saved in `tests/streams`. Every answer of the scripted model
//! used 1,000 tokens in and 100 out.
//!
//! `CASE.jsonl` is the standard output, `CASE.stderr` the standard error without stack traces, and `CASE.session` the
//! lines of the program's own file that count tokens. The lab's folder is cut from the paths, and of a server's failure
//! only the first retry is kept.

use std::fs;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::transcript::CallState;
use super::*;

const ALL: [&str; 5] = ["claude", "claude-2.1.74", "codex", "gemini", "opencode"];
const NEWEST: [&str; 4] = ["claude", "codex", "gemini", "opencode"];

struct Replay {
    events: Vec<AgentEvent>,
    state: CallState,
    /// Its outcome means nothing.
    reply: Reply,
}

fn recording(program: &str, file: &str) -> Vec<u8> {
    let streams = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/streams");
    fs::read(streams.join(program).join(file)).unwrap_or_default()
}

fn recorded_output(program: &str, case: &str) -> String {
    String::from_utf8(recording(program, &format!("{case}.jsonl"))).unwrap()
}

fn replay(program: &str, case: &str, resume: Option<&Session>) -> Replay {
    let output = recording(program, &format!("{case}.jsonl"));
    let errors = recording(program, &format!("{case}.stderr"));
    assert!(!output.is_empty() || !errors.is_empty(), "{program} {case}");
    play(program, &output, &errors, resume)
}

fn stream_of(program: &str, resume: Option<&Session>) -> Stream {
    let transcript = Transcript::begin(Path::new("/repo"), resume, None);
    Stream::filling(
        transcript,
        named(program.split('-').next().unwrap()).unwrap(),
    )
}

fn play(program: &str, output: &[u8], errors: &[u8], resume: Option<&Session>) -> Replay {
    let mut stream = stream_of(program, resume);
    let mut events = stream.feed_errors(errors);
    for piece in output.chunks(97) {
        events.extend(stream.feed(piece));
    }
    events.extend(stream.finish());

    Replay {
        events,
        state: stream.transcript.state.clone(),
        reply: stream.transcript.into_reply(Outcome::Done),
    }
}

fn outcome(program: &str, case: &str) -> Outcome {
    match replay(program, case, None).state {
        CallState::Ended(outcome) => outcome,
        state => panic!("{program} {case} has not ended: {state:?}"),
    }
}

/// Asserts that a case ends in the same kind of outcome on each of the programs.
fn assert_ends(programs: &[&str], case: &str, is_expected: fn(&Outcome) -> bool) {
    for program in programs {
        let found = outcome(program, case);
        assert!(is_expected(&found), "{program} {case}: {found:?}");
    }
}

fn tokens_of_requests(requests: u64) -> Tokens {
    Tokens {
        input: 1000 * requests,
        output: 100 * requests,
        ..Tokens::default()
    }
}

fn millionths(usage: Usage) -> Option<u64> {
    usage.dollars.map(|sum| (sum * 1e6).round() as u64)
}

#[test]
fn a_call_that_succeeds_gives_its_actions_its_message_and_its_cost() {
    for (program, requests, cost) in [
        ("claude", 4, Some(12_000)),
        ("claude-2.1.74", 4, Some(18_000)),
        ("codex", 3, None),
        ("gemini", 4, None),
        ("opencode", 3, Some(13_500)),
    ] {
        let done = replay(program, "done", None);
        assert_eq!(done.state, CallState::Ended(Outcome::Done), "{program}");
        assert_eq!(done.reply.text, "The API is built.", "{program}");
        assert_eq!(done.reply.usage.tokens, tokens_of_requests(requests));
        assert_eq!(millionths(done.reply.usage), cost, "{program}");

        let mut steps = Vec::new();
        for event in &done.events {
            match event {
                AgentEvent::Action { target, .. } => steps.push(format!("acts on {target}")),
                AgentEvent::Said(text) => steps.push(format!("says {text}")),
                _ => {}
            }
        }
        steps.retain(|step| step != "acts on web/b.txt");
        let expected = [
            "acts on api/a.txt",
            "acts on echo hello",
            "says The API is built.",
        ];
        assert_eq!(steps, expected, "{program}");
    }

    let mut denials = replay("claude", "done", None).events;
    denials.retain(|event| matches!(event, AgentEvent::Denied { .. }));
    let (call, rules) = ("Write `web/b.txt`".to_owned(), Vec::new());
    assert_eq!(denials, [AgentEvent::Denied { call, rules }]);
}

#[test]
fn a_resumed_call_counts_only_what_it_used_itself() {
    for (program, requests, cost) in [
        ("claude", 1, Some(3000)),
        ("claude-2.1.74", 1, Some(4500)),
        ("codex", 1, None),
        ("gemini", 2, None),
        ("opencode", 1, Some(4500)),
    ] {
        let session = replay(program, "done", None).reply.session.unwrap();
        assert!(session.can_resume_in(Path::new("/repo")));
        assert!(!session.can_resume_in(Path::new("/other")));

        let reply = replay(program, "resumed", Some(&session)).reply;
        assert_eq!(
            reply.usage.tokens,
            tokens_of_requests(requests),
            "{program}"
        );
        assert_eq!(millionths(reply.usage), cost, "{program}");
        assert_eq!(reply.session.unwrap().id, session.id, "{program}");
    }
}

#[test]
fn a_costly_call_of_a_client_that_forgets_its_totals_counts_in_full() {
    let cheap = replay("claude-2.1.74", "resumed", None).reply.session;
    let reply = replay("claude-2.1.74", "done", cheap.as_ref()).reply;
    assert_eq!(millionths(reply.usage), Some(18_000));
}

#[test]
fn each_cause_of_a_failure_is_told_apart() {
    use Outcome::*;
    let claudes = ["claude", "claude-2.1.74"];
    let all_but_gemini = ["claude", "claude-2.1.74", "codex", "opencode"];
    let is_refusal =
        |it: &Outcome| matches!(it, Failed(words) if words.contains("The script refuses"));
    let is_out_of_credit = |it: &Outcome| *it == Outcome::quota_spent("Credit balance is too low");

    assert_ends(&ALL, "lost", |it| *it == SessionLost);
    assert_ends(&NEWEST, "failed", is_refusal);
    assert_ends(&NEWEST, "bad-key", |it| matches!(it, NotLoggedIn(_)));
    assert_ends(&all_but_gemini, "no-login", |it| {
        matches!(it, NotLoggedIn(_))
    });
    assert_ends(&all_but_gemini, "limited", |it| {
        matches!(it, RateLimited(_))
    });
    assert_ends(&claudes, "budget", |it| *it == BudgetSpent);
    assert_ends(&claudes, "credit", is_out_of_credit);
    assert_ends(&["codex", "gemini"], "quota", |it| {
        matches!(it, QuotaSpent { .. })
    });
}

#[test]
fn a_server_that_fails_or_is_lost_is_no_failure_of_the_work() {
    let mut cases = vec![
        ("claude", "no-answer"),
        ("claude-2.1.74", "no-answer"),
        ("codex", "error-midway"),
        ("opencode", "error-midway"),
    ];
    for case in [
        "server-error",
        "refused",
        "dropped",
        "dropped-midway",
        "closed-midway",
    ] {
        cases.extend(ALL.map(|program| (program, case)));
    }

    for (program, case) in cases {
        let Replay { state, reply, .. } = replay(program, case, None);
        let is_expected = match (program, case) {
            // These two never give up.
            ("codex", "refused") => matches!(state, CallState::Retrying(_)),
            ("opencode", "closed-midway") => matches!(state, CallState::Stuck(_)),
            _ => matches!(state, CallState::Ended(Outcome::ServerFailed(_))),
        };
        assert!(is_expected, "{program} {case}: {state:?}");
        assert!(reply.session.is_some(), "{program} {case}");
    }
}

#[test]
fn a_retry_after_a_failure_of_the_server_is_announced() {
    for program in NEWEST {
        for case in ["server-error", "refused", "dropped"] {
            let events = replay(program, case, None).events;
            let is_announced = events
                .iter()
                .any(|event| matches!(event, AgentEvent::RateLimited));
            assert!(is_announced, "{program} {case}");
        }
    }
}

/// A recorded stream, up to and with the first line that has a text.
fn stream_until(program: &str, case: &str, text: &str) -> String {
    let output = recorded_output(program, case);
    let start = output.find(text).unwrap();
    let length = output[start..].find('\n').unwrap();
    output[..=start + length].to_owned()
}

#[test]
fn a_program_backs_off_until_its_model_answers() {
    let claude = stream_until("claude", "server-error", "api_retry");
    let gemini = b"Attempt 1 failed with status 500. Retrying with backoff...\n";

    for (program, output, errors) in [
        ("claude", claude.as_bytes(), &b""[..]),
        ("gemini", b"", gemini),
    ] {
        let mut stream = stream_of(program, None);
        stream.feed(output);
        stream.feed_errors(errors);
        assert!(
            matches!(stream.transcript.state, CallState::BackingOff(_)),
            "{program}"
        );

        stream.feed(stream_until(program, "done", r#""tool_use""#).as_bytes());
        assert_eq!(stream.transcript.state, CallState::Working, "{program}");
    }
}

#[test]
fn opencode_backs_off_until_an_answer_that_it_has_begun_again_is_whole() {
    let errors = br#"timestamp=1970-01-01T00:00:01Z message="stream error" error.error="lost""#;
    let mut stream = stream_of("opencode", None);
    stream.feed_errors(&[&errors[..], b"\n"].concat());

    stream.feed(b"{\"type\": \"step_start\", \"timestamp\": 2000}\n");
    assert_eq!(
        stream.transcript.state,
        CallState::BackingOff("lost".into())
    );
    stream.feed(b"{\"type\": \"tool_use\", \"timestamp\": 3000}\n");
    assert_eq!(stream.transcript.state, CallState::Working);
}

#[test]
fn an_answer_of_opencodes_that_broke_off_is_not_its_last() {
    let output = stream_until("opencode", "closed-midway", r#""reason":"unknown""#);
    let state = play("opencode", output.as_bytes(), b"", None).state;
    assert!(
        matches!(state, CallState::Ended(Outcome::ServerFailed(_))),
        "{state:?}"
    );

    let whole = [output.into_bytes(), recording("opencode", "done.jsonl")].concat();
    assert_eq!(
        play("opencode", &whole, b"", None).state,
        CallState::Ended(Outcome::Done)
    );
}

#[test]
fn an_answer_that_codex_finds_too_long_is_no_failure_of_the_server() {
    let output = recorded_output("codex", "closed-midway");
    let output = output.replace(
        "stream closed before response.completed",
        "Incomplete response returned, reason: max_output_tokens",
    );
    let state = play("codex", output.as_bytes(), b"", None).state;
    assert!(
        matches!(state, CallState::Ended(Outcome::Failed(_))),
        "{state:?}"
    );
}

#[test]
fn gemini_tells_of_a_missing_login_by_its_exit_code() {
    let mut stream = stream_of("gemini", None);
    stream.feed_errors(&recording("gemini", "no-login.stderr"));
    stream.finish_with(Some(41));

    let state = stream.transcript.state;
    let names_key = matches!(&state, CallState::Ended(Outcome::NotLoggedIn(words)) if words.contains("GEMINI_API_KEY"));
    assert!(names_key, "{state:?}");
}

#[test]
fn a_spent_quota_has_its_reset_time_where_the_program_gives_one() {
    let Outcome::QuotaSpent { resets_at, .. } = outcome("claude", "quota") else {
        panic!("the quota is not spent");
    };
    assert_eq!(
        resets_at,
        Some(UNIX_EPOCH + Duration::from_secs(1_798_505_311))
    );

    let in_an_hour = SystemTime::now() + Duration::from_secs(3600);
    let Outcome::QuotaSpent { resets_at, .. } = outcome("gemini", "long-wait") else {
        panic!("the quota is not spent");
    };
    assert!(resets_at >= Some(in_an_hour));
}

#[test]
fn a_retry_is_announced_and_a_silent_wait_is_noticed() {
    for program in ["claude", "codex", "gemini"] {
        let events = replay(program, "done", None).events;
        let is_limit = |event: &&AgentEvent| matches!(event, AgentEvent::RateLimited);
        assert_eq!(events.iter().filter(is_limit).count(), 1, "{program}");
    }
    for program in ["codex", "opencode"] {
        let state = replay(program, "long-wait", None).state;
        assert!(
            matches!(state, CallState::Retrying(_)),
            "{program}: {state:?}"
        );
    }
}

#[test]
fn a_wait_is_noticed_though_the_step_before_it_is_read_later() {
    let output = recorded_output("opencode", "done");
    let first_step: String = output.split_inclusive('\n').take(3).collect();
    let errors = recording("opencode", "done.stderr");

    let state = play("opencode", first_step.as_bytes(), &errors, None).state;
    assert!(matches!(state, CallState::Retrying(_)), "{state:?}");
}

#[test]
fn a_call_that_was_stopped_is_not_done_and_can_be_resumed() {
    for program in NEWEST {
        let stopped = replay(program, "stopped", None);
        assert_ne!(stopped.state, CallState::Ended(Outcome::Done), "{program}");
        assert!(stopped.reply.session.is_some(), "{program}");

        let cost = (program == "claude").then_some(3000);
        assert_eq!(millionths(stopped.reply.usage), cost, "{program}");
    }
}

#[test]
fn the_programs_own_file_has_what_its_stream_lacks() {
    for (program, case, requests) in [("gemini", "done", 3), ("codex", "quota", 1)] {
        let mut stream = stream_of(program, None);
        let saved = recording(program, &format!("{case}.session"));
        for line in saved.split(|&byte| byte == b'\n') {
            stream.feed_session_line(line);
        }
        assert_eq!(stream.transcript.usage.tokens, tokens_of_requests(requests));

        stream.feed(&recording(program, &format!("{case}.jsonl")));
        stream.finish();
        if let CallState::Ended(Outcome::QuotaSpent { resets_at, .. }) = stream.transcript.state {
            assert_eq!(
                resets_at,
                Some(UNIX_EPOCH + Duration::from_secs(1_798_509_999))
            );
        } else {
            // The result has the request that chose a model too.
            assert_eq!(stream.transcript.usage.tokens, tokens_of_requests(4));
        }
    }
}

#[test]
fn a_model_without_a_price_has_an_unknown_cost() {
    let output = recorded_output("opencode", "done");
    let output = output.replacen(r#""cost":0.0045"#, r#""cost":0"#, 1);
    let reply = play("opencode", output.as_bytes(), b"", None).reply;
    assert_eq!(reply.usage.dollars, None);
}

#[test]
fn broken_lines_and_unknown_events_change_nothing() {
    let noise: &[u8] = b"a warning\n{\"type\": \"new\", \"result\": \"x\"}\n{\"type\": \"res\n\xff\x1b[2J\n[1, null]\n\n";

    for program in ALL {
        let output = recording(program, "done.jsonl");
        let lines: Vec<&[u8]> = output.split_inclusive(|&byte| byte == b'\n').collect();
        let noisy = [noise, &lines.join(noise), noise].concat();

        let expected = play(program, &output, b"", None);
        let found = play(program, &noisy, noise, None);
        assert_eq!(found.events, expected.events, "{program}");
        assert_eq!(found.state, expected.state, "{program}");
    }
}

#[test]
fn a_lone_result_is_found_in_each_form_and_in_nothing_else() {
    for (output, is_found) in [
        ("{\n\"is_error\": false,\n\"result\": \"ok\"\n}", true),
        (
            r#"[{"type": "system"}, {"type": "result", "result": "ok"}]"#,
            true,
        ),
        (
            "a warning\r\n{\"result\": \"ok\"}\r\n{\"type\": \"other\"}\r\n",
            true,
        ),
        ("", false),
        ("{}", false),
        ("[true, \"success\"]", false),
        (r#"{"result": "ok", "is_error": "yes"}"#, false),
        (r#"{"result": "cut sho"#, false),
    ] {
        let found = play("claude", output.as_bytes(), b"", None);
        assert_eq!(
            found.state == CallState::Ended(Outcome::Done),
            is_found,
            "{output}"
        );
        assert_eq!(found.reply.text == "ok", is_found, "{output}");
        assert_eq!(found.reply.usage.dollars, None);
    }
}

#[test]
fn a_session_id_that_could_pass_for_an_option_is_not_kept() {
    let output = br#"{"type": "thread.started", "thread_id": "--last"}"#;
    assert_eq!(play("codex", output, b"", None).reply.session, None);
}
