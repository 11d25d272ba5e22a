//! Output files, which are written whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;

/// Fails now if [`write()`] has nowhere to write, so that no long computation goes to waste.
pub(crate) fn check(path: &Path) -> Result<()> {
    let check = || {
        ensure!(!path.is_dir(), "it is a directory");
        stand_in(path)?;
        Ok(())
    };
    check().with_context(|| format!("cannot write {}", path.display()))
}

/// Makes a file of what `contents` writes.
pub(crate) fn write(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    let write_to = |file: &File| -> Result<()> {
        let mut file = BufWriter::new(file);
        contents(&mut file)?;
        Ok(file.flush()?)
    };
    let write = || {
        let Some((file, path)) = stand_in(path)? else { return write_to(&File::create(path)?) };
        write_to(file.as_file())?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// A temporary file and the name to give it, unless `path` must be written in place.
fn stand_in(path: &Path) -> io::Result<Option<(NamedTempFile, PathBuf)>> {
    // Renaming would replace a link, or a device such as /dev/null, rather than write to it.
    if fs::metadata(path).is_ok_and(|found| !found.is_file()) {
        return Ok(None);
    }
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let dir = fs::canonicalize(path.parent().unwrap_or(&path))?;
    // The umask then applies, as it does to any new file.
    let everyone = Permissions::from_mode(0o666);
    Ok(Some((tempfile::Builder::new().permissions(everyone).tempfile_in(dir)?, path)))
}
