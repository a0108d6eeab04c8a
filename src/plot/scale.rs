//! From values to places along an axis, and the round values that mark it.

use super::{Chart, Spacing};

/// About how many steps a linear axis has.
const STEPS: f64 = 5.0;

pub(super) struct Scale {
    spacing: Spacing,
    /// The values at the two ends; their logarithms on a log axis.
    ends: [f64; 2],
    step: f64,
}

/// The scales of a chart's two axes.
pub(super) struct Frame {
    pub x: Scale,
    pub y: Scale,
}

impl Frame {
    pub fn around(chart: &Chart) -> Self {
        let values =
            |axis: usize| chart.series.iter().flat_map(|series| &series.points).map(move |point| point[axis]);
        Self { x: Scale::around(chart.x.spacing, values(0)), y: Scale::around(chart.y.spacing, values(1)) }
    }

    /// A point's place in the unit square, with y upward.
    pub fn place(&self, &[x, y]: &[f64; 2]) -> [f64; 2] {
        [self.x.place(x), self.y.place(y)]
    }
}

impl Scale {
    fn around(spacing: Spacing, values: impl Iterator<Item = f64>) -> Self {
        let extremes = values.map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
        let (low, high) = extremes.unwrap_or_default();
        let ends = match spacing {
            Spacing::Share => [0.0, 1.0],
            Spacing::Log => {
                let start = low.max(1.0).log10().floor();
                [start, high.log10().max(start + 1.0)]
            }
            // Rounding errors are not worth magnifying.
            Spacing::Fitted if high - low < 1e-9 => [low - 1.0, high + 1.0],
            Spacing::Fitted => [low - (high - low) * 0.06, high + (high - low) * 0.06],
        };
        let step = match spacing {
            Spacing::Log => 1.0,
            Spacing::Share | Spacing::Fitted => round_step((ends[1] - ends[0]) / STEPS),
        };
        Self { spacing, ends, step }
    }

    fn place(&self, value: f64) -> f64 {
        self.along(if self.spacing == Spacing::Log { value.log10() } else { value })
    }

    fn along(&self, value: f64) -> f64 {
        ((value - self.ends[0]) / (self.ends[1] - self.ends[0])).clamp(0.0, 1.0)
    }

    /// Each tick's place from 0 to 1, and its label.
    pub fn ticks(&self) -> Vec<(f64, String)> {
        let [first, last] = self.ends.map(|end| end / self.step);
        let decimals = (-self.step.log10().floor()).max(0.0) as usize;
        let tick = |number: i32| {
            let value = f64::from(number) * self.step;
            let label = match self.spacing {
                Spacing::Log => abbreviate(10_f64.powi(number)),
                Spacing::Share | Spacing::Fitted => format!("{value:.decimals$}"),
            };
            (self.along(value), label)
        };
        (first.ceil() as i32..=(last + 1e-9).floor() as i32).map(tick).collect()
    }
}

/// The nearest of 1, 2, 5, 10, 20, … and their tenths.
fn round_step(step: f64) -> f64 {
    let power = 10_f64.powf(step.log10().floor());
    let multiple = [(1.5, 1.0), (3.2, 2.0), (7.1, 5.0)].into_iter().find(|&(below, _)| step / power < below);
    power * multiple.map_or(10.0, |(_, multiple)| multiple)
}

fn abbreviate(count: f64) -> String {
    let unit = [(1e9, "G"), (1e6, "M"), (1e3, "k")].into_iter().find(|&(size, _)| count >= size);
    unit.map_or_else(|| count.to_string(), |(size, letter)| format!("{}{letter}", count / size))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_lie_where_their_values_do() {
        let labels = |spacing, values: &[f64]| {
            let ticks = Scale::around(spacing, values.iter().copied()).ticks();
            ticks.into_iter().map(|(_, label)| label).collect::<Vec<_>>().join(" ")
        };
        assert_eq!(labels(Spacing::Share, &[0.3]), "0.0 0.2 0.4 0.6 0.8 1.0");
        assert_eq!(labels(Spacing::Log, &[1.0, 25_000.0]), "1 10 100 1k 10k");
        assert_eq!(labels(Spacing::Log, &[3e4, 2e6]), "10k 100k 1M");
        assert_eq!(labels(Spacing::Fitted, &[-0.11, 0.13]), "-0.10 -0.05 0.00 0.05 0.10");
        assert_eq!(labels(Spacing::Fitted, &[0.0]), "-1.0 -0.5 0.0 0.5 1.0");

        let scale = Scale::around(Spacing::Log, [1.0, 10_000.0].into_iter());
        assert_eq!((scale.place(100.0), scale.ticks()[2].0), (0.5, 0.5));
    }
}
