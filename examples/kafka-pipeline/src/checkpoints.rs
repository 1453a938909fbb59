//! The topic of checkpoints.
//!
//! A checkpoint is JSON, cut into parts with the keys `HOUR:1/N` to `HOUR:N/N`. Compaction therefore keeps the last
//! checkpoint of each hour, for a rewind to start from.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use binlogue::Checkpoint;
use rdkafka::admin::{AdminClient, AdminOptions, NewTopic, TopicReplication};
use rdkafka::consumer::{BaseConsumer, Consumer};
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::{Message, Offset, TopicPartitionList};

use crate::kafka::{TIMEOUT, Watcher};
use crate::sink::MAX_MESSAGE_BYTES;
use crate::{Pipeline, retry};

pub const PARTITION: i32 = 0;
const BROKERS_DEFAULT: i32 = -1;

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Saved {
    /// No transaction before the checkpoint committed later than this, in microseconds since 1970.
    pub time: i64,
    pub checkpoint: Checkpoint,
}

impl Saved {
    /// The keys and values of its messages.
    pub fn to_parts(&self) -> Result<Vec<(String, Vec<u8>)>> {
        let (json, hour) = (serde_json::to_vec(self)?, self.time / 3_600_000_000);
        let count = json.len().div_ceil(MAX_MESSAGE_BYTES);
        let parts = json.chunks(MAX_MESSAGE_BYTES).zip(1..);
        Ok(parts.map(|(part, number)| (format!("{hour}:{number}/{count}"), part.to_vec())).collect())
    }
}

pub fn topic(pipeline: &Pipeline) -> String {
    format!("{}.checkpoints", pipeline.name)
}

fn consumer(pipeline: &Pipeline) -> Result<BaseConsumer<Watcher>> {
    let config = pipeline.kafka.config(&[
        ("client.id", &pipeline.name),
        ("group.id", &pipeline.name),
        ("isolation.level", "read_committed"),
        ("enable.auto.commit", "false"),
        ("enable.partition.eof", "true"),
        ("auto.offset.reset", "error"),
        // A topic that the broker made on its own would not be compacted.
        ("allow.auto.create.topics", "false"),
        ("fetch.wait.max.ms", "10"),
        ("queued.max.messages.kbytes", "8192"),
        ("fetch.queue.backoff.ms", "10"),
        ("reconnect.backoff.max.ms", "1000"),
    ])?;
    Ok(config.create_with_context(Watcher::default())?)
}

/// Waits until the brokers know the topic. Only one that does not exist is created, as that takes a right of its own.
pub fn ensure_topic(pipeline: &Pipeline) -> Result<()> {
    let (consumer, name, started) = (consumer(pipeline)?, topic(pipeline), Instant::now());
    // A refused connection shows only between attempts, so the first are short.
    let (mut patience, mut is_created) = (Duration::from_secs(1), false);
    loop {
        let error = match consumer.fetch_metadata(Some(&name), patience) {
            Ok(metadata) => match metadata.topics().iter().find_map(|topic| topic.error()) {
                Some(code) => KafkaError::MetadataFetch(code.into()),
                None => return Ok(()),
            },
            Err(error) => error,
        };
        // This lets the watcher hear of failed connections.
        while consumer.poll(Duration::from_millis(50)).is_some() {}
        consumer.context().check().context("connecting to Kafka")?;
        let is_missing = error == KafkaError::MetadataFetch(RDKafkaErrorCode::UnknownTopicOrPartition);
        if is_missing && !is_created {
            create_topic(pipeline)?;
            is_created = true;
        } else if started.elapsed() > TIMEOUT || !is_missing && !retry::kafka_may_pass(&error) {
            return Err(error).context(format!("looking up {name}"));
        }
        patience += Duration::from_secs(1);
    }
}

fn create_topic(pipeline: &Pipeline) -> Result<()> {
    let admin: AdminClient<_> = pipeline.kafka.config(&[("client.id", &pipeline.name)])?.create()?;
    let name = topic(pipeline);
    let topic = NewTopic::new(&name, 1, TopicReplication::Fixed(BROKERS_DEFAULT))
        .set("cleanup.policy", "compact")
        .set("segment.bytes", "67108864");
    let options = AdminOptions::new().request_timeout(Some(TIMEOUT)).operation_timeout(Some(TIMEOUT));
    match pollster::block_on(admin.create_topics([&topic], &options))?.pop() {
        Some(Err((_, code))) if code != RDKafkaErrorCode::TopicAlreadyExists => {
            Err(KafkaError::AdminOp(code)).context(format!("creating {name}"))
        }
        _ => Ok(()),
    }
}

/// The last committed checkpoint that is `wanted`. Fence the old producer first, or it could still commit a later one.
pub fn find_last(pipeline: &Pipeline, wanted: impl Fn(&Saved) -> bool) -> Result<Option<Saved>> {
    let (consumer, topic) = (consumer(pipeline)?, topic(pipeline));
    let found = search(&consumer, &topic, wanted);
    found.or_else(|error| consumer.context().check().and(Err(error))).context(format!("reading {topic}"))
}

/// Reads ever longer tails of the topic.
fn search(consumer: &BaseConsumer<Watcher>, topic: &str, wanted: impl Fn(&Saved) -> bool) -> Result<Option<Saved>> {
    let offsets = || consumer.fetch_watermarks(topic, PARTITION, TIMEOUT);
    // A new topic takes a moment to get its leader.
    let (first, end) = offsets().or_else(|_| {
        thread::sleep(Duration::from_secs(2));
        offsets()
    })?;
    let mut tail = 8;
    loop {
        let start = first.max(end - tail);
        let mut assignment = TopicPartitionList::new();
        assignment.add_partition_offset(topic, PARTITION, Offset::Offset(start))?;
        consumer.assign(&assignment)?;
        let found = read_to_end(consumer, &wanted)?;
        if found.is_some() || start == first {
            ensure!(found.is_some() || first == 0, "checkpoints have been deleted from {topic}; only compact it");
            return Ok(found);
        }
        tail *= 4;
    }
}

fn read_to_end(consumer: &BaseConsumer<Watcher>, wanted: impl Fn(&Saved) -> bool) -> Result<Option<Saved>> {
    let (mut found, mut parts) = (None, Vec::new());
    loop {
        let timed_out = KafkaError::MessageConsumption(RDKafkaErrorCode::OperationTimedOut);
        let message = match consumer.poll(TIMEOUT).ok_or(timed_out)? {
            Err(KafkaError::PartitionEOF(_)) => return Ok(found),
            // The group is never joined, so it takes no right.
            Err(KafkaError::MessageConsumption(RDKafkaErrorCode::GroupAuthorizationFailed)) => continue,
            message => message?,
        };
        let (number, count) = message.key().and_then(numbering).context("a message is not part of a checkpoint")?;
        // The first parts are missing where the reading starts, and where compaction has got to.
        if number != parts.len() + 1 {
            parts.clear();
        }
        if number == parts.len() + 1 {
            parts.push(message.payload().unwrap_or_default().to_vec());
        }
        if parts.len() == count {
            let saved = serde_json::from_slice(&std::mem::take(&mut parts).concat()).context("reading a checkpoint")?;
            found = Some(saved).filter(&wanted).or(found);
        }
    }
}

fn numbering(key: &[u8]) -> Option<(usize, usize)> {
    let (number, count) = str::from_utf8(key).ok()?.split_once(':')?.1.split_once('/')?;
    Some((number.parse().ok()?, count.parse().ok()?))
}
