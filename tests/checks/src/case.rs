//! Reads the labels from the kernels' sources.
//!
//! Above each kernel is a line such as `// Label: race, 2 x 64, may hang`: the fault or `correct`,
//! blocks and threads, then any of the options in [`OPTIONS`]. The lines at fault end in `// here`.
//!
//! A parameter's name says which buffer of 4,096 bytes it gets: `input` holds the words 0 to 1,023,
//! `out` and `flags` hold zeros, `fresh` is unwritten, and `freed` has been freed.

const OPTIONS: [&str; 6] = [
    "cooperative",
    // The kernel runs on each of two streams.
    "two streams",
    "two streams with an event",
    // Another stream writes `input`.
    "during an upload",
    // It must not run on a GPU.
    "may hang",
    // The emulator does not find the fault.
    "missed",
];

macro_rules! sources {
    ($($path:literal),*) => { [$(($path, include_str!(concat!("../../../", $path)))),*] };
}

const SOURCES: [(&str, &str); 7] = sources![
    "tests/checks/kernels/src/meetings.rs",
    "tests/checks/kernels/src/memory.rs",
    "tests/checks/kernels/src/ordering.rs",
    "tests/checks/kernels/src/races.rs",
    "tests/checks/cuda/meetings.cuh",
    "tests/checks/cuda/memory.cuh",
    "tests/checks/cuda/races.cuh"
];

/// One labelled kernel.
#[derive(Clone, Debug)]
pub struct Case {
    /// Its symbol.
    pub name: &'static str,
    /// Its source's path, from the repository's root.
    pub file: &'static str,
    /// `correct`, or a word for the fault.
    pub label: &'static str,
    /// The lines at fault.
    pub lines: Vec<u32>,
    pub(crate) blocks: u32,
    pub(crate) threads: u32,
    options: Vec<&'static str>,
}

impl Case {
    /// Whether its label has this option.
    pub fn has(&self, option: &str) -> bool {
        assert!(OPTIONS.contains(&option));
        self.options.contains(&option)
    }

    /// Whether it is Rust, and not CUDA C.
    pub fn is_rust(&self) -> bool {
        self.file.ends_with(".rs")
    }

    /// The module that holds it.
    pub fn ptx(&self) -> &'static str {
        match self.is_rust() {
            true => warpsmith::include_kernels!(check_kernels).as_str(),
            false => include_str!("../cuda/cases.ptx"),
        }
    }

    fn labelled(file: &'static str, label: &'static str) -> Option<Self> {
        let mut fields = label.split(", ");
        let (label, (blocks, threads)) = (fields.next()?, fields.next()?.split_once(" x ")?);
        let (blocks, threads) = (blocks.parse().ok()?, threads.parse().ok()?);
        let options = fields.map(|field| OPTIONS.into_iter().find(|&option| option == field));
        let options = options.collect::<Option<_>>()?;
        Some(Self { name: "", file, label, lines: Vec::new(), blocks, threads, options })
    }
}

/// Every labelled kernel.
pub fn cases() -> Vec<Case> {
    let mut cases = Vec::<Case>::new();
    for (file, text) in SOURCES {
        for (number, line) in (1..).zip(text.lines()) {
            if let Some(label) = line.strip_prefix("// Label: ") {
                let case = Case::labelled(file, label);
                cases.push(case.unwrap_or_else(|| panic!("{file}:{number}: bad label")));
            }
            let Some(case) = cases.last_mut() else { continue };
            let heads = ["pub fn ", "pub unsafe fn ", "KERNEL("];
            if let Some(rest) = heads.iter().find_map(|head| line.strip_prefix(head)) {
                case.name = rest.split(['(', ')']).next().unwrap_or(rest);
            }
            case.lines.extend(line.ends_with("// here").then_some(number));
        }
    }
    cases
}
