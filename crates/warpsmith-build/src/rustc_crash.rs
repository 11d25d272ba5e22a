//! Turns a crash of rustc for the GPU into an error that names its cause and its line.

use std::fs;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

/// Explains a known crash in what cargo printed. Relative paths there start from `workspace_root`.
pub(crate) fn explain(stderr: &str, workspace_root: &Path) -> Option<String> {
    let (_, after) = stderr.split_once("rustc_target/src/callconv/nvptx64.rs")?;
    after.lines().nth(1).filter(|reason| reason.contains("no larger than 16 bytes"))?;

    // The stack of queries names the function, and then the functions that use it.
    let queries = stderr.lines().filter(|line| line.starts_with('#'));
    let items: Vec<_> = queries.filter_map(|query| query.split('`').nth(1)).collect();
    let place = crate_root(stderr).map(|root| workspace_root.join(root)).and_then(|root| {
        let (file, line) = items.iter().find_map(|item| definition(root.parent()?, item))?;
        let file = file.strip_prefix(workspace_root).unwrap_or(&file);
        Some(format!(" --> {}:{line}:1\n", file.display()))
    });
    Some(format!(
        "error: `{}` is `extern \"C\"` and takes or returns a type whose alignment is over 16 bytes, \
         which rustc cannot compile for the GPU\n{}\
         help: pass the value by reference, or leave out `extern \"C\"`\n",
        items.first()?,
        place.unwrap_or_default()
    ))
}

/// The root source file in the command line that cargo shows for a rustc that has died.
fn crate_root(stderr: &str) -> Option<&str> {
    let (_, rest) = stderr.split_once(" --edition=")?.1.split_once(' ')?;
    Some(rest.split_once(" --error-format=")?.0.trim_matches('\''))
}

/// The first line under `folder` that declares a function with the last name in the path `item`.
fn definition(folder: &Path, item: &str) -> Option<(PathBuf, usize)> {
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    let name = item.split("::<").next()?.rsplit("::").find(|name| name.chars().all(is_in_name))?;
    let declares = |line: &str| {
        let mut rests = line.split("fn ").skip(1);
        rests.any(|rest| rest.split(|c| !is_in_name(c)).next() == Some(name))
    };
    let files = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
    let mut sources = files.filter(|file| file.path().extension().is_some_and(|kind| kind == "rs"));
    sources.find_map(|file| {
        let index = fs::read_to_string(file.path()).ok()?.lines().position(declares)?;
        Some((file.into_path(), index + 1))
    })
}
