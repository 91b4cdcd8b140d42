//! Mends one item, and reads it again whenever another writer got there first.

use super::{BackfillReport, Job};
use crate::{
    Error, ErrorKind, Result,
    admin::audit::{
        FindingKind as Kind,
        examiner::Examined,
        finding::Fault,
        verdict::{Effect, Step},
    },
    expr::{Action, Path},
    item::item_size,
    plan::{WriteAction, WriteRequest},
    transport::{Backoff, Sent},
};

/// The waits that one item has left.
struct Patience {
    contended: Backoff,
    failing: Backoff,
}

impl Patience {
    /// Waits before another try, or gives the fault that ends them. A failure that is not this item's ends the job.
    async fn after(&mut self, error: Error) -> Result<Option<Fault>> {
        match error.kind() {
            ErrorKind::Contention | ErrorKind::NotFound if self.contended.wait().await => Ok(None),
            ErrorKind::Contention | ErrorKind::NotFound => Ok(Some(Fault::new(Kind::Contended))),
            // Whatever happened, the next read shows what is left to do.
            ErrorKind::OutcomeUnknown | ErrorKind::Throttled if self.failing.wait().await => Ok(None),
            ErrorKind::ValueTaken => Ok(Some(Fault::because(Kind::DuplicateValue, error))),
            ErrorKind::Decode => Ok(Some(Fault::because(Kind::Undecodable, error))),
            ErrorKind::InvalidInput | ErrorKind::OutOfRange | ErrorKind::AlreadyExists => {
                Ok(Some(Fault::because(Kind::Unwritable, error)))
            }
            _ if error.code() == Some("ValidationException") => {
                Ok(Some(Fault::because(Kind::Unwritable, error)))
            }
            _ => Err(error),
        }
    }
}

impl Job {
    pub(super) async fn settle(&self, mut examined: Examined) -> Result<BackfillReport> {
        let mut done = BackfillReport::new(self.applies);
        if !self.applies {
            let migrates = self.migration_of(&examined.item).map(|_| Fault::new(Kind::Unmigrated));
            done.record(&examined.item, examined.verdict.faults.into_iter().chain(migrates));
            return Ok(done);
        }
        let mut patience = Patience { contended: Backoff::CONTENDED, failing: Backoff::THROTTLED };
        let mut may_migrate = true;
        loop {
            let migration = self.migration_of(&examined.item).filter(|_| may_migrate);
            let mut key = examined.item.key();
            if migration.is_some() || !examined.verdict.repair.is_empty() {
                self.examiner.pace().await;
            }
            let failure = match migration {
                Some(migration) => migration.send(&examined.item).await.map(|moved_to| key = moved_to).err(),
                None => self.repair(&examined).await.err(),
            };
            let given_up = match failure.clone() {
                Some(error) => patience.after(error).await?,
                None => None,
            };
            match (migration, given_up) {
                (_, None) if failure.is_some() => {}
                // Its keys and markers are seen to next, whether or not that went well.
                (Some(_), fault) => {
                    may_migrate = false;
                    done.record(&examined.item, [fault.unwrap_or_else(|| Fault::new(Kind::Unmigrated))]);
                }
                (None, fault) => {
                    let faults = fault.map_or(examined.verdict.faults, |fault| vec![fault]);
                    done.record(&examined.item, faults);
                    return Ok(done);
                }
            }
            match self.examiner.reread(key).await? {
                Some(again) => examined = again,
                None => return Ok(done),
            }
        }
    }

    async fn repair(&self, examined: &Examined) -> Result<()> {
        let Examined { item, verdict } = examined;
        let Some(entity) = item.entity.filter(|_| !verdict.repair.is_empty()) else { return Ok(()) };
        let planner = item.planner(entity);
        let request = |Step { key, effect, guard }: &Step| -> Result<WriteRequest> {
            let action = match effect {
                Effect::Update(writes) => {
                    let actions =
                        writes.iter().map(|(name, value)| Action::assign(Path::to(*name), value.clone()));
                    return planner.update_request(key, actions.collect(), guard.clone());
                }
                Effect::Check => WriteAction::Check,
                Effect::Put(marker) => WriteAction::Put(marker.clone().into()),
                Effect::Delete => WriteAction::Delete,
            };
            planner.request(key, action, guard.clone())
        };
        let requests = verdict.repair.iter().map(request).collect::<Result<_>>()?;
        match self.examiner.core.transport.write(requests).await? {
            Sent::Applied(_) => Ok(()),
            Sent::Conflicted(error) => Err(error),
            Sent::Refused(_, error) => Err(error.with_kind(ErrorKind::InvalidInput)),
            Sent::Rejected(_) => {
                // DynamoDB bills a rejected write, and does not say how much.
                let (steps, units) = (verdict.repair.len(), item_size(&item.stored).div_ceil(1024));
                self.examiner.charge(if steps == 1 { units } else { 2 * (units + steps - 1) } as f64);
                Err(Error::new(ErrorKind::Contention, "another writer changed the item"))
            }
        }
    }
}
