//! Decides whether two globs share a path that no third glob excludes.
//!
//! The search is breadth first over the product of both automata and a small one for valid paths. Only the excluded
//! side needs sets of states, and those are built as they are met.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Glob;
use super::automaton::{Token, advance, closure, step};
use crate::base::limits;

/// Tried first, so that an invented name reads well.
const FILLERS: [char; 3] = ['x', 'y', 'z'];
/// The most sets of excluded states that a new one is compared with at one place. More are only searched twice.
const COMPARED_SETS: usize = 8;

/// The work ran out before the answer was known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Undecided;

/// The work that one plan's comparisons may still take.
#[derive(Debug)]
pub struct Budget(Cell<usize>);

impl Default for Budget {
    fn default() -> Self {
        Self(Cell::new(limits::PLAN_STEPS))
    }
}

impl Budget {
    pub fn spend(&self, steps: usize) -> Result<(), Undecided> {
        let left = self.0.get().checked_sub(steps);
        self.0.set(left.unwrap_or(0));
        left.map(drop).ok_or(Undecided)
    }

    /// Runs one comparison on its own allowance, and pays for what it used.
    fn lend<T>(&self, most: usize, compare: impl FnOnce(&Self) -> T) -> T {
        let lent = self.0.get().min(most);
        let allowance = Self(Cell::new(lent));
        let answer = compare(&allowance);
        self.0.set(self.0.get() - (lent - allowance.0.get()));
        answer
    }
}

/// A shortest path that `a` and `b` match and nothing in `excluded` does.
pub fn shared_path(
    a: &Glob,
    b: &Glob,
    excluded: &[&Glob],
    budget: &Budget,
) -> Result<Option<String>, Undecided> {
    budget.lend(limits::COMPARISON_STEPS, |budget| {
        Search::new(a, b, excluded, false, budget)?.run()
    })
}

/// Like [`shared_path`], but no wildcard starts a name with a dot: `src/x.test.ts` and not `src/.test.ts`.
pub fn readable_path(a: &Glob, b: &Glob, excluded: &[&Glob], budget: &Budget) -> Option<String> {
    let search = |budget: &Budget| Search::new(a, b, excluded, true, budget)?.run();
    budget.lend(limits::COMPARISON_STEPS / 20, search).ok()?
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

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    a: usize,
    b: usize,
    segment: Segment,
}

struct Visit {
    place: Place,
    excluded: Rc<[usize]>,
    /// The visit before this one, and the character that led here.
    from: Option<(usize, char)>,
}

struct Search<'a> {
    a: &'a [Token],
    b: &'a [Token],
    /// The excluded globs end to end: each `End` keeps one from running into the next.
    excluded: Vec<Token>,
    readable: bool,
    budget: &'a Budget,
    visits: Vec<Visit>,
    seen: FxHashMap<Place, Vec<Rc<[usize]>>>,
    seen_exactly: rustc_hash::FxHashSet<(Place, Rc<[usize]>)>,
}

impl<'a> Search<'a> {
    fn new(
        a: &'a Glob,
        b: &'a Glob,
        excluded: &[&Glob],
        readable: bool,
        budget: &'a Budget,
    ) -> Result<Self, Undecided> {
        let (mut tokens, mut starts) = (Vec::new(), Vec::new());
        for glob in excluded {
            budget.spend(glob.text().len())?;
            let start = tokens.len();
            tokens.extend_from_slice(glob.tokens());
            starts.extend(closure(&tokens, start));
        }
        let (a, b) = (a.tokens(), b.tokens());
        let (seen, seen_exactly) = Default::default();
        let mut search = Self {
            a,
            b,
            excluded: tokens,
            readable,
            budget,
            visits: Vec::new(),
            seen,
            seen_exactly,
        };
        search.reach(
            Place {
                a: 0,
                b: 0,
                segment: Segment::Empty,
            },
            &starts.into(),
            None,
        )?;
        Ok(search)
    }

    fn run(mut self) -> Result<Option<String>, Undecided> {
        let (mut next, mut alphabet) = (0, Vec::new());
        while let Some(visit) = self.visits.get(next) {
            let (place, excluded) = (visit.place, Rc::clone(&visit.excluded));
            let both_end = self.a[place.a] == Token::End && self.b[place.b] == Token::End;
            if both_end && place.segment == Segment::Name && !self.holds(&excluded, &Token::End) {
                return Ok(Some(self.path_to(next)));
            }
            self.fill_alphabet(place, &excluded, &mut alphabet);
            self.budget.spend(1 + alphabet.len())?;
            for &c in &alphabet {
                let stepped = (
                    step(self.a, place.a, c),
                    step(self.b, place.b, c),
                    place.segment.after(c),
                );
                let (Some(a), Some(b), Some(segment)) = stepped else {
                    continue;
                };
                self.budget.spend(excluded.len())?;
                let after = if excluded.is_empty() {
                    Rc::clone(&excluded)
                } else {
                    advance(&self.excluded, &excluded, c).into()
                };
                // Past a final `**`, everything is excluded.
                if !self.holds(&after, &Token::Rest) {
                    self.reach(Place { a, b, segment }, &after, Some((next, c)))?;
                }
            }
            next += 1;
        }
        Ok(None)
    }

    fn holds(&self, states: &[usize], token: &Token) -> bool {
        states.iter().any(|&state| self.excluded[state] == *token)
    }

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
                if earlier.iter().any(|fewer| {
                    fewer
                        .iter()
                        .all(|state| excluded.binary_search(state).is_ok())
                }) {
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
        let (a, b) = (&self.a[place.a], &self.b[place.b]);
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
        let following = |c: char| (c..=char::MAX).nth(1);
        for token in [a, b]
            .into_iter()
            .chain(excluded.iter().map(|&state| &self.excluded[state]))
        {
            match token {
                Token::Char(c) => alphabet.extend([*c].into_iter().chain(following(*c))),
                Token::Class { ranges, .. } => {
                    alphabet.extend(ranges.iter().flat_map(|range| {
                        [*range.start()].into_iter().chain(following(*range.end()))
                    }));
                }
                _ => {}
            }
        }
        alphabet.extend(FILLERS.into_iter().chain(['/', '0', '.', '\u{1}']));
        alphabet.retain(|&c| !(self.readable && c == '.' && place.segment == Segment::Empty));
        alphabet.sort_unstable_by_key(|&c| {
            (
                !FILLERS.contains(&c),
                !c.is_ascii_lowercase(),
                !c.is_alphanumeric(),
                c.is_control(),
                c,
            )
        });
        alphabet.dedup();
    }

    /// Whether a literal dot here follows a `*` that matched nothing, and is not how either glob starts the name.
    fn skips_star(&self, place: Place) -> bool {
        let follows_star =
            |tokens: &[Token], state: usize| state > 0 && tokens[state - 1] == Token::Star;
        let is_char = |tokens: &[Token], state: usize| matches!(tokens[state], Token::Char(_));
        [(self.a, place.a), (self.b, place.b)]
            .iter()
            .all(|&(tokens, state)| !is_char(tokens, state) || follows_star(tokens, state))
    }

    fn path_to(&self, visit: usize) -> String {
        let steps = std::iter::successors(self.visits[visit].from, |&(earlier, _)| {
            self.visits[earlier].from
        });
        steps
            .map(|(_, c)| c)
            .collect::<Vec<char>>()
            .into_iter()
            .rev()
            .collect()
    }
}
