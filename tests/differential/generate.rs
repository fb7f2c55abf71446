//! Random GLSL programs whose results the specification decides.
//!
//! Integers and booleans never depend on floats, so no branch does. Every float stays between -1 and 1, and no
//! operation magnifies an error, so rounding adds up but cannot grow. Expressions have no side effects.

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Bool,
    Int,
    Uint,
    Float,
}

#[derive(Clone, Copy, PartialEq)]
struct Type(Kind, usize);

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (scalar, prefix) = [("bool", "b"), ("int", "i"), ("uint", "u"), ("float", "")][self.0 as usize];
        if self.1 == 1 { f.write_str(scalar) } else { write!(f, "{prefix}vec{}", self.1) }
    }
}

/// A variable, or a part of one. `#` in its path stands for an index below `length`.
#[derive(Clone)]
struct Place {
    path: String,
    ty: Type,
    length: usize,
    writable: bool,
}

struct Function {
    name: String,
    result: Type,
    /// With their qualifiers.
    parameters: Vec<(&'static str, Type)>,
}

/// What a jump could leave.
#[derive(Clone, Copy)]
struct Around {
    depth: u32,
    /// The switches inside the innermost loop, if there is one.
    switches_in_loop: Option<u32>,
    result: Option<Type>,
}

struct Generator {
    random: Rng,
    places: Vec<Place>,
    functions: Vec<Function>,
    names: usize,
}

/// Declares `void run(int id, out uvec4 exact, out vec4 near)`, which reads `ivec4 ints[4]`, `vec4 floats[4]`,
/// the global `vec4 varied`, and the textures `picture` and `layers`.
///
/// Mesa's time grows faster than a program's length, so only one seed in eight may give a long one.
pub fn program(seed: u64) -> String {
    const LONG_BYTES: usize = 7000;
    let mut random = Rng::with_seed(seed);
    let may_be_long = random.u8(..8) == 0;
    loop {
        let text = any_program(random.fork());
        if may_be_long || text.len() < LONG_BYTES {
            return text;
        }
    }
}

fn any_program(random: Rng) -> String {
    let fixed = |path: &str, ty, length| Place { path: path.into(), ty, length, writable: false };
    let places = vec![fixed("ints[#]", Type(Kind::Int, 4), 4), fixed("floats[#]", Type(Kind::Float, 4), 4)];
    let mut it = Generator { random, places, functions: Vec::new(), names: 0 };
    let mut text =
        "uniform ivec4 ints[4];\nuniform vec4 floats[4];\nstruct Pair { ivec2 first; vec3 second[2]; };\n".to_owned();
    text += "uniform sampler2D picture;\nuniform sampler2DArray layers;\nint lane;\nvec4 varied;\n";
    it.places.push(fixed("varied", Type(Kind::Float, 4), 0));
    it.places.extend([(); 3].map(|()| fixed("lane", Type(Kind::Int, 1), 0)));
    for ty in [Type(Kind::Uint, 4), Type(Kind::Float, 4)] {
        let (name, value) = (it.name(), it.literal(ty));
        text += &format!("{ty} {name} = {value};\n");
        it.declare(name, ty, 0);
    }
    for _ in 0..it.random.usize(..4) {
        text += &it.function();
    }
    text += "void run(int id, out uvec4 exact, out vec4 near) {\nlane = id;\n";
    text += &it.statements(4..10, Around { depth: 3, switches_in_loop: None, result: None });
    text += "exact = uvec4(0u);\nnear = vec4(0.0);\n";
    for place in it.places.clone().iter().filter(|place| place.writable) {
        for index in 0..place.length.max(1) {
            let value = swizzle(&place.path.replace('#', &index.to_string()), place.ty.1, &[0, 1, 2, 3]);
            text += &match place.ty.0 {
                Kind::Float => format!("near = vec4({value}) - near.yzwx;\n"),
                _ => format!("exact = exact.yzwx * 31u + uvec4({value});\n"),
            };
        }
    }
    text + "}\n"
}

/// Those components of a value that has `width`, or a scalar as it is.
fn swizzle(value: &str, width: usize, components: &[usize]) -> String {
    let letters: String = components.iter().map(|component| b"xyzw"[component % width] as char).collect();
    if width == 1 { value.to_owned() } else { format!("{value}.{letters}") }
}

impl Generator {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("n{}", self.names)
    }

    fn any_type(&mut self) -> Type {
        Type(
            self.pick(&[Kind::Bool, Kind::Int, Kind::Int, Kind::Uint, Kind::Float, Kind::Float]),
            self.pick(&[1, 1, 2, 3, 4]),
        )
    }

    fn declare(&mut self, path: String, ty: Type, length: usize) {
        self.places.push(Place { path, ty, length, writable: true });
    }

    fn literal(&mut self, ty: Type) -> String {
        let mut scalar = || {
            let wide = self.random.i32(..) >> self.random.u32(..32);
            let number = self.pick(&[0, 1, -1, 2, 7, 8, wide, wide, wide]);
            match ty.0 {
                Kind::Bool => (number % 2 == 0).to_string(),
                Kind::Int => format!("int({}u)", number.cast_unsigned()),
                Kind::Uint => format!("{}u", number.cast_unsigned()),
                Kind::Float => format!(
                    "{:?}",
                    if number.unsigned_abs() < 2 { number as f32 } else { (number % 100) as f32 / 100.0 }
                ),
            }
        };
        format!("{ty}({})", (0..ty.1).map(|_| scalar()).collect::<Vec<_>>().join(", "))
    }

    fn index(&mut self, length: usize, depth: u32) -> String {
        match depth > 0 && self.random.bool() {
            true => format!("int({} % {length}u)", self.expression(Type(Kind::Uint, 1), depth - 1)),
            false => self.random.usize(..length).to_string(),
        }
    }

    fn path(&mut self, place: &Place, depth: u32) -> String {
        if place.length == 0 { place.path.clone() } else { place.path.replace('#', &self.index(place.length, depth)) }
    }

    fn read(&mut self, ty: Type, depth: u32) -> String {
        let is_float = |kind| kind == Kind::Float;
        let places: Vec<_> =
            self.places.iter().filter(|place| is_float(place.ty.0) == is_float(ty.0)).cloned().collect();
        let place = self.pick(&places);
        let path = self.path(&place, depth);
        if ty.1 == 1 && place.ty.1 > 1 && self.random.bool() {
            return format!("{ty}({path}[{}])", self.index(place.ty.1, depth));
        }
        let components: Vec<_> = (0..ty.1).map(|_| self.random.usize(..4)).collect();
        format!("{ty}({})", swizzle(&path, place.ty.1, &components))
    }

    /// In the forms, `$` is a value of the wanted type, and `T` that type. `S` is a scalar of its kind, `I`, `U` and `B`
    /// are of its width, `C` is a condition, `J` is an `ivec2`, and `V` is a `vec3`.
    fn expression(&mut self, ty: Type, depth: u32) -> String {
        const ANY: &[&str] = &["(C ? $ : $)", "T(S)"];
        const INTEGERS: &[&str] = &[
            "($ + $)",
            "($ - $)",
            "($ * $)",
            "($ * S)",
            "($ & $)",
            "($ | $)",
            "($ ^ $)",
            "(~$)",
            "(-$)",
            "min($, $)",
            "max($, S)",
            "($ << (U & 31u))",
            "($ >> (I & 31))",
            "T(U / (U | 1u))",
            "T(U % ((U & 255u) + 1u))",
            "T(B)",
            "T(abs(I >> 1))",
            "T((I & 0xffffff) / ((I & 63) + 1))",
            "T((I & 0xffffff) % ((I & 63) + 1))",
            "T(sign(I))",
            "T(clamp(I, -9, 99))",
            "T(texelFetch(picture, J & 1, J.x & 1).g * 255.0 + 0.5)",
        ];
        const FLOATS: &[&str] = &[
            "(0.5 * ($ + $))",
            "(($ - $) / 2.0)",
            "($ * $ * 0.5)",
            "(0.25 * $ * S + 0.5 * $)",
            "(-$)",
            "abs($)",
            "min($, $)",
            "max($, S)",
            "sin($)",
            "cos($)",
            "clamp($, -0.5, 0.25)",
            "mix($, $, 0.3)",
            "mix($, $, B)",
            "(0.6 * smoothstep(-1.0, 1.0, $))",
            "(0.5 * exp2($))",
            // Mesa 22.3 folds `exp2(scalar * log2(vector))` wrongly.
            "(T(0.5) * log2($ + 2.5))",
            "(0.5 * sqrt($ + 2.0))",
            "inversesqrt($ + 2.0)",
            "(0.5 * $ / ($ + 2.0))",
            "(0.2 * pow($ + 2.0, T(1.3)))",
            "atan($)",
            "tanh($)",
            "(0.5 * asin(0.7 * $))",
            "(T(I & 255) / 255.0)",
            "(T(U % 1000u) * 0.001)",
            "(floor(T(I & 63) * 0.25) / 16.0)",
            "mod(T(I & 63) * 0.375, 1.0)",
            "T(dot(V, V) / 6.0)",
            "T(0.5 * length(V))",
            "T(0.25 * cross(V, V).y)",
            "T((mat3(V, V, V) * V).z / 6.0)",
            "T(normalize(V + 3.0).x)",
            // Filters may round their weights to eight bits.
            "T(0.02 * textureLod(picture, V.xy, floats[0].x + 1.0))",
            "T(0.02 * textureLodOffset(picture, V.xy, 0.0, ivec2(1, -2)).wzyx)",
            "T(0.04 * textureLod(layers, vec3(V.xy, J.x & 3), 0.0))",
        ];
        const CONDITIONS: &[&str] = &[
            "($ && $)",
            "($ || $)",
            "($ ^^ $)",
            "(!$)",
            "(I < I)",
            "(U >= U)",
            "((I & 3) == 1)",
            "((U & 4u) != 0u)",
            "any(W)",
            "all(W)",
            "(W == W)",
        ];
        const MASKS: &[&str] =
            &["not($)", "lessThan(I, I)", "greaterThanEqual(U, U)", "equal(I & 1, I & 1)", "notEqual($, $)"];
        if depth == 0 || self.random.u8(..6) == 0 {
            return if self.random.u8(..5) == 0 { self.literal(ty) } else { self.read(ty, depth) };
        }
        let forms = match ty {
            _ if self.random.u8(..8) == 0 => ANY,
            Type(Kind::Bool, 1) => CONDITIONS,
            Type(Kind::Bool, _) => MASKS,
            Type(Kind::Float, _) => FLOATS,
            _ => INTEGERS,
        };
        let fill = |letter| {
            let part = match letter {
                '$' => ty,
                'S' => Type(ty.0, 1),
                'I' => Type(Kind::Int, ty.1),
                'U' => Type(Kind::Uint, ty.1),
                'B' => Type(Kind::Bool, ty.1),
                'C' => Type(Kind::Bool, 1),
                'W' => Type(Kind::Bool, 3),
                'J' => Type(Kind::Int, 2),
                'V' => Type(Kind::Float, 3),
                _ => return None,
            };
            Some(part)
        };
        // A capital inside a word, as in `lessThan`, is no placeholder.
        let form = self.pick(forms);
        let letters = form.chars().zip(" ".chars().chain(form.chars()));
        letters
            .map(|(letter, before)| match (letter, fill(letter)) {
                _ if before.is_alphabetic() => letter.to_string(),
                ('T', _) => ty.to_string(),
                (_, Some(part)) => self.expression(part, depth - 1),
                _ => letter.to_string(),
            })
            .collect()
    }

    fn condition(&mut self) -> String {
        self.expression(Type(Kind::Bool, 1), 2)
    }

    fn statements(&mut self, count: std::ops::Range<usize>, around: Around) -> String {
        (0..self.random.usize(count)).map(|_| self.statement(around)).collect()
    }

    fn block(&mut self, around: Around) -> String {
        let visible = self.places.len();
        let text = self.statements(1..4, Around { depth: around.depth - 1, ..around });
        self.places.truncate(visible);
        format!("{{\n{text}}}")
    }

    fn statement(&mut self, around: Around) -> String {
        match self.random.u8(..if around.depth == 0 { 9 } else { 15 }) {
            0..2 => self.declaration(),
            2..6 => self.assignment(),
            6 => self.call(),
            7..9 => self.jump(around),
            9..11 => format!("if ({}) {}\n", self.condition(), self.block(around)),
            11 => format!("if ({}) {} else {}\n", self.condition(), self.block(around), self.block(around)),
            12..14 => self.repetition(Around { switches_in_loop: Some(0), ..around }),
            _ => {
                let selector = self.index(5, 2);
                let around = Around { switches_in_loop: around.switches_in_loop.map(|count| count + 1), ..around };
                let mut arm =
                    |label| format!("{label}: {}\n{}", self.block(around), self.pick(&["break;\n", "break;\n", ""]));
                format!(
                    "switch ({selector}) {{\n{}}}\n",
                    ["case 2", "case 0: case 4", "default", "case 1"].map(&mut arm).concat()
                )
            }
        }
    }

    fn declaration(&mut self) -> String {
        let (name, ty, (ints, floats)) = (self.name(), self.any_type(), (Type(Kind::Int, 2), Type(Kind::Float, 3)));
        let values = |it: &mut Self, ty, count| (0..count).map(|_| it.expression(ty, 2)).collect::<Vec<_>>().join(", ");
        let (text, places) = match self.random.u8(..7) {
            0 => (format!("{ty} {name}[3] = {ty}[]({})", values(self, ty, 3)), vec![("[#]", ty, 3)]),
            1 => (format!("mat2x3 {name} = mat2x3({})", values(self, floats, 2)), vec![("[#]", floats, 2)]),
            2 => {
                let text =
                    format!("Pair {name} = Pair({}, vec3[]({}))", values(self, ints, 1), values(self, floats, 2));
                (text, vec![(".first", ints, 0), (".second[#]", floats, 2)])
            }
            _ => (format!("{ty} {name} = {}", self.expression(ty, 3)), vec![("", ty, 0)]),
        };
        places.into_iter().for_each(|(part, ty, length)| self.declare(format!("{name}{part}"), ty, length));
        text + ";\n"
    }

    fn assignment(&mut self) -> String {
        let places: Vec<_> = self.places.iter().filter(|place| place.writable).cloned().collect();
        let place = self.pick(&places);
        let (path, Type(kind, width)) = (self.path(&place, 2), place.ty);
        let mut components: Vec<_> = (0..width).collect();
        self.random.shuffle(&mut components);
        components.truncate(self.random.usize(1..=width));
        let (target, ty) = match self.random.u8(..4) {
            0 if width > 1 => (format!("{path}[{}]", self.index(width, 2)), Type(kind, 1)),
            1 => (swizzle(&path, width, &components), Type(kind, components.len())),
            _ => (path, place.ty),
        };
        let operator =
            if matches!(kind, Kind::Int | Kind::Uint) { self.pick(&["=", "+=", "-=", "*=", "^=", "++"]) } else { "=" };
        if operator == "++" {
            format!("{target}++;\n")
        } else {
            format!("{target} {operator} {};\n", self.expression(ty, 3))
        }
    }

    /// Passes fresh variables, since what a callee does to a global that it was also given is left open.
    fn call(&mut self) -> String {
        if self.functions.is_empty() {
            return self.assignment();
        }
        let Function { name, result, parameters } = &self.functions[self.random.usize(..self.functions.len())];
        let (callee, result, parameters) = (name.clone(), *result, parameters.clone());
        let (mut text, mut arguments) = (String::new(), Vec::new());
        for (_, ty) in parameters {
            let name = self.name();
            text += &format!("{ty} {name} = {};\n", self.expression(ty, 2));
            self.declare(name.clone(), ty, 0);
            arguments.push(name);
        }
        let name = self.name();
        self.declare(name.clone(), result, 0);
        format!("{text}{result} {name} = {callee}({});\n", arguments.join(", "))
    }

    fn jump(&mut self, around: Around) -> String {
        let jump = match (around.switches_in_loop.filter(|_| self.random.u8(..4) > 0), around.result) {
            (Some(0 | 1), _) => self.pick(&["break", "continue"]).to_owned(),
            // Mesa 22.3 takes a `continue` in two switches for a restart of the outer one.
            (Some(_), _) => "break".to_owned(),
            (None, Some(result)) => format!("return {}", self.expression(result, 2)),
            (None, None) => return self.assignment(),
        };
        format!("if ({}) {jump};\n", self.condition())
    }

    fn repetition(&mut self, around: Around) -> String {
        let (counter, bound) = (self.name(), self.index(5, 2));
        self.places.push(Place { path: counter.clone(), ty: Type(Kind::Int, 1), length: 0, writable: false });
        let body = self.block(around);
        self.places.pop();
        match self.random.u8(..4) {
            0 => format!("{{ int {counter} = 0; while ({counter}++ < {bound}) {body} }}\n"),
            // If lanes pass this test at different times, Mesa 22.3 can give all of them a value of the last round.
            1 => format!("{{ int {counter} = 4; do {body} while (--{counter} > (ints[1].y & 3)); }}\n"),
            _ => format!("for (int {counter} = 0; {counter} <= {bound}; {counter}++) {body}\n"),
        }
    }

    fn function(&mut self) -> String {
        let (name, result, visible) = (self.name(), self.any_type(), self.places.len());
        let parameters: Vec<_> =
            (0..self.random.usize(..4)).map(|_| (self.pick(&["in", "inout", "out"]), self.any_type())).collect();
        let (mut declared, mut body) = (Vec::new(), String::new());
        for &(qualifier, ty) in &parameters {
            let name = self.name();
            declared.push(format!("{qualifier} {ty} {name}"));
            if qualifier == "out" {
                body += &format!("{name} = {};\n", self.expression(ty, 1));
            }
            self.declare(name, ty, 0);
        }
        body += &self.statements(1..5, Around { depth: 2, switches_in_loop: None, result: Some(result) });
        let text =
            format!("{result} {name}({}) {{\n{body}return {};\n}}\n", declared.join(", "), self.expression(result, 2));
        self.places.truncate(visible);
        self.functions.push(Function { name, result, parameters });
        text
    }
}
