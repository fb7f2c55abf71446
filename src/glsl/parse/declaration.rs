//! Declarations of variables, structs, interface blocks and functions.

use super::expression::ASSIGNMENT;
use super::{Goal, Parser};
use crate::glsl::keyword::Keyword;
use crate::glsl::language::Availability;
use crate::glsl::literal::Literal;
use crate::glsl::log::Stop;
use crate::glsl::punctuation::Punctuation::{
    Comma, Dot, Equal, LeftBrace, LeftBracket, LeftParen, RightBrace, RightBracket, RightParen, Semicolon,
};
use crate::glsl::punctuation::{Infix, Precedence};
use crate::glsl::source::Location;
use crate::glsl::token::TokenKind;
use crate::glsl::tree::{NodeKind, Qualifier};

/// Where a declaration stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Place {
    Global,
    Local,
    Member,
}

const DECLARATOR_ARRAY: Goal = Goal::ArraySuffix { of_type: false };

impl Parser<'_, '_, '_> {
    pub(super) fn declarations(&mut self) -> Result<(), Stop> {
        if self.peek() == TokenKind::End {
            return Ok(());
        }
        self.begin_item(Goal::Declarations)?;
        if self.sees_statement() && self.foreign_word().is_none() {
            let message =
                "expected a declaration: outside a function there are no statements; is there a '}' too many?";
            return Err(self.unbalanced(self.here(), message));
        }
        // No version has an empty declaration, but `};` after a function is common and compilers take it.
        if self.accept(Semicolon) { Ok(()) } else { self.declaration(Place::Global) }
    }

    /// Whether what comes next can only be a statement.
    fn sees_statement(&self) -> bool {
        use Keyword::{Discard, Do, For, If, Return, Switch, While};
        match (self.peek(), self.peek_second()) {
            (TokenKind::Identifier(_), TokenKind::Punctuation(next)) => {
                next == Dot || matches!(next.infix(), Some((Infix::Assign(_), _)))
            }
            (first, _) => matches!(first, TokenKind::Keyword(Discard | Do | For | If | Return | Switch | While)),
        }
    }

    /// Whether a declaration comes next, and not an expression.
    pub(super) fn sees_declaration(&self) -> bool {
        match self.peek() {
            TokenKind::Qualifier(_) | TokenKind::Keyword(Keyword::Layout | Keyword::Precision | Keyword::Struct) => {
                true
            }
            TokenKind::Type(_) => self.peek_past_brackets() != TokenKind::Punctuation(LeftParen),
            TokenKind::Identifier(_) => matches!(self.peek_past_brackets(), TokenKind::Identifier(_)),
            _ => false,
        }
    }

    pub(super) fn declaration(&mut self, place: Place) -> Result<(), Stop> {
        if self.accept_keyword(Keyword::Precision) {
            return self.default_precision();
        }
        if self.peek() == TokenKind::Qualifier(Qualifier::Invariant)
            && matches!(self.peek_second(), TokenKind::Identifier(_))
            && matches!(self.kind_at(self.position + 2), TokenKind::Punctuation(Comma | Semicolon))
        {
            return self.invariant_names();
        }
        let is_qualified = self.qualifiers()?;
        match (self.peek(), self.peek_second()) {
            (TokenKind::Punctuation(Semicolon), _) if is_qualified => {
                let at = self.advance();
                self.emit(NodeKind::DefaultQualifiers, at)
            }
            (TokenKind::Identifier(name), TokenKind::Punctuation(LeftBrace)) if is_qualified => {
                let at = self.advance();
                self.then(&[Goal::Emit(NodeKind::InterfaceEnd, at), Goal::InterfaceInstance, Goal::Expect(Semicolon)])?;
                self.member_list(NodeKind::InterfaceStart(name), at)
            }
            _ => self.then(&[Goal::Type, Goal::AfterType(place)]),
        }
    }

    fn default_precision(&mut self) -> Result<(), Stop> {
        let precision = match self.peek() {
            TokenKind::Qualifier(qualifier) => qualifier.precision(),
            _ => None,
        };
        let precision = precision.ok_or_else(|| self.unexpected(format_args!("'lowp', 'mediump' or 'highp'")))?;
        let at = self.advance();
        self.then(&[Goal::Type, Goal::Emit(NodeKind::DefaultPrecision(precision), at), Goal::Expect(Semicolon)])
    }

    fn invariant_names(&mut self) -> Result<(), Stop> {
        self.advance();
        loop {
            let (name, at) = self.expect_name("a name")?;
            self.emit(NodeKind::Invariant(name), at)?;
            if !self.accept(Comma) {
                return self.expect(Semicolon);
            }
        }
    }

    /// Whether there were any.
    pub(super) fn qualifiers(&mut self) -> Result<bool, Stop> {
        let start = self.position;
        self.emit(NodeKind::DeclarationStart, self.here())?;
        loop {
            if let TokenKind::Qualifier(qualifier) = self.peek() {
                let at = self.advance();
                self.emit(NodeKind::Qualifier(qualifier), at)?;
            } else if self.accept_keyword(Keyword::Layout) {
                self.layout()?;
            } else {
                return Ok(self.position > start);
            }
        }
    }

    fn layout(&mut self) -> Result<(), Stop> {
        self.expect(LeftParen)?;
        loop {
            // `packed` and `row_major` are reserved everywhere but here.
            let (TokenKind::Identifier(name) | TokenKind::Reserved(name)) = self.peek() else {
                return Err(self.unexpected(format_args!("a layout qualifier, such as 'location = 0'")));
            };
            let at = self.advance();
            if self.accept(Equal) {
                let TokenKind::Literal(value @ (Literal::Int(_) | Literal::Uint(_))) = self.peek() else {
                    return Err(self.unexpected(format_args!("an integer literal")));
                };
                let value_at = self.advance();
                self.emit(value.into(), value_at)?;
                self.emit(NodeKind::LayoutValue(name), at)?;
            } else {
                self.emit(NodeKind::Layout(name), at)?;
            }
            if !self.accept(Comma) {
                return self.expect(RightParen);
            }
        }
    }

    pub(super) fn type_specifier(&mut self) -> Result<(), Stop> {
        self.then(&[Goal::ArraySuffix { of_type: true }])?;
        let kind = match self.peek() {
            TokenKind::Type(ty) => NodeKind::Type(ty),
            TokenKind::Identifier(name) => NodeKind::TypeName(name),
            TokenKind::Keyword(Keyword::Struct) => return self.struct_specifier(),
            _ => return Err(self.unexpected(format_args!("a type"))),
        };
        let at = self.advance();
        self.emit(kind, at)
    }

    fn struct_specifier(&mut self) -> Result<(), Stop> {
        let (mut name, mut at) = (None, self.advance());
        if let TokenKind::Identifier(given) = self.peek() {
            (name, at) = (Some(given), self.advance());
        }
        self.then(&[Goal::Emit(NodeKind::StructEnd, at)])?;
        self.member_list(NodeKind::StructStart(name), at)
    }

    fn member_list(&mut self, start: NodeKind, at: Location) -> Result<(), Stop> {
        self.emit(start, at)?;
        self.open(LeftBrace)?;
        self.then(&[Goal::Members { is_first: true }, Goal::Close(RightBrace)])
    }

    pub(super) fn members(&mut self, is_first: bool) -> Result<(), Stop> {
        if self.sees_list_end() {
            if is_first {
                self.unexpected(format_args!("at least one member"));
            }
            return Ok(());
        }
        self.begin_item(Goal::Members { is_first: false })?;
        self.qualifiers()?;
        self.then(&[Goal::Type, Goal::Declarator(Place::Member)])
    }

    pub(super) fn interface_instance(&mut self) -> Result<(), Stop> {
        let TokenKind::Identifier(name) = self.peek() else {
            return self.emit(NodeKind::AnonymousInterface, self.here());
        };
        let at = self.advance();
        self.emit(NodeKind::Declarator(name), at)?;
        self.then(&[DECLARATOR_ARRAY, Goal::Emit(NodeKind::NamedInterface, at)])
    }

    pub(super) fn array_suffix(&mut self, of_type: bool) -> Result<(), Stop> {
        if !self.sees(LeftBracket) {
            return Ok(());
        }
        let at = self.here();
        if of_type {
            self.log.require(at, Availability::since(120, 100), format_args!("an array size after a type"))?;
        }
        self.open(LeftBracket)?;
        self.then(&[Goal::Close(RightBracket), Goal::NoArraySuffix])?;
        if self.sees(RightBracket) {
            return self.emit(NodeKind::OpenArray, at);
        }
        self.then(&[Goal::Expression(Precedence::Selection), Goal::Emit(NodeKind::Array, at)])
    }

    pub(super) fn no_array_suffix(&mut self) -> Result<(), Stop> {
        if self.sees(LeftBracket) {
            return Err(self.log.error(self.here(), format_args!("arrays of arrays are not supported")).into());
        }
        Ok(())
    }

    pub(super) fn after_type(&mut self, place: Place) -> Result<(), Stop> {
        let follows_struct = self.kind_at(self.position.wrapping_sub(1)) == TokenKind::Punctuation(RightBrace);
        match (self.peek(), self.peek_second()) {
            (TokenKind::Punctuation(Semicolon), _) => self.more_declarators(place),
            (TokenKind::Identifier(name), TokenKind::Punctuation(LeftParen)) => {
                let at = self.advance();
                self.emit(NodeKind::FunctionName(name), at)?;
                self.open(LeftParen)?;
                self.then(&[Goal::Close(RightParen), Goal::AfterParameters(place, at)])?;
                if self.sees(RightParen) || self.accept_void_list()? { Ok(()) } else { self.parameter() }
            }
            (TokenKind::Type(_) | TokenKind::Qualifier(_) | TokenKind::Keyword(_), _) if follows_struct => {
                self.more_declarators(place)
            }
            _ => self.declarator(place),
        }
    }

    pub(super) fn declarator(&mut self, place: Place) -> Result<(), Stop> {
        let (name, at) = self.expect_name("a name")?;
        self.emit(NodeKind::Declarator(name), at)?;
        self.then(&[DECLARATOR_ARRAY, Goal::AfterDeclarator(place, at), Goal::MoreDeclarators(place)])
    }

    pub(super) fn after_declarator(&mut self, place: Place, at: Location) -> Result<(), Stop> {
        if place == Place::Member {
            self.emit(NodeKind::Member, at)
        } else if self.accept(Equal) {
            self.then(&[Goal::Initializer, Goal::Emit(NodeKind::InitializedVariable, at)])
        } else {
            self.emit(NodeKind::Variable, at)
        }
    }

    pub(super) fn initializer(&mut self) -> Result<(), Stop> {
        if !self.sees(LeftBrace) {
            return self.then(&[ASSIGNMENT]);
        }
        if !self.log.language.has(Availability::ARB_420PACK) {
            return Err(self.unexpected(format_args!("a constructor, such as vec2(...) or float[](...)")));
        }
        let list = self.here();
        self.emit(NodeKind::ListStart, list)?;
        self.open(LeftBrace)?;
        self.then(&[Goal::Close(RightBrace)])?;
        self.listed_initializer(1, list)
    }

    pub(super) fn more_initializers(&mut self, count: u32, list: Location) -> Result<(), Stop> {
        let has_comma = self.accept(Comma);
        if self.sees(RightBrace) {
            self.emit(NodeKind::Call { arguments: count }, list)
        } else if has_comma {
            self.listed_initializer(count + 1, list)
        } else {
            Err(self.unexpected(format_args!("',' or '}}'")))
        }
    }

    fn listed_initializer(&mut self, count: u32, list: Location) -> Result<(), Stop> {
        self.then(&[
            Goal::Initializer,
            Goal::Emit(NodeKind::Argument, self.here()),
            Goal::MoreInitializers { count, list },
        ])
    }

    pub(super) fn more_declarators(&mut self, place: Place) -> Result<(), Stop> {
        if self.accept(Comma) {
            return self.declarator(place);
        }
        self.emit(NodeKind::DeclarationEnd, self.here())?;
        self.expect(Semicolon)
    }

    fn parameter(&mut self) -> Result<(), Stop> {
        self.qualifiers()?;
        self.then(&[Goal::Type, Goal::ParameterName, Goal::MoreParameters])
    }

    pub(super) fn parameter_name(&mut self) -> Result<(), Stop> {
        let TokenKind::Identifier(name) = self.peek() else {
            return self.emit(NodeKind::UnnamedParameter, self.here());
        };
        let at = self.advance();
        self.emit(NodeKind::Declarator(name), at)?;
        self.then(&[DECLARATOR_ARRAY, Goal::Emit(NodeKind::Parameter, at)])
    }

    pub(super) fn more_parameters(&mut self) -> Result<(), Stop> {
        if self.accept(Comma) {
            self.parameter()
        } else if self.sees(RightParen) {
            Ok(())
        } else {
            Err(self.unexpected(format_args!("',' or ')'")))
        }
    }

    pub(super) fn after_parameters(&mut self, place: Place, at: Location) -> Result<(), Stop> {
        if self.accept(Semicolon) {
            return self.emit(NodeKind::Prototype, at);
        }
        if !self.sees(LeftBrace) {
            return Err(self.unexpected(format_args!("';' or '{{'")));
        }
        if place != Place::Global {
            return Err(self.unbalanced(at, "a function cannot be defined inside another; is a '}' missing before it?"));
        }
        let start = self.nodes.len() as u32;
        self.emit(NodeKind::BodyStart { end: start }, at)?;
        self.open(LeftBrace)?;
        self.then(&[Goal::Statements, Goal::BodyEnd { start }, Goal::Close(RightBrace)])
    }

    pub(super) fn body_end(&mut self, start: u32) -> Result<(), Stop> {
        self.nodes[start as usize].kind = NodeKind::BodyStart { end: self.nodes.len() as u32 };
        self.emit(NodeKind::BodyEnd, self.here())
    }
}
