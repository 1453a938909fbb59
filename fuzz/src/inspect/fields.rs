//! Every field of an event, with nothing printed, so that the targets of single events stay fast.

use std::hint::black_box;

use binlogue::{Body, GtidEvent, StatusVars};

/// Calls each method.
macro_rules! get {
    ($item:expr => $($method:ident)*) => {{ $(let _ = black_box($item.$method());)* }};
}

pub fn fields(body: &Body<'_>) {
    match body {
        Body::AppendBlock(block) | Body::BeginLoadQuery(block) => get!(block => file_id data),
        Body::BinlogCheckpoint(checkpoint) => get!(checkpoint => file),
        Body::DeleteFile(file) => get!(file => file_id),
        Body::ExecuteLoadQuery(load) => get!(load => file_id file_clause ignores_duplicates replaces_duplicates query),
        Body::Gtid(start) => gtid(start),
        Body::GtidList(list) => get!(list => to_set),
        Body::Heartbeat(heartbeat) => get!(heartbeat => file offset),
        Body::Incident(incident) => get!(incident => code message),
        Body::PreviousGtids(gtids) => get!(gtids => to_set),
        Body::Query(query) => status_vars(query.status_vars()),
        Body::Rand(rand) => get!(rand => seeds),
        Body::Rotate(rotate) => get!(rotate => file offset),
        Body::RowsQuery(query) => get!(query => sql),
        Body::TransactionPayload(payload) => get!(payload => data is_compressed uncompressed_size),
        Body::UserVar(variable) => get!(variable => name value),
        Body::XaPrepare(prepare) => get!(prepare.xa_id() => format_id gtrid bqual),
        Body::Xid(xid) => get!(xid => id),
        _ => {}
    }
}

fn gtid(start: &GtidEvent<'_>) {
    get!(start => alter_phase commit_id flags immediate_commit_time immediate_server_version is_completed_xa is_ddl);
    get!(start => is_prepared_xa is_standalone is_transactional last_committed original_commit_time rbr_only xa_id);
    get!(start => original_server_version sequence_number thread_id transaction_length);
    if let Some(gtid) = start.gtid() {
        get!(gtid => domain_id flavor number server_id tag uuid);
    }
}

pub fn status_vars(vars: StatusVars<'_>) {
    get!(vars => alter_phase auto_increment catalog client_collation connection_collation database_collation ddl_xid);
    get!(vars => default_collation_for_utf8mb4 default_table_encryption explicit_defaults_for_timestamp flags2 invoker);
    get!(vars => gtid_flags3 lc_time_names microseconds server_collation sql_mode sql_require_primary_key time_zone);
    get!(vars => table_map_for_update undecoded);
    black_box((vars.character_set_collations().count(), vars.updated_databases().map(Iterator::count)));
}
