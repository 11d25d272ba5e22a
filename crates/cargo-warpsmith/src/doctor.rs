//! `cargo warpsmith doctor`.

use std::env;
use std::io::{self, Write};

use anyhow::{Result, ensure};
use warpsmith_build::internal::Installation;
use warpsmith_manifest::requirements::{INSTALL, check_driver, check_gpu};

use crate::driver::{self, Driver, Trouble};

enum Finding {
    Good(String),
    /// Missing, but programs work without it.
    Absent(String),
    Bad(String),
}
use Finding::{Absent, Bad, Good};

pub(crate) fn run() -> Result<()> {
    let (mut out, mut problems) = (io::stdout(), 0);
    for (subject, finding) in rust().into_iter().chain(nvidia()) {
        problems += usize::from(matches!(finding, Bad(_)));
        let (verdict, text) = match finding {
            Good(text) => ("ok", text),
            Absent(text) => ("none", text),
            Bad(text) => ("PROBLEM", text),
        };
        let text = text.replace('\n', &format!("\n{:19}", ""));
        writeln!(out, "{subject:<10} {verdict:<7} {text}")?;
    }
    ensure!(problems == 0, "{problems} of the checks failed");
    Ok(())
}

fn rust() -> [(&'static str, Finding); 2] {
    let (toolchain, source) = match Installation::find() {
        Ok(found) => (
            found.describe().map_or_else(|error| Bad(error.to_string()), Good),
            match found.rust_src() {
                Ok(place) => Good(place),
                Err(error) if env::var_os("WARPSMITH_RUST_SRC").is_some() => Bad(error.to_string()),
                Err(error) => Absent(format!("only a kernel crate of its own needs it\n{error}")),
            },
        ),
        Err(error) => {
            (Bad(error.to_string()), Absent("not checked, for want of the toolchain".to_owned()))
        }
    };
    [("toolchain", toolchain), ("rust-src", source)]
}

fn nvidia() -> Vec<(&'static str, Finding)> {
    let no_gpu = |help: &str| ("GPU", Absent(format!("kernels will run on the emulator{help}")));
    let Driver { version, gpus } = match driver::probe() {
        Ok(driver) => driver,
        Err(Trouble::Absent(why)) => {
            let advice = format!(
                "{why}\nhelp: to use a GPU, {INSTALL}\nhelp: in a container, pass the GPU through, as `docker run --gpus all` does"
            );
            return vec![("driver", Absent(advice)), no_gpu("")];
        }
        Err(Trouble::Broken(why)) => {
            let advice = format!(
                "it is installed, but {why}\n\
                 help: see what `nvidia-smi` says; after an update of the driver, restart the machine\n\
                 help: WARPSMITH_DEVICE=emu runs kernels on the emulator meanwhile"
            );
            let gpu = Absent("not checked, for want of the driver".to_owned());
            return vec![("driver", Bad(advice)), ("GPU", gpu)];
        }
    };
    let mut findings = vec![("driver", check_driver(version).map_or_else(Bad, Good))];
    if gpus.is_empty() {
        findings.push(no_gpu(
            "\nhelp: the driver finds no GPU; check `nvidia-smi` and CUDA_VISIBLE_DEVICES",
        ));
    }
    findings.extend(gpus.iter().enumerate().map(|(ordinal, gpu)| {
        ("GPU", check_gpu(ordinal, &gpu.name, gpu.sm).map_or_else(Bad, Good))
    }));
    findings
}
