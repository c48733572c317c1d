//! Safe ways into the parts of Dear ImGui that its Rust binding leaves out.
//!
//! A `&Ui` is the proof that a context exists and is inside a frame, which every call here needs.
#![allow(unsafe_code)]

use std::ffi::CString;
use std::ptr;

use imgui::internal::RawCast;
use imgui::{Direction, FontAtlas, FontGlyphRanges, ImColor32, Ui, WindowFlags, sys};
use longshot_ecs::Entity;

use super::paint::Rect;
use super::theme::Color;

fn c_string(text: &str) -> CString {
    CString::new(text).unwrap_or_default()
}

/// A square picture that becomes a character of the `font`th font.
pub(crate) struct Glyph {
    pub(crate) font: usize,
    pub(crate) code: char,
    pub(crate) side: usize,
    pub(crate) coverage: Vec<u8>,
}

/// Pairs of first and last code points, ended by a zero. They must live until [`bake`] returns.
pub(crate) fn glyph_ranges(pairs: &[u32]) -> FontGlyphRanges {
    assert_eq!(pairs.last(), Some(&0));
    // SAFETY: the list is terminated, and ImGui reads it only while baking.
    unsafe { FontGlyphRanges::from_ptr(pairs.as_ptr()) }
}

/// Whether ImGui reads this font file. One that it does not would leave the whole atlas empty.
pub(crate) fn can_bake(file: &[u8]) -> bool {
    let Ok(length) = i32::try_from(file.len()) else { return false };
    let space = [0x20, 0x20, 0];
    // SAFETY: both objects are made and destroyed here. ImGui copies data that it does not own, and the ranges
    // outlive the baking.
    unsafe {
        let (atlas, config) = (sys::ImFontAtlas_ImFontAtlas(), sys::ImFontConfig_ImFontConfig());
        (*config).FontDataOwnedByAtlas = false;
        let data = file.as_ptr().cast_mut().cast();
        sys::ImFontAtlas_AddFontFromMemoryTTF(atlas, data, length, 16.0, config, space.as_ptr());
        let baked = sys::ImFontAtlas_Build(atlas);
        sys::ImFontConfig_destroy(config);
        sys::ImFontAtlas_destroy(atlas);
        baked
    }
}

/// Bakes the atlas with `glyphs` among its characters.
pub(crate) fn bake(atlas: &mut FontAtlas, glyphs: &[Glyph]) {
    // SAFETY: the font and rectangle indices are checked or ImGui's own, and the pixels are a slice of the size
    // that ImGui gives, which nothing else touches while the atlas is borrowed.
    unsafe {
        let raw: *mut sys::ImFontAtlas = atlas.raw_mut();
        let fonts = std::slice::from_raw_parts((*raw).Fonts.Data, (*raw).Fonts.Size as usize);
        let reserve = |glyph: &Glyph| {
            let (font, side, offset) = (fonts[glyph.font], glyph.side as i32, sys::ImVec2::zero());
            sys::ImFontAtlas_AddCustomRectFontGlyph(
                raw,
                font,
                glyph.code.into(),
                side,
                side,
                side as f32,
                offset,
            )
        };
        let rects: Vec<_> = glyphs.iter().map(reserve).collect();
        let (mut pixels, mut width, mut height) = (ptr::null_mut(), 0, 0);
        sys::ImFontAtlas_GetTexDataAsAlpha8(raw, &mut pixels, &mut width, &mut height, ptr::null_mut());
        let pixels = std::slice::from_raw_parts_mut(pixels, width as usize * height as usize);
        for (glyph, rect) in glyphs.iter().zip(rects) {
            let rect = *sys::ImFontAtlas_GetCustomRectByIndex(raw, rect);
            for (y, row) in glyph.coverage.chunks_exact(glyph.side).enumerate() {
                let start = (usize::from(rect.Y) + y) * width as usize + usize::from(rect.X);
                pixels[start..start + glyph.side].copy_from_slice(row);
            }
        }
    }
}

/// A colour as a draw list takes it, faded like the widgets round it.
fn packed(_: &Ui, color: Color) -> u32 {
    // SAFETY: inside a frame.
    let alpha = unsafe { (*sys::igGetStyle()).Alpha };
    ImColor32::from(super::theme::faded(color, alpha)).to_bits()
}

/// Fills `rect`, or outlines it. Unlike the binding's draw list, this can be called while another is held.
pub(crate) fn rectangle(ui: &Ui, rect: Rect, color: Color, rounding: f32, outline: Option<f32>) {
    let (min, max, color) = (rect.min.into(), rect.max.into(), packed(ui, color));
    // SAFETY: inside a frame there is always a current window.
    unsafe {
        let list = sys::igGetWindowDrawList();
        match outline {
            Some(thickness) => sys::ImDrawList_AddRect(list, min, max, color, rounding, 0, thickness),
            None => sys::ImDrawList_AddRectFilled(list, min, max, color, rounding, 0),
        }
    }
}

pub(crate) fn text(ui: &Ui, at: [f32; 2], color: Color, text: &str) {
    let (ends, color) = (text.as_bytes().as_ptr_range(), packed(ui, color));
    // SAFETY: inside a frame; both ends of the text are given, and an empty one is not read.
    unsafe {
        sys::ImDrawList_AddText_Vec2(
            sys::igGetWindowDrawList(),
            at.into(),
            color,
            ends.start.cast(),
            ends.end.cast(),
        )
    }
}

/// The part of the screen that the current window can draw on.
pub(crate) fn clip_rect(_: &Ui) -> Rect {
    // SAFETY: inside a frame there is always a current window.
    rect_of(unsafe { (*sys::igGetCurrentWindowRead()).ClipRect })
}

fn rect_of(rect: sys::ImRect) -> Rect {
    Rect { min: rect.Min.into(), max: rect.Max.into() }
}

/// Ends the drag or the typing in whichever widget has it.
pub(crate) fn release_active_item(_: &Ui) {
    // SAFETY: inside a frame.
    unsafe { sys::igClearActiveID() }
}

/// Whether any menu, list or dialog is open.
pub(crate) fn any_popup_open(_: &Ui) -> bool {
    // SAFETY: inside a frame; the name is ignored with these flags.
    unsafe { sys::igIsPopupOpen_Str(c"".as_ptr(), sys::ImGuiPopupFlags_AnyPopup as i32) }
}

/// Whether a popup is open on top of the current one.
pub(crate) fn inner_popup_open(_: &Ui) -> bool {
    // SAFETY: inside a frame; the name is ignored with this flag.
    unsafe { sys::igIsPopupOpen_Str(c"".as_ptr(), sys::ImGuiPopupFlags_AnyPopupId as i32) }
}

/// Places the next window so that the point `pivot` of it, from 0 to 1, is at `position`.
pub(crate) fn place_next_window(_: &Ui, position: [f32; 2], pivot: [f32; 2]) {
    // SAFETY: inside a frame.
    unsafe { sys::igSetNextWindowPos(position.into(), sys::ImGuiCond_Always as i32, pivot.into()) }
}

/// A zero fits that side to the contents.
pub(crate) fn size_next_window(_: &Ui, size: [f32; 2]) {
    // SAFETY: inside a frame.
    unsafe { sys::igSetNextWindowSize(size.into(), sys::ImGuiCond_Always as i32) }
}

/// A strip along the top or bottom of the screen, which the dock space makes room for.
pub(crate) fn side_bar(_: &Ui, name: &str, side: Direction, height: f32, draw: impl FnOnce()) {
    let flags =
        WindowFlags::NO_SCROLLBAR | WindowFlags::NO_SCROLL_WITH_MOUSE | WindowFlags::NO_SAVED_SETTINGS;
    let name = c_string(name);
    // SAFETY: inside a frame; the window is ended whether or not it is visible.
    unsafe {
        if sys::igBeginViewportSideBar(
            name.as_ptr(),
            sys::igGetMainViewport(),
            side as i32,
            height,
            flags.bits() as i32,
        ) {
            draw();
        }
        sys::igEnd();
    }
}

/// What the menu bar and the side bars leave of the screen.
pub(crate) fn work_area(_: &Ui) -> Rect {
    // SAFETY: inside a frame; the main viewport lives as long as the context.
    let viewport = unsafe { &*sys::igGetMainViewport() };
    Rect::new(viewport.WorkPos.into(), viewport.WorkSize.into())
}

/// The kind of a drag of an entity of the scene.
pub(crate) const ENTITY: &str = "entities";
/// Of a material. One that is not in the scene yet is a dangling entity.
pub(crate) const MATERIAL: &str = "material";

/// Lets the last widget be dragged, to carry `entity`. While it is, `tooltip` is drawn and this is true.
pub(crate) fn drag_source(_: &Ui, kind: &str, entity: Entity, tooltip: impl FnOnce()) -> bool {
    let bytes = entity.to_bits().get().to_ne_bytes();
    // SAFETY: inside a frame; ImGui copies the bytes, and a source that began is ended.
    unsafe {
        if !sys::igBeginDragDropSource(0) {
            return false;
        }
        sys::igSetDragDropPayload(c_string(kind).as_ptr(), bytes.as_ptr().cast(), bytes.len(), 0);
        tooltip();
        sys::igEndDragDropSource();
    }
    true
}

/// Makes `rect` accept drops, without making it a widget. Gives the entity that is dropped.
pub(crate) fn drop_target(_: &Ui, rect: Rect, kind: &str) -> Option<Entity> {
    let (kind, area) = (c_string(kind), sys::ImRect { Min: rect.min.into(), Max: rect.max.into() });
    let flags = sys::ImGuiDragDropFlags_AcceptNoDrawDefaultRect as i32;
    // SAFETY: inside a frame; a target that began is ended, after its payload of the right size has been read.
    unsafe {
        if !sys::igBeginDragDropTargetCustom(area, sys::igGetID_Str(kind.as_ptr())) {
            return None;
        }
        let payload = sys::igAcceptDragDropPayload(kind.as_ptr(), flags).as_ref();
        let payload = payload.filter(|payload| payload.DataSize as usize == size_of::<u64>());
        let bits = payload.map(|payload| payload.Data.cast::<u64>().read_unaligned());
        sys::igEndDragDropTarget();
        Entity::from_bits(bits?)
    }
}

/// Whether a drag of this kind is under way.
pub(crate) fn is_dragging(_: &Ui, kind: &str) -> bool {
    // SAFETY: inside a frame; the payload, if there is one, is ImGui's own and is only read.
    unsafe {
        let payload = sys::igGetDragDropPayload().cast_mut();
        !payload.is_null() && sys::ImGuiPayload_IsDataType(payload, c_string(kind).as_ptr())
    }
}

/// A place in the dock that holds windows as tabs, or two other nodes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct DockNode(u32);

impl DockNode {
    const ROOT: Self = Self(0x4C53_444B);

    pub(crate) fn root_exists(_: &Ui) -> bool {
        // SAFETY: inside a frame.
        unsafe { !sys::igDockBuilderGetNode(Self::ROOT.0).is_null() }
    }

    /// Replaces the layout by what `build` makes of an empty root.
    pub(crate) fn rebuild(_: &Ui, size: [f32; 2], build: impl FnOnce(Self)) {
        // SAFETY: inside a frame, and the root exists from the second call on.
        unsafe {
            sys::igDockBuilderRemoveNode(Self::ROOT.0);
            sys::igDockBuilderAddNode(Self::ROOT.0, sys::ImGuiDockNodeFlags_DockSpace);
            sys::igDockBuilderSetNodeSize(Self::ROOT.0, size.map(|side| side.max(1.0)).into());
            build(Self::ROOT);
            sys::igDockBuilderFinish(Self::ROOT.0);
        }
    }

    /// Fits the dock to a new size. The panels on each side of the centre grow as `share` of that side does.
    pub(crate) fn resize(_: &Ui, size: [f32; 2], share: fn(Direction, [f32; 2]) -> f32) {
        // SAFETY: inside a frame; the links between nodes are ImGui's own, and a parent has both its children.
        unsafe {
            let Some(root) = sys::igDockBuilderGetNode(Self::ROOT.0).as_mut() else { return };
            let (old, mut centre) = (<[f32; 2]>::from(root.Size), central_node(root));
            if old == size || old.into_iter().chain(size).any(|side| side < 1.0) {
                return;
            }
            while let Some(parent) = centre.as_ref().and_then(|node| node.ParentNode.as_ref()) {
                let is_first = parent.ChildNodes[1] == centre;
                let beside = &mut (*parent.ChildNodes[usize::from(!is_first)]).SizeRef;
                let (length, side) = match parent.SplitAxis {
                    sys::ImGuiAxis_X => {
                        (&mut beside.x, if is_first { Direction::Left } else { Direction::Right })
                    }
                    _ => (&mut beside.y, Direction::Down),
                };
                *length = (*length * share(side, size) / share(side, old)).round().max(1.0);
                centre = (*centre).ParentNode;
            }
        }
    }

    /// Shows the whole dock in the rest of the current window.
    pub(crate) fn show_root(_: &Ui) {
        let flags = sys::ImGuiDockNodeFlags_NoCloseButton | sys::ImGuiDockNodeFlags_NoWindowMenuButton;
        // SAFETY: inside a frame.
        unsafe { sys::igDockSpace(Self::ROOT.0, sys::ImVec2::zero(), flags, ptr::null()) };
    }

    /// Gives `part` of the node, on `side`, to a new node; `self` becomes the rest.
    pub(crate) fn split(&mut self, _: &Ui, side: Direction, part: f32) -> Self {
        // SAFETY: inside a frame, and nodes only come from ImGui.
        Self(unsafe { sys::igDockBuilderSplitNode(self.0, side as i32, part, ptr::null_mut(), &mut self.0) })
    }

    pub(crate) fn dock(self, _: &Ui, window: &str) {
        // SAFETY: inside a frame.
        unsafe { sys::igDockBuilderDockWindow(c_string(window).as_ptr(), self.0) }
    }

    /// Gives the right half of a node that is in use to `window`.
    pub(crate) fn split_off(&mut self, ui: &Ui, window: &str) {
        self.split(ui, Direction::Right, 0.5).dock(ui, window);
        // SAFETY: inside a frame.
        unsafe { sys::igDockBuilderFinish(Self::ROOT.0) }
    }

    /// Docks the next window here, unless it remembers a place of its own.
    pub(crate) fn suggest_for_next_window(self, _: &Ui) {
        // SAFETY: inside a frame.
        unsafe { sys::igSetNextWindowDockID(self.0, sys::ImGuiCond_FirstUseEver as i32) }
    }
}

/// The node that takes up the slack, or null. ImGui's own link to it is not set in a layout that was just loaded.
///
/// # Safety
/// `node` is null or one of ImGui's.
unsafe fn central_node(node: *mut sys::ImGuiDockNode) -> *mut sys::ImGuiDockNode {
    // SAFETY: as the caller promises, and so are its children.
    unsafe {
        if node.is_null() || sys::ImGuiDockNode_IsCentralNode(node) {
            return node;
        }
        let [first, second] = (*node).ChildNodes.map(|child| central_node(child));
        if first.is_null() { second } else { first }
    }
}

/// Where a docked window is.
#[derive(Clone, Copy)]
pub(crate) struct Docked {
    pub(crate) node: DockNode,
    pub(crate) tab: Rect,
}

/// `None` for a window that floats, or has not been shown.
pub(crate) fn docked(_: &Ui, window: &str) -> Option<Docked> {
    // SAFETY: inside a frame; windows live as long as the context.
    let window = unsafe { sys::igFindWindowByName(c_string(window).as_ptr()).as_ref() }?;
    (window.DockId != 0)
        .then(|| Docked { node: DockNode(window.DockId), tab: rect_of(window.DockTabItemRect) })
}

/// Gives a window the keyboard, and brings its tab to the front.
pub(crate) fn focus_window(_: &Ui, window: &str) {
    // SAFETY: inside a frame.
    unsafe { sys::igSetWindowFocus_Str(c_string(window).as_ptr()) }
}

/// Draws the current window over the others, and leaves the keyboard where it is.
pub(crate) fn bring_to_front(_: &Ui) {
    // SAFETY: inside a frame there is always a current window.
    unsafe { sys::igBringWindowToDisplayFront(sys::igGetCurrentWindow()) }
}

/// A flag that the current window keeps under `name` and the ids pushed so far, such as whether a row is unfolded.
pub(crate) fn remembered_flag(_: &Ui, name: &str, at_first: bool, flip: bool) -> bool {
    // SAFETY: inside a frame there is always a current window, which owns the storage.
    unsafe {
        let (storage, id) = (sys::igGetStateStorage(), sys::igGetID_Str(c_string(name).as_ptr()));
        let flag = sys::ImGuiStorage_GetBool(storage, id, at_first) != flip;
        sys::ImGuiStorage_SetBool(storage, id, flag);
        flag
    }
}
