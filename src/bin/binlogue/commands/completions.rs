//! `binlogue completions`

use binlogue::Result;
use clap::Command;
use clap_complete::Shell;

use crate::output::stdout;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  binlogue completions bash > ~/.local/share/bash-completion/completions/binlogue
  binlogue completions fish > ~/.config/fish/completions/binlogue.fish")]
pub struct Arguments {
    /// The shell to write for
    shell: Shell,
}

pub fn run(arguments: &Arguments, mut command_line: Command) -> Result<()> {
    // `generate` panics if it cannot write.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut command_line, "binlogue", &mut script);
    stdout::write(&script)
}
