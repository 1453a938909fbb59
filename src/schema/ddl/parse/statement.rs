//! Tells the statements apart by their first words.

use nom::Parser;
use nom::combinator::opt;
use nom::sequence::{preceded, terminated};

use super::Tokens;
use super::alter::{alter_clauses, change_kind};
use super::key::{algorithm, key_body, key_kind};
use super::literal::charset_option;
use super::table::{sequence_body, sequence_options, table_body};
use super::token::{Parsed, end, keyword, list, name, past_wait, skip_until, table_name};
use crate::schema::ddl::Problem;
use crate::schema::ddl::syntax::{Clauses, CreateMode, DatabaseAction, KeyClause, MovedRows, Statement, TableName};
use crate::schema::{SchemaChangeKind, Session};

/// `None` if the statement is not about tables or databases, and an error if it is not clear which it is about.
pub(in crate::schema::ddl) fn parse(sql: &[u8], session: &Session) -> Result<Option<Statement>, Problem> {
    let mut input = Tokens::new(sql, session);
    while input.at("SET STATEMENT") {
        let Ok((rest, ())) = skip_until(input, |next| next.at("FOR")) else { return Ok(None) };
        input = rest.advance();
    }
    let parsed = if let Some(rest) = input.after("CREATE") {
        create(rest)
    } else if let Some(rest) = input.after("ALTER") {
        alter(rest)
    } else if let Some(rest) = input.after("DROP") {
        drop_statement(rest)
    } else if let Some(rest) = input.after("RENAME TABLE|RENAME TABLES") {
        let (rest, if_exists) = rest.flag("IF EXISTS");
        terminated(list(renaming), end).map(|pairs| Some(Statement::RenameTables { pairs, if_exists })).parse(rest)
    } else if let Some(rest) = input.after("TRUNCATE TABLE|TRUNCATE") {
        table_name.map(Statement::Truncate).map(Some).parse(rest)
    } else {
        return Ok(None);
    };
    Ok(parsed?.1)
}

fn renaming(input: Tokens<'_>) -> Parsed<'_, (TableName, TableName)> {
    let (input, old) = table_name(input)?;
    let (input, new) = preceded(keyword("TO"), table_name).parse(past_wait(input))?;
    Ok((input, (old, new)))
}

fn create(input: Tokens<'_>) -> Parsed<'_, Option<Statement>> {
    let (input, or_replace) = input.flag("OR REPLACE");
    let (input, temporary) = input.flag("TEMPORARY");
    // HeatWave's and PolarDB-X's kinds of table.
    let input = input.past("EXTERNAL|PARTITION|BROADCAST");
    let Some(rest) = input.after("TABLE|SEQUENCE|DATABASE|SCHEMA") else {
        return create_index(input.past("ONLINE|OFFLINE"), or_replace);
    };
    let (rest, if_not_exists) = rest.flag("IF NOT EXISTS");
    let mode = CreateMode { or_replace, temporary, if_not_exists };
    if input.at("DATABASE|SCHEMA") {
        let (rest, (name, charset)) = (name, charset_option).parse(rest)?;
        return Ok((
            rest,
            Some(Statement::Database { name: Some(name), action: DatabaseAction::Create(mode, charset) }),
        ));
    }
    let (rest, name) = table_name(rest)?;
    let body = if input.at("TABLE") { table_body(rest) } else { sequence_body(rest) };
    Ok((rest, Some(Statement::CreateTable { name, mode, body: body.map(|(_, body)| body).map_err(Problem::from) })))
}

fn create_index(input: Tokens<'_>, or_replace: bool) -> Parsed<'_, Option<Statement>> {
    let (rest, kind) = key_kind(input);
    let Some(rest) = rest.after("INDEX") else { return Ok((input, None)) };
    let (rest, if_not_exists) = rest.flag("IF NOT EXISTS");
    let (rest, key_name) = name(rest)?;
    let (rest, using_hash) = algorithm(rest);
    let (rest, name) = preceded(keyword("ON"), table_name).parse(rest)?;
    let dropped_keys = Vec::from_iter(or_replace.then(|| key_name.clone()));
    let mut clauses =
        Box::new(Clauses { dropped_keys, redefines: true, conditional: if_not_exists, ..Clauses::default() });
    let key =
        KeyClause { kind, name: Some(key_name), parts: Vec::new(), using_hash, if_not_exists, offset: input.offset };
    let problem = key_body(rest, key, &mut clauses).err().map(Problem::from);
    Ok((rest, Some(Statement::AlterTable { name, kind: SchemaChangeKind::CreateIndex, clauses, problem })))
}

fn alter(input: Tokens<'_>) -> Parsed<'_, Option<Statement>> {
    if let Some(rest) = input.after("DATABASE|SCHEMA") {
        let unnamed = rest.at("DEFAULT|CHARACTER|CHAR|COLLATE|READ ONLY")
            || rest.after("CHARSET|ENCRYPTION|COMMENT").is_some_and(|value| value.past_symbol(b'=').advance().at_end());
        let (rest, name) = if unnamed { (rest, None) } else { opt(name).parse(rest)? };
        let (rest, charset) = charset_option(rest)?;
        return Ok((rest, Some(Statement::Database { name, action: DatabaseAction::Alter(charset) })));
    }
    let (input, ignores) = input.past("ONLINE|OFFLINE").flag("IGNORE");
    let input = input.past("ONLINE");
    let Some(rest) = input.after("TABLE|SEQUENCE") else { return Ok((input, None)) };
    let (rest, if_exists) = rest.flag("IF EXISTS");
    let (rest, name) = table_name(rest)?;
    let (rest, mut clauses) = (past_wait(rest), Box::new(Clauses { if_exists, ..Clauses::default() }));
    let parsed = if input.at("TABLE") { alter_clauses(rest, &mut clauses) } else { sequence_options(rest) };
    let problem = parsed.err().map(Problem::from);
    // It drops the rows that a new key, check or partitioning would refuse.
    clauses.moved_rows = ignores.then_some(MovedRows::Unknown).or(clauses.moved_rows.take());
    Ok((rest, Some(Statement::AlterTable { name, kind: change_kind(rest), clauses, problem })))
}

fn drop_statement(input: Tokens<'_>) -> Parsed<'_, Option<Statement>> {
    let (input, temporary) = input.flag("TEMPORARY");
    if let Some(rest) = input.after("TABLE|TABLES|SEQUENCE") {
        let (rest, if_exists) = rest.flag("IF EXISTS");
        let sequences = input.at("SEQUENCE");
        list(table_name).map(|names| Some(Statement::DropTables { names, temporary, if_exists, sequences })).parse(rest)
    } else if let Some(rest) = input.after("DATABASE|SCHEMA") {
        name.map(|name| Some(Statement::Database { name: Some(name), action: DatabaseAction::Drop }))
            .parse(rest.past("IF EXISTS"))
    } else if let Some(rest) = input.past("ONLINE|OFFLINE").after("INDEX") {
        let (rest, conditional) = rest.flag("IF EXISTS");
        let (rest, (key, (), name)) = (name, keyword("ON"), table_name).parse(rest)?;
        let clauses = Box::new(Clauses { dropped_keys: vec![key], redefines: true, conditional, ..Clauses::default() });
        Ok((rest, Some(Statement::AlterTable { name, kind: SchemaChangeKind::DropIndex, clauses, problem: None })))
    } else {
        Ok((input, None))
    }
}
