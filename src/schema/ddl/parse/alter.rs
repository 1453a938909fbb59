//! The clauses of ALTER TABLE.

use nom::Parser;

use super::Tokens;
use super::column::{Prelude, column};
use super::key::{at_key, key};
use super::literal::{charset_clause, value};
use super::moved_rows::moved_rows;
use super::table::{elements, option};
use super::token::{Parsed, at_clause_end, column_name, keyword, name, skip_until, table_name};
use crate::schema::ddl::syntax::{CharsetClause, Clauses, ColumnEdit, TableName, Target};
use crate::schema::{KeyDefinition, SchemaChangeKind};

/// These take up the rest of the statement, and leave columns and keys alone.
const FINAL_CLAUSES: &str = "PARTITION BY|REMOVE PARTITIONING|ORDER BY|ADD PARTITION|DROP PARTITION|ANALYZE|\
    CHECK PARTITION|COALESCE PARTITION|DISCARD|EXCHANGE PARTITION|IMPORT|OPTIMIZE|REBUILD PARTITION|\
    REORGANIZE PARTITION|REPAIR|TRUNCATE PARTITION|UPGRADE PARTITIONING|SECONDARY_LOAD|SECONDARY_UNLOAD|\
    DBPARTITION BY|SPLIT PARTITION|MERGE PARTITIONS|MOVE PARTITIONS|MODIFY PARTITION";

pub(super) fn change_kind(first_clause: Tokens<'_>) -> SchemaChangeKind {
    if first_clause.at("RENAME") && !first_clause.at("RENAME COLUMN|RENAME INDEX|RENAME KEY") {
        SchemaChangeKind::RenameTable
    } else if first_clause.at("DROP INDEX|DROP KEY|DROP CONSTRAINT") {
        SchemaChangeKind::DropIndex
    } else if first_clause.after("ADD").is_some_and(|added| {
        let named = added.after("CONSTRAINT").is_some_and(|rest| rest.at("UNIQUE") || rest.advance().at("UNIQUE"));
        named || added.at("INDEX|KEY|UNIQUE|FULLTEXT|SPATIAL")
    }) {
        SchemaChangeKind::CreateIndex
    } else {
        SchemaChangeKind::AlterTable
    }
}

/// Fills `clauses` from the rest of the statement.
pub(super) fn alter_clauses<'a>(mut input: Tokens<'a>, clauses: &mut Clauses) -> Parsed<'a, ()> {
    clauses.conditional = true;
    while !input.at_end() {
        let mut first_words = std::iter::successors(Some(input), |word| Some(word.advance())).take(4);
        clauses.conditional &= first_words.any(|word| word.at("IF EXISTS|IF NOT EXISTS"));
        clauses.redefines |= change_kind(input) != SchemaChangeKind::RenameTable
            && !input.at("ADD PARTITION|DROP PARTITION|COALESCE PARTITION|REORGANIZE PARTITION|REBUILD PARTITION")
            && !input.at("CONVERT PARTITION|CONVERT TABLE")
            && (input.session.server.is_mariadb() || !input.at("OPTIMIZE"))
            && !input.at("ENABLE KEYS|DISABLE KEYS|ALGORITHM|LOCK|ANALYZE|CHECK|DISCARD|IMPORT|REPAIR|TRUNCATE");
        clauses.moved_rows = moved_rows(input).or(clauses.moved_rows.take());
        match clause(input, clauses) {
            Ok((rest, ())) => input = rest.past_symbol(b','),
            Err(error) => {
                find_new_name(input, clauses);
                return Err(error);
            }
        }
    }
    Ok((input, ()))
}

/// A table whose definition is lost must still be followed to its new name.
fn find_new_name(input: Tokens<'_>, clauses: &mut Clauses) {
    let found = skip_until(input, |next| change_kind(next) == SchemaChangeKind::RenameTable);
    if let Ok((_, new_name)) = found.and_then(|(rest, ())| new_table_name(rest.advance())) {
        clauses.rename_to = Some(new_name);
    }
}

fn new_table_name(input: Tokens<'_>) -> Parsed<'_, TableName> {
    table_name(input.past("TO|AS").past_symbol(b'='))
}

fn clause<'a>(input: Tokens<'a>, clauses: &mut Clauses) -> Parsed<'a, ()> {
    if input.at(FINAL_CLAUSES) {
        skip_until(input, Tokens::at_end)
    } else if let Some(rest) = input.after("ADD") {
        add(rest, clauses)
    } else if let Some(rest) = input.after("DROP") {
        drop_clause(rest, clauses)
    } else if let Some(rest) = input.after("CHANGE|MODIFY") {
        let rest = rest.past("COLUMN");
        let (after_name, target) = target(rest)?;
        let rest = if input.at("CHANGE") { after_name } else { rest.past("IF EXISTS") };
        column(rest, Prelude { replaces: Some(target), ..Prelude::default() }, clauses)
    } else if let Some(rest) = input.after("ALTER") {
        alter(rest, clauses)
    } else if let Some(rest) = input.after("RENAME") {
        rename(rest, clauses)
    } else if let Some(rest) = input.after("CONVERT") {
        convert(rest, clauses)
    } else if let Some(rest) =
        input.after("ENABLE KEYS|DISABLE KEYS|FORCE|WITH VALIDATION|WITHOUT VALIDATION|SINGLE|BROADCAST")
    {
        Ok((rest, ()))
    } else {
        option(input, clauses)
    }
}

fn target(input: Tokens<'_>) -> Parsed<'_, Target> {
    let (input, if_exists) = input.flag("IF EXISTS");
    column_name.map(|name| Target { name, if_exists, offset: input.offset }).parse(input)
}

fn add<'a>(input: Tokens<'a>, clauses: &mut Clauses) -> Parsed<'a, ()> {
    if let Some(rest) = input.after("SYSTEM VERSIONING") {
        clauses.system_versioned = Some(true);
        return Ok((rest, ()));
    }
    if !input.at("COLUMN") && at_key(input) {
        return key(input, clauses);
    }
    let (input, if_not_exists) = input.past("COLUMN").flag("IF NOT EXISTS");
    if input.at_symbol(b'(') {
        elements(input, if_not_exists, clauses)
    } else {
        column(input, Prelude { if_not_exists, ..Prelude::default() }, clauses)
    }
}

fn drop_clause<'a>(input: Tokens<'a>, clauses: &mut Clauses) -> Parsed<'a, ()> {
    if let Some(rest) = input.after("SYSTEM VERSIONING") {
        clauses.system_versioned = Some(false);
        Ok((rest, ()))
    } else if let Some(rest) = input.after("PRIMARY KEY|CONSTRAINT PRIMARY KEY") {
        clauses.dropped_keys.push(KeyDefinition::PRIMARY.to_owned());
        Ok((rest, ()))
    } else if let Some(rest) = input.after("PERIOD FOR SYSTEM_TIME") {
        Ok((rest, ()))
    } else if let Some(rest) = input.after("PERIOD FOR|PERIOD IF EXISTS FOR") {
        name.map(|name| clauses.dropped_period = Some(name)).parse(rest)
    } else if let Some(rest) = input.after("INDEX|KEY") {
        target.map(|key| clauses.dropped_keys.push(key.name)).parse(rest)
    } else if let Some(rest) = input.after("CONSTRAINT") {
        target.map(|key| clauses.dropped_constraints.push(key.name)).parse(rest)
    } else if let Some(rest) = input.after("FOREIGN KEY|CHECK") {
        target.map(drop).parse(rest)
    } else {
        let (rest, column) = target(input.past("COLUMN"))?;
        clauses.dropped_columns.push(column);
        Ok((rest.past("RESTRICT|CASCADE"), ()))
    }
}

fn alter<'a>(input: Tokens<'a>, clauses: &mut Clauses) -> Parsed<'a, ()> {
    if input.at("INDEX|KEY|CHECK|CONSTRAINT") {
        return skip_until(input, at_clause_end);
    }
    let (input, column) = target(input.past("COLUMN"))?;
    if let Some(rest) = input.after("SET VISIBLE|SET INVISIBLE") {
        clauses.column_edits.push((column, ColumnEdit::Invisible(input.at("SET INVISIBLE"))));
        return Ok((rest, ()));
    }
    input
        .after("SET DEFAULT|SET MASKING POLICY")
        .map_or_else(|| keyword("DROP DEFAULT|DROP MASKING POLICY")(input), value)
}

fn rename<'a>(input: Tokens<'a>, clauses: &mut Clauses) -> Parsed<'a, ()> {
    let Some(rest) = input.after("COLUMN|INDEX|KEY") else {
        return new_table_name.map(|name| clauses.rename_to = Some(name)).parse(input);
    };
    let (rest, (old, (), new)) = (target, keyword("TO"), name).parse(rest)?;
    if input.at("COLUMN") {
        clauses.column_edits.push((old, ColumnEdit::Rename(new)));
    } else {
        clauses.renamed_keys.push((old.name, new));
    }
    Ok((rest, ()))
}

fn convert<'a>(input: Tokens<'a>, clauses: &mut Clauses) -> Parsed<'a, ()> {
    if let Some(rest) = input.after("PARTITION") {
        let (rest, (_, (), table)) = (name, keyword("TO TABLE"), table_name).parse(rest)?;
        clauses.partition_to_table = Some(table);
        Ok((rest, ()))
    } else if let Some(rest) = input.after("TABLE") {
        let (rest, (table, ())) = (table_name, keyword("TO PARTITION")).parse(rest)?;
        clauses.table_to_partition = Some(table);
        skip_until(rest, Tokens::at_end)
    } else {
        let (rest, ((), charset)) = (keyword("TO"), charset_clause).parse(input)?;
        clauses.convert_to = charset;
        if input.session.conversion_overrides_charset() {
            clauses.charset = CharsetClause::Absent;
        }
        if !rest.at("COLLATE") {
            return Ok((rest, ()));
        }
        charset_clause.map(|collation| clauses.convert_to.update(collation)).parse(rest)
    }
}
