//! Asks NVIDIA's assembler, where it is installed, what each kernel uses.

use std::collections::HashMap;
use std::io::ErrorKind;
use std::process::Command;

use warpsmith_compiler::Arch;

use crate::files::text;
use crate::{Error, Ptx};

/// Adds a line under each kernel of the compiler's report, whose heading ends in `(symbol)`.
pub(crate) fn annotate(report: &str, ptx: &Ptx, arch: Arch) -> Result<String, Error> {
    let dir = tempfile::tempdir().map_err(Error::io("write to", std::env::temp_dir()))?;
    ptx.write(dir.path().join("module.ptx"))?;
    let run = Command::new("ptxas")
        .current_dir(&dir)
        .args(["--verbose", &format!("--gpu-name={arch}"), "module.ptx"])
        .output();
    let log = match run {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            return Ok(format!("{report}\nPut `ptxas` on the PATH to see registers and spills.\n"));
        }
        Err(error) => return Err(Error::io("run", "ptxas")(error)),
        Ok(output) if !output.status.success() => {
            return Ok(format!("{report}\n`ptxas` failed:\n{}\n", text(&output.stderr)));
        }
        Ok(output) => text(&output.stderr),
    };
    let usage: HashMap<_, _> =
        log.split("Compiling entry function '").skip(1).filter_map(usage).collect();
    let annotated = report.lines().map(|line| {
        let symbol =
            line.strip_suffix(')').and_then(|line| line.rsplit_once('(')).map(|(_, symbol)| symbol);
        match symbol.and_then(|symbol| usage.get(symbol)) {
            Some(usage) => format!("{line}\n  {arch}: {usage}\n"),
            None => format!("{line}\n"),
        }
    });
    Ok(annotated.collect())
}

/// Reads the part of the log that follows a kernel's name.
fn usage(log: &str) -> Option<(&str, String)> {
    let frame = log.lines().find(|line| line.contains("bytes stack frame"))?.trim();
    let registers = log.split_once("Used ")?.1.split_once(" registers")?.0;
    Some((log.split_once('\'')?.0, format!("{registers} registers, {frame}")))
}
