//! Which topic and partition a message goes to.

use std::num::NonZeroU32;

use super::template::Field;
use crate::error::Result;
use crate::format::Message;
use crate::format::kafka::java::{bucket, java_hash};
use crate::format::kafka::settings::{invalid, number};
use crate::select::canal::CanalPattern;
use crate::table::{Column, Table};

#[derive(Clone, Debug)]
pub(super) struct Routing {
    topic: String,
    partition: u32,
    partitions: NonZeroU32,
    pub(super) hashes_database: bool,
    /// `flatMessage=false`, which has its own way to match the names of columns.
    pub(super) is_protobuf: bool,
    hash_rules: Vec<(Name, HashBy)>,
    /// With no topic, the name that matched is the topic.
    topic_rules: Vec<(Name, Option<String>)>,
    topic_partitions: Vec<(Name, NonZeroU32)>,
}

#[derive(Clone, Debug)]
enum HashBy {
    Table,
    PrimaryKey,
    Columns(Vec<String>),
}

/// A row's partition is `bucket` of `seed` with the hash of each of `columns` XORed in.
#[derive(Clone, Debug)]
pub(super) enum Partitioner {
    Fixed(u32),
    Hash { seed: i32, columns: Vec<bool>, partitions: u32 },
}

impl Partitioner {
    #[inline(always)]
    pub(super) fn hashes(&self, column: &Column) -> bool {
        matches!(self, Self::Hash { columns, .. } if columns.get(column.index()) == Some(&true))
    }

    /// `hash` is that of the row's columns.
    pub(super) fn partition(&self, hash: i32) -> u32 {
        match *self {
            Self::Fixed(partition) => partition,
            Self::Hash { seed, partitions, .. } => bucket(seed ^ hash, partitions),
        }
    }
}

#[derive(Clone, Debug)]
enum Name {
    /// In lower case.
    Plain(String),
    Pattern {
        pattern: CanalPattern,
        has_dot: bool,
    },
}

impl Name {
    fn new(text: &str) -> Result<Self> {
        let is_pattern = text.contains(|c| r"*?+|(){}[]\$^".contains(c));
        Ok(match is_pattern.then(|| CanalPattern::new(text)).transpose()?.flatten() {
            Some(pattern) => Self::Pattern { pattern, has_dot: text.contains(r"\.") },
            None => Self::Plain(text.to_lowercase()),
        })
    }

    fn matches(&self, name: &str) -> bool {
        match self {
            Self::Plain(plain) => *plain == name.to_lowercase(),
            Self::Pattern { pattern, .. } => pattern.matches(name),
        }
    }

    /// In `dynamicTopic`, a pattern with `\.` is for tables and any other is for databases.
    fn matches_at_its_level(&self, name: &str) -> bool {
        !matches!(self, Self::Pattern { has_dot, .. } if *has_dot != name.contains('.')) && self.matches(name)
    }
}

impl Default for Routing {
    fn default() -> Self {
        Self {
            topic: "example".to_owned(),
            partition: 0,
            partitions: NonZeroU32::MIN,
            hashes_database: true,
            is_protobuf: false,
            hash_rules: Vec::new(),
            topic_rules: Vec::new(),
            topic_partitions: Vec::new(),
        }
    }
}

fn rules<T>(list: &str, parse: impl Fn(&str) -> Result<T>) -> Result<Vec<T>> {
    list.split([',', ';']).filter(|rule| !rule.is_empty()).map(parse).collect()
}

pub(super) fn route(topic: &str, partition: u32) -> Message<'_> {
    Message { topic: Some(topic), partition: Some(partition), ..Message::default() }
}

impl Routing {
    pub(super) fn set_topic(&mut self, name: &str, value: &str) -> Result<()> {
        if value.trim().is_empty() {
            return Err(invalid(name, value, "the name of a topic"));
        }
        value.trim().clone_into(&mut self.topic);
        Ok(())
    }

    pub(super) fn set_partition(&mut self, name: &str, value: &str) -> Result<()> {
        number(name, value).map(|partition| self.partition = partition)
    }

    pub(super) fn set_partitions(&mut self, name: &str, value: &str) -> Result<()> {
        number(name, value).map(|partitions| self.partitions = partitions)
    }

    pub(super) fn set_hash_rules(&mut self, list: &str) -> Result<()> {
        self.hash_rules = rules(list.trim(), |rule| match rule.rsplit_once(':') {
            Some((name, columns)) if columns.eq_ignore_ascii_case("$pk$") => Ok((Name::new(name)?, HashBy::PrimaryKey)),
            Some((name, columns)) => {
                Ok((Name::new(name)?, HashBy::Columns(columns.split('^').map(Into::into).collect())))
            }
            None => Ok((Name::new(rule)?, HashBy::Table)),
        })?;
        Ok(())
    }

    pub(super) fn set_topic_rules(&mut self, list: &str) -> Result<()> {
        self.topic_rules = rules(list.trim(), |rule| match rule.split_once(':') {
            Some((topic, name)) => Ok((Name::new(name.trim())?, Some(topic.trim().to_owned()))),
            None => Ok((Name::new(rule)?, None)),
        })?;
        Ok(())
    }

    pub(super) fn set_topic_partitions(&mut self, name: &str, list: &str) -> Result<()> {
        self.topic_partitions = rules(list.trim(), |rule| {
            let (topic, count) = rule.rsplit_once(':').ok_or_else(|| invalid(name, rule, "TOPIC:NUMBER"))?;
            Ok((Name::new(topic)?, number(name, count)?))
        })?;
        Ok(())
    }

    pub(super) fn topic(&self, database: &str, table: &str) -> String {
        if self.topic_rules.is_empty() {
            return self.topic.clone();
        }
        let find = |name: &str| {
            let (_, topic) = self.topic_rules.iter().find(|(rule, _)| rule.matches_at_its_level(name))?;
            Some(topic.clone().unwrap_or_else(|| name.to_lowercase()))
        };
        let is_named = !database.is_empty() && !table.is_empty();
        let found = is_named.then(|| find(&format!("{database}.{table}")).or_else(|| find(database))).flatten();
        found.as_ref().unwrap_or(&self.topic).replace('.', "_")
    }

    /// Whether entries are dealt into topics or partitions, which leaves none to begin or end a transaction.
    pub(super) fn sorts_entries(&self) -> bool {
        !self.topic_rules.is_empty() || !self.hash_rules.is_empty()
    }

    /// The partition of whatever no hash rule applies to.
    pub(super) fn fixed_partition(&self) -> u32 {
        if self.hash_rules.is_empty() { self.partition } else { 0 }
    }

    pub(super) fn partitioner(&self, table: &Table, fields: &[Option<Field>], topic: &str) -> Partitioner {
        let name = format!("{}.{}", table.database(), table.name());
        let own_count = self.topic_partitions.iter().find(|(rule, _)| rule.matches(topic));
        let partitions = own_count.map_or(self.partitions, |&(_, count)| count).get();
        let those = |test: &dyn Fn(&Field) -> bool| fields.iter().map(|it| it.as_ref().is_some_and(test)).collect();
        let columns = match self.hash_rules.iter().find(|(rule, _)| rule.matches(&name)).map(|(_, by)| by) {
            None => return Partitioner::Fixed(self.fixed_partition()),
            Some(HashBy::Table) => return Partitioner::Fixed(bucket(java_hash(table.name()), partitions)),
            Some(HashBy::PrimaryKey) => those(&|field| field.is_key),
            Some(HashBy::Columns(names)) if self.is_protobuf => {
                those(&|field| names.iter().any(|name| name.to_lowercase() == field.name.to_lowercase()))
            }
            // A column that is listed twice cancels itself.
            Some(HashBy::Columns(names)) => {
                those(&|field| names.iter().filter(|name| **name == field.name).count() % 2 == 1)
            }
        };
        let seed = if self.hashes_database { java_hash(table.database()) } else { 0 };
        Partitioner::Hash { seed, columns, partitions }
    }
}
