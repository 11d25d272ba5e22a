//! The grammar of a function's body.

use crate::cursor::{Cursor, LARGE};
use crate::lexer::Token;
use crate::tree::Loc;
use crate::*;

const MAX_MODIFIERS: usize = 32;

impl<'a> Cursor<'a> {
    /// The statements after an opening brace, through the closing one.
    pub(crate) fn block(&mut self, depth: usize) -> Result<Vec<Statement<'a>>> {
        self.statements(depth, Token::Punct('}'))
    }

    pub(crate) fn statements(
        &mut self,
        depth: usize,
        end: Token<'a>,
    ) -> Result<Vec<Statement<'a>>> {
        self.nest(depth)?;
        let mut body = Vec::new();
        while !self.eat_token(end) {
            self.count(LARGE)?;
            if self.eat('{') {
                body.push(Statement::Block(self.block(depth + 1)?));
            } else if let Some(space) = self.dotted(Space::from_name) {
                let variables = self.variables(space, false)?;
                body.extend(variables.into_iter().map(|v| Statement::Variable(Box::new(v))));
            } else if self.eat_token(Token::Dotted("loc")) {
                let Loc { position, inlined_at, .. } = self.loc()?;
                body.push(Statement::Loc(position, inlined_at));
            } else if !self.pragma()? && !self.eat(';') {
                body.push(self.label_or_instruction(Self::operand)?);
            }
        }
        Ok(body)
    }

    fn position(&mut self) -> Result<Position> {
        Ok(Position { file: self.integer()?, line: self.integer()?, column: self.integer()? })
    }

    /// What follows `.loc`.
    pub(crate) fn loc(&mut self) -> Result<Loc<'a>> {
        let (position, mut function_name, mut inlined_at) = (self.position()?, None, None);
        while self.eat(',') {
            if self.eat_token(Token::Name("inlined_at")) {
                inlined_at = Some(self.position()?);
            } else if self.eat_token(Token::Name("function_name")) {
                let label = self.spelling();
                if self.dotted(Some).is_none() {
                    self.name()?;
                }
                function_name = Some((label, self.offset()?));
            } else {
                return self.expected("`function_name` or `inlined_at`");
            }
        }
        Ok(Loc { position, function_name, inlined_at })
    }

    /// `operand` parses each operand of an instruction.
    pub(crate) fn label_or_instruction(
        &mut self,
        operand: fn(&mut Self) -> Result<Operand<'a>>,
    ) -> Result<Statement<'a>> {
        let line = self.line;
        let guard = match self.eat('@') {
            true if self.eat('!') => Some(Operand::Not(self.name()?)),
            true => Some(Operand::Name(self.name()?)),
            false => None,
        };
        let Token::Name(opcode) = self.token else { return self.expected("an instruction") };
        self.advance();
        if guard.is_none() && self.eat(':') {
            return self.labelled(opcode, line);
        }
        let mut modifiers = Vec::new();
        while let Some(word) = self.dotted(Some) {
            if modifiers.len() == MAX_MODIFIERS {
                return self.error(format!("an instruction has at most {MAX_MODIFIERS} modifiers"));
            }
            self.count(1)?;
            modifiers.push(word);
        }
        let operands = self.until(';', operand)?;
        Ok(Statement::Instruction(Instruction { guard, opcode, modifiers, operands, line }))
    }

    fn labelled(&mut self, name: &'a str, line: u32) -> Result<Statement<'a>> {
        if self.eat_token(Token::Dotted("callprototype")) {
            let prototype = Function { name, ..self.signature()? };
            self.expect(';')?;
            Ok(Statement::Prototype(Box::new(prototype)))
        } else if self.eat_token(Token::Dotted("branchtargets"))
            || self.eat_token(Token::Dotted("calltargets"))
        {
            Ok(Statement::Targets(name, self.until(';', Self::name)?))
        } else {
            Ok(Statement::Label(name, line))
        }
    }

    pub(crate) fn operand(&mut self) -> Result<Operand<'a>> {
        if self.eat('(') {
            return self.until(')', Self::scalar).map(Operand::List);
        }
        if self.eat('[') {
            let address = self.address()?;
            self.expect(']')?;
            return Ok(address);
        }
        let first = self.scalar_or_vector()?;
        Ok(if self.eat('|') { Operand::Pair(Box::new([first, self.scalar()?])) } else { first })
    }

    fn address(&mut self) -> Result<Operand<'a>> {
        let Token::Name(base) = self.token else {
            return Ok(Operand::Address(None, self.integer::<i64>()?.wrapping_add(self.offset()?)));
        };
        self.advance();
        if self.eat(',') {
            return Ok(Operand::Texture(base, Box::new(self.scalar_or_vector()?)));
        }
        Ok(Operand::Address(Some(base), self.offset()?))
    }

    fn scalar_or_vector(&mut self) -> Result<Operand<'a>> {
        if self.eat('{') {
            self.until('}', Self::scalar).map(Operand::Vector)
        } else {
            self.scalar()
        }
    }

    fn scalar(&mut self) -> Result<Operand<'a>> {
        match self.token {
            Token::Punct('!') => {
                self.advance();
                self.name().map(Operand::Not)
            }
            Token::Name(name) => {
                self.advance();
                Ok(match (self.dotted(Some), self.token) {
                    (Some(component), _) => Operand::Component(name, component),
                    (None, Token::Punct('+' | '-')) => Operand::Offset(name, self.offset()?),
                    (None, _) => Operand::Name(name),
                })
            }
            Token::Number(_) | Token::Punct('-') => Ok(Operand::Literal(match self.literal()? {
                Literal::Int(value) => Literal::Int(value.wrapping_add(self.offset()?)),
                float => float,
            })),
            _ => self.expected("an operand"),
        }
    }
}
