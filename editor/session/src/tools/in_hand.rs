//! Tools that features add. At most one is in hand, and it is asked about a press before anything else.

use std::cell::RefCell;
use std::rc::Rc;

use super::options::Tool;
use crate::input::Key;
use crate::overlay::Overlay;
use crate::settings::WORKSPACE;
use crate::{Command, CommandResult, Drag, Press, Session, Setting};

type Draw = dyn Fn(&Session, &mut Overlay);
type OnKey = dyn Fn(&mut Session, Key) -> bool;

/// What the strip over a viewport shows while a tool is in hand.
#[derive(Clone, Copy, Default)]
pub struct Offers {
    /// Each command's id and label.
    pub commands: &'static [(&'static str, &'static str)],
    pub settings: &'static [Setting<f64>],
}

/// A tool that the user picks up, such as a brush or a ruler. Its command picks it up and puts it down; so do
/// Escape, another tool and another scene.
pub struct ViewportTool {
    command: Command,
    workspace: Option<&'static str>,
    works_through_cameras: bool,
    offers: Offers,
    press: Box<RefCell<crate::hooks::OnPress>>,
    key: Box<OnKey>,
    draw: Box<Draw>,
}

impl ViewportTool {
    /// `id` and `label` are its command's. `press` takes a press by returning the drag that it starts, or
    /// [`Clicked`](crate::Clicked); a press that it leaves selects as usual.
    pub fn new(
        id: impl Into<String>,
        label: impl Into<String>,
        press: impl FnMut(&mut Session, &Press) -> Option<Box<dyn Drag>> + 'static,
    ) -> Self {
        Self {
            command: Command::new(id, label, |_| Ok(())).menu("Edit/Tools").group(42),
            workspace: None,
            works_through_cameras: false,
            offers: Offers::default(),
            press: Box::new(RefCell::new(press)),
            key: Box::new(|_, _| false),
            draw: Box::new(|_, _| {}),
        }
    }

    /// Draws over each viewport that shows helpers, while the tool is in hand.
    pub fn overlay(self, draw: impl Fn(&Session, &mut Overlay) + 'static) -> Self {
        Self { draw: Box::new(draw), ..self }
    }

    /// Picking it up opens this workspace, and leaving that puts it down.
    pub fn workspace(self, name: &'static str) -> Self {
        Self { workspace: Some(name), ..self }
    }

    /// It is given presses, and draws, in a viewport that shows a scene camera too.
    pub(crate) fn through_cameras(self) -> Self {
        Self { works_through_cameras: true, ..self }
    }

    /// Is asked about a key before the shortcuts are, and says whether it has used it.
    pub(crate) fn on_key(self, key: impl Fn(&mut Session, Key) -> bool + 'static) -> Self {
        Self { key: Box::new(key), ..self }
    }

    pub(crate) fn offers(self, offers: Offers) -> Self {
        Self { offers, ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { command: self.command.help(help), ..self }
    }

    /// The menu of its command, in place of `Edit/Tools`. It is listed with the menu's first commands.
    pub fn menu(self, menu: impl Into<String>) -> Self {
        Self { command: self.command.menu(menu).group(0), ..self }
    }

    /// Default shortcuts, such as `M`.
    pub fn keys(self, keys: &[&str]) -> Self {
        Self { command: self.command.keys(keys), ..self }
    }
}

impl Session {
    /// Adds the command that picks `tool` up and puts it down.
    pub fn add_tool(&mut self, tool: ViewportTool) {
        let (mut command, id) = (tool.command.clone(), tool.command.id.clone());
        let tool = Rc::new(tool);
        command.run = Rc::new(move |session| toggle(session, &tool));
        self.commands.add(command.checked(move |session| session.tool_in_hand() == Some(&id)));
    }

    /// The id of the [`ViewportTool`] that is in hand.
    pub fn tool_in_hand(&self) -> Option<&str> {
        self.tools.in_hand.as_ref().map(|tool| tool.command.id.as_str())
    }

    #[doc(hidden)]
    pub fn tool_offers(&self) -> Offers {
        self.tools.in_hand.as_ref().map(|tool| tool.offers).unwrap_or_default()
    }

    /// Says whether there was a tool to put down.
    pub fn put_down_tool(&mut self) -> bool {
        self.tools.in_hand.take().inspect(|_| self.request_frame()).is_some()
    }
}

fn toggle(session: &mut Session, tool: &Rc<ViewportTool>) -> CommandResult {
    session.tools.in_hand = (session.tool_in_hand() != Some(&tool.command.id)).then(|| tool.clone());
    // A gizmo would be drawn under the tool, with no way to reach it.
    session.tools.current = Tool::Select;
    Ok(tool.workspace.map_or(Ok(()), |name| session.settings.set(WORKSPACE, name))?)
}

pub(super) fn register(session: &mut Session) {
    session.hooks.step.push(|session, _| {
        let home = session.tools.in_hand.as_ref().and_then(|tool| tool.workspace);
        if home.is_some_and(|home| home != session.settings.text(WORKSPACE)) {
            session.put_down_tool();
        }
    });
    session.hooks.document_replaced.push(|session| _ = session.put_down_tool());
}

pub(crate) fn press(session: &mut Session, press: &Press) -> Option<Box<dyn Drag>> {
    let tool = session.tools.in_hand.clone()?;
    tool.press.try_borrow_mut().ok()?(session, press)
}

pub(crate) fn key(session: &mut Session, key: Key) -> bool {
    session.tools.in_hand.clone().is_some_and(|tool| (tool.key)(session, key))
}

pub(crate) fn works_through_cameras(session: &Session) -> bool {
    session.tools.in_hand.as_ref().is_some_and(|tool| tool.works_through_cameras)
}

pub(crate) fn draw(session: &Session, overlay: &mut Overlay) {
    session.tools.in_hand.iter().for_each(|tool| (tool.draw)(session, overlay));
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::overlay::Color;
    use crate::test_editor::TestEditor;
    use crate::{Clicked, State};

    /// With a counter of clicks in hand, and a cube in the middle of the view.
    fn counting() -> (TestEditor, State<u32>) {
        let (mut editor, clicks) = (TestEditor::new(), State::default());
        editor.cube("Cube", DVec3::NEG_Z * 5.0);
        let count = ViewportTool::new("count", "Count", move |session, _| {
            session[clicks] += 1;
            Some(Box::new(Clicked))
        });
        editor.add_tool(
            count.workspace("Sums").overlay(|_, overlay| overlay.label(DVec3::NEG_Z, "n", Color::WHITE)),
        );
        editor.add_tool(ViewportTool::new("other", "Other", |_, _| None));
        editor.run("count").unwrap();
        (editor, clicks)
    }

    /// The clicks counted, the entities selected and the shapes drawn.
    fn after_a_click(editor: &mut TestEditor, clicks: State<u32>) -> (u32, usize, usize) {
        let shapes = editor.overlay(editor.viewports.main()).shapes().len();
        editor.click(editor.rect.size * 0.5);
        (editor[clicks], editor.selection.len(), shapes)
    }

    #[test]
    fn a_tool_in_hand_takes_presses_and_draws() {
        let (mut editor, clicks) = counting();
        assert_eq!(editor.commands.get("count").unwrap().is_checked(&editor), Some(true));
        assert_eq!(after_a_click(&mut editor, clicks), (1, 0, 1));
        editor.run("other").unwrap();
        assert_eq!(after_a_click(&mut editor, clicks), (1, 1, 0));
    }

    #[test]
    fn each_way_of_putting_a_tool_down_does() {
        let ways: [fn(&mut TestEditor); 5] = [
            |editor| editor.run("count").unwrap(),
            |editor| editor.run("tool_move").unwrap(),
            |editor| editor.tap(&[Key::Escape]),
            |editor| editor.settings.set(WORKSPACE, "Level").unwrap(),
            |editor| editor.new_scene(),
        ];
        for put_down in ways {
            let (mut editor, _) = counting();
            editor.send(&[]);
            assert_eq!(editor.tool_in_hand(), Some("count"));
            put_down(&mut editor);
            editor.send(&[]);
            assert_eq!(editor.tool_in_hand(), None);
        }
    }
}
