//! The oldest driver and GPU that run Warpsmith's PTX, and the advice for older ones.
//!
//! The runtime and `cargo warpsmith doctor` both say this. Each check describes what it was given,
//! and its error adds what is needed and what to do.

/// How to get a driver that is new enough.
pub const INSTALL: &str =
    "install NVIDIA's driver, version 525 or later; the CUDA toolkit is not needed";

/// Checks the number that `cuDriverGetVersion` gives, such as 12040 for CUDA 12.4.
pub fn check_driver(version: u32) -> Result<String, String> {
    let text = format!("for CUDA {}.{}", version / 1000, version % 1000 / 10);
    if version < 12_000 {
        return Err(format!("it is {text}, and 12.0 is needed\nhelp: {INSTALL}"));
    }
    Ok(text)
}

/// Checks a GPU's compute capability, given as `major * 10 + minor`.
pub fn check_gpu(ordinal: usize, name: &str, sm: u32) -> Result<String, String> {
    let text = format!("cuda:{ordinal} is {name}, sm_{sm}");
    if sm < 75 {
        let help = "set WARPSMITH_DEVICE to a newer GPU, or to `emu`";
        return Err(format!("{text}, and sm_75 is needed\nhelp: {help}"));
    }
    Ok(text)
}
