use super::identifier;
use crate::{
    Schema,
    admin::shape::{IndexShape, Keys, TableShape},
};

/// A Terraform `aws_dynamodb_table` resource for a table that is billed on demand.
pub fn terraform<S: Schema>(table_name: &str) -> String {
    let shape = TableShape::of(S::layout());
    let label = format!("resource \"aws_dynamodb_table\" \"{}\"", identifier(S::layout().schema.name));
    let mut table = Block::new(label)
        .text("name", table_name)
        .text("billing_mode", "PAY_PER_REQUEST")
        .keys(&shape.keys, false);
    for key in shape.attributes() {
        table.blocks.push(Block::new("attribute").text("name", &key.attribute).text("type", &key.scalar));
    }
    table.blocks.extend(shape.indexes.iter().map(index));
    if let Some(attribute) = &shape.expiry_attribute {
        table
            .blocks
            .push(Block::new("ttl").text("attribute_name", attribute).set("enabled", "true".to_owned()));
    }
    table.render("")
}

fn index(index: &IndexShape) -> Block {
    let kind = if index.local { "local_secondary_index" } else { "global_secondary_index" };
    let block = Block::new(kind).text("name", &index.name).keys(&index.keys, index.local);
    let block = block.text("projection_type", index.projection_type());
    index.included().into_iter().fold(block, |block, names| {
        let names: Vec<_> = names.iter().map(|name| quoted(name)).collect();
        block.set("non_key_attributes", format!("[{}]", names.join(", ")))
    })
}

struct Block {
    label: String,
    arguments: Vec<(&'static str, String)>,
    blocks: Vec<Self>,
}

impl Block {
    fn new(label: impl Into<String>) -> Self {
        Self { label: label.into(), arguments: Vec::new(), blocks: Vec::new() }
    }

    fn set(mut self, name: &'static str, expression: String) -> Self {
        self.arguments.push((name, expression));
        self
    }

    fn text(self, name: &'static str, text: &str) -> Self {
        self.set(name, quoted(text))
    }

    /// Only recent providers know `key_schema`, so it is kept for the keys that need it.
    fn keys(mut self, keys: &Keys, local: bool) -> Self {
        for (name, side) in keys.elements().skip(local.into()) {
            if keys.is_multi_attribute() {
                self.blocks.push(Self::new("key_schema").text("attribute_name", name).text("key_type", side));
            } else {
                self = self.text(if side == "HASH" { "hash_key" } else { "range_key" }, name);
            }
        }
        self
    }

    /// Aligned as `terraform fmt` would.
    fn render(&self, indent: &str) -> String {
        let width = self.arguments.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
        let arguments =
            self.arguments.iter().map(|(name, value)| format!("{indent}  {name:width$} = {value}\n"));
        let blocks = self.blocks.iter().map(|block| format!("\n{}", block.render(&format!("{indent}  "))));
        format!("{indent}{} {{\n{}{indent}}}\n", self.label, arguments.chain(blocks).collect::<String>())
    }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace("${", "$${").replace("%{", "%%{")
}
