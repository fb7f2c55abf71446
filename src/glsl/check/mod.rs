//! The semantic checker, which lowers a shader to CSIR as it goes.
//!
//! It is one loop over the post-order [`Tree`]. Each node takes what its children left on the stacks (operands, types,
//! qualifiers, open calls and loops) and leaves its own result there. A node that breaks a rule reports that, and
//! leaves a result of the error type, about which nothing more is said. So one mistake gives one diagnostic.

/// Reports an error and returns from the function. The location is that of the current node unless one is given.
macro_rules! refuse {
    ($checker:ident, $format:literal $($arguments:tt)*) => {
        refuse!($checker, $checker.at, $format $($arguments)*)
    };
    ($checker:ident, $at:expr, $($message:tt)+) => {
        return Err($checker.log.error($at, format_args!($($message)+)).into())
    };
}

mod access;
mod assign;
mod block;
mod body;
mod call;
mod call_graph;
mod construct;
mod control;
mod convert;
mod emit;
mod entry;
mod function;
mod interface;
mod open_array;
mod operand;
mod operator;
mod overload;
mod precision;
mod predefined;
mod qualifier;
mod redeclare;
mod sampler;
mod scope;
mod select;
mod signature;
mod specifier;
mod subset;
mod switch;
mod types;
mod uniformity;
mod variable;

use core::cell::Cell;
use core::fmt;

use self::call::OpenCall;
use self::control::{Breakable, OpenIf};
use self::interface::Interface;
use self::operand::Operand;
use self::qualifier::Qualifiers;
use self::scope::{ScopeKind, Scopes};
use self::signature::Functions;
use self::specifier::Specifier;
use self::types::{Length, Types};
use self::variable::{Variable, VariableId};
use super::language::Availability;
use super::log::Log;
use super::source::Location;
use super::symbol::Symbol;
use super::tree::{NodeKind, Tree};
use super::{BlockLayout, Compiled, Refused};
use crate::Limits;
use crate::csir::{self, Builder, GlobalId, Module, Stage, TypeId, Value};
use crate::mem::{Index, List, OutOfMemory};

/// Checks `tree`, and builds its code in `module`.
pub(super) fn check<'s>(
    module: &mut Module<'s>,
    tree: &Tree<'s>,
    limits: &Limits,
    log: &mut Log,
) -> Result<Compiled<'s>, Refused> {
    let compiled = lower(module, tree, limits, log)?;
    if log.language.has(Availability::WARNINGS) && module.entry_point().is_some() {
        uniformity::warn(module, tree, limits, log).map_err(|error| log.failure(Location::START, &error))?;
    }
    Ok(compiled)
}

#[inline(never)]
fn lower<'s>(
    module: &mut Module<'s>,
    tree: &Tree<'s>,
    limits: &Limits,
    log: &mut Log,
) -> Result<Compiled<'s>, Refused> {
    let mut checker = Checker::new(module, tree, limits, log);
    checker.shader().map_err(|fault| match fault {
        Fault::Reported => Refused,
        Fault::Fatal(error) => checker.log.failure(checker.at, &error),
    })
}

/// Why a node has no result.
#[derive(Clone, Copy, Debug)]
enum Fault {
    /// It, or one of its children, broke a rule. The log has the error, and checking goes on.
    Reported,
    /// Memory or a budget ran out.
    Fatal(csir::Error),
}

type Checked<T> = Result<T, Fault>;

impl From<Refused> for Fault {
    fn from(_: Refused) -> Self {
        Self::Reported
    }
}

impl From<csir::Error> for Fault {
    fn from(error: csir::Error) -> Self {
        Self::Fatal(error)
    }
}

impl From<OutOfMemory> for Fault {
    fn from(error: OutOfMemory) -> Self {
        Self::Fatal(error.into())
    }
}

/// Goes on after a broken rule, without the result.
fn tolerate<T>(result: Checked<T>) -> Checked<Option<T>> {
    match result {
        Err(Fault::Reported) => Ok(None),
        result => result.map(Some),
    }
}

struct Checker<'c, 's, 'l> {
    tree: &'c Tree<'s>,
    limits: &'c Limits,
    log: &'c mut Log<'l>,
    builder: Builder<'c, 's>,
    /// The index of the next node.
    cursor: usize,
    /// The location of the current node.
    at: Location,
    work: Cell<usize>,

    operands: List<'s, Operand>,
    /// The indexes that lead to the operands' places.
    paths: List<'s, Value>,
    specifiers: List<'s, Specifier>,
    qualifiers: List<'s, Qualifiers>,
    calls: List<'s, OpenCall>,
    /// The `If` of each open `&&`, `||` and `?:`.
    branches: List<'s, Value>,
    ifs: List<'s, OpenIf>,
    breakables: List<'s, Breakable>,
    /// The labels of every `switch`, each with the number of its `switch`.
    labels: Index<'s, (u32, Value)>,

    scopes: Scopes<'s>,
    types: Types<'s>,
    variables: List<'s, Variable<'c>>,
    /// The built-in variables that have been named.
    predefined: List<'s, VariableId>,
    functions: Functions<'s>,
    interface: Interface,
    block_layouts: List<'s, (GlobalId, BlockLayout)>,
    /// Pointers to textures. Each variable that holds samplers has a run of them.
    handles: List<'s, Value>,
    /// The globals that hold constants which are indexed at run time.
    tables: Index<'s, GlobalId>,
}

impl<'c, 's, 'l> Checker<'c, 's, 'l> {
    fn new(module: &'c mut Module<'s>, tree: &'c Tree<'s>, limits: &'c Limits, log: &'c mut Log<'l>) -> Self {
        let scratch = module.scratch();
        Self {
            tree,
            limits,
            log,
            builder: Builder::new(module),
            cursor: 0,
            at: Location::START,
            work: Cell::new(0),
            operands: List::new(scratch),
            paths: List::new(scratch),
            specifiers: List::new(scratch),
            qualifiers: List::new(scratch),
            calls: List::new(scratch),
            branches: List::new(scratch),
            ifs: List::new(scratch),
            breakables: List::new(scratch),
            labels: Index::new(scratch),
            scopes: Scopes::new(scratch),
            types: Types::new(scratch),
            variables: List::new(scratch),
            predefined: List::new(scratch),
            functions: Functions::new(scratch),
            interface: Interface::default(),
            block_layouts: List::new(scratch),
            handles: List::new(scratch),
            tables: Index::new(scratch),
        }
    }

    fn shader(&mut self) -> Checked<Compiled<'s>> {
        self.scopes.make_room_for(self.tree.symbols.count())?;
        self.walk(self.tree.nodes.len())?;
        if self.has(Availability::BODIES_CHECKED_LAST) {
            self.check_called_bodies()?;
        }
        self.finish()
    }

    /// Checks the nodes from the cursor up to `end`.
    fn walk(&mut self, end: usize) -> Checked<()> {
        while let Some(node) = self.tree.nodes[..end].get(self.cursor) {
            (self.cursor, self.at) = (self.cursor + 1, node.at);
            self.builder.set_origin(node.at.0);
            self.spend(1)?;
            tolerate(self.node(node.kind))?;
            if self.log.is_full() {
                return Err(Fault::Reported);
            }
            if self.operands.is_empty() {
                self.paths.clear();
            }
        }
        Ok(())
    }

    /// The handlers that this calls are not inlined, so that only one of their frames is on the stack at a time.
    fn node(&mut self, kind: NodeKind) -> Checked<()> {
        match kind {
            NodeKind::Int(number) => self.literal(TypeId::INT, number.cast_unsigned()),
            NodeKind::Uint(number) => self.literal(TypeId::UINT, number),
            NodeKind::Float(number) => self.literal(TypeId::FLOAT, number.to_bits()),
            NodeKind::Bool(truth) => self.literal(TypeId::BOOL, truth.into()),
            NodeKind::Name(name) => self.expression(|checker, []| checker.name(name)),
            NodeKind::Unary(operator) => self.expression(|checker, [operand]| checker.unary(operator, operand)),
            NodeKind::Field(name) => self.expression(|checker, [whole]| checker.field(whole, name)),
            NodeKind::Length => self.expression(|checker, [array]| checker.length(array)),
            NodeKind::Index => self.expression(|checker, [whole, index]| checker.index(whole, index)),
            NodeKind::Assign(operator) => self.expression(|checker, [to, from]| checker.assign(operator, to, from)),
            NodeKind::LeftOperand | NodeKind::Argument => self.expression(|checker, [early]| checker.settle(early)),
            NodeKind::Binary(operator) => self.expression(|checker, [a, b]| checker.binary(operator, a, b)),
            NodeKind::ShortCircuit(operator) => self.expression(|checker, [a]| checker.short_circuit(operator, a)),
            NodeKind::Logical(operator) => self.expression(|checker, [a, b]| checker.logical(operator, a, b)),
            NodeKind::SelectCondition => self.expression(|checker, [condition]| checker.select_condition(condition)),
            NodeKind::SelectElse => self.expression(|checker, [first]| checker.select_else(first)),
            NodeKind::Select => self.expression(|checker, [condition, a, b]| checker.select(condition, a, b)),
            NodeKind::SequenceLeft => Ok(()),
            NodeKind::Sequence => self.expression(|checker, [a, b]| checker.sequence(a, b)),
            NodeKind::CallStart(name) => self.call_start(name),
            NodeKind::ConstructorStart => self.constructor_start(),
            NodeKind::ListStart => self.list_start(),
            NodeKind::Call { arguments } => self.call(arguments as usize),

            NodeKind::DeclarationStart => Ok(self.qualifiers.push(Qualifiers::new(self.at))?),
            NodeKind::Qualifier(qualifier) => self.qualifier(qualifier),
            NodeKind::Layout(name) => self.layout(name, false),
            NodeKind::LayoutValue(name) => self.layout(name, true),
            NodeKind::Type(basic) => self.specify(basic.into()),
            NodeKind::TypeName(name) => self.type_name(name),
            NodeKind::StructStart(name) => self.struct_start(name),
            NodeKind::StructEnd => self.struct_end(),
            NodeKind::OpenArray => self.make_array(Length::Open),
            NodeKind::Array => self.sized_array(),
            NodeKind::Declarator(name) => self.declarator(name),
            NodeKind::Member => self.member(),
            NodeKind::Variable => self.variable(None),
            NodeKind::InitializedVariable => self.initialized_variable(),
            NodeKind::DeclarationEnd => self.declaration_end(),
            NodeKind::InterfaceStart(name) => self.block_start(name),
            NodeKind::InterfaceEnd => self.block_end(),
            NodeKind::NamedInterface => self.block_instance(true),
            NodeKind::AnonymousInterface => self.block_instance(false),
            NodeKind::DefaultQualifiers => self.default_qualifiers(),
            NodeKind::DefaultPrecision(precision) => self.default_precision(precision),
            NodeKind::Invariant(name) => self.invariant(name),
            NodeKind::FunctionName(name) => self.function_name(name),
            NodeKind::Parameter => self.parameter(true),
            NodeKind::UnnamedParameter => self.parameter(false),
            NodeKind::Prototype => self.prototype(),
            NodeKind::BodyStart { end } => self.definition(end as usize),
            NodeKind::BodyEnd => self.body_end(),

            NodeKind::ExpressionStatement => self.expression_statement(),
            NodeKind::BlockStart => Ok(self.scopes.open(ScopeKind::Nested)?),
            NodeKind::BlockEnd => self.close_scope(),
            NodeKind::IfCondition => self.if_condition(),
            NodeKind::Else => self.else_arm(),
            NodeKind::IfEnd => self.if_end(),
            NodeKind::LoopStart => self.loop_start(),
            NodeKind::LoopHead => self.loop_head(),
            NodeKind::LoopCondition => self.loop_condition(),
            NodeKind::LoopBody => self.loop_body(),
            NodeKind::LoopStep => self.loop_step(),
            NodeKind::LoopEnd => self.loop_end(),
            NodeKind::DoStart => self.do_start(),
            NodeKind::DoContinuing => Ok(self.builder.begin_continuing()?),
            NodeKind::DoEnd => self.do_end(),
            NodeKind::SwitchStart => self.switch_start(),
            NodeKind::Case => self.case(),
            NodeKind::Default { last } => self.default_label(last),
            NodeKind::SwitchEnd => self.switch_end(),
            NodeKind::Break => self.break_statement(),
            NodeKind::Continue => self.continue_statement(),
            NodeKind::Discard => self.discard(),
            NodeKind::Return => self.return_statement(false),
            NodeKind::ReturnValue => self.return_statement(true),
        }
    }

    /// Counts `steps` against the budget of work, and holds the code to its limit.
    fn spend(&mut self, steps: usize) -> Checked<()> {
        self.work.update(|work| work.saturating_add(steps));
        within(self.work.get(), "compile_work", self.limits.compile_work)?;
        within(self.builder.inst_count(), "instructions", self.limits.instructions)
    }

    /// A macro can repeat a long name many times, so its length counts as work.
    fn text(&self, name: Symbol) -> &'c str {
        const BYTES_PER_STEP: usize = 16;
        let text = self.tree.symbols.text(name);
        self.work.update(|work| work.saturating_add(text.len() / BYTES_PER_STEP));
        text
    }

    fn stage(&self) -> Stage {
        self.builder.stage()
    }

    fn has(&self, availability: Availability) -> bool {
        self.log.language.has(availability)
    }

    /// Refuses `what`, at the current node, unless the language has it.
    fn require(&mut self, availability: Availability, what: impl fmt::Display) -> Checked<()> {
        Ok(self.log.require(self.at, availability, format_args!("{what}"))?)
    }
}

/// Ends the compile if `amount` is past the field `name` of the limits.
fn within(amount: usize, name: &'static str, limit: u32) -> Checked<()> {
    Ok(csir::within(amount, name, limit)?)
}
