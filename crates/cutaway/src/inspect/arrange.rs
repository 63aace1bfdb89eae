//! Fitting an object's entries into lines. The rules and their numbers are Node's, so that the text is the same.

use super::LINE_WIDTH;
use super::outline::Outline;
use super::text::{length, width};

/// The `, ` after an entry.
const SEPARATOR: usize = 2;
const MAX_COLUMNS: usize = 12;
/// How much taller than wide a character is taken to be.
const CHARACTER_ASPECT: f64 = 2.5;

#[derive(Clone, Copy)]
pub(super) struct Room {
    pub indent: usize,
    pub is_one_line: bool,
    /// Few levels lie below, so the entries may share a line.
    pub is_shallow: bool,
}

pub(super) fn enclose(outline: &Outline, entries: &[String], are_rows: bool, room: Room) -> String {
    let Outline { base, opening, closing, .. } = outline;
    let head = if base.is_empty() { opening.clone() } else { format!("{base} {opening}") };
    let fixed = 2 * entries.len() + room.indent + opening.len() + base.len() + 10;
    let fits = room.is_one_line || fixed + entries.iter().map(|entry| length(entry)).sum::<usize>() <= LINE_WIDTH;
    if fits && room.is_shallow && !are_rows && !entries.iter().chain([base]).any(|text| text.contains('\n')) {
        return format!("{head} {} {closing}", entries.join(", "));
    }
    let line_start = format!("\n{:1$}", "", room.indent);
    format!("{head}{line_start}  {}{line_start}{closing}", entries.join(&format!(",{line_start}  ")))
}

/// Rows that put an array's short entries in a block that is roughly square. A last entry that counts the omitted
/// ones keeps a row of its own.
pub(super) fn columns(
    entries: &[String],
    has_ellipsis: bool,
    aligns_right: bool,
    indent: usize,
) -> Option<Vec<String>> {
    let (items, trailer) = entries.split_at(entries.len() - usize::from(has_ellipsis));
    let widths: Vec<usize> = items.iter().map(|item| width(item)).collect();
    let (widest, total) = (*widths.iter().max()?, widths.iter().map(|width| width + SEPARATOR).sum::<usize>() as f64);
    let cell = widest + SEPARATOR;
    if cell * 3 + indent >= LINE_WIDTH || (total / cell as f64 <= 5.0 && widest > 6) {
        return None;
    }
    let bias = (cell as f64 - total / entries.len() as f64).sqrt();
    let biased_cell = (cell as f64 - 3.0 - bias).max(1.0);
    let square = ((CHARACTER_ASPECT * biased_cell * items.len() as f64).sqrt() / biased_cell).round() as usize;
    let count = square.min((LINE_WIDTH - indent) / cell).min(MAX_COLUMNS);
    if count <= 1 {
        return None;
    }
    let column_width = |column: usize| widths.iter().skip(column).step_by(count).max().copied().unwrap_or(0);
    let row = |items: &[String]| {
        let cell = |(column, item): (usize, &String)| {
            let padding = " ".repeat(column_width(column) - width(item));
            match (aligns_right, column + 1 == items.len()) {
                (true, true) => format!("{padding}{item}"),
                (true, false) => format!("{padding}{item}, "),
                (false, true) => item.clone(),
                (false, false) => format!("{item}, {padding}"),
            }
        };
        items.iter().enumerate().map(cell).collect::<String>()
    };
    Some(items.chunks(count).map(row).chain(trailer.iter().cloned()).collect())
}
