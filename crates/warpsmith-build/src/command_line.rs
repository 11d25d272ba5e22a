//! Reads, from a cargo command line, the options that decide where dependencies come from.

use std::collections::{BTreeMap, VecDeque};

/// The options of `cargo` and `cargo run` whose value may be the next word.
const TAKE_A_VALUE: &str = "-C -F -Z -j -m -p --bin --color --config --example --features --jobs \
    --manifest-path --message-format --package --path --profile --target --target-dir";

/// What the user asked of cargo.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct CommandLine {
    /// The subcommand, such as `build`, after aliases are expanded.
    pub(crate) subcommand: String,
    /// Whether `--offline` or `--frozen` was given.
    pub(crate) offline: bool,
    /// Whether `--locked` or `--frozen` was given.
    pub(crate) locked: bool,
    /// The manifest that `--manifest-path`, or the `--path` of `cargo install`, names.
    pub(crate) manifest: Option<String>,
    /// The value of each `--config`.
    pub(crate) config: Vec<String>,
}

impl CommandLine {
    /// Reads the words after `cargo`. `aliases` holds the words that each alias stands for.
    pub(crate) fn parse(words: Vec<String>, mut aliases: BTreeMap<String, Vec<String>>) -> Self {
        let (mut line, mut words) = (Self::default(), VecDeque::from(words));
        while let Some(word) = words.pop_front().filter(|word| word != "--") {
            if word.starts_with('-') {
                line.read_option(&word, &mut words);
            } else if matches!(line.subcommand.as_str(), "run" | "r") {
                // As in `cargo run serve --config app.toml`, the rest is for the user's program.
                break;
            } else if line.subcommand.is_empty() {
                match aliases.remove(&word) {
                    Some(expansion) => words = expansion.into_iter().chain(words).collect(),
                    None => line.subcommand = word,
                }
            }
        }
        line
    }

    fn read_option(&mut self, word: &str, rest: &mut VecDeque<String>) {
        let (name, value) = match word.split_once('=') {
            Some((name, value)) => (name, Some(value.to_owned())),
            None if TAKE_A_VALUE.split(' ').any(|name| name == word) => (word, rest.pop_front()),
            None => (word, None),
        };
        self.offline |= matches!(name, "--offline" | "--frozen");
        self.locked |= matches!(name, "--locked" | "--frozen");
        match name {
            "--config" => self.config.extend(value),
            "--manifest-path" | "-m" => self.manifest = value,
            "--path" => self.manifest = value.map(|dir| dir + "/Cargo.toml"),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> CommandLine {
        let words = |text: &str| text.split(' ').map(String::from).collect();
        let aliases = [("ci", "sealed -m a/Cargo.toml"), ("sealed", "test --frozen")];
        CommandLine::parse(words(text), aliases.map(|(a, b)| (a.to_owned(), words(b))).into())
    }

    #[test]
    fn options_count_on_either_side_of_the_subcommand_and_in_aliases() {
        let expected = CommandLine {
            subcommand: "test".into(),
            offline: true,
            locked: true,
            manifest: Some("a/Cargo.toml".into()),
            config: vec!["a=1".into(), "b=2".into()],
        };
        for text in [
            "--config a=1 --offline test name --locked --config=b=2 --manifest-path=a/Cargo.toml",
            "--config a=1 ci --config b=2",
        ] {
            assert_eq!(parse(text), expected, "{text}");
        }
    }

    #[test]
    fn the_arguments_of_the_users_program_do_not_count() {
        for text in ["run -- --frozen", "run -p app serve --config app.toml --offline"] {
            assert_eq!(parse(text), parse("run"), "{text}");
        }
        assert!(parse("run --bin app --offline").offline);
    }
}
