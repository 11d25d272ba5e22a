//! A damaged file in any cache is built again, and never reaches the PTX.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use crate::fixture::{DEVICE, Fixture, assert_has, shared_target_dir, storing};

#[derive(Clone, Copy, Debug)]
enum Damage {
    Truncate,
    Empty,
    Flip,
    Delete,
}

impl Damage {
    const ALL: [Self; 4] = [Self::Truncate, Self::Empty, Self::Flip, Self::Delete];

    /// Keeps the time of the last write, as a disk that fails does. A flip changes the last `mark`
    /// in the file, so that the file stays well formed, or else a byte in its middle.
    fn apply(self, file: &Path, mark: &str) {
        let mut bytes = fs::read(file).unwrap();
        let modified = fs::metadata(file).unwrap().modified().unwrap();
        let middle = bytes.len() / 2;
        match self {
            Self::Truncate => bytes.truncate(middle),
            Self::Empty => bytes.clear(),
            Self::Flip => {
                let marked = bytes.windows(mark.len()).rposition(|it| it == mark.as_bytes());
                bytes[marked.unwrap_or(middle)] ^= 1;
            }
            Self::Delete => return fs::remove_file(file).unwrap(),
        }
        fs::write(file, bytes).unwrap();
        File::open(file).unwrap().set_modified(modified).unwrap();
    }
}

/// The files in and under `dir`. Other tests may be adding and removing some.
fn files(dir: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

fn newest(files: impl IntoIterator<Item = PathBuf>) -> PathBuf {
    files.into_iter().max_by_key(|file| fs::metadata(file).unwrap().modified().unwrap()).unwrap()
}

/// The whole-crate entry of the PTX cache that holds `mark`.
pub(crate) fn cache_entry(mark: &str) -> PathBuf {
    let entries = fs::read_dir(shared_target_dir().join("ptx-cache")).unwrap().flatten();
    let holds = |file: &PathBuf| fs::read_to_string(file).is_ok_and(|text| text.contains(mark));
    newest(entries.map(|entry| entry.path()).filter(holds))
}

#[test]
fn damaged_ptx_is_compiled_again() {
    let fixture = Fixture::new("damaged ptx", DEVICE, &storing("717273747"));
    let good = fixture.ptx();
    let entry = cache_entry("717273747");
    for damage in Damage::ALL {
        damage.apply(&entry, "717273747");
        assert_eq!(fixture.ptx(), good, "{damage:?} of the crate's entry");

        for kernel in files(&entry.with_extension("kernels")) {
            damage.apply(&kernel, "717273747");
        }
        fs::remove_file(&entry).unwrap();
        assert_eq!(fixture.ptx(), good, "{damage:?} of the kernel's entry");
    }
}

#[test]
fn damaged_crates_are_built_again() {
    let manifest = format!("{DEVICE}frail.path = 'frail'\n[lib]\nname = 'frail_kernels'");
    let source = |edit: u32| storing(&format!("frail::value() + {edit}"));
    let fixture = Fixture::new("damaged crates", &manifest, &source(0));
    let lib = "#![no_std]\n#[inline(never)]
               pub fn value() -> u32 { core::hint::black_box(&b\"marked text\"); 818280000 }";
    fixture.package("frail", "frail", "", lib);
    let good = fixture.ptx();

    let built = shared_target_dir().join("nvptx64-nvidia-cuda/warpsmith");
    let find = |prefix: &str, kind: &str| {
        let is_it = |name: &str| name.starts_with(prefix) && name.ends_with(kind);
        newest(
            files(&built)
                .into_iter()
                .filter(|it| is_it(&it.file_name().unwrap().to_string_lossy())),
        )
    };
    let rmeta = find("libfrail-", ".rmeta");
    for file in [find("libfrail-", ".rlib"), find("libfrail_kernels-", ".rlib"), rmeta.clone()] {
        let contents = fs::read(&file).unwrap();
        for damage in Damage::ALL {
            damage.apply(&file, "marked text");
            assert_eq!(fixture.ptx(), good, "{damage:?} of {file:?}");
            assert!(fs::read(&file).unwrap() == contents, "{damage:?} of {file:?} remains");
        }
    }

    // After an edit, rustc meets the damage before the builder does, and cargo fails.
    Damage::Truncate.apply(&rmeta, "");
    fixture.write("src/lib.rs", &source(7));
    assert_has(&fixture.ptx(), &["818280007"]);
}

/// Builds `core` once, in a copy of the user's cache. The copy is named by a variable, so the test
/// starts itself again with that variable set.
#[test]
fn a_damaged_sysroot_is_built_again() -> io::Result<()> {
    const COPY: &str = "SYSROOT_TEST_COPY";
    let fixture = Fixture::new("damaged sysroot", DEVICE, &storing("919293949"));
    let cache = warpsmith_build::internal::cache_dir().unwrap();
    if env::var_os(COPY).is_none() {
        fixture.ptx();
        let copy = tempfile::tempdir()?;
        let sealed = fs::read_dir(&cache)?.flatten().filter(|it| it.path().join("seal").exists());
        for file in sealed.flat_map(|sysroot| files(&sysroot.path())) {
            let new = copy.path().join("warpsmith").join(file.strip_prefix(&cache).unwrap());
            fs::create_dir_all(new.parent().unwrap())?;
            fs::copy(file, new)?;
        }
        let output = Command::new(env::current_exe()?)
            .args(["--exact", "damage::a_damaged_sysroot_is_built_again"])
            .envs([(COPY, copy.path()), ("XDG_CACHE_HOME", copy.path())])
            .output()?;
        assert_has(&String::from_utf8_lossy(&output.stdout), &["1 passed"]);
        return Ok(());
    }

    // Each kind of damage is only detected, since a repair takes half a minute.
    let is_usable = || warpsmith_build::internal::Installation::find().unwrap().has_sysroot();
    assert!(is_usable(), "a copy is not damaged");
    let named = |start: &'static str, kind: &'static str| {
        files(&cache).into_iter().filter(move |file| {
            let name = file.file_name().unwrap().to_string_lossy();
            name.starts_with(start) && name.ends_with(kind)
        })
    };
    for kind in [".rlib", ".rmeta"] {
        for damage in Damage::ALL {
            let saved: Vec<_> = named("liballoc-", kind).map(|it| (fs::read(&it), it)).collect();
            saved.iter().for_each(|(_, file)| damage.apply(file, "capacity overflow"));
            assert!(!is_usable(), "{damage:?} of {kind} goes unnoticed");
            saved.into_iter().try_for_each(|(bytes, file)| fs::write(file, bytes?))?;
        }
    }
    named("libcore-", "").for_each(|file| Damage::Truncate.apply(&file, ""));
    assert_has(&fixture.ptx(), &["919293949"]);
    assert!(is_usable());
    Ok(())
}
