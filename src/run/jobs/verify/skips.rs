//! Finds a new skip on an old test, which no run of the tests would show.

use std::sync::LazyLock;

use regex::{Regex, RegexSet};

static SKIP: LazyLock<RegexSet> = LazyLock::new(|| {
    RegexSet::new([
        // Python
        r"^\s*@(\w+\.)*(skip\w*|xfail|expectedFailure)\b|\bpytest\.(mark\.)?(skip\w*|xfail|importorskip)\b|\.skipTest\(|\braise\b.*\bSkipTest\b",
        // JavaScript
        r"\b(it|test|describe|suite|context|this|t)(\.\w+)?\.(skip\w*|todo|fixme|failing|fails)\s*[(.]|\bx(it|describe|test)\(|\b(it|test|describe)\(.*\b(skip|todo):",
        // Go, Rust, Java and C#
        r"\b([tb]|T\(\))\.Skip(f|Now)?\(|^\s*#\[(cfg_attr\(.*)?ignore\b|^\s*@(Disabled|Ignore)\b|^\s*\[.*\b(Skip\s*=|Ignore\b)",
        // Ruby, PHP and Bats
        r#"^\s*(skip|pending)\s*($|["'(])|\bmarkTestSkipped\("#,
    ])
    .expect("they are valid")
});
/// This skips every other test of the file.
static ONLY: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\b(it|test|describe|suite)\.only\s*[(.]").expect("it is valid"));
/// The line that begins a test or a group of tests.
static TEST: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"^\s*((pub|async|public|export)\s+)*(def|fn|func|function|class|void|Task|@test)\s|\bx?(it|test|describe|suite|context|Run)(\.\w+)*\s*[("']"#)
        .expect("it is valid")
});

/// `patch` is that of one file, with no lines of context.
pub fn is_added_by(patch: &str) -> bool {
    let hunks: Vec<Hunk<'_>> = patch.split("\n@@").skip(1).map(Hunk::read).collect();
    let gains =
        |holds: &dyn Fn(&str) -> bool| hunks.iter().map(|hunk| hunk.gain(holds)).sum::<isize>() > 0;

    gains(&|line| ONLY.is_match(line))
        || gains(&|line| SKIP.is_match(line)) && hunks.iter().any(Hunk::skips_old_test)
}

struct Hunk<'a> {
    removed: Vec<&'a str>,
    added: Vec<&'a str>,
}

impl<'a> Hunk<'a> {
    fn read(text: &'a str) -> Self {
        let with_sign = |sign: char| {
            text.lines()
                .filter_map(|line| line.strip_prefix(sign))
                .collect()
        };
        Self {
            removed: with_sign('-'),
            added: with_sign('+'),
        }
    }

    /// How many more lines of some kind it adds than it removes.
    fn gain(&self, holds: &dyn Fn(&str) -> bool) -> isize {
        let count = |lines: &[&str]| {
            lines
                .iter()
                .filter(|line| holds(line))
                .count()
                .cast_signed()
        };
        count(&self.added) - count(&self.removed)
    }

    /// A skip belongs to a new test if that begins in the same hunk: after an attribute, and before any other skip.
    fn skips_old_test(&self) -> bool {
        let has_new_test = self.gain(&|line| TEST.is_match(line)) > 0;
        let is_of_new_test = |place: usize| {
            let is_attribute = self.added[place].trim_start().starts_with(['@', '#', '[']);
            let side = if is_attribute {
                &self.added[place..]
            } else {
                &self.added[..=place]
            };
            has_new_test && side.iter().any(|line| TEST.is_match(line))
        };

        let mut skips = (0..self.added.len()).filter(|&place| SKIP.is_match(self.added[place]));
        self.gain(&|line| SKIP.is_match(line)) > 0 && !skips.all(is_of_new_test)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_skip_on_an_old_test_counts() {
        for (hunks, expected) in [
            ("+    @unittest.skip('flaky')", true),
            ("+def test_new(): pass\n+@pytest.mark.xfail", true),
            ("+pytestmark = pytest.mark.skip", true),
            ("-it('adds', () => {\n+it.skip('adds', () => {", true),
            (
                "-test('a', () => {\n+test('a', { skip: true }, () => {",
                true,
            ),
            ("+it.only('new', () => {})", true),
            ("+\tt.Skip(\"later\")", true),
            ("+#[ignore]", true),
            (
                "+@pytest.mark.skipif(WINDOWS)\n+def test_new(): pass",
                false,
            ),
            ("+func TestNew(t *testing.T) {\n+\tt.Skip()\n+}", false),
            ("-@pytest.mark.skip\n@@ -9 +9 @@\n+@pytest.mark.skip", false),
            ("+    assert rows.skip(2).first() == 3", false),
        ] {
            assert_eq!(
                is_added_by(&format!("+++ b/t\n@@ -1 +1 @@\n{hunks}")),
                expected,
                "{hunks}"
            );
        }
    }
}
