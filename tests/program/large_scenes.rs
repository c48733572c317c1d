//! The counters behind the benchmark's times, on its scenes at small sizes.

use longshot_tests::Sandbox;
use longshot_tests::stress::Stress;

#[test]
fn each_stage_spares_most_of_the_triangles_of_its_scene_in_few_draws() {
    let sandbox = Sandbox::new();
    for (stage, Stress { glb, view }, least_gain) in [
        ("frustum,occlusion,small-objects", Stress::cubes(4000), 3),
        ("occlusion,lod", Stress::city(5), 10),
        ("lod", Stress::dense(10, 4000), 5),
        ("frustum,lod", Stress::scan(200), 2),
    ] {
        sandbox.write("scene.glb", glb);
        let [with, without] = [String::new(), format!("--without {stage}")].map(|more| {
            let figures =
                sandbox.run(&format!("bench scene.glb --size 320x180 --frames 1 {view} {more}")).json();
            ["triangles", "draws"].map(|name| figures[name].as_u64().unwrap())
        });
        assert!(with[0] * least_gain < without[0] && with[1] <= 40, "{stage}: {with:?} against {without:?}");
    }
}

#[test]
fn parts_that_are_all_different_take_a_few_draws() {
    let (sandbox, Stress { glb, view }) = (Sandbox::new(), Stress::plant(600));
    sandbox.write("scene.glb", glb);
    let figures = sandbox.run(&format!("bench scene.glb --size 320x180 --frames 1 {view}")).json();
    assert!(figures["triangles"].as_u64() > Some(20_000) && figures["draws"].as_u64() < Some(6), "{figures}");
}
