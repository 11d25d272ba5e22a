//! Type names that are the same on the host and the GPU.

/// Drops the module paths from the output of `core::any::type_name`.
///
/// A crate may define one type in different modules for different targets, and may move it
/// between releases.
pub fn short_type_name(name: &str) -> String {
    let mut segments: Vec<&str> = name.split("::").collect();
    let last = segments.pop().unwrap_or_default();
    let kept =
        segments.iter().map(|s| s.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_'));
    kept.chain([last]).collect()
}

/// What the manifest calls a `member` of the parameter `whole`. Either name may be empty.
pub fn member_name(whole: &str, member: &str) -> String {
    let dot = if whole.is_empty() || member.is_empty() { "" } else { "." };
    format!("{whole}{dot}{member}")
}

#[test]
fn paths_go_at_every_depth() {
    assert_eq!(short_type_name("f32"), "f32");
    assert_eq!(short_type_name("[a::b_c::Pair<half::binary16::f16, u8>; 4]"), "[Pair<f16, u8>; 4]");
}
