//! What is written over the picture itself: notices, key help, the outline of what is selected, and the labels of comparisons.

use super::widgets::{choice, in_words};
use super::{WIDTH, captions};
use crate::window::keys::KEYS;
use crate::window::session::Session;
use egui::{Align2, Area, Color32, Context, Frame, Id, Order, Pos2, Sense, Ui, vec2};
use glam::{DVec3, Vec4, Vec4Swizzles};
use tilemist::render::{Item, Shot};
use tilemist::scene::Scene;

/// Seconds for which news is shown. An error stays until there is other news.
const NEWS_TIME: u64 = 4;

fn label_at(
    context: &Context,
    id: impl std::hash::Hash + std::fmt::Debug,
    place: Pos2,
    pivot: Align2,
    contents: impl FnOnce(&mut Ui),
) {
    Area::new(Id::new(id))
        .fixed_pos(place)
        .pivot(pivot)
        .show(context, |ui| Frame::popup(ui.style()).show(ui, contents));
}

pub fn notices(context: &Context, session: &Session, caption: Option<&str>) {
    let notice =
        session.notice.as_ref().filter(|notice| notice.is_error || notice.since.elapsed().as_secs() < NEWS_TIME);
    let (screen, progress) = (context.content_rect(), session.progress());
    if notice.is_none() && progress.is_none() && caption.is_none() {
        return;
    }
    // Above every window, and clicks pass through it to them.
    let area = Area::new(Id::new("notice")).order(Order::Tooltip).interactable(false);
    let contents = |ui: &mut Ui| {
        ui.set_max_width(0.5 * screen.width());
        caption.map(|caption| ui.colored_label(Color32::WHITE, caption));
        match progress {
            Some((text, Some(share))) => {
                drop(ui.add(egui::ProgressBar::new(share).text(text).desired_width(240.0).animate(true)))
            }
            Some((text, None)) => drop(ui.horizontal(|ui| (ui.spinner(), ui.label(text)))),
            None => {}
        }
        if let Some(notice) = notice {
            ui.colored_label(if notice.is_error { Color32::LIGHT_RED } else { Color32::LIGHT_GRAY }, &notice.text);
        }
    };
    // It stands beside the panel if there is room.
    let aside = if screen.width() > 2.5 * WIDTH { WIDTH / 2.0 } else { 0.0 };
    area.anchor(Align2::CENTER_TOP, [aside, 10.0]).show(context, |ui| Frame::popup(ui.style()).show(ui, contents));
}

/// Says what has been given up to hold the frame rate. It moves up if an inset or the probe is in its corner.
pub fn pacing(context: &Context, report: String, is_corner_taken: bool) {
    let corner = if is_corner_taken { Align2::RIGHT_CENTER } else { Align2::RIGHT_BOTTOM };
    let area = Area::new(Id::new("pacing")).interactable(false).anchor(corner, [-6.0, -40.0]);
    area.show(context, |ui| Frame::popup(ui.style()).show(ui, |ui| ui.add(egui::Label::new(report).extend())));
}

pub fn help(context: &Context, shown: &mut bool) {
    let movement = [
        ("W A S D", "move"),
        ("Q E", "down and up"),
        ("Shift", "hurry"),
        ("drag", "look"),
        ("wheel", "speed"),
        ("click", "select, and then drag to move"),
    ];
    egui::Window::new("Keys").open(shown).anchor(Align2::RIGHT_CENTER, [-10.0, 0.0]).resizable(false).show(
        context,
        |ui| {
            egui::Grid::new("keys").striped(true).show(ui, |ui| {
                let keys = [&movement[..], &KEYS.map(|(_, key, _, meaning)| (key, meaning))].concat();
                let (left, right) = keys.split_at(keys.len().div_ceil(2));
                for row in 0..left.len() {
                    for (key, meaning) in [left, right].iter().filter_map(|column| column.get(row)) {
                        ui.strong(*key);
                        ui.label(*meaning);
                    }
                    ui.end_row();
                }
            });
            ui.label("Drop a photo, tile set, glTF file or scene on the window to open it.");
        },
    );
}

/// The edges of the box round an item.
pub fn outline(context: &Context, shot: &Shot, item: Item) {
    const NEAR: f32 = 1e-3;
    let (Some(to_world), view, screen) = (shot.box_round(item), shot.view(), context.content_rect()) else { return };
    let corner = |bits: u32| {
        let point =
            to_world.transform_point3(DVec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 })));
        view.to_clip() * (point - view.eye).as_vec3().extend(1.0)
    };
    // An end that is behind the eye is drawn in along its edge.
    let on_screen = |end: Vec4, other: Vec4| {
        let clip = if end.w < NEAR { end.lerp(other, (NEAR - end.w) / (other.w - end.w)) } else { end };
        screen.lerp_inside((0.5 + 0.5 * clip.xy() / clip.w).to_array())
    };
    let edges = (0..8).flat_map(|from| [1, 2, 4].map(|bit| [from, from | bit])).filter(|[from, to]| from != to);
    for [from, to] in edges.map(|ends| ends.map(corner)).filter(|[from, to]| from.w.max(to.w) > NEAR) {
        let painter = context.layer_painter(egui::LayerId::background());
        painter.line_segment([on_screen(from, to), on_screen(to, from)], (1.5, Color32::ORANGE));
    }
}

/// Writes the name of its material under each object in view that has a sampler of its own.
pub fn materials(context: &Context, shot: &Shot) {
    let (view, painter) = (shot.view(), context.layer_painter(egui::LayerId::background()));
    for (index, object) in shot.scene.objects.iter().enumerate() {
        let has_sampler = |name: &&String| shot.scene.materials.get(*name).is_some_and(|own| own.sampler.is_some());
        let Some((name, to_world)) =
            object.material.as_ref().filter(has_sampler).zip(shot.box_round(Item::Object(index)))
        else {
            continue;
        };
        // Its foot, on the side toward the eye. On a long floor the label moves back, to keep clear of the probe.
        let toward = to_world.inverse().transform_point3(view.eye).z.signum();
        let on_screen = |step: i32| {
            let foot = to_world.transform_point3(DVec3::new(0.0, -1.0, toward * (1.0 - f64::from(step) / 500.0)));
            let clip = view.to_clip() * (foot - view.eye).as_vec3().extend(1.0);
            (clip.xy().abs().max_element() < clip.w && clip.y < 0.1 * clip.w).then(|| 0.5 + 0.5 * clip.xy() / clip.w)
        };
        let Some(place) = (0..=1000).find_map(on_screen) else { continue };
        let text = painter.layout_no_wrap(name.replace('-', " "), egui::FontId::proportional(11.0), Color32::WHITE);
        let area = Align2::CENTER_TOP.anchor_size(context.content_rect().lerp_inside(place.to_array()), text.size());
        painter.rect_filled(area.expand(2.0), 2.0, Color32::from_black_alpha(190));
        painter.galley(area.min, text, Color32::WHITE);
    }
}

/// Names each panel of fog, and gives a split ground its handle and its two choices.
pub fn comparison(context: &Context, scene: &mut Scene) {
    let (screen, grid) = (context.content_rect(), scene.display.panel_grid());
    for (method, index) in scene.display.fog_panels.iter().zip(0..) {
        let foot = vec2(((index % grid.x) as f32 + 0.5) / grid.x as f32, (index / grid.x + 1) as f32 / grid.y as f32);
        label_at(context, ("method", index), screen.lerp_inside(foot) - vec2(0.0, 6.0), Align2::CENTER_BOTTOM, |ui| {
            ui.add(egui::Label::new(in_words(method)).extend());
            ui.add(egui::Label::new(egui::RichText::new(captions::of_method(*method)).small()).extend());
        });
    }
    let Some(compare) = &mut scene.display.compare else { return };
    let (names, foot) = (Vec::from_iter(scene.materials.keys().cloned()), screen.lerp_inside(vec2(compare.split, 1.0)));
    context.layer_painter(egui::LayerId::background()).vline(foot.x, screen.y_range(), (1.5, Color32::WHITE));
    label_at(context, "left", foot + vec2(-8.0, -8.0), Align2::RIGHT_BOTTOM, |ui| {
        choice(ui, "left", &mut compare.left, &names)
    });
    label_at(context, "right", foot + vec2(8.0, -8.0), Align2::LEFT_BOTTOM, |ui| {
        choice(ui, "right", &mut compare.right, &names)
    });
    label_at(context, "handle", Pos2::new(foot.x, screen.center().y), Align2::CENTER_CENTER, |ui| {
        let handle = ui.add(egui::Label::new("⏴ drag ⏵").extend().selectable(false).sense(Sense::drag()));
        compare.split = (compare.split + handle.drag_delta().x / screen.width()).clamp(0.0, 1.0);
    });
}
