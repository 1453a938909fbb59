//! The `rewind` command: commit a checkpoint from another moment.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use binlogue::{Checkpoint, Decoder, GtidSet, Options, Position, Schema, Seeker, Target, Timestamp};

use crate::checkpoints::{self, Saved};
use crate::election::Lock;
use crate::sink::Sink;
use crate::stream::{self, Start};
use crate::{Pipeline, server, warn};

const FIRST_EVENT: u64 = 4;

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct Rewind {
    /// To the transaction that holds this position, or the next one
    #[arg(long, value_name = "FILE:N")]
    position: Option<Position>,
    /// To the first transaction that committed at or after this time, such as 2026-03-01T08:00:00Z
    #[arg(long)]
    time: Option<jiff::Timestamp>,
    /// To where Canal would go on from this meta.dat, or this copy of its ZooKeeper cursor
    #[arg(long, value_name = "FILE")]
    canal_cursor: Option<PathBuf>,
}

impl Rewind {
    pub fn apply(&self, pipeline: &Pipeline) -> Result<()> {
        let target = self.target()?;
        let _lock = Lock::acquire(pipeline)?.context("the pipeline is running; stop all of its instances first")?;
        checkpoints::ensure_topic(pipeline)?;
        let mut sink = Sink::take_over(pipeline)?;

        let logs = server::logs(&mut server::connect(pipeline)?)?;
        let earlier = checkpoints::find_last(pipeline, |Saved { time, checkpoint }| {
            let is_earlier = match target {
                Target::Time(target) => *time < target.as_micros(),
                _ => checkpoint.precedes(&target),
            };
            is_earlier && logs.iter().any(|log| log == checkpoint.position().file())
        })?;
        let checkpoint = match earlier {
            Some(earlier) => seek(pipeline, earlier.checkpoint, target)?,
            None => seek_without_history(pipeline, &logs, target)?,
        };
        let saved = Saved { time: server::now(&mut server::connect(pipeline)?)?, checkpoint };
        sink.commit(&saved)?;
        println!("{}", saved.checkpoint.position());
        Ok(())
    }

    fn target(&self) -> Result<Target> {
        if let Some(position) = &self.position {
            return Ok(Target::Position(position.clone()));
        }
        if let Some(path) = &self.canal_cursor {
            let cursor = fs::read_to_string(path).with_context(|| format!("reading {}", path.display()))?;
            return Ok(Target::CanalCursor(Box::new(cursor.parse()?)));
        }
        let time = self.time.and_then(|time| Timestamp::from_micros(time.as_microsecond()));
        Ok(Target::Time(time.context("a binlog cannot hold that time")?))
    }
}

/// Replays the log between `from` and the target, so the schema and the prepared XA transactions are exact.
fn seek(pipeline: &Pipeline, from: Checkpoint, target: Target) -> Result<Checkpoint> {
    let events = stream::open(server::connect(pipeline)?, Start::At(from.position()), None)?;
    let mut seeker = Seeker::new(Decoder::for_stream(Options::new()), from, target)?;
    for event in events {
        let found = seeker.push(event?);
        seeker.take_warnings().iter().for_each(warn);
        if let Some(checkpoint) = found? {
            return Ok(checkpoint);
        }
    }
    Ok(seeker.finish()?)
}

fn seek_without_history(pipeline: &Pipeline, logs: &[String], target: Target) -> Result<Checkpoint> {
    let file = target.position().map(Position::file).or(logs.first().map(String::as_str));
    let top = Position::new(file.context("the server has no binlog")?, FIRST_EVENT);
    let found = seek(pipeline, Checkpoint::new(top, GtidSet::new(), Schema::new()), target)?;
    let schema = server::schema(&mut server::connect(pipeline)?)?;
    warn(
        "no earlier checkpoint is usable, so the server's current schema stands in: a table that has been \
         altered since may be misread, and XA transactions that were prepared then are left out",
    );
    Ok(Checkpoint::new(found.position().clone(), found.gtids().clone(), schema))
}
