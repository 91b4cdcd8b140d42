//! Making the table that a schema needs.

use std::time::Duration;

use aws_sdk_dynamodb::types::{
    AttributeDefinition, BillingMode, GlobalSecondaryIndex, IndexStatus, KeySchemaElement, KeyType,
    LocalSecondaryIndex, Projection, ProjectionType, ScalarAttributeType, TableDescription, TableStatus,
    TimeToLiveSpecification, TimeToLiveStatus,
};
use tracing::Instrument;

use super::{Transport, writes::built};
use crate::{
    Error, ErrorKind, Result,
    schema::{IndexLayout, KeyAttribute, Layout, Projected, Scalar, Side},
};

const POLLS: u32 = 600;

/// A layout in the SDK's terms.
pub(crate) struct TableDefinition {
    pub attributes: Vec<AttributeDefinition>,
    pub keys: Vec<KeySchemaElement>,
    pub global: Vec<GlobalSecondaryIndex>,
    pub local: Vec<LocalSecondaryIndex>,
}

impl TableDefinition {
    pub fn of(layout: &Layout) -> Result<Self> {
        let mut definition = Self {
            attributes: Vec::new(),
            keys: key_schema(layout.table())?,
            global: Vec::new(),
            local: Vec::new(),
        };
        for index in &layout.indexes {
            for attribute in index.keys().map(attribute) {
                let attribute = attribute?;
                if !definition.attributes.contains(&attribute) {
                    definition.attributes.push(attribute);
                }
            }
            let (Some(name), keys, projection) = (index.name, Some(key_schema(index)?), projection(index))
            else {
                continue;
            };
            if index.local {
                definition.local.push(built(
                    LocalSecondaryIndex::builder()
                        .index_name(name)
                        .set_key_schema(keys)
                        .projection(projection)
                        .build(),
                )?);
            } else {
                definition.global.push(built(
                    GlobalSecondaryIndex::builder()
                        .index_name(name)
                        .set_key_schema(keys)
                        .projection(projection)
                        .build(),
                )?);
            }
        }
        Ok(definition)
    }

    /// The first way in which `table` cannot serve this definition.
    fn shortfall(&self, table: &TableDescription) -> Option<String> {
        let global = table
            .global_secondary_indexes()
            .iter()
            .map(|index| (index.index_name(), index.key_schema(), index.projection()));
        let local = table
            .local_secondary_indexes()
            .iter()
            .map(|index| (index.index_name(), index.key_schema(), index.projection()));
        let present: Vec<_> = global.chain(local).collect();
        let global =
            self.global.iter().map(|index| (index.index_name(), index.key_schema(), index.projection()));
        let local =
            self.local.iter().map(|index| (index.index_name(), index.key_schema(), index.projection()));
        let missing = global.chain(local).find(|(name, keys, wanted)| {
            !present.iter().any(|(found, found_keys, projection)| {
                *found == Some(name) && found_keys == keys && covers(*projection, *wanted)
            })
        });
        if table.key_schema() != self.keys {
            return Some("has another primary key".to_owned());
        }
        let retyped =
            self.attributes.iter().find(|attribute| !table.attribute_definitions().contains(attribute));
        (missing.map(|(name, ..)| {
            format!("lacks the index `{name}`, or has it with other keys or fewer attributes")
        }))
        .or_else(|| {
            retyped.map(|attribute| format!("has another type for the key `{}`", attribute.attribute_name))
        })
    }
}

fn covers(found: Option<&Projection>, wanted: Option<&Projection>) -> bool {
    let is_all = |projection: &Projection| projection.projection_type == Some(ProjectionType::All);
    found.zip(wanted).is_some_and(|(found, wanted)| {
        is_all(found)
            || !is_all(wanted)
                && wanted.non_key_attributes().iter().all(|name| found.non_key_attributes().contains(name))
    })
}

fn attribute(key: &KeyAttribute) -> Result<AttributeDefinition> {
    let scalar = match key.scalar {
        Scalar::Text => ScalarAttributeType::S,
        Scalar::Number => ScalarAttributeType::N,
        Scalar::Binary => ScalarAttributeType::B,
    };
    built(AttributeDefinition::builder().attribute_name(key.name).attribute_type(scalar).build())
}

fn key_schema(index: &IndexLayout) -> Result<Vec<KeySchemaElement>> {
    let element = |key: &KeyAttribute| {
        let key_type = if key.side == Side::Partition { KeyType::Hash } else { KeyType::Range };
        built(KeySchemaElement::builder().attribute_name(key.name).key_type(key_type).build())
    };
    index.keys().map(element).collect()
}

fn projection(index: &IndexLayout) -> Projection {
    let (kind, included) = match index.projected {
        Projected::All => (ProjectionType::All, None),
        Projected::Only([]) => (ProjectionType::KeysOnly, None),
        Projected::Only(included) => {
            (ProjectionType::Include, Some(included.iter().map(|name| (*name).to_owned()).collect()))
        }
    };
    Projection::builder().projection_type(kind).set_non_key_attributes(included).build()
}

/// Sends a request about the table itself, with a span and this crate's errors.
macro_rules! control {
    ($transport:expr, $name:literal, $builder:expr) => {{
        let call = $transport.call($name, None);
        let sending = Box::pin($builder.table_name(&$transport.table).send());
        sending.instrument(call.span.clone()).await.map_err(|error| call.failed(error.into(), false))
    }};
}

impl Transport {
    pub async fn create_table(&self, layout: &Layout) -> Result<()> {
        let definition = TableDefinition::of(layout)?;
        let request = (self.client.create_table().billing_mode(BillingMode::PayPerRequest))
            .set_attribute_definitions(Some(definition.attributes.clone()))
            .set_key_schema(Some(definition.keys.clone()))
            .set_global_secondary_indexes(
                Some(definition.global.clone()).filter(|indexes| !indexes.is_empty()),
            )
            .set_local_secondary_indexes(
                Some(definition.local.clone()).filter(|indexes| !indexes.is_empty()),
            );
        match control!(self, "CreateTable", request) {
            Err(error) if error.code() != Some("ResourceInUseException") => return Err(error),
            _ => {}
        }
        if let Some(shortfall) = definition.shortfall(&self.active_table().await?) {
            return Err(Error::new(
                ErrorKind::AlreadyExists,
                format_args!("table `{}` already exists, and {shortfall}", self.table),
            ));
        }
        match layout.expiry_attribute {
            Some(attribute) => self.enable_expiry(attribute).await,
            None => Ok(()),
        }
    }

    /// `None` if there is no such table.
    pub async fn describe_table(&self) -> Result<Option<TableDescription>> {
        match control!(self, "DescribeTable", self.client.describe_table()) {
            Err(error) if error.code() == Some("ResourceNotFoundException") => Ok(None),
            described => Ok(described?.table),
        }
    }

    /// Waits, for about ten minutes at most, until the table and its indexes can be used.
    pub async fn active_table(&self) -> Result<TableDescription> {
        for poll in 0..POLLS {
            // A new table can be missing from DescribeTable for a few seconds.
            if let Some(table) = self.describe_table().await?
                && matches!(table.table_status, Some(TableStatus::Active | TableStatus::Updating))
                && table
                    .global_secondary_indexes()
                    .iter()
                    .all(|index| index.index_status != Some(IndexStatus::Creating))
            {
                return Ok(table);
            }
            pause(poll).await;
        }
        Err(self.unusable("is not active after ten minutes"))
    }

    fn unusable(&self, problem: &str) -> Error {
        Error::new(ErrorKind::Service, format_args!("table `{}` {problem}", self.table))
    }

    /// The attribute that DynamoDB expires items by, if it does.
    pub async fn expiry_attribute(&self) -> Result<Option<String>> {
        let described = control!(self, "DescribeTimeToLive", self.client.describe_time_to_live())?
            .time_to_live_description;
        let enabled = described.filter(|ttl| {
            matches!(ttl.time_to_live_status, Some(TimeToLiveStatus::Enabled | TimeToLiveStatus::Enabling))
        });
        Ok(enabled.and_then(|ttl| ttl.attribute_name))
    }

    pub async fn enable_expiry(&self, attribute: &str) -> Result<()> {
        match self.expiry_attribute().await? {
            Some(enabled) if enabled == attribute => Ok(()),
            Some(other) => Err(Error::new(
                ErrorKind::AlreadyExists,
                format_args!("table `{}` expires items by `{other}`, not `{attribute}`", self.table),
            )),
            None => {
                let expiry = built(
                    TimeToLiveSpecification::builder().enabled(true).attribute_name(attribute).build(),
                )?;
                control!(
                    self,
                    "UpdateTimeToLive",
                    self.client.update_time_to_live().time_to_live_specification(expiry)
                )
                .map(drop)
            }
        }
    }
}

#[cfg(feature = "admin")]
impl Transport {
    /// Adds the layout's global index `name` to `table`, and waits until it is built.
    pub async fn add_index(
        &self,
        layout: &Layout,
        name: &str,
        table: &TableDescription,
    ) -> Result<TableDescription> {
        use aws_sdk_dynamodb::types::{
            CreateGlobalSecondaryIndexAction, GlobalSecondaryIndexUpdate, ProvisionedThroughput,
        };

        let index = layout.indexes.iter().find(|index| index.name == Some(name));
        let index = index.ok_or_else(|| Error::invalid(format_args!("the schema has no index `{name}`")))?;
        // A provisioned table's index needs capacity of its own, and is given the table's.
        let on_demand = table.billing_mode_summary().and_then(|summary| summary.billing_mode())
            == Some(&BillingMode::PayPerRequest);
        let capacity = table
            .provisioned_throughput()
            .filter(|it| !on_demand && it.write_capacity_units > Some(0))
            .map(|it| {
                let capacity =
                    ProvisionedThroughput::builder().set_read_capacity_units(it.read_capacity_units);
                built(capacity.set_write_capacity_units(it.write_capacity_units).build())
            });
        let action = (CreateGlobalSecondaryIndexAction::builder().index_name(name))
            .set_key_schema(Some(key_schema(index)?))
            .projection(projection(index))
            .set_provisioned_throughput(capacity.transpose()?);
        let mut attributes = table.attribute_definitions().to_vec();
        for key in index.keys().map(attribute) {
            let key = key?;
            if !attributes.contains(&key) {
                attributes.push(key);
            }
        }
        let request = (self.client.update_table().set_attribute_definitions(Some(attributes)))
            .global_secondary_index_updates(
                GlobalSecondaryIndexUpdate::builder().create(built(action.build())?).build(),
            );
        control!(self, "UpdateTable", request)?;
        self.settled_table(Some(name)).await
    }

    /// Waits, for as long as DynamoDB is at work on the table, until it would take another change.
    pub async fn settled_table(&self, new_index: Option<&str>) -> Result<TableDescription> {
        let mut poll = 0;
        loop {
            let table = self.describe_table().await?.ok_or_else(|| self.unusable("is gone"))?;
            let indexes = table.global_secondary_indexes();
            let is_busy = match table.table_status {
                Some(TableStatus::Active) => indexes
                    .iter()
                    .any(|index| index.index_status.as_ref().is_some_and(|it| *it != IndexStatus::Active)),
                Some(TableStatus::Creating | TableStatus::Updating) => true,
                _ => return Err(self.unusable("is being deleted, or is archived or inaccessible")),
            };
            // DescribeTable can lag behind UpdateTable.
            let is_listed =
                new_index.is_none_or(|name| indexes.iter().any(|index| index.index_name() == Some(name)));
            match (is_busy, is_listed) {
                (false, true) => return Ok(table),
                (false, false) if poll > POLLS => return Err(self.unusable("does not list its new index")),
                _ => pause(poll).await,
            }
            poll += 1;
        }
    }
}

async fn pause(poll: u32) {
    tokio::time::sleep(Duration::from_millis(20 << poll.min(6)).min(Duration::from_secs(1))).await;
}
