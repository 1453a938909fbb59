//! The SQLite file. A table is named `DATABASE.TABLE`; one that is missing is left alone until it is copied.

use anyhow::{Context, Result};
use binlogue::{Checkpoint, ColumnDefinition, DataType, Effect, Fill, Row, Rows, SchemaChange, TableDefinition, Value};
use rusqlite::types::Value as Sql;
use rusqlite::{Connection, OptionalExtension, params_from_iter};

pub struct Target(Connection);

impl Target {
    pub fn open(path: &str) -> Result<Self> {
        let connection = Connection::open(path)?;
        connection.execute_batch("PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS checkpoint (json)")?;
        Ok(Self(connection))
    }

    pub fn checkpoint(&self) -> Result<Option<Checkpoint>> {
        let json: Option<String> = self.0.query_row("SELECT json FROM checkpoint", [], |row| row.get(0)).optional()?;
        Ok(json.map(|json| serde_json::from_str(&json)).transpose()?)
    }

    pub fn begin(&self) -> Result<()> {
        self.run("BEGIN IMMEDIATE", [])
    }

    /// The changes and their checkpoint are saved together or not at all, so each is applied exactly once.
    pub fn commit(&self, checkpoint: Option<Checkpoint>) -> Result<()> {
        let json = serde_json::to_string(&checkpoint.context("there is a checkpoint after each commit")?)?;
        self.run("REPLACE INTO checkpoint (rowid, json) VALUES (1, ?)", [json.into()])?;
        self.run("COMMIT", [])
    }

    pub fn has(&self, database: &str, table: &str) -> Result<bool> {
        Ok(self.0.table_exists(None, &*format!("{database}.{table}"))?)
    }

    pub fn create(&self, database: &str, table: &str, definition: &TableDefinition) -> Result<()> {
        let columns = Vec::from_iter(definition.columns.iter().map(declare)).join(", ");
        self.run(&format!("CREATE TABLE {} ({columns})", name(database, table)), [])
    }

    /// `row` has each value as `SELECT` gives it.
    pub fn insert_copy(
        &self,
        database: &str,
        table: &str,
        definition: &TableDefinition,
        row: impl Iterator<Item = Option<Vec<u8>>>,
    ) -> Result<()> {
        let convert = |(bytes, column): (Option<Vec<u8>>, _)| match bytes {
            Some(bytes) if affinity(column) != "BLOB" => String::from_utf8(bytes).map(Sql::Text),
            other => Ok(other.into()),
        };
        let values: Vec<_> = row.zip(&definition.columns).map(convert).collect::<Result<_, _>>()?;
        self.run(
            &format!("INSERT INTO {} VALUES ({})", name(database, table), vec!["?"; values.len()].join(", ")),
            values,
        )
    }

    pub fn apply_rows(&self, rows: Rows<'_>) -> Result<()> {
        let (database, table) = (rows.table().database(), rows.table().name());
        if !self.has(database, table)? {
            return Ok(());
        }
        let (target, key) = (name(database, table), rows.table().key());
        for change in rows {
            let change = change?;
            if let Some(before) = change.before() {
                let (columns, values) = cells(before, key)?;
                self.run(
                    &format!(
                        "CREATE INDEX IF NOT EXISTS {} ON {target} ({})",
                        index(database, table),
                        columns.join(", ")
                    ),
                    [],
                )?;
                let found = format!("SELECT rowid FROM {target} WHERE {} IS ? LIMIT 1", columns.join(" IS ? AND "));
                self.run(&format!("DELETE FROM {target} WHERE rowid = ({found})"), values)?;
                anyhow::ensure!(self.0.changes() == 1, "{target} lacks a row that the source has changed");
            }
            if let Some(after) = change.after() {
                anyhow::ensure!(after.len() == rows.table().columns().len(), "set binlog_row_image=FULL");
                let (columns, values) = cells(after, &[])?;
                let marks = vec!["?"; values.len()].join(", ");
                self.run(&format!("INSERT INTO {target} ({}) VALUES ({marks})", columns.join(", ")), values)?;
            }
        }
        Ok(())
    }

    pub fn apply_ddl(&self, ddl: &SchemaChange) -> Result<()> {
        let (mut database, mut table) = (&*ddl.database, ddl.table.as_deref().unwrap_or_default());
        for effect in &ddl.effects {
            let target = name(database, table);
            let alter = |clause: String| self.run(&format!("ALTER TABLE {target} {clause}"), []);
            let forget =
                |database: &str, table: &str| self.run(&format!("DROP TABLE IF EXISTS {}", name(database, table)), []);
            // The next rows make it again, on the key as it then is.
            self.run(&format!("DROP INDEX IF EXISTS {}", index(database, table)), [])?;
            match effect {
                Effect::TableCreated(definition) => self.create(database, table, definition)?,
                Effect::TableDropped(table) => forget(database, table)?,
                Effect::PartitionExchanged { database: other_database, table: other, .. } => {
                    forget(database, table).and(forget(other_database, other))?;
                }
                _ if !self.has(database, table)? => {}
                Effect::TableRenamed { database: new_database, table: new_table, .. } => {
                    (database, table) = (new_database, new_table);
                    alter(format!("RENAME TO {}", name(database, table)))?;
                }
                Effect::ColumnDropped(column) => alter(format!("DROP {}", quote(column)))?,
                Effect::ColumnsRenamed(pairs) => {
                    let aside = |column: &str| quote(&format!("{column} "));
                    pairs
                        .iter()
                        .try_for_each(|(old, new)| alter(format!("RENAME {} TO {}", quote(old), aside(new))))?;
                    pairs.iter().try_for_each(|(_, new)| alter(format!("RENAME {} TO {}", aside(new), quote(new))))?;
                }
                Effect::ColumnAdded { column, fill: Fill::Null, .. } => alter(format!("ADD {}", declare(column)))?,
                Effect::ColumnAdded { column, fill: Fill::Text(text), .. } => {
                    alter(format!("ADD {}", declare(column)))?;
                    self.run(&format!("UPDATE {target} SET {} = ?", quote(&column.name)), [text.clone().into()])?;
                }
                Effect::Truncated => self.run(&format!("DELETE FROM {target}"), [])?,
                Effect::ColumnModified { keeps_values: true, .. } | Effect::ColumnMoved { .. } => {}
                Effect::KeyAdded(_) | Effect::KeyDropped(_) => {}
                // Rows have changed in a way that only the server knows, so the table has to be copied again.
                _ => forget(database, table)?,
            }
        }
        Ok(())
    }

    fn run(&self, sql: &str, values: impl IntoIterator<Item = Sql>) -> Result<()> {
        self.0.prepare_cached(sql)?.execute(params_from_iter(values)).with_context(|| sql.to_owned()).map(drop)
    }
}

/// The names and values of the columns in `key`, or of all if it is empty.
fn cells(row: Row<'_>, key: &[usize]) -> Result<(Vec<String>, Vec<Sql>)> {
    let cells = row.iter().filter(|cell| key.is_empty() || key.contains(&cell.column().index()));
    let convert = |cell: binlogue::Cell<'_>| {
        let value = match cell.value()? {
            Value::Null => Sql::Null,
            value if cell.column().data_type().is_some_and(is_binary) => Sql::Blob(value.try_into()?),
            value => Sql::Text(value.try_into()?),
        };
        Ok((quote(cell.column().name().context("the column's name is not known")?), value))
    };
    cells.map(convert).collect()
}

fn is_binary(data_type: DataType) -> bool {
    use DataType::*;
    let is_spatial = matches!(data_type, Geometry | Point | LineString | Polygon | GeometryCollection)
        || matches!(data_type, MultiPoint | MultiLineString | MultiPolygon);
    is_spatial || matches!(data_type, Binary | VarBinary | TinyBlob | Blob | MediumBlob | LongBlob | Vector)
}

/// Other numbers stay text, which keeps every digit.
fn affinity(column: &ColumnDefinition) -> &'static str {
    use DataType::*;
    match column.data_type {
        TinyInt | SmallInt | MediumInt | Int | BigInt if !(column.data_type == BigInt && column.unsigned) => "INTEGER",
        other if is_binary(other) => "BLOB",
        _ => "TEXT",
    }
}

fn declare(column: &ColumnDefinition) -> String {
    format!("{} {}", quote(&column.name), affinity(column))
}

fn name(database: &str, table: &str) -> String {
    quote(&format!("{database}.{table}"))
}

/// No name on the server ends in a space.
fn index(database: &str, table: &str) -> String {
    name(database, &format!("{table} "))
}

fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}
