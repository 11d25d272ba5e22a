//! A module for a later architecture travels in its file's comments, where a driver does not see it.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

/// A whole module, with a manifest of its own, for the kernels that need one architecture.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Carried {
    /// The lowest compute capability that runs it, as `major * 10 + minor`.
    pub sm: u32,
    /// No other compute capability runs it, as with `sm_90a`.
    pub exact: bool,
    /// The path of each of its kernels.
    pub paths: Vec<String>,
    /// The entry of each of its kernels.
    pub symbols: Vec<String>,
    /// The id of each of its kernels that has one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub ids: Vec<String>,
}

impl Carried {
    /// The name of its architecture.
    pub fn target(&self) -> String {
        format!("sm_{}{}", self.sm, if self.exact { "a" } else { "" })
    }

    /// Whether a GPU of compute capability `sm` runs it.
    pub fn runs_on(&self, sm: u32) -> bool {
        sm == self.sm || (sm > self.sm && !self.exact)
    }

    /// The lines that carry `ptx`.
    pub fn pack(&self, ptx: &str) -> String {
        let prefix = self.prefix();
        ptx.lines().flat_map(|line| [&prefix, line, "\n"]).collect()
    }

    /// Its PTX, out of the file that carries it.
    pub fn unpack(&self, file: &str) -> String {
        let prefix = self.prefix();
        let lines = file.lines().filter_map(|line| line.strip_prefix(&prefix));
        lines.flat_map(|line| [line, "\n"]).collect()
    }

    /// A file without the lines that carry `modules`.
    pub fn strip<'a>(modules: &[Self], file: &'a str) -> Cow<'a, str> {
        if modules.is_empty() {
            return file.into();
        }
        let prefixes: Vec<_> = modules.iter().map(Self::prefix).collect();
        let is_own = |line: &&str| !prefixes.iter().any(|prefix| line.starts_with(prefix));
        file.split_inclusive('\n').filter(is_own).collect::<String>().into()
    }

    fn prefix(&self) -> String {
        format!("//{}|", self.target())
    }
}

#[cfg(test)]
mod tests {
    use super::Carried;

    fn module(sm: u32, exact: bool) -> Carried {
        Carried { sm, exact, ..Carried::default() }
    }

    #[test]
    fn each_module_comes_back_alone() {
        let (plain, exact) = (module(90, false), module(90, true));
        let file = format!(".version 8.0\n{}{}", plain.pack("a\n\nb\n"), exact.pack("// c\n"));
        assert_eq!(plain.unpack(&file), "a\n\nb\n");
        assert_eq!(exact.unpack(&file.replace('\n', "\r\n")), "// c\n");
        assert_eq!(Carried::strip(&[plain, exact], &file), ".version 8.0\n");
    }

    #[test]
    fn an_exact_target_runs_nowhere_else() {
        assert_eq!([89, 90, 100].map(|sm| module(90, false).runs_on(sm)), [false, true, true]);
        assert_eq!([89, 90, 100].map(|sm| module(90, true).runs_on(sm)), [false, true, false]);
    }
}
