//! Joins the pieces that cannot go to different tasks into blocks, which the search then moves whole.

use std::collections::BTreeMap;

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::links::{Link, Links};
use super::pieces::Piece;
use super::schedule::Problem;
use crate::author::staffing::renumber;

/// With more blocks of named paths than this, neighbours in the order of imports are joined, so that the search stays quick.
const MOST_NAMED_BLOCKS: usize = 60;

pub struct Blocks {
    pub of_piece: Vec<usize>,
    count: usize,
}

impl Blocks {
    /// Pieces that need one another, directly or not, are one block.
    pub fn new(pieces: &[Piece<'_>], links: &Links) -> Self {
        let mut graph: DiGraph<(), ()> = DiGraph::new();
        let nodes: Vec<NodeIndex> = pieces.iter().map(|_| graph.add_node(())).collect();
        for link in certain_needs(links).chain(&links.same_task) {
            graph.add_edge(nodes[link.from], nodes[link.to], ());
        }
        for link in &links.same_task {
            graph.add_edge(nodes[link.to], nodes[link.from], ());
        }

        // The components come in the order of their imports, so joining neighbours makes no cycle.
        let components = kosaraju_scc(&graph);
        let (named, guessed): (Vec<_>, Vec<_>) = components
            .iter()
            .partition(|nodes| nodes.iter().any(|node| pieces[node.index()].is_named()));
        let joined = named.len().div_ceil(MOST_NAMED_BLOCKS).max(1);

        let mut of_piece = vec![0; pieces.len()];
        for (block, components) in named.chunks(joined).chain(guessed.chunks(1)).enumerate() {
            for node in components.iter().copied().flatten() {
                of_piece[node.index()] = block;
            }
        }

        let count = renumber(&mut of_piece);
        Self { of_piece, count }
    }

    pub fn problem(&self, pieces: &[Piece<'_>], links: &Links, most_teammates: usize) -> Problem {
        let mut lines = vec![0.0; self.count];
        let mut changes = vec![0.0; self.count];
        let mut named_blocks = 0;
        for (piece, &block) in pieces.iter().zip(&self.of_piece) {
            lines[block] += piece.expected_lines();
            changes[block] += piece.expected_files();
            if piece.is_named() {
                named_blocks = named_blocks.max(block + 1);
            }
        }

        let likely = links.needs.iter().filter(|need| !need.is_certain());
        Problem {
            lines,
            changes,
            named_blocks,
            certain_needs: self.between(certain_needs(links)),
            likely_needs: self.between(likely.map(|need| &need.link)),
            bonds: self.between(links.bonds.iter().map(|bond| &bond.link)),
            same_owner: self.between(links.declarations.iter()),
            most_teammates,
        }
    }

    /// Links between pieces, as links between blocks.
    fn between<'a>(&self, links: impl Iterator<Item = &'a Link>) -> Vec<Link> {
        let mut weights: BTreeMap<(usize, usize), f64> = BTreeMap::new();
        for link in links {
            let ends = (self.of_piece[link.from], self.of_piece[link.to]);
            *weights.entry(ends).or_default() += link.weight;
        }

        weights
            .into_iter()
            .map(|((from, to), weight)| Link { from, to, weight })
            .filter(|link| link.from != link.to)
            .collect()
    }
}

fn certain_needs(links: &Links) -> impl Iterator<Item = &Link> {
    let certain = links.needs.iter().filter(|need| need.is_certain());
    certain.map(|need| &need.link).chain(&links.declarations)
}
