//! Statements: assignments, control flow, borrows and calls. Every loop has a small bound.

use super::places::Place;
use super::types::{Type, variant};
use super::{Function, Generator, Passing, TOP};

impl Generator {
    /// A statement with blocks at most `depth` deep.
    pub(crate) fn statement(&mut self, depth: u8) -> String {
        let chosen = match self.rng.u8(..if depth == 0 { 9 } else { 20 }) {
            _ if self.one_in(if depth == TOP { 4 } else { 10 }) => Some(match self.rng.u8(..5) {
                0 | 1 => self.chain(depth),
                2 if depth > 0 => self.counter_loop(depth),
                _ => self.table_accesses(depth, &[]),
            }),
            0 => Some(self.binding()),
            1 | 9 | 10 if !self.functions.is_empty() => {
                let function = self.pick(&self.functions.clone());
                let depth = format!("{} as u8 % 4", self.expression(&Type::U32, 0));
                Some(self.call(&function, &depth))
            }
            2 => self.jump(),
            3 => self.array_operation(),
            4..=8 => None,
            11 => {
                let condition = self.condition(2);
                Some(format!("if {condition} {} else {}", self.block(depth), self.block(depth)))
            }
            12 | 13 => Some(self.bounded_loop(depth)),
            14 | 15 => self.match_enum(depth).or_else(|| Some(self.match_integer(depth))),
            16 => self.borrow(depth),
            17 => Some(self.closure()),
            _ => Some(self.binding()),
        };
        chosen.or_else(|| self.assignment()).unwrap_or_else(|| self.binding())
    }

    pub(crate) fn block(&mut self, depth: u8) -> String {
        let outer = self.scope.len();
        let mut body: String = (0..self.rng.u8(..2)).map(|_| self.statement(depth - 1)).collect();
        // Ending with an assignment keeps the block's own variables from being dead.
        body += &self.assignment().unwrap_or_default();
        self.scope.truncate(outer);
        format!("{{\n{body}}}\n")
    }

    fn binding(&mut self) -> String {
        let ty = self.any_type(2);
        let value = self.expression(&ty, 2);
        format!("let mut {}: {ty} = {value};\n", self.declare(ty.clone(), true))
    }

    /// Makes the program's result depend on `value`, which is a number of type `ty`.
    pub(crate) fn keep(&mut self, value: &str, ty: &Type, depth: u8) -> String {
        let is_integer = |ty: &Type| matches!(ty, Type::Integer { .. });
        let outer = self.place(|_, place| place.mutable && is_integer(&place.ty));
        match outer.filter(|_| depth < TOP) {
            Some(place) => format!("{} ^= {value} as {};\n", self.spell(&place), place.ty),
            None => format!("let mut {}: {ty} = {value};\n", self.declare(ty.clone(), true)),
        }
    }

    fn assignment(&mut self) -> Option<String> {
        let place = self.place(|_, place| place.mutable)?;
        // Mixing in the old value keeps the earlier statements alive.
        let operator = match place.ty {
            Type::Bool | Type::Integer { .. } if !self.one_in(3) => "^=",
            Type::Float { .. } => self.pick(&["=", "+=", "*="]),
            _ => "=",
        };
        let depth = self.rng.u8(1..=3);
        Some(format!("{} {operator} {};\n", self.spell(&place), self.expression(&place.ty, depth)))
    }

    fn jump(&mut self) -> Option<String> {
        let jump = match self.rng.choice(self.loops.clone()) {
            Some(label) => format!("{} {label}", self.pick(&["break", "continue"])),
            None => format!("return {}", self.expression(&self.result.clone()?, 1)),
        };
        Some(format!("if {} {{ {jump}; }}\n", self.condition(1)))
    }

    fn bounded_loop(&mut self, depth: u8) -> String {
        let (label, bound) = (self.name("'l"), self.rng.u8(2..=7));
        let count = match self.one_in(3) {
            true => format!("{bound}_u32"),
            false => format!("{} % {bound}", self.expression(&Type::U32, 0)),
        };
        let condition = self.condition(1);
        let counter = self.declare(Type::U32, false);
        self.loops.push(label.clone());
        let body = self.block(depth);
        self.loops.pop();
        self.scope.pop();
        match self.rng.u8(..3) {
            0 => format!("{label}: for {counter} in 0..{count} {body}"),
            1 => format!("{label}: for {counter} in (0..={count}).rev() {body}"),
            _ => format!(
                "let mut {counter} = 0_u32;
{label}: while {counter} < {bound} && {condition} {{ {counter} += 1; {body}}}\n"
            ),
        }
    }

    fn match_enum(&mut self, depth: u8) -> Option<String> {
        let place = self.place(|this, place| this.variants(&place.ty).is_some())?;
        let (mut text, outer) = (format!("match {} {{\n", self.spell(&place)), self.scope.len());
        for (name, fields) in self.variants(&place.ty)? {
            let names = fields.into_iter().map(|field| self.declare(field, false)).collect();
            text += &format!("{} => {}", variant(&name, names), self.block(depth));
            self.scope.truncate(outer);
        }
        Some(text + "}\n")
    }

    fn match_integer(&mut self, depth: u8) -> String {
        let mut text = format!("match {} % 9 {{\n", self.expression(&Type::U32, 1));
        for pattern in ["0", "1 | 7", "2..=4", "5", "_"] {
            if pattern == "_" || self.rng.bool() {
                text += &format!("{pattern} => {}", self.block(depth));
            }
        }
        text + "}\n"
    }

    /// Borrows a place, whose variable is then out of scope until the caller restores it.
    fn lend(&mut self, suits: impl Fn(&Place) -> bool) -> Option<(String, Type)> {
        let place = self.place(|_, place| place.mutable && place.aligned && suits(place))?;
        let borrow = format!("&mut {}", self.spell(&place));
        self.scope.remove(place.root);
        Some((borrow, place.ty))
    }

    fn borrow(&mut self, depth: u8) -> Option<String> {
        let (outer, condition) = (self.scope.clone(), self.condition(1));
        let (first, ty) = self.lend(|_| true)?;
        let reference = match self.lend(|place| place.ty == ty) {
            Some((second, _)) => format!("if {condition} {{ {first} }} else {{ {second} }}"),
            None => first,
        };
        let name = self.declare_reference(ty.clone(), true);
        let (body, value) = (self.block(depth), self.expression(&ty, 2));
        self.scope = outer;
        Some(format!("let {name} = {reference};\n{body}*{name} = {value};\n"))
    }

    fn array_operation(&mut self) -> Option<String> {
        let (outer, amount) = (self.scope.clone(), self.expression(&Type::U32, 0));
        let (array, Type::Array(element, len)) =
            self.lend(|place| matches!(place.ty, Type::Array(..)))?
        else {
            unreachable!("only arrays suit")
        };
        let index = self.name("i");
        let operation = match self.rng.u8(..5) {
            0 => format!("({array}).swap(0, {index});"),
            1 => format!("({array})[{index}..].reverse();"),
            2 => format!("({array}).copy_within({index}.., 0);"),
            3 => format!("({array})[..{index}].fill({});", self.expression(&element, 1)),
            _ => {
                let item = self.declare_reference((*element).clone(), true);
                format!("for {item} in {array} {{ *{item} = {}; }}", self.expression(&element, 2))
            }
        };
        self.scope = outer;
        Some(format!("let {index} = {amount} as usize % {len};\n{operation}\n"))
    }

    fn closure(&mut self) -> String {
        let (from, to) = (self.number_type(), self.any_type(1));
        let (name, parameter) = (self.name("c"), self.declare(from.clone(), false));
        let [mut closure, other] =
            [(); 2].map(|()| format!("|{parameter}: {from}| {{ {} }}", self.expression(&to, 2)));
        self.scope.pop();
        if self.one_in(3) {
            let (ty, choice) = (format!("&dyn Fn({from}) -> {to}"), self.condition(0));
            closure = format!("[&({closure}) as {ty}, &({other})][{choice} as usize]");
        }
        let argument = self.expression(&from, 1);
        let result = self.declare(to, true);
        format!("let {name} = {argument};\nlet mut {result} = ({closure})({name});\n")
    }

    /// Binds the result of a call. `depth` is the first argument of a recursive function.
    pub(crate) fn call(&mut self, function: &Function, depth: &str) -> String {
        let outer = self.scope.clone();
        let callee = match &function.twin {
            Some(twin) => {
                format!("(if {} {{ {} }} else {{ {twin} }})", self.condition(0), function.name)
            }
            None => function.name.clone(),
        };
        let mut arguments = Vec::from_iter(function.recursive.then(|| depth.to_owned()));
        for (passing, ty) in &function.parameters {
            // Braces make a copy, which a later argument's borrow cannot conflict with.
            arguments.push(match (passing, self.rng.bool()) {
                (Passing::Value, _) => self.expression(ty, 1),
                (Passing::Shared, true) => format!("&{{ {} }}", self.expression(ty, 1)),
                _ => match self.lend(|place| place.ty == *ty) {
                    Some((borrow, _)) => borrow,
                    None => format!("&mut {{ {} }}", self.expression(ty, 1)),
                },
            });
        }
        self.scope = outer;
        let result = self.declare(function.result.clone(), true);
        format!("let mut {result} = {callee}({});\n", arguments.join(", "))
    }
}
