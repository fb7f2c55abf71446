//! The values of numbers.

use core::num::IntErrorKind;

use super::Refused;
use super::language::Availability;
use super::log::Log;
use super::source::Location;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Literal {
    Int(i32),
    Uint(u32),
    Float(f32),
    Bool(bool),
}

pub(super) struct Integer {
    /// Saturated.
    pub value: u64,
    radix: u32,
    is_unsigned: bool,
}

/// The decimal, octal or hexadecimal integer that `text` is, if it is one.
pub(super) fn integer(text: &str) -> Option<Integer> {
    let unsigned = text.strip_suffix(['u', 'U']);
    let digits = unsigned.unwrap_or(text);
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&digits[2..], 16),
        [b'0', ..] => (digits, 8),
        _ => (digits, 10),
    };
    if !digits.chars().all(|digit| digit.is_digit(radix)) {
        return None;
    }
    let value = match u64::from_str_radix(digits, radix) {
        Ok(value) => value,
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => u64::MAX,
        Err(_) => return None,
    };
    Some(Integer { value, radix, is_unsigned: unsigned.is_some() })
}

/// The value of `text`, which starts like a number.
pub(super) fn number(text: &str, at: Location, log: &mut Log) -> Result<Literal, Refused> {
    let decimal =
        || log.language.has(Availability::DECIMALS_WITH_ZEROS).then(|| integer(text.trim_start_matches('0')))?;
    if let Some(Integer { value, radix, is_unsigned }) = integer(text).or_else(decimal) {
        if radix == 16 {
            log.require(at, Availability::GLSL, format_args!("a hexadecimal number"))?;
        }
        if is_unsigned {
            log.require(at, Availability::since(130, 300), format_args!("the suffix 'u'"))?;
        }
        if value > u32::MAX.into() {
            let message = format_args!("the number {text} does not fit in 32 bits");
            if log.language.has(Availability::since(130, 300)) {
                return Err(log.error(at, message));
            }
            log.warning(at, message);
        }
        return Ok(if is_unsigned { Literal::Uint(value as u32) } else { Literal::Int(value as i32) });
    }
    let suffixed = text.strip_suffix(['f', 'F']);
    let digits = suffixed.unwrap_or(text);
    let (true, Ok(value)) = (digits.contains(['.', 'e', 'E']), digits.parse()) else {
        let cause = match suffixed {
            _ if !digits.bytes().all(|byte| byte.is_ascii_digit()) => "",
            Some(_) => ": the suffix needs a '.' before it",
            None => ": a leading 0 makes it octal",
        };
        return Err(log.error(at, format_args!("invalid number '{text}'{cause}")));
    };
    if suffixed.is_some() && log.language.has(Availability::GLSL_110) {
        // Drivers take it, so shaders without a #version line have come to rely on it.
        log.warning(at, format_args!("the suffix 'f' belongs to GLSL 1.20 and later"));
    } else if suffixed.is_some() {
        log.require(at, Availability::since(120, 300), format_args!("the suffix 'f'"))?;
    }
    Ok(Literal::Float(value))
}
