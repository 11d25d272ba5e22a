//! The grammar of a module: its header, variables and function headers.

use crate::cursor::{Cursor, LARGE};
use crate::lexer::Token;
use crate::*;

impl<'a> Cursor<'a> {
    pub(crate) fn module(&mut self) -> Result<Module<'a>> {
        let mut module = self.header()?;
        while self.token != Token::End {
            self.count(LARGE)?;
            let linkage = self.linkage();
            if let Some(mut function) = self.function_header()? {
                if !self.eat(';') {
                    self.expect('{')?;
                    function.body = Some(self.block(1)?);
                }
                module.functions.push(function);
            } else if let Some(space) = self.dotted(Space::from_name) {
                module.variables.extend(self.variables(space, linkage == Some("extern"))?);
            } else if linkage.is_some() || !self.module_directive(&mut module)? {
                return self.expected("a variable, a function or a directive");
            }
        }
        Ok(module)
    }

    pub(crate) fn linkage(&mut self) -> Option<&'a str> {
        self.dotted(|word| matches!(word, "visible" | "extern" | "weak" | "common").then_some(word))
    }

    /// An `.entry` or a `.func` up to its body or semicolon, if one starts here.
    pub(crate) fn function_header(&mut self) -> Result<Option<Function<'a>>> {
        let Some(kernel) = self.dotted(|word| match word {
            "entry" => Some(true),
            "func" => Some(false),
            _ => None,
        }) else {
            return Ok(None);
        };
        Ok(Some(Function { kernel, ..self.signature()? }))
    }

    /// What follows `.version`.
    pub(crate) fn version(&mut self) -> Result<Version> {
        let number =
            |token| if let Token::Number(n) = token { Version::from_name(n) } else { None };
        self.take(number).map_or_else(|| self.expected("a version such as 8.0"), Ok)
    }

    /// What follows `.file`: an index and a path.
    pub(crate) fn file(&mut self) -> Result<(u32, Vec<u8>)> {
        let (index, mut path) = (self.integer()?, self.string()?);
        if let Token::String(_) = self.token {
            let name = self.string()?;
            path = if name.starts_with(b"/") { name } else { [path, name].join(&b'/') };
        }
        // A time stamp and a size.
        while self.eat(',') {
            self.literal()?;
        }
        Ok((index, path))
    }

    fn header(&mut self) -> Result<Module<'a>> {
        if !self.eat_token(Token::Dotted("version")) {
            return self.expected("`.version` at the start of the PTX");
        }
        let version = self.version().map(|Version(major, minor)| (major, minor))?;
        let target_line = self.line;
        if !self.eat_token(Token::Dotted("target")) {
            return self.expected("`.target`");
        }
        let target = self.separated(Self::name)?;
        let sized = self.eat_token(Token::Dotted("address_size"));
        let address_size = if sized { self.integer()? } else { 32 };
        Ok(Module { version, target, target_line, address_size, ..Module::default() })
    }

    fn module_directive(&mut self, module: &mut Module<'a>) -> Result<bool> {
        if self.eat_token(Token::Dotted("file")) {
            let (index, path) = self.file()?;
            module.files.push((index, String::from_utf8_lossy(&path).into_owned()));
        } else if self.eat_token(Token::Dotted("section")) {
            // DWARF data, which says nothing about execution.
            while !self.eat('}') {
                if matches!(self.token, Token::End | Token::Invalid) {
                    return self.expected("`}` to close the section");
                }
                self.advance();
            }
        } else if self.eat_token(Token::Dotted("alias")) {
            let (line, alias) = (self.line, self.name()?);
            self.expect(',')?;
            module.aliases.push((alias, self.name()?, line));
            self.expect(';')?;
        } else {
            return self.pragma();
        }
        Ok(true)
    }

    /// Skips a `.pragma`, which only advises the optimiser.
    pub(crate) fn pragma(&mut self) -> Result<bool> {
        let found = self.eat_token(Token::Dotted("pragma"));
        if found {
            self.until(';', Self::string)?;
        }
        Ok(found)
    }

    /// What follows `.entry`, `.func` or `.callprototype`, up to the body or semicolon.
    pub(crate) fn signature(&mut self) -> Result<Function<'a>> {
        let mut function = Function { line: self.line, ..Function::default() };
        function.results = self.params()?;
        function.name = self.name()?;
        function.params = self.params()?;
        loop {
            while self.pragma()? {}
            let Some(directive) = self.dotted(Some) else { return Ok(function) };
            self.count(LARGE)?;
            let values = match self.token {
                Token::Number(_) => self.separated(Self::integer)?,
                _ => Vec::new(),
            };
            let shape = match directive {
                "maxntid" => &mut function.max_block,
                "reqntid" => &mut function.required_block,
                _ => {
                    function.directives.push((directive, values));
                    continue;
                }
            };
            if !(1..=3).contains(&values.len()) || values.contains(&0) {
                return self.error(format!("`.{directive}` takes one to three positive numbers"));
            }
            *shape = Some([0, 1, 2].map(|axis| values.get(axis).copied().unwrap_or(1)));
        }
    }

    fn params(&mut self) -> Result<Vec<Variable<'a>>> {
        if !self.eat('(') {
            return Ok(Vec::new());
        }
        self.until(')', |this| {
            let space = this.dotted(|word| {
                Space::from_name(word).filter(|space| matches!(space, Space::Param | Space::Reg))
            });
            let Some(space) = space else { return this.expected("`.param` or `.reg`") };
            let common = this.variable_type(space, false)?;
            this.declarator(&common)
        })
    }

    /// A declaration after its state space, to the semicolon.
    pub(crate) fn variables(&mut self, space: Space, external: bool) -> Result<Vec<Variable<'a>>> {
        let common = self.variable_type(space, external)?;
        let variables = self.separated(|this| this.declarator(&common))?;
        self.expect(';')?;
        Ok(variables)
    }

    /// The part of a declaration that its names share.
    fn variable_type(&mut self, space: Space, external: bool) -> Result<Variable<'a>> {
        let (mut ty, mut align, mut vector, mut pointer) = (None, None, 1, false);
        while let Some(word) = self.dotted(Some) {
            match word {
                "align" => {
                    let value: u64 = self.integer()?;
                    if !value.is_power_of_two() {
                        return self.error(format!("alignment {value} is not a power of two"));
                    }
                    // After `.ptr` it describes what the parameter points to.
                    if !pointer {
                        align = Some(value);
                    }
                }
                "v2" => vector = 2,
                "v4" => vector = 4,
                "ptr" => pointer = true,
                "global" | "shared" | "const" | "local" if pointer => {}
                "attribute" if self.eat('(') && self.eat_token(Token::Dotted("managed")) => {
                    self.expect(')')?;
                }
                _ => match Type::from_name(word) {
                    Some(found) if ty.is_none() => ty = Some(found),
                    _ => return self.error(format!("unexpected `.{word:.60}` in a declaration")),
                },
            }
        }
        let Some(ty) = ty else { return self.expected("a type") };
        Ok(Variable {
            name: "",
            space,
            ty,
            vector,
            align,
            dimensions: Vec::new(),
            range: None,
            external,
            initializer: None,
            line: self.line,
        })
    }

    fn declarator(&mut self, common: &Variable<'a>) -> Result<Variable<'a>> {
        self.count(LARGE)?;
        let mut variable = Variable { line: self.line, name: self.name()?, ..common.clone() };
        if self.eat('<') {
            variable.range = Some(self.integer()?);
            self.expect('>')?;
        }
        while self.eat('[') {
            self.nest(variable.dimensions.len())?;
            self.count(1)?;
            let open = self.token == Token::Punct(']');
            variable.dimensions.push(if open { 0 } else { self.integer()? });
            self.expect(']')?;
        }
        if self.eat('=') {
            variable.initializer = Some(self.initializer(0)?);
        }
        Ok(variable)
    }

    fn initializer(&mut self, depth: usize) -> Result<Initializer<'a>> {
        self.nest(depth)?;
        if self.eat('{') {
            return self.until('}', |this| this.initializer(depth + 1)).map(Initializer::List);
        }
        if let Token::Name(_) = self.token {
            return self.address_initializer(None);
        }
        match self.literal()? {
            Literal::Int(mask) if self.eat('(') => {
                let Some(byte) = (0..8).find(|byte| mask == 0xFF << (8 * byte)) else {
                    return self.error(format!("mask {mask:#x} does not select one byte"));
                };
                let masked = match self.token {
                    Token::Name(_) => self.address_initializer(Some(byte))?,
                    _ => Initializer::Literal(Literal::Int(
                        self.integer::<i64>()? >> (8 * byte) & 0xFF,
                    )),
                };
                self.expect(')')?;
                Ok(masked)
            }
            literal => Ok(Initializer::Literal(literal)),
        }
    }

    fn address_initializer(&mut self, byte: Option<u32>) -> Result<Initializer<'a>> {
        let mut symbol = self.name()?;
        let generic = symbol == "generic" && self.eat('(');
        if generic {
            symbol = self.name()?;
            self.expect(')')?;
        }
        Ok(Initializer::Address { symbol, offset: self.offset()?, generic, byte })
    }

    pub(crate) fn nest(&self, depth: usize) -> Result<()> {
        if depth > MAX_NESTING {
            return self.error(format!("nested deeper than the limit of {MAX_NESTING} levels"));
        }
        Ok(())
    }
}
