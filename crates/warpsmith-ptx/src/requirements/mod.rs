//! The least `.version` and `.target` that each instruction needs.
//!
//! The facts are in `table.txt`, and `tests/requirements` compares them with `ptxas`. The compiler
//! uses them to choose a module's version, and the emulator to refuse what a driver would.

mod header;
mod rules;
mod scan;

use std::collections::HashMap;

pub use header::{Target, Version};

use crate::{Error, Module, Result};

/// What one instruction, directive or special register needs.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Requirement {
    /// The line of the text, from 1.
    pub line: u32,
    /// Its name, with its modifiers.
    pub name: String,
    /// The version that a new module must declare.
    pub version: Version,
    /// The least version that `ptxas` accepts, which for a few features is lower.
    accepted_version: Version,
    /// The least target.
    pub target: Target,
}

/// The requirements of all that is newer than PTX 2.3 or `sm_20` in `text`, which is part or all of a
/// module for `target`. Text that is not understood is passed over.
pub fn requirements(text: &str, target: Target) -> impl Iterator<Item = Requirement> {
    requirements_in_pieces(std::iter::once(text), target)
}

/// As [`requirements`], for a text that is cut between statements. Each piece starts at line 1.
pub(crate) fn requirements_in_pieces<'a>(
    mut pieces: impl Iterator<Item = &'a str>,
    target: Target,
) -> impl Iterator<Item = Requirement> {
    let mut scanner = scan::Scanner::new("");
    // A module has many instructions, but few distinct names.
    let mut known = HashMap::new();
    std::iter::from_fn(move || {
        loop {
            let Some(scan::Feature { line, words }) = scanner.next() else {
                scanner.go_on_with(pieces.next()?);
                continue;
            };
            if !known.contains_key(&words) {
                known.insert(words.clone(), rules::candidates(words[0], &words[1..], target));
            }
            let candidates = known[&words].iter();
            let rules: Vec<_> = candidates.filter(|it| it.suits(|| scanner.operands())).collect();
            let Some(target) = rules.iter().map(|rule| rule.target).max() else { continue };
            let enforced = rules.iter().filter(|rule| rule.is_enforced);
            return Some(Requirement {
                line,
                name: words.join("."),
                version: rules.iter().map(|rule| rule.version).max()?,
                accepted_version: enforced.map(|rule| rule.version).max().unwrap_or(Version(1, 0)),
                target,
            });
        }
    })
}

impl Module<'_> {
    /// Refuses what `ptxas` refuses for this module's version or target. `text` is what was parsed.
    pub fn check_requirements(&self, text: &str) -> Result<()> {
        let version = Version(self.version.0, self.version.1);
        let target = self.architecture(version);
        let target = target.map_err(|message| Error { line: self.target_line, message })?;
        for Requirement { line, name, accepted_version, target: least, .. } in
            requirements(text, target)
        {
            let (mut needed, mut declared) = (Vec::new(), Vec::new());
            if version < accepted_version {
                needed.push(format!("`.version {accepted_version}` or later"));
                declared.push(format!("`.version {version}`"));
            }
            if !target.provides(least) {
                let later = if least.specific { "" } else { " or later" };
                needed.push(format!("`.target {least}`{later}"));
                declared.push(format!("`.target {target}`"));
            }
            if !needed.is_empty() {
                let (needed, declared) = (needed.join(" and "), declared.join(" and "));
                let message =
                    format!("`{name:.160}` needs {needed}, but the module has {declared}");
                return Err(Error { line, message });
            }
        }
        Ok(())
    }

    /// The architecture that `.target` names, if `version` has it.
    fn architecture(&self, version: Version) -> std::result::Result<Target, String> {
        if !version.exists() {
            return Err(format!("there is no PTX version {version}"));
        }
        let target = self.target.iter().find_map(|name| Target::from_name(name));
        let target = target.ok_or("`.target` names no architecture, such as sm_75")?;
        match target.first_version() {
            None => Err(format!("the target `{target}` is unknown")),
            Some(first) if version < first => Err(format!(
                "`.target {target}` needs `.version {first}` or later, but the module has \
                 `.version {version}`"
            )),
            Some(_) => Ok(target),
        }
    }
}
