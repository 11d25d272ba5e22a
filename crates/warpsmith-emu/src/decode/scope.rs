//! Names inside a function, and the registers and frame space behind them.

use super::variables::size_and_align;
use super::{Decoded, Decoder, MAX_ROWS, MAX_TARGETS, at};
use crate::program::Signature;
use crate::properties::{LOCAL_BYTES, MAX_CLUSTER_BLOCKS, PARAM_BYTES};
use crate::registers::{Class, Slot};
use crate::{Param, Result};
use std::collections::HashMap;
use warpsmith_ptx::{Function, Space, Type, Variable};

/// What a name stands for.
#[derive(Clone, Copy)]
pub(crate) enum Symbol<'a> {
    /// A `.b128` register is two wide ones in a row.
    Register(Slot, Type),
    /// A `.global` or `.const` variable.
    Global {
        address: u64,
        size: usize,
    },
    /// A shared variable, by its number in the module.
    Shared(usize),
    /// A `.local` variable, or a `.param` of a call.
    Frame(Param),
    KernelParam(Param),
    Function {
        index: usize,
        kernel: bool,
    },
    Label(u32),
    Targets(&'a [&'a str]),
    Prototype,
    /// Declared, but defined in no module that the emulator has.
    Undefined,
}

#[derive(Default)]
pub(super) struct Scope<'a> {
    names: HashMap<&'a str, Symbol<'a>>,
    /// `%r<N>`. Its registers get rows only when they are first named.
    ranges: HashMap<&'a str, (u32, Type)>,
}

fn append(end: &mut usize, size: usize, align: usize, limit: usize) -> Decoded<Param> {
    let offset = end.next_multiple_of(align);
    *end = offset + size;
    if *end > limit {
        return Err(format!("parameters or local variables exceed the limit of {limit} bytes"));
    }
    Ok(Param { offset, size, align })
}

/// The shape that `.reqnctapercluster` gives.
pub(super) fn cluster(function: &Function) -> Decoded<Option<[u32; 3]>> {
    let found = function.directives.iter().find(|(name, _)| *name == "reqnctapercluster");
    let Some((_, values)) = found else { return Ok(None) };
    let blocks = values.iter().copied().fold(1, u32::saturating_mul);
    if !(1..=3).contains(&values.len()) || !(1..=MAX_CLUSTER_BLOCKS).contains(&blocks) {
        return Err(format!("a cluster has 1 to {MAX_CLUSTER_BLOCKS} blocks, on 1 to 3 axes"));
    }
    Ok(Some([0, 1, 2].map(|axis| values.get(axis).copied().unwrap_or(1))))
}

/// Lays out a function's parameters, then its results.
pub(super) fn signature(function: &Function) -> Decoded<Signature> {
    for (directive, _) in &function.directives {
        match *directive {
            // These steer register allocation, and never change a result.
            "noreturn" | "maxnreg" | "minnctapersm" | "maxnctapersm" => {}
            "explicitcluster" | "maxclusterrank" | "reqnctapercluster" => {}
            _ => return Err(format!("the directive `.{directive}` is not supported")),
        }
    }
    let (mut end, limit) = (0, if function.kernel { PARAM_BYTES } else { LOCAL_BYTES });
    let mut place = |variable: &Variable| {
        if function.kernel && (variable.space == Space::Reg || !function.results.is_empty()) {
            return Err("a kernel takes only `.param` parameters and returns nothing".into());
        }
        let (size, align) = size_and_align(variable)?;
        append(&mut end, size, align, limit)
    };
    Ok(Signature {
        params: function.params.iter().map(&mut place).collect::<Decoded<_>>()?,
        results: function.results.iter().map(&mut place).collect::<Decoded<_>>()?,
    })
}

impl<'a> Decoder<'a, '_> {
    pub(super) fn bind(&mut self, name: &'a str, symbol: Symbol<'a>) -> Decoded {
        match self.scopes.last_mut().and_then(|scope| scope.names.insert(name, symbol)) {
            None => Ok(()),
            Some(_) => Err(format!("`{name}` is defined twice")),
        }
    }

    pub(crate) fn lookup(&mut self, name: &'a str) -> Decoded<Symbol<'a>> {
        if let Some((depth, ty)) = self.unused_register(name) {
            let symbol = Symbol::Register(self.new_register(ty)?, ty);
            self.bind_at(depth, name, symbol);
            return Ok(symbol);
        }
        let Some(&symbol) = self.scopes.iter().rev().find_map(|scope| scope.names.get(name)) else {
            return self.linker.symbol(name);
        };
        // Each use of a list gets a copy of it.
        if let Symbol::Targets(labels) = symbol {
            self.linker.targets += labels.len();
            if self.linker.targets > MAX_TARGETS {
                return Err(format!("the module exceeds {MAX_TARGETS} branch targets"));
            }
        }
        Ok(symbol)
    }

    /// The depth of the scope and the type of `name`, if it is one of a range of registers and nothing has named it yet.
    pub(super) fn unused_register(&self, name: &str) -> Option<(usize, Type)> {
        let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let number = name[prefix.len()..].parse::<u32>().ok()?;
        let scopes = self
            .scopes
            .iter()
            .enumerate()
            .rev()
            .take_while(|(_, scope)| !scope.names.contains_key(name));
        let mut ranges =
            scopes.filter_map(|(depth, scope)| Some((depth, *scope.ranges.get(prefix)?)));
        ranges.find(|(_, (count, _))| number < *count).map(|(depth, (_, ty))| (depth, ty))
    }

    pub(super) fn bind_at(&mut self, depth: usize, name: &'a str, symbol: Symbol<'a>) {
        self.scopes[depth].names.insert(name, symbol);
    }

    pub(super) fn declare(&mut self, variable: &'a Variable<'a>) -> Result<()> {
        let symbol = match variable.space {
            Space::Reg => return self.declare_register(variable).map_err(at(variable.line)),
            Space::Local | Space::Param => size_and_align(variable).and_then(|(size, align)| {
                self.code.local_bytes += if variable.space == Space::Local { size } else { 0 };
                self.frame_space(size, align).map(Symbol::Frame)
            }),
            _ => {
                let symbol = self.linker.place(variable)?;
                self.linker.initialize(variable, symbol)?;
                Ok(symbol)
            }
        };
        symbol.and_then(|symbol| self.bind(variable.name, symbol)).map_err(at(variable.line))
    }

    pub(super) fn declare_register(&mut self, variable: &'a Variable<'a>) -> Decoded {
        let &Variable { name, ty, .. } = variable;
        if variable.vector > 1 || !variable.dimensions.is_empty() || variable.initializer.is_some()
        {
            return Err(format!("the register `{name}` must be a scalar with no initial value"));
        }
        if let (Some(count), Some(scope)) = (variable.range, self.scopes.last_mut()) {
            scope.ranges.insert(name, (count, ty));
            return Ok(());
        }
        let slot = self.new_register(ty)?;
        self.bind(name, Symbol::Register(slot, ty))
    }

    /// Takes local memory until the current scope ends.
    pub(crate) fn frame_space(&mut self, size: usize, align: usize) -> Decoded<Param> {
        let place = append(&mut self.frame_end, size, align, LOCAL_BYTES)?;
        self.code.frame_bytes = self.code.frame_bytes.max(self.frame_end);
        self.code.frame_align = self.code.frame_align.max(align);
        Ok(place)
    }

    fn new_register(&mut self, ty: Type) -> Decoded<Slot> {
        let slot = Slot { row: self.code.rows as u32, class: Class::of(ty), constant: false };
        self.code.rows += ty.bits().div_ceil(32) as usize;
        if slot.row >= MAX_ROWS {
            return Err(format!("the function uses more than {MAX_ROWS} 32-bit registers"));
        }
        Ok(slot)
    }

    /// A register that lasts for the current instruction.
    pub(crate) fn temporary(&mut self, class: Class) -> Decoded<Slot> {
        if self.temporaries_used == self.temporaries.len() {
            let slot = self.new_register(Type::B64)?;
            self.temporaries.push(slot);
        }
        self.temporaries_used += 1;
        Ok(Slot { class, ..self.temporaries[self.temporaries_used - 1] })
    }

    /// The carry flag, which does not survive a call.
    pub(crate) fn carry(&mut self) -> Decoded<Slot> {
        let slot = self.carry.map_or_else(|| self.new_register(Type::Pred), Ok)?;
        Ok(*self.carry.insert(slot))
    }
}
