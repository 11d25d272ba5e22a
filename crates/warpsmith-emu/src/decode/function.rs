//! Decodes one function, statement by statement.

use super::dataflow::Dataflow;
use super::scope::Scope;
use super::uses::Uses;
use super::{Decoded, Linker, Symbol, at, order};
use crate::chain::Link;
use crate::check::is_users;
use crate::exec::{Fallible, Step};
use crate::program::{Action, Code, Guard, Location, Op, Signature, Site};
use crate::registers::{Mask, Slot};
use crate::{Param, Result, isa};
use warpsmith_ptx::{Function, Instruction, Operand, Position, Space, Statement, Type};

/// The state of decoding one function, and the current instruction in it.
pub(crate) struct Decoder<'a, 'l> {
    pub(super) linker: &'l mut Linker<'a>,
    pub(super) code: Code,
    pub(crate) uses: Uses,
    pub(super) scopes: Vec<Scope<'a>>,
    pub(super) frame_end: usize,
    pub(super) temporaries: Vec<Slot>,
    pub(super) temporaries_used: usize,
    pub(super) carry: Option<Slot>,
    /// The index in `code.ops` of each label.
    labels: Vec<usize>,
    site: Site,
    pub(super) guard: Option<Guard>,
    /// It is empty unless a check needs it.
    pub(crate) dataflow: Dataflow<'a>,
    /// How many instructions write each register of a kernel whose [arguments](super::arguments) become constants.
    pub(super) writers: foldhash::HashMap<&'a str, u32>,
    pub(crate) instruction: Option<&'a Instruction<'a>>,
    pub(crate) opcode: &'a str,
    /// The modifiers that nothing has taken yet.
    pub(super) modifiers: Vec<&'a str>,
    pub(crate) operands: &'a [Operand<'a>],
}

impl<'a, 'l> Decoder<'a, 'l> {
    /// The label of the function's one `Return`.
    pub(crate) const EPILOGUE: u32 = 0;

    pub(super) fn function(
        linker: &'l mut Linker<'a>,
        function: &'a Function<'a>,
        index: usize,
    ) -> Result<(Code, Uses)> {
        let signature = linker.signatures[index].clone();
        let first_site = linker.program.site_count();
        let checks = linker.variables.device.0.checks;
        let analysed = function.body.as_deref().filter(|_| checks.races || checks.nan);
        let dataflow = analysed.map(Dataflow::new).unwrap_or_default();
        // The profile counts each instruction, and the check for NaNs takes a constant to be meant.
        let folded =
            function.body.as_deref().filter(|_| function.kernel && !checks.profile && !checks.nan);
        let mut decoder = Self {
            linker,
            code: Code { signature, first_site, frame_align: 16, ..Code::default() },
            uses: Uses::default(),
            scopes: vec![Scope::default()],
            frame_end: 0,
            temporaries: Vec::new(),
            temporaries_used: 0,
            carry: None,
            labels: vec![0],
            site: Site { ptx_line: function.line, ..Site::default() },
            guard: None,
            dataflow,
            writers: folded.map(super::arguments::count_writers).unwrap_or_default(),
            instruction: None,
            opcode: "",
            modifiers: Vec::new(),
            operands: &[],
        };
        let results = decoder.prologue(function).map_err(at(function.line))?;
        match &function.body {
            Some(body) => decoder.block(body)?,
            None => {
                decoder.code.builtin = true;
                isa::define_builtin(&mut decoder, function.name, index)
                    .map_err(at(function.line))?;
            }
        }
        decoder.labels[Self::EPILOGUE as usize] = decoder.code.ops.len();
        for (slot, place) in results {
            decoder.store_param(slot, place).map_err(at(function.line))?;
        }
        decoder.emit(if function.kernel { Action::Exit } else { Action::Return });
        order::arrange(&mut decoder.code, &decoder.labels);
        decoder.code.links = decoder.code.ops.iter().map(Link::of).collect();
        // A function that never returns, such as a panic's, has nothing left to synchronise.
        if !function.kernel && function.directives.iter().any(|(name, _)| *name == "noreturn") {
            decoder.uses.forget_synchronization();
        }
        Ok((decoder.code, decoder.uses))
    }

    /// Names the parameters and results. Returns the results that are declared as registers.
    fn prologue(&mut self, function: &'a Function<'a>) -> Decoded<Vec<(Slot, Param)>> {
        let Signature { params, results } = self.code.signature.clone();
        let mut in_registers = Vec::new();
        let variables = function.params.iter().chain(&function.results);
        for (index, (variable, &place)) in variables.zip(params.iter().chain(&results)).enumerate()
        {
            if function.kernel {
                self.bind(variable.name, Symbol::KernelParam(place))?;
                continue;
            }
            // Taken in the signature's order, so it lands where the signature says.
            let place = self.frame_space(place.size, place.align)?;
            if variable.space == Space::Param {
                self.bind(variable.name, Symbol::Frame(place))?;
                continue;
            }
            self.declare_register(variable)?;
            let (slot, _) = self.register(variable.name)?;
            if index < params.len() {
                self.load_param(slot, place)?;
            } else {
                in_registers.push((slot, place));
            }
        }
        Ok(in_registers)
    }

    fn block(&mut self, body: &'a [Statement<'a>]) -> Result<()> {
        self.scopes.push(Scope::default());
        let frame_end = self.frame_end;
        // A label is in scope before it appears.
        let mut next_label = self.labels.len();
        for statement in body {
            if let Statement::Label(name, line) = *statement {
                self.bind(name, Symbol::Label(self.labels.len() as u32)).map_err(at(line))?;
                self.labels.push(0);
            }
        }
        for statement in body {
            let invalid = at(self.site.ptx_line);
            match statement {
                Statement::Instruction(instruction) => {
                    self.instruction(instruction).map_err(at(instruction.line))?;
                }
                Statement::Variable(variable) => self.declare_fenced(variable)?,
                Statement::Label(..) => {
                    self.labels[next_label] = self.code.ops.len();
                    next_label += 1;
                }
                Statement::Block(inner) => self.block(inner)?,
                Statement::Prototype(prototype) => {
                    self.bind(prototype.name, Symbol::Prototype).map_err(at(prototype.line))?;
                }
                Statement::Targets(name, targets) => {
                    self.bind(name, Symbol::Targets(targets)).map_err(invalid)?;
                }
                &Statement::Loc(position, inlined_at) => self.locate(position, inlined_at),
                _ => return Err(invalid("the statement after this is not supported".into())),
            }
        }
        self.frame_end = frame_end;
        self.scopes.pop();
        Ok(())
    }

    fn locate(&mut self, position: Position, inlined_at: Option<Position>) {
        let Linker { program, locations: latest, .. } = &mut *self.linker;
        let mut push = |position: Position, inlined_at: Option<u32>| {
            let file = program.files.get(&position.file).filter(|_| position.line != 0);
            let own = inlined_at.is_some_and(|call| program.locations[call as usize].own)
                || file.is_some_and(|file| is_users(file));
            program.locations.push(Location { position, inlined_at, own });
            program.locations.len() as u32 - 1
        };
        let caller = inlined_at.map(|call| *latest.entry(call).or_insert_with(|| push(call, None)));
        let index = push(position, caller);
        latest.insert(position, index);
        self.site.location = Some(index);
        if program.locations[index as usize].own {
            self.site.last_own_location = Some(index);
        }
    }

    fn instruction(&mut self, instruction: &'a Instruction<'a>) -> Decoded {
        self.site.ptx_line = instruction.line;
        if self.fold_argument(instruction)? {
            return Ok(());
        }
        (self.instruction, self.temporaries_used) = (Some(instruction), 0);
        (self.opcode, self.operands) = (instruction.opcode, &instruction.operands);
        self.modifiers.clone_from(&instruction.modifiers);
        self.site.flow = self.flow(instruction);
        let decoded = self.guarded(instruction.guard.as_ref());
        (self.guard, self.site.flow) = (None, None);
        decoded.map_err(|problem| {
            let words = [&[instruction.opcode], &instruction.modifiers[..]].concat();
            format!("`{}`: {problem}", words.join("."))
        })
    }

    fn guarded(&mut self, guard: Option<&'a Operand<'a>>) -> Decoded {
        if let Some(operand @ (Operand::Name(name) | Operand::Not(name))) = guard {
            let invert = if matches!(operand, Operand::Not(_)) { !0 } else { 0 };
            self.guard = Some(Guard { slot: self.register_of(name, Type::Pred)?, invert });
        }
        isa::decode_checked(self)?;
        match self.modifiers.first() {
            Some(unused) => Err(format!("the modifier `.{unused}` is not supported here")),
            None => Ok(()),
        }
    }

    /// Adds an operation, under the current instruction's guard.
    pub(crate) fn emit(&mut self, action: Action) {
        self.code.ops.push(Op { guard: self.guard, action });
        self.code.sites.push(self.site);
        self.site.flow = None;
    }

    pub(crate) fn emit_step(
        &mut self,
        step: impl Fn(&mut Step, Mask) -> Fallible + Send + Sync + 'static,
    ) {
        self.emit(Action::Step(Box::new(step)));
    }

    /// As [`emit_step`](Self::emit_step), compiled for AVX2 and FMA where the host has them. Mark `step` `#[inline(always)]`.
    pub(crate) fn emit_vectorized(
        &mut self,
        step: impl Fn(&mut Step, Mask) -> Fallible + Send + Sync + 'static,
    ) {
        #[cfg(target_arch = "x86_64")]
        if crate::registers::has_avx2() {
            #[target_feature(enable = "avx2,fma")]
            fn with_avx2(
                f: impl Fn(&mut Step, Mask) -> Fallible + Send + Sync + 'static,
            ) -> crate::program::StepFn {
                // A closure is compiled with the features of the function that makes it.
                Box::new(move |step, mask| f(step, mask))
            }
            // SAFETY: both features were just detected.
            return self.emit(Action::Step(unsafe { with_avx2(step) }));
        }
        self.emit_step(step);
    }

    pub(crate) fn signature_of(&self, function: usize) -> &Signature {
        &self.linker.signatures[function]
    }
}
