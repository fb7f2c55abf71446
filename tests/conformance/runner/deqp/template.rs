//! Fills the placeholders of a source, and writes the other stage for a source that is given once.

use super::parse::Description;
use super::value::{Type, Value};

fn each<'v>(values: impl IntoIterator<Item = &'v Value>, line: impl Fn(&Value) -> String) -> String {
    values.into_iter().map(|value| line(value) + "\n").collect()
}

fn not_float(values: &[Value]) -> impl Iterator<Item = &Value> {
    values.iter().filter(|value| !value.ty.is_float())
}

fn fill(source: &str, placeholders: &[(&str, String)]) -> String {
    placeholders.iter().fold(source.to_owned(), |source, (name, text)| {
        source
            .replace(&format!("${{{name}}}"), text)
            .replace(&format!("${{{name}:single-line}}"), &text.replace('\n', " "))
    })
}

impl Description {
    pub fn vertex_source(&self, source: &str) -> String {
        let (attribute, varying) = if self.is_es3 { ("in", "out") } else { ("attribute", "varying") };
        let inputs = format!("{attribute} highp vec4 dEQP_Position;\n") + &carriers(&self.inputs, attribute, "a_");
        let outputs = carriers(&self.outputs, varying, "v_")
            + &each(not_float(&self.outputs), |Value { ty, name, .. }| format!("{ty} {name};"));
        let setup = each(not_float(&self.inputs), |Value { ty, name, .. }| format!("{ty} {name} = {ty}(a_{name});"));
        let position = "gl_Position = dEQP_Position;\n".to_owned();
        let results =
            each(not_float(&self.outputs), |Value { ty, name, .. }| format!("v_{name} = {}({name});", ty.as_float()));
        let placeholders = [
            ("DECLARATIONS", inputs.clone() + &outputs),
            ("VERTEX_DECLARATIONS", inputs + &self.uniform_declarations()),
            ("SETUP", setup.clone()),
            ("VERTEX_SETUP", setup),
            ("OUTPUT", position.clone() + &results),
            ("VERTEX_OUTPUT", position),
            ("POSITION_FRAG_COLOR", "gl_Position".into()),
        ];
        fill(source, &placeholders)
    }

    pub fn fragment_source(&self, source: &str) -> String {
        let results = each(&self.outputs, |Value { ty, name, .. }| format!("uniform {ty} ref_{name};\n{ty} {name};"));
        let declarations = self.comparers(|_| true) + &results;
        let setup = each(not_float(&self.inputs), |Value { ty, name, .. }| {
            // Interpolation may leave an integer a little short.
            format!("{ty} {name} = {ty}(v_{name}{});", if ty.scalar.is_integer() { " * 1.0025" } else { "" })
        });
        let verdict = self.verdict(|Value { name, .. }| format!("isOk({name}, ref_{name})"));
        let placeholders = [
            ("DECLARATIONS", declarations.clone() + &carriers(&self.inputs, self.fragment_input(), "v_")),
            ("FRAGMENT_DECLARATIONS", declarations + &self.uniform_declarations()),
            ("SETUP", setup),
            ("OUTPUT", verdict.clone()),
            ("FRAGMENT_OUTPUT", verdict),
            ("POSITION_FRAG_COLOR", self.color().into()),
            ("FRAG_COLOR", self.color().into()),
        ];
        fill(source, &placeholders)
    }

    /// A vertex shader that hands each input, from the attribute `a_NAME`, to the fragment shader under test.
    pub fn feeding_vertex_source(&self) -> String {
        let (attribute, varying) = if self.is_es3 { ("in", "out") } else { ("attribute", "varying") };
        let attributes =
            each(&self.inputs, |Value { ty, name, .. }| format!("{attribute} {} a_{name};", ty.as_float()));
        let copies = each(&self.inputs, |value| format!("{} = a_{};", value.carrier("v_"), value.name));
        let (version, varyings) = (self.version_line(), carriers(&self.inputs, varying, "v_"));
        format!(
            "{version}{attribute} vec4 dEQP_Position;\n{attributes}{varyings}void main() {{\ngl_Position = dEQP_Position;\n{copies}}}\n"
        )
    }

    /// A fragment shader that compares each output of the vertex shader under test.
    pub fn judging_fragment_source(&self) -> String {
        let references = each(&self.outputs, |Value { ty, name, .. }| format!("uniform {} ref_{name};", ty.as_float()));
        let verdict = self.verdict(|Value { ty, name, .. }| match ty.is_float() {
            true => format!("isOk({name}, ref_{name})"),
            false => format!("floor(v_{name} + 0.5) == ref_{name}"),
        });
        let (version, comparers) = (self.version_line(), self.comparers(Type::is_float));
        let varyings = carriers(&self.outputs, self.fragment_input(), "v_");
        format!("{version}precision mediump float;\n{comparers}{varyings}{references}void main() {{\n{verdict}}}\n")
    }

    fn version_line(&self) -> &'static str {
        if self.is_es3 { "#version 300 es\n" } else { "" }
    }

    fn fragment_input(&self) -> &'static str {
        if self.is_es3 { "in" } else { "varying" }
    }

    fn color(&self) -> &'static str {
        if self.is_es3 { "dEQP_FragColor" } else { "gl_FragColor" }
    }

    /// A member of a struct is declared by the source itself.
    fn uniform_declarations(&self) -> String {
        let loose = self.uniforms.iter().filter(|value| !value.name.contains('.'));
        each(loose, |Value { ty, name, .. }| format!("uniform {ty} {name};"))
    }

    /// The colour output, and an `isOk` for each type of output that is `wanted`.
    fn comparers(&self, wanted: fn(Type) -> bool) -> String {
        let mut functions: Vec<_> =
            self.outputs.iter().map(|value| value.ty).filter(|&ty| wanted(ty)).map(comparer).collect();
        functions.sort();
        functions.dedup();
        functions.concat() + if self.is_es3 { "layout(location = 0) out mediump vec4 dEQP_FragColor;\n" } else { "" }
    }

    /// Statements that give white if every output passes `test`.
    fn verdict(&self, test: impl Fn(&Value) -> String) -> String {
        let tests: Vec<_> = self.outputs.iter().map(test).collect();
        match self.color() {
            color if tests.is_empty() => format!("{color} = vec4(1.0);\n"),
            color => format!("bool RES = {};\n{color} = vec4(RES, RES, RES, 1.0);\n", tests.join(" && ")),
        }
    }
}

/// Declares the floats in which `values` cross an interface.
fn carriers(values: &[Value], qualifier: &str, prefix: &str) -> String {
    each(values, |value| format!("{qualifier} {} {};", value.ty.as_float(), value.carrier(prefix)))
}

fn comparer(ty: Type) -> String {
    let test = match (ty.columns, ty.rows) {
        _ if !ty.is_float() => "a == b".into(),
        (1, 1) => "abs(a - b) <= 0.05 * abs(b) + 0.05".into(),
        (1, _) => "all(lessThanEqual(abs(a - b), 0.05 * abs(b) + 0.05))".into(),
        (columns, rows) => {
            let column = |column| format!("all(lessThanEqual(abs(a[{column}] - b[{column}]), vec{rows}(0.05)))");
            (0..columns).map(column).collect::<Vec<_>>().join(" && ")
        }
    };
    format!("bool isOk({ty} a, {ty} b) {{ return {test}; }}\n")
}
