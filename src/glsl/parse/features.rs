//! The constructs that parse in every language, but that only some have.

use crate::glsl::language::Availability;
use crate::glsl::log::Log;
use crate::glsl::tree::{BinaryOperator, Node, NodeKind, Tree, UnaryOperator};

const INTEGER_OPERATORS: Availability = Availability::since(130, 300);

/// Reports each construct of `tree` that its language lacks.
pub(super) fn check(tree: &Tree, log: &mut Log) {
    for (position, &Node { kind, at }) in tree.nodes.iter().enumerate() {
        let previous = position.checked_sub(1).map(|position| tree.nodes[position].kind);
        // A refusal is in the log, and the search goes on.
        let _ = match kind {
            NodeKind::Unary(UnaryOperator::Complement) => {
                log.require(at, INTEGER_OPERATORS, format_args!("the operator '~'"))
            }
            NodeKind::Binary(operator) => log.require(
                at,
                operator_availability(operator),
                format_args!("the operator '{}'", <&str>::from(operator)),
            ),
            NodeKind::Assign(Some(operator)) => {
                let availability = operator_availability(operator) & Availability::GLSL;
                log.require(at, availability, format_args!("the operator '{}='", <&str>::from(operator)))
            }
            NodeKind::Length => log.require(at, Availability::since(120, 300), format_args!("'.length()'")),
            NodeKind::ConstructorStart if matches!(previous, Some(NodeKind::Array | NodeKind::OpenArray)) => {
                log.require(at, Availability::since(120, 300), format_args!("an array constructor"))
            }
            NodeKind::InterfaceStart(_) => {
                log.require(at, Availability::UNIFORM_BLOCKS, format_args!("an interface block"))
            }
            _ => Ok(()),
        };
    }
    if log.language.has(Availability::SUBSET_RULES) {
        check_subset(tree, log);
    }
}

fn operator_availability(operator: BinaryOperator) -> Availability {
    use BinaryOperator::{BitAnd, BitOr, BitXor, LogicalXor, Remainder, ShiftLeft, ShiftRight};
    match operator {
        Remainder => Availability::REMAINDER,
        ShiftLeft | ShiftRight | BitAnd | BitOr | BitXor => INTEGER_OPERATORS,
        LogicalXor => Availability::GLSL,
        _ => Availability::EVERYWHERE,
    }
}

/// Reports what every version of GLSL has, and the subset does not.
fn check_subset(tree: &Tree, log: &mut Log) {
    use UnaryOperator::{PostDecrement, PostIncrement, PreDecrement, PreIncrement};
    let kind_at = |position: usize| tree.nodes.get(position).map(|node| node.kind);
    let mut in_parameters = false;
    for (position, &Node { kind, at }) in tree.nodes.iter().enumerate() {
        match kind {
            NodeKind::FunctionName(_) => in_parameters = true,
            NodeKind::BodyStart { .. } | NodeKind::Prototype => in_parameters = false,
            _ => {}
        }
        let is_statement = kind_at(position + 1) == Some(NodeKind::ExpressionStatement);
        let is_loop_step = is_statement && kind_at(position + 2) == Some(NodeKind::LoopEnd);
        let follows_variable =
            matches!(kind_at(position.wrapping_sub(1)), Some(NodeKind::Variable | NodeKind::InitializedVariable));
        let what = match kind {
            NodeKind::Select => "the operator '?:'",
            NodeKind::Sequence => "the operator ','",
            NodeKind::Assign(None) if !is_statement => "an assignment inside an expression",
            NodeKind::Unary(PreIncrement | PreDecrement | PostIncrement | PostDecrement) if !is_loop_step => {
                "'++' or '--' outside the step of a 'for'"
            }
            NodeKind::Array | NodeKind::OpenArray => "an array",
            NodeKind::Declarator(_) if follows_variable => "a second name in one declaration",
            NodeKind::Prototype => "a function prototype",
            NodeKind::UnnamedParameter => "a parameter without a name",
            NodeKind::Qualifier(_) if in_parameters => "a qualifier on a parameter",
            NodeKind::Layout(_) | NodeKind::DefaultQualifiers => "a layout other than 'location = N'",
            _ => continue,
        };
        log.unavailable(at, Availability::GLSL, format_args!("{what}"));
    }
}
