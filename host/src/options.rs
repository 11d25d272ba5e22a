//! Parsers for the values of options.

use std::fmt::Debug;
use std::ops::RangeInclusive;
use std::str::FromStr;

/// Accepts the numbers in `range`, which leaves out NaN.
pub(crate) fn within<T: FromStr + PartialOrd + Debug + Clone>(
    range: RangeInclusive<T>,
) -> impl Fn(&str) -> Result<T, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("give a number from {:?} to {:?}", range.start(), range.end()))
    }
}
