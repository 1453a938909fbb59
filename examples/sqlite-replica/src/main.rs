//! Keeps an SQLite file equal to a MySQL or MariaDB server: `sqlite-replica mysql://USER@HOST:PORT FILE`.

mod source;
mod target;

use std::time::Duration;

use anyhow::{Result, bail};
use binlogue::{ChangeDecoder, ChangeKind, Decoder, EventType, Options, Position};
use mysql_async::binlog::BinlogVersion;
use tokio_stream::StreamExt;

use source::Source;
use target::Target;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [url, file] = arguments.as_slice() else { bail!("usage: sqlite-replica mysql://USER@HOST:PORT FILE") };
    loop {
        // Opening the file again takes back a transaction that was half applied.
        match replicate(url, &Target::open(file)?).await {
            Err(error) if !source::is_transient(&error) => return Err(error),
            Err(error) => eprintln!("reconnecting: {error}"),
            Ok(()) => eprintln!("reconnecting: the server ended the stream"),
        }
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
}

async fn replicate(url: &str, target: &Target) -> Result<()> {
    let mut source = Source::connect(url).await?;
    let checkpoint = match target.checkpoint()? {
        Some(checkpoint) => checkpoint,
        None => source.snapshot(target).await?,
    };
    let mut stream = Source::connect(url).await?.stream(checkpoint.position()).await?;
    let mut changes = ChangeDecoder::new(Decoder::for_stream(Options::new())).with_other_events().resume(checkpoint)?;
    while let Some(event) = stream.next().await {
        let mut bytes = Vec::new();
        event?.write(BinlogVersion::Version4, &mut bytes)?;
        changes.push(bytes);
        while let Some(change) = changes.next_change()? {
            let event = change.event();
            match change.kind() {
                ChangeKind::Begin => target.begin()?,
                ChangeKind::Rows => change.rows()?.into_iter().try_for_each(|rows| target.apply_rows(rows))?,
                ChangeKind::Statement => change.schema_changes().iter().try_for_each(|ddl| target.apply_ddl(ddl))?,
                ChangeKind::Commit => target.commit(changes.checkpoint()?)?,
                _ if event.event_type() == EventType::HEARTBEAT => {
                    let reached = Position::new(event.file().unwrap_or_default(), event.end_offset());
                    source.catch_up(target, &mut changes, &reached).await?;
                }
                _ => {}
            }
        }
        changes.take_warnings().iter().for_each(|warning| eprintln!("warning: {warning}"));
    }
    Ok(())
}
