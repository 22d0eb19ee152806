//! The manual's examples and links.

use crate::support::program;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use tilemist::render::Assets;
use tilemist::scene::Scene;

fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let paths = ["docs", "docs/learn"]
        .into_iter()
        .flat_map(|folder| std::fs::read_dir(root.join(folder)).unwrap())
        .map(|entry| entry.unwrap().path())
        .chain([root.join("README.md")]);
    paths.filter(|path| path.is_file()).map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn every_scene_in_the_manual_loads() {
    let mut count = 0;
    for (path, text) in pages() {
        let examples = text.split("```toml\n").skip(1).map(|rest| rest.split("```").next().unwrap());
        for example in
            examples.filter(|example| !example.starts_with("# Cargo.toml") && !example.starts_with("# tileset.toml"))
        {
            Assets::load(&Scene::parse(example, &path).unwrap()).unwrap();
            count += 1;
        }
    }
    assert!(count >= 5, "only {count} examples were found");
}

#[test]
fn every_link_in_the_manual_leads_to_a_file() {
    for (path, text) in pages() {
        for link in text
            .split("](")
            .skip(1)
            .map(|rest| rest.split([')', '#']).next().unwrap())
            .filter(|link| !link.starts_with("http"))
        {
            assert!(path.parent().unwrap().join(link).exists(), "{}: {link}", path.display());
        }
    }
}

#[test]
fn every_listing_in_the_course_is_in_the_file_that_is_linked_before_it() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/learn");
    let unindented = |text: &str| Vec::from_iter(text.lines().map(str::trim)).join("\n");
    for page in ["mips.md", "wang.md", "froxels.md"] {
        let text = std::fs::read_to_string(folder.join(page)).unwrap();
        let parts = Vec::from_iter(text.split("```"));
        let listings = Vec::from_iter(parts.as_chunks().0.iter().filter(|[_, code]| !code.starts_with("sh\n")));
        assert!(listings.len() >= 3, "{page}");
        for [prose, code] in listings {
            let link = prose.rsplit_once("](").unwrap().1.split(')').next().unwrap();
            let source = unindented(&std::fs::read_to_string(folder.join(link)).unwrap());
            assert!(
                source.contains(&unindented(code.split_once('\n').unwrap().1)),
                "{page} differs from {link}:\n{code}"
            );
        }
    }
}

/// The barriers that a row of frame.md names. `A → B → C` is two of them.
fn barriers_in(cell: &str) -> BTreeSet<String> {
    let pairs_of =
        |chain: &str| Vec::from_iter(Vec::from_iter(chain.split(" → ")).windows(2).map(|pair| pair.join(" → ")));
    cell.split('`').skip(1).step_by(2).flat_map(pairs_of).collect()
}

#[test]
fn the_page_on_the_frame_gives_each_pass_the_barriers_that_it_records() {
    let page = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/frame.md")).unwrap();
    let rows =
        page.lines().filter_map(|row| Some((row.strip_prefix("| ")?.split('`').nth(1)?, row.rsplit('|').nth(1)?)));
    let written = BTreeMap::from_iter(rows.map(|(label, cell)| (label.to_owned(), barriers_in(cell))));

    let (folder, mut recorded) = (tempfile::tempdir().unwrap(), BTreeMap::<_, BTreeSet<_>>::new());
    for scene in ["landscape", "dungeon"] {
        let mut render = program(folder.path());
        render.args(["render", scene, "-o", "a.png", "--size", "48x27"]).env("TILEMIST_LOG", "tilemist::gpu=trace");
        let (log, mut open) = (String::from_utf8(render.output().unwrap().stderr).unwrap(), Vec::new());
        for line in log.lines() {
            match line.split_once(' ').unwrap_or((line, "")) {
                ("begin", label) => open.push(label),
                ("end", "") => _ = open.pop(),
                // A label that has no row counts as part of the one round it.
                ("barrier", states) => {
                    if let Some((label, _)) = open.iter().rev().find_map(|label| written.get_key_value(*label)) {
                        recorded.entry(label.to_string()).or_default().insert(states.to_owned());
                    }
                }
                _ => {}
            }
        }
    }
    assert!(recorded.len() >= 25, "{recorded:#?}");
    let wrong = Vec::from_iter(recorded.iter().filter(|(label, barriers)| written[label.as_str()] != **barriers));
    assert!(wrong.is_empty(), "these passes record other barriers: {wrong:#?}");
}
