//! "Did you mean", and lists in messages.

use core::fmt;

/// Longer names get no suggestion, which bounds the stack.
const LONGEST: usize = 48;
/// How many candidates of about the right length are looked at, which bounds the work.
const MOST_RATED: usize = 512;

/// What HLSL and C call things that GLSL has too, where the spelling would not lead there.
const FOREIGN: [(&str, &str); 10] = [
    ("float2", "vec2"),
    ("float3", "vec3"),
    ("float4", "vec4"),
    ("float3x3", "mat3"),
    ("float4x4", "mat4"),
    ("lerp", "mix"),
    ("rsqrt", "inversesqrt"),
    ("saturate", "clamp"),
    ("ddx", "dFdx"),
    ("ddy", "dFdy"),
];

/// The end of a message that names the likeliest spelling, or nothing.
#[derive(Clone, Copy)]
pub(super) struct Suggestion<'t>(pub Option<&'t str>);

impl<'t> Suggestion<'t> {
    /// The candidate nearest to `wrong`, if about a third of the letters or fewer differ.
    pub fn among(wrong: &str, mut candidates: &mut dyn Iterator<Item = &'t str>) -> Self {
        if let Some(&(_, ours)) = FOREIGN.iter().find(|(theirs, _)| *theirs == wrong) {
            return Self(Iterator::find(&mut candidates, |name| *name == ours));
        }
        let allowed = (wrong.len() + 1) / 3;
        let near = |name: &&str| *name != wrong && name.len().abs_diff(wrong.len()) <= allowed;
        let rated = candidates.filter(near).take(MOST_RATED).filter_map(|name| Some((distance(wrong, name)?, name)));
        Self(rated.filter(|&(edits, _)| edits <= allowed).min_by_key(|&(edits, _)| edits).map(|(_, name)| name))
    }
}

impl fmt::Display for Suggestion<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.map_or(Ok(()), |name| write!(f, "; did you mean '{name}'?"))
    }
}

/// How many letters must be added, dropped, changed or swapped with a neighbour. Case does not count.
fn distance(a: &str, b: &str) -> Option<usize> {
    if a.len() > LONGEST || b.len() > LONGEST {
        return None;
    }
    let same = |i: usize, j: usize| a.as_bytes()[i - 1].eq_ignore_ascii_case(&b.as_bytes()[j - 1]);
    let mut previous: [u8; LONGEST + 1] = core::array::from_fn(|j| j as u8);
    let mut before = previous;
    for i in 1..=a.len() {
        let mut row = [i as u8; LONGEST + 1];
        for j in 1..=b.len() {
            row[j] = (previous[j - 1] + u8::from(!same(i, j))).min(previous[j] + 1).min(row[j - 1] + 1);
            if i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j) {
                row[j] = row[j].min(before[j - 2] + 1);
            }
        }
        (before, previous) = (previous, row);
    }
    Some(previous[b.len()].into())
}

/// Writes the first few `items` with commas between them, and `...` for the rest.
pub(super) fn write_list(f: &mut dyn fmt::Write, items: impl Iterator<Item = impl fmt::Display>) -> fmt::Result {
    const MOST: usize = 12;
    for (position, item) in items.take(MOST + 1).enumerate() {
        match position {
            0 => write!(f, "{item}"),
            MOST => f.write_str(", ..."),
            _ => write!(f, ", {item}"),
        }?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn suggest(wrong: &str) -> Option<&'static str> {
        Suggestion::among(wrong, &mut ["color", "normal", "normalize", "uv", "x"].into_iter()).0
    }

    #[test]
    fn slips_find_their_name() {
        assert_eq!(suggest("colour"), Some("color"));
        assert_eq!(suggest("nromal"), Some("normal"));
        assert_eq!(suggest("normalise"), Some("normalize"));
        assert_eq!(suggest("UV"), Some("uv"));
    }

    #[test]
    fn other_names_find_nothing() {
        assert_eq!(suggest("y"), None);
        assert_eq!(suggest("position"), None);
        assert_eq!(suggest(&"color".repeat(20)), None);
    }
}
