//! `suggest` and `new`.

use serde_json::{Value, json};

use crate::support::{Scratch, assert_fits_schema};

const PATTERNS: [&str; 5] = ["A", "B", "C", "D", "E"];
const TEST_SCRIPT: &str = r#"{"scripts": {"test": "vitest run"}}"#;

const NEXT: &str = "package.json pnpm-lock.yaml next.config.ts src/app/page.tsx src/app/cart/page.tsx \
    src/app/(shop)/[id]/page.tsx src/app/api/cart/route.ts src/components/Button.tsx src/components/Button.test.tsx \
    src/server/auth/index.ts src/types/cart.ts prisma/schema.prisma";
const GROUPED: &str = "next.config.js app/[locale]/(shop)/cart/page.tsx app/[locale]/blog/page.tsx \
    app/(hooks)/stripe/route.ts database/users.ts";
const RAILS: &str = "Gemfile Gemfile.lock bin/rails config/routes.rb app/models/user.rb app/views/users/show.erb \
    app/views/orders/show.erb app/controllers/users_controller.rb app/policies/user_policy.rb db/migrate/001_a.rb \
    db/migrate/002_b.rb test/models/user_test.rb doc/guide.md";
const DJANGO: &str = "manage.py site/blog/models.py site/blog/views.py site/blog/tests.py site/blog/templates/a.html \
    site/blog/migrations/0001_initial.py site/blog/migrations/0002_tags.py site/shop/models.py site/shop/tests.py \
    site/shop/migrations/0001_initial.py site/accounts/models.py site/accounts/tests.py";
const GO: &str = "go.mod go.sum main.go client/client.go internal/store/store.go internal/store/store_test.go \
    internal/queue/queue.go vendor/x/x.go";
const CARGO: &str = "Cargo.toml Cargo.lock crates/core/Cargo.toml crates/core/src/lib.rs crates/core/tests/a.rs \
    crates/cli/Cargo.toml crates/cli/src/main.rs examples/demo/Cargo.toml examples/demo/main.rs";
const PNPM: &str = "package.json pnpm-workspace.yaml pnpm-lock.yaml apps/web/package.json apps/web/next.config.js \
    apps/web/app/page.tsx apps/web/app/api/me/route.ts apps/worker/package.json apps/worker/index.ts \
    packages/ui/package.json packages/ui/button.tsx packages/db/package.json packages/db/index.ts";
const PAIR: &str = "web/package.json web/package-lock.json web/src/App.vue web/src/api/client.ts server/go.mod \
    server/main.go server/api/users.go server/api/users_test.go";
const LAYERED: &str = "package.json src/routes/users.js src/routes/orders.js src/routes/index.js src/models/user.js \
    src/models/order.js src/models/index.js src/services/users/mail.js test/users.test.js src/cart/a.js \
    src/billing/a.js test/cart.test.js";
const LARAVEL: &str = "app/Http/Controllers/UserController.php app/Http/Controllers/OrderController.php \
    app/Models/User.php app/Models/Order.php";
const FLAT: &str = "pyproject.toml lib/__init__.py lib/parser.py lib/printer.py lib/views/page.py \
    lib/migrations/0001_start.py tests/test_parser.py";
const LIBRARY: &str = "pyproject.toml lib/parser.py lib/printer.py tests/test_parser.py";
const NESTED: &str = "cms/migrations/0001_initial.py cms/images/migrations/0001_initial.py \
    cms/search/migrations/0001_initial.py";
const WIDGET: &str =
    "pyproject.toml widget/main.py packages/view/package.json packages/view/index.js";
const FLASK: &str = "forum/posts/views.py forum/posts/models.py forum/templates/posts.html forum/mail/templates/a.txt";
const AWKWARD: &str = "src/{a,b}/x.py src/a*b/x.py src/[0-9]x/x.py src/main/x.py src/é/x.py !top/x.py a,b/x.py -odd/x.py src/a\"b/x.py";

fn content_of(path: &str) -> &'static str {
    if path.ends_with("package.json") {
        TEST_SCRIPT
    } else {
        ""
    }
}

fn repo(paths: &str) -> Scratch {
    Scratch::repo(
        &paths
            .split_whitespace()
            .map(|path| (path, content_of(path)))
            .collect::<Vec<_>>(),
    )
}

fn suggest(scratch: &Scratch, arguments: &str) -> Value {
    let arguments: Vec<&str> = ["suggest", "--format", "json"]
        .into_iter()
        .chain(arguments.split_whitespace())
        .collect();
    let suggestion = scratch.run(&arguments).json();

    assert_fits_schema("suggestion", &suggestion);
    suggestion
}

fn draft(scratch: &Scratch, arguments: &str) -> String {
    scratch
        .run(
            &["new", "x", "-o", "-"]
                .into_iter()
                .chain(arguments.split_whitespace())
                .collect::<Vec<_>>(),
        )
        .success()
}

/// Each of `owners` is `path=teammate`, or `path=` where nobody may write it.
#[track_caller]
fn assert_owners(scratch: &Scratch, plan: &str, owners: &str) {
    let expected: Vec<(&str, &str)> = owners
        .split_whitespace()
        .filter_map(|pair| pair.split_once('='))
        .collect();

    let mut arguments = vec!["owner", "-", "--format", "json"];
    arguments.extend(expected.iter().map(|(path, _)| path));
    let answer = scratch.pipe(&arguments, plan).json();

    for (at, (path, owner)) in expected.into_iter().enumerate() {
        let owners = answer["paths"][at]["owners"].as_array().unwrap();
        let names: Vec<&str> = owners
            .iter()
            .map(|owner| owner["name"].as_str().unwrap())
            .collect();

        assert_eq!(names.join(" "), owner, "{path} in\n{plan}");
    }
}

#[test]
#[ignore = "slow"]
fn every_pattern_is_sound_in_every_layout() {
    let named = [NEXT, GROUPED, RAILS, DJANGO, NESTED, GO, CARGO, PNPM, PAIR];
    let others = [
        LAYERED,
        FLAT,
        LIBRARY,
        WIDGET,
        FLASK,
        LARAVEL,
        AWKWARD,
        "cli.py pkg/a.py",
        "six.py test_six.py",
        "",
    ];

    for paths in named.into_iter().chain(others) {
        let scratch = repo(paths);
        for pattern in PATTERNS {
            assert_eq!(
                scratch.run(&["new", pattern, "--pattern", pattern]).stderr,
                "",
                "{pattern} in {paths}"
            );
        }

        scratch.run(&["check", "--strict"]).success();
    }
}

#[test]
fn roles_get_the_folders_of_the_layout() {
    for (paths, pattern, owners) in [
        (
            NEXT,
            "A",
            "src/app/cart/page.tsx=frontend-impl src/app/api/new.ts=backend-impl src/types/a.ts=backend-impl",
        ),
        (
            NEXT,
            "A",
            "src/server/a.test.tsx=test-writer package.json=backend-impl",
        ),
        (
            NEXT,
            "B",
            "src/app/api/cart/route.ts=cart src/components/Button.tsx=",
        ),
        (
            GROUPED,
            "A",
            "app/(hooks)/stripe/route.ts=backend-impl database/users.ts=backend-impl",
        ),
        (
            GROUPED,
            "B",
            "app/[locale]/(shop)/cart/page.tsx=cart app/[locale]/blog/page.tsx=blog",
        ),
        (
            RAILS,
            "A",
            "app/views/users/new.erb=frontend-impl app/jobs/a.rb=backend-impl test/a.rb=test-writer",
        ),
        (
            RAILS,
            "B",
            "app/controllers/users_controller.rb=users app/views/orders/new.erb=orders",
        ),
        (
            RAILS,
            "D",
            "db/migrate/003_c.rb=db-specialist config/routes.rb=api-specialist",
        ),
        (
            DJANGO,
            "A",
            "site/blog/templates/b.html=frontend-impl site/blog/forms.py=backend-impl",
        ),
        (
            DJANGO,
            "D",
            "site/accounts/models.py=db-specialist site/accounts/forms.py=security-specialist",
        ),
        (DJANGO, "E", "site/new/tests.py=tester docs/a.md=documenter"),
        (GO, "A", "client/client.go=backend-impl"),
        (
            GO,
            "C",
            "main.go=implementer internal/queue/queue_test.go=tester vendor/x/x.go=",
        ),
        (
            CARGO,
            "B",
            "crates/core/tests/a.rs=core crates/cli/Cargo.toml=cli examples/demo/main.rs=",
        ),
        (
            PNPM,
            "A",
            "apps/web/app/page.tsx=frontend-impl apps/web/app/api/me/route.ts=backend-impl",
        ),
        (
            PNPM,
            "A",
            "packages/ui/button.tsx=frontend-impl apps/worker/index.ts=backend-impl",
        ),
        (
            PAIR,
            "A",
            "web/src/api/client.ts=frontend-impl server/main.go=backend-impl server/a_test.go=test-writer",
        ),
        (
            NESTED,
            "B",
            "cms/images/a.py=images cms/search/a.py=search cms/a.py=",
        ),
        (
            "src/a*.py src/ab.py src/cd.py",
            "B",
            "src/ab.py=ab src/cd.py=cd",
        ),
        (
            "go.mod cmd/x/a.go cmd/x/b.go lib/y/a.go lib/z/a.go",
            "B",
            "cmd/x/a.go= lib/y/a.go=y lib/z/a.go=z",
        ),
        (
            FLAT,
            "B",
            "lib/parser.py=parser tests/test_parser.py=parser lib/__init__.py=",
        ),
        (FLAT, "B", "lib/views/new.py= lib/migrations/0001_start.py="),
        (
            LIBRARY,
            "D",
            "lib/parser.py=parser lib/printer.py=printer migrations/a.sql= src/api/a.py=",
        ),
        (
            WIDGET,
            "A",
            "packages/view/index.js=frontend-impl packages/new/a.js=frontend-impl widget/a.py=backend-impl",
        ),
        (
            FLASK,
            "A",
            "forum/templates/a.html=frontend-impl forum/mail/templates/a.txt=backend-impl",
        ),
        (
            FLASK,
            "D",
            "forum/posts/models.py=db-specialist forum/posts/views.py=api-specialist",
        ),
        (
            AWKWARD,
            "C",
            "!top/x.py=implementer a,b/x.py=implementer b/x.py= ./-odd/x.py=implementer",
        ),
    ] {
        let scratch = repo(paths);
        assert_owners(
            &scratch,
            &draft(&scratch, &format!("--pattern {pattern}")),
            owners,
        );
    }
}

#[test]
fn the_largest_modules_stand_in_for_the_features_of_a_flat_project() {
    let scratch = Scratch::repo(&[
        ("lib/a.py", "1"),
        ("lib/b.py", "333"),
        ("lib/c.py", "22"),
        ("lib/d.py", "4444"),
    ]);

    assert_owners(
        &scratch,
        &draft(&scratch, "--pattern B"),
        "lib/a.py= lib/b.py=b lib/c.py=c lib/d.py=d",
    );
}

#[test]
fn a_file_of_the_work_takes_a_seat_before_a_path_is_invented() {
    let scratch = repo("src/views/page.py src/cart/a.py src/billing/a.py");
    let plan = draft(&scratch, "--pattern B src/views/page.py src/cart/a.py");
    assert_owners(
        &scratch,
        &plan,
        "src/views/page.py=page src/cart/a.py=cart src/features/feature-b/a.py=",
    );
}

#[test]
fn the_test_command_is_filled_in_only_where_it_is_plain() {
    for (paths, expected) in [
        (NEXT, "verify: pnpm test"),
        (RAILS, "verify: bin/rails test"),
        (
            DJANGO,
            "verify: . .venv/bin/activate && .venv/bin/python manage.py test",
        ),
        (GO, "verify: go test ./..."),
        (
            PAIR,
            "verify: (cd server && go test ./...) && (cd web && npm test)",
        ),
        (
            "src/a.c Makefile",
            "# TODO: NO TEST COMMAND WAS FOUND. Put one in `verify`, or a run will land untested work.",
        ),
    ] {
        let plan = draft(&repo(paths), "");
        assert_eq!(
            plan.lines()
                .find(|line| line.starts_with("verify:") || line.contains("TODO")),
            Some(expected)
        );
    }
}

#[test]
fn new_writes_the_plan_and_the_schema_that_it_points_at() {
    let scratch = repo(NEXT);
    let said = scratch
        .run(&[
            "new",
            "cart",
            "--description",
            "Add a cart: fast\nand # safe",
        ])
        .success();

    assert_eq!(
        said.lines().next(),
        Some("wrote `cart.team.yaml`, with pattern A (frontend-backend)")
    );
    insta::assert_snapshot!(scratch.read("cart.team.yaml"));
    assert_eq!(
        scratch.read(".teamplan/plan.schema.json"),
        scratch.run(&["schema"]).success()
    );

    scratch
        .run(&["new", "deep", "-o", "src/app/deep.team.yaml"])
        .success();
    assert!(
        scratch
            .read("src/app/deep.team.yaml")
            .contains("$schema=../../.teamplan/plan.schema.json\n")
    );
}

#[test]
fn new_overwrites_nothing() {
    let scratch = Scratch::repo(&[
        ("a.team.yaml", "mine"),
        (".teamplan/plan.schema.json", "mine"),
    ]);
    assert!(
        scratch
            .run(&["new", "a"])
            .failure(2)
            .contains("cannot write `a.team.yaml`: it exists")
    );

    scratch.run(&["new", "b.team.yaml"]).success();
    assert_eq!(scratch.git(&["status", "--short"]), "?? b.team.yaml\n");
}

#[test]
fn a_wrong_call_names_its_cause_and_writes_nothing() {
    let scratch = repo(GO);
    let bare = Scratch::new();
    for (place, arguments, cause) in [
        (&scratch, "new ../x", "start with a letter or digit"),
        (&scratch, "new x --pattern Z", "there is no pattern `Z`"),
        (
            &scratch,
            "new x --diff nowhere",
            "git knows no commit called `nowhere`",
        ),
        (&scratch, "new x go.sum", "there is nothing to plan"),
        (
            &scratch,
            "suggest --diff HEAD",
            "nothing has changed since `HEAD`",
        ),
        (&scratch, "suggest ../elsewhere", "it is outside"),
        (&scratch, "suggest src/*.go", "it matches nothing"),
        (&bare, "suggest --diff HEAD", "is not in a git repository"),
    ] {
        let message = place
            .run(&arguments.split(' ').collect::<Vec<_>>())
            .failure(2);
        assert!(message.contains(cause), "{arguments}: {message}");
    }

    assert_eq!(scratch.git(&["status", "--short"]), "");
    assert!(draft(&bare, "").contains("- src/**  # a guess: no folder here fits"));
}

#[test]
fn the_factors_alone_give_a_headcount_and_a_pattern() {
    let scratch = Scratch::new();
    for (factors, pattern, min, max) in [
        ("--files-changed 3 --work-areas 2", json!("B"), 2, 2),
        ("--files-changed 6 --complexity medium", json!("C"), 3, 3),
        (
            "--files-changed 12 --work-areas 5 --complexity HIGH --time-pressure tight",
            json!("B"),
            4,
            5,
        ),
        ("--files-changed 40 --work-areas 1", Value::Null, 1, 1),
        ("--files-changed 1", Value::Null, 1, 1),
    ] {
        let suggestion = suggest(&scratch, factors);
        assert_eq!(
            (&suggestion["pattern"], &suggestion["teammates"]),
            (&pattern, &json!({"min": min, "max": max}))
        );
    }
}

#[test]
fn a_chosen_pattern_gives_each_path_an_owner() {
    let scratch = repo(RAILS);
    for (paths, pattern, owners) in [
        (
            "app/views/users/show.erb app/models/user.rb",
            "A",
            "app/models/user.rb=backend-impl",
        ),
        (
            "db/migrate/003_c.rb app/policies/user_policy.rb Rakefile.rb",
            "D",
            "Rakefile.rb=db-specialist",
        ),
        (
            "lib/export/ lib/billing/",
            "B",
            "lib/export/a.rb=export lib/billing/a.rb=billing",
        ),
        (
            "lib/a.rb test/a.rb test/b.rb doc/a.md doc/b.md",
            "E",
            "lib/a.rb=coder doc/a.md=documenter",
        ),
        (
            "lib/a.rb test/a.rb test/b.rb",
            "C",
            "lib/a.rb=implementer test/b.rb=tester",
        ),
    ] {
        let plan = draft(&scratch, &format!("--pattern {pattern} {paths}"));
        scratch.pipe(&["check", "--strict", "-"], &plan).success();
        assert_owners(&scratch, &plan, owners);
    }
}

#[test]
fn a_diff_gives_the_areas_and_the_votes() {
    let scratch = repo(CARGO);
    scratch.write("crates/core/src/lib.rs", "changed");
    scratch.write("Cargo.lock", "changed");
    scratch.commit();
    scratch.write("crates/cli/src/new.rs", "new");

    insta::assert_snapshot!(
        scratch
            .run(&["suggest", "--diff", "HEAD~", "--complexity", "medium"])
            .success()
    );
}

#[test]
fn a_split_that_three_plans_share_can_be_kept_and_is_then_suggested() {
    let scratch = repo(PAIR);
    for name in ["a", "b", "c"] {
        assert_eq!(suggest(&scratch, "")["habits"], json!([]));
        scratch.run(&["new", name]).success();
    }

    insta::assert_snapshot!(scratch.run(&["suggest"]).success());
    let habit = &suggest(&scratch, "")["habits"][0];
    scratch.write(
        habit["file"].as_str().unwrap(),
        habit["text"].as_str().unwrap(),
    );

    let after = suggest(&scratch, "");
    assert_eq!(
        (&after["pattern"], &after["habits"]),
        (&json!("P1"), &json!([]))
    );

    let plan = draft(&scratch, "");
    scratch.pipe(&["check", "--strict", "-"], &plan).success();
    assert_owners(
        &scratch,
        &plan,
        "web/a.ts=frontend-impl server/a_test.go=test-writer",
    );
}

#[test]
fn a_role_without_fits_keeps_its_paths_and_the_others_make_way() {
    let scratch = repo(GO);
    let pattern = r#"
        id = "R"
        slug = "release"
        use_when = "A release is due."
        size = { min = 2, max = 2 }
        roles = [{ name = "coder", fits = ["code"] }, { name = "keeper", exclusive_write = ["internal/store"] }]
        suggest_when = [{ weight = 90, time_pressure = ["low"] }]
    "#;
    scratch.write(".teamplan/patterns/release.toml", pattern);

    assert_ne!(suggest(&scratch, "")["pattern"], "R");
    assert_eq!(
        suggest(&scratch, "--time-pressure low")["because"],
        "A release is due."
    );

    let plan = draft(&scratch, "--time-pressure low");
    assert_owners(
        &scratch,
        &plan,
        "internal/store/store.go=keeper internal/queue/queue.go=coder",
    );
}
