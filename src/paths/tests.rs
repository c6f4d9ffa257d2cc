//! Holds the matcher and the overlap search to globset, on seeded random entries.

use std::sync::LazyLock;

use globset::{GlobBuilder, GlobMatcher};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn set(entries: &[String]) -> PathSet {
    let members = |(entry, text): (usize, &String)| {
        PathEntry::parse(text)
            .unwrap()
            .globs
            .into_iter()
            .map(move |glob| SetGlob { glob, entry })
    };
    entries.iter().enumerate().flat_map(members).collect()
}

/// globset on the entry as written, braces and all. Its `[!a]` would match a `/`.
fn oracle(entries: &[String]) -> impl Fn(&str) -> bool + use<> {
    let matcher = |text: &String| {
        let text = text.replace("[!", "[!/");
        GlobBuilder::new(&text)
            .literal_separator(true)
            .empty_alternates(true)
            .build()
            .unwrap()
            .compile_matcher()
    };
    let matchers: Vec<GlobMatcher> = entries.iter().map(matcher).collect();
    move |path| matchers.iter().any(|matcher| matcher.is_match(path))
}

/// Every path of up to three of these names.
static UNIVERSE: LazyLock<Vec<String>> = LazyLock::new(|| {
    let names = ["a", "b", "c", "ab", "ba", "aa", "a.b", ".a"];
    let deeper = |paths: &Vec<String>| {
        Some(
            paths
                .iter()
                .flat_map(|path| names.map(|name| child(path, name)))
                .collect(),
        )
    };
    std::iter::successors(Some(vec![String::new()]), deeper)
        .skip(1)
        .take(3)
        .flatten()
        .collect()
});

fn entry() -> impl Strategy<Value = String> {
    let names = [
        "a", "b", "ab", "a.b", "*", "*", "**", "**", "?", "a*", "*a", "*.b", ".*", "?a", "*a*",
        "[a-b]", "[!a]*", "*[bc]", "{a,b}", "a{,b}", "{a*,c}",
    ];
    prop::collection::vec(prop::sample::select(names.to_vec()), 1..=3)
        .prop_map(|segments| segments.join("/"))
}

fn entries(sizes: std::ops::Range<usize>) -> impl Strategy<Value = Vec<String>> {
    prop::collection::vec(entry(), sizes)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn every_way_of_matching_agrees_with_globset(entry in entries(1..2)) {
        let (ours, theirs) = (set(&entry), oracle(&entry));
        for path in UNIVERSE.iter() {
            prop_assert_eq!(ours.contains(path), theirs(path), "{}", path);
            let by_automaton = ours.members().iter().any(|member| automaton::accepts(member.glob.tokens(), path));
            prop_assert_eq!(by_automaton, theirs(path), "{}", path);
        }
    }

    #[test]
    fn a_witness_is_shared_and_disjoint_sets_share_nothing(a in entries(1..3), b in entries(1..3), excluded in entries(0..4)) {
        let (in_a, in_b, is_excluded) = (oracle(&a), oracle(&b), oracle(&excluded));
        let is_shared = |path: &str| in_a(path) && in_b(path) && !is_excluded(path);
        let intersections = set(&a).intersections(&set(&b), &[&set(&excluded)], &StepBudget::default()).unwrap();
        for intersection in &intersections {
            prop_assert!(is_shared(&intersection.path), "{}", intersection.path);
            prop_assert!(intersection.path.split('/').all(|name| !["", ".", ".."].contains(&name)), "{}", intersection.path);
        }
        if intersections.is_empty() {
            prop_assert_eq!(UNIVERSE.iter().find(|path| is_shared(path)), None);
        }
    }

    #[test]
    fn a_glob_escapes_a_set_only_by_a_path_outside_it(inner in entries(1..2), outer in entries(0..4)) {
        let in_outer = oracle(&outer);
        for member in set(&inner).members() {
            let is_outside = |path: &str| member.glob.matches(path) && !in_outer(path);
            match PathSet::find_outside(&member.glob, &[&set(&outer)], &StepBudget::default()).unwrap() {
                Some(path) => prop_assert!(is_outside(&path), "{}", path),
                None => prop_assert_eq!(UNIVERSE.iter().find(|path| is_outside(path)), None),
            }
        }
    }

    #[test]
    fn the_index_drops_no_glob_that_may_meet(many in entries(20..40), probe in entries(1..2)) {
        let (many, probe) = (set(&many), set(&probe));
        let glob = &probe.members()[0].glob;
        let candidates = index::Index::new(many.members().iter().map(|member| &*member.glob)).candidates(glob);
        for (at, member) in many.members().iter().enumerate() {
            prop_assert!(!member.glob.may_meet(glob) || candidates.contains(&at), "{}", member.glob.text());
        }
    }
}

#[test]
fn entries_are_normalised() {
    for (typed, expected) in [
        ("./src/", "src/**"),
        (" src\\api\\** ", "src/api/**"),
        (".", "**"),
        ("! src/a.ts", "src/a.ts"),
        ("{a, b/{c,d} ,}.ts", "a.ts b/c.ts b/d.ts .ts"),
        ("{08..10}_{9..10}", "08_9 08_10 09_9 09_10 10_9 10_10"),
        ("{5..5}", "5"),
        ("{a.ts , b.ts}", "a.ts b.ts"),
        ("./-odd/$id.tsx", "-odd/$id.tsx"),
        ("@scope/ui", "@scope/ui"),
        ("docs/Q3 -final.md", "docs/Q3 -final.md"),
        ("docs/Q3 (draft)/a", "docs/Q3 (draft)/a"),
        ("docs/take #2/a", "docs/take #2/a"),
        ("docs/a:b", "docs/a:b"),
        ("{src/,./lib}", "src/** lib"),
        ("cafe\u{301}", "caf\u{e9}"),
        (
            "docs/Q3 - Plan (old)/User Guide.md",
            "docs/Q3 - Plan (old)/User Guide.md",
        ),
        ("notes/v1.2 draft.md", "notes/v1.2 draft.md"),
        ("app/(.)[id]/[[...slug]].tsx", "app/(.)[id]/[[...slug]].tsx"),
    ] {
        let globs = PathEntry::parse(typed).unwrap().globs;
        assert_eq!(
            globs
                .iter()
                .map(|glob| glob.text())
                .collect::<Vec<_>>()
                .join(" "),
            expected
        );
    }
}

#[test]
fn bad_entries_are_refused_with_what_was_meant() {
    for (typed, meant) in [
        ("src/**.ts", Some("src/**/*.ts")),
        ("!src/a**", Some("!src/a*")),
        ("src/api (new)", Some("src/api")),
        ("src/api/ except tests", Some("src/api/")),
        ("src/* lib", Some("src/*")),
        ("src/api - the backend", Some("src/api")),
        ("src/api # backend", Some("src/api")),
        ("src/api; src/db", Some("src/api")),
        ("src/a.ts#L10-L20", Some("src/a.ts")),
        ("'src/a.ts'", Some("src/a.ts")),
        ("src//", Some("src/**")),
        ("{a,b}//c", None),
        ("{a,}", None),
        ("a}", None),
        ("a]", None),
        ("a][b]", None),
        ("a[]", None),
        ("{a..f}", None),
        ("{+1..3}", None),
        ("-src/api/**", Some("src/api/**")),
        ("• src/api/**", Some("src/api/**")),
        ("src/a.ts;", Some("src/a.ts")),
        ("./pkg/...", Some("pkg/**")),
        ("src/*.+(ts)", None),
        ("src/<name>.ts", None),
        ("@/api/**", None),
        ("$ROOT/src/**", None),
        ("src/** mostly", Some("src/**")),
        ("src/a.ts mostly", Some("src/a.ts")),
        ("src/api <- here", Some("src/api")),
        ("src/a.ts:10", Some("src/a.ts")),
        ("!!a", None),
        ("!", None),
        ("a/!(b)", None),
        ("a\nb", None),
        ("a/{b,..}/c", None),
    ] {
        let bad = PathEntry::parse(typed).expect_err(typed);
        assert_eq!(
            (bad.corrected.as_deref(), bad.over_limit),
            (meant, false),
            "{typed}"
        );
    }
}

#[test]
fn wildcards_match_characters_and_routes_match_themselves() {
    for (entry, matching, other) in [
        ("?.md", "é.md", "ab.md"),
        ("[à-ü]x", "éx", "ex"),
        ("a[!b]c", "aéc", "a/c"),
        ("a[+-0]c", "a.c", "a/c"),
        ("*", "new\nline", "a/b"),
        ("[id]/*", "[id]/a", "i/a"),
        ("[id].*", "[id].tsx", "i.tsx"),
        ("[id]x", "ix", "[id]x"),
        ("[a-z]", "b", "[a-z]"),
        ("[_id]", "[_id]", "_"),
        ("[1a]", "1", "[1a]"),
        ("[user-id]", "[user-id]", "u"),
    ] {
        let set = set(&[entry.to_owned()]);
        assert!(set.contains(matching) && !set.contains(other), "{entry}");
    }
}

#[test]
fn witnesses_read_well() {
    for (a, b, witness) in [
        ("src/**", "**/*.test.ts", "src/x.test.ts"),
        ("src/**", "**/.env*", "src/.env"),
        ("**/*.md", "*/*/**", "x/x/x.md"),
        ("*[0-9]", "*[5-7]", "5"),
    ] {
        let intersections = set(&[a.to_owned()])
            .intersections(&set(&[b.to_owned()]), &[], &StepBudget::default())
            .unwrap();
        assert_eq!(intersections[0].path, witness);
    }
}

#[test]
fn a_comparison_that_runs_out_of_work_is_never_disjoint() {
    let [a, b] = ["**/a/**/*x", "**/b/**/*?x"].map(|entry| set(&[entry.to_owned()]));
    let answers = (0..400).map(|left| {
        let budget = StepBudget::default();
        budget
            .spend(crate::base::limits::PLAN_STEPS - left * left)
            .unwrap();
        a.intersections(
            &b,
            &[&set(&["a/**".to_owned(), "b/**".to_owned()])],
            &budget,
        )
        .map(|intersections| intersections.len())
        .ok()
    });
    let mut answers: Vec<Option<usize>> = answers.collect();
    answers.dedup();
    assert_eq!(answers, [None, Some(1)]);
}

#[test]
fn a_last_segment_is_read_by_its_name() {
    let under = Glob::new("a.b/c".to_owned());
    let folders = Folders::new([&under].into_iter());
    for (reading, entries) in [
        (
            Reading::FileOrFolder,
            "src/api packages/*/src app/[...slug] a.b",
        ),
        (
            Reading::GuessedFile,
            "src/Billing .github Shop.Web conf.d v1.2 src/Profile Src",
        ),
        (
            Reading::File,
            "src/* a.ts main.R Dockerfile Tiltfile LICENSE-MIT .gitignore .npmrc [id].tsx",
        ),
    ] {
        for entry in entries.split(' ') {
            assert_eq!(
                folders.read(&Glob::new(entry.to_owned()), |_| None),
                reading,
                "{entry}"
            );
        }
    }
}

#[test]
fn files_without_an_extension_are_told_from_folders() {
    let files = "Dockerfile api.Dockerfile Podfile justfile LICENSE-MIT .npmrc .nvm-version go.mod";
    let others = "src Src arc file Lockfile Profile UserProfile ignore api-version .github";
    assert_eq!(files.split(' ').find(|name| !is_known_file(name)), None);
    assert_eq!(others.split(' ').find(|name| is_known_file(name)), None);
}

#[test]
fn a_list_is_split_only_outside_brackets() {
    assert_eq!(
        split_list("{a,b}, [c,d],(e,f) , g,"),
        [(0, "{a,b}"), (7, "[c,d]"), (13, "(e,f)"), (21, "g")]
    );
}

#[test]
fn no_path_has_a_segment_of_two_dots() {
    let [a, b] = [".?", "?."].map(|entry| set(&[entry.to_owned()]));
    assert!(
        a.intersections(&b, &[], &StepBudget::default())
            .unwrap()
            .is_empty()
    );
}

#[test]
fn a_witness_is_found_behind_many_unrelated_carve_outs() {
    let excluded: Vec<String> = ('a'..='k')
        .map(|first| format!("{first}?"))
        .chain(["lx".to_owned()])
        .collect();
    let both = set(&["[a-l]?".to_owned()]);
    assert_eq!(
        both.intersections(&both, &[&set(&excluded)], &StepBudget::default())
            .unwrap()[0]
            .path,
        "ly"
    );
}

#[test]
fn a_class_escapes_by_one_of_its_characters() {
    let escape = PathSet::find_outside(
        &Glob::new("*[ab]".to_owned()),
        &[&set(&["*a".to_owned()])],
        &StepBudget::default(),
    );
    assert_eq!(escape.unwrap().as_deref(), Some("b"));
}

#[test]
fn alternatives_are_counted_as_they_multiply() {
    for (entry, is_refused) in [
        ("{1..100}{1..100}", false),
        ("{1..100}{1..101}", true),
        ("{20001..30000}", false),
        ("{2..10002}", true),
    ] {
        assert_eq!(PathEntry::parse(entry).is_err(), is_refused, "{entry}");
    }
}
