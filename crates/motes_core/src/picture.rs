//! Decoded pictures, for sprites and for emitting from.

use std::{
    fmt,
    hash::{DefaultHasher, Hash, Hasher},
    io::Cursor,
    sync::Arc,
};

use bevy_reflect::{Reflect, ReflectDeserialize, ReflectSerialize, std_traits::ReflectDefault};
use image::{DynamicImage, ImageDecoder, ImageError, ImageReader};

use crate::format::{
    EffectError, Node, PictureError, Problem, Quantity, Reader, Setting, TEXTURE_EXTENSIONS,
    read_path, reference::Manual,
};

/// The most pixels in a picture: those of 8192×8192, or 256 MiB decoded.
const MAX_PIXELS: u64 = 1 << 26;

/// A picture in sRGB with straight alpha. Clones share their pixels.
#[derive(Clone, Default, Reflect)]
#[reflect(opaque, Default, Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    path: Option<String>,
    pixels: Option<Arc<Pixels>>,
}

struct Pixels {
    size: (u32, u32),
    rgba: Vec<u8>,
    /// In place of those two: a file that only the game's image loaders can read.
    encoded: Vec<u8>,
    fingerprint: u64,
}

impl From<ImageError> for PictureError {
    fn from(error: ImageError) -> Self {
        Self::Corrupt(error.to_string())
    }
}

impl Picture {
    /// Decodes a PNG or JPEG, turning it upright if its metadata says so.
    pub fn decode(bytes: &[u8]) -> Result<Self, PictureError> {
        let format = image::guess_format(bytes)?;
        if ![image::ImageFormat::Png, image::ImageFormat::Jpeg].contains(&format) {
            return Err(PictureError::Corrupt(format!("it is a {format:?} file")));
        }
        let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder()?;
        let (width, height) = decoder.dimensions();
        Self::check_size(width, height)?;
        if format == image::ImageFormat::Jpeg && !has_jpeg_end(bytes) {
            return Err(PictureError::Corrupt("it is cut off".into()));
        }
        let orientation = decoder.orientation()?;
        let mut image = DynamicImage::from_decoder(decoder)?;
        image.apply_orientation(orientation);
        Self::from_rgba(image.width(), image.height(), image.into_rgba8().into_raw())
    }

    /// Takes four bytes a pixel, in rows from the top.
    pub fn from_rgba(width: u32, height: u32, rgba: Vec<u8>) -> Result<Self, PictureError> {
        Self::check_size(width, height)?;
        if rgba.len() != width as usize * height as usize * 4 {
            return Err(PictureError::Size(width, height));
        }
        let mut hasher = DefaultHasher::new();
        (width, &rgba).hash(&mut hasher);
        let pixels = Pixels {
            size: (width, height),
            rgba,
            encoded: Vec::new(),
            fingerprint: hasher.finish(),
        };
        Ok(Self { path: None, pixels: Some(Arc::new(pixels)) })
    }

    /// Whether a path names a format other than PNG and JPEG.
    pub(crate) fn is_left_to_the_game(path: &str) -> bool {
        let extension = path.rsplit_once('.').map(|(_, it)| it.to_ascii_lowercase());
        extension.is_some_and(|it| TEXTURE_EXTENSIONS.contains(&&*it))
    }

    /// A file of such a format, which is decoded when it is drawn.
    pub(crate) fn undecoded(bytes: &[u8]) -> Self {
        let mut hasher = DefaultHasher::new();
        bytes.hash(&mut hasher);
        let pixels = Pixels {
            size: (0, 0),
            rgba: Vec::new(),
            encoded: bytes.into(),
            fingerprint: hasher.finish(),
        };
        Self { path: None, pixels: Some(Arc::new(pixels)) }
    }

    /// Its file, if that is of a format that only the game's image loaders read. It then has no pixels.
    pub fn encoded(&self) -> Option<&[u8]> {
        self.pixels.as_deref().filter(|it| it.rgba.is_empty()).map(|it| &it.encoded[..])
    }

    /// The rule of a setting that the simulation reads the pixels of.
    pub(crate) fn check_readable(&self) -> Result<(), Problem> {
        match self.encoded() {
            Some(_) => {
                Err(Problem::expected("a PNG or JPEG picture", self.path().unwrap_or_default()))
            }
            None => Ok(()),
        }
    }

    /// The path that an effect file gave for it.
    pub fn path(&self) -> Option<&str> {
        self.path.as_deref()
    }

    /// The same pixels, under the path that an effect's text gives for them, from its file's folder.
    pub fn named(self, path: &str) -> Self {
        Self { path: Some(path.to_owned()), ..self }
    }

    /// A PNG file of it.
    pub fn to_png(&self) -> Result<Vec<u8>, PictureError> {
        let ((width, height), mut png) = (self.size(), Cursor::new(Vec::new()));
        let (color, format) = (image::ColorType::Rgba8, image::ImageFormat::Png);
        image::write_buffer_with_format(&mut png, self.rgba(), width, height, color, format)?;
        Ok(png.into_inner())
    }

    /// Width and height in pixels. The default picture has none.
    pub fn size(&self) -> (u32, u32) {
        self.pixels.as_ref().map_or((0, 0), |pixels| pixels.size)
    }

    /// Four bytes a pixel, in rows from the top.
    pub fn rgba(&self) -> &[u8] {
        self.pixels.as_ref().map_or(&[], |pixels| &pixels.rgba)
    }

    pub(crate) fn fill_from(&mut self, other: &Self) {
        self.pixels.clone_from(&other.pixels);
    }

    pub(crate) fn check_size(width: u32, height: u32) -> Result<(), PictureError> {
        match u64::from(width) * u64::from(height) {
            1..=MAX_PIXELS => Ok(()),
            _ => Err(PictureError::Size(width, height)),
        }
    }

    fn fingerprint(&self) -> Option<u64> {
        self.pixels.as_ref().map(|pixels| pixels.fingerprint)
    }
}

/// The decoder would fill in the rest of a JPEG that is cut off. The segments before the first scan
/// are skipped, since a thumbnail among them has an end marker of its own.
fn has_jpeg_end(bytes: &[u8]) -> bool {
    const SCAN: u8 = 0xda;
    let mut rest = bytes.get(2..).unwrap_or_default();
    while let [0xff, marker @ 0xc0..=0xfe, high, low, ..] = *rest
        && marker != SCAN
    {
        rest = rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..).unwrap_or_default();
    }
    rest.windows(2).any(|pair| pair == [0xff, 0xd9])
}

/// Pictures are equal when their pixels are. Those that are still to be read go by their paths.
impl PartialEq for Picture {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint() == other.fingerprint()
            && (self.pixels.is_some() || self.path == other.path)
    }
}

impl Eq for Picture {}

impl Hash for Picture {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.fingerprint().hash(state);
    }
}

impl fmt::Debug for Picture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Picture").field("path", &self.path).field("size", &self.size()).finish()
    }
}

impl Setting for Picture {
    fn file_path(&self) -> Option<&str> {
        Some(self.path().unwrap_or_default())
    }

    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<(), EffectError> {
        *self = Self { path: Some(read_path(node, reader)?), pixels: None };
        Ok(())
    }

    fn check(&self, _: Quantity) -> Result<(), Problem> {
        if self.pixels.is_none() && self.path().is_none_or(str::is_empty) {
            return Err(Problem::expected("a PNG or JPEG picture", "none"));
        }
        Ok(())
    }

    fn describe(_: &mut Manual) -> String {
        "picture's path".into()
    }
}
