//! The error for a kernel that is called as a function.
//!
//! A kernel's name stands for a function that describes it, so rustc complains of that function's argument,
//! which the user has never seen.

use warpsmith_abi::symbol;
use warpsmith_job::Problem;

const MESSAGE: &str = "a kernel cannot be called; move its body to a function";
const HELP: &str =
    "both kernels can call that function. On the host, launch a kernel with `get(name)`";

/// What to show in place of one `rendered` error of rustc's, if that is about such a call.
pub(crate) fn explain(rendered: &str) -> Option<Problem> {
    let is_about_types = ["error[E0061]", "error[E0308]"].iter().any(|it| rendered.starts_with(it));
    // A call whose result is used gets a second error, for the type of that.
    let is_about_kernel = rendered.contains(symbol!(query))
        || (rendered.contains("found `Entry<") && rendered.contains("::abi::Entry<"));
    if !is_about_types || !is_about_kernel {
        return None;
    }
    let mut lines = rendered.lines().skip(1);
    let arrow = lines.next()?;
    let (margin, place) = arrow.split_once("--> ")?;
    let [column, line, file] = place.rsplitn(3, ':').collect::<Vec<_>>()[..] else { return None };
    let source = lines.find(|it| it.trim_start().starts_with(&format!("{line} |")))?;
    Some(Problem {
        message: MESSAGE.to_owned(),
        place: Some((file.to_owned(), line.parse().ok()?, column.parse().ok()?)),
        rendered: format!(
            "error: {MESSAGE}\n{arrow}\n{margin} |\n{source}\n{margin} |\n{margin} = help: {HELP}\n"
        ),
    })
}
