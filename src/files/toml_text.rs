//! TOML, with errors that give the line and the likely spelling.

use super::{Error, Result};
use crate::values::Fault;
use serde::Serialize;
use serde::de::DeserializeOwned;
use std::path::Path;
use toml::de::{DeTable, DeValue};

/// Each table takes over a kilobyte to parse, so they are counted first.
const MAX_TABLES: usize = 50_000;

/// Parses `text` and has `check` judge the result. `newest` is the last `version` of the format that is known.
pub(crate) fn parse_toml<T: DeserializeOwned + Serialize>(
    text: &str,
    path: &Path,
    newest: u32,
    check: impl FnOnce(&T) -> std::result::Result<(), Fault>,
) -> Result<T> {
    let error = |offset: Option<usize>, message| {
        let line = offset.map(|offset| text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1);
        Error { path: path.to_owned(), line, message }
    };
    let malformed =
        |cause: toml::de::Error| error(cause.span().map(|span| span.start), with_suggestion(cause.message()));
    if text.matches('{').count() + text.matches("[[").count() > MAX_TABLES {
        return Err(error(None, format!("has more than the limit of {MAX_TABLES} tables")));
    }
    let tree = DeTable::parse(text).map_err(malformed)?;
    // Looked at first: a newer file would otherwise fail on some key that is not the real cause.
    if let Some(version) = tree.get_ref().get("version")
        && version.get_ref().as_integer().and_then(|number| number.as_str().parse::<u64>().ok()) > Some(newest.into())
    {
        let message = format!("is in a format newer than version {newest}: update tilemist to open it");
        return Err(error(Some(version.span().start), message));
    }
    let value = T::deserialize(toml::Deserializer::from(tree)).map_err(malformed)?;
    check(&value).map_err(|fault| error(offset_of(text, &fault.keys), fault.to_string()))?;
    let (given, taken) = (DeTable::parse(text).map_err(malformed)?.into_inner(), toml::Value::try_from(&value));
    if let Some((offset, count)) = taken.ok().and_then(|taken| overlong_array(&DeValue::Table(given), &taken)) {
        return Err(error(
            Some(offset),
            format!("this list has too many entries: it takes {count}, and decimals are written with a point"),
        ));
    }
    Ok(value)
}

/// Where an entry is that the deserializer passed over, as it silently does beyond a fixed length, and that length.
fn overlong_array(given: &DeValue, taken: &toml::Value) -> Option<(usize, usize)> {
    match (given, taken) {
        (DeValue::Array(given), toml::Value::Array(taken)) => match given.get(taken.len()) {
            Some(extra) => Some((extra.span().start, taken.len())),
            None => given.iter().zip(taken).find_map(|(given, taken)| overlong_array(given.get_ref(), taken)),
        },
        (DeValue::Table(given), _) => {
            given.iter().find_map(|(key, given)| overlong_array(given.get_ref(), taken.get(key.get_ref().as_ref())?))
        }
        _ => None,
    }
}

/// Where the value under `keys` starts or, if it is absent, the nearest table round it.
fn offset_of(text: &str, keys: &[String]) -> Option<usize> {
    let root = DeValue::Table(DeTable::parse(text).ok()?.into_inner());
    let (mut value, mut offset) = (&root, None);
    for key in keys {
        let Some(inner) = value.get(key.as_str()).or_else(|| value.get(key.parse::<usize>().ok()?)) else { break };
        (value, offset) = (inner.get_ref(), Some(inner.span().start));
    }
    offset
}

/// serde puts the unknown word, and then all the known ones, in backticks.
fn with_suggestion(message: &str) -> String {
    let mut words = message.split('`').skip(1).step_by(2);
    match words.next().filter(|_| message.starts_with("unknown")).and_then(|typed| crate::closest(typed, words)) {
        Some(meant) => format!("{}; did you mean `{meant}`?", message.split(", expected").next().unwrap_or(message)),
        None => message.to_owned(),
    }
    .replace("unknown field", "unknown key")
    .replace("missing field", "missing key")
}
