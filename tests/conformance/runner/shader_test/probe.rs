//! The commands that look at the picture.

use std::ops::Range;

use anyhow::{Context, Result, ensure};

use super::script::{Script, floats, unknown};

impl Script<'_> {
    /// `words` follow `probe`. A relative probe gives its place in fractions of the target.
    pub fn probe(&mut self, words: &[&str], is_relative: bool) -> Result<()> {
        let [width, height] = self.size;
        let pixels = |value: f32, size: u32| if is_relative { value * size as f32 } else { value } as u32;
        let place = |value, size| if is_relative { pixels(value, size).min(size - 1) } else { pixels(value, size) };
        match words {
            ["all", channels, color @ ..] => self.compare(0..width, 0..height, channels, color),
            ["rect", channels, rest @ ..] => {
                let [x, y, across, up] = floats(rest)?;
                let (x, y) = (place(x, width), place(y, height));
                self.compare(x..x + pixels(across, width), y..y + pixels(up, height), channels, &rest[4..])
            }
            ["depth", rest @ ..] => {
                let [x, y, expected] = floats(rest)?;
                let found = self.frame.depths()?[(place(y, height) * width + place(x, width)) as usize];
                ensure!((found - expected).abs() <= 0.01, "the depth is {found}");
                Ok(())
            }
            [channels @ ("rgb" | "rgba"), rest @ ..] => {
                let [x, y] = floats(rest)?;
                let (x, y) = (place(x, width), place(y, height));
                self.compare(x..x + 1, y..y + 1, channels, &rest[2..])
            }
            _ => Err(unknown("probe ", words)),
        }
    }

    fn compare(&mut self, columns: Range<u32>, rows: Range<u32>, channels: &str, color: &[&str]) -> Result<()> {
        let expected = match channels {
            "rgb" => floats::<3>(color)?.to_vec(),
            "rgba" => floats::<4>(color)?.to_vec(),
            _ => return Err(unknown("probe of ", &[channels])),
        };
        let colors = match &mut self.colors {
            Some(colors) => colors,
            unread => unread.insert(self.frame.colors()?),
        };
        for (x, y) in rows.flat_map(|y| columns.clone().map(move |x| (x, y))) {
            let pixel = colors.get((y * self.size[0] + x) as usize).context("the probe is outside the target")?;
            let found = pixel.map(|channel| f32::from(channel) / 255.0);
            let is_close = (0..expected.len())
                .all(|channel| (found[channel] - expected[channel]).abs() <= self.tolerance[channel]);
            ensure!(is_close, "pixel ({x}, {y}) is {found:.3?}");
        }
        Ok(())
    }
}
