//! The canary's checks. Each builds one crate, and looks at what comes out.

use warpsmith_manifest::{Count, Manifest, Message, Operand, Piece, Scalar, Style};
use warpsmith_ptx::Literal;

use super::probe::{FILE, Probe};
use super::{code, patterns};
use crate::Error;

/// Whether a check passed, or else what it saw.
pub(super) type Outcome = Result<(), String>;

/// One thing that a new toolchain could break.
pub(super) struct Check {
    pub(super) name: &'static str,
    pub(super) source: &'static str,
    /// Fails if the source could not be built at all.
    pub(super) run: fn(&dyn Probe, &str) -> Result<Outcome, Error>,
}

pub(super) const CHECKS: [Check; 5] = [
    Check { name: "mir-passes", source: include_str!("kernels/copies.rs"), run: mir_passes },
    Check { name: "panic", source: include_str!("kernels/panic.rs"), run: panic },
    Check { name: "divergent-barrier", source: include_str!("kernels/barrier.rs"), run: barrier },
    Check { name: "allocation", source: include_str!("kernels/heap.rs"), run: allocation },
    Check { name: "workarounds", source: patterns::KERNELS, run: workarounds },
];

/// What kernels in the host's own crate need as well.
pub(super) const HOST_CHECK: Check =
    Check { name: "captures", source: include_str!("kernels/closure.rs"), run: captures };

/// A closure's references become parameters, and one that leads to a pointer is refused.
fn captures(probe: &dyn Probe, source: &str) -> Result<Outcome, Error> {
    let ptx = probe.ptx(&source.replace("CAPTURED", "[u16; 3]"))?.text;
    let kernels = Manifest::from_ptx(&ptx).ok().flatten().unwrap_or_default().kernels;
    let params =
        kernels.iter().flat_map(|kernel| &kernel.params).filter(|it| it.captured.is_some());
    let found = Vec::from_iter(params.map(|it| (it.name.as_str(), it.element.size)));
    if found != [("first", 8), ("second", 6)] {
        return Ok(Err(format!("a closure's references were read as {found:?}")));
    }
    match probe.ptx(&source.replace("CAPTURED", "(u8, Option<*const u8>)")) {
        Ok(_) => Ok(Err("a closure that captures a pointer was accepted".to_owned())),
        Err(Error::Kernel(why)) if why.contains("captures `second`") => Ok(Ok(())),
        Err(other) => Err(other),
    }
}

/// No MIR pass copies a barrier, and rustc knows the passes that the builder turns off.
fn mir_passes(probe: &dyn Probe, source: &str) -> Result<Outcome, Error> {
    // Only Rust CUDA's crates turn this pass off. Turning it on tests its name and hides nothing.
    let ir = probe.llvm_ir(source, "-Zmir-enable-passes=+GVN")?;
    if ir.warnings.contains("MIR pass") {
        return Ok(Err(ir.warnings));
    }
    let mut barriers = source.lines().filter_map(|line| line.trim().strip_prefix("safe fn "));
    Ok(barriers.try_for_each(|barrier| {
        let name = barrier.trim_end_matches("();");
        match ir.text.matches(&format!("call void @{name}(")).count() {
            1 => Ok(()),
            calls => Err(format!("rustc made {calls} calls of the one call of `{name}`")),
        }
    }))
}

/// A panic's message reaches the manifest, and its line and column reach the code that records it.
fn panic(probe: &dyn Probe, source: &str) -> Result<Outcome, Error> {
    let ptx = probe.ptx(source)?.text;
    let hexadecimal = Operand {
        scalar: Scalar::U32,
        style: Style::LowerHex,
        alternate: true,
        align: Some(('*', '>')),
        width: Some(Count::Fixed(9)),
        ..Operand::default()
    };
    let float = Operand {
        slot: 1,
        scalar: Scalar::F64,
        precision: Some(Count::Fixed(2)),
        ..<_>::default()
    };
    let text = |text: &str| Piece::Text(text.to_owned());
    let expected = [text("bits "), Piece::Operand(hexadecimal), text(", "), Piece::Operand(float)];
    let messages = Manifest::from_ptx(&ptx).ok().flatten().unwrap_or_default().messages;
    if !messages.contains(&Message(expected.to_vec())) {
        return Ok(Err(format!("the message was read as {messages:?}")));
    }
    // The optimiser folds the compiler's read of `core`'s `Location` into one 64-bit constant.
    let (line, column) = place(source, "panic!");
    let constant = warpsmith_ptx::Operand::Literal(Literal::Int(column << 32 | line));
    let has_place =
        code::holds(&ptx, "", |code| code.iter().any(|it| it.operands.contains(&constant)));
    Ok(require(has_place, &format!("the panic does not record its place, {FILE}:{line}:{column}")))
}

/// A barrier that only some threads reach is refused, at its line.
fn barrier(probe: &dyn Probe, source: &str) -> Result<Outcome, Error> {
    let at = format!("{FILE}:{}:", place(source, "block::sync").0);
    match probe.ptx(source) {
        Ok(_) => Ok(Err("a barrier that only some threads reach was accepted".to_owned())),
        Err(Error::Kernel(why)) if why.contains("barrier") && why.contains(&at) => Ok(Ok(())),
        Err(other) => Err(other),
    }
}

/// `alloc` reaches the driver's heap.
fn allocation(probe: &dyn Probe, source: &str) -> Result<Outcome, Error> {
    let ptx = probe.ptx(source)?.text;
    Ok(["malloc", "free"].into_iter().try_for_each(|name| {
        let callee = warpsmith_ptx::Operand::Name(name);
        let calls =
            code::holds(&ptx, "", |code| code.iter().any(|it| it.operands.contains(&callee)));
        require(calls, &format!("a `Vec` does not call `{name}`"))
    }))
}

/// LLVM takes the compiler's options, and no form that it or `ptxas` gets wrong is in the PTX.
fn workarounds(probe: &dyn Probe, source: &str) -> Result<Outcome, Error> {
    let ptx = probe.ptx(source)?;
    // One fault is avoided with a debug counter, and LLVM only warns if it has no such counter.
    if !ptx.warnings.is_empty() {
        return Ok(Err(format!("LLVM warns: {}", ptx.warnings)));
    }
    Ok(patterns::faults(&ptx.text).and_then(|faults| {
        let say = |(pass, function)| format!("`{pass}` leaves a faulty form in `{function}`");
        let faults: Vec<_> = faults.into_iter().map(say).collect();
        if faults.is_empty() { Ok(()) } else { Err(faults.join(", ")) }
    }))
}

/// The line and column, from 1, at which `words` first appear in `source`.
fn place(source: &str, words: &str) -> (i64, i64) {
    let mut lines = source.lines().zip(1..);
    let found = lines.find_map(|(text, line)| Some((line, text.find(words)? as i64 + 1)));
    found.unwrap_or_default()
}

fn require(holds: Result<bool, String>, otherwise: &str) -> Outcome {
    if holds? { Ok(()) } else { Err(otherwise.to_owned()) }
}
