//! Writes random Rust programs as differential cases.
//!
//! A program is safe and always ends. Its result does not depend on overflow checks, on a NaN's sign
//! or payload, or on which zero `min` and `max` return. A few programs can panic.
//!
//! Two other generators write whole kernels: [`index_programs`] and [`barrier_program`].

mod barriers;
mod chains;
mod counters;
mod dice;
mod expressions;
mod indices;
mod narrow;
mod places;
mod statements;
mod tables;
mod types;

use std::fmt::Write;

use fastrand::Rng;

pub(crate) use self::barriers::{BARRIER_PRELUDE, BarrierProgram, barrier_program};
pub(crate) use self::indices::index_programs;
use self::places::Variable;
use self::types::{Definition, Type};

/// The source of a module `programs`, with a case `seed_N` for each seed.
///
/// A program depends on its own seed alone, so one that fails among many can be studied by itself.
pub(crate) fn programs(seeds: impl IntoIterator<Item = u64>) -> String {
    let (mut items, mut cases) = (String::new(), String::new());
    for seed in seeds {
        let mut generator = Generator::new(seed);
        let (parameters, arguments) = generator.program();
        let _ = writeln!(items, "mod p{seed} {{\nuse super::*;\n{}}}", generator.items);
        let _ = writeln!(cases, "fn seed_{seed}({parameters}) {{ p{seed}::main({arguments}) }}");
    }
    format!(
        "#[allow(warnings, missing_docs, unconditional_panic, clippy::all)]
pub mod programs {{
use differential_case::{{Observe, Observed, Output, tables::*}};
{items}differential_case::cases! {{\n{cases}}}\n}}\n"
    )
}

/// How deep the blocks of `main` may nest. Only its outermost statements get this depth.
const TOP: u8 = 2;

/// A function that later ones may call.
#[derive(Clone)]
struct Function {
    name: String,
    /// Another function of the same type, to choose between through a pointer.
    twin: Option<String>,
    /// Its first argument is the depth that it may recurse to.
    recursive: bool,
    parameters: Vec<(Passing, Type)>,
    result: Type,
}

#[derive(Clone, Copy, PartialEq)]
enum Passing {
    Value,
    Shared,
    Mutable,
}

/// The state of one program.
struct Generator {
    rng: Rng,
    /// The source of the finished types and functions.
    items: String,
    /// A program uses few scalar types, so that operations follow each other with no cast between.
    scalars: Vec<Type>,
    definitions: Vec<Definition>,
    functions: Vec<Function>,
    scope: Vec<Variable>,
    /// The labels of the enclosing loops.
    loops: Vec<String>,
    /// The type to `return`, where that is allowed.
    result: Option<Type>,
    /// The statements are those of `main`, which has the argument `large`.
    in_main: bool,
    may_panic: bool,
    names: u32,
}

impl Generator {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        Self {
            scalars: (0..rng.u8(2..=5)).map(|_| Type::any_number(&mut rng)).collect(),
            may_panic: rng.u8(..8) == 0,
            rng,
            items: String::new(),
            definitions: Vec::new(),
            functions: Vec::new(),
            scope: Vec::new(),
            loops: Vec::new(),
            result: None,
            in_main: false,
            names: 0,
        }
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn one_in(&mut self, n: u8) -> bool {
        self.rng.u8(..n) == 0
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())].clone()
    }

    /// Writes every item, and returns the parameters of `main` and their names.
    fn program(&mut self) -> (String, String) {
        (0..self.rng.u8(..=2)).for_each(|_| self.define_type());
        (0..self.rng.u8(..=2)).for_each(|_| self.define_function());

        self.scope.clear();
        let mut parameters = Vec::new();
        for index in 0..self.rng.usize(3..=5) {
            let ty = self.scalars[index % self.scalars.len()].clone();
            parameters.push(format!("{}: {ty}", self.declare(ty.clone(), true)));
        }
        let arguments = self.variables().join(", ");
        self.result = None;
        self.in_main = true;
        let count = self.rng.u8(4..=7);
        let body: String = (0..count).map(|_| self.statement(TOP)).collect();
        // Scalars come last, since after a call the place of each word takes code to work out.
        let mut results = self.scope.clone();
        results.sort_by_key(|variable| variable.ty.is_scalar());
        let observe = |Variable { path, ty, .. }| match ty.is_scalar() {
            true => format!("o.scalar({path}); "),
            false => format!("{path}.observe(o); "),
        };
        let all: String = results.into_iter().map(observe).collect();
        let mutable = parameters.join(", mut ");
        let _ = writeln!(
            self.items,
            "pub fn main(mut {mutable}, large: &Large) -> impl Observe + use<> {{
{body}Observed(move |o: &mut Output<'_>| {{ {all}}})\n}}"
        );
        (parameters.join(", ") + ", large: &Large", arguments + ", large")
    }

    fn define_function(&mut self) {
        let passings = [Passing::Value, Passing::Value, Passing::Shared, Passing::Mutable];
        let mut parameters = vec![(Passing::Value, self.number_type())];
        parameters.extend((0..self.rng.u8(..=3)).map(|_| (self.pick(&passings), self.any_type(2))));
        let function = Function {
            name: self.name("f"),
            twin: self.one_in(5).then(|| self.name("f")),
            recursive: self.one_in(6),
            parameters,
            result: self.any_type(2),
        };
        for name in [&function.name].into_iter().chain(&function.twin) {
            self.function_body(name, &function);
        }
        self.functions.push(function);
    }

    fn function_body(&mut self, name: &str, function: &Function) {
        self.scope.clear();
        let mut parameters = Vec::from_iter(function.recursive.then(|| "depth: u8".to_owned()));
        for (passing, ty) in &function.parameters {
            parameters.push(match passing {
                Passing::Value => format!("mut {}: {ty}", self.declare(ty.clone(), true)),
                Passing::Shared => format!("{}: &{ty}", self.declare_reference(ty.clone(), false)),
                Passing::Mutable => {
                    format!("{}: &mut {ty}", self.declare_reference(ty.clone(), true))
                }
            });
        }
        self.result = Some(function.result.clone());
        let mut body: String = (0..self.rng.u8(1..=3)).map(|_| self.statement(1)).collect();
        if function.recursive {
            let value = self.expression(&function.result, 1);
            body += &format!("if depth == 0 {{ return {value}; }}\n");
            body += &self.call(function, "depth - 1");
        }
        let inline = self.pick(&["", "#[inline(never)] ", "#[inline(never)] "]);
        let value = self.expression(&function.result, 2);
        let (parameters, result) = (parameters.join(", "), &function.result);
        let _ = writeln!(
            self.items,
            "{inline}fn {name}({parameters}) -> {result} {{\n{body}{value}\n}}"
        );
    }
}

#[cfg(test)]
mod tests {
    use super::{barrier_program, index_programs, programs};

    #[test]
    fn a_program_depends_on_its_seed_alone() {
        let alone = programs([7]);
        let program =
            &alone[alone.find("mod p7").unwrap()..alone.find("differential_case::cases").unwrap()];
        assert!(programs(5..9).contains(program));
        assert!(!programs([8]).replace("p8", "p7").contains(program));
    }

    #[test]
    fn so_does_a_kernel() {
        let alone = index_programs([7]);
        let program = &alone[alone.find("mod p7").unwrap()..alone.find("pub fn seed_7").unwrap()];
        assert!(index_programs(5..9).contains(program));
        assert!(!index_programs([8]).replace("p8", "p7").contains(program));
        assert_eq!(barrier_program(7).source, barrier_program(7).source);
    }
}
