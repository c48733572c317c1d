//! Keeps the selection true to the history. What is deleted leaves it, and where a step changed it, undo and redo
//! change it too. Both are watched from here, so a command need only edit and select.

use std::collections::BTreeMap;

use crate::{Selection, Session};

#[derive(Default)]
pub(crate) struct Reselector {
    /// Of the authored history, and of Play's.
    trails: [Trail; 2],
    /// The selection when it was last looked at.
    seen: Selection,
    /// The document and its structure's revision when the selection was last checked against them.
    checked: Option<(u64, u64)>,
}

/// One document's steps, by their numbers.
#[derive(Default)]
struct Trail {
    document: u64,
    last: u64,
    newest: u64,
    /// The selection before and after each step that changed it.
    changes: BTreeMap<u64, [Selection; 2]>,
}

impl Session {
    /// Called before and after anything that may edit, so that a change of selection is put down to the right step.
    pub(crate) fn reselect(&mut self) {
        let Self { document, selection, reselector: Reselector { trails, seen, checked }, .. } = self;
        let trail = &mut trails[usize::from(document.is_running())];
        if trail.document != document.history_id() {
            *trail = Trail { document: document.history_id(), ..Trail::default() };
        }
        let (step, world) = (document.last_step(), document.world());
        let (last, is_new) = (std::mem::replace(&mut trail.last, step), step > trail.newest);
        let mut crossed =
            trail.changes.range(step.min(last) + 1..step.max(last) + 1).map(|(_, change)| change);
        if step < last
            && let Some([before, _]) = crossed.next()
        {
            selection.set(before.ids());
            *checked = None;
        } else if !is_new && let Some([_, after]) = crossed.next_back() {
            selection.set(after.ids());
            *checked = None;
        }
        let structure = (document.history_id(), world.structure_revision());
        if checked.replace(structure) != Some(structure) {
            selection.retain(|id| world.entity(id).is_some());
        }
        if is_new {
            trail.newest = step;
            // The steps that were undone are gone, and so in time are the oldest.
            trail.changes.split_off(&(last + 1));
            if trail.changes.len() > document.steps().len() {
                trail.changes.pop_first();
            }
            if seen.revision() != selection.revision() {
                trail.changes.insert(step, [seen.clone(), selection.clone()]);
            }
        }
        *seen = selection.clone();
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use crate::test_editor::TestEditor;

    #[test]
    fn undo_and_redo_of_each_command_bring_back_its_selection() {
        let commands =
            ["group", "ungroup", "delete", "cut", "duplicate", "add_block", "add_camera", "add_terrain"];
        for command in commands {
            let mut editor = TestEditor::new();
            let [a, b, other] = ["A", "B", "Other"].map(|name| editor.cube(name, DVec3::NEG_Z * 5.0));
            editor.spawn("Child", Some(a), ());
            editor.send(&[]);
            editor.selection.set([b, a]);
            editor.run(command).unwrap();
            let after = editor.selected_paths();
            assert_ne!(after, ["B", "A"], "{command}");
            for _ in 0..2 {
                editor.selection.set([other]);
                editor.run("undo").unwrap();
                assert_eq!(editor.selected_paths(), ["B", "A"], "{command}");
                editor.run("redo").unwrap();
                assert_eq!(editor.selected_paths(), after, "{command}");
            }
        }
    }

    #[test]
    fn other_steps_leave_the_selection_and_a_jump_crosses_several() {
        let mut editor = TestEditor::new();
        for command in ["add_block", "hide", "add_block_sphere", "group"] {
            editor.run(command).unwrap();
        }
        let selected_at = |editor: &mut TestEditor, step| {
            editor.document.go_to_step(step).unwrap();
            editor.send(&[]);
            editor.selected_paths().join(" ")
        };
        assert_eq!(
            [2, 4, 0, 3, 2].map(|step| selected_at(&mut editor, step)),
            ["Block", "Group", "", "Sphere", "Block"]
        );
        editor.selection.clear();
        assert_eq!(selected_at(&mut editor, 1), "");

        // A new step takes the place of those that were undone, and of what they selected.
        editor.cube("Cube", DVec3::ZERO);
        editor.send(&[]);
        assert_eq!([1, 2].map(|step| selected_at(&mut editor, step)), ["", ""]);
    }
}
