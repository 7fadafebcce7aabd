//! Links the installed driver, or builds it from this checkout if pkg-config finds none.

#[path = "../generators.rs"]
mod generators;

use std::{env, fs};

/// Each `#define FALCON_FPGA_*_BYTES` becomes a constant, or a function if it takes a degree.
fn write_sizes() {
    let header = generators::driver_folder().join("include/falcon_fpga.h");
    generators::rerun_if_changed(&header);
    let mut sizes = String::new();
    for line in fs::read_to_string(header).expect("the header is in the checkout").lines() {
        let mut words = line.split([' ', '(', ')']);
        let (Some("#define"), Some(name)) = (words.next(), words.next()) else { continue };
        let same_as = words.clone().find(|word| word.starts_with("FALCON_FPGA_"));
        let numbers: Vec<usize> =
            words.filter_map(|word| word.strip_suffix('u')?.parse().ok()).collect();
        sizes += &match (same_as, &numbers[..]) {
            _ if !name.ends_with("_BYTES") || !name.starts_with("FALCON_FPGA_") => continue,
            (Some(other), []) => format!("pub use {other} as {name};\n"),
            (None, [size]) => format!("pub const {name}: usize = {size};\n"),
            (None, [small, large]) => format!(
                "pub const fn {name}(degree: c_uint) -> usize {{ \
                 if degree == 512 {{ {small} }} else {{ {large} }} }}\n"
            ),
            _ => panic!("cannot read the size in `{line}`"),
        };
    }
    fs::write(generators::out_folder().join("sizes.rs"), sizes)
        .expect("Cargo's folder is writable");
}

fn main() {
    write_sizes();
    let with_key_files = env::var_os("CARGO_FEATURE_KEY_FILES").is_some();
    let is_installed = |name| {
        let versions = env!("CARGO_PKG_VERSION")..concat!(env!("CARGO_PKG_VERSION_MAJOR"), ".999");
        pkg_config::Config::new().range_version(versions).probe(name).is_ok()
    };
    if is_installed("falcon-fpga") {
        let cause = "the driver was installed without key files; install libssl-dev, and then it";
        assert!(!with_key_files || is_installed("falcon-fpga-keys"), "{cause}");
        return;
    }
    let driver = generators::driver_folder();
    for source in [
        "CMakeLists.txt",
        "freestanding",
        "include",
        "keyfiles",
        "src",
        "../hls",
        "../rtl_wrappers",
    ] {
        generators::rerun_if_changed(&driver.join(source));
    }
    // Static, because Cargo cannot give a dependent's programs a path to a shared library.
    let built = cmake::Config::new(driver)
        .define("Python_EXECUTABLE", generators::python())
        .define("FALCON_FPGA_KEYS", if with_key_files { "ON" } else { "OFF" })
        .profile("Release")
        .build_target(if with_key_files { "falcon_fpga_keys_static" } else { "falcon_fpga_static" })
        .build();
    println!("cargo::rustc-link-search=native={}", built.join("build").display());
    let for_key_files = ["static=falcon_fpga_keys_static", "crypto"];
    let for_key_files = for_key_files.iter().filter(|_| with_key_files);
    for library in for_key_files.chain(&["static=falcon_fpga_static", "stdc++", "dl"]) {
        println!("cargo::rustc-link-lib={library}");
    }
}
