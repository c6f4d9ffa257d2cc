// Selecting a task dims all but what it waits on and what waits on it. Without a script, a task is a link to its text.

const sheet = /** @type {HTMLElement} */ (document.querySelector("aside"));
const marks = [...document.querySelectorAll("a")].filter((link) => link.dataset.task);
const edges = [...document.querySelectorAll("path")];
const dependencies = edges.filter((edge) => !edge.classList.contains("queued"));

/**
 * The task, and all that it reaches by following edges from one end to the other.
 * @param {string} task
 * @param {"from" | "to"} near
 * @param {"from" | "to"} far
 * @returns {Set<string | undefined>}
 */
function reach(task, near, far) {
  const leaving = Map.groupBy(dependencies, (edge) => edge.dataset[near]);
  /** @type {Set<string | undefined>} */
  const found = new Set([task]);
  for (const next of found) {
    for (const edge of leaving.get(next) ?? []) found.add(edge.dataset[far]);
  }
  return found;
}

/** @type {string | undefined} */
let selected;

/**
 * @param {string | undefined} task
 * @returns {void}
 */
function select(task) {
  selected = task;
  const chains = task ? [reach(task, "to", "from"), reach(task, "from", "to")] : [];
  /** @type {(...tasks: (string | undefined)[]) => boolean} */
  const isApart = (...tasks) => Boolean(task) && !chains.some((chain) => tasks.every((each) => chain.has(each)));
  for (const mark of marks) {
    mark.classList.toggle("dimmed", isApart(mark.dataset.task));
    mark.classList.toggle("selected", mark.dataset.task === task);
  }
  for (const edge of edges) edge.classList.toggle("dimmed", isApart(edge.dataset.from, edge.dataset.to));
  const text = document.getElementById(`task-${task}`)?.children ?? [];
  sheet.lastElementChild?.replaceChildren(...[...text].map((part) => part.cloneNode(true)));
  sheet.lastElementChild?.setAttribute("class", document.getElementById(`task-${task}`)?.className ?? "");
  sheet.hidden = !task;
}

for (const mark of marks) {
  mark.addEventListener("click", (event) => {
    event.preventDefault();
    select(mark.dataset.task === selected ? undefined : mark.dataset.task);
  });
}
sheet.querySelector("button")?.addEventListener("click", () => select(undefined));
document.addEventListener("keydown", (event) => event.key === "Escape" && select(undefined));
