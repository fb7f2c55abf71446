//! Reading and writing, with errors that name the file.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use spin::Mutex;

use crate::report::WrongCall;

/// Far beyond any shader, but an endless file is not read for ever.
const LARGEST_FILE: u64 = 256 << 20;

/// Every file that has been read or looked for, as it was then.
static INPUTS: Mutex<BTreeMap<PathBuf, Option<Stamp>>> = Mutex::new(BTreeMap::new());

#[derive(PartialEq)]
struct Stamp {
    saved_at: SystemTime,
    bytes: u64,
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok().filter(|file| !file.is_dir())?;
        Some(Self { saved_at: file.modified().ok()?, bytes: file.len() })
    }
}

/// Counts `path` among the inputs, and tells whether there is such a file.
pub fn look_for(path: &Path) -> bool {
    INPUTS.lock().entry(path.to_owned()).or_insert_with(|| Stamp::of(path)).is_some()
}

pub fn an_input_has_changed() -> bool {
    INPUTS.lock().iter().any(|(path, stamp)| Stamp::of(path) != *stamp)
}

pub fn forget_inputs() {
    INPUTS.lock().clear();
}

pub fn read(path: &Path) -> Result<Vec<u8>> {
    look_for(path);
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(LARGEST_FILE + 1).read_to_end(&mut bytes));
    let len = read.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(len as u64 <= LARGEST_FILE, "{} is larger than {} MiB", path.display(), LARGEST_FILE >> 20);
    Ok(bytes)
}

/// UTF-8, or what a byte order mark names. Every line ends with a line feed alone.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = read(path)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Writes a file, unless that would destroy an input.
pub fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let is_output = |input: &&PathBuf| input.is_file() && same_file::is_same_file(input, path).unwrap_or(false);
    if path.is_file()
        && let Some(input) = INPUTS.lock().keys().find(is_output)
    {
        bail!(WrongCall(format!("the output would overwrite the input {}: give -o another name", input.display())));
    }
    fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}

/// Writes to standard output. A reader that has had enough, such as `head`, is no failure.
pub fn print(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut out = std::io::stdout();
    match out.write_all(bytes.as_ref()).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}
