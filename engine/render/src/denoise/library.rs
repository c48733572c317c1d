//! Open Image Denoise 2, loaded at run time through its C API, so that the program also runs without it.
//!
//! It works on the processor, whatever else the library supports: that device gives the same result on every run.

#![allow(unsafe_code, reason = "calls into a C library")]

use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::fmt;
use std::ptr::{NonNull, null};
use std::sync::LazyLock;

use glam::UVec2;
use longshot_gpu::{Error, Result};
use parking_lot::Mutex;

const FILE_NAME: &str = if cfg!(windows) {
    "OpenImageDenoise.dll"
} else if cfg!(target_os = "macos") {
    "libOpenImageDenoise.2.dylib"
} else {
    "libOpenImageDenoise.so.2"
};
const DEVICE_TYPE_CPU: c_int = 1;
const FORMAT_FLOAT3: c_int = 3;

type Pixel = [f32; 4];
type Name = *const c_char;
/// A device or a filter.
type Object = Option<NonNull<c_void>>;

/// As `oidn.h` declares them.
struct Functions {
    new_device: unsafe extern "C" fn(c_int) -> Object,
    set_device_bool: unsafe extern "C" fn(Object, Name, bool),
    get_device_int: unsafe extern "C" fn(Object, Name) -> c_int,
    get_device_error: unsafe extern "C" fn(Object, *mut Name) -> c_int,
    commit_device: unsafe extern "C" fn(Object),
    release_device: unsafe extern "C" fn(Object),
    new_filter: unsafe extern "C" fn(Object, Name) -> Object,
    /// After the format: width, height, and in bytes the offset, a pixel's stride and a row's.
    set_shared_filter_image:
        unsafe extern "C" fn(Object, Name, *mut c_void, c_int, usize, usize, usize, usize, usize),
    set_filter_bool: unsafe extern "C" fn(Object, Name, bool),
    set_filter_float: unsafe extern "C" fn(Object, Name, f32),
    commit_filter: unsafe extern "C" fn(Object),
    execute_filter: unsafe extern "C" fn(Object),
    release_filter: unsafe extern "C" fn(Object),
}

impl Functions {
    /// The library stays loaded, since its threads outlive a device.
    fn load(file: &OsStr) -> Result<Self, libloading::Error> {
        // SAFETY: the file is the one that the user installed or named as this library, and each field has the
        // type that its header declares. `oidnSetFilterBool` is not in version 1, whose types differ.
        unsafe {
            let library = Box::leak(Box::new(libloading::Library::new(file)?));
            Ok(Self {
                new_device: *library.get(b"oidnNewDevice")?,
                set_device_bool: *library.get(b"oidnSetDeviceBool")?,
                get_device_int: *library.get(b"oidnGetDeviceInt")?,
                get_device_error: *library.get(b"oidnGetDeviceError")?,
                commit_device: *library.get(b"oidnCommitDevice")?,
                release_device: *library.get(b"oidnReleaseDevice")?,
                new_filter: *library.get(b"oidnNewFilter")?,
                set_shared_filter_image: *library.get(b"oidnSetSharedFilterImage")?,
                set_filter_bool: *library.get(b"oidnSetFilterBool")?,
                set_filter_float: *library.get(b"oidnSetFilterFloat")?,
                commit_filter: *library.get(b"oidnCommitFilter")?,
                execute_filter: *library.get(b"oidnExecuteFilter")?,
                release_filter: *library.get(b"oidnReleaseFilter")?,
            })
        }
    }

    /// Takes this thread's first error since the last call.
    ///
    /// # Safety
    /// `device` is alive, or `None`.
    unsafe fn check(&self, device: Object) -> Result<(), String> {
        let mut message = null();
        // SAFETY: the message is a C string that lasts until the next call.
        unsafe {
            match (self.get_device_error)(device, &mut message) {
                0 => Ok(()),
                code if message.is_null() => Err(format!("error {code}")),
                _ => Err(CStr::from_ptr(message).to_string_lossy().into()),
            }
        }
    }
}

struct Device(Object);

// SAFETY: the library's objects belong to no thread.
unsafe impl Send for Device {}

/// Why there is no [`Library`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Missing {
    /// [`Library::VARIABLE`] is `none`.
    SwitchedOff,
    /// The system's loader does not find it.
    NotInstalled,
    /// It was named or found, and does not work, for this reason.
    Broken(String),
}

/// What a pixel's first surface is like, averaged over its samples as the light is. The fourth numbers are ignored.
#[derive(Clone, Copy)]
pub struct Guides<'a> {
    pub size: UVec2,
    /// From 0 to 1.
    pub albedo: &'a [Pixel],
    /// From −1 to 1, in any axes, and of any length.
    pub normals: &'a [Pixel],
    /// Whether they are free of noise, which keeps more detail.
    pub are_clean: bool,
}

/// Open Image Denoise, ready for use. It displays as its name and version.
pub struct Library {
    functions: Functions,
    device: Mutex<Device>,
    version: [c_int; 3],
}

impl Library {
    /// The environment variable that holds the library's path, or `none`.
    pub const VARIABLE: &str = "LONGSHOT_DENOISER";

    /// The environment variable that lists the folders in which the system looks for libraries.
    pub const SEARCH_PATH: &str = if cfg!(windows) { "PATH" } else { "LD_LIBRARY_PATH" };

    /// The library, or why it cannot be had. It is looked for once.
    pub fn search() -> Result<&'static Self, &'static Missing> {
        static FOUND: LazyLock<Result<Library, Missing>> = LazyLock::new(|| {
            let named = std::env::var_os(Library::VARIABLE).filter(|named| !named.is_empty());
            Library::open(named.as_deref()).inspect_err(|missing| {
                if let Missing::Broken(why) = missing {
                    tracing::warn!(
                        "Open Image Denoise does not load, so the built-in denoiser is used: {why}"
                    );
                }
            })
        });
        FOUND.as_ref()
    }

    /// The library, if it can be had.
    pub fn find() -> Option<&'static Self> {
        Self::search().ok()
    }

    fn open(named: Option<&OsStr>) -> Result<Self, Missing> {
        if named.is_some_and(|named| named == "none") {
            return Err(Missing::SwitchedOff);
        }
        let file = named.unwrap_or(FILE_NAME.as_ref());
        let broken = |why: String| Missing::Broken(format!("{}: {why}", file.display()));
        let functions = Functions::load(file).map_err(|error| match error {
            libloading::Error::DlOpen { .. } | libloading::Error::LoadLibraryExW { .. }
                if named.is_none() =>
            {
                Missing::NotInstalled
            }
            _ => broken(error.to_string()),
        })?;
        // SAFETY: the device is checked before it is used, and is not used after its release.
        unsafe {
            let device = (functions.new_device)(DEVICE_TYPE_CPU);
            if device.is_none() {
                let why = functions.check(None).err().unwrap_or_default();
                // Conda's build needs a newer C++ runtime than the system's, which is loaded already.
                return Err(broken(format!("{why}; start with its folder in {}", Self::SEARCH_PATH)));
            }
            // It would otherwise pin the calling thread to a core.
            (functions.set_device_bool)(device, c"setAffinity".as_ptr(), false);
            (functions.commit_device)(device);
            let version = [c"versionMajor", c"versionMinor", c"versionPatch"]
                .map(|part| (functions.get_device_int)(device, part.as_ptr()));
            functions.check(device).map_err(broken).inspect_err(|_| (functions.release_device)(device))?;
            Ok(Self { functions, device: Mutex::new(Device(device)), version })
        }
    }

    /// Denoises linear `color` in place, and leaves its alpha. `scale` times the colour should show 1 as white.
    /// Without it the library meters the picture, and then treats each tile or frame a little differently.
    pub fn denoise(&self, color: &mut [Pixel], guides: &Guides<'_>, scale: Option<f32>) -> Result<()> {
        let [width, height] = guides.size.to_array().map(|side| side as usize);
        let count = width.checked_mul(height);
        if [&*color, guides.albedo, guides.normals].iter().any(|image| Some(image.len()) != count) {
            return Err(Error::Invalid(format!("the denoiser's pictures are not all {width}x{height}")));
        }
        let (functions, device, color) = (&self.functions, self.device.lock(), color.as_mut_ptr());
        let images = [
            (c"color", color),
            (c"output", color),
            (c"albedo", guides.albedo.as_ptr().cast_mut()),
            (c"normal", guides.normals.as_ptr().cast_mut()),
        ];
        // SAFETY: each image has the size that is given, and is borrowed until the filter, which runs to its end
        // here, is released. Only the output is written, and it may be the input.
        let outcome = unsafe {
            let filter = (functions.new_filter)(device.0, c"RT".as_ptr());
            if filter.is_some() {
                for (name, pixels) in images {
                    let (name, stride) = (name.as_ptr(), size_of::<Pixel>());
                    let set = functions.set_shared_filter_image;
                    set(filter, name, pixels.cast(), FORMAT_FLOAT3, width, height, 0, stride, stride * width);
                }
                (functions.set_filter_bool)(filter, c"hdr".as_ptr(), true);
                (functions.set_filter_bool)(filter, c"cleanAux".as_ptr(), guides.are_clean);
                (functions.set_filter_float)(filter, c"inputScale".as_ptr(), scale.unwrap_or(f32::NAN));
                (functions.commit_filter)(filter);
                (functions.execute_filter)(filter);
                (functions.release_filter)(filter);
            }
            functions.check(device.0)
        };
        outcome.map_err(|why| Error::Unsupported(format!("{self} failed: {why}")))
    }
}

impl fmt::Display for Library {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.version;
        write!(formatter, "Open Image Denoise {major}.{minor}.{patch}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_library_that_is_switched_off_or_is_none_is_told_apart() {
        assert_eq!(Library::open(Some("none".as_ref())).err(), Some(Missing::SwitchedOff));
        let text = tempfile::NamedTempFile::new().unwrap();
        let Err(Missing::Broken(why)) = Library::open(Some(text.path().as_os_str())) else {
            panic!("it loads")
        };
        assert!(why.contains(text.path().to_str().unwrap()), "{why}");
    }

    #[test]
    #[ignore = "needs the library; scripts/test installs it"]
    fn open_image_denoise_removes_noise_keeps_edges_and_alpha_and_repeats_itself() {
        let (library, size) = (Library::search().unwrap(), UVec2::new(64, 40));
        let shade = |index: u32| if index % size.x < 32 { 0.2 } else { 0.8 };
        let albedo: Vec<Pixel> = (0..size.x * size.y).map(|index| [shade(index); 4]).collect();
        let normals = vec![[0.0, 0.0, 1.0, 0.0]; albedo.len()];
        let mut random = fastrand::Rng::with_seed(1);
        let noisy: Vec<Pixel> = (albedo.iter().map(|[shade, ..]| shade * (1.0 + 2.0 * random.f32())))
            .map(|light| [light, light, light, 0.25])
            .collect();
        let error = |picture: &[Pixel]| {
            let errors =
                picture.iter().zip(&albedo).map(|(found, shade)| (found[1] / shade[1] / 2.0 - 1.0).abs());
            errors.sum::<f32>() / picture.len() as f32
        };
        let guides = Guides { size, albedo: &albedo, normals: &normals, are_clean: true };
        let [first, second] = [(); 2].map(|()| {
            let mut picture = noisy.clone();
            library.denoise(&mut picture, &guides, Some(1.0)).map(|()| picture).unwrap()
        });
        assert!(error(&first) < error(&noisy) / 5.0, "{} {}", error(&first), error(&noisy));
        assert!(first == second && first.iter().all(|pixel| pixel[3] == 0.25));
        assert!(library.denoise(&mut [[0.0; 4]], &guides, None).is_err());
    }
}
