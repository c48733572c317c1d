//! What a rendered picture's file says besides its pixels and its note.

use exr::meta::attribute::{AttributeValue, EnvironmentMap};
use exr::prelude::{LayerAttributes, Text};

/// The default says nothing.
#[derive(Clone, Copy, Default)]
pub struct About<'a> {
    /// It is equirectangular, and viewers are to show it as a full sphere.
    pub is_panorama: bool,
    /// Names and ASCII values, for the header of an EXR.
    pub attributes: &'a [(String, String)],
}

impl About<'_> {
    pub(super) fn exr_attributes(self) -> LayerAttributes {
        let texts = self.attributes.iter().filter_map(|(name, value)| {
            Some((Text::new_or_none(name)?, AttributeValue::Text(Text::new_or_none(value)?)))
        });
        LayerAttributes {
            environment_map: self.is_panorama.then_some(EnvironmentMap::LatitudeLongitude),
            other: texts.collect(),
            ..LayerAttributes::default()
        }
    }

    /// Puts the XMP of a panorama into a whole PNG, after its header.
    pub(super) fn add_to_png(self, mut file: Vec<u8>, size: [u32; 2]) -> Vec<u8> {
        const AFTER_HEADER: usize = 33;
        if self.is_panorama {
            let chunk = [b"iTXtXML:com.adobe.xmp\0\0\0\0\0", photo_sphere(size).as_bytes()].concat();
            let [length, check] = [chunk.len() as u32 - 4, crc32fast::hash(&chunk)].map(u32::to_be_bytes);
            file.splice(AFTER_HEADER..AFTER_HEADER, [&length[..], &chunk, &check].concat());
        }
        file
    }

    /// Puts it into a whole JPEG, after the application segments that it has.
    pub(super) fn add_to_jpeg(self, mut file: Vec<u8>, size: [u32; 2]) -> Vec<u8> {
        if self.is_panorama {
            let mut at = 2;
            while let Some(&[0xff, 0xe0..=0xef, high, low]) = file.get(at..at + 4) {
                at += 2 + usize::from(u16::from_be_bytes([high, low]));
            }
            let body = [b"http://ns.adobe.com/xap/1.0/\0", photo_sphere(size).as_bytes()].concat();
            file.splice(at..at, [&[0xff, 0xe1][..], &(body.len() as u16 + 2).to_be_bytes(), &body].concat());
        }
        file
    }
}

/// Google's Photo Sphere properties, which photo viewers and sites go by.
fn photo_sphere([width, height]: [u32; 2]) -> String {
    format!(
        "<x:xmpmeta xmlns:x=\"adobe:ns:meta/\"><rdf:RDF xmlns:rdf=\"http://www.w3.org/1999/02/22-rdf-syntax-ns#\">\
         <rdf:Description rdf:about=\"\" xmlns:GPano=\"http://ns.google.com/photos/1.0/panorama/\" \
         GPano:ProjectionType=\"equirectangular\" GPano:UsePanoramaViewer=\"True\" \
         GPano:FullPanoWidthPixels=\"{width}\" GPano:FullPanoHeightPixels=\"{height}\" \
         GPano:CroppedAreaImageWidthPixels=\"{width}\" GPano:CroppedAreaImageHeightPixels=\"{height}\" \
         GPano:CroppedAreaLeftPixels=\"0\" GPano:CroppedAreaTopPixels=\"0\"/></rdf:RDF></x:xmpmeta>"
    )
}
