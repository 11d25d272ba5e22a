//! Compares the table with `ptxas` 13.0, for each form in `forms.txt`, each version and each target.

use std::collections::BTreeSet;
use std::process::Command;

use warpsmith_ptx::{Module, Target, Version, parse};

const VERSIONS: &str = "2.3 3.0 3.1 3.2 4.0 4.1 4.2 4.3 5.0 6.0 6.1 6.2 6.3 6.4 6.5 7.0 7.1 7.2 \
                        7.3 7.4 7.5 7.6 7.7 7.8 8.0 8.1 8.2 8.3 8.4 8.5 8.6 8.7 8.8 9.0";
const TARGETS: &str = "sm_20 sm_30 sm_32 sm_35 sm_37 sm_50 sm_52 sm_53 sm_60 sm_61 sm_62 sm_70 \
                       sm_72 sm_75 sm_80 sm_86 sm_87 sm_88 sm_89 sm_90 sm_90a sm_100 sm_120";

/// The start of a kernel. Its `add` is wrong, so that `ptxas` stops before it generates code.
const KERNEL: &str = ".entry k(.param .b32 argument) { .reg .pred p; .reg .b8 c; .reg .b16 h; \
                      .reg .b32 r; .reg .b64 d; add.u32 r, d, d;";

/// The forms that one line of `forms.txt` stands for.
fn expand(line: &str) -> Vec<String> {
    if let Some((before, rest)) = line.split_once('<') {
        let (choices, after) = rest.split_once('>').unwrap();
        choices.split(',').flat_map(|it| expand(&format!("{before}{it}{after}"))).collect()
    } else if line.contains(" X") {
        [" h", " r", " d"].iter().flat_map(|it| expand(&line.replace(" X", it))).collect()
    } else if let Some((before, after)) = line.split_once('*') {
        let ((before, register), (count, after)) =
            (before.split_at(before.len() - 1), after.split_at(1));
        let vector = vec![register; count.parse().unwrap()].join(", ");
        expand(&format!("{before}{{{vector}}}{after}"))
    } else {
        vec![line.to_owned()]
    }
}

fn header(version: &str, target: &str) -> String {
    format!(".version {version} .target {target} .address_size 64 .file 1 \"a\"")
}

/// The lines of a module, from 1, that `ptxas` refuses. It may give up at one, which comes second.
fn errors(ptx: &str, target: &str) -> (BTreeSet<usize>, Option<usize>) {
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("m.ptx"), ptx).unwrap();
    let gpu = if Target::from_name(target).unwrap().sm < 90 { "sm_90" } else { target };
    let mut ptxas = Command::new("ptxas");
    let output = ptxas.current_dir(&dir).args(["--gpu-name", gpu, "m.ptx"]).output().unwrap();
    let log = String::from_utf8_lossy(&output.stderr);
    let lines = |level| {
        let messages = log.lines().filter_map(|it| it.split_once(", line ")?.1.split_once("; "));
        messages.filter(move |it| it.1.starts_with(level)).map(|it| it.0.parse::<usize>().unwrap())
    };
    (lines("error").chain(lines("fatal")).collect(), lines("fatal").next())
}

/// Whether `ptxas` accepts each form.
fn accepted(forms: &[String], version: &str, target: &str) -> Vec<bool> {
    // The forms that are outside any function come last.
    let (mut ptx, mut end) = (format!("{}\n{KERNEL}", header(version, target)), "}");
    for (index, form) in forms.iter().enumerate() {
        if form.starts_with('!') {
            ptx += std::mem::take(&mut end);
        }
        ptx += &format!("\n{}", form.trim_start_matches('!').replace("NAME", &format!("n{index}")));
    }
    let (refused, fatal) = errors(&format!("{ptx}{end}\n"), target);
    let judged = fatal.map_or(forms.len(), |line| line - 2);
    let mut verdicts: Vec<_> = (0..judged).map(|index| !refused.contains(&(index + 3))).collect();
    if judged < forms.len() {
        verdicts.extend(accepted(&forms[judged..], version, target));
    }
    verdicts
}

/// The forms that some target has.
fn valid_forms() -> Vec<String> {
    let lines = include_str!("forms.txt").lines();
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with("//"));
    let (sources, forms): (Vec<_>, Vec<_>) =
        lines.flat_map(|line| expand(line).into_iter().map(move |form| (line, form))).unzip();
    let verdicts = ["sm_90a", "sm_100a", "sm_120a"].map(|target| accepted(&forms, "9.0", target));
    let valid = || (0..forms.len()).filter(|&index| verdicts.iter().any(|it| it[index]));
    let used: BTreeSet<_> = valid().map(|index| sources[index]).collect();
    assert_eq!(sources.iter().find(|line| !used.contains(*line)), None, "no form is valid");
    valid().map(|index| forms[index].clone()).collect()
}

fn with_header<T>(version: &str, target: &str, work: impl FnOnce(&Module) -> T) -> T {
    work(&parse(&header(version, target)).unwrap())
}

#[test]
#[ignore = "needs ptxas"]
fn each_target_needs_the_version_that_ptxas_asks() {
    for target in TARGETS.split(' ').chain(["sm_100a", "sm_103", "sm_120a", "sm_121a"]) {
        let first = Target::from_name(target).unwrap().first_version().unwrap();
        let (earlier, later): (Vec<_>, Vec<_>) =
            VERSIONS.split(' ').partition(|it| Version::from_name(it).unwrap() < first);
        for version in earlier.last().into_iter().chain(later.first()) {
            let ours = with_header(version, target, |it| it.check_requirements("").is_ok());
            let (refused, _) =
                errors(&format!("{}\n{KERNEL}}}\n", header(version, target)), target);
            assert_eq!(ours, !refused.contains(&1), "{version} {target}");
        }
    }
}

#[test]
#[ignore = "needs ptxas"]
fn each_form_is_refused_exactly_where_ptxas_refuses_it() {
    let (forms, mut wrong) = (valid_forms(), std::collections::BTreeMap::new());
    assert!(forms.len() > 2000, "{}", forms.len());
    for target in TARGETS.split(' ') {
        let first = Target::from_name(target).unwrap().first_version().unwrap();
        let versions = VERSIONS.split(' ').filter(|it| Version::from_name(it).unwrap() >= first);
        // Every version is tried with a few targets, and the first and last with each of the others.
        let is_full = ["sm_20", "sm_60", "sm_75", "sm_80", "sm_89", "sm_90a", "sm_100"];
        for (index, version) in versions.enumerate() {
            if index > 0 && version != "9.0" && !is_full.contains(&target) {
                continue;
            }
            for (form, theirs) in forms.iter().zip(accepted(&forms, version, target)) {
                let text = format!(".reg .pred p; {form}");
                let ours = with_header(version, target, |it| it.check_requirements(&text));
                if ours.is_ok() != theirs {
                    wrong.entry(form).or_insert_with(|| format!("{version} {target}: {ours:?}"));
                }
            }
        }
    }
    assert!(wrong.is_empty(), "{} forms differ: {wrong:#?}", wrong.len());
}
