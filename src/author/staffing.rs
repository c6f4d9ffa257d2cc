//! Gives tasks to teammates, so that the work ends soonest with the fewest of them.

use std::collections::BTreeSet;

/// One more teammate must shorten the work by this share to be worth its cost.
const LEAST_GAIN: f64 = 0.03;
/// Trying each bundle with each other teammate takes cubic time, so a longer list keeps its first assignment.
const MOST_JOBS_IMPROVED: usize = 120;

/// A task, as far as scheduling knows it.
pub struct Job {
    /// How long it takes, in any unit.
    pub size: f64,
    /// The positions of earlier jobs.
    pub waits_on: Vec<usize>,
    /// Jobs with one number get one teammate.
    pub bundle: usize,
}

pub struct Staffing {
    /// The teammate of each job. Teammates are numbered from 0, in the order of their first jobs.
    pub owners: Vec<usize>,
    pub teammates: usize,
    /// When the last job ends.
    pub finish: f64,
}

/// The quickest assignment that was found for at most `most` teammates.
pub fn staff(jobs: &[Job], most: usize) -> Staffing {
    let mut best = staff_with(jobs, 1);
    for teammates in 2..=most.min(jobs.len()) {
        let larger = staff_with(jobs, teammates);
        if larger.finish < best.finish * (1.0 - LEAST_GAIN) {
            best = larger;
        }
    }
    best
}

/// The same, with no teammate spared. Where sizes are rough, a job is then seldom kept waiting by a busy owner.
pub fn staff_with(jobs: &[Job], teammates: usize) -> Staffing {
    let mut owners = first_assignment(jobs, teammates);
    let mut finish = finish_time(jobs, &owners);
    while jobs.len() <= MOST_JOBS_IMPROVED
        && let Some(sooner) = improve(jobs, &mut owners, teammates, finish)
    {
        finish = sooner;
    }

    let teammates = renumber(&mut owners);
    Staffing {
        owners,
        teammates,
        finish,
    }
}

/// Each bundle goes to whoever could start its first job soonest, counting all the work that they have taken on.
fn first_assignment(jobs: &[Job], teammates: usize) -> Vec<usize> {
    let mut owners: Vec<usize> = Vec::new();
    let mut ends: Vec<f64> = Vec::new();
    let mut free_at = vec![0.0_f64; teammates];
    let mut promised = vec![0.0; teammates];
    for (at, job) in jobs.iter().enumerate() {
        let ready = latest(job.waits_on.iter().map(|&blocker| ends[blocker]));
        let first_of_bundle = jobs[..at].iter().position(|it| it.bundle == job.bundle);
        let owner = match first_of_bundle {
            Some(earlier) => owners[earlier],
            None => {
                // Of those who are equally free, one who last did a blocker knows the code, and is surely done.
                let has_nothing_later = |&at: &usize| !owners[at + 1..].contains(&owners[at]);
                let blockers = job.waits_on.iter().rev().copied().filter(has_nothing_later);
                let mut idlest_first = Vec::from_iter(0..teammates);
                idlest_first.sort_by(|&a, &b| free_at[a].total_cmp(&free_at[b]));

                let owner = blockers
                    .map(|blocker| owners[blocker])
                    .chain(idlest_first)
                    .map(|owner| (owner, free_at[owner].max(ready) + promised[owner]))
                    .min_by(|a, b| a.1.total_cmp(&b.1))
                    .map_or(0, |(owner, _)| owner);
                let bundled = jobs[at..].iter().filter(|other| other.bundle == job.bundle);
                promised[owner] += bundled.map(|other| other.size).sum::<f64>();
                owner
            }
        };

        promised[owner] -= job.size;
        free_at[owner] = free_at[owner].max(ready) + job.size;
        ends.push(free_at[owner]);
        owners.push(owner);
    }
    owners
}

/// Moves each bundle to another teammate where that ends sooner. Gives the new finish time, if any move did.
fn improve(jobs: &[Job], owners: &mut Vec<usize>, teammates: usize, finish: f64) -> Option<f64> {
    let bundles: BTreeSet<usize> = jobs.iter().map(|job| job.bundle).collect();
    let mut best = finish;
    for bundle in bundles {
        for teammate in 0..teammates {
            let mut moved = owners.clone();
            for (job, owner) in jobs.iter().zip(&mut moved) {
                if job.bundle == bundle {
                    *owner = teammate;
                }
            }
            if moved == *owners {
                continue;
            }

            let finish = finish_time(jobs, &moved);
            if finish < best {
                best = finish;
                *owners = moved;
            }
        }
    }
    (best < finish).then_some(best)
}

/// When the last job ends if, as in a run, a free teammate takes its ready job with the most work behind it.
fn finish_time(jobs: &[Job], owners: &[usize]) -> f64 {
    let mut behind = vec![0.0_f64; jobs.len()];
    for (at, job) in jobs.iter().enumerate().rev() {
        behind[at] += job.size;
        for &blocker in &job.waits_on {
            behind[blocker] = behind[blocker].max(behind[at]);
        }
    }

    // A job that has not been placed never ends, so nothing that waits on it can start.
    let mut ends = vec![f64::INFINITY; jobs.len()];
    let mut free_at = vec![0.0_f64; owners.iter().max().map_or(0, |last| last + 1)];
    for _ in jobs {
        let mut next = 0;
        let mut next_start = f64::INFINITY;
        for (at, job) in jobs.iter().enumerate() {
            if ends[at].is_finite() {
                continue;
            }
            let ready = latest(job.waits_on.iter().map(|&blocker| ends[blocker]));
            let start = ready.max(free_at[owners[at]]);
            if start < next_start || (start == next_start && behind[at] > behind[next]) {
                next = at;
                next_start = start;
            }
        }
        ends[next] = next_start + jobs[next].size;
        free_at[owners[next]] = ends[next];
    }
    latest(ends.into_iter())
}

fn latest(times: impl Iterator<Item = f64>) -> f64 {
    times.fold(0.0, f64::max)
}

/// Numbers the values from 0, in the order of their first use. Gives how many there are.
pub fn renumber(values: &mut [usize]) -> usize {
    let mut seen = Vec::new();
    for value in values {
        if !seen.contains(value) {
            seen.push(*value);
        }
        *value = seen.iter().take_while(|other| *other != value).count();
    }
    seen.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn job(size: f64, waits_on: &[usize], bundle: usize) -> Job {
        Job {
            size,
            waits_on: waits_on.to_vec(),
            bundle,
        }
    }

    #[test]
    fn a_chain_needs_one_teammate() {
        let jobs = [job(1.0, &[], 0), job(1.0, &[0], 1), job(1.0, &[1], 2)];
        let staffing = staff(&jobs, 4);
        assert_eq!((staffing.teammates, staffing.finish), (1, 3.0));
    }

    #[test]
    fn work_is_balanced_and_no_teammate_is_added_for_nothing() {
        let jobs = [
            job(1.0, &[], 0),
            job(2.0, &[0], 1),
            job(2.0, &[0], 2),
            job(4.0, &[0], 3),
        ];
        let staffing = staff(&jobs, 4);
        assert_eq!((staffing.teammates, staffing.finish), (2, 5.0));
        assert_eq!(staffing.owners[1], staffing.owners[2]);
    }

    #[test]
    fn a_bundle_keeps_one_owner() {
        let jobs = [job(1.0, &[], 7), job(1.0, &[], 3), job(1.0, &[], 7)];
        assert_eq!(staff(&jobs, 3).owners, [0, 1, 0]);
    }
}
