//! Changes to entities: their Types, keys, index entries, markers and fields.

use super::{
    DiffReport,
    Effect::{self, HidesData, NeedsBackfill},
    Snapshot,
    key::KeySnapshot,
    quoted,
    snapshot::{EntitySnapshot, FieldSnapshot, PathSnapshot, UniqueSnapshot},
};

pub(super) fn compare_all(old: &Snapshot, new: &Snapshot, report: &mut DiffReport) {
    if old.type_attribute != new.type_attribute {
        let (was, is) = (old.type_attribute.as_deref(), new.type_attribute.as_deref());
        let effects: &[_] = match (was, is) {
            (None, _) => &[NeedsBackfill],
            (_, None) => &[HidesData],
            _ => &[HidesData, NeedsBackfill],
        };
        report.add(
            None,
            effects,
            format_args!("the Type attribute goes from {} to {}", quoted(was), quoted(is)),
        );
    }
    let is_typed = old.type_attribute.is_some() && new.type_attribute.is_some();
    let same_type = |old: &EntitySnapshot, new: &EntitySnapshot| old.type_name == new.type_name;
    let same_key = |old: &EntitySnapshot, new: &EntitySnapshot| old.primary.keys == new.primary.keys;
    for pair in
        paired(&old.entities, &new.entities, &[&same_type, &|old, new| old.name == new.name, &same_key])
    {
        match pair {
            Pair::Gone(old) => {
                report.add(Some(&old.name), &[HidesData], "the entity is gone, so reads skip its items")
            }
            Pair::New(new) => report.add(Some(&new.name), &[], "the entity is new"),
            Pair::Both(old, new) => Comparison { old, new, report }.run(is_typed),
        }
    }
}

enum Pair<'a, T> {
    Gone(&'a T),
    New(&'a T),
    Both(&'a T, &'a T),
}

type Likeness<'a, T> = &'a dyn Fn(&T, &T) -> bool;

/// Matches old things with new ones by each likeness in turn.
fn paired<'a, T>(old: &'a [T], new: &'a [T], likenesses: &[Likeness<'_, T>]) -> Vec<Pair<'a, T>> {
    let (mut old, mut new, mut pairs) = (Vec::from_iter(old), Vec::from_iter(new), Vec::new());
    for is_like in likenesses {
        old.retain(|old| {
            let found = new.iter().position(|new| is_like(old, new));
            pairs.extend(found.map(|found| Pair::Both(*old, new.remove(found))));
            found.is_none()
        });
    }
    pairs.extend(old.into_iter().map(Pair::Gone).chain(new.into_iter().map(Pair::New)));
    pairs
}

struct Comparison<'a> {
    old: &'a EntitySnapshot,
    new: &'a EntitySnapshot,
    report: &'a mut DiffReport,
}

impl Comparison<'_> {
    fn add(&mut self, effects: &[Effect], description: String) {
        self.report.add(Some(&self.new.name), effects, description);
    }

    fn run(mut self, is_typed: bool) {
        let (old, new) = (self.old, self.new);
        if old.type_name != new.type_name {
            let effects: &[_] = if is_typed { &[HidesData] } else { &[] };
            self.add(effects, format!("the Type goes from `{}` to `{}`", old.type_name, new.type_name));
        }
        self.path(&old.primary, &new.primary, "the primary key", &[HidesData]);
        self.entries();
        self.uniques();
        self.fields();
        if old.constants != new.constants {
            self.add(&[NeedsBackfill], "the constant attributes change".to_owned());
        }
        if old.version != new.version {
            let (was, is) = (quoted(old.version.as_deref()), quoted(new.version.as_deref()));
            self.add(&[], format!("the version attribute goes from {was} to {is}"));
        }
        if old.expires != new.expires {
            // Values that were stored with another meaning would now expire their items.
            let was_stored = new.expires.as_ref().is_some_and(|attribute| old.reader_of(attribute).is_some());
            let (was, is) = (quoted(old.expires.as_deref()), quoted(new.expires.as_deref()));
            self.add(
                if was_stored { &[HidesData] } else { &[] },
                format!("the expiry attribute goes from {was} to {is}"),
            );
        }
    }

    /// Whether a key's part still stands for the same value. A key-only field's name is stored nowhere.
    fn same_field(&self, was: &str, is: &str) -> bool {
        match (self.new.reader_of(was), self.old.reader_of(is)) {
            (Some(reader), _) => reader.attribute == is,
            (None, Some(_)) => false,
            (None, None) => self.old.reader_of(was).is_some_and(|field| field.key_only),
        }
    }

    fn break_between(&self, old: &KeySnapshot, new: &KeySnapshot) -> Option<String> {
        old.break_in(new, &|was, is| self.same_field(was, is))
    }

    fn path(&mut self, old: &PathSnapshot, new: &PathSnapshot, subject: &str, effects: &[Effect]) {
        if old.keys.len() != new.keys.len() {
            let (was, is) = (old.keys.len(), new.keys.len());
            return self.add(effects, format!("{subject} goes from {was} key attributes to {is}"));
        }
        for (old, new) in old.keys.iter().zip(&new.keys) {
            match self.break_between(old, new) {
                Some(problem) => self.add(effects, format!("in {subject}, {problem}")),
                None if new.has_other_values_than(old) => {
                    self.add(&[], format!("in {subject}, `{}` takes more values", new.attribute))
                }
                None => {}
            }
        }
        if old.shards != new.shards {
            self.add(effects, format!("{subject} goes from {} to {} shards", old.shards, new.shards));
        }
        if old.when != new.when {
            let list = |when: &[String]| quoted(Some(&*when.join(", ")).filter(|text| !text.is_empty()));
            self.add(
                effects,
                format!("the `when` of {subject} goes from {} to {}", list(&old.when), list(&new.when)),
            );
        }
    }

    fn entries(&mut self) {
        let same_index = |old: &PathSnapshot, new: &PathSnapshot| old.index == new.index;
        let same_name = |old: &PathSnapshot, new: &PathSnapshot| same_index(old, new) && old.name == new.name;
        let subject = |path: &PathSnapshot| format!("`{}` on {}", path.name, quoted(path.index.as_deref()));
        // DynamoDB indexes an item's own attributes by itself.
        let rewrite = |path: &PathSnapshot| if path.templated { &[NeedsBackfill][..] } else { &[] };
        for pair in paired(&self.old.indexes, &self.new.indexes, &[&same_name, &same_index]) {
            match pair {
                Pair::Gone(old) => {
                    self.add(rewrite(old), format!("the index entry {} is gone", subject(old)))
                }
                Pair::New(new) => self.add(rewrite(new), format!("the index entry {} is new", subject(new))),
                Pair::Both(old, new) => self.path(old, new, &subject(new), &[HidesData, NeedsBackfill]),
            }
        }
    }

    fn uniques(&mut self) {
        let same_key = |old: &UniqueSnapshot, new: &UniqueSnapshot| old.key == new.key;
        for pair in
            paired(&self.old.uniques, &self.new.uniques, &[&|old, new| old.name == new.name, &same_key])
        {
            match pair {
                Pair::Gone(old) => self.add(
                    &[NeedsBackfill],
                    format!("`unique({})` is gone, and its markers are not", old.name),
                ),
                Pair::New(new) => self.add(&[NeedsBackfill], format!("`unique({})` is new", new.name)),
                Pair::Both(old, new) => {
                    let differs =
                        (&old.sort, &old.type_name, old.owned) != (&new.sort, &new.type_name, new.owned);
                    let marker = differs.then(|| "the marker's sort key, Type or owner changes".to_owned());
                    if let Some(problem) = self.break_between(&old.key, &new.key).or(marker) {
                        self.add(
                            &[HidesData, NeedsBackfill],
                            format!("in `unique({})`, {problem}", new.name),
                        );
                    } else if new.key.has_other_values_than(&old.key) {
                        self.add(&[], format!("`unique({})` takes more values", new.name));
                    }
                }
            }
        }
    }

    fn fields(&mut self) {
        let (was, is) = (self.old, self.new);
        let reads = |old: &FieldSnapshot, new: &FieldSnapshot| is.reader_of(&old.attribute) == Some(new);
        for pair in paired(&was.fields, &is.fields, &[&reads, &|old, new| old.name == new.name]) {
            match pair {
                Pair::Gone(old) if old.key_only => {
                    self.add(&[], format!("the key-only field `{}` is gone", old.name))
                }
                Pair::Gone(old) => self.add(
                    &[HidesData],
                    format!("the field `{}` is gone, so a put drops its stored value", old.name),
                ),
                Pair::New(new) if self.is_needed(new) => {
                    self.add(
                        &[HidesData],
                        format!(
                            "the field `{}` is new and has no default, so stored items do not decode",
                            new.name
                        ),
                    );
                }
                Pair::New(new) => self.add(&[], format!("the field `{}` is new", new.name)),
                Pair::Both(old, new) => self.field(old, new),
            }
        }
    }

    /// Whether an item without the field's attribute fails to decode.
    fn is_needed(&self, field: &FieldSnapshot) -> bool {
        field.required && !self.new.primary.keys.iter().any(|key| key.holds(&field.attribute))
    }

    fn field(&mut self, old: &FieldSnapshot, new: &FieldSnapshot) {
        let mut add = |harms: bool, change: String| {
            self.report.add(
                Some(&self.new.name),
                if harms { &[HidesData] } else { &[] },
                format_args!("the field `{}` {change}", new.name),
            );
        };
        if old.attribute != new.attribute {
            // Even with an alias, filters and conditions look only at the new attribute.
            add(
                !old.key_only,
                format!("moves from the attribute `{}` to `{}`", old.attribute, new.attribute),
            );
        }
        if let Some(lost) =
            old.aliases.iter().find(|alias| **alias != new.attribute && !new.aliases.contains(alias))
        {
            add(true, format!("loses the alias `{lost}`"));
        } else if new.aliases.iter().any(|alias| !old.aliases.contains(alias)) {
            add(false, "has a new alias".to_owned());
        }
        if old.form != new.form {
            let widens =
                matches!((&*old.form, &*new.form), ("number", "decimal") | ("date" | "instant", "text"));
            add(!widens, format!("changes its stored form from {} to {}", old.form, new.form));
        }
        match (old.required, new.required) {
            (false, true) => {
                add(true, "is now required, so stored items that lack it do not decode".to_owned())
            }
            (true, false) => add(false, "is no longer required".to_owned()),
            _ => {}
        }
        match (old.key_only, new.key_only) {
            (true, false) => {
                add(true, "is no longer key-only, so filters on it miss stored items".to_owned())
            }
            (false, true) => add(false, "is now key-only".to_owned()),
            _ => {}
        }
    }
}
