//! Turns the browser's PNG into the picture that a client asked for.

use std::io::Cursor;

use base64::{Engine as _, prelude::BASE64_STANDARD};
use image::{DynamicImage, ImageFormat, ImageReader, ImageResult, codecs::jpeg::JpegEncoder, imageops::FilterType};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::backend::{Capture, Rect};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Webp,
    Png,
    Jpeg,
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Self::Webp => "webp",
            Self::Png => "png",
            Self::Jpeg => "jpeg",
        }
    }

    pub fn of_path(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1.to_lowercase().as_str() {
            "webp" => Some(Self::Webp),
            "png" => Some(Self::Png),
            "jpg" | "jpeg" => Some(Self::Jpeg),
            _ => None,
        }
    }

    fn longest_side(self) -> u32 {
        if self == Self::Webp { 16_383 } else { 65_500 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Encoding {
    pub format: Format,
    pub quality: u8,
    /// A larger picture is scaled down until neither side is longer.
    pub longest_side: Option<u32>,
}

impl Default for Encoding {
    fn default() -> Self {
        Self { format: Format::Webp, quality: 75, longest_side: None }
    }
}

#[derive(Debug)]
pub struct Picture {
    pub bytes: Vec<u8>,
    pub format: Format,
    pub width: u32,
    pub height: u32,
    /// Image pixels for each CSS pixel.
    pub scale: f64,
}

impl Picture {
    pub fn base64(&self) -> String {
        BASE64_STANDARD.encode(&self.bytes)
    }

    pub fn media_type(&self) -> String {
        format!("image/{}", self.format.name())
    }

    pub fn data_url(&self) -> String {
        let mut url = format!("data:{};base64,", self.media_type());
        BASE64_STANDARD.encode_string(&self.bytes, &mut url);
        url
    }
}

pub(super) struct Job {
    pub capture: Capture,
    /// What the picture is to show, in CSS pixels.
    pub region: Rect,
    pub pixel_ratio: f64,
    pub encoding: Encoding,
}

impl Job {
    pub fn run(self) -> ImageResult<Picture> {
        let Self { capture, region, pixel_ratio, encoding: Encoding { format, quality, longest_side } } = self;
        let longest = longest_side.unwrap_or(u32::MAX).min(format.longest_side());
        let scale = (f64::from(longest) / region.width.max(region.height)).min(1.0);
        let [width, height] = [region.width, region.height].map(|side| ((side * scale).round() as u32).max(1));
        let picture = |bytes, format| Ok(Picture { bytes, format, width, height, scale });
        let reader = || {
            let mut reader = ImageReader::with_format(Cursor::new(&capture.png), ImageFormat::Png);
            reader.no_limits();
            reader
        };
        if format == Format::Png && !capture.unclipped && reader().into_dimensions()? == (width, height) {
            return picture(capture.png, format);
        }
        let mut image = reader().decode()?;
        if capture.unclipped {
            let device = |css: f64| (css * pixel_ratio).round() as u32;
            image = image.crop_imm(device(region.x), device(region.y), device(region.width), device(region.height));
        }
        if (image.width(), image.height()) != (width, height) {
            image = image.resize_exact(width, height, FilterType::Triangle);
        }
        let mut bytes = Vec::new();
        if format == Format::Jpeg {
            image.write_with_encoder(JpegEncoder::new_with_quality(&mut bytes, quality.max(1)))?;
            return picture(bytes, format);
        }
        if let Some(bytes) = (format == Format::Webp).then(|| webp(&image, quality)).flatten() {
            return picture(bytes, format);
        }
        image.write_to(Cursor::new(&mut bytes), ImageFormat::Png)?;
        picture(bytes, Format::Png)
    }
}

fn webp(image: &DynamicImage, quality: u8) -> Option<Vec<u8>> {
    let mut config = webp::WebPConfig::new().ok()?;
    config.quality = quality.into();
    // The fastest method takes a third of the default's time, for a quarter more bytes.
    config.method = 0;
    let encoder = match image {
        DynamicImage::ImageRgb8(pixels) => webp::Encoder::from_rgb(pixels, image.width(), image.height()),
        DynamicImage::ImageRgba8(pixels) => webp::Encoder::from_rgba(pixels, image.width(), image.height()),
        _ => return None,
    };
    Some(encoder.encode_advanced(&config).ok()?.to_vec())
}
