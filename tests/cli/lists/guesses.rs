//! What `import` works out for itself must not fail right work, or `check --strict`.

use super::{import, import_text};
use crate::support::Scratch;

#[test]
fn a_path_that_is_only_mentioned_is_not_among_the_files() {
    let imported = import_text("- [ ] T1 Add a `scripts/check.sh` step to the pipeline\n");
    assert_eq!(imported.task("T1").files, [""; 0]);
}

#[test]
fn the_paths_of_a_list_in_a_package_start_there() {
    let list = "- [ ] T1 Add the total in src/cart.js, and update docs/shop.md\n";
    let scratch = Scratch::repo(&[
        ("apps/shop/specs/001-cart/tasks.md", list),
        ("apps/shop/package.json", "{}"),
        ("docs/shop.md", ""),
    ]);
    let imported = import(&scratch, &["apps/shop"]);
    assert_eq!(
        imported.task("T1").files,
        ["apps/shop/src/cart.js", "docs/shop.md"]
    );
}

#[test]
fn a_file_that_git_ignores_is_never_given() {
    let list = "- [ ] T1 Create .env and src/settings.js\n";
    let scratch = Scratch::repo(&[("tasks.md", list), (".gitignore", ".env")]);
    let imported = import(&scratch, &["."]);

    assert_eq!(imported.task("T1").files, ["src/settings.js"]);
    assert!(imported.warnings()[0].contains("`.env`, which git ignores"));
}

#[test]
fn a_new_name_near_an_old_one_is_pointed_out_once() {
    let list = "- [ ] T1 [P] Create src/paths.py\n- [ ] T2 [P] Create web/page.js\n";
    let scratch = Scratch::repo(&[("tasks.md", list), ("src/path.py", "")]);
    let imported = import(&scratch, &["."]);

    assert!(imported.warnings()[0].contains("`src/path.py`"));
}

#[test]
fn a_bare_name_is_not_tied_to_one_of_two_files() {
    let list = "- [ ] T1 Update src/admin/App.tsx\n- [ ] T2 Add the footer in App.tsx\n";
    let scratch = Scratch::repo(&[("tasks.md", list), ("src/admin/App.tsx", "")]);
    assert_eq!(
        import(&scratch, &["."]).task("T2").files,
        ["src/admin/App.tsx"]
    );

    scratch.write("src/shop/App.tsx", "");
    assert_eq!(import(&scratch, &["."]).task("T2").files, ["**/App.tsx"]);
}
