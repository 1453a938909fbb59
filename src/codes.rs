//! The format's own numbers, as newtypes: a newer server may write a code that has no name here.

use std::fmt;

/// The family of server that wrote a log.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Flavor {
    /// MySQL, and servers that keep its format: Percona Server, Aurora, PolarDB.
    #[default]
    MySql,
    /// MariaDB.
    MariaDb,
}

macro_rules! wire_codes {
    ($(#[$doc:meta])* $type:ident { $($constant:ident = $code:literal, $name:literal;)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $type(pub u8);

        impl $type {
            $(#[doc = concat!("`", $name, "`, code ", $code, ".")] pub const $constant: Self = Self($code);)*

            /// The server's name for this code, if it is a known one.
            pub fn name(self) -> Option<&'static str> {
                match self {
                    $(Self::$constant => Some($name),)*
                    _ => None,
                }
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                match self.name() {
                    Some(name) => f.pad(name),
                    None => f.pad(&format!("Unknown_{}", self.0)),
                }
            }
        }

        impl fmt::Debug for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                fmt::Display::fmt(self, f)
            }
        }
    };
}

wire_codes! {
    /// The type code in an event's header. It displays as in `SHOW BINLOG EVENTS`.
    EventType {
        START_V3 = 1, "Start_v3";
        QUERY = 2, "Query";
        STOP = 3, "Stop";
        ROTATE = 4, "Rotate";
        INTVAR = 5, "Intvar";
        APPEND_BLOCK = 9, "Append_block";
        DELETE_FILE = 11, "Delete_file";
        RAND = 13, "RAND";
        USER_VAR = 14, "User var";
        FORMAT_DESCRIPTION = 15, "Format_desc";
        XID = 16, "Xid";
        BEGIN_LOAD_QUERY = 17, "Begin_load_query";
        EXECUTE_LOAD_QUERY = 18, "Execute_load_query";
        TABLE_MAP = 19, "Table_map";
        WRITE_ROWS_V1 = 23, "Write_rows_v1";
        UPDATE_ROWS_V1 = 24, "Update_rows_v1";
        DELETE_ROWS_V1 = 25, "Delete_rows_v1";
        INCIDENT = 26, "Incident";
        HEARTBEAT = 27, "Heartbeat";
        IGNORABLE = 28, "Ignorable";
        ROWS_QUERY = 29, "Rows_query";
        WRITE_ROWS = 30, "Write_rows";
        UPDATE_ROWS = 31, "Update_rows";
        DELETE_ROWS = 32, "Delete_rows";
        GTID = 33, "Gtid";
        ANONYMOUS_GTID = 34, "Anonymous_Gtid";
        PREVIOUS_GTIDS = 35, "Previous_gtids";
        TRANSACTION_CONTEXT = 36, "Transaction_context";
        VIEW_CHANGE = 37, "View_change";
        XA_PREPARE = 38, "XA_prepare";
        PARTIAL_UPDATE_ROWS = 39, "Update_rows_partial";
        TRANSACTION_PAYLOAD = 40, "Transaction_payload";
        HEARTBEAT_V2 = 41, "Heartbeat_v2";
        GTID_TAGGED = 42, "Gtid_tagged_log_event";
        ANNOTATE_ROWS = 160, "Annotate_rows";
        BINLOG_CHECKPOINT = 161, "Binlog_checkpoint";
        MARIADB_GTID = 162, "Gtid";
        GTID_LIST = 163, "Gtid_list";
        START_ENCRYPTION = 164, "Start_encryption";
        QUERY_COMPRESSED = 165, "Query_compressed";
        WRITE_ROWS_COMPRESSED_V1 = 166, "Write_rows_compressed_v1";
        UPDATE_ROWS_COMPRESSED_V1 = 167, "Update_rows_compressed_v1";
        DELETE_ROWS_COMPRESSED_V1 = 168, "Delete_rows_compressed_v1";
        WRITE_ROWS_COMPRESSED = 169, "Write_rows_compressed";
        UPDATE_ROWS_COMPRESSED = 170, "Update_rows_compressed";
        DELETE_ROWS_COMPRESSED = 171, "Delete_rows_compressed";
        PARTIAL_ROW_DATA = 172, "Partial_row_data";
    }
}

impl EventType {
    /// Whether events of this type hold row changes, in any version, compressed or not.
    #[inline]
    pub fn is_rows(self) -> bool {
        self.is_plain_rows() || self == Self::PARTIAL_UPDATE_ROWS || self.is_deflated_rows()
    }

    /// Whether events of this type hold row changes that are neither compressed nor partial.
    #[inline]
    pub(crate) fn is_plain_rows(self) -> bool {
        matches!(
            self,
            Self::WRITE_ROWS
                | Self::UPDATE_ROWS
                | Self::DELETE_ROWS
                | Self::WRITE_ROWS_V1
                | Self::UPDATE_ROWS_V1
                | Self::DELETE_ROWS_V1
        )
    }

    /// Whether this is one of MariaDB's events that end in deflated data.
    #[inline]
    pub(crate) fn is_deflated(self) -> bool {
        self == Self::QUERY_COMPRESSED || self.is_deflated_rows()
    }

    #[inline]
    fn is_deflated_rows(self) -> bool {
        (Self::WRITE_ROWS_COMPRESSED_V1.0..=Self::DELETE_ROWS_COMPRESSED.0).contains(&self.0)
    }
}

wire_codes! {
    /// How a column is stored. Several SQL types share a code: TEXT is `BLOB`, and BINARY is `STRING`.
    ColumnType {
        OLD_DECIMAL = 0, "DECIMAL";
        TINY = 1, "TINY";
        SHORT = 2, "SHORT";
        LONG = 3, "LONG";
        FLOAT = 4, "FLOAT";
        DOUBLE = 5, "DOUBLE";
        NULL = 6, "NULL";
        TIMESTAMP = 7, "TIMESTAMP";
        LONGLONG = 8, "LONGLONG";
        INT24 = 9, "INT24";
        DATE = 10, "DATE";
        TIME = 11, "TIME";
        DATETIME = 12, "DATETIME";
        YEAR = 13, "YEAR";
        NEWDATE = 14, "NEWDATE";
        VARCHAR = 15, "VARCHAR";
        BIT = 16, "BIT";
        TIMESTAMP2 = 17, "TIMESTAMP2";
        DATETIME2 = 18, "DATETIME2";
        TIME2 = 19, "TIME2";
        TYPED_ARRAY = 20, "TYPED_ARRAY";
        BLOB_COMPRESSED = 140, "BLOB_COMPRESSED";
        VARCHAR_COMPRESSED = 141, "VARCHAR_COMPRESSED";
        VECTOR = 242, "VECTOR";
        JSON = 245, "JSON";
        NEWDECIMAL = 246, "NEWDECIMAL";
        ENUM = 247, "ENUM";
        SET = 248, "SET";
        BLOB = 252, "BLOB";
        VAR_STRING = 253, "VAR_STRING";
        STRING = 254, "STRING";
        GEOMETRY = 255, "GEOMETRY";
    }
}
