//! Records as a Lambda function receives them.

use aws_lambda_events::dynamodb::EventRecord;

use super::{Change, RawChange};
use crate::{Error, Result, Schema};

impl<S: Schema> TryFrom<&EventRecord> for Change<S> {
    type Error = Error;

    fn try_from(record: &EventRecord) -> Result<Self> {
        let items = [&record.change.keys, &record.change.old_image, &record.change.new_image];
        let principal = record.user_identity.as_ref().map(|identity| identity.principal_id.as_str());
        Self::from_raw(RawChange::new(&record.event_name, principal, items.map(|item| item.clone().into()))?)
    }
}
