//! The host that hands the library its HTML viewer's files.

use super::{Host, host};
use crate::value::{Map, Value};

pub const HOSTS: &[Host] =
    &[host!(viewer_assets(), "`{style, licence, layout, modules}`: the texts in `stdlib/viewer/assets/`.")];

macro_rules! assets {
    ($($name:literal),+) => {
        concat!($(include_str!(concat!("../../../stdlib/viewer/assets/", $name))),+)
    };
}

const ASSETS: [(&str, &str); 4] = [
    ("style", assets!("palette.css", "viewer.css")),
    ("licence", assets!("vendor/dagre.min.js.LEGAL.txt")),
    ("layout", assets!("vendor/dagre.min.js")),
    // Each comes after those that it imports.
    (
        "modules",
        assets!(
            "dom.js",
            "walk.js",
            "layout.js",
            "drawing.js",
            "stepper.js",
            "sources.js",
            "findings.js",
            "coverage.js",
            "main.js"
        ),
    ),
];

fn viewer_assets() -> Value {
    let mut record = Map::new();
    for (name, text) in ASSETS {
        record.insert(name.into(), text.into());
    }
    record.into()
}
