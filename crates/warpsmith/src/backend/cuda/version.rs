//! Says which driver a module's PTX version needs.

/// Advice for a driver that has refused the `.version` of `ptx`.
pub(super) fn advice(ptx: &str) -> Option<String> {
    let mut words =
        ptx.lines().find_map(|line| line.trim().strip_prefix(".version"))?.split_whitespace();
    let version = words.next()?;
    let (major, minor) = version.split_once('.')?;
    let (cuda_major, cuda_minor) = match (major.parse::<u16>().ok()?, minor.parse::<u16>().ok()?) {
        // CUDA 12.6 brought no new PTX version.
        (8, minor @ 6..) => (12, u32::from(minor) + 1),
        (major, minor) => (u32::from(major) + 4, minor.into()),
    };
    Some(format!(
        "the module is PTX {version}, which needs a driver for CUDA {cuda_major}.{cuda_minor} or \
         later; update the NVIDIA driver"
    ))
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_ptx_version_names_its_cuda_version() {
        for (ptx, cuda) in [("8.1", "12.1"), ("8.5", "12.5"), ("8.7", "12.8"), ("9.0", "13.0")] {
            let advice = super::advice(&format!("// .version 1.0\n.version {ptx}\n")).unwrap();
            assert!(advice.contains(&format!("for CUDA {cuda} or later")), "{advice}");
        }
    }
}
