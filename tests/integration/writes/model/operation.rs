//! A write of a member as data, with what it does to a table and to the model.

use dynamo_entity::{ErrorKind, Key, Result, Update, Write, prelude::*};
use fastrand::Rng;
use jiff::Timestamp;

use super::Members;
use crate::writes::fixtures::{Clock, Member, Office};

/// Each starts from a copy of a member, of which some use only the key.
#[derive(Debug, Clone)]
pub enum Operation {
    Create(Member),
    Put(Member),
    Save(Member),
    Upsert(Member, Vec<Edit>),
    /// With the rank that the stored member must have, if any.
    Update(Member, Vec<Edit>, Option<u8>),
    /// To this team and id.
    Move(Member, (u8, u32)),
    /// With whether the copy's version is checked.
    Delete(Member, bool),
    Check(Member, u8),
}

#[derive(Debug, Clone)]
pub enum Edit {
    Email(String),
    Badge(Option<u8>),
    Rank(u8),
    Desk(Option<u8>),
    DeskIfAbsent(u8),
    Until(Option<Timestamp>),
    AddScore(u8),
    AddVisit,
}

impl Edit {
    fn random(rng: &mut Rng, clock: &Clock) -> Self {
        let (small, is_some) = (rng.u8(..3), rng.bool());
        match rng.u8(..8) {
            0 => Self::Email(email(rng)),
            1 => Self::Badge(is_some.then_some(small)),
            2 => Self::Rank(small),
            3 => Self::Desk(is_some.then_some(small)),
            4 => Self::DeskIfAbsent(small),
            5 => Self::Until(is_some.then(|| clock.after(10 + 10 * i64::from(small)))),
            6 => Self::AddScore(small * 100 + 1),
            _ => Self::AddVisit,
        }
    }

    fn send_with(self, update: Update<Member>) -> Update<Member> {
        match self {
            Self::Email(email) => update.set(Member::EMAIL, email),
            Self::Badge(badge) => update.set(Member::BADGE, badge),
            Self::Rank(rank) => update.set(Member::RANK, rank),
            Self::Desk(desk) => update.set(Member::DESK, desk),
            Self::DeskIfAbsent(desk) => update.set_if_absent(Member::DESK, desk),
            Self::Until(until) => update.set(Member::UNTIL, until),
            Self::AddScore(points) => update.add(Member::SCORE, points),
            Self::AddVisit => update.add(Member::VISITS, 1),
        }
    }

    fn apply(self, mut member: Member) -> Result<Member, ErrorKind> {
        match self {
            Self::Email(email) => member.email = email,
            Self::Badge(badge) => member.badge = badge,
            Self::Rank(rank) => member.rank = rank,
            Self::Desk(desk) => member.desk = desk,
            Self::DeskIfAbsent(desk) => member.desk = member.desk.or(Some(desk)),
            Self::Until(until) => member.until = until,
            Self::AddScore(points) => {
                member.score = member.score.checked_add(points).ok_or(ErrorKind::OutOfRange)?
            }
            Self::AddVisit => member.visits += 1,
        }
        Ok(member)
    }
}

fn email(rng: &mut Rng) -> String {
    format!("{}{}@x", if rng.bool() { 'm' } else { 'M' }, rng.u8(..12))
}

fn edited(member: Member, edits: &[Edit]) -> Result<Member, ErrorKind> {
    edits.iter().cloned().try_fold(member, |member, edit| edit.apply(member))
}

impl Operation {
    /// Mostly from a current copy in `members`, and now and then from a stale or a new one.
    pub fn random(rng: &mut Rng, members: &Members, clock: &Clock) -> Self {
        let [(team, id), to] = [(); 2].map(|()| (rng.u8(..2), rng.u32(..3)));
        let [changes, edits] =
            [(); 2].map(|()| Vec::from_iter((0..rng.u8(1..4)).map(|_| Edit::random(rng, clock))));
        let new = Member { team, id, email: email(rng), ..Member::default() };
        let mut copy = members.get(&(team, id)).filter(|_| rng.u8(..8) > 0).cloned().unwrap_or(new);
        copy = edited(copy.clone(), &changes).unwrap_or(copy);
        copy.version += u64::from(rng.u8(..8) == 0);
        match rng.u8(..13) {
            0 | 1 => Self::Create(copy),
            2 => Self::Put(copy),
            3 => Self::Save(copy),
            4 | 5 => Self::Upsert(copy, edits),
            6..=8 => Self::Update(copy, edits, (rng.u8(..4) == 0).then(|| rng.u8(..2))),
            9 => Self::Move(copy, to),
            10 | 11 => Self::Delete(copy, rng.bool()),
            _ => Self::Check(copy, rng.u8(..2)),
        }
    }

    fn copy(&self) -> &Member {
        let (Self::Create(copy)
        | Self::Put(copy)
        | Self::Save(copy)
        | Self::Upsert(copy, _)
        | Self::Update(copy, ..)
        | Self::Move(copy, _)
        | Self::Delete(copy, _)
        | Self::Check(copy, _)) = self;
        copy
    }

    fn key(&self) -> Key<Member> {
        Member::key(self.copy().team, self.copy().id)
    }

    /// Its own key, then any that it moves to.
    pub fn keys(&self) -> Vec<(u8, u32)> {
        let own = (self.copy().team, self.copy().id);
        if let Self::Move(_, to) = self { vec![own, *to] } else { vec![own] }
    }

    fn update(&self) -> Option<Update<Member>> {
        let with = |update, edits: &[Edit]| {
            edits.iter().cloned().fold(update, |update, edit| edit.send_with(update))
        };
        Some(match self {
            Self::Save(copy) => copy.save(),
            Self::Upsert(copy, edits) => with(copy.upsert(), edits),
            Self::Update(_, edits, None) => with(self.key().update(), edits),
            Self::Update(_, edits, Some(rank)) => {
                with(self.key().update(), edits).only_if(Member::RANK.eq(rank))
            }
            &Self::Move(_, to) => self.key().update().modify(move |member| (member.team, member.id) = to),
            _ => return None,
        })
    }

    pub fn write(&self) -> Write<Office> {
        match self {
            Self::Create(copy) => copy.create().into(),
            Self::Put(copy) => copy.put().into(),
            Self::Delete(copy, true) => copy.delete().into(),
            Self::Delete(_, false) => self.key().delete().into(),
            Self::Check(_, rank) => self.key().check(Member::RANK.ne(rank)).into(),
            _ => self.update().unwrap().into(),
        }
    }

    /// Sends it by itself, and gives the member if it returns one.
    pub async fn send(&self, table: &Table<Office>) -> Result<Option<Member>> {
        match self {
            Self::Create(copy) => copy.create().send(table).await.map(|_| None),
            Self::Put(copy) => copy.put().send(table).await.map(|_| None),
            Self::Delete(copy, true) => copy.delete().send(table).await.map(|()| None),
            Self::Delete(_, false) => self.key().delete().send(table).await.map(|()| None),
            _ => self.update().expect("a check needs a transaction").send(table).await.map(Some),
        }
    }

    /// What becomes of the member under its key, unique values aside. A first version is zero.
    pub fn apply(&self, members: &Members) -> Result<Option<Member>, ErrorKind> {
        let (copy, stored) = (self.copy().clone(), members.get(&self.keys()[0]).cloned());
        let version = stored.as_ref().map_or(0, |stored| stored.version + 1);
        if let Self::Put(_) | Self::Save(_) | Self::Delete(_, true) = self {
            match &stored {
                None if copy.version > 0 => return Err(ErrorKind::NotFound),
                Some(stored) if stored.version != copy.version => return Err(ErrorKind::VersionConflict),
                _ => {}
            }
        }
        let member = match (self, stored) {
            (Self::Delete(..), _) => return Ok(None),
            (Self::Check(_, rank), Some(stored)) if stored.rank == *rank => {
                return Err(ErrorKind::ConditionFailed);
            }
            (Self::Check(..), stored) => return Ok(stored),
            (Self::Create(_), Some(_)) => return Err(ErrorKind::AlreadyExists),
            (Self::Create(_) | Self::Put(_) | Self::Save(_), _) => copy,
            (Self::Upsert(_, edits), stored) => edited(stored.unwrap_or(copy), edits)?,
            (_, None) => return Err(ErrorKind::NotFound),
            (Self::Update(_, _, Some(rank)), Some(stored)) if stored.rank != *rank => {
                return Err(ErrorKind::ConditionFailed);
            }
            (Self::Update(_, edits, _), Some(stored)) => edited(stored, edits)?,
            (&Self::Move(_, (team, id)), Some(stored)) => Member { team, id, ..stored },
        };
        Ok(Some(Member { version, ..member }))
    }
}
