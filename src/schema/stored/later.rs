//! What version 2 adds: the place at which a schema holds, what it keeps until reading gets there, and dropped tables.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{ByName, StoredTable};
use crate::position::{GtidSet, Position};
use crate::schema::ahead::{Ahead, Facts, Goal};
use crate::schema::{Doubt, Schema, SchemaPosition, Sketch};
use crate::value::Charset;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Later")]
pub(super) struct StoredLater {
    position: Option<StoredPosition>,
    sketches: Vec<StoredSketch>,
    steps: Vec<StoredStep>,
    goal: Option<StoredGoal>,
    #[serde(default)]
    dropped: Vec<(String, String)>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "SchemaPosition")]
struct StoredPosition {
    file: Option<Position>,
    gtids: Option<GtidSet>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Sketch")]
struct StoredSketch {
    database: String,
    name: String,
    table: StoredTable,
    doubts: Vec<StoredDoubt>,
    causes: Vec<Arc<str>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Doubt")]
struct StoredDoubt {
    untyped: bool,
    unplaced: bool,
    optional: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Step")]
struct StoredStep {
    file: String,
    offset: u64,
    facts: StoredFacts,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Goal")]
struct StoredGoal {
    position: StoredPosition,
    is_found: bool,
    facts: StoredFacts,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Facts")]
struct StoredFacts {
    tables: Vec<StoredSketch>,
    charsets: Vec<(String, ByName<Charset>)>,
}

impl StoredLater {
    /// `None` if version 1 holds all of the schema.
    pub(super) fn of(schema: &Schema) -> Option<Self> {
        let Ahead { steps, goal } = &schema.ahead;
        let sketches = schema.databases.iter().flat_map(|(database, content)| {
            content.sketches.iter().map(move |(name, sketch)| StoredSketch::of(database, name, sketch))
        });
        let steps = steps.iter().map(|((file, offset), facts)| StoredStep {
            file: file.clone(),
            offset: *offset,
            facts: StoredFacts::of(facts),
        });
        let dropped = schema
            .databases
            .iter()
            .flat_map(|(database, content)| content.dropped.keys().map(move |name| (database.clone(), name.clone())));
        let later = Self {
            dropped: dropped.collect(),
            position: schema.position().map(StoredPosition::of),
            sketches: sketches.collect(),
            steps: steps.collect(),
            goal: goal.as_deref().map(|Goal { position, is_found, facts }| StoredGoal {
                position: StoredPosition::of(position),
                is_found: *is_found,
                facts: StoredFacts::of(facts),
            }),
        };
        let is_empty = later.position.is_none()
            && later.sketches.is_empty()
            && later.dropped.is_empty()
            && schema.ahead == Ahead::default();
        (!is_empty).then_some(later)
    }

    pub(super) fn restore(self, schema: &mut Schema) {
        schema.set_position(self.position.and_then(StoredPosition::restore));
        for (database, name, sketch) in self.sketches.into_iter().map(StoredSketch::restore) {
            schema.databases.get_or_insert_default(database).sketches.insert(name, sketch);
        }
        for (database, name) in self.dropped {
            schema.databases.get_or_insert_default(database).dropped.insert(name, ());
        }
        let steps = self.steps.into_iter().map(|step| ((step.file, step.offset), Arc::new(step.facts.restore())));
        let goal = self.goal.and_then(|StoredGoal { position, is_found, facts }| {
            Some(Arc::new(Goal { position: position.restore()?, is_found, facts: facts.restore() }))
        });
        schema.ahead = Ahead { steps: steps.collect(), goal };
    }
}

impl StoredPosition {
    fn of(position: &SchemaPosition) -> Self {
        Self { file: position.file().cloned(), gtids: position.gtids().cloned() }
    }

    fn restore(self) -> Option<SchemaPosition> {
        SchemaPosition::new(self.file, self.gtids)
    }
}

impl StoredSketch {
    fn of(database: &str, name: &str, Sketch { table, doubts, causes }: &Sketch) -> Self {
        let doubt = |&Doubt { untyped, unplaced, optional }| StoredDoubt { untyped, unplaced, optional };
        Self {
            database: database.to_owned(),
            name: name.to_owned(),
            table: table.as_ref().into(),
            doubts: doubts.iter().map(doubt).collect(),
            causes: causes.clone(),
        }
    }

    fn restore(self) -> (String, String, Arc<Sketch>) {
        let doubt = |StoredDoubt { untyped, unplaced, optional }| Doubt { untyped, unplaced, optional };
        let doubts = self.doubts.into_iter().map(doubt).collect();
        (self.database, self.name, Arc::new(Sketch { table: Arc::new(self.table.into()), doubts, causes: self.causes }))
    }
}

impl StoredFacts {
    fn of(Facts { tables, charsets }: &Facts) -> Self {
        Self {
            tables: tables.iter().map(|(database, name, sketch)| StoredSketch::of(database, name, sketch)).collect(),
            charsets: charsets.iter().map(|(database, charset)| (database.clone(), ByName(*charset))).collect(),
        }
    }

    fn restore(self) -> Facts {
        Facts {
            tables: self.tables.into_iter().map(StoredSketch::restore).collect(),
            charsets: self.charsets.into_iter().map(|(database, charset)| (database, charset.get())).collect(),
        }
    }
}
