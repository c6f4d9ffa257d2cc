//! One way to cut the work into tasks, and what it is expected to cost.

use super::links::Link;

pub const MOST_TASKS: usize = 10;

/// A task waits on another once this many imports from it are expected.
const WORTH_WAITING: f64 = 0.65;
/// The same, for a wait that is expected to lose no time.
const WORTH_FREE_WAIT: f64 = 0.05;
/// Costs, each as a share of the time that the work takes.
const COST_OF_TASK: f64 = 0.003;
const COST_OF_TEAMMATE: f64 = 0.003;
const COST_OF_MISSED_IMPORT: f64 = 0.02;
const COST_OF_BROKEN_BOND: f64 = 0.02;
/// How much of the time that a missed wait would have taken is lost in mending the work.
const REWORK: f64 = 1.0;
/// A task without a named path must be expected to change this many files.
const LEAST_CHANGES: f64 = 0.5;

/// The work as the search sees it: blocks that cannot be divided, by their positions.
#[derive(Default)]
pub struct Problem {
    /// How many lines, and how many files, each block is expected to change.
    pub lines: Vec<f64>,
    pub changes: Vec<f64>,
    /// How many blocks hold named paths. They come first, and the guesses after them.
    pub named_blocks: usize,
    pub certain_needs: Vec<Link>,
    pub likely_needs: Vec<Link>,
    pub bonds: Vec<Link>,
    pub same_owner: Vec<Link>,
    pub most_teammates: usize,
}

/// Tasks are numbered in an order in which they could be done.
#[derive(Clone)]
pub struct Cut {
    pub task_of_block: Vec<usize>,
    pub owner_of_task: Vec<usize>,
}

type TaskArray<T> = [T; MOST_TASKS];

#[derive(Default)]
pub struct TrialSchedule {
    /// Whether the first task waits on the second, directly or not.
    waits: TaskArray<TaskArray<bool>>,
    pub finish: f64,
    /// How many imports the first task is expected to have from the second.
    needs: TaskArray<TaskArray<f64>>,
    lines: TaskArray<f64>,
    starts: TaskArray<f64>,
    ends: TaskArray<f64>,
}

impl Problem {
    pub fn without_guesses(&self) -> Self {
        Self {
            lines: self.lines[..self.named_blocks].to_vec(),
            changes: self.changes[..self.named_blocks].to_vec(),
            named_blocks: self.named_blocks,
            certain_needs: self.among_named(&self.certain_needs),
            likely_needs: self.among_named(&self.likely_needs),
            bonds: self.among_named(&self.bonds),
            same_owner: self.among_named(&self.same_owner),
            most_teammates: self.most_teammates,
        }
    }

    fn among_named(&self, links: &[Link]) -> Vec<Link> {
        let mut links = links.to_vec();
        links.retain(|link| link.from.max(link.to) < self.named_blocks);
        links
    }
}

impl Cut {
    pub fn tasks(&self) -> usize {
        self.owner_of_task.len()
    }

    pub fn teammates(&self) -> usize {
        let owners = self.owner_of_task.iter();
        let used = owners.fold(0_u32, |used, owner| used | 1 << owner);
        used.count_ones() as usize
    }

    fn owner_of_block(&self, block: usize) -> usize {
        self.owner_of_task[self.task_of_block[block]]
    }

    fn parts(&self, link: &Link) -> bool {
        self.owner_of_block(link.from) != self.owner_of_block(link.to)
    }

    /// False if a task comes before one that it is sure to need, or if two blocks that need one owner have two.
    pub fn is_sound(&self, problem: &Problem) -> bool {
        let task_of = &self.task_of_block;
        let mut needs = problem.certain_needs.iter();
        needs.all(|need| task_of[need.from] >= task_of[need.to])
            && !problem.same_owner.iter().any(|link| self.parts(link))
            && self.has_work_for_all(problem)
    }

    /// Whether every teammate has a named path, and every task is likely to have something to do.
    fn has_work_for_all(&self, problem: &Problem) -> bool {
        let mut changes = TaskArray::<f64>::default();
        let mut has_named = TaskArray::<bool>::default();
        for (block, &task) in self.task_of_block.iter().enumerate() {
            changes[task] += problem.changes[block];
            has_named[self.owner_of_task[task]] |= block < problem.named_blocks;
        }

        let mut tasks = self.owner_of_task.iter().zip(changes);
        tasks.all(|(&owner, changes)| has_named[owner] && changes >= LEAST_CHANGES)
    }

    /// The logarithm of the expected time, with the price of each task, teammate and risk. Lower is better.
    pub fn cost(&self, problem: &Problem) -> f64 {
        let schedule = TrialSchedule::new(self, problem);
        let mut missed = 0.0;
        let mut rework = 0.0;
        for task in 0..self.tasks() {
            for other in 0..self.tasks() {
                let imports = schedule.needs[task][other];
                if imports == 0.0 || task == other || schedule.waits[task][other] {
                    continue;
                }
                let delay = (schedule.ends[other] - schedule.starts[task]).max(0.0);
                rework += (1.0 - (-imports).exp()) * delay * REWORK;
                if self.owner_of_task[task] != self.owner_of_task[other] {
                    missed += imports;
                }
            }
        }

        // However much goes wrong, the work takes no longer than it would in turn.
        let saved = schedule.lines.iter().sum::<f64>() - schedule.finish;
        let lost = saved * (1.0 - (-rework / saved.max(1.0)).exp());

        let broken = problem.bonds.iter().filter(|bond| self.parts(bond));
        (schedule.finish + lost).ln()
            + COST_OF_MISSED_IMPORT * missed
            + COST_OF_BROKEN_BOND * broken.map(|bond| bond.weight).sum::<f64>()
            + COST_OF_TASK * self.tasks() as f64
            + COST_OF_TEAMMATE * self.teammates() as f64
    }
}

impl TrialSchedule {
    /// Each task starts when its owner is free, and the earlier tasks that it needs are done.
    pub fn new(cut: &Cut, problem: &Problem) -> Self {
        let mut schedule = Self::default();
        let task_of = &cut.task_of_block;
        for (&task, lines) in task_of.iter().zip(&problem.lines) {
            schedule.lines[task] += lines;
        }
        for need in problem.certain_needs.iter().chain(&problem.likely_needs) {
            schedule.needs[task_of[need.from]][task_of[need.to]] += need.weight;
        }

        let mut free_at = TaskArray::<f64>::default();
        for (task, &owner) in cut.owner_of_task.iter().enumerate() {
            schedule.place(task, free_at[owner]);
            free_at[owner] = schedule.ends[task];
            schedule.finish = schedule.finish.max(schedule.ends[task]);
        }
        schedule
    }

    fn place(&mut self, task: usize, owner_is_free: f64) {
        let mut start = owner_is_free;
        for earlier in 0..task {
            if self.needs[task][earlier] >= WORTH_WAITING {
                start = start.max(self.ends[earlier]);
            }
        }

        for earlier in 0..task {
            if self.needs[task][earlier] >= WORTH_FREE_WAIT && self.ends[earlier] <= start {
                self.waits[task][earlier] = true;
                for before in 0..earlier {
                    self.waits[task][before] |= self.waits[earlier][before];
                }
            }
        }

        self.starts[task] = start;
        self.ends[task] = start + self.lines[task];
    }

    /// The tasks that one waits on, directly or not.
    pub fn waits_on(&self, task: usize) -> Vec<usize> {
        (0..task).filter(|&other| self.waits[task][other]).collect()
    }

    /// The tasks that one waits on, without those that it waits on through another.
    pub fn blockers(&self, task: usize) -> Vec<usize> {
        let all = self.waits_on(task);
        let mut direct = all.clone();
        direct.retain(|&blocker| !all.iter().any(|&other| self.waits[other][blocker]));
        direct
    }
}
