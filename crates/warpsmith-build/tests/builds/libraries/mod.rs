//! A library whose build script compiles a kernel crate, as the projects that use it build it.

mod download;
mod world;

use std::fs;

use self::world::World;
use crate::fixture::assert_has;

/// The GPU build has the version in the lock file, and none of the features that the host asks for.
const AS_LOCKED: [&str; 2] = ["helper 1.0.0 []", "kernels 0.1.0 [fast]"];

/// An app with `library` as that dependency, whose lock file has the older helper.
fn lock_app(world: &World, library: &str) {
    let needs = format!("library = {library}\nhelper.features = ['std']\nhelper.version");
    world.app(&format!("{needs} = '=1.0.0'"));
    world.built(&mut world.cargo(&["generate-lockfile"]));
    world.app(&format!("{needs} = '1'"));
}

fn vendored(name: &str) -> World {
    let world = World::new(name);
    world.library("vendor", "helper = '1'\n[dev-dependencies]\nnot-vendored = '1'");
    lock_app(&world, "'0.1'");
    world
}

#[test]
fn a_vendored_library_follows_the_lock_file_and_leaves_its_sources_alone() {
    let world = vendored("vendored");
    let sources = || [world.snapshot("vendor"), world.snapshot("Cargo.lock")];
    let before = sources();
    assert_eq!(world.built(&mut world.cargo(&["build", "--frozen"])), AS_LOCKED);
    assert!(before == sources());
    let again = world.cargo(&["run", "--frozen"]).output().unwrap();
    assert_eq!(again.stdout, b"compiled");
    assert!(!String::from_utf8_lossy(&again.stderr).contains("Compiling"), "{again:?}");

    world.built(&mut world.cargo(&["update", "helper"]));
    assert!(world.built(&mut world.cargo(&["build"])).contains(&"helper 1.1.0 []".into()));
}

#[test]
fn the_users_patches_and_command_line_hold() {
    let world = vendored("patched");
    let patch = "elsewhere/a \"quoted\" name";
    world.helper(patch, "helper", "1.2.0");
    world.app(&format!("library = '0.1'\n[patch.crates-io]\nhelper.path = '{patch}'"));
    fs::remove_file(world.path("Cargo.lock")).unwrap();
    fs::rename(world.path(".cargo"), world.path("settings")).unwrap();

    let args = ["build", "--manifest-path=../Cargo.toml", "--config", "../settings/config.toml"];
    let built = world.built(world.cargo(&args).arg("--offline").current_dir(world.path("src")));
    assert_eq!(built, ["helper 1.2.0 []", "kernels 0.1.0 [fast]"]);
}

#[test]
fn a_library_from_git_or_a_path_follows_the_users_lock_file() {
    for source in ["git", "path"] {
        let world = World::new(&format!("library by {source}"));
        world.library("elsewhere", "helper = '1'");
        world.0.write("elsewhere/Cargo.toml", "[workspace]\nmembers = ['kernels', 'library']");
        let dir = world.path("elsewhere");
        world.commit("elsewhere");
        let library = match source {
            "git" => format!("{{ git = 'file://{}', branch = 'fix/sums' }}", dir.display()),
            _ => "{ path = 'elsewhere/library' }".to_owned(),
        };
        lock_app(&world, &library);
        let sources = || [world.snapshot("home/git/checkouts"), world.snapshot("elsewhere")];
        let before = sources();
        assert_eq!(world.built(&mut world.cargo(&["build", "--frozen"])), AS_LOCKED, "{source}");
        assert!(before == sources(), "{source}");
    }
}

#[test]
fn cargo_install_follows_the_lock_file_and_not_the_folder_that_it_is_started_in() {
    let world = World::new("installed");
    world.library("elsewhere", "helper = '1'");
    world.0.write("elsewhere/library/src/main.rs", "fn main() {}");
    let manifest = "[dependencies]\nhelper = '=1.0.0'\n[workspace]\nmembers = ['library']";
    world.0.package("elsewhere", "pins", manifest, "");
    world.built(world.cargo(&["generate-lockfile"]).current_dir(world.path("elsewhere")));
    world.commit("elsewhere");
    fs::rename(world.path(".cargo/config.toml"), world.path("home/config.toml")).unwrap();
    world.0.write("src/.cargo/config.toml", "source.vendor.directory = 'no such folder'");

    let git = format!("--git=file://{}", world.path("elsewhere").display());
    let mut cargo = world.cargo(&["install", "--debug", "--locked", &git, "library"]);
    assert_eq!(world.built(cargo.current_dir(world.path("src"))), AS_LOCKED);
}

#[test]
fn a_locked_build_refuses_a_dependency_that_only_the_gpu_build_asks_for() {
    let world = vendored("beyond the lock");
    let output = world.cargo(&["build", "--locked"]).env("GPU_FEATURES", "extra").output().unwrap();
    assert!(!output.status.success());
    assert_has(&String::from_utf8_lossy(&output.stderr), &["`extra@1.0.0`", "`[dependencies]`"]);
}

#[test]
fn an_offline_build_fetches_nothing_for_the_gpu() {
    let world = World::new("offline");
    // The host has no use for this dependency, so only the GPU build could want its repository.
    let rest = "[dependencies.far]\ngit = 'file:///no/such/repository'\noptional = true";
    world.library("elsewhere", rest);
    world.app("library.path = 'elsewhere/library'");
    let output = world.cargo(&["build", "--offline"]).env("GPU_FEATURES", "far").output().unwrap();
    assert_has(&String::from_utf8_lossy(&output.stderr), &["`far`", "offline mode"]);
}

#[test]
fn crates_that_are_published_together_verify() {
    let world = World::new("packaged");
    fs::remove_file(world.path(".cargo/config.toml")).unwrap();
    world.helper("crates/extra", "extra", "1.0.0");
    world.library("crates", "");
    let manifest = world.path("crates/kernels/Cargo.toml");
    let text = fs::read_to_string(&manifest).unwrap();
    fs::write(manifest, text.replace("optional = true", "path = '../extra'")).unwrap();
    world.0.write("Cargo.toml", "[workspace]\nresolver = '3'\nmembers = ['crates/*']");
    world.built(&mut world.cargo(&["generate-lockfile", "--offline"]));
    let package = ["package", "--workspace", "--allow-dirty", "--offline"];
    let built = world.built(&mut world.cargo(&package));
    assert_eq!(built, ["extra 1.0.0 []", "kernels 0.1.0 [fast]"]);
}

#[test]
fn docs_rs_compiles_nothing_and_a_later_build_does() {
    let world = vendored("docs.rs");
    let mut cargo = world.cargo(&["check", "--frozen"]);
    cargo.env("DOCS_RS", "1").env("XDG_CACHE_HOME", world.path("cache"));
    assert!(world.built(&mut cargo).is_empty() && !world.path("cache").exists());
    assert_eq!(world.built(&mut world.cargo(&["check", "--frozen"])), AS_LOCKED);
}
