//! A Markdown table that measures its first column against the others. Rows are printed as they come.

use anyhow::{Result, ensure};

/// Which way a ratio is taken.
#[derive(Clone, Copy)]
pub enum Ratio {
    FirstOverOther,
    OtherOverFirst,
}

pub struct Table {
    ratio: Ratio,
    /// For each column but the first, each row's ratio and title.
    ratios: Vec<Vec<(Option<f64>, String)>>,
}

impl Table {
    pub fn start<'a>(title: &str, columns: impl IntoIterator<Item = &'a str>, ratio: Ratio) -> Table {
        let columns: Vec<_> = columns.into_iter().collect();
        let others = columns[1..].iter().map(|name| [name.to_string(), "ratio".into()]);
        println!();
        print_line(title, columns[0], others);
        println!("|---|{}", "--:|".repeat(2 * columns.len() - 1));
        Table { ratio, ratios: vec![Vec::new(); columns.len() - 1] }
    }

    /// A figure is missing where its run failed.
    pub fn add(&mut self, title: &str, figures: &[Option<f64>]) {
        let cells = figures[1..].iter().zip(&mut self.ratios).map(|(&other, column)| {
            let ratio = figures[0].zip(other).map(|(first, other)| match self.ratio {
                Ratio::FirstOverOther => first / other,
                Ratio::OtherOverFirst => other / first,
            });
            column.push((ratio, title.to_owned()));
            [show(other, 0), show(ratio, 2)]
        });
        print_line(title, &show(figures[0], 0), cells);
    }

    pub fn finish(self) -> Result<()> {
        ensure!(self.ratios.iter().all(|column| !column.is_empty()), "nothing matches");
        let means: Vec<_> = self.ratios.iter().map(|column| geometric_mean(column.iter().map(|row| row.0))).collect();
        print_line("geometric mean", "", means.iter().map(|&mean| [String::new(), show(mean, 2)]));
        let worst = self.ratios.iter().filter_map(|column| {
            let (ratio, title) = column.iter().min_by(|a, b| a.0.unwrap_or(0.0).total_cmp(&b.0.unwrap_or(0.0)))?;
            Some([title.clone(), show(*ratio, 2)])
        });
        print_line("worst", "", worst);
        ensure!(!means.contains(&None), "some runs failed");
        Ok(())
    }
}

fn print_line(title: &str, first: &str, others: impl Iterator<Item = [String; 2]>) {
    let others: String = others.map(|[figure, ratio]| format!(" {figure:>8} | {ratio:>5} |")).collect();
    println!("| {title:<30} | {first:>8} |{others}");
}

fn show(number: Option<f64>, digits: usize) -> String {
    number.map_or("-".into(), |number| format!("{number:.digits$}"))
}

/// There is no mean if a ratio is missing, since it could not be compared with another.
fn geometric_mean(ratios: impl ExactSizeIterator<Item = Option<f64>>) -> Option<f64> {
    let count = ratios.len() as f64;
    let logarithms: Option<f64> = ratios.map(|ratio| ratio.map(f64::ln)).sum();
    Some((logarithms? / count).exp())
}

#[cfg(test)]
mod tests {
    use super::geometric_mean;

    #[test]
    fn the_mean_needs_every_ratio() {
        assert_eq!(geometric_mean([Some(10.0), Some(1000.0)].into_iter()).map(f64::round), Some(100.0));
        assert_eq!(geometric_mean([Some(10.0), None].into_iter()), None);
    }
}
