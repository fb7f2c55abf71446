//! Reading `scene.txt`.

use std::path::{Path, PathBuf};
use std::str::{FromStr, SplitWhitespace};

use anyhow::{Context, Result, bail, ensure};
use chrisgfx::gfx3d::{
    Blend, Compare, Component, Cull, Element, Filter, Format, Sampler, State, TextureDescriptor, Wrap,
};

use crate::files;
use crate::picture::Size;

/// Something that a line of the file asked for, with that line's number.
pub struct Line<T> {
    pub number: usize,
    pub item: T,
}

pub struct MeshFiles {
    pub vertices: PathBuf,
    pub indices: PathBuf,
}

pub struct TextureFile {
    pub sampler_name: String,
    pub path: PathBuf,
    pub descriptor: TextureDescriptor,
    pub sampler: Sampler,
}

pub enum Step {
    Uniform { name: String, values: Vec<f32> },
    Draw { mesh: usize, first: u32, count: u32 },
}

/// What a scene's directory describes.
#[derive(Default)]
pub struct Description {
    pub path: PathBuf,
    pub size: Option<Size>,
    pub clear: [f32; 4],
    pub state: State,
    pub vertex_shader: Option<PathBuf>,
    pub fragment_shader: Option<PathBuf>,
    pub elements: Vec<Element>,
    pub stride: Option<u32>,
    pub meshes: Vec<Line<MeshFiles>>,
    pub textures: Vec<Line<TextureFile>>,
    pub frame: Vec<Line<Step>>,
}

struct Words<'a>(SplitWhitespace<'a>);

impl<'a> Words<'a> {
    fn word(&mut self, what: &str) -> Result<&'a str> {
        self.0.next().with_context(|| format!("the line ends before {what}"))
    }

    fn file(&mut self, directory: &Path) -> Result<PathBuf> {
        Ok(directory.join(self.word("a file name")?))
    }

    fn number<T: FromStr>(&mut self, what: &str) -> Result<T> {
        let word = self.word(what)?;
        word.parse().ok().with_context(|| format!("{word:?} will not do as {what}"))
    }

    fn choice<T: Copy>(&mut self, choices: &[(&str, T)]) -> Result<T> {
        let names = || choices.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(" or ");
        let word = self.0.next().unwrap_or_default();
        let chosen = choices.iter().find(|(name, _)| *name == word);
        chosen.map(|&(_, value)| value).with_context(|| format!("expected {}, not {word:?}", names()))
    }
}

impl TextureFile {
    fn read(directory: &Path, words: &mut Words) -> Result<Self> {
        let (sampler_name, path) = (words.word("the name of a sampler")?.to_owned(), words.file(directory)?);
        let first_level = TextureDescriptor::d2(Format::Rgba8, words.number("a width")?, words.number("a height")?);
        let descriptor = TextureDescriptor { levels: words.number("a number of levels")?, ..first_level };
        let (filter, mipmap) = words.choice(&[
            ("nearest", (Filter::Nearest, None)),
            ("linear", (Filter::Linear, None)),
            ("trilinear", (Filter::Linear, Some(Filter::Linear))),
        ])?;
        let wrap = words.choice(&[("repeat", Wrap::Repeat), ("clamp", Wrap::ClampToEdge)])?;
        Ok(Self { sampler_name, path, descriptor, sampler: Sampler::new(filter, mipmap, wrap) })
    }
}

impl Description {
    pub fn read(directory: &Path) -> Result<Self> {
        let mut scene = Self { path: directory.join("scene.txt"), ..Self::default() };
        scene.state.depth_test = None;
        for (number, line) in (1..).zip(files::read_text(&scene.path)?.lines()) {
            let mut words = Words(line.split_whitespace());
            if let Some(command) = words.0.next().filter(|word| !word.starts_with('#')) {
                scene.add(directory, number, command, &mut words).with_context(|| scene.place(number))?;
            }
        }
        Ok(scene)
    }

    pub fn place(&self, line: usize) -> String {
        format!("{}:{line}", self.path.display())
    }

    fn add(&mut self, directory: &Path, number: usize, command: &str, words: &mut Words) -> Result<()> {
        match command {
            "size" => self.size = Some(Size { width: words.number("a width")?, height: words.number("a height")? }),
            "clear" => {
                for channel in &mut self.clear {
                    *channel = words.number("a channel")?;
                }
            }
            "depth" => self.state.depth_test = words.choice(&[("off", None), ("less", Some(Compare::Less))])?,
            "cull" => self.state.cull = words.choice(&[("off", Cull::None), ("back", Cull::Back)])?,
            "blend" => self.state.blend = words.choice(&[("off", None), ("alpha", Some(Blend::ALPHA))])?,
            "vertex_shader" => self.vertex_shader = Some(words.file(directory)?),
            "fragment_shader" => self.fragment_shader = Some(words.file(directory)?),
            "attribute" => self.elements.push(Element {
                location: words.number("a location")?,
                count: words.number("a number of components")?,
                component: words.choice(&[("f32", Component::F32), ("unorm8", Component::Unorm8)])?,
                offset: words.number("an offset")?,
            }),
            "stride" => self.stride = Some(words.number("a stride")?),
            "mesh" => self.meshes.push(Line {
                number,
                item: MeshFiles { vertices: words.file(directory)?, indices: words.file(directory)? },
            }),
            "texture" => self.textures.push(Line { number, item: TextureFile::read(directory, words)? }),
            "uniform" => {
                let name = words.word("a name")?.to_owned();
                let count =
                    words.choice(&[("int", 1), ("float", 1), ("vec2", 2), ("vec3", 3), ("vec4", 4), ("mat4", 16)])?;
                let values = (0..count).map(|_| words.number("a value")).collect::<Result<_>>()?;
                self.frame.push(Line { number, item: Step::Uniform { name, values } });
            }
            "draw" => {
                let (mesh, first, count) =
                    (words.number("a mesh")?, words.number("a first index")?, words.number("a count")?);
                ensure!(mesh < self.meshes.len(), "there is no mesh {mesh}: the scene has {}", self.meshes.len());
                self.frame.push(Line { number, item: Step::Draw { mesh, first, count } });
            }
            _ => bail!("unknown command {command:?}"),
        }
        match words.0.next().filter(|word| !word.starts_with('#')) {
            Some(surplus) => bail!("{surplus:?} is a word too many"),
            None => Ok(()),
        }
    }
}
