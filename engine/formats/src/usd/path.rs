//! Paths of prims and properties, as text such as `/World/Chair.points`.

use super::value::Token;

/// The root's path is empty, so that joining needs no special case.
pub(super) fn join(parent: &str, name: &str) -> Token {
    smol_str::format_smolstr!("{parent}/{name}")
}

/// The prim, and the name of the property if there is one.
pub(super) fn split(path: &str) -> (&str, &str) {
    path.split_once('.').unwrap_or((path, ""))
}

/// What follows `prefix`, if `path` is that prim, or is below it, or is a property of it.
pub(super) fn below<'a>(path: &'a str, prefix: &str) -> Option<&'a str> {
    path.strip_prefix(prefix).filter(|rest| rest.is_empty() || rest.starts_with(['/', '.']))
}

/// A path as it is written in the prim at `anchor`, made absolute and without variant selections.
pub(super) fn absolute(written: &str, anchor: &str) -> Token {
    if written.is_empty() || written.starts_with('/') && !written.contains(['{', '.']) {
        return written.into();
    }
    let mut path = if written.starts_with('/') { String::new() } else { anchor.to_owned() };
    for part in written.split(['/', '}']).map(|part| part.split('{').next().unwrap_or(part)) {
        match part {
            "" | "." => {}
            ".." => path.truncate(path.rfind('/').unwrap_or(0)),
            _ if part.starts_with('.') => path.push_str(part),
            _ => path.extend(["/", part]),
        }
    }
    path.into()
}

#[test]
fn paths_become_absolute() {
    for (written, expected) in
        [("../B.out", "/A/B.out"), (".in", "/A/C.in"), ("D", "/A/C/D"), ("/A{look=red}B/C.x", "/A/B/C.x")]
    {
        assert_eq!(absolute(written, "/A/C"), expected);
    }
    assert_eq!((below("/A/B.x", "/A/B"), below("/A/Bc", "/A/B")), (Some(".x"), None));
}
