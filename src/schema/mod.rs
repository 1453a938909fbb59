//! Table definitions as plain data, and the DDL that changes them.

mod catalog;
mod change;
mod data_type;
mod ddl;
mod definition;
mod effect;
mod merge;
mod name_case;
mod position;
mod script;
mod session;
#[cfg(feature = "serde")]
mod stored;

pub use catalog::Schema;
pub use change::{SchemaChange, SchemaChangeKind};
pub use data_type::DataType;
pub use definition::{ColumnDefinition, Generated, KeyDefinition, TableDefinition};
pub use effect::{Effect, Fill};
pub use position::SchemaPosition;
pub(crate) use script::{Loaded, Recorded, Script, no_definition};
pub(crate) use session::{Outcome, Session};
