//! Warns of derivatives that only some fragments of a quad may compute, in the shader's own terms.

use core::fmt;

use crate::Limits;
use crate::csir::uniformity::{self, Severity, Step};
use crate::csir::{Error, InstId, Module, Op, Space};
use crate::glsl::log::Log;
use crate::glsl::source::Location;
use crate::glsl::tree::{LogicalOperator, NodeKind, Tree};

#[inline(never)]
pub(super) fn warn(module: &Module, tree: &Tree, limits: &Limits, log: &mut Log) -> Result<(), Error> {
    let origin = |inst: InstId| Location(module.inst(inst).origin);
    let mut previous = None;
    let failures = uniformity::failures(module, &|_| Severity::Warning)?;
    for failure in failures.iter().take(limits.errors as usize) {
        // One call can be several instructions.
        let at = origin(failure.operation());
        let branch = failure.path().find_map(|step| if let Step::Branch(branch) = step { Some(branch) } else { None });
        let Some(branch) = branch.map(origin).filter(|_| previous.replace(at) != Some(at)) else { continue };
        let (function, construct, line) = (callee_at(tree, at), construct_at(tree, branch), log.line_of(branch));
        let cause = describe(module, failure.path().last());
        log.warning(
            at,
            format_args!(
                "this '{function}' call depends on the {construct} in line {line}, which depends on {cause}; \
                 its derivatives are undefined where neighbouring fragments go different ways"
            ),
        );
    }
    Ok(())
}

fn kinds_at<'t>(tree: &'t Tree, at: Location) -> impl Iterator<Item = NodeKind> + 't {
    tree.nodes.iter().filter(move |node| node.at == at).map(|node| node.kind)
}

/// All that a macro expands to has one location, so there may be several calls to choose from.
fn callee_at<'t>(tree: &'t Tree, at: Location) -> &'t str {
    let names =
        kinds_at(tree, at).filter_map(|kind| if let NodeKind::CallStart(name) = kind { Some(name) } else { None });
    let names = names.map(|name| tree.symbols.text(name));
    let takes_derivatives =
        |name: &&str| ["texture", "shadow", "dFd", "fwidth"].iter().any(|stem| name.starts_with(stem));
    names.filter(takes_derivatives).last().unwrap_or("built-in")
}

fn construct_at(tree: &Tree, at: Location) -> &'static str {
    let construct = kinds_at(tree, at).find_map(|kind| match kind {
        NodeKind::IfCondition => Some("'if'"),
        NodeKind::LoopCondition | NodeKind::DoEnd => Some("loop"),
        NodeKind::Case | NodeKind::Default { .. } | NodeKind::SwitchEnd => Some("'switch'"),
        NodeKind::ShortCircuit(LogicalOperator::And) => Some("'&&'"),
        NodeKind::ShortCircuit(LogicalOperator::Or) => Some("'||'"),
        NodeKind::SelectCondition => Some("'?:'"),
        _ => None,
    });
    construct.unwrap_or("choice of a sampler")
}

/// What differs between fragments, at the `end` of a failure's path.
fn describe(module: &Module, end: Option<Step>) -> impl fmt::Display {
    let load = match end {
        Some(Step::Value(inst)) if module.inst(inst).op == Op::Load => module.operands(inst).first(),
        _ => None,
    };
    let global = load.and_then(|&pointer| module.pointer_root(pointer).as_global()).map(|id| module.global(id));
    fmt::from_fn(move |f| match global.map(|global| (global.space, module.name(global.name))) {
        Some((Space::Input, "")) => f.write_str("an input"),
        Some((Space::Input, name)) => write!(f, "the input '{name}'"),
        Some((_, name)) if !name.is_empty() => write!(f, "the variable '{name}'"),
        _ => f.write_str("a value that differs between fragments"),
    })
}
