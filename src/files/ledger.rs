//! What this run has read, and what it has promised to write. No file may be on both sides, whichever came first.

use super::{Error, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// Absent until a program asks for it: one that opens a file in order to save it again must not be refused.
static LEDGER: Mutex<Option<Ledger>> = Mutex::new(None);

/// Files are held by their canonical paths, so that links and `..` make no difference.
#[derive(Default)]
struct Ledger {
    inputs: BTreeSet<PathBuf>,
    /// The photos that the sets among the inputs were baked from.
    sources: BTreeSet<Fingerprint>,
    /// Those outputs that would replace a file.
    outputs: BTreeSet<PathBuf>,
}

/// From now on, this process replaces no file that the library reads for it, nor any photo that a tile set which it
/// opens was baked from.
pub fn protect_inputs() {
    LEDGER.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert_default();
}

/// Identifies a file by its contents, wherever it is moved and whatever it is called.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fingerprint {
    pub(crate) bytes: u64,
    xxh128: String,
}

impl Fingerprint {
    pub(super) fn of_file(path: &Path) -> std::io::Result<Self> {
        Self::of_stream(std::io::BufReader::with_capacity(1 << 20, std::fs::File::open(path)?))
    }

    pub(super) fn of_stream(mut stream: impl BufRead) -> std::io::Result<Self> {
        let (mut hasher, mut bytes) = (xxhash_rust::xxh3::Xxh3::new(), 0);
        while let part @ [_, ..] = stream.fill_buf()? {
            hasher.update(part);
            let count = part.len();
            bytes += count as u64;
            stream.consume(count);
        }
        Ok(Self { bytes, xxh128: format!("{:032x}", hasher.digest128()) })
    }

    /// The length is compared first, so that few files are ever read for this.
    fn matches(&self, path: &Path) -> bool {
        path.metadata().is_ok_and(|metadata| metadata.len() == self.bytes)
            && Self::of_file(path).is_ok_and(|other| other == *self)
    }
}

fn with_ledger(work: impl FnOnce(&mut Ledger) -> Result<()>) -> Result<()> {
    LEDGER.lock().unwrap_or_else(PoisonError::into_inner).as_mut().map_or(Ok(()), work)
}

fn is_input(path: &Path) -> Error {
    Error::new(path, "is also the input, which would be lost; write to another name")
}

fn is_source(path: &Path) -> Error {
    Error::new(path, "is a photo that the tile set was baked from, and would be lost; write to another name")
}

/// Counts a file as read, and fails if it is to be written.
pub(crate) fn note_input(path: &Path) -> Result<()> {
    let Ok(file) = path.canonicalize() else { return Ok(()) };
    with_ledger(|ledger| {
        if ledger.outputs.contains(&file) {
            return Err(is_input(path));
        }
        ledger.inputs.insert(file);
        Ok(())
    })
}

/// Counts every file with these contents as read, and fails if one is to be written.
pub(crate) fn note_source(source: &Fingerprint) -> Result<()> {
    with_ledger(|ledger| {
        ledger.sources.insert(source.clone());
        ledger.outputs.iter().find(|output| source.matches(output)).map_or(Ok(()), |output| Err(is_source(output)))
    })
}

/// Fails if the file counts as read.
pub(super) fn check_unread(path: &Path) -> Result<()> {
    let Ok(file) = path.canonicalize() else { return Ok(()) };
    with_ledger(|ledger| match ledger.inputs.contains(&file) {
        true => Err(is_input(path)),
        false if ledger.sources.iter().any(|source| source.matches(&file)) => Err(is_source(path)),
        false => Ok(()),
    })
}

/// Makes any later attempt to read the file fail, at once and not after the work that it was read for.
pub(super) fn note_output(path: &Path) -> Result<()> {
    with_ledger(|ledger| {
        ledger.outputs.extend(path.canonicalize());
        Ok(())
    })
}
