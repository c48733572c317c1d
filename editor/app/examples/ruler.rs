//! A panel with a viewport tool: `cargo run --release -p longshot --example ruler`.
//!
//! Press Measure in the Ruler panel, and click two points in the view.

use longshot::prelude::*;

/// The ends that have been clicked so far.
#[derive(Default)]
struct Ruler {
    ends: Vec<DVec3>,
}

impl Ruler {
    fn length(&self) -> Option<String> {
        let [from, to] = self.ends[..] else { return None };
        Some(format!("{:.2} m", from.distance(to)))
    }

    fn draw(&self, overlay: &mut Overlay) {
        if let Some(length) = self.length() {
            overlay.line(self.ends[0], self.ends[1], Stroke::new(Color::SELECTED, 2.0));
            overlay.label(self.ends[0].midpoint(self.ends[1]), length, Color::WHITE);
        }
        self.ends.iter().for_each(|end| overlay.dot(*end, 4.0, Color::SELECTED));
    }
}

fn ruler(app: &mut App) {
    let ruler = app.add_state(Ruler::default());
    let tool = ViewportTool::new("measure", "Measure", move |session, press| {
        if let Some(hit) = session.pick(press.pointer.viewport, press.pointer.pixel) {
            let ends = &mut session[ruler].ends;
            if ends.len() == 2 {
                ends.clear();
            }
            ends.push(hit.position);
        }
        Some(Box::new(Clicked))
    });
    let panel = Panel::new("Ruler", Slot::LowerLeft, move |ui, session| {
        let button = widgets::Button::new("ruler/measure", "Measure").width(ui.content_region_avail()[0]);
        widgets::command_button(ui, session, "measure", button);
        let Some(length) = session[ruler].length() else {
            return widgets::note(ui, "Press Measure, and click two points in the view.");
        };
        widgets::row(ui, "Distance", "In a straight line.");
        widgets::readout(ui, "ruler/distance", &length);
    });
    app.add_tool(
        tool.help("Click two points.").overlay(move |session, overlay| session[ruler].draw(overlay)),
    )
    .add_panel(panel);
}

fn main() -> std::process::ExitCode {
    App::new().plugin(ruler).run()
}
