//! `import --find-files`, with a script in place of Claude Code.

use serde_json::json;

use super::Imported;
use crate::goal::{Shop, says};
use crate::support::{BINARY, Run};

const LIST: &str = "\
- [ ] T1 [P] Add the total
- [ ] T2 [P] Send the receipt
- [ ] T3 [P] Book it in src/ledger/a.js
- [ ] T4 Run the tests
- [ ] T5 Manually test the page
";

fn find_files(shop: &Shop, list: &str, more: &[&str]) -> Run {
    let mut command = shop.0.command(BINARY);
    command.env("CLAUDE_BIN", shop.0.home.join("claude"));
    Run::of(
        command.args(["import", "-", "--find-files"]).args(more),
        list,
    )
}

#[test]
fn one_call_gives_the_files_and_they_decide_the_order() {
    for (of_t2, order) in [
        ("src/mail/a.js", "T1 T2 T3 T4<T1,T2,T3 T5<T4"),
        ("src/cart/a.js", "T1 T2<T1 T3 T4<T2,T3 T5<T4"),
    ] {
        let files = json!({"T1": ["src/cart/a.js"], "T2": [of_t2], "T3": ["x.js"], "T4": [], "T9": ["y.js"]});
        let shop = Shop::replying(&[says(format!("Here:\n{}", json!({"files": files})))]);
        let imported = Imported::new(&shop.0, find_files(&shop, LIST, &[]));

        assert_eq!(imported.order(), order);
        assert_eq!(imported.task("T2").files, [of_t2]);
        assert_eq!(imported.task("T3").files, ["src/ledger/a.js"]);
        assert!(imported.messages.contains("$0.25"));
        assert_eq!(shop.calls().len(), 1);

        let is_shown = |id: &str| shop.prompt(1).contains(&format!("`{id}`"));
        assert_eq!(["T1", "T3", "T5"].map(is_shown), [true, false, false]);
    }
}

#[test]
fn a_path_that_is_not_one_file_of_the_project_is_never_given() {
    for path in ["../a.js", "src/**", "src/mail", ".git/config", "a.js, b.js"] {
        let files = json!({"T1": ["src/cart/a.js"], "T2": ["src/mail/a.js", path]});
        let shop = Shop::replying(&[says(json!({"files": files}))]);
        let imported = Imported::new(&shop.0, find_files(&shop, LIST, &[]));

        assert_eq!(imported.task("T2").files, ["src/mail/a.js"], "{path}");
        assert!(imported.order().starts_with("T1 T2<T1 T3<T2"), "{path}");
        assert!(imported.warnings()[0].contains(path), "{path}");
    }
}

#[test]
fn nothing_is_spent_in_vain_and_a_bad_answer_gives_no_plan() {
    let shop = Shop::replying(&[says("I could not tell.")]);
    find_files(&shop, "- [ ] T1 Add src/a.js\n", &[]).success();
    find_files(&shop, LIST, &["-o", "package.json"]).failure(2);
    shop.0
        .pipe(&["import", "-", "--model", "opus"], LIST)
        .failure(2);
    assert_eq!(shop.calls().len(), 0);

    let run = find_files(&shop, LIST, &[]);
    assert_eq!((run.code, run.stdout.as_str()), (2, ""));
}
