//! The real window, on a virtual X server with keys pressed by xdotool, and on a headless Wayland compositor.

use crate::desktop::{Demo, Desktop, PLAIN, Running, USUAL_OPTIONS, wait_until, write_scene};
use crate::support::{gravel, program, refuses, succeeds};
use std::process::{Command, Stdio};
use tilemist::scene::Overlay;

#[test]
fn keys_and_mouse_work_and_a_storm_of_resizes_does_no_harm() {
    let desktop = Desktop::new();
    let demo = desktop.open_plain();
    wait_until("the sky, in sRGB", || desktop.screen()[4 * (640 * 20 + 460)].abs_diff(128) < 2);

    let before = desktop.saved_scene(&demo, 1).camera;
    desktop.input("keydown w sleep 1.5 keyup w mousedown 1 sleep 0.3 mousemove 440 150 sleep 0.3 mouseup 1 sleep 1");
    let after = desktop.saved_scene(&demo, 2).camera;
    assert!(after.position.z < before.position.z - 0.1 && after.look_at.x > after.position.x + 0.1, "{after:?}");

    for (key, news) in [
        ("space", "tiling seed"),
        ("1", "garden"),
        ("2", "ribbons"),
        ("3", "crypt"),
        ("o", "overlay"),
        ("o", "overlay: index map"),
        ("g", "froze"),
        ("F2", "screenshot-1.png"),
        ("F6", "region-1.tmx"),
        ("F9", "RenderDoc"),
    ] {
        let old = desktop.screen();
        desktop.input(&format!("key {key}"));
        demo.says(news);
        wait_until("a new picture", || desktop.screen() != old);
    }
    desktop.input("key F1 key v key F11 key F11 key F3");
    for step in 0..60 {
        desktop.xdotool(&format!("windowsize %1 {} {}", 1 + step * 97 % 600, 1 + step * 61 % 380));
    }
    desktop.xdotool("windowunmap --sync %1 sleep 0.5 windowmap --sync %1 windowsize %1 300 200 windowfocus --sync %1");
    desktop.input("key space");
    demo.says("tiling seed");
    desktop.quit(demo);
}

#[test]
fn every_built_in_scene_runs_in_the_window() {
    let desktop = Desktop::new();
    let names = Vec::from_iter(tilemist::builtin::scene_names());
    let demo = desktop.open(names[0]);
    for name in &names[1..] {
        desktop.input("key n");
        demo.says(&format!("showing {name}"));
        desktop.input("keydown w sleep 0.3 keyup w mousemove_relative 1 1 key space");
        demo.says("tiling seed");
    }
    desktop.quit(demo);
}

#[test]
fn a_changed_scene_file_reloads_and_a_broken_one_leaves_the_last_good_state() {
    let desktop = Desktop::new();
    let demo = desktop.open_plain();
    write_scene(desktop.folder.path(), &PLAIN.replace("ambient = 1", "ambient = 0.5"));
    demo.says("reloaded");
    write_scene(desktop.folder.path(), &PLAIN.replace("ambient", "ambeint"));
    demo.says("did you mean `ambient`");
    assert_eq!(desktop.saved_scene(&demo, 1).sky.ambient.0, [0.5; 3]);
    desktop.quit(demo);
}

#[test]
fn edits_in_the_window_and_in_the_file_are_both_kept_and_the_saved_file_is_followed() {
    let desktop = Desktop::new();
    let (demo, folder) = (desktop.open_plain(), desktop.folder.path());
    // Tab must not take the keys after it for the panel.
    desktop.input("key Tab sleep 0.5 key Tab sleep 0.5 key o");
    demo.says("overlay");
    desktop.input("key 3");
    demo.says("crypt");
    write_scene(folder, &format!("# Mine.\n{}", PLAIN.replace("ambient = 1", "ambient = 0.5")));
    demo.says("reloaded");
    // It comes when the atlas that the file does not name has been read again.
    desktop.input("sleep 2");
    let saved = desktop.saved_scene(&demo, 1);
    assert!(saved.sky.ambient.0 == [0.5; 3] && saved.display.overlay == Overlay::EdgeColors);
    assert_eq!(saved.objects[0].material.as_deref(), Some("atlas"));

    let path = folder.join("tilemist-scene-1.toml");
    let text = std::fs::read_to_string(&path).unwrap();
    assert!(text.starts_with("# Mine.\nsky = { ambient = 0.5, color"), "{text}");
    desktop.input("key o");
    demo.says("overlay");
    tilemist::files::write_text(&path, &text.replace("edge-colors", "atlas")).unwrap();
    assert!(demo.says("reloaded tilemist-scene-1.toml").contains("`display.overlay` (the panel had \"index-map\")"));

    std::fs::write(folder.join("tilemist-region-1_tiles_atlas.png"), "mine").unwrap();
    desktop.input("key F6");
    demo.says("region-2.tmx");
    desktop.quit(demo);
}

#[test]
fn a_click_selects_a_drag_moves_along_the_ground_and_keys_make_and_play_a_path() {
    let desktop = Desktop::new();
    let camera = "camera = { position = [-4, 3, 6], look_at = [-4, 0.5, 0] }";
    let with_box =
        PLAIN.replace("'m' }]", "'m' }, { shape = 'box', material = 'm', center = [-1, 0.5, 0], size = [2, 1, 2] }]");
    write_scene(desktop.folder.path(), &format!("{camera}\n{with_box}"));
    let demo = desktop.open("scene.toml");
    desktop.input("key k mousemove 350 135 sleep 0.5 click 1");
    demo.says("selected object 1");
    desktop.input("mousedown 1 sleep 0.3 mousemove 380 135 sleep 0.3 mousemove 400 135 sleep 0.3 mouseup 1 sleep 0.3");
    let dragged = desktop.saved_scene(&demo, 1);
    let center = dragged.objects[1].center.unwrap();
    assert!((0.0..1.0).contains(&center.x) && center.y == 0.5 && center.z.abs() < 0.05, "{center}");
    assert!(dragged.camera.look_at.x == -4.0 && dragged.path.len() == 1);

    desktop.input("keydown s sleep 1 keyup s sleep 0.5 key k keydown d sleep 1 keyup d sleep 0.5 key l");
    demo.says("playing the path");
    demo.says("the path has ended");
    let played = desktop.saved_scene(&demo, 2);
    assert!(played.path[1].position.z > 6.1 && played.camera.position.distance(played.path[1].position) < 1e-3);
    desktop.quit(demo);
}

#[test]
fn no_pipeline_is_compiled_in_a_frame() {
    let desktop = Desktop::new();
    let folder = desktop.folder.path();
    write_scene(folder, PLAIN);
    let demo =
        desktop.start(desktop.program().arg("scene.toml").args(USUAL_OPTIONS).env("TILEMIST_LOG", "tilemist=debug"));
    let fog = "fog.volumes = [{ shape = 'sphere', center = [0, 1, 0], radius = 1, extinction = 1 }]";
    let spot = "lights = [{ position = [0, 3, 0], direction = [0, -1, 0], intensity = 9 }]";
    let mut compiled = Vec::new();
    for (text, is_new) in
        [(fog.into(), true), (format!("{fog}\n{spot}"), true), (format!("{fog}\n{spot}").replace('9', "5"), false)]
    {
        write_scene(folder, &format!("{PLAIN}\n{text}"));
        let lines =
            Vec::from_iter(std::iter::repeat_with(|| demo.says("")).take_while(|line| !line.contains("reloaded")));
        assert_eq!(lines.iter().any(|line| line.contains("compiling")), is_new, "{text}");
        compiled.extend(lines);
    }
    desktop.input("key o sleep 1 key 3 sleep 1 key n");
    compiled.extend(std::iter::repeat_with(|| demo.says("")).take_while(|line| !line.contains("showing")));
    // The few short shaders that fill a new material's images are compiled along with its upload.
    let is_of_upload =
        |line: &&String| ["wang ", "dungeon"].iter().any(|name| line.contains(&format!("compiling {name}")));
    compiled.retain(|line| !is_of_upload(&line));
    assert_eq!(compiled.iter().find(|line| line.contains("on the main thread")), None);
    desktop.quit(demo);
}

#[test]
fn an_error_shows_over_the_panel() {
    let desktop = Desktop::new();
    let demo = desktop.open_plain();
    write_scene(desktop.folder.path(), &PLAIN.replace("ambient", "ambeint"));
    demo.says("did you mean");
    // A click brings the panel, which covers the left half of this window, to the front of all other windows.
    desktop.input("mousemove 100 22 sleep 0.5 click 1 sleep 1.5");
    let screen = desktop.screen();
    let pixels = (10..70).flat_map(|y| (120..230).map(move |x| 4 * (640 * y + x)));
    assert!(pixels.filter(|at| screen[at + 2] > 180 && screen[*at] < 140).count() > 40);
    desktop.quit(demo);
}

#[test]
fn the_panel_is_drawn_over_the_picture_and_takes_clicks() {
    let desktop = Desktop::new();
    let demo = desktop.open_plain();
    // Within the panel, the sky's pure blue gives way to egui's dark grey, with lighter text.
    let greys = || {
        let screen = desktop.screen();
        let pixels = (15..60).flat_map(|y| (30..200).map(move |x| 4 * (640 * y + x)));
        Vec::from_iter(pixels.filter(|at| screen[*at] == screen[at + 2]).map(|at| screen[at]))
    };
    wait_until("the panel", || greys().len() > 7000 && greys().contains(&27) && greys().iter().any(|grey| *grey > 120));
    desktop.input("mousemove 35 58 sleep 0.3 click 1");
    demo.says("showing clouds");
    desktop.input("key F3");
    wait_until("the panel to go", || greys().len() < 1000);
    desktop.quit(demo);
}

#[test]
fn a_scene_saved_from_a_photo_opens_without_the_cache() {
    let desktop = Desktop::new();
    let folder = desktop.folder.path();
    gravel(glam::UVec2::splat(128)).map(tilemist::tiles::Map::Color).save(folder.join("photo.png")).unwrap();
    let demo = desktop.open("photo.png");
    desktop.saved_scene(&demo, 1);
    desktop.quit(demo);
    std::fs::remove_dir_all(folder.join("cache")).unwrap();
    let pictures = ["tilemist-scene-1.toml", "photo.png"].map(|scene| {
        succeeds(folder, &format!("render {scene} -o a.png --size 32x18"));
        image::open(folder.join("a.png")).unwrap()
    });
    assert!(pictures[0] == pictures[1]);
}

#[test]
fn a_window_that_is_destroyed_under_the_program_ends_it_cleanly() {
    let desktop = Desktop::new();
    let demo = desktop.open_plain();
    desktop.xdotool("windowclose %1");
    let (code, said) = demo.end();
    assert!(code == Some(1) && said.contains("window") && !said.contains("panicked"), "{code:?}: {said}");
}

#[test]
fn it_runs_on_wayland_at_a_scale_factor_of_two() {
    let folder = tempfile::tempdir().unwrap();
    write_scene(folder.path(), PLAIN);
    // With no renderer: the pixman one crashes weston 10 at this scale.
    let mut weston = Command::new("weston");
    weston.args(["--backend=headless-backend.so", "--socket=test", "--scale=2"]).env("XDG_RUNTIME_DIR", folder.path());
    let _compositor = Running(weston.stdout(Stdio::null()).stderr(Stdio::null()).spawn().expect("weston is needed"));
    wait_until("weston", || folder.path().join("test").exists());
    let mut command = program(folder.path());
    command.arg("scene.toml").args(USUAL_OPTIONS);
    command.env("XDG_RUNTIME_DIR", folder.path()).env("WAYLAND_DISPLAY", "test");
    if let Err(error) = tilemist::host::Instance::new(&[ash::khr::wayland_surface::NAME], None) {
        // conda-forge's lavapipe is built without Wayland. That must be said clearly; the system's driver does the
        // rest.
        eprintln!("{error}\nGoing on with the system's driver.");
        refuses(&mut command, &["VK_KHR_wayland_surface"]);
        command.env_remove("VK_ICD_FILENAMES").env_remove("VK_DRIVER_FILES");
    }
    let demo = Demo::start(&mut command);
    demo.says("showing");
    // Each reload is announced only once a later frame has been presented.
    for ambient in ["0.5", "0.25"] {
        write_scene(folder.path(), &PLAIN.replace("ambient = 1", &format!("ambient = {ambient}")));
        demo.says("reloaded");
    }
}

#[test]
fn a_lesson_opens_a_window_that_moves_and_can_be_resized() {
    let desktop = Desktop::new();
    let mut command = crate::embedding::validated("froxels");
    command.env("DISPLAY", &desktop.display).env_remove("WAYLAND_DISPLAY");
    let log = desktop.folder.path().join("log");
    let file = std::fs::File::create(&log).unwrap();
    let mut lesson = Running(command.stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap());
    let is_lit = |at: usize| desktop.screen()[4 * at..][..3] != [0; 3];
    wait_until("the first frame", || is_lit(300 * 640 + 600));
    let first = desktop.screen();
    wait_until("another frame", || desktop.screen() != first);
    desktop.xdotool("windowsize %1 320 200 windowfocus --sync %1");
    let small = desktop.screen();
    wait_until("a smaller frame", || !is_lit(300 * 640 + 600) && is_lit(100 * 640 + 100) && desktop.screen() != small);
    desktop.input("key Escape");
    wait_until("it to end", || lesson.0.try_wait().unwrap().is_some());
    crate::embedding::assert_clean(lesson.0.wait().unwrap(), &std::fs::read_to_string(log).unwrap());
}

#[test]
fn the_brush_paints_and_erases_strokes_that_are_saved() {
    let desktop = Desktop::new();
    let folder = desktop.folder.path();
    gravel(glam::UVec2::splat(128)).map(tilemist::tiles::Map::Color).save(folder.join("photo.png")).unwrap();
    succeeds(folder, "bake photo.png --into photo.png -o set --tile 32");
    let text = "camera = { position = [0, 20, 0], look_at = [0, 0, 0] }\nsky.ambient = 1\nmaterials.m.tiles = 'set'
        objects = [{ shape = 'ground', material = 'm' }]";
    std::fs::write(folder.join("paint.toml"), text).unwrap();
    let demo = desktop.open("paint.toml");
    desktop.input("key F3 key b");
    demo.says("brush");
    desktop.input("mousemove 100 80 mousedown 1 sleep 0.3 mousemove 140 80 sleep 0.3 mouseup 1");
    desktop.input("keydown shift sleep 0.3 click 1 sleep 0.3 keyup shift");
    let saved = desktop.saved_scene(&demo, 1);
    let strokes = &saved.materials["m"].mask.as_ref().unwrap().strokes;
    assert_eq!(
        Vec::from_iter(strokes.iter().map(|stroke| (stroke.through.len(), stroke.erases))),
        [(2, false), (1, true)]
    );
    assert!(strokes[0].through[1].x > strokes[0].through[0].x + 1.0 && saved.camera.look_at.x == 0.0);
    desktop.quit(demo);
}
