//! Shows the compiler's errors and warnings as rustc's own.
//!
//! A macro on stable Rust can point only at its own input. But cargo and editors take whatever rustc's
//! process prints in rustc's format, so these errors get the user's line.

use std::io::{self, Write};

use serde_json::json;
use warpsmith_job::Problem;

/// The `level` is `error` or `warning`.
pub(super) fn print(problems: &[Problem], level: &str, as_json: bool) {
    for problem in problems {
        let text = if as_json { to_json(problem, level) } else { problem.rendered.clone() };
        // The build goes on in the same way whether or not this can be shown.
        _ = io::stderr().write_all(format!("{text}\n").as_bytes());
    }
}

fn to_json(Problem { message, place, rendered }: &Problem, level: &str) -> String {
    let span = |(file, line, column): &(String, u32, u32)| {
        json!({
            "file_name": file, "byte_start": 0, "byte_end": 0, "line_start": line, "line_end": line,
            "column_start": column, "column_end": column + 1, "is_primary": true, "text": [], "label": null,
            "suggested_replacement": null, "suggestion_applicability": null, "expansion": null,
        })
    };
    let diagnostic = json!({
        "$message_type": "diagnostic", "message": message, "code": null, "level": level,
        "spans": Vec::from_iter(place.iter().map(span)), "children": [], "rendered": format!("{rendered}\n"),
    });
    diagnostic.to_string()
}
