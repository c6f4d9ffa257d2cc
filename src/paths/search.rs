//! Decides whether two globs share a path that no third glob excludes.
//!
//! The search is breadth first over the product of both automata and a small one for valid paths. Only the excluded
//! side needs sets of states, and those are built as they are met.
//! A DFA would explode on `**/*a??????`.

use std::iter;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::automaton::{Token, advance, closure, step};
use super::{Glob, StepBudget, Undecided};
use crate::base::limits;

/// Tried first, so that an invented name reads well.
const FILLERS: [char; 3] = ['x', 'y', 'z'];
/// The most sets of excluded states that a new one is compared with at one place. More are only searched twice.
const COMPARED_SETS: usize = 8;
/// A better-looking path is worth only a small part of the work that a proof may take.
const READABLE_STEPS: usize = limits::COMPARISON_STEPS / 20;

/// A shortest path that `a` and `b` match and nothing in `excluded` does.
pub fn shared_path(
    a: &Glob,
    b: &Glob,
    excluded: &[&Glob],
    budget: &StepBudget,
) -> Result<Option<String>, Undecided> {
    budget.lend(limits::COMPARISON_STEPS, |budget| {
        Search::new(a, b, excluded, false, budget)?.run()
    })
}

/// Like [`shared_path`], but no wildcard starts a name with a dot: `src/x.test.ts` and not `src/.test.ts`.
pub fn readable_path(
    a: &Glob,
    b: &Glob,
    excluded: &[&Glob],
    budget: &StepBudget,
) -> Option<String> {
    let found = budget.lend(READABLE_STEPS, |budget| {
        Search::new(a, b, excluded, true, budget)?.run()
    });
    found.ok().flatten()
}

/// What the path's last segment holds so far. Only a `Name` may end or be followed by `/`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Segment {
    Empty,
    Dot,
    Dots,
    Name,
}

impl Segment {
    fn after(self, c: char) -> Option<Self> {
        match (self, c) {
            (Self::Name, '/') => Some(Self::Empty),
            (_, '/') => None,
            (Self::Empty, '.') => Some(Self::Dot),
            (Self::Dot, '.') => Some(Self::Dots),
            _ => Some(Self::Name),
        }
    }
}

/// The states of the two globs, and of the path, after some characters.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    a: usize,
    b: usize,
    segment: Segment,
}

/// One node of the search.
struct Visit {
    place: Place,
    /// The states that the excluded globs are in, in order.
    excluded: Rc<[usize]>,
    /// The visit before this one, and the character that led here.
    from: Option<(usize, char)>,
}

struct Search<'a> {
    a: &'a [Token],
    b: &'a [Token],
    /// The excluded globs end to end: each `End` keeps one from running into the next.
    excluded: Vec<Token>,
    /// Whether to leave out paths in which a wildcard starts a name with a dot.
    readable: bool,
    budget: &'a StepBudget,
    /// Every visit so far, which is also the queue.
    visits: Vec<Visit>,
    /// The first few sets of excluded states that were met at each place.
    seen: FxHashMap<Place, Vec<Rc<[usize]>>>,
    /// The later ones, which are only looked up and not compared.
    seen_exactly: FxHashSet<(Place, Rc<[usize]>)>,
}

impl<'a> Search<'a> {
    fn new(
        a: &'a Glob,
        b: &'a Glob,
        excluded: &[&Glob],
        readable: bool,
        budget: &'a StepBudget,
    ) -> Result<Self, Undecided> {
        let mut tokens = Vec::new();
        let mut starts = Vec::new();
        for glob in excluded {
            budget.spend(glob.text().len())?;
            let start = tokens.len();
            tokens.extend_from_slice(glob.tokens());
            starts.extend(closure(&tokens, start));
        }

        let mut search = Self {
            a: a.tokens(),
            b: b.tokens(),
            excluded: tokens,
            readable,
            budget,
            visits: Vec::new(),
            seen: FxHashMap::default(),
            seen_exactly: FxHashSet::default(),
        };
        let start = Place {
            a: 0,
            b: 0,
            segment: Segment::Empty,
        };
        search.reach(start, &starts.into(), None)?;
        Ok(search)
    }

    fn run(mut self) -> Result<Option<String>, Undecided> {
        let mut alphabet = Vec::new();
        let mut current = 0;

        while let Some(visit) = self.visits.get(current) {
            if self.is_goal(visit) {
                return Ok(Some(self.path_to(current)));
            }

            self.fill_alphabet(visit.place, &visit.excluded, &mut alphabet);
            self.budget.spend(1 + alphabet.len())?;
            for &c in &alphabet {
                self.follow(current, c)?;
            }
            current += 1;
        }

        Ok(None)
    }

    /// Whether the path so far is valid, matches both globs and is not excluded.
    fn is_goal(&self, visit: &Visit) -> bool {
        let Place { a, b, segment } = visit.place;
        self.a[a] == Token::End
            && self.b[b] == Token::End
            && segment == Segment::Name
            && !self.holds(&visit.excluded, &Token::End)
    }

    /// Queues what one more character leads to from a visit.
    fn follow(&mut self, from: usize, c: char) -> Result<(), Undecided> {
        let visit = &self.visits[from];
        let Some(place) = self.place_after(visit.place, c) else {
            return Ok(());
        };

        self.budget.spend(visit.excluded.len())?;
        let excluded = if visit.excluded.is_empty() {
            Rc::clone(&visit.excluded)
        } else {
            advance(&self.excluded, &visit.excluded, c).into()
        };

        // Past a final `**`, everything is excluded.
        if self.holds(&excluded, &Token::Rest) {
            return Ok(());
        }
        self.reach(place, &excluded, Some((from, c)))
    }

    fn place_after(&self, place: Place, c: char) -> Option<Place> {
        Some(Place {
            a: step(self.a, place.a, c)?,
            b: step(self.b, place.b, c)?,
            segment: place.segment.after(c)?,
        })
    }

    /// Whether one of the excluded `states` stands before `token`.
    fn holds(&self, states: &[usize], token: &Token) -> bool {
        states.iter().any(|&state| self.excluded[state] == *token)
    }

    /// Queues a place, and those that it leads to without a character, unless they are known.
    fn reach(
        &mut self,
        place: Place,
        excluded: &Rc<[usize]>,
        from: Option<(usize, char)>,
    ) -> Result<(), Undecided> {
        for a in closure(self.a, place.a) {
            for b in closure(self.b, place.b) {
                let place = Place { a, b, ..place };
                let earlier = self.seen.entry(place).or_default();
                self.budget.spend(2 + earlier.len() * excluded.len() / 4)?;

                // An earlier visit with fewer excluded states can go wherever this one could.
                if earlier.iter().any(|fewer| is_subset(fewer, excluded)) {
                    continue;
                }

                if earlier.len() < COMPARED_SETS {
                    earlier.push(Rc::clone(excluded));
                } else if !self.seen_exactly.insert((place, Rc::clone(excluded))) {
                    continue;
                }

                self.visits.push(Visit {
                    place,
                    excluded: Rc::clone(excluded),
                    from,
                });
            }
        }
        Ok(())
    }

    /// At least one character from each run of characters that the tokens at hand treat alike.
    fn fill_alphabet(&self, place: Place, excluded: &[usize], alphabet: &mut Vec<char>) {
        alphabet.clear();
        let a = &self.a[place.a];
        let b = &self.b[place.b];

        // A literal character leaves no choice.
        match (a, b) {
            (Token::End, _) | (_, Token::End) => return,
            (Token::Char(c), _) | (_, Token::Char(c)) => {
                let opens_name_late =
                    *c == '.' && place.segment == Segment::Empty && self.skips_star(place);
                if !(self.readable && opens_name_late) {
                    alphabet.push(*c);
                }
                return;
            }
            _ => {}
        }

        push_boundaries(a, alphabet);
        push_boundaries(b, alphabet);
        for &state in excluded {
            push_boundaries(&self.excluded[state], alphabet);
        }

        // Paths themselves treat `.` and `/` apart. `0` follows those, and U+1 is the lowest of all.
        alphabet.extend(FILLERS);
        alphabet.extend(['/', '0', '.', '\u{1}']);
        if self.readable && place.segment == Segment::Empty {
            alphabet.retain(|&c| c != '.');
        }

        alphabet.sort_unstable_by_key(|&c| preference(c));
        alphabet.dedup();
    }

    /// Whether a literal dot here follows a `*` that matched nothing, and is not how either glob starts the name.
    fn skips_star(&self, place: Place) -> bool {
        is_at_wildcard(self.a, place.a) && is_at_wildcard(self.b, place.b)
    }

    /// The characters that led to a visit.
    fn path_to(&self, visit: usize) -> String {
        let steps = iter::successors(self.visits[visit].from, |&(earlier, _)| {
            self.visits[earlier].from
        });
        let backwards: Vec<char> = steps.map(|(_, c)| c).collect();
        backwards.into_iter().rev().collect()
    }
}

/// `sorted` must be in order.
fn is_subset(states: &[usize], sorted: &[usize]) -> bool {
    states
        .iter()
        .all(|state| sorted.binary_search(state).is_ok())
}

/// Whether a state is anything but a literal character with no `*` just before it.
fn is_at_wildcard(tokens: &[Token], state: usize) -> bool {
    let follows_star = state > 0 && tokens[state - 1] == Token::Star;
    follows_star || !matches!(tokens[state], Token::Char(_))
}

/// Adds the first character of each range that a token names, and the first after it.
fn push_boundaries(token: &Token, alphabet: &mut Vec<char>) {
    match token {
        Token::Char(c) => alphabet.extend((*c..=char::MAX).take(2)),
        Token::Class { ranges, .. } => {
            for range in ranges {
                alphabet.push(*range.start());
                alphabet.extend((*range.end()..=char::MAX).nth(1));
            }
        }
        _ => {}
    }
}

/// Sorts first the characters that read best in an invented name.
fn preference(c: char) -> impl Ord {
    (
        !FILLERS.contains(&c),
        !c.is_ascii_lowercase(),
        !c.is_alphanumeric(),
        c.is_control(),
        c,
    )
}
