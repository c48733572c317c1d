//! Links the libraries that a Linux distribution's static shaderc leaves undefined.

use std::{env, path::Path};

/// Distributions split glslang and SPIRV-Tools differently, so only those that exist are linked.
const PARTS: [&str; 8] = [
    "glslang",
    "MachineIndependent",
    "GenericCodeGen",
    "OSDependent",
    "OGLCompiler",
    "SPIRV",
    "SPIRV-Tools-opt",
    "SPIRV-Tools",
];

fn main() {
    println!("cargo:rerun-if-env-changed=SHADERC_LIB_DIR");
    println!("cargo:rerun-if-env-changed=VULKAN_SDK");
    let target = |key: &str| env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    if target("OS") != "linux" {
        return;
    }
    let self_contained = env::var_os("SHADERC_LIB_DIR").is_some() || env::var_os("VULKAN_SDK").is_some();
    let folders = [format!("/usr/lib/{}-linux-gnu", target("ARCH")), "/usr/lib64".into(), "/usr/lib".into()];
    let system = folders.iter().map(Path::new).find(|folder| folder.join("libshaderc_combined.a").exists());
    if let Some(folder) = system.filter(|_| !self_contained) {
        for part in PARTS {
            if ["a", "so"].iter().any(|kind| folder.join(format!("lib{part}.{kind}")).exists()) {
                println!("cargo:rustc-link-lib={part}");
            }
        }
    }
    println!("cargo:rustc-link-lib=stdc++");
}
