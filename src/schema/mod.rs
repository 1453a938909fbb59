//! Table definitions as plain data, and the DDL that changes them.

mod ahead;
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
mod sketch;
#[cfg(feature = "serde")]
mod stored;

pub use catalog::Schema;
pub use change::{SchemaChange, SchemaChangeKind};
pub use data_type::DataType;
pub(crate) use ddl::LoggedDdl;
pub use definition::{ColumnDefinition, Generated, KeyDefinition, TableDefinition};
pub use effect::{Effect, Fill};
pub use position::{SchemaAt, SchemaPosition};
pub(crate) use script::{Loaded, Recorded, Script, no_definition};
pub(crate) use session::{Outcome, Session};
pub(crate) use sketch::{Doubt, Sketch};
