//! What every Kafka client of the pipeline shares: its settings, and a watcher for errors that no call returns.

use std::fs;
use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail, ensure};
use rdkafka::error::{KafkaError, RDKafkaErrorCode};
use rdkafka::producer::{DeliveryResult, ProducerContext};
use rdkafka::{ClientConfig, ClientContext, Message};

use crate::{retry, warn};

pub const TIMEOUT: Duration = Duration::from_secs(60);
/// librdkafka reports each attempt to reconnect.
const WARNING_INTERVAL: Duration = Duration::from_secs(10);
/// The guarantees rest on these, so the file may not change them.
const OWN_SETTINGS: [&str; 8] = [
    "bootstrap.servers",
    "transactional.id",
    "group.id",
    "isolation.level",
    "enable.auto.commit",
    "enable.partition.eof",
    "auto.offset.reset",
    "allow.auto.create.topics",
];

#[derive(clap::Args)]
pub struct Kafka {
    /// Kafka's bootstrap servers
    #[arg(long, value_name = "HOST:PORT")]
    brokers: String,
    /// librdkafka's settings, such as those of TLS and SASL, with NAME=VALUE on each line
    #[arg(long, value_name = "FILE")]
    kafka_config: Option<PathBuf>,
}

impl Kafka {
    /// `settings`, then those of the file. It is read for each client, so a new password needs no restart.
    pub fn config(&self, settings: &[(&str, &str)]) -> Result<ClientConfig> {
        let mut config = ClientConfig::new();
        config.set("bootstrap.servers", &self.brokers);
        for &(name, value) in settings {
            config.set(name, value);
        }
        if let Some(path) = &self.kafka_config {
            let text = fs::read_to_string(path).with_context(|| format!("reading {}", path.display()))?;
            for (line, number) in text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..) {
                if !line.is_empty() && !line.starts_with('#') {
                    let (name, value) = setting(line).with_context(|| format!("{}, line {number}", path.display()))?;
                    config.set(name, value);
                }
            }
        }
        Ok(config)
    }
}

/// An error does not quote the line, which may hold a password.
fn setting(line: &str) -> Result<(&str, &str)> {
    let (name, value) = line.split_once('=').context("expected NAME=VALUE")?;
    let (name, value) = (name.trim_end(), value.trim_start());
    ensure!(!OWN_SETTINGS.contains(&name), "the pipeline sets {name} itself");
    if let Err(KafkaError::ClientConfig(_, description, ..)) =
        ClientConfig::new().set(name, value).create_native_config()
    {
        bail!(description);
    }
    Ok((name, value))
}

/// Keeps the first permanent error that librdkafka reports in the background.
///
/// A call that fails because of it says only that it timed out, or that some message was not delivered.
#[derive(Default)]
pub struct Watcher {
    cause: OnceLock<String>,
    last_warning: Mutex<Option<Instant>>,
}

impl Watcher {
    pub fn check(&self) -> Result<()> {
        self.cause.get().map_or(Ok(()), |cause| Err(anyhow!("{cause}")))
    }

    fn warn_now_and_then(&self, reason: &str) {
        if let Ok(mut last) = self.last_warning.lock()
            && last.is_none_or(|last| last.elapsed() >= WARNING_INTERVAL)
        {
            *last = Some(Instant::now());
            warn(reason);
        }
    }
}

impl ClientContext for Watcher {
    fn error(&self, error: KafkaError, reason: &str) {
        match error.rdkafka_error_code() {
            None | Some(RDKafkaErrorCode::PartitionEOF | RDKafkaErrorCode::AllBrokersDown) => {}
            // The consumer has to name a group, but never joins it.
            Some(RDKafkaErrorCode::GroupAuthorizationFailed) => {}
            Some(code) if retry::broker_refuses(code, reason) => drop(self.cause.set(reason.to_owned())),
            Some(_) => self.warn_now_and_then(reason),
        }
    }
}

impl rdkafka::consumer::ConsumerContext for Watcher {}

impl ProducerContext for Watcher {
    type DeliveryOpaque = ();

    fn delivery(&self, result: &DeliveryResult<'_>, (): ()) {
        if let Err((error, message)) = result
            && !retry::kafka_may_pass(error)
        {
            self.cause
                .get_or_init(|| format!("sending {} bytes to {}: {error}", message.payload_len(), message.topic()));
        }
    }
}
