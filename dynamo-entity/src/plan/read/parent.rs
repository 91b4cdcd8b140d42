//! Reading a collection's parent in the same Query as its children, where that costs nothing more.

use super::{Needs, QueryPlan, Selection, Settings, View, source::may_lie_in};
use crate::{Result, expr::Test, key::SortRange, schema::Projected};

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
            && !source.needs_fields()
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
        let others = layout.entities.iter().filter(|entity| {
            ![parent, children].iter().any(|ours| ours.entity.type_name == entity.desc.type_name)
        });
        let mut paths = others.flat_map(|entity| entity.paths_on(self.view.index));
        if paths.any(|path| may_lie_in(layout, path.desc, &source.partition, &gap)) {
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
