//! The kinds of video, and what ffmpeg is told for each.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Codec {
    H264,
    ProRes,
    Vp9,
    Gif,
}

impl Codec {
    /// By the extension.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        let all = [Self::H264, Self::ProRes, Self::Vp9, Self::Gif];
        all.into_iter().find(|codec| extension.eq_ignore_ascii_case(codec.extension()))
    }

    /// It is also ffmpeg's name for the container.
    pub(super) fn extension(self) -> &'static str {
        match self {
            Self::H264 => "mp4",
            Self::ProRes => "mov",
            Self::Vp9 => "webm",
            Self::Gif => "gif",
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::H264 => "MP4",
            Self::ProRes => "ProRes",
            Self::Vp9 => "WebM",
            Self::Gif => "GIF",
        }
    }

    pub(in crate::film) fn has_sound(self) -> bool {
        self != Self::Gif
    }

    pub(in crate::film) fn needs_even_sides(self) -> bool {
        matches!(self, Self::H264 | Self::Vp9)
    }

    /// Of the picture and of the sound. Left to choose, ffmpeg may take one that browsers do not play.
    pub(super) fn encoders(self) -> [&'static str; 2] {
        match self {
            Self::H264 => ["libx264", "aac"],
            Self::ProRes => ["prores_ks", "pcm_s24le"],
            Self::Vp9 => ["libvpx-vp9", "libopus"],
            Self::Gif => ["gif", "none"],
        }
    }

    pub(super) fn picture_options(self, has_alpha: bool) -> String {
        let alpha = if has_alpha { "a" } else { "" };
        let (pixels, quality) = match self {
            Self::H264 => ("yuv420p".into(), "-crf 17"),
            Self::ProRes => (format!("yuv{alpha}444p10le"), "-profile:v 4"),
            Self::Vp9 => (format!("yuv{alpha}420p"), "-crf 22 -b:v 0 -row-mt 1"),
            // One palette for the whole film would have ffmpeg hold every frame.
            Self::Gif => return "-vf split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1:dither=bayer:bayer_scale=4".into(),
        };
        // The frames are sRGB. Players guess wrongly unless that and the matrix are stated, and ffmpeg takes the tags
        // from the frames or from its options, by version.
        format!(
            "-vf scale=out_color_matrix=bt709:out_range=tv:flags=accurate_rnd+full_chroma_int,format={pixels},\
             setparams=colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1:range=tv \
             -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1 -color_range tv -c:v {} {quality}",
            self.encoders()[0]
        )
    }

    pub(super) fn sound_options(self) -> String {
        let rate = if self == Self::ProRes { "" } else { "-b:a 192k" };
        format!("-c:a {} -ar 48000 {rate}", self.encoders()[1])
    }

    pub(super) fn container_options(self) -> &'static str {
        match self {
            Self::H264 => "-movflags +faststart -f mp4",
            Self::ProRes => "-f mov",
            // Without it, no two runs give the same bytes.
            Self::Vp9 => "-fflags +bitexact -f webm",
            Self::Gif => "-f gif",
        }
    }
}
