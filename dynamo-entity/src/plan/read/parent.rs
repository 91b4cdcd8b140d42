//! Reading a collection's parent in the same Query as its children, where that costs nothing more.

use std::ops::Bound;

use aws_sdk_dynamodb::types::AttributeValue;

use super::{Needs, QueryPlan, Selection, Settings, View};
use crate::{
    Result,
    expr::Test,
    key::{SortRange, Strictness, fits},
    schema::{KeyDesc, Projected},
};

impl QueryPlan {
    /// Widens the children's range to take in their parent, or gives `false` and changes nothing.
    pub fn take_in_parent(
        &mut self,
        settings: &Settings,
        children: &Selection,
        parent: &Selection,
    ) -> Result<bool> {
        let (layout, index) = (self.view.layout, self.view.index_layout());
        let Some([source]) = self.legs.front_mut().map(|leg| &mut leg.sources[..]) else { return Ok(false) };
        let is_plain = children.filter == Test::TRUE
            && settings.cursor.is_none()
            && source.rechecks.is_empty()
            && index.projected == Projected::All;
        let every_child = Selection { equal: Vec::new(), choices: Vec::new(), ..children.clone() }
            .sort_range(layout, &mut Vec::new())?;
        let (true, Some(range), Some(every_child), Some(key)) =
            (is_plain, &source.range, every_child, parent.sort_range(layout, &mut Vec::new())?)
        else {
            return Ok(false);
        };
        let parent_is_below = key.precedes(&every_child);
        let (is_open, gap) = if parent_is_below {
            (range.lower == every_child.lower, SortRange::between(key.upper.clone(), range.lower.clone()))
        } else {
            (
                every_child.precedes(&key) && range.upper == every_child.upper,
                SortRange::between(range.upper.clone(), key.lower.clone()),
            )
        };
        let starts_at_parent = parent_is_below != self.descending;
        if !key.is_point()
            || !is_open
            || settings.limit.is_some() && !starts_at_parent
            || settings.limit == Some(0)
        {
            return Ok(false);
        }
        let in_partition = |keys: &[KeyDesc]| {
            let fit = |(key, value): (&KeyDesc, &AttributeValue)| {
                value.as_s().map_or(true, |text| fits(key, text, layout.schema.raw, Strictness::Exact))
            };
            keys.iter().zip(&source.partition).all(fit)
        };
        let others = layout.entities.iter().filter(|entity| {
            ![parent, children].iter().any(|ours| ours.entity.type_name == entity.desc.type_name)
        });
        let mut paths = others.flat_map(|entity| entity.paths_on(self.view.index));
        if paths.any(|path| {
            in_partition(path.desc.partition) && path.desc.sort.iter().any(|key| may_lie_in(key, &gap))
        }) {
            return Ok(false);
        }
        let (lower, upper) =
            if parent_is_below { (key.lower, range.upper.clone()) } else { (range.lower.clone(), key.upper) };
        source.range = Some(SortRange::between(lower, upper));
        let wanted = vec![layout.entity(children.entity), layout.entity(parent.entity)];
        self.view = View::new(layout, self.view.index, wanted, Needs::Whole, self.view.now);
        Ok(true)
    }
}

fn may_lie_in(key: &KeyDesc, gap: &SortRange) -> bool {
    let start = key.leading_literal().to_owned();
    let span = match key.pieces {
        [_] if !start.is_empty() => SortRange::only(AttributeValue::S(start)),
        _ => SortRange::starting_with(start, Bound::Excluded),
    };
    !span.precedes(gap) && !gap.precedes(&span)
}
