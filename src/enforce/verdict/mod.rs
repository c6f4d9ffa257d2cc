//! Holds an evaluator's verdict against its task's rubric.

mod distinct_keys;

use std::fmt;

use serde::Serialize;
use serde_json::Value;

use crate::base::escape::printable;
use crate::base::schemas;
use crate::base::text::{self, backticked, one_line};
use crate::plan::Criterion;
use distinct_keys::DistinctKeys;

/// The line between an evaluator's report and its verdict.
pub const MARKER: &str = "_STEP_COMPLETE";

#[derive(Debug, Serialize)]
pub struct Verdict {
    version: u32,
    /// Every criterion is scored and reaches its threshold, and there are no blockers.
    pub passed: bool,
    /// The weighted mean, whatever the evaluator said. A criterion without a score counts as 0.
    pub score: f64,
    per_criterion: Vec<Mark>,
    blockers: Vec<String>,
    recommendation: Option<String>,
}

#[derive(Debug, Serialize)]
struct Mark {
    #[serde(flatten)]
    asked: Criterion,
    score: Option<f64>,
    passed: bool,
}

impl Verdict {
    /// `report` is the verdict alone, or a report that ends with it. The error says why it holds no verdict.
    pub fn read(report: &str, rubric: &[Criterion]) -> Result<Self, String> {
        let verdict = find(report)?;
        let faults = schemas::faults(schemas::VERDICT, &verdict);
        if !faults.is_empty() {
            return Err(format!(
                "the verdict has the wrong shape: {}",
                text::shorten(&faults.join("; "), 1000)
            ));
        }
        let scores = scores(&verdict["per_criterion"]);
        let marks: Vec<Mark> = rubric
            .iter()
            .map(|asked| Mark::new(asked, &scores))
            .collect();
        let blockers = verdict["blockers"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str);
        let blockers: Vec<String> = blockers
            .filter(|text| !text.trim().is_empty())
            .map(str::to_owned)
            .collect();
        Ok(Self {
            version: 1,
            passed: blockers.is_empty() && marks.iter().all(|mark| mark.passed),
            score: weighted_mean(&marks),
            per_criterion: marks,
            blockers,
            recommendation: verdict["recommendation"].as_str().map(str::to_owned),
        })
    }

    /// Whether every criterion has a score. If one has none, the evaluator is at fault and not the work.
    pub fn is_complete(&self) -> bool {
        self.per_criterion.iter().all(|mark| mark.score.is_some())
    }

    /// Each reason why the work does not pass, in words for its author.
    pub fn objections(&self) -> Vec<String> {
        let shortfall = |mark: &Mark| {
            let (name, threshold) = (
                backticked(one_line(&mark.asked.criterion)),
                mark.asked.threshold,
            );
            match mark.score {
                Some(score) => format!("{name} scored {score}, and passes at {threshold}"),
                None => format!("{name} has no score"),
            }
        };
        self.per_criterion
            .iter()
            .filter(|mark| !mark.passed)
            .map(shortfall)
            .chain(self.blockers.clone())
            .collect()
    }
}

impl Mark {
    /// Of two scores for one criterion, the lower counts.
    fn new(asked: &Criterion, scores: &[(&str, f64)]) -> Self {
        // The evaluator read the criterion in a Markdown table.
        let loose = |name: &str| one_line(name).replace("\\|", "|").to_lowercase();
        let meant = scores
            .iter()
            .filter(|(name, _)| loose(name) == loose(&asked.criterion));
        let score = meant.map(|(_, score)| *score).reduce(f64::min);
        Self {
            asked: asked.clone(),
            score,
            passed: score.is_some_and(|score| score >= asked.threshold),
        }
    }
}

fn find(report: &str) -> Result<Value, String> {
    let unfenced = report.trim().trim_matches('`').trim_start_matches("json");
    let rest = if unfenced.trim_start().starts_with('{')
        && serde_json::from_str::<Value>(unfenced).is_ok()
    {
        unfenced
    } else {
        // A verdict may speak of the marker, but no JSON string holds a line break.
        let starts_line = |at: &usize| {
            report[..*at]
                .chars()
                .rev()
                .take_while(|c| *c != '\n')
                .all(|c| c.is_whitespace() || "`*#>".contains(c))
        };
        let marker = report
            .rmatch_indices(MARKER)
            .map(|(at, _)| at)
            .find(starts_line)
            .or_else(|| report.find(MARKER));
        &report[marker.ok_or_else(|| {
            format!("there is no verdict: it is not JSON, and no line says `{MARKER}`")
        })?..]
    };
    let json = &rest[rest
        .find('{')
        .ok_or_else(|| format!("no JSON object follows `{MARKER}`"))?..];
    let mut values = serde_json::Deserializer::from_str(json).into_iter::<Value>();
    let verdict = values
        .next()
        .transpose()
        .map_err(|cause| format!("the verdict is not valid JSON: {cause}"))?;
    if json[values.byte_offset()..].contains("\"per_criterion\"") {
        return Err(format!("more than one verdict follows `{MARKER}`"));
    }
    serde_json::from_str::<DistinctKeys>(&json[..values.byte_offset()])
        .map_err(|cause| cause.to_string())?;
    Ok(verdict.unwrap_or_default())
}

fn scores(per_criterion: &Value) -> Vec<(&str, f64)> {
    let keyed = per_criterion
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, score)| (Some(name.as_str()), score));
    let listed = per_criterion
        .as_array()
        .into_iter()
        .flatten()
        .map(|row| (row["criterion"].as_str(), &row["score"]));
    keyed
        .chain(listed)
        .filter_map(|(name, score)| name.zip(score.as_f64()))
        .collect()
}

/// To four places, so that the mean of 0.7 and 0.7 is 0.7.
fn weighted_mean(marks: &[Mark]) -> f64 {
    let weight: f64 = marks.iter().map(|mark| mark.asked.weight).sum();
    let total: f64 = marks
        .iter()
        .map(|mark| mark.asked.weight * mark.score.unwrap_or(0.0))
        .sum();
    if weight > 0.0 {
        (total / weight * 1e4).round() / 1e4
    } else {
        0.0
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |mark: &Mark| {
            vec![
                if mark.passed { "pass" } else { "fail" }.to_owned(),
                mark.score
                    .map_or("no score".to_owned(), |score| score.to_string()),
                format!("needs {}", mark.asked.threshold),
                format!("weight {}", mark.asked.weight),
                printable(&one_line(&mark.asked.criterion)).into_owned(),
            ]
        };
        write!(
            out,
            "criteria\n{}",
            text::columns(&self.per_criterion.iter().map(row).collect::<Vec<_>>())
        )?;
        for (heading, lines) in [
            ("blockers", &self.blockers[..]),
            ("recommendation", self.recommendation.as_slice()),
        ] {
            if !lines.is_empty() {
                writeln!(out, "{heading}")?;
                lines
                    .iter()
                    .try_for_each(|line| writeln!(out, "  {}", printable(&one_line(line))))?;
            }
        }
        let outcome = match (self.passed, self.is_complete()) {
            (true, _) => "passed",
            (false, true) => "failed",
            (false, false) => "incomplete",
        };
        writeln!(out, "\n{outcome}, with a score of {}", self.score)
    }
}
