//! Small helpers for files and processes.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::process::{Command, Output};

use crate::{Error, platform};

/// Writes `path` so that no reader, and no interruption, sees half of it.
pub fn write_atomically(path: &Path, text: &str) -> Result<(), Error> {
    write_with_mode(path, text.as_bytes(), 0o666)
}

/// Makes `path` a program with these contents, unless it is one already.
pub(crate) fn write_script(path: &Path, text: &[u8]) -> Result<(), Error> {
    let is_executable = fs::metadata(path).is_ok_and(|found| platform::is_executable(&found));
    if is_executable && fs::read(path).is_ok_and(|found| found == text) {
        return Ok(());
    }
    write_with_mode(path, text, 0o777)
}

fn write_with_mode(path: &Path, text: &[u8], mode: u32) -> Result<(), Error> {
    let write = || {
        // Renaming would replace a link, or a device such as /dev/stdout, rather than write to it.
        if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
            return fs::write(path, text);
        }
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let dir = path.parent().unwrap_or(&path);
        fs::create_dir_all(dir)?;
        let mut file = platform::temporary_file(dir, mode)?;
        file.write_all(text)?;
        file.persist(&path)?;
        Ok(())
    };
    write().map_err(Error::io("write", path))
}

/// Deletes a file or a folder, if there is one.
pub(crate) fn remove(path: &Path) -> Result<(), Error> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        result => result.map_err(Error::io("remove", path)),
    }
}

/// A hash that is the same in every program built by one toolchain.
pub fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A hash that changes when any of `files` is moved or written.
pub(crate) fn stamp<'a>(files: impl IntoIterator<Item = &'a Path>) -> Result<u64, Error> {
    files.into_iter().try_fold(0_u64, |others, file| {
        let facts = fs::metadata(file).and_then(|found| Ok((found.len(), found.modified()?)));
        Ok(digest((others, file, facts.map_err(Error::io("read", file))?)))
    })
}

/// Runs `command` to its end, capturing what it prints.
pub(crate) fn capture(command: &mut Command) -> Result<Output, Error> {
    command.output().map_err(Error::io("run", command.get_program()))
}

/// What a process printed, fit for a message.
pub(crate) fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_end().to_owned()
}
