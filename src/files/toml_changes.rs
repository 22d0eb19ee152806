//! Changes values in TOML text, and leaves its comments and layout as they are.

use super::toml_merge::{list_of_tables, origins};
use toml::{Table, Value};
use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, TableLike};

/// `text`, which means `before` once defaults are filled in, changed to mean `after`.
pub(crate) fn apply(text: &str, before: &Table, after: &Table) -> Result<String, toml_edit::TomlError> {
    let body = text.trim_start_matches('\u{feff}');
    let mut document: DocumentMut = body.parse()?;
    change_table(document.as_table_mut(), false, before, after);
    let lines = document.to_string().replace("\r\n", "\n");
    let lines = if body.contains("\r\n") { lines.replace('\n', "\r\n") } else { lines };
    Ok(format!("{}{lines}", &text[..text.len() - body.len()]))
}

fn change_table(table: &mut dyn TableLike, is_inline: bool, before: &Table, after: &Table) {
    for key in before.keys().filter(|key| !after.contains_key(*key)) {
        table.remove(key);
    }
    for (key, new) in after.iter().filter(|(key, new)| before.get(*key) != Some(new)) {
        match (table.get_mut(key), before.get(key), new) {
            (Some(item), old, _) => change_item(item, old, new),
            // The text left this table to its defaults, and only what differs from those is added.
            (None, Some(Value::Table(old)), Value::Table(new)) => {
                let mut added = toml_edit::Table::new();
                added.set_implicit(true);
                change_table(&mut added, is_inline, old, new);
                table.insert(key, if is_inline { toml_edit::value(added.into_inline_table()) } else { added.into() });
            }
            (None, ..) => {
                table.insert(key, if is_inline { inline(new).into() } else { spread_out(new) });
            }
        }
    }
}

fn change_item(item: &mut Item, old: Option<&Value>, new: &Value) {
    match (item, old.and_then(Value::as_table).zip(new.as_table()), list_of_tables(old).zip(list_of_tables(Some(new))))
    {
        (Item::Table(table), Some((old, new)), _) => change_table(table, false, old, new),
        (Item::ArrayOfTables(tables), _, Some((old, new))) => change_tables(tables, old, new),
        (Item::Value(value), ..) => change_value(value, old, new),
        (item, ..) => *item = spread_out(new),
    }
}

fn change_tables(tables: &mut ArrayOfTables, old: &[Value], new: &[Value]) {
    // Tables are written in the order of their positions, so one that has moved back is written anew.
    let mut last_kept = None;
    let mut changed = |origin: Option<usize>, new: &Value| {
        let Some((at, table)) = origin.filter(|_| origin > last_kept).and_then(|at| Some((at, tables.get(at)?))) else {
            return spread_out(new).into_table().ok();
        };
        last_kept = origin;
        let mut item = Item::Table(table.clone());
        change_item(&mut item, old.get(at), new);
        item.into_table().ok()
    };
    let mut list =
        Vec::from_iter(origins(old, new).into_iter().zip(new).filter_map(|(origin, new)| changed(origin, new)));
    if let Some(first) = list.first_mut().filter(|first| first.position().is_none()) {
        first.set_position(tables.get(0).and_then(toml_edit::Table::position));
    }
    *tables = list.into_iter().collect();
}

fn change_value(value: &mut toml_edit::Value, old: Option<&Value>, new: &Value) {
    match (value, old, new) {
        _ if old == Some(new) => {}
        (toml_edit::Value::InlineTable(table), Some(Value::Table(old)), Value::Table(new)) => {
            change_table(table, true, old, new)
        }
        (toml_edit::Value::Array(array), Some(Value::Array(old)), Value::Array(new)) if array.len() == old.len() => {
            change_array(array, old, new)
        }
        (value, ..) => {
            let decor = value.decor().clone();
            *value = inline(new);
            *value.decor_mut() = decor;
        }
    }
}

fn change_array(array: &mut Array, old: &[Value], new: &[Value]) {
    let in_place = || Vec::from_iter((0..new.len()).map(|at| (at < old.len()).then_some(at)));
    let origins = if new.iter().all(Value::is_table) { origins(old, new) } else { in_place() };
    let written = Vec::from_iter(array.iter().cloned());
    array.clear();
    for (origin, new) in origins.into_iter().zip(new) {
        let Some(at) = origin else {
            array.push(inline(new));
            continue;
        };
        let mut value = written[at].clone();
        change_value(&mut value, Some(&old[at]), new);
        array.push_formatted(value);
    }
}

fn inline(value: &Value) -> toml_edit::Value {
    match value {
        Value::String(text) => text.into(),
        Value::Integer(number) => (*number).into(),
        Value::Float(number) => (*number).into(),
        Value::Boolean(truth) => (*truth).into(),
        Value::Datetime(time) => (*time).into(),
        Value::Array(items) => items.iter().map(inline).collect(),
        Value::Table(table) => table.iter().map(|(key, value)| (key, inline(value))).collect(),
    }
}

/// With a header for each table.
fn spread_out(value: &Value) -> Item {
    match Item::Value(inline(value)).into_table() {
        Ok(table) => table.into(),
        Err(item) => item.into_array_of_tables().map_or_else(|item| item, Item::from),
    }
}
