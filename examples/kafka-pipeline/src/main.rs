//! Sends the changes of MySQL or MariaDB to Kafka, exactly once, with a standby.

mod checkpoints;
mod election;
mod format;
mod kafka;
mod retry;
mod rewind;
mod run;
mod server;
mod sink;
mod stream;
mod tls;

use std::process::ExitCode;

use clap::Parser;

/// Sends the changes of MySQL or MariaDB to Kafka, exactly once.
#[derive(Parser)]
struct Cli {
    #[command(flatten)]
    pipeline: Pipeline,
    #[command(subcommand)]
    command: Command,
}

/// What the instances of one pipeline have in common.
#[derive(clap::Args)]
struct Pipeline {
    /// The server, as mysql://USER[:PASSWORD]@HOST:PORT
    #[arg(long, value_name = "URL", env = "PIPELINE_MYSQL", hide_env_values = true)]
    mysql: String,
    #[command(flatten)]
    tls: tls::Tls,
    #[command(flatten)]
    kafka: kafka::Kafka,
    /// Names the lock, the transactional id and the topic NAME.checkpoints
    #[arg(long)]
    name: String,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Wait to be elected, then send changes
    Run(run::Run),
    /// Move the checkpoint of a stopped pipeline
    Rewind(rewind::Rewind),
}

fn main() -> ExitCode {
    let Cli { pipeline, command } = Cli::parse();
    let outcome = match command {
        Command::Run(run) => run.forever(&pipeline),
        Command::Rewind(rewind) => rewind.apply(&pipeline),
    };
    outcome.inspect_err(|error| eprintln!("error: {error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn warn(warning: impl std::fmt::Display) {
    eprintln!("warning: {warning}");
}
