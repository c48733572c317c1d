//! The rules of relations and the data of pairs, in the Inspector and on the control channel.

use glam::DVec2;

use super::*;

const RULES: &str = "inspector/pairs/Likes:rules";

fn pairs(window: &mut Window, entity: &str) -> Value {
    window.call("inspect", json!({"entity": entity}))["pairs"].take()
}

fn rule(window: &mut Window, name: &str) -> Value {
    window.call("relation", json!({"name": "Likes"}))[name].take()
}

#[test]
fn rules_and_data_are_edited_undone_and_saved() {
    let sandbox = Sandbox::new();
    let mut window = editor(&sandbox);
    ["Ann", "Bob", "Cat"].iter().for_each(|name| window.spawn(name, json!({})));
    for target in ["Bob", "Cat"] {
        window.call("relate", json!({"entity": "Ann", "relation": "Likes", "target": target}));
    }
    click_each(&mut window, &["outliner/Ann", "inspector/pairs/Likes/Bob:data", "data/PairValue"]);
    enter(&mut window, "inspector/pairs/Likes/Bob/PairValue.text", "tea");
    let likes = |name, number| json!(["Likes", name, {"PairValue": {"number": number, "text": "tea"}}]);
    let has = |window: &mut Window, entity, pair| pairs(window, entity).as_array().unwrap().contains(&pair);
    let at = window.widget("inspector/pairs/Likes/Bob/PairValue.number");
    window.drag(at, at + DVec2::X * 50.0);
    assert!(!has(&mut window, "Ann", likes("Bob", 0.0)));
    window.key("ctrl+z");
    assert!(has(&mut window, "Ann", likes("Bob", 0.0)));

    click_each(&mut window, &[RULES, &format!("{RULES}/exclusive"), &format!("{RULES}/symmetric")]);
    window.wait_for_log("Likes cannot be exclusive: 'Ann' has both");
    window.key("Escape");
    assert_eq!([rule(&mut window, "exclusive"), rule(&mut window, "symmetric")], [false, true]);
    assert_eq!(pairs(&mut window, "Bob"), json!([likes("Ann", 0.0)]));
    window.key("ctrl+z");
    assert_eq!((rule(&mut window, "symmetric"), pairs(&mut window, "Bob")), (json!(false), json!([])));

    let rules = window.call("relation", json!({"name": "Likes", "symmetric": true, "transitive": true}));
    assert_eq!([&rules["symmetric"], &rules["transitive"], &rules["acyclic"]], [true, true, false]);
    let refusal = window.try_call("relation", json!({"name": "Likes", "acyclic": true})).unwrap_err();
    assert!(refusal.to_string().contains("symmetric and acyclic"), "{refusal}");
    let data = json!({"PairValue": {"number": 2}});
    window.call("relate", json!({"entity": "Bob", "relation": "Likes", "target": "Ann", "data": data}));
    let path = json!({"path": sandbox.path("friends.scene.json")});
    window.call("save", path.clone());
    window.call("open", path);
    assert!(has(&mut window, "Ann", likes("Bob", 2.0)) && rule(&mut window, "transitive") == true);

    click_each(&mut window, &["outliner/Bob", "inspector/pairs/Likes/Ann:data", "data/none"]);
    assert!(has(&mut window, "Ann", json!(["Likes", "Bob"])));
}
