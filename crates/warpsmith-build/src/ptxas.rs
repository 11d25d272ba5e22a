//! Asks NVIDIA's assembler, where it is installed, what each kernel uses.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::process::Command;

use warpsmith_job::Arch;
use warpsmith_manifest::Manifest;

use crate::Error;
use crate::files::{text, write_atomically};

/// Adds a line under each kernel of the compiler's report, whose heading ends in `(symbol)`.
pub(crate) fn annotate(report: &str, ptx: &str, arch: Arch) -> Result<String, Error> {
    let dir = tempfile::tempdir().map_err(Error::io("write to", std::env::temp_dir()))?;
    let (mut usages, mut failures) = (HashMap::new(), String::new());
    for (target, module) in modules(ptx, arch) {
        write_atomically(&dir.path().join("module.ptx"), &module)?;
        let run = Command::new("ptxas")
            .current_dir(&dir)
            .args(["--verbose", &format!("--gpu-name={target}"), "module.ptx"])
            .output();
        let output = match run {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                let advice = "Put `ptxas` on the PATH to see registers and spills.";
                return Ok(format!("{report}\n{advice}\n"));
            }
            run => run.map_err(Error::io("run", "ptxas"))?,
        };
        let log = text(&output.stderr);
        if !output.status.success() {
            failures += &format!("\n`ptxas` failed for {target}:\n{log}\n");
            continue;
        }
        for (symbol, usage) in log.split("Compiling entry function '").skip(1).filter_map(usage) {
            usages.insert(symbol.to_owned(), format!("{target}: {usage}"));
        }
    }
    let annotated = report.lines().map(|line| {
        let symbol =
            line.strip_suffix(')').and_then(|line| line.rsplit_once('(')).map(|(_, symbol)| symbol);
        match symbol.and_then(|symbol| usages.get(symbol)) {
            Some(usage) => format!("{line}\n  {usage}\n"),
            None => format!("{line}\n"),
        }
    });
    Ok(annotated.chain([failures]).collect())
}

/// The target and text of the file's own module, and of each that it carries for a later `arch`.
pub(crate) fn modules(ptx: &str, arch: Arch) -> Vec<(String, String)> {
    let carried = Manifest::from_ptx(ptx).ok().flatten().unwrap_or_default().carried;
    let later = carried.iter().map(|module| (module.target(), module.unpack(ptx)));
    [(arch.to_string(), ptx.to_owned())].into_iter().chain(later).collect()
}

/// Reads the part of the log that follows a kernel's name.
fn usage(log: &str) -> Option<(&str, String)> {
    let frame = log.lines().find(|line| line.contains("bytes stack frame"))?.trim();
    let registers = log.split_once("Used ")?.1.split_once(" registers")?.0;
    Some((log.split_once('\'')?.0, format!("{registers} registers, {frame}")))
}
