//! The syntax tree. Names borrow from the text, and modifiers have no leading dot.

use crate::{Space, Type};

/// A PTX file.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Module<'a> {
    /// `.version`: major and minor.
    pub version: (u32, u32),
    /// `.target`: the architecture, then any options.
    pub target: Vec<&'a str>,
    /// The line of `.target`.
    pub target_line: u32,
    /// `.address_size` in bits; 32 if absent.
    pub address_size: u32,
    /// `.file`: each index and its path.
    pub files: Vec<(u32, String)>,
    /// Variables at module scope.
    pub variables: Vec<Variable<'a>>,
    /// Definitions and declarations of kernels and functions.
    pub functions: Vec<Function<'a>>,
    /// `.alias`: each new name, the function it names, and the line.
    pub aliases: Vec<(&'a str, &'a str, u32)>,
}

/// A variable, register or parameter.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Variable<'a> {
    /// Its name; with `range`, the prefix of its names.
    pub name: &'a str,
    /// Where it lives.
    pub space: Space,
    /// Its scalar type.
    pub ty: Type,
    /// The `N` of `.vN`, or 1.
    pub vector: u32,
    /// `.align`, a power of two.
    pub align: Option<u64>,
    /// Array extents, outermost first; 0 for `[]`.
    pub dimensions: Vec<u64>,
    /// The `N` of `name<N>`, which declares `name0` to `name{N-1}`.
    pub range: Option<u32>,
    /// Whether it is `.extern`.
    pub external: bool,
    /// Its initial value.
    pub initializer: Option<Initializer<'a>>,
    /// The line of its declaration.
    pub line: u32,
}

/// The initial value of a variable or of one of its elements.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Initializer<'a> {
    /// A number.
    Literal(Literal),
    /// `symbol+offset`, perhaps inside `generic()` and a byte mask such as `0xFF00()`.
    Address {
        /// A variable or function.
        symbol: &'a str,
        /// Bytes added to its address.
        offset: i64,
        /// Whether the address is generic, rather than in the symbol's own space.
        generic: bool,
        /// The byte of the address that a mask selects, from 0 for the lowest.
        byte: Option<u32>,
    },
    /// `{a, b, …}`.
    List(Vec<Initializer<'a>>),
}

/// A number as written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    /// An integer, wrapped to 64 bits.
    Int(i64),
    /// The bits of a `0f` literal.
    F32(u32),
    /// The bits of a `0d` or decimal literal.
    F64(u64),
}

/// An `.entry` or a `.func`.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Function<'a> {
    /// Its name.
    pub name: &'a str,
    /// Whether it is an `.entry`.
    pub kernel: bool,
    /// Its return values.
    pub results: Vec<Variable<'a>>,
    /// Its parameters.
    pub params: Vec<Variable<'a>>,
    /// `.maxntid`.
    pub max_block: Option<[u32; 3]>,
    /// `.reqntid`.
    pub required_block: Option<[u32; 3]>,
    /// The other directives of its header, such as `noreturn` and `maxnreg`, with their values.
    pub directives: Vec<(&'a str, Vec<u32>)>,
    /// Its statements; `None` for a declaration.
    pub body: Option<Vec<Statement<'a>>>,
    /// The line of its header.
    pub line: u32,
}

/// One item of a function's body.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Statement<'a> {
    /// An instruction.
    Instruction(Instruction<'a>),
    /// A declaration.
    Variable(Box<Variable<'a>>),
    /// `name:` and its line.
    Label(&'a str, u32),
    /// `{ … }`: a scope for variables and labels.
    Block(Vec<Statement<'a>>),
    /// `name: .callprototype …`, as a declaration of that name.
    Prototype(Box<Function<'a>>),
    /// `name: .branchtargets …` or `name: .calltargets …`: the name, then the targets.
    Targets(&'a str, Vec<&'a str>),
    /// `.loc`: the source of the instructions that follow, then its `inlined_at`.
    Loc(Position, Option<Position>),
}

/// A place in a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Position {
    /// An index from [`Module::files`].
    pub file: u32,
    /// The line, from 1; 0 if unknown.
    pub line: u32,
    /// The column, from 1; 0 if unknown.
    pub column: u32,
}

/// `@guard opcode.modifiers operands;`. The parser does not judge whether the opcode exists.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Instruction<'a> {
    /// The predicate that enables it: an [`Operand::Name`] or [`Operand::Not`].
    pub guard: Option<Operand<'a>>,
    /// The word before the first dot.
    pub opcode: &'a str,
    /// The dotted words, types included, in order.
    pub modifiers: Vec<&'a str>,
    /// Its operands.
    pub operands: Vec<Operand<'a>>,
    /// The line where it starts.
    pub line: u32,
}

/// An operand of an instruction.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Operand<'a> {
    /// A register, variable, function or label; `_` discards a result.
    Name(&'a str),
    /// `%tid.x`.
    Component(&'a str, &'a str),
    /// `name+offset`.
    Offset(&'a str, i64),
    /// `!p`.
    Not(&'a str),
    /// A number.
    Literal(Literal),
    /// `d|p`: two results.
    Pair(Box<[Operand<'a>; 2]>),
    /// `{a, b, …}`.
    Vector(Vec<Operand<'a>>),
    /// `(a, b, …)`: a call's results or arguments.
    List(Vec<Operand<'a>>),
    /// `[base+offset]`, or `[offset]`.
    Address(Option<&'a str>, i64),
    /// `[texture, coordinates]`.
    Texture(&'a str, Box<Operand<'a>>),
    /// An operand that is kept as it is written, such as the constant expression `1 << 4`. Only a
    /// [`Tree`](crate::tree::Tree) has these, since [`parse`](crate::parse) refuses such text.
    Opaque(&'a str),
}
