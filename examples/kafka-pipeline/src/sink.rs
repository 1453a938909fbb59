//! Kafka transactions, each of which ends with a checkpoint.

use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};
use binlogue::format::Message;
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::producer::{BaseRecord, Producer, ThreadedProducer};

use crate::Pipeline;
use crate::checkpoints::{self, Saved};
use crate::kafka::{TIMEOUT, Watcher};

/// With its framing, this fits a broker's default limit of 1 MiB.
pub const MAX_MESSAGE_BYTES: usize = 1_000_000;
/// The most that a broker allows by default. The largest source transaction has to be sent within it.
pub const TRANSACTION_TIMEOUT: Duration = Duration::from_secs(15 * 60);
const QUEUE_KIB: usize = 16 * 1024;

pub struct Sink {
    producer: ThreadedProducer<Watcher>,
    checkpoint_topic: String,
    in_transaction: bool,
}

impl Sink {
    /// Fences every earlier producer of the pipeline, and waits until its last transaction is committed or aborted.
    pub fn take_over(pipeline: &Pipeline) -> Result<Self> {
        let config = pipeline.kafka.config(&[
            ("client.id", &pipeline.name),
            ("transactional.id", &pipeline.name),
            ("transaction.timeout.ms", &TRANSACTION_TIMEOUT.as_millis().to_string()),
            ("message.timeout.ms", &TIMEOUT.as_millis().to_string()),
            ("message.max.bytes", &(1 << 20).to_string()),
            ("queue.buffering.max.kbytes", &QUEUE_KIB.to_string()),
            ("reconnect.backoff.max.ms", "1000"),
        ])?;
        let producer = config.create_with_context(Watcher::default())?;
        let sink = Self { producer, checkpoint_topic: checkpoints::topic(pipeline), in_transaction: false };
        let taken = sink.producer.init_transactions(TIMEOUT).map_err(|error| sink.cause(error));
        taken.with_context(|| format!("taking the transactional id {}", pipeline.name))?;
        Ok(sink)
    }

    pub fn in_transaction(&self) -> bool {
        self.in_transaction
    }

    pub fn send(&mut self, message: Message<'_>) -> Result<()> {
        let mut record = BaseRecord::to(message.topic().context("the format gives no topic")?);
        record.partition = message.partition().map(i32::try_from).transpose()?;
        (record.key, record.payload) = (message.key(), message.value());
        self.enqueue(record)
    }

    /// Commits the messages so far together with `saved`. It fails if any of them was not delivered.
    pub fn commit(&mut self, saved: &Saved) -> Result<()> {
        let topic = self.checkpoint_topic.clone();
        for (key, part) in saved.to_parts()? {
            self.enqueue(BaseRecord::to(&topic).partition(checkpoints::PARTITION).key(key.as_bytes()).payload(&part))?;
        }
        self.producer.commit_transaction(TIMEOUT).map_err(|error| self.cause(error)).context("committing")?;
        self.in_transaction = false;
        Ok(())
    }

    /// Waits while the queue is full, which holds the source back.
    fn enqueue(&mut self, mut record: BaseRecord<'_, [u8], [u8]>) -> Result<()> {
        if !self.in_transaction {
            self.producer.begin_transaction().map_err(|error| self.cause(error))?;
            self.in_transaction = true;
        }
        loop {
            self.producer.context().check()?;
            record = match self.producer.send(record) {
                Ok(()) => return Ok(()),
                Err((KafkaError::MessageProduction(RDKafkaErrorCode::QueueFull), record)) => record,
                Err((error, record)) => return Err(self.cause(error)).context(format!("sending to {}", record.topic)),
            };
            thread::sleep(Duration::from_millis(5));
        }
    }

    /// The error behind one that says only that the transaction has failed.
    fn cause(&self, error: KafkaError) -> anyhow::Error {
        if let Err(cause) = self.producer.context().check() {
            return cause;
        }
        match error.rdkafka_error_code() {
            // In a failed transaction this begins nothing, and gives the reason.
            Some(RDKafkaErrorCode::State | RDKafkaErrorCode::Fatal) => {
                self.producer.begin_transaction().err().unwrap_or(error).into()
            }
            _ => error.into(),
        }
    }
}

impl Drop for Sink {
    /// An open transaction holds up consumers. If this fails, the next producer or the timeout aborts it.
    fn drop(&mut self) {
        if self.in_transaction {
            let _ = self.producer.abort_transaction(Duration::from_secs(2));
        }
    }
}
