//! A stat over two knobs of a grid.

use super::marginals::Marginals;
use super::stat_on_grid::StatOnGrid;
use crate::report::{HeatMap, Verdict};

/// `x` and `y` are positions in the grid's axes.
pub(super) fn over(
    response: &StatOnGrid,
    x: usize,
    y: usize,
    verdicts: &[Option<Verdict>],
) -> HeatMap {
    let grid = response.grid;
    let (columns, rows) = (grid.axes[x].values.len(), grid.axes[y].values.len());
    let mut map = HeatMap {
        stat: response.stat.to_string(),
        arm: grid.arm.clone(),
        x: grid.axes[x].clone(),
        y: grid.axes[y].clone(),
        values: vec![vec![f64::NAN; columns]; rows],
        verdicts: vec![vec![None; columns]; rows],
    };
    let marginals = Marginals::new(response, &[x, y]);
    for (square, value) in marginals.levels.iter().zip(marginals.values(response)) {
        map.values[square.place[1]][square.place[0]] = value;
    }
    if grid.axes.len() == 2 {
        for (place, &id) in grid.places.iter().zip(&grid.cells) {
            map.verdicts[place[y]][place[x]] = verdicts[id];
        }
    }
    map
}
