//! Taking definitions from elsewhere: from another schema, or from the tables whose database is not named.

use super::Schema;

impl Schema {
    /// Takes everything that `other` knows, in place of what this schema knows of the same table or database.
    /// A table that is unknown in `other` keeps its definition. A position of `other` replaces this one's.
    pub fn merge(&mut self, other: Self) {
        if let Some(lower_case) = other.lower_case_names {
            self.set_lower_case_names(lower_case);
        }
        self.position = other.position.or(self.position.take());
        if other.ahead != Default::default() {
            self.ahead = other.ahead;
        }
        for (database, content) in other.databases.iter() {
            let ours = self.database_mut(database);
            ours.charset = content.charset.or(ours.charset);
            for (name, definition) in content.tables.iter() {
                self.set_table(database, name, Some(definition.clone()));
            }
            for name in content.unknown.keys() {
                if !self.has_table(database, name) {
                    self.set_table(database, name, None);
                }
            }
            content.sketches.iter().for_each(|(name, sketch)| self.set_sketch(database, name, sketch));
            content.dropped.keys().for_each(|name| self.stop_adopting(database, name));
        }
        self.temporary.extend(other.temporary.iter().map(|(name, definition)| (name.clone(), definition.clone())));
    }

    /// Gives a table that the schema has never heard of the definition of that name under the database `""`.
    ///
    /// A table whose definition has become unknown is still heard of, so it does not get the old one back.
    pub(super) fn adopt(&mut self, database: &str, name: &str) {
        if !self.has_table(database, name)
            && let Some(definition) = self.shared_table("", name).cloned()
            && self.database(database).is_none_or(|found| !found.dropped.contains_key(&*self.stored_name(name)))
        {
            self.set_table(database, name, Some(definition));
        }
    }

    pub(super) fn stop_adopting(&mut self, database: &str, name: &str) {
        let name = self.stored_name(name).into_owned();
        self.database_mut(database).dropped.insert(name, ());
    }
}
