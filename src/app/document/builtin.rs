//! The scenes that are built into the program.

use crate::formats::Palette;
use crate::scene::Import;

pub struct Builtin {
    pub title: &'static str,
    pub about: &'static str,
    pub text: &'static str,
}

pub const BUILTINS: [Builtin; 11] = [
    Builtin {
        title: "Office",
        about: "Rooms, doors of several widths, and three agents.",
        text: include_str!("../../../scenes/office.toml"),
    },
    Builtin {
        title: "Three boxes",
        about: "Small enough to follow every step.",
        text: include_str!("../../../scenes/three-boxes.toml"),
    },
    Builtin {
        title: "Harbour",
        about: "Roads, mud, a gate, a ferry and a one-way jump.",
        text: include_str!("../../../scenes/harbour.toml"),
    },
    Builtin {
        title: "Maze",
        about: "Where the straight line misleads A*.",
        text: include_str!("../../../scenes/maze.toml"),
    },
    Builtin { title: "Cave", about: "One ragged outline with holes.", text: include_str!("../../../scenes/cave.toml") },
    Builtin {
        title: "Forest",
        about: "A thousand trees, on many tiles.",
        text: include_str!("../../../scenes/forest.toml"),
    },
    Builtin {
        title: "Townhouse",
        about: "Three storeys, stairs, a low attic and a ladder.",
        text: include_str!("../../../scenes/townhouse.toml"),
    },
    Builtin {
        title: "Lighthouse",
        about: "A spiral over hills, from a 3D file.",
        text: include_str!("../../../scenes/lighthouse.toml"),
    },
    Builtin {
        title: "Quarry",
        about: "A gate, a ladder, drops, jumps, vaults and a crawl, a trap and a cut-off room.",
        text: include_str!("../../../scenes/quarry.toml"),
    },
    Builtin {
        title: "Wilderness",
        about: "Endless hills, baked by the agents that cross them.",
        text: include_str!("../../../scenes/wilderness.toml"),
    },
    Builtin {
        title: "Catacombs",
        about: "An endless dungeon, with deep dead ends.",
        text: include_str!("../../../scenes/catacombs.toml"),
    },
];

/// What the built-in scenes import.
pub const LEVELS: [(&str, &str); 2] = [
    ("lighthouse.obj", include_str!("../../../scenes/lighthouse.obj")),
    ("quarry.obj", include_str!("../../../scenes/quarry.obj")),
];

/// The colours of an import's materials, also where its file is built in.
pub fn palette_of(import: &Import) -> Palette {
    match import.level.carried {
        Some(_) => Palette::of_library(include_str!("../../../scenes/quarry.mtl")),
        None => Palette::of(&import.level),
    }
}

/// What File > New starts from.
pub const BLANK: Builtin = Builtin {
    title: "Untitled",
    about: "",
    text: "version = 1\n\n[[floor]]\nbox = { center = [15, 10], size = [30, 20] }\n",
};
