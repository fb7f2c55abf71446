//! A violation, and where it is in the words of the text form.

use core::fmt::{self, Write};

use super::Violation;
use crate::csir::text::Writer;
use crate::csir::{BuiltIn, FunctionId, GlobalId, InstId, Module, Stages, TypeId, Value};
use crate::mem::OutOfMemory;

#[derive(Clone, Copy)]
pub(super) enum Place {
    Module,
    Struct(TypeId),
    Global(GlobalId),
    Function(FunctionId),
    Statement(FunctionId, InstId),
    EntryPoint(FunctionId),
}

/// What a message adds to the rule.
#[derive(Clone, Copy)]
pub(super) enum Detail {
    None,
    Option(&'static str),
    Operand(Value),
    Expected(TypeId),
    OperandTypes(InstId),
    Declaration(GlobalId),
    Clash(GlobalId),
    Stages(Stages),
    BuiltIn(BuiltIn),
}

#[derive(Clone, Copy)]
pub(super) struct Fault {
    pub violation: Violation,
    pub place: Place,
    pub detail: Detail,
}

impl Violation {
    pub(super) fn with(self, detail: Detail) -> Fault {
        Fault { violation: self, place: Place::Module, detail }
    }
}

impl Fault {
    pub fn at(self, place: Place) -> Self {
        Self { place, ..self }
    }
}

impl From<Violation> for Fault {
    fn from(violation: Violation) -> Self {
        violation.with(Detail::None)
    }
}

impl From<OutOfMemory> for Fault {
    fn from(_: OutOfMemory) -> Self {
        Violation::OutOfMemory.into()
    }
}

/// Why [`verify`](super::verify) refused a module. It keeps its own text, in which a long statement is cut short.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    violation: Violation,
    origin: u32,
    /// The function's label, the form at fault, and the detail, each ending a line.
    quotes: heapless::String<QUOTED_BYTES, u8>,
}

/// Small enough for any frame of a kernel's stack.
const QUOTED_BYTES: usize = 110;
const NO_ORIGIN: u32 = u32::MAX;

/// Appends to the quotes up to a length, and fails past it.
struct Bounded<'a>(&'a mut heapless::String<QUOTED_BYTES, u8>, usize);

impl Write for Bounded<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fitting = text.floor_char_boundary(self.1.saturating_sub(self.0.len()));
        self.0.write_str(&text[..fitting])?;
        if fitting == text.len() { Ok(()) } else { Err(fmt::Error) }
    }
}

impl VerifyError {
    #[cold]
    #[inline(never)]
    pub(super) fn new(module: &Module, Fault { violation, place, detail }: Fault) -> Self {
        let origin = if let Place::Statement(_, id) = place { module.inst(id).origin } else { NO_ORIGIN };
        let mut error = Self { violation, origin, quotes: heapless::String::new() };
        if let Ok(writer) = Writer::new(module) {
            error.quote(28, &|f| match place {
                Place::Function(id) | Place::Statement(id, _) => write!(f, "{}", writer.function_label(id)),
                _ => Ok(()),
            });
            error.quote(if matches!(detail, Detail::None) { QUOTED_BYTES - 4 } else { 76 }, &|f| match place {
                Place::Module | Place::Function(_) => Ok(()),
                Place::Struct(ty) => writer.declare_struct(f, ty),
                Place::Global(id) => writer.global(f, id),
                Place::Statement(_, id) => writer.statement(f, id),
                Place::EntryPoint(id) => writer.entry_point(f, id),
            });
            error.quote(QUOTED_BYTES, &|f| detail.write(f, module, &writer));
        }
        error
    }

    /// Adds a line that ends by byte `end`.
    fn quote(&mut self, end: usize, write: &dyn Fn(&mut dyn Write) -> fmt::Result) {
        const CUT: &str = "...\n";
        let is_whole = write(&mut Bounded(&mut self.quotes, end - CUT.len())).is_ok();
        // There is room: it was left just above.
        let _ = self.quotes.push_str(if is_whole { "\n" } else { CUT });
    }

    /// The rule that is broken.
    pub fn violation(&self) -> Violation {
        self.violation
    }

    /// The [origin](crate::csir::Inst::origin) of the statement at fault, if a statement is.
    pub fn origin(&self) -> Option<u32> {
        Some(self.origin).filter(|&origin| origin != NO_ORIGIN)
    }
}

impl Detail {
    fn write(self, f: &mut dyn Write, module: &Module, writer: &Writer) -> fmt::Result {
        match self {
            Self::None => Ok(()),
            Self::Option(name) => write!(f, ":{name}"),
            Self::Operand(value) => write!(f, "{} is not", writer.value(value)),
            Self::Expected(ty) => write!(f, "{} would fit", writer.ty(ty)),
            Self::OperandTypes(id) => {
                f.write_str("it has")?;
                module.operands(id).iter().try_for_each(|&value| write!(f, " {}", writer.ty(module.type_of(value))))
            }
            Self::Declaration(id) => {
                let global = module.global(id);
                write!(f, "{} is :{}", writer.global_label(id), <&str>::from(global.space))?;
                global.access.map_or(Ok(()), |access| write!(f, " with :access :{}", <&str>::from(access)))
            }
            Self::Clash(id) => write!(f, "{} has it too", writer.global_label(id)),
            Self::Stages(stages) => {
                f.write_str("it fits")?;
                stages.iter().try_for_each(|stage| write!(f, " :{}", <&str>::from(stage)))
            }
            Self::BuiltIn(built_in) => match (writer.ty(built_in.element()), built_in.lengths()) {
                (element, Some((_, length))) => write!(f, "(:array {element} {length}) would fit"),
                (element, None) => write!(f, "{element} would fit"),
            },
        }
    }
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines = self.quotes.lines();
        let [function, form, detail] = [(); 3].map(|()| lines.next().filter(|line| !line.is_empty()));
        function.map_or(Ok(()), |function| write!(f, "in the function {function}, "))?;
        form.map_or(Ok(()), |form| write!(f, "{form}: "))?;
        write!(f, "{}", self.violation)?;
        detail.map_or(Ok(()), |detail| write!(f, ": {detail}"))
    }
}

impl core::error::Error for VerifyError {}
