//! Chooses a pattern for the work, or says that one agent would do better.

use std::cmp::Reverse;
use std::sync::Arc;

use strum::VariantArray;

use super::input::PlanningInput;
use crate::plan::enums::RepoArea;
use crate::plan::patterns::{Pattern, SuggestRule};

pub struct Choice {
    pub pattern: Arc<Pattern>,
    pub because: String,
    /// The weight of the pattern's heaviest `suggest_when` rule that holds.
    weight: u32,
}

impl PlanningInput {
    /// The patterns that suit the work, the best first. There are none where one agent would do better.
    pub(super) fn choices(&self) -> Vec<Choice> {
        if self.against_a_team().is_some() {
            return Vec::new();
        }

        let mut touched = RepoArea::VARIANTS.to_vec();
        touched.retain(|&area| self.touches(area));

        // A project's own patterns are last in the catalog, and must win a tie.
        let patterns = self.project.catalog.all().into_iter().rev();
        let mut choices: Vec<Choice> = patterns
            .filter(|pattern| self.can_staff(pattern))
            .filter_map(|pattern| self.weigh(pattern, &touched))
            .collect();
        choices.sort_by_key(|choice| (self.outgrows(&choice.pattern), Reverse(choice.weight)));
        choices
    }

    /// Why there are no choices.
    pub(super) fn why_one_agent(&self) -> &'static str {
        self.against_a_team()
            .unwrap_or("the sizing leaves too little room for a team")
    }

    fn against_a_team(&self) -> Option<&'static str> {
        if self.sizing.files_changed.is_some_and(|files| files <= 1) {
            Some("fewer than two files cannot be shared out")
        } else if self.sizing.work_areas.is_some_and(|areas| areas <= 1) {
            Some("the work is all in one area")
        } else {
            None
        }
    }

    fn can_staff(&self, pattern: &Pattern) -> bool {
        self.headcount()
            .is_none_or(|wanted| pattern.size.min <= wanted.max)
    }

    /// Without paths, what the repository merely has says less than how large the work is.
    fn outgrows(&self, pattern: &Pattern) -> bool {
        let wanted = self.headcount();
        self.work.is_anywhere() && wanted.is_some_and(|wanted| pattern.size.max < wanted.min)
    }

    /// `None` if no rule of the pattern holds.
    fn weigh(&self, pattern: Arc<Pattern>, touched: &[RepoArea]) -> Option<Choice> {
        let rule = pattern
            .suggest_when
            .iter()
            .filter(|rule| self.satisfies(rule, touched))
            .max_by_key(|rule| rule.weight)?;
        Some(Choice {
            because: rule.because.as_ref().unwrap_or(&pattern.use_when).clone(),
            weight: rule.weight,
            pattern,
        })
    }

    fn satisfies(&self, rule: &SuggestRule, touched: &[RepoArea]) -> bool {
        let features = if self.work.is_anywhere() {
            self.sizing.work_areas.unwrap_or(0)
        } else {
            self.features.len()
        };
        rule.touches.iter().all(|area| touched.contains(area))
            && !(rule.needs_paths && self.work.is_anywhere())
            && features >= rule.features
            && is_among(self.sizing.complexity, &rule.complexity)
            && is_among(self.sizing.time_pressure, &rule.time_pressure)
    }
}

/// An empty list allows anything.
fn is_among<T: PartialEq>(value: Option<T>, allowed: &[T]) -> bool {
    allowed.is_empty() || value.is_some_and(|value| allowed.contains(&value))
}
