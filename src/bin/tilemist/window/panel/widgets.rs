//! The panel's controls. None changes a value that the user has not touched.

use egui::{DragValue, Slider, SliderClamping, Ui};
use glam::DVec3;
use std::fmt::Debug;
use std::ops::RangeInclusive;
use tilemist::scene::Rgb;

/// `MirroredRepeat` as "mirrored repeat".
pub fn in_words(value: &impl Debug) -> String {
    let spaced = format!("{value:?}")
        .chars()
        .flat_map(|letter| letter.is_uppercase().then_some(' ').into_iter().chain([letter]))
        .collect::<String>();
    spaced.trim().trim_matches('"').to_lowercase()
}

pub fn choice<T: Clone + Debug + PartialEq>(ui: &mut Ui, label: &str, value: &mut T, options: &[T]) {
    egui::ComboBox::from_label(label).selected_text(in_words(value)).show_ui(ui, |ui| {
        for option in options {
            ui.selectable_value(value, option.clone(), in_words(option));
        }
    });
}

/// A choice for a key that may be absent, in which case it stands at `usual`.
pub fn optional_choice<T: Copy + Debug + PartialEq>(
    ui: &mut Ui,
    label: &str,
    value: &mut Option<T>,
    usual: T,
    options: &[T],
) {
    let mut shown = value.unwrap_or(usual);
    choice(ui, label, &mut shown, options);
    if shown != value.unwrap_or(usual) {
        *value = Some(shown);
    }
}

pub fn slider<T: egui::emath::Numeric>(ui: &mut Ui, label: &str, value: &mut T, range: RangeInclusive<T>) -> bool {
    ui.add(Slider::new(value, range).clamping(SliderClamping::Edits).text(label)).changed()
}

/// A slider over several orders of magnitude.
pub fn amount<T: egui::emath::Numeric>(ui: &mut Ui, label: &str, value: &mut T, range: RangeInclusive<T>) -> bool {
    ui.add(
        Slider::new(value, range).clamping(SliderClamping::Edits).logarithmic(true).smallest_positive(1e-4).text(label),
    )
    .changed()
}

pub fn vector(ui: &mut Ui, label: &str, value: &mut DVec3) {
    ui.horizontal(|ui| {
        for axis in 0..3 {
            ui.add(DragValue::new(&mut value[axis]).speed(0.05));
        }
        ui.label(label);
    });
}

/// A hue, and a strength of up to `most`.
pub fn color(ui: &mut Ui, label: &str, value: &mut Rgb, most: f32) {
    let mut strength = value.vec().max_element();
    let mut hue = if strength > 0.0 { value.0.map(|channel| channel / strength) } else { [1.0; 3] };
    ui.horizontal(|ui| {
        ui.spacing_mut().slider_width = 70.0;
        if ui.color_edit_button_rgb(&mut hue).changed() | amount(ui, label, &mut strength, 0.0..=most) {
            *value = Rgb(hue.map(|channel| channel * strength));
        }
    });
}

/// Picks one of `items` by number, with buttons to add and remove. Returns the one picked.
pub fn pick<'a, T>(
    ui: &mut Ui,
    items: &'a mut Vec<T>,
    picked: &mut usize,
    new: impl FnOnce() -> T,
) -> Option<&'a mut T> {
    ui.horizontal(|ui| {
        if ui.button("Add").clicked() {
            *picked = items.len();
            items.push(new());
        }
        if *picked < items.len() && ui.button("Remove").clicked() {
            items.remove(*picked);
        }
        *picked = (*picked).min(items.len().saturating_sub(1));
        if items.len() > 1 {
            ui.add(Slider::new(picked, 0..=items.len() - 1));
        }
    });
    items.get_mut(*picked)
}
