//! The parser: a loop over a stack of goals, which stands in for recursive descent.
//!
//! A rule looks at the next tokens, emits what it can at once, and leaves the rest of its production to
//! [`Parser::then`]. `docs/grammar.md` has the grammar.

mod declaration;
mod expression;
mod features;
mod recovery;
mod statement;

use declaration::Place;
use statement::Labels;

use super::keyword::Keyword;
use super::language::Availability;
use super::log::{Log, Stop};
use super::punctuation::{Precedence, Punctuation};
use super::source::Location;
use super::symbol::{Symbol, Symbols};
use super::token::{Token, TokenKind};
use super::tree::{Node, NodeKind, Tree};
use crate::Limits;
use crate::mem::{List, OutOfMemory};

/// Something that is still to be parsed or done.
#[derive(Clone, Copy)]
enum Goal {
    Emit(NodeKind, Location),
    Expect(Punctuation),
    /// Expects a closing bracket, and leaves its level of nesting.
    Close(Punctuation),
    /// Leaves a level of nesting that has no brackets.
    Leave,

    // The lists, each of which parses one item and comes back. After an error, parsing resumes at the innermost.
    Declarations,
    Members {
        is_first: bool,
    },
    Statements,
    SwitchBody(Labels),

    Type,
    ArraySuffix {
        of_type: bool,
    },
    NoArraySuffix,
    AfterType(Place),
    Declarator(Place),
    AfterDeclarator(Place, Location),
    MoreDeclarators(Place),
    /// An expression, or a list of initializers in braces.
    Initializer,
    MoreInitializers {
        count: u32,
        list: Location,
    },
    InterfaceInstance,
    ParameterName,
    MoreParameters,
    AfterParameters(Place, Location),
    /// Ends the function whose `BodyStart` is this node.
    BodyEnd {
        start: u32,
    },

    Statement,
    /// A statement with a scope of its own.
    Arm,
    AfterThen,
    Condition,
    ConditionName,
    ForCondition,
    ForStep,
    /// Sets the nodes of the step aside, from this one on, and parses the body. A `while` has none.
    LoopBody {
        step: Option<u32>,
    },
    /// Emits so many nodes that were set aside.
    LoopStep {
        nodes: u32,
    },
    DoCondition,
    SwitchOpen,

    /// With no operator looser than this.
    Expression(Precedence),
    Operand,
    Postfix,
    Infix(Precedence),
    SelectElse,
    Constructor(Location),
    MoreArguments {
        count: u32,
        callee: Location,
    },
}

struct Parser<'p, 'l, 's> {
    limits: &'p Limits,
    log: &'p mut Log<'l>,
    symbols: &'p Symbols<'s>,
    tokens: &'p [Token],
    /// For each `[`, the position after its `]`.
    after_bracket: List<'s, u32>,
    position: usize,
    /// Where the current item of the innermost list began.
    item_start: usize,
    goals: List<'s, Goal>,
    nodes: &'p mut List<'s, Node>,
    /// The steps of the open `for` loops, which come after their bodies in the tree.
    steps: List<'s, Node>,
    depth: u32,
}

/// Fills the nodes of `tree` from `tokens`, of which the last is [`TokenKind::End`].
#[inline(never)]
pub(super) fn parse(tokens: &[Token], tree: &mut Tree, limits: &Limits, log: &mut Log) -> Result<(), Stop> {
    if tokens.len() <= 1 && !log.language.has(Availability::EMPTY_SHADERS) {
        return Err(log.error(Location::START, format_args!("empty shader")).into());
    }
    let scratch = tree.nodes.source();
    tree.nodes.reserve(tokens.len())?;
    let mut parser = Parser {
        limits,
        log,
        symbols: &tree.symbols,
        tokens,
        after_bracket: List::filled(scratch, tokens.len(), 0)?,
        position: 0,
        item_start: 0,
        goals: List::copied(scratch, &[Goal::Declarations])?,
        nodes: &mut tree.nodes,
        steps: List::new(scratch),
        depth: 0,
    };
    parser.match_brackets()?;
    while let Some(goal) = parser.goals.pop() {
        if let Err(stop) = parser.pursue(goal) {
            parser.log.resume(stop)?;
            parser.recover();
        }
    }
    log.verdict()?;
    features::check(tree, log);
    Ok(log.verdict()?)
}

impl Parser<'_, '_, '_> {
    fn pursue(&mut self, goal: Goal) -> Result<(), Stop> {
        match goal {
            Goal::Emit(kind, at) => self.emit(kind, at),
            Goal::Expect(punctuation) => self.expect(punctuation),
            Goal::Close(bracket) => self.close(bracket),
            Goal::Leave => {
                self.leave();
                Ok(())
            }
            Goal::Declarations => self.declarations(),
            Goal::Members { is_first } => self.members(is_first),
            Goal::Statements => self.statements(),
            Goal::SwitchBody(labels) => self.switch_body(labels),
            Goal::Type => self.type_specifier(),
            Goal::ArraySuffix { of_type } => self.array_suffix(of_type),
            Goal::NoArraySuffix => self.no_array_suffix(),
            Goal::AfterType(place) => self.after_type(place),
            Goal::Declarator(place) => self.declarator(place),
            Goal::AfterDeclarator(place, at) => self.after_declarator(place, at),
            Goal::MoreDeclarators(place) => self.more_declarators(place),
            Goal::Initializer => self.initializer(),
            Goal::MoreInitializers { count, list } => self.more_initializers(count, list),
            Goal::InterfaceInstance => self.interface_instance(),
            Goal::ParameterName => self.parameter_name(),
            Goal::MoreParameters => self.more_parameters(),
            Goal::AfterParameters(place, at) => self.after_parameters(place, at),
            Goal::BodyEnd { start } => self.body_end(start),
            Goal::Statement => self.statement(),
            Goal::Arm => self.arm(),
            Goal::AfterThen => self.after_then(),
            Goal::Condition => self.condition(),
            Goal::ConditionName => self.condition_name(),
            Goal::ForCondition => self.for_condition(),
            Goal::ForStep => self.for_step(),
            Goal::LoopBody { step } => self.loop_body(step),
            Goal::LoopStep { nodes } => self.loop_step(nodes),
            Goal::DoCondition => self.do_condition(),
            Goal::SwitchOpen => self.switch_open(),
            Goal::Expression(floor) => self.then(&[Goal::Operand, Goal::Infix(floor)]),
            Goal::Operand => self.operand(),
            Goal::Postfix => self.postfix(),
            Goal::Infix(floor) => self.infix(floor),
            Goal::SelectElse => self.select_else(),
            Goal::Constructor(at) => self.call(NodeKind::ConstructorStart, at),
            Goal::MoreArguments { count, callee } => self.more_arguments(count, callee),
        }
    }

    /// Puts `goals`, in order, before those that are waiting.
    fn then(&mut self, goals: &[Goal]) -> Result<(), Stop> {
        Ok(self.goals.extend(goals.iter().rev().copied())?)
    }

    fn emit(&mut self, kind: NodeKind, at: Location) -> Result<(), Stop> {
        Ok(self.nodes.push(Node { kind, at })?)
    }

    fn match_brackets(&mut self) -> Result<(), OutOfMemory> {
        let mut open = List::new(self.nodes.source());
        for (position, token) in (0_u32..).zip(self.tokens) {
            if token.kind == TokenKind::Punctuation(Punctuation::LeftBracket) {
                open.push(position)?;
            } else if token.kind == TokenKind::Punctuation(Punctuation::RightBracket)
                && let Some(opening) = open.pop()
            {
                self.after_bracket[opening as usize] = position + 1;
            }
        }
        Ok(())
    }

    fn kind_at(&self, position: usize) -> TokenKind {
        self.tokens.get(position).map_or(TokenKind::End, |token| token.kind)
    }

    fn peek(&self) -> TokenKind {
        self.kind_at(self.position)
    }

    fn peek_second(&self) -> TokenKind {
        self.kind_at(self.position + 1)
    }

    /// What follows the next token and its `[...]`, if it has one. That tells a type from a variable.
    fn peek_past_brackets(&self) -> TokenKind {
        match self.after_bracket.get(self.position + 1) {
            Some(&after) if after > 0 => self.kind_at(after as usize),
            _ => self.peek_second(),
        }
    }

    /// The location of the next token.
    fn here(&self) -> Location {
        self.tokens.get(self.position).or(self.tokens.last()).map_or(Location::START, |token| token.at)
    }

    /// Passes the next token, and gives its location.
    fn advance(&mut self) -> Location {
        let at = self.here();
        self.position += 1;
        at
    }

    fn sees(&self, punctuation: Punctuation) -> bool {
        self.peek() == TokenKind::Punctuation(punctuation)
    }

    fn accept(&mut self, punctuation: Punctuation) -> bool {
        let is_there = self.sees(punctuation);
        self.position += usize::from(is_there);
        is_there
    }

    fn accept_keyword(&mut self, keyword: Keyword) -> bool {
        let is_there = self.peek() == TokenKind::Keyword(keyword);
        self.position += usize::from(is_there);
        is_there
    }

    fn expect(&mut self, punctuation: Punctuation) -> Result<(), Stop> {
        if self.accept(punctuation) { Ok(()) } else { self.missing(punctuation) }
    }

    fn expect_name(&mut self, what: &str) -> Result<(Symbol, Location), Stop> {
        match self.peek() {
            TokenKind::Identifier(name) => Ok((name, self.advance())),
            _ => Err(self.unexpected(format_args!("{what}"))),
        }
    }

    /// Goes one level of nesting deeper, until a [`Goal::Leave`] or a [`Goal::Close`].
    fn enter(&mut self) -> Result<(), Stop> {
        if self.depth >= self.limits.nesting {
            return Err(self.log.past_limit(self.here(), "nesting", self.limits.nesting).into());
        }
        self.depth += 1;
        Ok(())
    }

    fn leave(&mut self) {
        self.depth = self.depth.saturating_sub(1);
    }

    fn open(&mut self, bracket: Punctuation) -> Result<(), Stop> {
        if !self.sees(bracket) {
            return self.missing(bracket);
        }
        self.enter()?;
        self.advance();
        Ok(())
    }

    fn close(&mut self, bracket: Punctuation) -> Result<(), Stop> {
        self.leave();
        self.expect(bracket)
    }
}

#[cfg(test)]
mod tests;
