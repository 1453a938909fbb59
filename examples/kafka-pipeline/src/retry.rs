//! Which errors another attempt can get past with no help from an operator.
//!
//! Those are listed. Any other error is permanent, as librdkafka's manual says of its own, and ends the pipeline.

use std::io;

use mysql::DriverError;
use mysql_common::proto::codec::error::PacketCodecError;
use rdkafka::error::{KafkaError, RDKafkaErrorCode};

use crate::election::LockLost;
use crate::run::StreamEnded;

pub fn may_pass(error: &anyhow::Error) -> bool {
    error.downcast_ref().is_some_and(mysql_may_pass)
        || error.downcast_ref().is_some_and(kafka_may_pass)
        || error.is::<LockLost>()
        || error.is::<StreamEnded>()
}

fn mysql_may_pass(error: &mysql::Error) -> bool {
    use mysql::Error::*;
    match error {
        // The crate also gives an event that it cannot parse as an I/O error.
        IoError(error) | CodecError(PacketCodecError::Io(error)) => {
            error.kind() != io::ErrorKind::InvalidData && !tls_refuses(&error.to_string())
        }
        CodecError(error) => !matches!(error, PacketCodecError::PacketTooLarge),
        TlsError(mysql::error::tls::TlsError::TlsHandshakeError(error)) => !tls_refuses(&error.to_string()),
        DriverError(error) => driver_may_pass(error),
        MySqlError(error) => server_may_pass(error),
        _ => false,
    }
}

fn driver_may_pass(error: &DriverError) -> bool {
    use DriverError::*;
    matches!(error, ConnectTimeout | CouldNotConnect(_) | Timeout | PacketOutOfSync | UnexpectedPacket)
}

fn server_may_pass(error: &mysql::MySqlError) -> bool {
    match error.code {
        // Out of memory, threads or connections.
        1037 | 1038 | 1040 | 1041 | 1135 | 1203 | 1226 => true,
        // Shutting down, in offline mode, or a Galera node that is not ready.
        1047 | 1053 | 1077 | 1079 | 1080 | 3032 => true,
        // The network or a name lookup failed.
        1042 | 1152 | 1154..=1161 | 1184 => true,
        // Killed, timed out, or in the way of another session.
        1205 | 1213 | 1317 | 1412 | 1615 | 1927 | 1969 | 3024 | 3058 | 3169 | 4031 => true,
        // "Cannot send the log" is also what a replica is told when its successor connects. MariaDB has 4052 for it.
        1236 | 4052 => error.message.contains("same server"),
        _ => false,
    }
}

pub fn kafka_may_pass(error: &KafkaError) -> bool {
    match error {
        KafkaError::Transaction(error) if error.is_retriable() => true,
        KafkaError::AdminOp(code) => code_may_pass(*code),
        _ => error.rdkafka_error_code().is_some_and(code_may_pass),
    }
}

fn code_may_pass(code: RDKafkaErrorCode) -> bool {
    use RDKafkaErrorCode::*;
    match code {
        // No broker answers.
        BrokerTransportFailure | BrokerDestroy | DestroyBroker | Resolve | AllBrokersDown | NetworkException => true,
        MessageTimedOut | OperationTimedOut | TimedOutQueue | RequestTimedOut | WaitCache | Outdated | Retry => true,
        // Leaders are moving, or too few replicas are up.
        LeaderNotAvailable | NotLeaderForPartition | FencedLeaderEpoch | UnknownLeaderEpoch | NotController => true,
        WaitingForCoordinator | CoordinatorNotAvailable | CoordinatorLoadInProgress | NotCoordinator => true,
        BrokerNotAvailable | ReplicaNotAvailable | OffsetNotAvailable | KafkaStorageError => true,
        NotEnoughReplicas | NotEnoughReplicasAfterAppend | ThrottlingQuotaExceeded => true,
        // The end of this producer or its transaction. The next starts afresh from the checkpoint.
        Fenced | ProducerFenced | InvalidProducerEpoch | InvalidProducerIdMapping | UnknownProducerId => true,
        OutOfOrderSequenceNumber | InvalidTransactionalState | ConcurrentTransactions => true,
        TransactionAbortable | TransactionCoordinatorFenced | OperationNotAttempted => true,
        // Only the result of another error. `Sink::cause` and the `Watcher` find that one.
        Authentication | SSL | Inconsistent | PurgeQueue | PurgeInflight | State | Fatal => true,
        _ => false,
    }
}

/// Whether a failed connection was turned down. librdkafka has the same codes for one that broke off in the handshake.
pub fn broker_refuses(code: RDKafkaErrorCode, reason: &str) -> bool {
    match code {
        RDKafkaErrorCode::Authentication => !reason.contains("Local: ") && !reason.contains("Disconnected"),
        RDKafkaErrorCode::SSL | RDKafkaErrorCode::BrokerTransportFailure => tls_refuses(reason),
        _ => false,
    }
}

/// Both clients give OpenSSL's reason only as text.
fn tls_refuses(reason: &str) -> bool {
    const REFUSALS: [&str; 8] = [
        "certificate verify failed",
        "verify broker certificate",
        "alert bad certificate",
        "alert certificate",
        "alert unknown ca",
        "alert handshake failure",
        "alert protocol version",
        "unsupported protocol",
    ];
    REFUSALS.iter().any(|refusal| reason.contains(refusal))
}
