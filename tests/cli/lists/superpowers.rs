use super::{import, import_text};
use crate::support::Scratch;

const PLAN: &str = "\
# Gift cards

### Task 1: Store a card

**Files:**
- Create: `src/cards.py`
- Modify: `src/cart.py:10-20` (as `src/tax.py` does)
- Reference: `src/orders.py`
- Test: `tests/test_cards.py`

- [ ] **Step 1: Write the guide**

````markdown
### Task 9: An example
````

### Task 2b: Look it over

Run the tests.

## Afterwards

Celebrate.
";

#[test]
fn tasks_run_in_turn_with_the_files_under_their_headings() {
    let scratch = Scratch::repo(&[("docs/plans/2026-03-01-gift-cards.md", PLAN)]);
    let imported = import(&scratch, &["docs/plans"]);

    assert_eq!(imported.plan.team_name, "gift-cards");
    assert_eq!(imported.order(), "1 2b<1");
    assert_eq!(
        imported.task("1").files,
        ["src/cards.py", "src/cart.py", "tests/test_cards.py"]
    );
    assert!(imported.task("1").description.contains("### Task 9"));
    assert!(!imported.text.contains("Celebrate"));
    assert!(imported.messages.contains("one agent is as quick"));
}

#[test]
fn fences_of_one_length_may_nest() {
    let imported = import_text(
        "## Task 1: A\n```markdown\n## Task 7: X\n```sh\nls\n```\n## Task 8: Y\n```\n## Task 2: B\n",
    );
    assert_eq!(imported.ids(), ["1", "2"]);
}

#[test]
fn a_fence_that_hides_tasks_is_named() {
    let imported = import_text("## Task 1: A\n```sh\nls\n## Task 2: B\n");
    assert_eq!(
        imported.warnings(),
        ["<stdin>:2: this code fence is never closed, so no task below it was read"]
    );
}
