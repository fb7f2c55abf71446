//! The catalogue and the limits as JSON, for editors and other tools.

use core::fmt::{self, Display, Write};

use super::{Overloads, names};
use crate::Limits;
use crate::glsl::language::{Availability, EXTENSIONS};
use crate::glsl::tree::BasicType;

/// Writes the `limits`, every extension and every signature of a built-in function, as JSON.
///
/// A signature lists the languages in which each stage has it: versions such as `"330"` and `"300 es"`,
/// extensions, and `"chrisos"`.
pub fn write_catalogue(out: &mut dyn Write, limits: &Limits) -> fmt::Result {
    out.write_str("{\n  \"limits\": {")?;
    separated(out, ",", named(*limits), |out, (name, value)| write!(out, "\n    \"{name}\": {value}"))?;
    out.write_str("\n  },\n  \"extensions\": ")?;
    strings(out, EXTENSIONS.iter().map(|extension| extension.name))?;
    out.write_str(",\n  \"functions\": [")?;
    let signatures = names().flat_map(|name| Overloads::named(name).map(move |overload| (name, overload)));
    separated(out, ",", signatures, |out, (name, overload)| {
        let result = BasicType::Plain(overload.result);
        write!(out, "\n    {{\"name\": \"{name}\", \"result\": \"{result}\", \"parameters\": ")?;
        strings(out, &overload.parameters)?;
        out.write_str(", \"vertex\": ")?;
        languages(out, overload.reach.vertex)?;
        out.write_str(", \"fragment\": ")?;
        languages(out, overload.reach.fragment)?;
        out.write_char('}')
    })?;
    out.write_str("\n  ]\n}\n")
}

fn languages(out: &mut dyn Write, availability: Availability) -> fmt::Result {
    let versions = availability.versions().map(|version| version.directive);
    let extensions = availability.extensions().map(|extension| extension.name);
    strings(out, versions.chain(extensions).chain(availability.contains(Availability::CHRISOS).then_some("chrisos")))
}

/// An array of texts that need no escapes.
fn strings(out: &mut dyn Write, items: impl IntoIterator<Item: Display>) -> fmt::Result {
    out.write_char('[')?;
    separated(out, ", ", items, |out, item| write!(out, "\"{item}\""))?;
    out.write_char(']')
}

fn separated<T>(
    out: &mut dyn Write,
    separator: &str,
    items: impl IntoIterator<Item = T>,
    mut write: impl FnMut(&mut dyn Write, T) -> fmt::Result,
) -> fmt::Result {
    items.into_iter().enumerate().try_for_each(|(position, item)| {
        out.write_str(if position == 0 { "" } else { separator })?;
        write(out, item)
    })
}

fn named(mut limits: Limits) -> impl Iterator<Item = (&'static str, u32)> {
    Limits::NAMES.iter().filter_map(move |&name| Some((name, *limits.by_name(name)?)))
}

#[cfg(all(test, feature = "cli"))]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn the_catalogue_is_json_with_every_limit() {
        let mut text = String::new();
        write_catalogue(&mut text, &Limits::CHRISOS).unwrap();
        let catalogue: Value = serde_json::from_str(&text).unwrap();
        assert_eq!(catalogue["limits"]["tokens"], 768);
        assert_eq!(catalogue["limits"].as_object().unwrap().len(), size_of::<Limits>() / size_of::<u32>());
        let pack = json!({
            "name": "packHalf2x16", "result": "uint", "parameters": ["vec2"], "vertex": ["300 es"], "fragment": ["300 es"]
        });
        assert!(catalogue["functions"].as_array().unwrap().contains(&pack));
    }
}
