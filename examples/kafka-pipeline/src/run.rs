//! The `run` command: wait to be elected, then send changes until something fails.

use std::collections::HashSet;
use std::convert::Infallible;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;
use binlogue::format::Output;
use binlogue::{ChangeDecoder, Decoder, Options};

use crate::checkpoints::{self, Saved};
use crate::election::Lock;
use crate::format::Format;
use crate::sink::{MAX_MESSAGE_BYTES, Sink};
use crate::stream::{self, HEARTBEAT, Start};
use crate::{Pipeline, retry, server, warn};

/// How often the checkpoint is saved when the log moves on with nothing to send.
const QUIET_INTERVAL: Duration = Duration::from_secs(5);
const RETRY_DELAY: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Run {
    #[command(flatten)]
    format: Format,
    /// Resume by GTID, which also works on another server of the same topology
    #[arg(long)]
    gtid: bool,
    /// An id that no other replica has [default: derived from the name]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    server_id: Option<u32>,
}

#[derive(Debug, thiserror::Error)]
#[error("the server ended the stream")]
pub struct StreamEnded;

impl Run {
    pub fn forever(&self, pipeline: &Pipeline) -> Result<()> {
        // A standby should not find out about a bad setting only when it is needed.
        self.format.encoder()?;
        self.format.selection()?.warnings().iter().for_each(warn);
        loop {
            println!("standby");
            let Err(error) = self.serve_one_term(pipeline);
            if !retry::may_pass(&error) {
                return Err(error);
            }
            warn(format_args!("{error:#}"));
            thread::sleep(RETRY_DELAY);
        }
    }

    fn serve_one_term(&self, pipeline: &Pipeline) -> Result<Infallible> {
        // Before the election, so that a standby learns at once if Kafka turns it down.
        checkpoints::ensure_topic(pipeline)?;
        let lock = loop {
            if let Some(lock) = Lock::acquire(pipeline)? {
                break lock;
            }
        };
        let mut sink = Sink::take_over(pipeline)?;
        let saved = match checkpoints::find_last(pipeline, |_| true)? {
            Some(saved) => saved,
            None => {
                let first = server::snapshot(&mut server::connect(pipeline)?)?;
                sink.commit(&first)?;
                first
            }
        };
        println!("active");
        self.relay(pipeline, &lock, &mut sink, saved)
    }

    fn relay(&self, pipeline: &Pipeline, lock: &Lock, sink: &mut Sink, mut saved: Saved) -> Result<Infallible> {
        let from = &saved.checkpoint;
        let mut encoder = self.format.encoder()?;
        encoder.resume(from);
        let changes = ChangeDecoder::new(Decoder::for_stream(Options::new())).select(self.format.selection()?);
        let changes = if encoder.needs_other_events() { changes.with_other_events() } else { changes };
        let (mut changes, mut left_out) = (changes.resume(from.clone())?, HashSet::new());
        let mut output = Output::new().max_message_bytes(MAX_MESSAGE_BYTES);
        let start = if self.gtid { Start::After(from.gtids()) } else { Start::At(from.position()) };
        let replica_id = self.server_id.unwrap_or(crc32fast::hash(pipeline.name.as_bytes()) | 1 << 30);
        let mut last_commit = Instant::now();

        for event in stream::open(server::connect(pipeline)?, start, Some(replica_id))? {
            lock.check()?;
            changes.push(event?);
            while let Some(change) = changes.next_change()? {
                saved.time = saved.time.max(change.transaction().commit_time().as_micros());
                encoder.encode(&change, &mut output)?;
                output.messages().try_for_each(|message| sink.send(message))?;
                output.invalid_values().iter().for_each(warn);
                output.warnings().iter().filter(|it| left_out.insert(it.table().map(str::to_owned))).for_each(warn);
                output.clear();
            }
            changes.take_warnings().into_iter().for_each(warn);

            let interval = if sink.in_transaction() { HEARTBEAT } else { QUIET_INTERVAL };
            if last_commit.elapsed() >= interval
                && let Some(checkpoint) = changes.checkpoint()?
            {
                if sink.in_transaction() || checkpoint != saved.checkpoint {
                    saved.checkpoint = checkpoint;
                    sink.commit(&saved)?;
                }
                last_commit = Instant::now();
            }
        }
        Err(StreamEnded.into())
    }
}
