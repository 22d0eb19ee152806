//! The panel. It edits a copy of the scene, which the session takes if it has changed and is sound.

mod captions;
mod fog;
mod guides;
mod lights;
mod materials;
mod objects;
mod probe;
mod tiles;
mod widgets;

pub use tiles::CELLS_SHOWN;
pub use widgets::in_words;

use super::keys::{Action, OVERLAYS};
use super::pacing::{Pacer, busy_milliseconds};
use super::session::Session;
use egui::Ui;
use glam::UVec2;
use tilemist::builtin;
use tilemist::gpu::{PassTime, Work};
use tilemist::host::Queue;
use tilemist::render::{Item, Probe};
use tilemist::scene::{FogStage, Overlay, Scene};
use tilemist::tiles::Grid;
use widgets::choice;

/// The points at the left of the window that the panel takes. Whatever else is laid out keeps clear of them.
const WIDTH: f32 = 310.0;

/// What the panel shows and sets that is not part of the scene.
pub struct Machine<'a> {
    pub queue: &'a Queue,
    pub times: &'a [PassTime],
    pub vsync: &'a mut bool,
    pub pacer: &'a mut Pacer,
    pub size: UVec2,
}

#[derive(Default)]
pub struct Panel {
    pub is_hidden: bool,
    pub shows_help: bool,
    /// What the pixel under the pointer samples.
    pub probe: Option<Probe>,
    /// The index map round that pixel's cell.
    pub cells: Option<Grid>,
    inspector: tiles::Inspector,
    /// The section to open in the next frame, in place of any other.
    opens: Option<&'static str>,
    last_overlay: Overlay,
    /// Kept from frame to frame, so that a steady one copies nothing.
    draft: Scene,
    selected: Option<Item>,
    material: String,
    light: usize,
    volume: usize,
}

impl Panel {
    /// The probe serves the tile overlays, and scenes that spell out a sampler.
    pub fn wants_probe(&self, scene: &Scene) -> bool {
        !self.is_hidden && (scene.display.overlay.explains_tiles() || captions::has_samplers(scene))
    }

    /// Opens a newly selected item's section of the panel.
    pub fn select(&mut self, item: Option<Item>, scene: &Scene) {
        match item.filter(|_| item != self.selected) {
            Some(Item::Light(index)) => (self.light, self.opens) = (index, Some("Lights")),
            Some(Item::Volume(index)) => (self.volume, self.opens) = (index, Some("Fog")),
            Some(Item::Object(index)) => {
                self.opens = Some("Object");
                self.material = scene.objects.get(index).and_then(|own| own.material.clone()).unwrap_or_default();
            }
            None => {}
        }
        self.selected = item;
    }

    pub fn show(&mut self, context: &egui::Context, session: &mut Session, machine: &mut Machine) -> Vec<Action> {
        let mut actions = Vec::new();
        guides::notices(context, session, captions::of_scene(&session.scene).filter(|_| !self.is_hidden));
        guides::help(context, &mut self.shows_help);
        self.selected.into_iter().for_each(|item| guides::outline(context, &session.shot(machine.size), item));
        if self.is_hidden || session.is_starting {
            return actions;
        }
        let mut draft = std::mem::take(&mut self.draft);
        draft.camera = session.scene.camera;
        if draft != session.scene {
            draft.clone_from(&session.scene);
        }
        if std::mem::replace(&mut self.last_overlay, draft.display.overlay) != draft.display.overlay {
            self.opens = Some("View").filter(|_| draft.display.overlay == Overlay::FogStage).or(self.opens);
        }
        if let Some(report) = machine.pacer.report(machine.size) {
            guides::pacing(context, report, self.wants_probe(&draft));
        }
        guides::comparison(context, &mut draft);
        if draft.display.overlay.explains_tiles() {
            let pointed = self.probe.as_ref().zip(self.cells.as_ref()).and_then(|(probe, cells)| {
                let set = session.assets.tile_set(draft.materials.get(&probe.material)?.tiles.as_ref()?)?;
                Some(tiles::Pointed { probe, set, cells })
            });
            self.inspector.show(context, WIDTH, pointed);
        } else if captions::has_samplers(&draft) {
            guides::materials(context, &session.shot(machine.size));
            probe::show(context, self.probe.as_ref(), &draft, machine.queue.gpu());
        }
        // These fill the whole picture with things to compare, so there the panel starts folded.
        let is_lab = !draft.display.fog_panels.is_empty() || captions::has_samplers(&draft);
        let window = egui::Window::new("tilemist")
            .id(egui::Id::new(("panel", is_lab)))
            .default_open(!is_lab)
            .default_pos([10.0, 10.0])
            .default_width(270.0)
            .resizable(false);
        window.show(context, |ui| {
            egui::ScrollArea::vertical()
                .max_height(context.content_rect().height() - 80.0)
                .min_scrolled_height(context.content_rect().height() - 80.0)
                .show(ui, |ui| {
                    scenes(ui, session, &mut actions);
                    let opens = self.opens.take();
                    let section = |name| egui::CollapsingHeader::new(name).open(opens.map(|opens| opens == name));
                    section("View").show(ui, |ui| view(ui, &mut draft, machine, &mut actions));
                    section("Object").show(ui, |ui| objects::show(ui, &mut draft, self.selected));
                    section("Materials").show(ui, |ui| materials::show(ui, &mut draft, &mut self.material));
                    section("Sun and sky").show(ui, |ui| lights::sun(ui, &mut draft));
                    section("Lights").show(ui, |ui| lights::lamps(ui, &mut draft, &mut self.light));
                    section("Fog").show(ui, |ui| fog::show(ui, &mut draft, &mut self.volume));
                    timings(ui, machine);
                });
        });
        if draft != session.scene {
            session.edit(draft.clone(), "");
        }
        self.draft = draft;
        actions
    }
}

fn scenes(ui: &mut Ui, session: &mut Session, actions: &mut Vec<Action>) {
    ui.horizontal_wrapped(|ui| {
        for name in builtin::scene_names() {
            if ui.selectable_label(session.origin.name() == name, name).clicked() {
                session.open(name.as_ref());
            }
        }
    });
    ui.horizontal_wrapped(|ui| {
        let buttons = [
            ("New tiling", Action::Reseed),
            ("Save", Action::SaveScene),
            ("Screenshot", Action::Screenshot),
            ("Keys", Action::Help),
        ];
        actions.extend(buttons.into_iter().filter(|(label, _)| ui.button(*label).clicked()).map(|(_, action)| action));
    });
}

fn view(ui: &mut Ui, scene: &mut Scene, machine: &mut Machine, actions: &mut Vec<Action>) {
    choice(ui, "overlay", &mut scene.display.overlay, &OVERLAYS);
    if scene.shows_fog_stage() {
        use FogStage::{FroxelLighting, IndirectLight, Integration, LightTransmittance, Media, Resolve};
        let view = &mut scene.display.fog_view;
        let stages = [Media, LightTransmittance, IndirectLight, FroxelLighting, Integration, Resolve];
        choice(ui, "stage", &mut view.stage, &stages);
        widgets::slider(ui, "slice", &mut view.slice, 0.0..=1.0);
        if ui.checkbox(&mut view.frozen.is_some(), "freeze the grid").changed() {
            actions.push(Action::FreezeFog);
        }
        ui.separator();
    }
    widgets::amount(ui, "exposure", &mut scene.camera.exposure, 0.01..=100.0);
    widgets::slider(ui, "field of view", &mut scene.camera.fov, 5.0..=130.0);
    widgets::slider(ui, "bloom", &mut scene.display.bloom, 0.0..=0.3);
    widgets::slider(ui, "supersample", &mut scene.display.supersample, 1..=3);
    ui.checkbox(&mut machine.pacer.is_automatic, "hold the frame rate")
        .on_hover_text("Lowers the resolution, and then the quality, when the GPU falls behind the display");
    if widgets::slider(ui, "resolution", &mut machine.pacer.fixed_scale, 0.2..=1.0) {
        machine.pacer.is_automatic = false;
    }
    ui.horizontal(|ui| {
        ui.checkbox(&mut scene.display.antialias, "antialias");
        ui.checkbox(machine.vsync, "vsync");
    });
}

fn timings(ui: &mut Ui, machine: &Machine) {
    let times = machine.times;
    let whole = busy_milliseconds(times).unwrap_or_default();
    egui::CollapsingHeader::new(format!("GPU time: {whole:.2} ms")).id_salt("timings").show(ui, |ui| {
        egui::Grid::new("passes").striped(true).min_col_width(0.0).show(ui, |ui| {
            let names = Work::default().counts().map(|(name, _)| name);
            for heading in ["pass", "ms"].into_iter().chain(names) {
                ui.small(heading);
            }
            ui.end_row();
            for time in times.iter().filter(|time| time.depth < 3) {
                ui.small("   ".repeat(time.depth as usize) + time.name);
                ui.small(format!("{:.2}", time.milliseconds));
                for (_, count) in time.work.counts() {
                    ui.small(count.map_or("–".into(), abbreviated));
                }
                ui.end_row();
            }
        });
        ui.label(format!("{} MiB on {}", machine.queue.gpu().memory_use().used >> 20, machine.queue.adapter().name));
    });
}

fn abbreviated(count: u64) -> String {
    match count {
        0..10_000 => count.to_string(),
        10_000..1_000_000 => format!("{} k", count / 1000),
        _ => format!("{:.1} M", count as f64 / 1e6),
    }
}
