//! Holds an evaluator's verdict against its task's rubric.

mod extract;

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use super::write_section;
use crate::base::escape::printable;
use crate::base::schemas;
use crate::base::text::{self, backticked, one_line};
use crate::plan::Criterion;

/// The line between an evaluator's report and its verdict.
pub const MARKER: &str = "_STEP_COMPLETE";

/// The most characters that a message spends on how a verdict departs from its schema.
const LONGEST_COMPLAINT: usize = 1000;

/// It serialises as `verdict --format json`.
#[derive(Debug, Serialize)]
pub struct Verdict {
    version: u32,
    /// Every criterion is scored and reaches its threshold, and there are no blockers.
    pub passed: bool,
    /// The weighted mean, whatever the evaluator said. A criterion without a score counts as 0.
    pub score: f64,
    per_criterion: Vec<Grade>,
    blockers: Vec<String>,
    recommendation: Option<String>,
}

/// How the work did on one criterion of the rubric.
#[derive(Debug, Serialize)]
struct Grade {
    #[serde(flatten)]
    asked: Criterion,
    score: Option<f64>,
    passed: bool,
}

impl Verdict {
    /// `report` is the verdict alone, or a report that ends with it. The error says why it holds no verdict.
    pub fn read(report: &str, rubric: &[Criterion]) -> Result<Self, String> {
        let json = extract::verdict_json(report)?;
        let violations = schemas::faults(schemas::VERDICT, &json);
        if !violations.is_empty() {
            return Err(format!(
                "the verdict has the wrong shape: {}",
                text::shorten(&violations.join("; "), LONGEST_COMPLAINT)
            ));
        }

        let scores = given_scores(&json["per_criterion"]);
        let grades: Vec<Grade> = rubric
            .iter()
            .map(|asked| Grade::new(asked, &scores))
            .collect();
        let blockers = blockers(&json["blockers"]);

        Ok(Self {
            version: 1,
            passed: blockers.is_empty() && grades.iter().all(|grade| grade.passed),
            score: weighted_mean(&grades),
            per_criterion: grades,
            blockers,
            recommendation: json["recommendation"].as_str().map(str::to_owned),
        })
    }

    /// Whether every criterion has a score. If one has none, the evaluator is at fault and not the work.
    pub fn is_complete(&self) -> bool {
        self.per_criterion.iter().all(|grade| grade.score.is_some())
    }

    /// Each reason why the work does not pass, in words for its author.
    pub fn objections(&self) -> Vec<String> {
        let failed = self.per_criterion.iter().filter(|grade| !grade.passed);
        failed
            .map(Grade::shortfall)
            .chain(self.blockers.clone())
            .collect()
    }
}

impl Grade {
    /// Of two scores for one criterion, the lower counts.
    fn new(asked: &Criterion, scores: &[(&str, &Value)]) -> Self {
        let name = comparable(&asked.criterion);
        let matching = scores.iter().filter(|(given, _)| comparable(given) == name);
        let score = matching
            .filter_map(|(_, score)| score.as_f64())
            .reduce(f64::min);

        Self {
            asked: asked.clone(),
            score,
            passed: score.is_some_and(|score| score >= asked.threshold),
        }
    }

    fn shortfall(&self) -> String {
        let name = backticked(one_line(&self.asked.criterion));
        let threshold = self.asked.threshold;
        match self.score {
            Some(score) => format!("{name} scored {score}, and passes at {threshold}"),
            None => format!("{name} has no score"),
        }
    }

    fn table_row(&self) -> Vec<String> {
        let result = if self.passed { "pass" } else { "fail" };
        let score = match self.score {
            Some(score) => score.to_string(),
            None => "no score".to_owned(),
        };
        vec![
            result.to_owned(),
            score,
            format!("needs {}", self.asked.threshold),
            format!("weight {}", self.asked.weight),
            printable(&one_line(&self.asked.criterion)).into_owned(),
        ]
    }
}

/// A criterion's name without what may change on its way through the Markdown table that the evaluator reads.
fn comparable(criterion: &str) -> String {
    one_line(criterion).replace("\\|", "|").to_lowercase()
}

/// Each score, under the name that the evaluator wrote. `per_criterion` is a mapping from names to scores, or a list of
/// `criterion` and `score` pairs.
fn given_scores(per_criterion: &Value) -> Vec<(&str, &Value)> {
    let by_name = per_criterion.as_object().into_iter().flatten();
    let by_name = by_name.map(|(name, score)| (name.as_str(), score));
    let rows = per_criterion.as_array().into_iter().flatten();
    let rows = rows.filter_map(|row| Some((row["criterion"].as_str()?, &row["score"])));
    by_name.chain(rows).collect()
}

/// The blockers that say something.
fn blockers(list: &Value) -> Vec<String> {
    let items = list.as_array().into_iter().flatten();
    let texts = items.filter_map(Value::as_str);
    texts
        .filter(|text| !text.trim().is_empty())
        .map(str::to_owned)
        .collect()
}

/// To four places, so that the mean of 0.7 and 0.7 is 0.7.
fn weighted_mean(grades: &[Grade]) -> f64 {
    let mut weight = 0.0;
    let mut total = 0.0;
    for grade in grades {
        weight += grade.asked.weight;
        total += grade.asked.weight * grade.score.unwrap_or(0.0);
    }

    if weight > 0.0 {
        (total / weight * 1e4).round() / 1e4
    } else {
        0.0
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows: Vec<_> = self.per_criterion.iter().map(Grade::table_row).collect();
        write!(out, "criteria\n{}", text::columns(&rows))?;
        write_section(out, "blockers", self.blockers.iter().map(|it| one_line(it)))?;
        write_section(
            out,
            "recommendation",
            self.recommendation.as_deref().map(one_line),
        )?;

        let outcome = if self.passed {
            "passed"
        } else if self.is_complete() {
            "failed"
        } else {
            "incomplete"
        };
        writeln!(out, "\n{outcome}, with a score of {}", self.score)
    }
}
