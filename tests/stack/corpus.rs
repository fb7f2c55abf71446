//! The sources in a file of the conformance corpus.

#![allow(dead_code, reason = "the runner's reader of dEQP files has more than is needed here")]

#[path = "../conformance/runner/deqp/parse.rs"]
mod parse;
#[path = "../conformance/runner/deqp/template.rs"]
mod template;
#[path = "../conformance/runner/deqp/value.rs"]
mod value;

use std::path::Path;

/// Vertex and fragment sources. A lone shader is tried as either stage.
pub fn programs(path: &Path) -> Vec<[String; 2]> {
    let text = String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("shader_test") => vec![["[vertex shader]", "[fragment shader]"].map(|title| section(&text, title))],
        Some("test") => parse::parse(&text).unwrap().iter().map(filled_in).collect(),
        Some("vert" | "vs" | "vsh" | "frag" | "fs" | "fsh" | "glsl") => vec![[text.clone(), text]],
        _ => Vec::new(),
    }
}

fn section(text: &str, title: &str) -> String {
    let source = text.split_once(title).and_then(|(_, rest)| rest.split("\n[").next()).unwrap_or_default();
    let required = regex_lite::Regex::new(r"GLSL (ES )?>= (\d)\.(\d\d)").unwrap().captures(text);
    match required.filter(|_| !source.contains("#version ")) {
        Some(found) if found.get(1).is_some() && &found[2] == "3" => format!("#version 300 es\n{source}"),
        Some(found) => format!("#version {}{}\n{source}", &found[2], &found[3]),
        None => source.to_owned(),
    }
}

fn filled_in(case: &parse::Description) -> [String; 2] {
    let (vertex, fragment) = (case.both.as_ref().unwrap_or(&case.vertex), case.both.as_ref().unwrap_or(&case.fragment));
    let sources = [case.vertex_source(vertex), case.fragment_source(fragment)];
    sources.map(|source| if source.contains("#version") { source } else { format!("#version 100\n{source}") })
}
