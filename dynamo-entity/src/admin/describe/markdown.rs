use std::fmt::{self, Formatter};

use super::{ChartRow, Description};

impl fmt::Display for Description {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "# {}", self.schema)?;
        for rows in self.chart.chunk_by(|left, right| left.index == right.index) {
            chart(f, rows)?;
        }
        writeln!(f, "\n## Access patterns\n")?;
        header(f, ["Call", "Returns", "Requests", "On", "Key condition"].map(str::to_owned).into())?;
        for pattern in &self.patterns {
            let (returns, on) = (pattern.returns.join(", "), pattern.index.unwrap_or("table").to_owned());
            row(
                f,
                [code(&pattern.call), returns, pattern.requests.clone(), on, code(&pattern.key_condition)],
            )?;
        }
        writeln!(f, "\n## Partition keys that can run hot\n")?;
        for hot in &self.hot_keys {
            let place = hot.index.unwrap_or("the table");
            writeln!(
                f,
                "- {} of {} in {place}: {}, and is not sharded.",
                code(&hot.template),
                hot.entity,
                hot.reason
            )?;
        }
        if self.hot_keys.is_empty() { writeln!(f, "None.") } else { Ok(()) }
    }
}

fn chart(f: &mut Formatter<'_>, rows: &[ChartRow]) -> fmt::Result {
    let first = &rows[0];
    match first.index {
        Some(index) => writeln!(f, "\n## Index {index}\n")?,
        None => writeln!(f, "\n## Table\n")?,
    }
    let attributes = first.partition.iter().chain(&first.sort).map(|(attribute, _)| code(attribute));
    header(f, ["Entity".to_owned()].into_iter().chain(attributes).chain(["Notes".to_owned()]).collect())?;
    for entry in rows {
        let renamed = entry.index.is_none() && entry.type_name != entry.entity;
        let notes = (renamed.then(|| format!("Type {}", code(entry.type_name))).into_iter())
            .chain((entry.shards > 1).then(|| format!("{} shards", entry.shards)))
            .chain(entry.only_if.iter().map(|condition| format!("only if {}", code(condition))));
        let templates = entry.partition.iter().chain(&entry.sort).map(|(_, template)| code(template));
        row(
            f,
            [entry.entity.to_owned()].into_iter().chain(templates).chain([Vec::from_iter(notes).join("; ")]),
        )?;
    }
    Ok(())
}

fn header(f: &mut Formatter<'_>, titles: Vec<String>) -> fmt::Result {
    let rule = "|---".repeat(titles.len());
    row(f, titles)?;
    writeln!(f, "{rule}|")
}

fn row(f: &mut Formatter<'_>, cells: impl IntoIterator<Item = String>) -> fmt::Result {
    cells.into_iter().try_for_each(|cell| write!(f, "| {} ", cell.replace('|', "\\|")))?;
    writeln!(f, "|")
}

/// A code span on one line, whatever `text` holds.
fn code(text: &str) -> String {
    let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let (fence, pad) = ("`".repeat(longest_run + 1), if longest_run > 0 { " " } else { "" });
    format!("{fence}{pad}{}{pad}{fence}", text.replace('\n', "\\n").replace('\r', "\\r"))
}
