//! Adding titles, image overlays and sounds, and how the Inspector shows them.

use std::path::Path;

use longshot_ecs::{AssetRef, Component, Entity};
use longshot_scene::timeline::{ImageOverlay, Shots, Sound, Title};
use longshot_session::timeline::film;
use longshot_session::{Command, CommandResult, Purpose, Session};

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
        add(session, "Title", Title { start: playhead(session), ..Title::default() })
    });
    let commands = [
        title.help("Words over the film, from the playhead on."),
        with_file("add_image_overlay", "Add Image Overlay…", image_choice, add_image)
            .help("A picture over the film, from the playhead on."),
        with_file("add_sound", "Add Sound…", sound_choice, add_sound)
            .help("A WAV, FLAC, MP3 or Ogg file, from the playhead on."),
    ];
    for command in commands {
        app.add_command(command.menu("Film/Titles and Sound").group(1));
    }
}

fn image_choice(_: &Session) -> Choice {
    Choice::open("Choose an Image")
        .of("Images", &["png", "jpg", "jpeg", "webp", "tif", "tiff", "tga", "bmp", "exr"])
}

fn sound_choice(_: &Session) -> Choice {
    Choice::open("Choose a Sound").of("Sounds", longshot_formats::SOUND_EXTENSIONS)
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

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into()
}

fn add_image(session: &mut Session, path: &Path) -> CommandResult {
    longshot_formats::load_image(path)?;
    let overlay = ImageOverlay {
        image: Some(AssetRef::new(path)),
        start: playhead(session),
        ..ImageOverlay::default()
    };
    add(session, &stem(path), overlay)
}

/// Nothing is added unless the file can be read.
fn add_sound(session: &mut Session, path: &Path) -> CommandResult {
    let (file, name, start) = (AssetRef::new(path), stem(path), playhead(session));
    sound::read(session, file.clone(), Purpose::Edit, move |session| {
        add(session, &name, Sound { file: Some(file), start, ..Sound::default() })
    });
    Ok(())
}

/// Where there are several films, it is the current one's alone.
fn add<T: Component>(session: &mut Session, name: &str, component: T) -> CommandResult {
    let has_several = session.active().world().query::<(Entity, &Shots)>().iter().nth(1).is_some();
    let parent = film::current(session).filter(|_| has_several);
    let entity =
        session.active_mut().edit(&format!("Add {name}"), |edit| edit.spawn(name, parent, (component,)))?;
    session.selection.set([session.active().world().id(entity)]);
    Ok(())
}
