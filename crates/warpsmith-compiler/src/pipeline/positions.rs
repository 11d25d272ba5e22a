//! Stand-ins for a unit's positions in the source, so that moving its lines does not change its text.
//!
//! Every unit that becomes PTX is compiled with stand-ins, and the true positions are put back when the
//! units are joined, or when an error is shown. There are two kinds.
//!
//! - A line in the line tables becomes a large number. LLVM only asks whether two lines are equal.
//! - The line and column of a `panic::Location` become the address of a variable, whose name the
//!   joined PTX has the number in place of. A kernel can read a `Location` and compute with it, so
//!   here a number would not do: LLVM would fold it into the results. An address it can only pass on.

/// The stand-in for a unit's first line. No true line, as in a `.loc` of the user's assembly, is as large.
const FIRST_LINE: u32 = 1 << 30;
/// How far apart the stand-ins for lines are. LLVM may count on from one through the lines of assembly.
const LINE_STEP: u32 = 1 << 10;

/// With an index after it, names the variable that stands in for a line and column.
pub(super) const PLACE: &str = "__warpsmith_place_";

/// What the stand-ins of one unit stand for.
#[derive(Clone, Default)]
pub(super) struct Positions {
    lines: Vec<u32>,
    /// Each has a line in its low half, and a column in its high half.
    places: Vec<u64>,
}

impl Positions {
    /// Makes a new stand-in for a `line`. There are three million, and no unit has as many lines.
    pub(super) fn add_line(&mut self, line: u32) -> String {
        self.lines.push(line);
        (u64::from(FIRST_LINE) + u64::from(LINE_STEP) * (self.lines.len() as u64 - 1)).to_string()
    }

    /// Makes a new stand-in for a `Location`'s line and column, as an `i64` in LLVM's text.
    pub(super) fn add_place(&mut self, place: u64) -> String {
        self.places.push(place);
        format!("ptrtoint (ptr addrspace(1) @{PLACE}{} to i64)", self.places.len() - 1)
    }

    /// LLVM's text for the variables of [`Self::add_place`]. It lets LLVM assume that an address is not
    /// zero, as no line is, and nothing else: not its alignment, nor that it differs from another.
    pub(super) fn variables(&self) -> String {
        let define = |index| {
            format!("@{PLACE}{index} = linkonce unnamed_addr addrspace(1) constant i8 0, align 1\n")
        };
        (0..self.places.len()).map(define).collect()
    }

    /// The true line for a `number` in the unit's line tables.
    pub(super) fn line(&self, number: u32) -> u32 {
        let restore = |distance: u32| {
            Some(self.lines.get((distance / LINE_STEP) as usize)? + distance % LINE_STEP)
        };
        number.checked_sub(FIRST_LINE).and_then(restore).unwrap_or(number)
    }

    /// A message of LLVM's, with the true line in each `file:line:column`.
    pub(super) fn restore(&self, message: &str) -> String {
        let restore = |part: &str| match part.parse() {
            Ok(number @ FIRST_LINE..) => self.line(number).to_string(),
            _ => part.to_owned(),
        };
        Vec::from_iter(message.split(':').map(restore)).join(":")
    }

    pub(super) fn place(&self, index: usize) -> Option<u64> {
        self.places.get(index).copied()
    }
}

#[test]
fn a_message_of_llvms_gets_its_true_line() {
    let mut positions = Positions::default();
    let stand_in = [3, 41].map(|line| positions.add_line(line));
    let message = format!("src/lib.rs:{}:5: unsupported", stand_in[1]);
    assert_eq!(positions.restore(&message), "src/lib.rs:41:5: unsupported");
}
