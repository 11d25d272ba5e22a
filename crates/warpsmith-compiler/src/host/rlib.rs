//! Reads single members of an rlib that was built for the host.

use std::collections::HashMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, Instant};

use object::read::ReadCache;
use object::read::archive::{ArchiveFile, ArchiveOffset};
use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection};

use crate::{Error, rustc};

/// How long to wait for an rlib that rustc is still writing.
const PATIENCE: Duration = Duration::from_secs(600);

type Cause = Box<dyn std::error::Error + Send + Sync>;

pub(super) struct Rlib {
    path: PathBuf,
    file: ReadCache<File>,
    /// The offset of the member that defines each symbol.
    members: HashMap<Vec<u8>, u64>,
}

impl Rlib {
    pub(super) fn open(path: &Path) -> Result<Self, Error> {
        // Cargo starts a library as soon as its dependencies have their metadata. By then it has deleted
        // their old rlibs, and rustc renames each new one into place.
        let start = Instant::now();
        while !path.exists() && path.with_extension("rmeta").exists() && start.elapsed() < PATIENCE
        {
            thread::sleep(Duration::from_millis(20));
        }
        let read = || -> Result<_, Cause> {
            let file = ReadCache::new(File::open(path)?);
            let mut members = HashMap::new();
            for symbol in ArchiveFile::parse(&file)?.symbols()?.into_iter().flatten() {
                let symbol = symbol?;
                members.insert(symbol.name().to_vec(), symbol.offset().0);
            }
            Ok(Self { path: path.to_owned(), file, members })
        };
        read().map_err(|source| Error::Input { path: path.to_owned(), source })
    }

    pub(super) fn member_with(&self, symbol: &str) -> Option<u64> {
        self.members.get(symbol.as_bytes()).copied()
    }

    /// A member is bitcode itself under LTO. Otherwise it has that in a section, if it was asked to.
    pub(super) fn bitcode(&self, member: u64) -> Result<Option<Vec<u8>>, Error> {
        let read = || -> Result<_, Cause> {
            let data =
                ArchiveFile::parse(&self.file)?.member(ArchiveOffset(member))?.data(&self.file)?;
            if rustc::is_bitcode(data) {
                return Ok(Some(data.to_vec()));
            }
            let object = ElfFile64::<Endianness>::parse(data)?;
            let section = object.section_by_name(rustc::host::BITCODE_SECTION);
            let bytes = section.map(|section| section.data()).transpose()?;
            Ok(bytes.filter(|bytes| rustc::is_bitcode(bytes)).map(<[u8]>::to_vec))
        };
        read().map_err(|source| Error::Input { path: self.path.clone(), source })
    }
}
