//! Adding titles, image overlays and sounds, and how the Inspector shows them.

use std::path::Path;

use longshot_ecs::AssetRef;
use longshot_scene::timeline::{ImageOverlay, Sound, Title};
use longshot_session::timeline::film;
use longshot_session::{Command, CommandResult, Session};

use crate::files::sound_choice;
use crate::film::sound;
use crate::ui::file_choice::Choice;
use crate::ui::hints::Hints;
use crate::ui::icon::Icon;
use crate::{App, files};

pub(super) fn plugin(app: &mut App) {
    let font = |_: &Session| Choice::open("Choose a Font").of("Fonts", &["ttf", "otf", "ttc"]);
    app.add_hints(Hints::<Title>::new(Icon::Title).marks_entities().file("font", font))
        .add_hints(Hints::<ImageOverlay>::new(Icon::Image).marks_entities().file("image", image_choice))
        .add_hints(Hints::<Sound>::new(Icon::Sound).marks_entities().file("file", sound_choice));
    let title = Command::new("add_title", "Add Title", |session| {
        film::add_part(session, "Title", Title { start: playhead(session), ..Title::default() })
    });
    let commands = [
        title.help("Words over the film, from the playhead on."),
        with_file("add_image_overlay", "Add Image Overlay…", image_choice, add_image)
            .help("A picture over the film, from the playhead on."),
        with_file("add_sound", "Add Sound…", sound_choice, sound::add)
            .help("A WAV, FLAC, MP3 or Ogg file, from the playhead on."),
    ];
    for command in commands {
        app.add_command(command.menu("Film/Titles and Sound").group(1));
    }
}

fn image_choice(_: &Session) -> Choice {
    Choice::open("Choose an Image")
        .of("Images", &["png", "jpg", "jpeg", "webp", "avif", "gif", "tif", "tiff", "tga", "bmp", "exr"])
}

fn with_file(
    id: &str,
    label: &str,
    choice: fn(&Session) -> Choice,
    then: fn(&mut Session, &Path) -> CommandResult,
) -> Command {
    Command::new(id, label, move |session| {
        files::choose(session, choice(session), then);
        Ok(())
    })
}

fn playhead(session: &Session) -> f64 {
    session.snap(session.clock().time())
}

fn add_image(session: &mut Session, path: &Path) -> CommandResult {
    longshot_formats::load_image(path)?;
    let overlay = ImageOverlay {
        image: Some(AssetRef::new(path)),
        start: playhead(session),
        ..ImageOverlay::default()
    };
    film::add_part(session, &path.file_stem().unwrap_or_default().to_string_lossy(), overlay)
}
