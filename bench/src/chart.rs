//! The ratios as a bar chart, in SVG.

use std::fmt;

const LEFT: f64 = 150.0;
const PLOT: f64 = 520.0;
const TOP: f64 = 60.0;
const ROW: f64 = 22.0;

/// A bar for each `(label, ratio)`, from 0, with a line at 1.
pub(crate) fn bars(title: &str, rows: &[(&str, f64)]) -> impl fmt::Display {
    let most = rows.iter().fold(1.2, |most, &(_, ratio)| ratio.max(most));
    let (width, bottom) = (LEFT + PLOT + 60.0, TOP + ROW * rows.len() as f64);
    let title = title.replace('&', "&amp;").replace('<', "&lt;");
    fmt::from_fn(move |f| {
        let (height, one) = (bottom + 12.0, LEFT + PLOT / most);
        writeln!(
            f,
            r##"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif" font-size="13">
<rect width="100%" height="100%" fill="#fff"/>
<text x="12" y="24" font-size="15" font-weight="bold">{title}</text>
<text x="{one:.1}" y="50" text-anchor="middle">nvcc</text>"##
        )?;
        for (row, (label, ratio)) in rows.iter().enumerate() {
            let (y, length) = (TOP + ROW * row as f64, PLOT * ratio / most);
            let (text_y, label_x, value_x) = (y + 13.0, LEFT - 8.0, LEFT + PLOT + 12.0);
            let colour = if *ratio < 1.005 { "#3b7dbf" } else { "#d9822b" };
            writeln!(
                f,
                r#"<text x="{label_x}" y="{text_y}" text-anchor="end">{label}</text>
<rect x="{LEFT}" y="{y}" width="{length:.1}" height="17" fill="{colour}"/>
<text x="{value_x}" y="{text_y}">{ratio:.2}</text>"#
            )?;
        }
        writeln!(f, r##"<path d="M{one:.1} 55V{bottom}" stroke="#222"/>"##)?;
        writeln!(f, "</svg>")
    })
}
