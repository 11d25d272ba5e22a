//! `cargo warpsmith init`.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result, bail};
use toml_edit::{Array, DocumentMut, Item, Table, TableLike};
use warpsmith_build::internal::write_atomically;

use crate::build::{package_around, workspace_of};
use crate::new::PROFILES;
use crate::same_crate::{MACRO, has_macro};
use crate::source::Source;

const FLAG: &str = "-Cembed-bitcode=yes";

/// Adds only what is missing, and writes nothing until every file has been read and understood.
pub(crate) fn run(dir: &Path) -> Result<()> {
    let (workspace, real) = workspace_of(dir)?;
    let package = package_around(&workspace, &real).with_context(|| {
        format!(
            "`{}` is in no package; name the folder of a member of the workspace",
            dir.display()
        )
    })?;
    let (root, mut files) = (workspace.workspace_root.as_std_path(), Files::default());

    let mut ours: DocumentMut = format!(
        "[dependencies]\n{}\n{PROFILES}",
        Source::of_this_command()?.dependencies(&["warpsmith"])?
    )
    .parse()?;
    // The project's debug information is its own affair.
    ours["profile"]["dev"]["package"].as_table_mut().and_then(|packages| packages.remove("*"));
    let dependencies = Table::from_iter(ours.remove_entry("dependencies"));
    if package.dependencies.iter().all(|used| used.name != "warpsmith") {
        add_missing(files.toml(package.manifest_path.as_ref())?.as_table_mut(), &dependencies);
    } else {
        ours.remove("patch");
    }
    add_missing(files.toml(&root.join("Cargo.toml"))?.as_table_mut(), &ours);

    // Cargo prefers the older name if both exist.
    let config = Some(root.join(".cargo/config")).filter(|it| it.is_file());
    add_flag(files.toml(&config.unwrap_or(root.join(".cargo/config.toml")))?)?;

    let mut texts = files.changed();
    if !has_macro(package) {
        let is_program =
            |it: &&cargo_metadata::Target| it.is_bin() || it.is_lib() || it.is_cdylib();
        for target in package.targets.iter().filter(is_program) {
            let text = fs::read_to_string(&target.src_path)
                .with_context(|| cannot_read(target.src_path.as_ref()))?;
            let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
            let text = format!("{}{end}{end}warpsmith::{MACRO}();{end}", text.trim_end());
            texts.push((target.src_path.clone().into(), text.trim_start_matches(end).to_owned()));
        }
    }
    for (path, text) in &texts {
        write_atomically(path, text)?;
        eprintln!("Updated {}", path.display());
    }
    eprintln!("`{}` can now have kernels. Start with `use warpsmith::prelude::*;`.", package.name);
    if env::var("RUSTFLAGS").is_ok_and(|flags| !flags.contains("embed-bitcode")) {
        eprintln!(
            "warning: RUSTFLAGS takes the place of cargo's configuration, so add `{FLAG}` to it"
        );
    }
    Ok(())
}

/// The TOML files that are being edited, each with its text as it was.
#[derive(Default)]
struct Files(BTreeMap<PathBuf, (DocumentMut, String)>);

impl Files {
    fn toml(&mut self, path: &Path) -> Result<&mut DocumentMut> {
        Ok(match self.0.entry(path.to_owned()) {
            Entry::Occupied(file) => &mut file.into_mut().0,
            Entry::Vacant(file) => {
                let text = match fs::read_to_string(path) {
                    Err(error) if error.kind() == ErrorKind::NotFound => String::new(),
                    text => text.with_context(|| cannot_read(path))?,
                };
                let document: DocumentMut = text.parse().with_context(|| cannot_read(path))?;
                let before = document.to_string();
                &mut file.insert((document, before)).0
            }
        })
    }

    fn changed(self) -> Vec<(PathBuf, String)> {
        let texts = self
            .0
            .into_iter()
            .map(|(path, (document, before))| (path, document.to_string(), before));
        texts
            .filter(|(_, after, before)| after != before)
            .map(|(path, after, _)| (path, after))
            .collect()
    }
}

fn cannot_read(path: &Path) -> String {
    format!("cannot read `{}`", path.display())
}

/// Copies each value of `ours` for which `theirs` has no key, at any depth. New tables go at the end.
fn add_missing(theirs: &mut dyn TableLike, ours: &Table) {
    for (key, item) in ours {
        let Item::Table(inner) = item else {
            theirs.entry(key).or_insert(item.clone());
            continue;
        };
        let mut empty = Table::new();
        empty.set_implicit(true);
        *empty.decor_mut() = inner.decor().clone();
        if let Some(table) = theirs.entry(key).or_insert(Item::Table(empty)).as_table_like_mut() {
            add_missing(table, inner);
        }
    }
}

/// Adds the flag to `build.rustflags`, and to those of each target, which would take their place.
fn add_flag(config: &mut DocumentMut) -> Result<()> {
    let build = config.entry("build").or_insert(toml_edit::table());
    build
        .as_table_like_mut()
        .context("`build` in cargo's configuration is not a table")?
        .entry("rustflags")
        .or_insert(toml_edit::value(Array::new()));
    let add = |table: &mut Item| {
        let Some(flags) = table.as_table_like_mut().and_then(|it| it.get_mut("rustflags")) else {
            return Ok(());
        };
        match flags.as_str().map(|text| format!("{text} {FLAG}")) {
            _ if flags.to_string().contains("embed-bitcode") => {}
            Some(text) => *flags = toml_edit::value(text),
            None if let Some(list) = flags.as_array_mut() => list.push(FLAG),
            None => bail!("`rustflags` in cargo's configuration is neither a string nor an array"),
        }
        Ok(())
    };
    add(&mut config["build"])?;
    let targets = config.get_mut("target").and_then(Item::as_table_like_mut);
    targets.into_iter().flat_map(|it| it.iter_mut()).try_for_each(|(_, target)| add(target))
}
