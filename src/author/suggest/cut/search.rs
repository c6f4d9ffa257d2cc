//! Looks for the cheapest cut by simulated annealing. The seed is fixed, so one input always gives one plan.

use fastrand::Rng;

use super::schedule::{Cut, MOST_TASKS, Problem, TrialSchedule};

/// The best of this many searches is taken.
const ROUNDS: usize = 5;
/// How often each guess is offered to every task.
const PLACING_PASSES: usize = 2;

const FIRST_SEARCH: Annealing = Annealing {
    steps_per_block: 150,
    temperature: 0.03,
};
/// Once the guesses have joined.
const POLISH: Annealing = Annealing {
    steps_per_block: 80,
    temperature: 0.01,
};
const LAST_TEMPERATURE: f64 = 0.001;

struct Annealing {
    steps_per_block: usize,
    /// At the start. A step that costs so much more is taken one time in three.
    temperature: f64,
}

/// The named blocks are cut first, and the guesses then join the tasks where they cost least.
///
/// Searching all at once finds less: the many faint links of the guesses make every first step look bad.
pub fn best_cut(problem: &Problem) -> Cut {
    let named = problem.without_guesses();
    let mut random = Rng::with_seed(0);
    let mut found = Vec::new();
    for _ in 0..ROUNDS {
        let one_task = Cut {
            task_of_block: vec![0; named.lines.len()],
            owner_of_task: vec![0],
        };
        let mut cut = anneal(one_task, &named, FIRST_SEARCH, &mut random);
        place_guesses(&mut cut, problem);
        found.push(anneal(cut, problem, POLISH, &mut random));
    }

    let costs = found.into_iter().map(|cut| (cut.cost(problem), cut));
    let cheapest = costs.min_by(|a, b| a.0.total_cmp(&b.0));
    let (_, mut best) = cheapest.expect("there is at least one round");

    while let Some((from, into)) = needless_split(&best, problem) {
        best.merge(from, into);
        best.drop_empty_tasks();
    }
    best
}

/// Two tasks that one teammate does in turn, where no other task waits on the first, and the second on nothing more.
fn needless_split(cut: &Cut, problem: &Problem) -> Option<(usize, usize)> {
    let schedule = TrialSchedule::new(cut, problem);
    for (first, owner) in cut.owner_of_task.iter().enumerate() {
        let mut later = first + 1..cut.tasks();
        let Some(second) = later.find(|&task| cut.owner_of_task[task] == *owner) else {
            continue;
        };

        let mut others = (0..cut.tasks()).filter(|&task| task != second);
        let is_awaited = others.any(|task| schedule.blockers(task).contains(&first));
        let mut further = schedule.waits_on(second);
        further.retain(|task| *task != first && !schedule.waits_on(first).contains(task));
        if !is_awaited && further.is_empty() {
            return Some((first, second));
        }
    }
    None
}

fn place_guesses(cut: &mut Cut, problem: &Problem) {
    // Nothing waits on the last task, so a guess starts there.
    cut.task_of_block
        .resize(problem.lines.len(), cut.tasks() - 1);
    for _ in 0..PLACING_PASSES {
        for block in problem.named_blocks..problem.lines.len() {
            let mut best = cut.task_of_block[block];
            let mut lowest = f64::INFINITY;
            for task in 0..cut.tasks() {
                cut.task_of_block[block] = task;
                let cost = cut.cost(problem);
                if cost < lowest {
                    best = task;
                    lowest = cost;
                }
            }
            cut.task_of_block[block] = best;
        }
    }
}

fn anneal(mut cut: Cut, problem: &Problem, annealing: Annealing, random: &mut Rng) -> Cut {
    let mut temperature = annealing.temperature;
    let steps = annealing.steps_per_block * problem.lines.len();
    let cooling = (LAST_TEMPERATURE / temperature).powf(1.0 / steps as f64);
    let mut cost = cut.cost(problem);
    for _ in 0..steps {
        temperature *= cooling;
        let next = neighbour(&cut, problem, random);
        if !next.is_sound(problem) {
            continue;
        }

        let next_cost = next.cost(problem);
        if next_cost <= cost || random.f64() < ((cost - next_cost) / temperature).exp() {
            cut = next;
            cost = next_cost;
        }
    }
    cut
}

/// The cut with one change, which may leave it unsound.
fn neighbour(cut: &Cut, problem: &Problem, random: &mut Rng) -> Cut {
    let mut next = cut.clone();
    let block = pick(random, problem.lines.len());
    let task = pick(random, cut.tasks());
    let other_task = pick(random, cut.tasks());
    let owner = pick(random, problem.most_teammates);

    match pick(random, 10) {
        0 => next.owner_of_task[task] = owner,
        1 => next.merge(task, other_task),
        2 => next.swap(task, other_task),
        3 | 4 if cut.tasks() < MOST_TASKS => {
            let position = pick(random, cut.tasks() + 1);
            next.insert_task(position, owner);
            next.move_block(block, position, problem);
        }
        _ => next.move_block(block, task, problem),
    }
    next.drop_empty_tasks();
    next
}

/// A number below `count`. It is drawn as a `u32`, which gives the same on every platform.
fn pick(random: &mut Rng, count: usize) -> usize {
    random.u32(..count as u32) as usize
}

impl Cut {
    fn merge(&mut self, from: usize, into: usize) {
        for task in self.task_of_block.iter_mut().filter(|task| **task == from) {
            *task = into;
        }
    }

    fn swap(&mut self, one: usize, other: usize) {
        self.owner_of_task.swap(one, other);
        for task in &mut self.task_of_block {
            if *task == one {
                *task = other;
            } else if *task == other {
                *task = one;
            }
        }
    }

    fn insert_task(&mut self, position: usize, owner: usize) {
        self.owner_of_task.insert(position, owner);
        for task in self.task_of_block.iter_mut().filter(|it| **it >= position) {
            *task += 1;
        }
    }

    /// Takes along the blocks that would else be out of order: what it needs, or what needs it.
    fn move_block(&mut self, block: usize, task: usize, problem: &Problem) {
        self.task_of_block[block] = task;
        for need in &problem.certain_needs {
            if need.from == block && self.task_of_block[need.to] > task {
                self.move_block(need.to, task, problem);
            } else if need.to == block && self.task_of_block[need.from] < task {
                self.move_block(need.from, task, problem);
            }
        }
    }

    fn drop_empty_tasks(&mut self) {
        for empty in (0..self.tasks()).rev() {
            if !self.task_of_block.contains(&empty) {
                self.owner_of_task.remove(empty);
                for task in self.task_of_block.iter_mut().filter(|it| **it > empty) {
                    *task -= 1;
                }
            }
        }
    }
}
