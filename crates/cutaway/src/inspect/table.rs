//! `console.table`.

use cutaway_vm::table;

use super::text::width;
use super::{Inspect, inspect, text_of};
use crate::convert::{Allowance, count_bytes};
use crate::raw::*;

/// A heading, and a cell for each of the first rows.
struct Column {
    heading: String,
    cells: Vec<String>,
}

impl Column {
    fn new(heading: &str) -> Column {
        Column { heading: heading.to_owned(), cells: Vec::new() }
    }

    fn width(&self) -> usize {
        self.cells.iter().map(|text| width(text)).fold(width(&self.heading), usize::max)
    }

    fn set(&mut self, row: usize, text: String) {
        count_bytes((row + 1).saturating_sub(self.cells.len()) * size_of::<String>());
        self.cells.resize(row, String::new());
        self.cells.push(text);
    }
}

pub fn draw_all(vm: &mut Vm, data: Object, wanted: Value, settings: Inspect) -> Js<String> {
    let allowance = Allowance::start();
    let columns = match data.cast::<Collection>() {
        Some(collection) => entry_columns(vm, collection, settings, allowance)?,
        None => property_columns(vm, data, wanted, settings, allowance)?,
    };
    let widths: Vec<usize> = columns.iter().map(Column::width).collect();
    let line_length: usize = widths.iter().map(|width| width + "│  ".len()).sum();
    allowance.spend(vm, line_length * columns[0].cells.len())?;
    Ok(draw(&columns, &widths))
}

fn cell(vm: &mut Vm, value: Value, settings: Inspect) -> Js<String> {
    let record = value.cast::<Object>().filter(|object| !object.is::<Array>() && !object.is::<View>());
    let is_large = record.map(|object| vm.enumerable_keys(object)).transpose()?.is_some_and(|keys| keys.len() > 2);
    inspect(vm, value, Inspect { depth: if is_large { -1 } else { 0 }, is_one_line: true, ..settings })
}

fn entry_columns(vm: &mut Vm, collection: Collection, settings: Inspect, allowance: Allowance) -> Js<Vec<Column>> {
    let [mut indices, mut keys, mut values] = ["(iteration index)", "Key", "Values"].map(Column::new);
    let is_map = collection.kind() == Kind::Map;
    for (row, entry) in table::entries(collection.table()).enumerate() {
        let (key, value) = (entry.key(), if is_map { entry.value() } else { entry.key() });
        indices.set(row, cell(vm, Value::smi(row as i32), settings)?);
        keys.set(row, cell(vm, key, settings)?);
        values.set(row, cell(vm, value, settings)?);
        allowance.check(vm)?;
    }
    Ok(if is_map { vec![indices, keys, values] } else { vec![indices, values] })
}

/// `wanted` is an array of the columns to show, or `undefined` for all.
fn property_columns(
    vm: &mut Vm,
    data: Object,
    wanted: Value,
    settings: Inspect,
    allowance: Allowance,
) -> Js<Vec<Column>> {
    let (mut indices, mut values, mut named) = (Column::new("(index)"), Column::new("Values"), Vec::new());
    if !wanted.is_undefined() {
        for name in vm.list_from_array_like(wanted)?.iter() {
            named.push(Column::new(&text_of(vm, name)?));
            allowance.spend(vm, size_of::<Column>())?;
        }
    }
    for (row, index) in vm.enumerable_keys(data)?.iter().enumerate() {
        allowance.check(vm)?;
        let key = vm.to_property_key(index)?;
        let item = vm.get(data, key)?;
        indices.set(row, key.to_string());
        let Some(record) = item.cast::<Object>() else {
            values.set(row, cell(vm, item, settings)?);
            continue;
        };
        for name in vm.enumerable_keys(record)?.iter() {
            allowance.check(vm)?;
            let key = vm.to_property_key(name)?;
            let heading = key.to_string();
            if wanted.is_undefined() && named.iter().all(|column| column.heading != heading) {
                named.push(Column::new(&heading));
            }
            if let Some(column) = named.iter_mut().find(|column| column.heading == heading) {
                let value = vm.get(record, key)?;
                column.set(row, cell(vm, value, settings)?);
            }
        }
    }
    Ok([indices].into_iter().chain(named).chain(Some(values).filter(|column| !column.cells.is_empty())).collect())
}

fn draw(columns: &[Column], widths: &[usize]) -> String {
    let rule = |[left, middle, right]: [&str; 3]| {
        format!("{left}{}{right}", widths.iter().map(|width| "─".repeat(width + 2)).collect::<Vec<_>>().join(middle))
    };
    let line = |row: Option<usize>| {
        let cells = columns.iter().zip(widths).map(|(column, room)| {
            let text = row.map_or(Some(&column.heading), |row| column.cells.get(row)).map_or("", String::as_str);
            format!("│ {text}{} ", " ".repeat(room - width(text)))
        });
        cells.collect::<String>() + "│"
    };
    let head = [rule(["┌", "┬", "┐"]), line(None), rule(["├", "┼", "┤"])];
    let body = (0..columns[0].cells.len()).map(|row| line(Some(row)));
    head.into_iter().chain(body).chain([rule(["└", "┴", "┘"])]).collect::<Vec<_>>().join("\n")
}
