//! Averages a grid's cells over the knobs that are not of interest, without confounding.
//!
//! A line is the cells that differ only in the knobs of interest. On a full grid every level has
//! every line, and its value is the mean of its cells. Where `where` or failed runs leave gaps, such
//! means would confound a knob with the others, so a level is estimated from how its cells differ
//! from cells on the same lines at levels already estimated.

use std::collections::{BTreeMap, HashMap};

use super::scores::CellScores;
use super::stat_on_grid::StatOnGrid;

pub(super) struct Marginals {
    /// In the order estimated. A level that shares no line with any of these is left out.
    pub levels: Vec<MarginalLevel>,
}

pub(super) struct MarginalLevel {
    pub place: LevelIndex,
    /// Positions in the grid.
    pub cells: Vec<usize>,
    /// For each of `cells`, what it is measured from. Empty where their mean is the level's value.
    from: Vec<Anchor>,
}

#[derive(Clone, Copy)]
struct Anchor {
    cell: usize,
    /// A position in [`Marginals::levels`].
    level: usize,
}

/// A position along each axis of interest.
type LevelIndex = Vec<usize>;
/// A cell and its line.
type CellOnLine = (usize, usize);

impl Marginals {
    pub fn new(response: &StatOnGrid, axes: &[usize]) -> Self {
        let (mut waiting, lines) = members_by_level(response, axes);
        let mut latest: Vec<Option<Anchor>> = vec![None; lines];
        let mut levels: Vec<MarginalLevel> = Vec::new();
        let lines_of = |members: &[CellOnLine]| members.iter().map(|m| m.1).collect::<Vec<_>>();
        // Start from the level with the most lines and work outwards, so that each is measured from a near one.
        let fullest = (0..waiting.len()).rev().max_by_key(|&level| waiting[level].1.len());
        let Some(fullest) = fullest else { return Self { levels } };
        let first_lines = lines_of(&waiting[fullest].1);
        waiting[..=fullest].reverse();
        loop {
            let before = waiting.len();
            waiting.retain(|(place, members)| {
                let (cells, from): (Vec<_>, Vec<_>) = if lines_of(members) == first_lines {
                    (members.iter().map(|&(cell, _)| cell).collect(), Vec::new())
                } else {
                    members.iter().filter_map(|&(cell, line)| Some((cell, latest[line]?))).unzip()
                };
                if cells.is_empty() {
                    return true;
                }
                for &(cell, line) in members {
                    latest[line] = Some(Anchor { cell, level: levels.len() });
                }
                levels.push(MarginalLevel { place: place.clone(), cells, from });
                false
            });
            if waiting.len() == before {
                return Self { levels };
            }
        }
    }

    /// The stat at each level.
    pub fn values(&self, response: &StatOnGrid) -> Vec<f64> {
        let values = self.average(response, |cell| std::slice::from_ref(&cell.estimate.value));
        let is_rate = response.is_rate();
        values.iter().map(|one| if is_rate { one[0].clamp(0.0, 1.0) } else { one[0] }).collect()
    }

    /// For each level, the element-wise average of what `of` gives for its cells.
    pub fn average(
        &self,
        response: &StatOnGrid,
        of: impl Fn(&CellScores) -> &[f64],
    ) -> Vec<Vec<f64>> {
        let of = |cell: usize| response.cells[cell].as_ref().map_or(&[][..], &of);
        let mut averages: Vec<Vec<f64>> = Vec::new();
        for level in &self.levels {
            let mut sums = vec![0.0; of(level.cells[0]).len()];
            for (index, &cell) in level.cells.iter().enumerate() {
                let terms = sums.iter_mut().zip(of(cell));
                match level.from.get(index) {
                    None => terms.for_each(|(sum, value)| *sum += value),
                    Some(from) => {
                        let anchors = of(from.cell).iter().zip(&averages[from.level]);
                        for ((sum, value), (cell, level)) in terms.zip(anchors) {
                            *sum += level + (value - cell);
                        }
                    }
                }
            }
            sums.iter_mut().for_each(|sum| *sum /= level.cells.len() as f64);
            averages.push(sums);
        }
        averages
    }
}

/// The levels in ascending order, each with its members in order of line; and the number of lines.
fn members_by_level(
    response: &StatOnGrid,
    axes: &[usize],
) -> (Vec<(LevelIndex, Vec<CellOnLine>)>, usize) {
    let mut lines: HashMap<Vec<usize>, usize> = HashMap::new();
    let mut levels: BTreeMap<LevelIndex, Vec<CellOnLine>> = BTreeMap::new();
    for (cell, _) in response.scored() {
        let mut rest = response.grid.places[cell].clone();
        let place = axes.iter().map(|&axis| std::mem::take(&mut rest[axis])).collect();
        let unseen = lines.len();
        levels.entry(place).or_default().push((cell, *lines.entry(rest).or_insert(unseen)));
    }
    levels.values_mut().for_each(|members| members.sort_unstable_by_key(|&(_, line)| line));
    (levels.into_iter().collect(), lines.len())
}
