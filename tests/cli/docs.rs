//! The terminal sessions in the docs show what the program prints.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::common;

/// Runs a page's commands in one shell, in a copy of the logs that they read. Returns how many there were.
fn replay(page: &Path) -> usize {
    let text = fs::read_to_string(page).unwrap();
    let sessions = text.split("```console\n").skip(1).map(|rest| rest.split("```").next().unwrap());
    let (commands, shown): (Vec<_>, Vec<_>) = sessions.flat_map(str::lines).partition(|line| line.starts_with("$ "));
    let mut script = r#"exec 2>&1; mkdir testdata; cp -R "$1"/mysql84-shop "$1"/mysql84-relay testdata"#.to_owned();
    for command in &commands {
        script += &format!("\n{}; echo", command[2..].replace("cargo run --release --features cli --", "binlogue"));
    }
    let folder = tempfile::tempdir().unwrap();
    let programs = Path::new(env!("CARGO_BIN_EXE_binlogue")).parent().unwrap();
    let mut shell = Command::new("sh");
    shell.args(["-c", &script, "sh"]).arg(common::testdata("")).current_dir(&folder);
    shell.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
    let printed = String::from_utf8(shell.output().unwrap().stdout).unwrap();
    let printed = Vec::from_iter(printed.lines().filter(|line| !line.is_empty()));
    assert_eq!(printed, Vec::from_iter(shown.into_iter().filter(|line| !line.is_empty())), "{}", page.display());
    commands.len()
}

#[test]
fn each_session_shows_what_its_commands_print() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let commands: usize = pages.chain([root.join("README.md")]).map(|page| replay(&page)).sum();
    assert!(commands >= 9, "only {commands} commands were found");
}
