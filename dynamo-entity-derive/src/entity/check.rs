//! The rules that need no types. Those that do are the runtime's `const fn`s.

use quote::ToTokens;
use syn::{Expr, Lit};

use super::model::{AccessPath, Entity, Home, Key, Piece, Role};
use crate::{attrs::check_not_empty, errors::Errors};

/// DynamoDB's limit on the attributes of one side of a global index's key.
const MAX_KEY_ATTRIBUTES: usize = 4;

pub fn check(entity: &Entity<'_>, errors: &mut Errors) {
    check_not_empty(entity.attrs.type_name.as_ref(), errors);
    attributes_are_distinct(entity, errors);
    marks_fit(entity, errors);
    for (position, path) in entity.paths.iter().enumerate() {
        key_attributes_are_legal(path, errors);
        shards_are_declared(path, errors);
        shards_spread(entity, path, errors);
        for earlier in entity.paths[..position].iter().filter(|earlier| earlier.is_on(path.index.as_ref())) {
            entries_exclude_each_other(entity, earlier, path, errors);
        }
    }
    for unique in &entity.uniques {
        if unique.key.is_sharded() || unique.key.parts().next().is_none() {
            errors.at(&unique.key.tokens, "a unique key is made of the fields that must be unique, with no `<shard>`: \"EMAIL#<email:lower>\"");
        }
    }
    for collection in
        entity.collections.iter().filter(|collection| collection.path == 0 && entity.paths[0].shard_count > 1)
    {
        errors.at(&collection.function, "a sharded table key scatters a parent and its members over partitions: remove `shards`, or put the collection on an index");
    }
}

fn attributes_are_distinct(entity: &Entity<'_>, errors: &mut Errors) {
    let fields = entity.fields.iter().map(|field| (field.attribute.clone(), field.ident.to_token_stream()));
    let constants = entity.attrs.constants.iter().map(|(name, _)| (name.value(), name.to_token_stream()));
    let mut seen = Vec::new();
    for (attribute, culprit) in fields.chain(constants) {
        if attribute.is_empty() || seen.contains(&attribute) {
            errors.at(
                culprit,
                format!("the attribute name `{attribute}` is empty or already in use: choose another"),
            );
        }
        seen.push(attribute);
    }
    for (_, value) in entity
        .attrs
        .constants
        .iter()
        .filter(|(_, value)| !matches!(value, Lit::Str(_) | Lit::Int(_) | Lit::Float(_) | Lit::Bool(_)))
    {
        errors.at(value, "a constant is text, a number or a bool");
    }
}

fn marks_fit(entity: &Entity<'_>, errors: &mut Errors) {
    for (position, (field, mark)) in entity.marks.iter().enumerate() {
        let (earlier, serde) = (&entity.marks[..position], &entity.fields[*field].serde);
        let roles = || entity.inputs.iter().filter(|input| input.field == *field).map(|input| &input.role);
        let problem = if earlier.iter().any(|(other, _)| other == field) {
            "a field takes only one of `version`, `expires`, `created`, `updated` and `key_only`".to_owned()
        } else if mark == "key_only" {
            if !roles().any(|role| matches!(role, Role::Own)) {
                continue;
            }
            "this field is a key attribute itself, so it is stored: remove `key_only`".to_owned()
        } else if earlier.iter().any(|(_, other)| other == mark) {
            format!("an entity has only one `{mark}` field: remove one")
        } else if entity.is_in_primary_key(*field) || mark == "version" && roles().next().is_some() {
            let keys = if mark == "version" { "no key" } else { "only an index's key" };
            format!("the `{mark}` field can change, so {keys} can use it: use another field")
        } else if (mark == "version" || mark == "expires") && serde.is_custom() || serde.skip_deserializing {
            format!(
                "the `{mark}` field is stored in a form of its own: remove serde's `with` or `skip_deserializing`"
            )
        } else {
            continue;
        };
        errors.at(mark, problem);
    }
}

fn key_attributes_are_legal(path: &AccessPath, errors: &mut Errors) {
    let most = if path.index.is_none() || path.local { 1 } else { MAX_KEY_ATTRIBUTES };
    for excess in [&path.partition, &path.sort].into_iter().filter_map(|keys| keys.get(most)) {
        errors.at(&excess.tokens, "only a global index can have several fields in a key, and at most four: join these in a template");
    }
    let keys: Vec<&Key> = path.keys().collect();
    for (position, key) in keys.iter().enumerate() {
        let is_same = |earlier: &&Key| match (&earlier.home, &key.home) {
            (Home::Own(a, _), Home::Own(b, _)) => a == b,
            (Home::TablePartition, Home::TablePartition)
            | (Home::TableSort, Home::TableSort)
            | (Home::TableType, Home::TableType) => true,
            _ => false,
        };
        if keys[..position].iter().any(is_same) {
            errors.at(&key.tokens, "one attribute cannot be in an index's key twice: remove one");
        }
    }
    if !path.when.is_empty() && !path.keys().any(|key| matches!(key.home, Home::Templated(_))) {
        errors.at(&path.name, "DynamoDB indexes every item that has these attributes, so `when` needs a key with a template: write `pk = \"<field>\"`");
    }
}

fn shards_are_declared(path: &AccessPath, errors: &mut Errors) {
    if let Some(key) = path.sort.iter().find(|key| key.is_sharded()) {
        let fix = match key.home {
            Home::Templated(_) => "move it to `pk`",
            _ => "the table's is sharded, so write a template in place of `table_pk`",
        };
        return errors.at(
            &key.tokens,
            format!("`<shard>` spreads a partition key, and cannot be in a sort key: {fix}"),
        );
    }
    let key = &path.partition[0];
    match (key.is_sharded() && matches!(key.home, Home::Templated(_)), &path.shards) {
        (true, None) => errors.at(&key.tokens, "`<shard>` needs a number of shards: add `shards = 10`"),
        (false, Some(shards)) => {
            errors.at(shards, "`shards` needs a place in the partition key: end its template with `#<shard>`")
        }
        _ => {}
    }
    let runs_on = |pair: &[Piece]| matches!(pair, [Piece::Shard, Piece::Literal(text)] if text.starts_with(|first: char| first.is_ascii_digit()));
    if key.pieces.windows(2).any(runs_on) {
        errors.at(
            &key.tokens,
            "a digit after `<shard>` would read as part of the number: put `#` between them",
        );
    }
}

/// The shard follows from the primary key, so that must vary within a partition.
fn shards_spread(entity: &Entity<'_>, path: &AccessPath, errors: &mut Errors) {
    let given = || path.partition.iter().flat_map(Key::parts);
    let is_fixed = |key: &Key| match key.home {
        Home::Own(own, _) => given().any(|given| {
            entity.whole_input(entity.inputs[own].field) == Some(given.input)
                && given.format.determines(Default::default())
        }),
        _ => key.parts().all(|part| {
            given().any(|given| given.input == part.input && given.format.determines(part.format))
        }),
    };
    if let Some(shards) = path.shards.as_ref().filter(|_| {
        !entity.is_guessed && path.partition[0].is_sharded() && entity.paths[0].keys().all(is_fixed)
    }) {
        errors.at(shards, "this partition key decides the whole primary key, so it holds one item and can reach only one shard: remove `<shard>` and `shards`");
    }
}

/// The same for `Status::Open` and `crate::Status::Open`, which are one value.
fn spelling(value: &Expr) -> String {
    match value {
        Expr::Path(path) => path.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default(),
        Expr::Call(call) => call
            .args
            .iter()
            .fold(spelling(&call.func), |text, argument| format!("{text}({})", spelling(argument))),
        Expr::Group(group) => spelling(&group.expr),
        Expr::Paren(paren) => spelling(&paren.expr),
        _ => value.to_token_stream().to_string(),
    }
}

fn entries_exclude_each_other(
    entity: &Entity<'_>,
    first: &AccessPath,
    second: &AccessPath,
    errors: &mut Errors,
) {
    let conditions = |path: &AccessPath| -> Vec<(usize, String)> {
        let condition = |input: &usize| match &entity.inputs[*input].role {
            Role::When(value) => Some((entity.inputs[*input].field, spelling(value))),
            _ => None,
        };
        path.when.iter().filter_map(condition).collect()
    };
    let excludes = |mine: &AccessPath, theirs: &AccessPath| {
        conditions(mine).iter().any(|(field, value)| {
            conditions(theirs).iter().any(|(other, other_value)| other == field && other_value != value)
                || value == "None"
                    && theirs.keys().flat_map(Key::inputs).any(|input| entity.inputs[input].field == *field)
        })
    };
    if !excludes(first, second) && !excludes(second, first) {
        let message = format!(
            "`{}` is on this index too, and an item has one entry in each: use another index, or give both a `when` on one field with different values",
            first.name
        );
        errors.at(&second.index, message);
    }
}
