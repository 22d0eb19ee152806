//! Shows how long work is getting on.

use indicatif::{ProgressBar, ProgressStyle};

/// Told what is being done, and how many of how many pieces of it are.
pub type Report<'a> = &'a (dyn Fn(&str, usize, usize) + Sync);

/// Shows what `work` reports as a bar on a terminal, and otherwise as a line for each stage.
pub fn shown<T>(work: impl FnOnce(Report) -> T) -> T {
    let style = ProgressStyle::with_template("{msg:22} {wide_bar} {pos}/{len}");
    let bar = ProgressBar::no_length().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let result = work(&|stage, done, total| {
        if bar.is_hidden() && done == 0 {
            log::info!("{stage}");
        }
        // Work of one piece has nothing to count, and its own lines of the log would tear the bar.
        if total > 1 {
            bar.set_length(total as u64);
            bar.set_position(done as u64);
            bar.set_message(stage.to_owned());
        }
    });
    bar.finish_and_clear();
    result
}
