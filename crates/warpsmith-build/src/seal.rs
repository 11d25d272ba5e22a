//! Tells whether files still hold what a build wrote to them.
//!
//! A seal is a small file with two numbers: a checksum of the files' contents, and a stamp of their
//! lengths and times. Reading 100 MB on every build would be slow, so the contents are normally read
//! only if the stamp has changed. No program can write a file and keep its change time, so only a
//! failing disk escapes that check, and after a failed build the contents are read in any case.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::PathBuf;

use crate::files::{digest, write_atomically};
use crate::{Error, platform};

/// How closely to look at sealed files.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Check {
    /// Trust files that have not been touched.
    Quick,
    /// Read every byte.
    Thorough,
}

/// Some files, and the place of their seal.
pub(crate) struct Seal {
    pub(crate) path: PathBuf,
    pub(crate) files: Vec<PathBuf>,
}

impl Seal {
    /// Records the files as they are now.
    pub(crate) fn write(&self) -> Result<(), Error> {
        self.record(&self.stamp()?, &self.checksum()?)
    }

    /// Whether the files are as they were recorded. They are not if one, or the seal, is missing.
    pub(crate) fn is_intact(&self, check: Check) -> bool {
        let text = fs::read_to_string(&self.path).unwrap_or_default();
        let (Some((old_stamp, checksum)), Ok(stamp)) = (text.split_once(' '), self.stamp()) else {
            return false;
        };
        if stamp == old_stamp && check == Check::Quick {
            return true;
        }
        let is_intact = self.checksum().is_ok_and(|found| found == checksum);
        if is_intact && stamp != old_stamp {
            // The files were copied or touched. If this fails, the next check only takes longer.
            _ = self.record(&stamp, checksum);
        }
        is_intact
    }

    fn record(&self, stamp: &str, checksum: &str) -> Result<(), Error> {
        write_atomically(&self.path, &format!("{stamp} {checksum}"))
    }

    fn stamp(&self) -> Result<String, Error> {
        self.summarise(|file| {
            let found = fs::metadata(file)?;
            Ok(digest((found.len(), found.modified()?, platform::change_time(&found))))
        })
    }

    fn checksum(&self) -> Result<String, Error> {
        self.summarise(|file| {
            let (mut file, mut buffer) = (File::open(file)?, vec![0; 1 << 18]);
            let mut hasher = crc32fast::Hasher::new();
            loop {
                match file.read(&mut buffer)? {
                    0 => return Ok(digest((file.metadata()?.len(), hasher.finalize()))),
                    count => hasher.update(&buffer[..count]),
                }
            }
        })
    }

    /// A hash of each file's `fact` and name. It leaves out the folder, which may be moved.
    fn summarise(&self, fact: impl Fn(&PathBuf) -> io::Result<u64>) -> Result<String, Error> {
        let facts = self
            .files
            .iter()
            .map(|file| Ok((file.file_name(), fact(file).map_err(Error::io("read", file))?)));
        Ok(format!("{:016x}", digest(facts.collect::<Result<Vec<_>, Error>>()?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sealed(dir: &tempfile::TempDir) -> Seal {
        let seal = Seal { path: dir.path().join("seal"), files: vec![dir.path().join("file")] };
        fs::write(&seal.files[0], "contents").unwrap();
        seal.write().unwrap();
        seal
    }

    #[test]
    fn touching_a_file_is_no_damage() {
        let dir = tempfile::tempdir().unwrap();
        let seal = sealed(&dir);
        File::open(&seal.files[0]).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
        assert!(seal.is_intact(Check::Quick));
        assert!(fs::read_to_string(&seal.path).unwrap().starts_with(&seal.stamp().unwrap()));
    }

    #[test]
    fn only_a_thorough_check_reads_files_whose_stamp_is_unchanged() {
        let dir = tempfile::tempdir().unwrap();
        let seal = sealed(&dir);
        let checksum = seal.checksum().unwrap();
        fs::write(&seal.files[0], "Contents").unwrap();
        seal.record(&seal.stamp().unwrap(), &checksum).unwrap();
        assert_eq!([Check::Quick, Check::Thorough].map(|it| seal.is_intact(it)), [true, false]);
    }
}
