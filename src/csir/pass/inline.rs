//! Inlines every call, and leaves no control flow but `If`, `ExitLoop` and loops that start again at their end.
//!
//! What a construct or a function gives goes through a variable. An early `Return` or `Continue` sets a flag, and what
//! it would have skipped is put under a *guard*, an `If` on that flag:
//!
//! ```text
//! if (a) continue;          continued = false; if (a) continued = true;
//! f();                 =>   if (!continued) f();
//! ```
//!
//! It follows constants through arguments and through variables that are set only once, and leaves out the arms that
//! they rule out, so that those count against no limit.

use super::budget::Budget;
use super::outline::position;
use super::rewrite::{Rewriter, take_code};
use crate::csir::{
    Code, Error, FunctionId, Global, GlobalId, Module, Name, Op, Scalar, Space, TypeId, Value, eval, within,
};
use crate::mem::List;

/// A variable of up to this many words is zeroed wherever it is declared. A larger one is zeroed only once.
const ZEROED_IN_PLACE: u32 = 256;

#[inline(never)]
pub(super) fn inline(module: &mut Module, budget: &Budget) -> Result<(), Error> {
    let entry = module.entry_point().ok_or(Error::Unsupported("a shader without an entry point"))?;
    let notes = survey(module)?;
    let (scopes, settled) = (List::new(module.scratch()), settled_globals(module)?);
    let old = take_code(module);
    let mut inliner = Inliner { out: Rewriter::new(module, &old, budget)?, notes, scopes, settled };
    for global in inliner.out.globals() {
        inliner.initialize(global)?;
    }
    inliner.enter(entry, None)?;
    let mut visited = 0;
    while !inliner.scopes.is_empty()
        && let Some(at) = inliner.out.advance()?
    {
        if !inliner.fold(at)? {
            visited += usize::from(!inliner.is_decided_marker(at));
            within(visited, "instructions", budget.limits.instructions)?;
            inliner.step(at)?;
        }
    }
    inliner.out.mark(&[Op::Return])
}

/// What must be known of an instruction before the code after it is read.
#[derive(Clone, Copy, Default)]
struct Note {
    last_use: u32,
    /// Of a `Var`: a store to all of it comes before anything else.
    is_initialized: bool,
    /// Of a `Var`: anything but that store and loads of all of it name it.
    may_change: bool,
    /// Of a `Var` that does not change: the constant that it holds in the call in hand.
    constant: Option<Value>,
    /// Of a `Loop`: a `Continue` stands inside an `If`.
    continues_early: bool,
    /// Of a function's first instruction: a `Return` stands inside a construct.
    returns_early: bool,
}

fn survey<'s>(module: &Module<'s>) -> Result<List<'s, Note>, Error> {
    let code: &Code = &module.code;
    let mut notes = List::filled(module.scratch(), code.insts.len(), Note::default())?;
    // Each open construct, with the innermost loop at it.
    let mut open: List<(usize, Option<usize>)> = List::new(module.scratch());
    for function in module.functions() {
        let body = module.function(function).body.range();
        let mut straight_since = body.start;
        for at in body.clone() {
            let (op, innermost) = (code.op(at), open.last().copied());
            for (index, used) in code.operands_at(at).iter().enumerate() {
                let Some(used) = position(*used) else { continue };
                let note = &mut notes[used];
                let initializes = (op, index, note.last_use) == (Op::Store, 0, 0) && used >= straight_since;
                note.is_initialized |= initializes;
                note.may_change |= !initializes && op != Op::Load;
                note.last_use = at as u32;
            }
            match (op, innermost) {
                (Op::If, _) => open.push((at, innermost.and_then(|(_, around)| around)))?,
                (Op::Loop, _) => open.push((at, Some(at)))?,
                (Op::End, _) => drop(open.pop()),
                (Op::Continue, Some((construct, Some(around)))) => notes[around].continues_early |= construct != around,
                (Op::Return, Some(_)) => notes[body.start].returns_early = true,
                _ => {}
            }
            if matches!(op, Op::If | Op::Loop) {
                straight_since = at;
            }
        }
    }
    Ok(notes)
}

/// For each global, the constant that it always holds: it is private, and only ever loaded.
fn settled_globals<'s>(module: &Module<'s>) -> Result<List<'s, Option<Value>>, Error> {
    let mut settled = List::new(module.scratch());
    settled.extend(module.globals().map(|id| module.global(id)).map(|global| {
        global.initializer.filter(|_| global.space == Space::Private && is_small(global.ty)).map(Value::from)
    }))?;
    for inst in module.code.insts.iter().filter(|inst| inst.op != Op::Load) {
        module
            .code
            .operands(inst)
            .iter()
            .filter_map(|value| value.as_global())
            .for_each(|id| settled[id.index()] = None);
    }
    Ok(settled)
}

/// Whether constants of this type are followed.
fn is_small(ty: TypeId) -> bool {
    ty.shape().is_some_and(|shape| !shape.is_matrix() && shape.scalar != Scalar::Double)
}

/// Whether every machine gives the same for `op`, with a result of type `ty`.
fn is_exactly_defined(op: Op, ty: TypeId) -> bool {
    use Op::*;
    ty.shape().is_some_and(|shape| !shape.scalar.is_float())
        || matches!(op, Add | Subtract | Multiply | Negate | Convert | Construct | Splat | Extract | Swizzle)
}

/// A call or a construct that is being written.
#[derive(Clone, Copy)]
struct Scope {
    /// The `Call`, `If` or `Loop`. None for the entry point.
    opener: Option<u32>,
    op: Op,
    /// The scope of its function, and that of the innermost loop of that function.
    function: u32,
    innermost_loop: Option<u32>,
    /// The variable for what it gives.
    result: Option<Value>,
    /// The flag of a function that has returned, or of a loop that has continued.
    flag: Option<Value>,
    /// The condition of an `If`, if that is constant. Only its one block is written, without the `If`.
    decided: Option<bool>,
    /// The constant that such an `If` gives.
    constant: Option<Value>,
    /// Whether it runs whenever its function gets as far.
    is_certain: bool,
    /// Whether nothing that follows it in its function can run.
    has_left: bool,
    has_return: bool,
    has_continue: bool,
    /// The guards that are open in its block.
    guards: u32,
    /// The last use of any value that the innermost of them defines.
    guarded_until: u32,
}

struct Inliner<'a, 's> {
    out: Rewriter<'a, 's>,
    notes: List<'s, Note>,
    scopes: List<'s, Scope>,
    settled: List<'s, Option<Value>>,
}

impl Inliner<'_, '_> {
    /// Turns a private global into a variable.
    fn initialize(&mut self, id: GlobalId) -> Result<(), Error> {
        let global = *self.out.global(id);
        match (global.space, global.initializer) {
            (Space::Private, Some(initializer)) => {
                self.out.replace_global(id, Global { initializer: None, ..global })?;
                self.out.store(id.into(), initializer.into())
            }
            (Space::Private, None) => self.zero(id.into(), global.ty),
            _ => Ok(()),
        }
    }

    fn zero(&mut self, variable: Value, ty: TypeId) -> Result<(), Error> {
        if self.out.word_count(ty) <= ZEROED_IN_PLACE { self.out.store_zero(variable) } else { Ok(()) }
    }

    /// Gives whether the instruction at `at` has a constant value, and so needs no code.
    fn fold(&mut self, at: usize) -> Result<bool, Error> {
        let (inst, operands) = (self.out.old.insts[at], self.out.old.operands_at(at));
        let is_constant = |&old: &Value| old.as_literal().is_some() || self.out.get(old).as_constant().is_some();
        let constant = match (inst.op, operands) {
            (Op::Store, &[variable, value]) => {
                let value = Some(self.out.get(value)).filter(|value| value.as_constant().is_some());
                if let Some(note) = position(variable).map(|variable| &mut self.notes[variable]) {
                    note.constant = value.filter(|_| note.is_initialized && !note.may_change);
                }
                None
            }
            _ if !is_small(inst.ty) => None,
            (Op::Load, &[variable]) => match (variable.as_global(), position(variable)) {
                (Some(global), _) => self.settled[global.index()],
                (_, Some(variable)) if self.out.old.op(variable) == Op::Var => self.notes[variable].constant,
                _ => None,
            },
            (Op::If | Op::Call, _) => None,
            (op, [_, ..])
                if operands.len() <= 5 && is_exactly_defined(op, inst.ty) && operands.iter().all(is_constant) =>
            {
                let operands = self.out.operands_of(at);
                eval::evaluate(&mut self.out, op, inst.ty, &operands)?
            }
            _ => None,
        };
        constant.inspect(|&constant| self.out.set(at, constant));
        Ok(constant.is_some())
    }

    /// The condition of the `If` at `at`, if it is constant.
    fn decision(&self, at: usize) -> Option<bool> {
        self.out.words_of(self.out.operand(at, 0)).map(|words| words != [0])
    }

    /// Whether the instruction at `at` is a part of an `If` that is left out.
    fn is_decided_marker(&self, at: usize) -> bool {
        match self.out.old.op(at) {
            Op::If => self.decision(at).is_some(),
            Op::ExitIf | Op::Else | Op::End => self.scopes.last().is_some_and(|scope| scope.decided.is_some()),
            _ => false,
        }
    }

    /// Passes over the rest of the old block.
    fn skip_block(&mut self, at: usize) -> Result<(), Error> {
        let end = self.out.block_end();
        self.out.jump(end);
        self.out.budget.spend((end - at) / 4)
    }

    fn step(&mut self, at: usize) -> Result<(), Error> {
        let (inst, operands) = (self.out.old.insts[at], self.out.old.operands_at(at));
        let top = self.scopes.len() - 1;
        let scope = self.scopes[top];
        let given = operands.last().map(|&value| self.out.get(value));
        match inst.op {
            Op::Var => self.declare(at),
            Op::Call => self.call(at),
            Op::If => {
                let decided = self.decision(at);
                match decided {
                    None => self.out.copy_as(at, TypeId::VOID)?,
                    Some(false) => self.skip_block(at)?,
                    Some(true) => {}
                }
                let is_certain = scope.is_certain && decided.is_some();
                self.open(Scope { opener: Some(at as u32), op: Op::If, decided, is_certain, ..scope }, inst.ty, false)
            }
            Op::Loop => {
                self.out.mark(&[Op::Loop])?;
                let innermost_loop = Some(top as u32 + 1);
                let scope = Scope {
                    opener: Some(at as u32),
                    op: Op::Loop,
                    innermost_loop,
                    decided: None,
                    is_certain: false,
                    ..scope
                };
                self.open(scope, inst.ty, self.notes[at].continues_early)
            }
            Op::Else if scope.decided == Some(true) => self.skip_block(at),
            Op::Else if scope.decided == Some(false) => Ok(()),
            Op::Else => self.close_guards().and_then(|()| self.out.mark(&[Op::ExitIf, Op::Else])),
            Op::Continuing => self.close_guards(),
            Op::End => self.end(at),
            Op::ExitIf => {
                self.scopes[top].constant = given.filter(|value| scope.decided.and(value.as_constant()).is_some());
                self.give(top as u32, given)
            }
            Op::ExitLoop => self.exit_loop(given),
            Op::BreakIf => {
                self.out.begin_if(self.out.operand(at, 0))?;
                self.exit_loop(given.filter(|_| operands.len() > 1))?;
                self.out.mark(&[Op::Else, Op::ExitIf, Op::End])
            }
            Op::Continue if scope.op == Op::If => {
                self.scopes[top].has_continue = true;
                self.raise_flag(scope.innermost_loop.unwrap_or(0))
            }
            Op::Return | Op::Unreachable if scope.op == Op::Call => self.leave(given),
            Op::Return => {
                self.scopes[top].has_return = true;
                self.scopes[top].has_left = scope.is_certain;
                self.give(scope.function, given)?;
                self.raise_flag(scope.function)?;
                if scope.innermost_loop.is_some() { self.out.mark(&[Op::ExitLoop]) } else { Ok(()) }
            }
            // Blocks are closed at their markers. What claims to be unreachable, and is not, simply goes on.
            Op::Continue | Op::NextIteration | Op::Unreachable | Op::Parameter => Ok(()),
            _ => {
                self.note_definition(at);
                self.out.copy(at)
            }
        }
    }

    /// No function calls itself, so all calls of one can share its variables.
    fn declare(&mut self, at: usize) -> Result<(), Error> {
        let ty = self.out.pointee(self.out.old.insts[at].ty).unwrap_or(TypeId::VOID);
        if self.out.get_at(at).as_global().is_none() {
            let variable = self.out.add_global(Global::new(Name::NONE, Space::Private, ty))?;
            self.out.set(at, variable.into());
        }
        if self.notes[at].is_initialized { Ok(()) } else { self.zero(self.out.get_at(at), ty) }
    }

    fn note_definition(&mut self, at: usize) {
        if let Some(scope) = self.scopes.last_mut() {
            scope.guarded_until = scope.guarded_until.max(self.notes[at].last_use);
        }
    }

    fn call(&mut self, at: usize) -> Result<(), Error> {
        let operands = self.out.old.operands_at(at);
        let callee = operands[0].as_function().ok_or(Error::Unsupported("a call of no function"))?;
        let parameters = self.out.function(callee).body.range();
        for (parameter, &argument) in parameters.zip(&operands[1..]) {
            self.out.set(parameter, self.out.get(argument));
        }
        self.note_definition(at);
        self.enter(callee, Some(at as u32))
    }

    fn enter(&mut self, function: FunctionId, call: Option<u32>) -> Result<(), Error> {
        let declared = *self.out.function(function);
        if declared.body.len == 0 {
            return Err(Error::Unsupported("a function without a body"));
        }
        self.out.begin(function);
        let returns_early = self.notes[declared.body.start as usize].returns_early;
        let scope = Scope {
            opener: call,
            op: Op::Call,
            function: self.scopes.len() as u32,
            innermost_loop: None,
            result: None,
            flag: None,
            decided: None,
            constant: None,
            is_certain: true,
            has_left: false,
            has_return: false,
            has_continue: false,
            guards: 0,
            guarded_until: 0,
        };
        self.open(scope, if returns_early { declared.result } else { TypeId::VOID }, returns_early)
    }

    fn open(&mut self, scope: Scope, gives: TypeId, has_flag: bool) -> Result<(), Error> {
        let result = (gives != TypeId::VOID).then(|| self.out.new_variable(gives)).transpose()?;
        let flag = has_flag.then(|| self.out.new_variable(TypeId::BOOL)).transpose()?;
        flag.map(|flag| self.out.store_zero(flag)).transpose()?;
        Ok(self.scopes.push(Scope {
            result,
            flag,
            constant: None,
            has_return: false,
            has_continue: false,
            guards: 0,
            ..scope
        })?)
    }

    /// Ends the function in hand, at its last instruction.
    fn leave(&mut self, given: Option<Value>) -> Result<(), Error> {
        self.give(self.scopes.len() as u32 - 1, given)?;
        self.close_guards()?;
        let Some(Scope { opener: Some(call), result, .. }) = self.scopes.pop() else { return Ok(()) };
        let (call, ty) = (call as usize, self.out.old.insts[call as usize].ty);
        self.out.jump(call + 1);
        let value = match (result, given) {
            (Some(result), _) => self.out.load(result)?,
            (None, Some(given)) => given,
            (None, None) if ty == TypeId::VOID => return Ok(()),
            (None, None) => self.out.zero(ty)?,
        };
        self.out.set(call, value);
        Ok(())
    }

    fn give(&mut self, scope: u32, value: Option<Value>) -> Result<(), Error> {
        self.scopes[scope as usize].result.zip(value).map_or(Ok(()), |(result, value)| self.out.store(result, value))
    }

    fn raise_flag(&mut self, scope: u32) -> Result<(), Error> {
        let raised = self.out.bool(true)?;
        self.scopes[scope as usize].flag.map_or(Ok(()), |flag| self.out.store(flag, raised))
    }

    fn load_flag(&mut self, scope: u32) -> Result<Value, Error> {
        match self.scopes[scope as usize].flag {
            Some(flag) => self.out.load(flag),
            None => self.out.bool(false),
        }
    }

    fn exit_loop(&mut self, given: Option<Value>) -> Result<(), Error> {
        self.give(self.scopes.last().and_then(|scope| scope.innermost_loop).unwrap_or(0), given)?;
        self.out.mark(&[Op::ExitLoop])
    }

    fn end(&mut self, at: usize) -> Result<(), Error> {
        self.close_guards()?;
        let (Some(ended), Some(around)) = (self.scopes.pop(), self.scopes.last_mut()) else { return Ok(()) };
        let has_continue = ended.has_continue && ended.op == Op::If;
        around.has_return |= ended.has_return;
        around.has_continue |= has_continue;
        around.has_left |= ended.has_left;
        let innermost_loop = around.innermost_loop;
        match (ended.op, ended.decided) {
            _ if ended.has_left && around.op == Op::Call => return self.leave(None),
            _ if ended.has_left => return self.skip_block(at),
            (_, Some(_)) => {}
            (Op::If, None) => self.out.mark(&[Op::ExitIf, Op::End])?,
            _ => self.out.end_loop()?,
        }
        if self.out.is_terminated() {
            return Ok(());
        }
        match innermost_loop {
            None if ended.has_return => self.guard(ended.function, at)?,
            Some(innermost_loop) if has_continue => self.guard(innermost_loop, at)?,
            Some(_) if ended.has_return && ended.op == Op::Loop => {
                let returned = self.load_flag(ended.function)?;
                self.out.exit_loop_if(returned, None)?;
            }
            _ => {}
        }
        if let (Some(construct), Some(result)) = (ended.opener, ended.result) {
            let value = ended.constant.map_or_else(|| self.out.load(result), Ok)?;
            self.out.set(construct as usize, value);
            self.note_definition(construct as usize);
        }
        Ok(())
    }

    /// Puts the rest of the block, after `at`, under the flag of `owner`.
    fn guard(&mut self, owner: u32, at: usize) -> Result<(), Error> {
        let top = self.scopes.len() - 1;
        // Guards follow each other where no value crosses, so that a long row of returns does not nest.
        if self.scopes[top].guards > 0 && (self.scopes[top].guarded_until as usize) < at {
            self.scopes[top].guards -= 1;
            self.out.mark(&[Op::ExitIf, Op::End])?;
        }
        self.scopes[top].guards += 1;
        self.scopes[top].guarded_until = 0;
        let skipped = self.load_flag(owner)?;
        self.out.begin_if(skipped)?;
        self.out.mark(&[Op::ExitIf, Op::Else])
    }

    fn close_guards(&mut self) -> Result<(), Error> {
        let guards = self.scopes.last_mut().map_or(0, |scope| core::mem::take(&mut scope.guards));
        (0..guards).try_for_each(|_| self.out.mark(&[Op::ExitIf, Op::End]))
    }
}
