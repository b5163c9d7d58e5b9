//! Encodes PNGs and GIFs.

use std::io::{self, Write};

use image::{
    Delay, DynamicImage, Frame, RgbImage,
    codecs::{
        gif::{GifEncoder, Repeat},
        png::PngEncoder,
    },
};

pub fn png(mut out: impl Write, picture: &RgbImage) -> io::Result<()> {
    picture.write_with_encoder(PngEncoder::new(&mut out)).map_err(io::Error::other)?;
    out.flush()
}

/// A GIF that loops for ever.
pub struct Gif<W: Write>(GifEncoder<W>);

impl<W: Write> Gif<W> {
    pub fn new(out: W) -> io::Result<Self> {
        let mut encoder = GifEncoder::new_with_speed(out, 10);
        encoder.set_repeat(Repeat::Infinite).map_err(io::Error::other)?;
        Ok(Self(encoder))
    }

    /// Adds a frame that shows for so many hundredths of a second.
    pub fn add(&mut self, picture: RgbImage, hundredths: u32) -> io::Result<()> {
        let delay = Delay::from_numer_denom_ms(10 * hundredths, 1);
        let frame = Frame::from_parts(DynamicImage::from(picture).into_rgba8(), 0, 0, delay);
        self.0.encode_frame(frame).map_err(io::Error::other)
    }
}
