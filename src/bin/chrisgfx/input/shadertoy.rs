//! Shadertoy's shaders, which have `mainImage` for a `main`, and declare no inputs.

use std::collections::HashSet;

use chrisgfx::csir::Stage;
use chrisgfx::glsl::Severity;

use super::Language;
use super::text::{Framing, Text};

const UNIFORMS: [(&str, &str); 10] = [
    ("vec3", "iResolution"),
    ("float", "iTime"),
    ("float", "iTimeDelta"),
    ("float", "iFrameRate"),
    ("int", "iFrame"),
    ("vec4", "iMouse"),
    ("vec4", "iDate"),
    ("float", "iSampleRate"),
    ("float[4]", "iChannelTime"),
    ("vec3[4]", "iChannelResolution"),
];
const CHANNELS: [&str; 4] = ["iChannel0", "iChannel1", "iChannel2", "iChannel3"];
/// The site has renamed these, but copies from before still go round.
const OLD_NAMES: [(&str, &str); 3] = [("iGlobalTime", "iTime"), ("texture2D", "texture"), ("textureCube", "texture")];

const PROLOGUE: &str = "\
#ifdef GL_ES
precision highp float;
precision highp int;
#if __VERSION__ >= 300
precision highp sampler3D;
#endif
#endif
#ifndef HW_PERFORMANCE
#define HW_PERFORMANCE 1
#endif
";

const MAIN: &str = "\
#if __VERSION__ >= 130
out vec4 shadertoy_color;
#else
#define shadertoy_color gl_FragColor
#endif
void main() { shadertoy_color = vec4(0, 0, 0, 1); mainImage(shadertoy_color, gl_FragCoord.xy); }
";

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
}

pub fn is_one(text: &Text) -> bool {
    words(text.code()).any(|word| word == "mainImage") && !regex!(r"\bvoid\s+main\s*\(").is_match(text.code())
}

/// The site's declarations, but for those that the shader has itself.
pub fn framing(language: &Language, text: &Text) -> Framing {
    let used: HashSet<_> = words(text.code()).collect();
    let declarations = regex!(r"\buniform\b[^;\n]*").find_iter(text.code());
    let declared: HashSet<_> = declarations.flat_map(|declaration| words(declaration.as_str())).collect();

    let mut common = PROLOGUE.to_owned();
    for (ty, name) in UNIFORMS.into_iter().filter(|(_, name)| !declared.contains(name)) {
        let (element, length) = ty.split_at(ty.find('[').unwrap_or(ty.len()));
        common += &format!("uniform {element} {name}{length};\n");
    }
    let macros = regex!(r"#[ \t]*define[ \t]+(\w+)").captures_iter(text.code());
    let macros: HashSet<_> = macros.map(|definition| definition[1].to_owned()).collect();
    for (old, new) in OLD_NAMES {
        if used.contains(old) && !declared.contains(old) && !macros.contains(old) {
            common += &format!("#if __VERSION__ >= 130\n#define {old} {new}\n#endif\n");
        }
    }

    // As on the site, `main` has to come before a macro that renames `mainImage`. It comes after any other.
    let mut epilogue = MAIN;
    if regex!(r"#[ \t]*define[ \t]+mainImage[\s\\]").is_match(text.code()) {
        common += "void mainImage(out vec4, in vec2);\n";
        common += std::mem::take(&mut epilogue);
    }

    // `iChannel` alone is pasted to a number by a macro.
    let is_wanted = |name: &&str| (used.contains(name) || used.contains("iChannel")) && !declared.contains(name);
    let channels: Vec<_> = CHANNELS.into_iter().filter(is_wanted).collect();
    let with_types = |types: &[&str]| {
        let lines: String = types.iter().zip(&channels).map(|(ty, name)| format!("uniform {ty} {name};\n")).collect();
        let prologue = common.clone() + &lines;
        Framing { name: "<Shadertoy>", version: Some("300 es"), allows_late_version: true, prologue, epilogue }
    };
    with_types(&channel_types(channels.len(), |types| count_errors(language, text, &with_types(types))))
}

/// The site keeps a channel's type outside the text, so each gets the first type with which the fewest errors remain.
fn channel_types(count: usize, errors_with: impl Fn(&[&str]) -> usize) -> Vec<&'static str> {
    let mut best = vec!["sampler2D"; count];
    let mut fewest = if count == 0 { 0 } else { errors_with(&best) };
    for channel in 0..count {
        for ty in ["samplerCube", "sampler3D"] {
            if fewest == 0 {
                return best;
            }
            let mut types = best.clone();
            types[channel] = ty;
            let errors = errors_with(&types);
            if errors < fewest {
                best = types;
                fewest = errors;
            }
        }
    }
    best
}

fn count_errors(language: &Language, text: &Text, framing: &Framing) -> usize {
    const MOST_ERRORS: u32 = 1000;
    let mut options = language.options();
    options.limits.errors = MOST_ERRORS;
    let compiler = chrisgfx::program::Compiler::new(chrisgfx::platform::Host::shared(), options);
    let mut errors = 0;
    let compiled = compiler.compile_reporting(Stage::Fragment, text.assemble(framing).sources(), &mut |diagnostic| {
        errors += usize::from(diagnostic.severity == Severity::Error);
    });
    errors.max(compiled.is_err().into())
}
