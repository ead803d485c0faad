//! The Markdown of one benchmark. Each line is printed as soon as it is measured, and kept for the page.

use std::fmt::Display;

#[derive(Default)]
pub struct Sheet {
    pub text: String,
}

/// Adds a row to a sheet, from a format whose cells are parted by ` | `.
macro_rules! row {
    ($sheet:expr, $($format:tt)*) => {
        $sheet.line(format!("| {} |", format_args!($($format)*)))
    };
}
pub(crate) use row;

impl Sheet {
    pub fn line(&mut self, line: impl Display) {
        println!("{line}");
        self.text += &format!("{line}\n");
    }

    pub fn paragraph(&mut self, line: impl Display) {
        if !self.text.is_empty() {
            self.line("");
        }
        self.line(line);
    }

    /// Starts a table. Its columns are parted by ` | `, and all but the first hold numbers.
    pub fn table(&mut self, columns: &str) {
        self.paragraph(format!("| {columns} |"));
        self.line(format!("|---|{}", "--:|".repeat(columns.matches(" | ").count())));
    }

    /// Sums up the ratios of a peer's times to weakmem's, if there are any.
    pub fn lead(&mut self, peer: &str, ratios: &[f64]) {
        let Some(least) = ratios.iter().copied().reduce(f64::min) else { return };
        let [mean, least] = [geometric_mean(ratios), least].map(Ratio);
        self.paragraph(format!(
            "{peer} takes **{mean} times** weakmem's CPU time in the geometric mean, and {least} times at the least."
        ));
    }

    /// The same for the ratio of two sums.
    pub fn lead_in_all(&mut self, peer: &str, ratio: f64) {
        self.paragraph(format!(
            "{peer} takes **{} times** weakmem's CPU time in all.",
            Ratio(ratio)
        ));
    }
}

/// It is shown with two significant digits, since single runs vary by more than that.
#[derive(Clone, Copy)]
pub struct Ratio(pub f64);

impl Display for Ratio {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let rounded: f64 = format!("{:.1e}", self.0).parse().expect("it was a number");
        let decimals = [9.95, 0.995].iter().filter(|&&bound| rounded < bound).count();
        write!(out, "{rounded:.decimals$}")
    }
}

/// A figure, or an empty cell.
pub fn cell<T>(figure: Option<T>, show: impl FnOnce(T) -> String) -> String {
    figure.map(show).unwrap_or_default()
}

pub fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ratio_has_two_significant_digits() {
        let shown = [0.456, 4.56, 9.96, 45.6, 1784.0].map(|it| Ratio(it).to_string());
        assert_eq!(shown, ["0.46", "4.6", "10", "46", "1800"]);
    }

    #[test]
    fn a_table_is_followed_by_its_mean_and_its_least_ratio() {
        let mut sheet = Sheet::default();
        sheet.table("Name | Ratio");
        row!(sheet, "a | {}", 2);
        sheet.lead("It", &[2.0, 50.0]);
        assert_eq!(
            sheet.text,
            "| Name | Ratio |\n|---|--:|\n| a | 2 |\n\n\
             It takes **10 times** weakmem's CPU time in the geometric mean, and 2.0 times at the least.\n"
        );
    }
}
