//! The example checks its own forces, so these only run it.

use std::process::Command;

fn run(checks: &str) -> String {
    let mut command = Command::new(env!("CARGO_BIN_EXE_particles"));
    let output = command.args(["300", "20"]).env("WARPSMITH_CHECK", checks).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn native_code_and_ptx_move_the_balls_alike() {
    let [native, ptx] = ["none", "all"].map(run);
    assert!(
        native.ends_with("PASSED\n") && !native.lines().nth(1).unwrap().contains(" 0 balls"),
        "{native}"
    );
    assert!(native.lines().take(2).eq(ptx.lines().take(2)), "{native}{ptx}");
}
