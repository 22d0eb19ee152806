//! The program, with no window.

use crate::support::{gravel, mean, program, refuses, succeeds, validates};
use glam::UVec2;
use tilemist::tiles::Map;

#[test]
fn what_is_missing_from_the_machine_is_named_with_its_mend() {
    let folder = tempfile::tempdir().unwrap();
    let run = |line: &str| {
        let mut command = program(folder.path());
        command.args(line.split_whitespace());
        command
    };
    refuses(
        run("devices").env("VK_ICD_FILENAMES", "absent.json").env("VK_DRIVER_FILES", "absent.json"),
        &["no Vulkan driver", "Install"],
    );
    refuses(run("devices --validate").env("VK_LAYER_PATH", folder.path()), &["validation layer is not installed"]);
    refuses(&mut run("render compare -o a.png --device Abacus"), &["no device matches", "0: "]);
    refuses(&mut run("render -o a.png --capture"), &["RenderDoc"]);
    #[cfg(target_os = "linux")]
    refuses(&mut run("clouds"), &["no display", "tilemist render"]);
    assert!(succeeds(folder.path(), "devices --validate").contains("* "));
}

#[test]
fn a_bad_request_is_refused_and_leaves_the_output_alone() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.png"), "precious").unwrap();
    std::fs::write(folder.path().join("broken.toml"), "materials.m.texture = 'a.png'").unwrap();
    std::fs::File::create(folder.path().join("huge.toml")).unwrap().set_len(1 << 30).unwrap();
    std::fs::write(folder.path().join("empty.toml"), "").unwrap();
    std::fs::write(folder.path().join("map_tiles.tsx"), "precious").unwrap();
    std::fs::create_dir(folder.path().join("set")).unwrap();
    let manifest = "version = 1\ntile_size = [1024, 1024]\ncolor = 'absent.png'\ntiles = [{ cell = [0, 0] }]";
    std::fs::write(folder.path().join("set/tileset.toml"), manifest).unwrap();
    std::fs::create_dir(folder.path().join("loose")).unwrap();
    image::GrayImage::new(1024, 1024).save(folder.path().join("loose/1.png")).unwrap();
    std::fs::write(folder.path().join("loose/2.png"), "unreadable").unwrap();
    let sheet = r#"<tileset tilewidth="1024" tileheight="1024"><image source="absent.png"/>
        <wangsets><wangset><wangtile tileid="0" wangid="1,0,1,0,1,0,1,0"/></wangset></wangsets></tileset>"#;
    std::fs::write(folder.path().join("sheet.tsx"), sheet).unwrap();
    let cases = [
        ("render absent.toml -o a.png", "neither a file nor a built-in scene"),
        ("render broken.toml -o b.png", "not a picture"),
        ("render empty.toml -o a.png", "is empty"),
        ("render huge.toml -o a.png", "limit of 2 MiB"),
        ("render -o a.gif", ".png or .exr"),
        ("render -o nowhere/a.png", "no folder"),
        ("render -o a.png --size 0x9", "from 1 to 16384"),
        ("render -o a.png --size 16000x16000", "limit"),
        ("render -o a.png --time nan", "seconds"),
        ("render -o a.png --fog soup", "froxel"),
        ("mosaic builtin:garden.png -o a.png --tiles 900x900", "limit"),
        ("mosaic builtin:gardne.png -o a.png --tiles 1x1", "garden.png"),
        ("mosaic builtin:card.png -o a.png --tiles 1x1 --origin 3000000000,0", "2147483647"),
        ("render a.png -o ./a.png", "is also the input"),
        ("mosaic a.png -o a.png --tiles 2x2", "is also the input"),
        ("mosaic map_tiles.tsx -o map.tmx --tiles 2x2", "map_tiles.tsx: would be replaced"),
        ("export a.png -o a.png", "is also the input"),
        ("--size 16000x16000", "limit"),
        // These are refused before the pictures are read: they are not there, or not pictures.
        ("mosaic set -o b.png --tiles 17x1", "17408x1024 pixels"),
        ("mosaic loose -o b.png --tiles 17x1", "17408x1024 pixels"),
        ("mosaic sheet.tsx -o b.png --tiles 17x1", "17408x1024 pixels"),
        ("mosaic set -o b.csv --tiles 5000x1", "from 1 to 4096"),
        ("bake a.png -o baked --corners 4 --tile 4294967295", "past the limit"),
        ("bench nothing", "material/wang"),
    ];
    for (line, cause) in cases {
        refuses(program(folder.path()).args(line.split(' ')), &[cause]);
    }
    assert_eq!(std::fs::read(folder.path().join("a.png")).unwrap(), b"precious");
}

#[test]
fn a_sequence_follows_the_camera_path() {
    let folder = tempfile::tempdir().unwrap();
    let path = "path = [{ time = 0, position = [0, 1, 0], look_at = [0, 0, -1] }, { time = 1, position = [9, 2, 0], look_at = [9, 0, -1] }]";
    let ground =
        "sky.ambient = 1\nmaterials.m.tiles = 'builtin:crypt.png'\nobjects = [{ shape = 'ground', material = 'm' }]";
    std::fs::write(
        folder.path().join("fly.toml"),
        format!("{path}\n{ground}\ncamera = {{ position = [9, 2, 0], look_at = [9, 0, -1] }}"),
    )
    .unwrap();
    assert_eq!(
        succeeds(folder.path(), "render fly.toml -o fly.exr --size 32x18 --frames 3 --fps 2 --validate"),
        "fly-0001.exr\nfly-0002.exr\nfly-0003.exr\n"
    );
    succeeds(folder.path(), "render fly.toml -o end.exr --size 32x18");
    let [middle, last, end] =
        ["fly-0002.exr", "fly-0003.exr", "end.exr"].map(|name| image::open(folder.path().join(name)).unwrap());
    assert!(last == end && middle != end);
}

#[test]
fn a_photo_is_baked_once_for_its_contents_and_damaged_caches_heal() {
    let folder = tempfile::tempdir().unwrap();
    gravel(UVec2::splat(128)).map(Map::Color).save(folder.path().join("photo.png")).unwrap();
    let render = || {
        let output = program(folder.path())
            .args(["render", "photo.png", "-o", "a.png", "--size", "32x18"])
            .args(validates().then_some("--validate"))
            .output()
            .unwrap();
        assert!(output.status.success());
        (
            String::from_utf8_lossy(&output.stderr).contains("filling tiles"),
            std::fs::read(folder.path().join("a.png")).unwrap(),
        )
    };
    let first = render();
    let cache = std::fs::read_dir(folder.path().join("cache"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .find(|path| path.is_file())
        .unwrap();
    std::fs::write(cache, [0x20; 300]).unwrap();
    assert!(first.0 && render() == (false, first.1.clone()));

    // A damaged entry is baked again, once.
    let entry = std::fs::read_dir(folder.path().join("cache/baked")).unwrap().next().unwrap().unwrap().path();
    for damaged in ["tileset", "color"] {
        let mut files = std::fs::read_dir(&entry).unwrap().map(|file| file.unwrap());
        let file = files.find(|file| file.file_name().to_string_lossy().starts_with(damaged)).unwrap();
        std::fs::write(file.path(), "damaged").unwrap();
        assert!(render() == (true, first.1.clone()) && !render().0, "{damaged}");
    }

    // The key is the contents: a new time changes nothing, and new pixels with the old size and time do.
    let path = folder.path().join("photo.png");
    let save = |picture: image::DynamicImage, time| {
        picture.save_with_format(&path, image::ImageFormat::Bmp).unwrap();
        std::fs::File::options().write(true).open(&path).unwrap().set_modified(time).unwrap();
    };
    let (photo, now) = (gravel(UVec2::splat(128)).map(Map::Color), std::time::SystemTime::now());
    save(photo.clone(), std::time::UNIX_EPOCH);
    assert!(render().0);
    save(photo.clone(), now);
    assert!(!render().0);
    save(photo.fliph(), now);
    assert!(render().0);
}

#[test]
fn the_benchmark_prints_json() {
    let folder = tempfile::tempdir().unwrap();
    let report: serde_json::Value =
        serde_json::from_str(&succeeds(folder.path(), "bench --json material/ --size 32x18 --validate")).unwrap();
    let cases = report["cases"].as_array().unwrap();
    assert_eq!(
        Vec::from_iter(cases.iter().map(|case| case["name"].as_str().unwrap())),
        ["material/wang", "material/hex", "material/repeat"]
    );
    assert!(
        report["device"].is_string() && cases.iter().all(|case| case["median_ms"].is_f64() && case["allocations"] == 0)
    );
    assert!(cases.iter().all(|case| case["work"]["draws"] == 1 && case["work"]["dispatches"] == 0), "{cases:?}");
}

#[test]
fn the_report_finds_that_every_built_in_scene_looks_as_it_is_known_to() {
    let folder = tempfile::tempdir().unwrap();
    succeeds(folder.path(), "bench index-map/still --report report.json --pictures seen --validate");
    let report: serde_json::Value =
        serde_json::from_slice(&std::fs::read(folder.path().join("report.json")).unwrap()).unwrap();
    let pictures = report["pictures"].as_array().unwrap();
    eprintln!("{}: {:#}", report["device"], report["pictures"]);
    assert!(
        report["limits"].as_str().unwrap().contains("max_image_dimension2_d: ")
            && report["cases"][0]["median_ms"].is_f64()
    );
    assert_eq!(pictures.len(), tilemist::builtin::scene_names().count());
    let [shown, difference] = ["ground", "ground-difference"].map(|name| {
        mean(
            image::open(folder.path().join(format!("seen/{name}.png")))
                .unwrap()
                .into_rgb8()
                .iter()
                .copied()
                .map(f32::from),
        )
    });
    assert!(shown > 50.0 && difference < 8.0 * 2.0, "{shown}, {difference}");
    assert!(pictures.iter().all(|picture| picture["is_right"] == true), "if a scene has changed, run scripts/pictures");
}
