//! Images in and out. Pillow wrote those in `tests/data/images`, and NumPy blurred them.

use std::fs;
use std::iter::zip;
use std::path::{Path, PathBuf};
use std::process::Command;

use image::{ColorType, DynamicImage, GenericImageView, ImageBuffer, ImageDecoder, Rgba};

use crate::{Scratch, host, succeed};

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/images").join(name)
}

impl Scratch {
    fn blur(&self, input: &Path, output: &str) -> Command {
        let mut host = host(&["blur"]);
        host.arg(input).arg("-o").arg(self.outputs.path().join(output));
        host
    }

    #[track_caller]
    fn blurred(&self, input: &Path, output: &str) -> DynamicImage {
        assert!(succeed(&mut self.blur(input, output)).contains("blur: PASSED\nWrote "));
        image::open(self.outputs.path().join(output)).unwrap()
    }
}

/// The largest difference between two images of one kind, in steps of their depth.
#[track_caller]
fn distance(found: &DynamicImage, expected: &str) -> u16 {
    let name = format!("{expected}.blurred.png");
    let expected = image::open(data(&name)).unwrap();
    let kind = |image: &DynamicImage| (image.color(), image.dimensions());
    assert_eq!(kind(found), kind(&expected), "{name}");
    let step = if found.color() == ColorType::L16 { 1 } else { 257 };
    let samples = zip(found.to_rgba16().into_raw(), expected.to_rgba16().into_raw());
    samples.map(|(a, b)| a.abs_diff(b) / step).max().unwrap()
}

#[test]
fn every_kind_of_image_blurs_as_numpy_says() {
    let scratch = Scratch::new();
    let pngs = "bilevel grey grey16 grey_alpha palette palette_alpha rgb rgba one_pixel turned";
    // JPEG decoders may round differently.
    for (names, extension, allowed) in
        [(pngs, "png", 1), ("grey cmyk progressive turned", "jpg", 2)]
    {
        for name in names.split(' ').map(|name| format!("{name}.{extension}")) {
            let distance = distance(&scratch.blurred(&data(&name), "out.png"), &name);
            assert!(distance <= allowed, "{name} is off by {distance}");
        }
    }
}

#[test]
fn transparent_pixels_tint_nothing() {
    let scratch = Scratch::new();
    let (colour, hidden) = (Rgba([40_001_u16, 3, 500, 65_535]), Rgba([0, 65_535, 0, 0]));
    let input = scratch.inputs.path().join("half.png");
    ImageBuffer::from_fn(8, 3, |x, _| if x < 4 { colour } else { hidden }).save(&input).unwrap();

    let blurred = scratch.blurred(&input, "out.png");
    for pixel in blurred.as_rgba16().unwrap().pixels() {
        assert_eq!(pixel.0[..3], colour.0[..3]);
        assert!(0 < pixel[3] && pixel[3] < 65_535);
    }
}

#[test]
fn the_name_chooses_the_output_format_and_the_content_the_input_format() {
    let scratch = Scratch::new();
    let misnamed = scratch.input("photo.jpg", &fs::read(data("rgb.png")).unwrap());
    for output in ["out.png", "OUT.JPG", "out.jpeg"] {
        assert!(distance(&scratch.blurred(&misnamed, output), "rgb.png") <= 8);
        let profile = |path| {
            let reader = image::ImageReader::open(path).unwrap();
            reader.into_decoder().unwrap().icc_profile().unwrap().unwrap()
        };
        assert_eq!(profile(scratch.outputs.path().join(output)), profile(data("rgb.png")));
    }
    assert_eq!(scratch.blurred(&data("grey16.png"), "out.jpg").color(), ColorType::L8);

    // Phones put a video after the image.
    let trailer = [fs::read(data("grey.jpg")).unwrap(), b"\xff\xe1 and more".to_vec()].concat();
    assert!(distance(&scratch.blurred(&scratch.input("a", &trailer), "a.png"), "grey.jpg") <= 2);
}

/// A grey RGB image of one pixel, with these chunks before the pixel, and this many frames.
fn png_with(chunks: &[(&[u8; 4], &[u8])], frames: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, 1, 1);
    encoder.set_color(png::ColorType::Rgb);
    if frames > 1 {
        encoder.set_animated(frames, 0).unwrap();
    }
    let mut writer = encoder.write_header().unwrap();
    for &(name, data) in chunks {
        writer.write_chunk(png::chunk::ChunkType(*name), data).unwrap();
    }
    (0..frames).for_each(|_| writer.write_image_data(&[100; 3]).unwrap());
    writer.finish().unwrap();
    bytes
}

#[test]
fn colour_chunks_are_kept_or_their_loss_is_refused() {
    let (linear, usual) = (100_000_u32.to_be_bytes(), 45_455_u32.to_be_bytes());
    let wide = [31_270_u32, 32_900, 68_000, 32_000, 26_500, 69_000, 15_000, 6_000];
    let wide = wide.map(u32::to_be_bytes).concat();
    let hdr = [(b"cICP", &[9, 16, 0, 1][..]), (b"mDCV", &[1; 24]), (b"cLLI", &[1; 8])];
    for (chunks, needed) in [
        (&[(b"gAMA", &linear[..])][..], Some("gAMA")),
        (&[(b"gAMA", &usual[..]), (b"cHRM", &wide)], Some("cHRM")),
        (&hdr, Some("cICP")),
        (&[(b"gAMA", &usual[..])], None),
        (&[(b"sRGB", &[0][..]), (b"gAMA", &linear)], None),
    ] {
        let scratch = Scratch::new();
        let input = scratch.input("in.png", &png_with(chunks, 1));
        match needed {
            Some(name) => scratch.refuse(&mut scratch.blur(&input, "out.jpg"), name),
            None => drop(scratch.blurred(&input, "out.jpg")),
        }
        assert_eq!(scratch.blurred(&input, "out.png").as_bytes(), [100; 3]);
        let output = fs::read(scratch.outputs.path().join("out.png")).unwrap();
        for &(name, data) in chunks {
            let chunk = [name, data].concat();
            assert!(output.windows(chunk.len()).any(|bytes| bytes == chunk), "{chunk:?}");
        }
    }
}

#[test]
fn frames_and_profiles_are_not_dropped_silently() {
    let scratch = Scratch::new();
    let animated = scratch.input("animated.png", &png_with(&[], 3));
    scratch.refuse(&mut scratch.blur(&animated, "out.png"), "animated PNG");

    // The segment holds part 1 of 1 of a profile, whose header names its colour space.
    let profile = [&b"\xff\xe2\0\x24ICC_PROFILE\0\x01\x01"[..], &[0; 16], b"CMYK"].concat();
    let cmyk = fs::read(data("cmyk.jpg")).unwrap();
    let damaged = png_with(&[(b"iCCP", b"name\0\0not zlib")], 1);
    for bytes in [[&cmyk[..2], &profile, &cmyk[2..]].concat(), damaged] {
        let output = scratch.blur(&scratch.input("in", &bytes), "out.png").output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success() && stderr.contains("warning: the ICC profile"), "{stderr}");
    }
}

#[test]
fn bad_images_are_refused() {
    let scratch = Scratch::new();
    let refuse = |input: &Path, reason| scratch.refuse(&mut scratch.blur(input, "out.png"), reason);
    refuse(&data("missing.png"), "missing.png: No such file");
    refuse(&data(""), "Is a directory");
    refuse(&data("generate_images.py"), "not a PNG or JPEG");
    refuse(&scratch.input("empty.png", b""), "not a PNG or JPEG");
    refuse(&data("huge.png"), "12000 x 12000 pixels is too large");
    for name in ["rgba.png", "progressive.jpg", "turned.jpg"] {
        let whole = fs::read(data(name)).unwrap();
        for len in [20, whole.len() / 2, whole.len() - 30] {
            refuse(&scratch.input(name, &whole[..len]), "it is truncated");
        }
    }
}

#[test]
fn bad_outputs_are_refused() {
    let scratch = Scratch::new();
    let refuse =
        |output, reason| scratch.refuse(&mut scratch.blur(&data("rgba.png"), output), reason);
    refuse("out.gif", "must end in .png, .jpg or .jpeg");
    refuse("out", "must end in");
    refuse("out.jpg", "transparency");
    refuse("missing/out.png", "cannot write");
    scratch.refuse(host(&["blur"]).arg(data("rgba.png")), "--output");
    scratch.refuse(host(&["mandelbrot", "-o"]).arg(scratch.outputs.path().join("a.txt")), "end in");
}

#[test]
fn mandelbrot_draws_the_set() {
    let scratch = Scratch::new();
    let path = scratch.outputs.path().join("set.png");
    // The pixels are a quarter apart, from -2 + i at the top left to 0.5 at the bottom right.
    let view = "mandelbrot --width 11 --height 5 --span 2.75 --re -0.75 --im 0.5 -o";
    succeed(host(&view.split(' ').collect::<Vec<_>>()).arg(&path));

    let image = image::open(path).unwrap().into_rgb8();
    let row =
        |y| (0..11).map(|x| if image[(x, y)].0 == [0; 3] { '#' } else { '.' }).collect::<String>();
    // The set meets the real axis in [-2, 1/4], and holds i.
    assert_eq!((row(0).as_str(), row(4).as_str()), ("........#..", "##########."));
}
