use dynamo_entity::{Condition, Key, Result, Transaction, Write, prelude::*};
use jiff::Timestamp;
use ulid::Ulid;

use super::{
    Account, CodeHost, Comment, Issue, Membership, Organisation, Plan, PullRequest, Reaction, Repo, RepoId,
    Role, Star, User,
};

type Host = Table<CodeHost>;

impl RepoId {
    pub fn new(owner: &str, name: &str) -> Self {
        Self { owner: owner.into(), name: name.into() }
    }

    pub fn key(&self) -> Key<Repo> {
        Repo::key(&self.owner, &self.name)
    }
}

impl Repo {
    fn new(id: RepoId, source: Option<RepoId>, updated: Timestamp) -> Self {
        Self { id, source, updated, last_number: 0, fork_count: 0, star_count: 0 }
    }
}

/// Fails with `AlreadyExists` if a user or an organisation has the name, in any case.
pub async fn sign_up(table: &Host, name: &str) -> Result<()> {
    User { name: name.into(), plan: Plan::Free }.create().send(table).await.map(drop)
}

/// Whoever has the name.
pub async fn account(table: &Host, name: &str) -> Result<Option<Account>> {
    User::account(name).first().send(table).await
}

pub async fn found_organisation(table: &Host, name: &str, founder: &str) -> Result<()> {
    let organisation = Organisation { name: name.into(), plan: Plan::Free };
    joining(name, founder, Role::Owner).and(organisation.create()).send(table).await.map(drop)
}

/// Fails with `ConditionFailed` unless the first name is an organisation's and the second a user's.
pub async fn add_member(table: &Host, organisation: &str, user: &str, role: Role) -> Result<()> {
    let exists = Organisation::key(organisation).check(Condition::exists());
    joining(organisation, user, role).and(exists).send(table).await.map(drop)
}

fn joining(organisation: &str, user: &str, role: Role) -> Transaction<CodeHost> {
    let membership = Membership { organisation: organisation.into(), user: user.into(), role };
    Transaction::new().and(User::key(user).check(Condition::exists())).and(membership.create())
}

/// Fails with `ConditionFailed` unless `by` is the owner, or a member of it.
pub async fn create_repo(table: &Host, id: &RepoId, by: &str, now: Timestamp) -> Result<()> {
    let entitled: Write<CodeHost> = if id.owner.to_lowercase() == by.to_lowercase() {
        User::key(by).check(Condition::exists()).into()
    } else {
        Membership::key(&id.owner, by).check(Condition::exists()).into()
    };
    Transaction::new()
        .and(entitled)
        .and(Repo::new(id.clone(), None, now).create())
        .send(table)
        .await
        .map(drop)
}

/// Fails with `AlreadyExists`, and counts nothing, if the user has a repository of that name.
pub async fn fork(table: &Host, source: &RepoId, user: &str, now: Timestamp) -> Result<RepoId> {
    let fork = Repo::new(RepoId::new(user, &source.name), Some(source.clone()), now);
    Transaction::new()
        .and(User::key(user).check(Condition::exists()))
        .and(fork.create())
        .and(source.key().update().add(Repo::FORK_COUNT, 1))
        .send(table)
        .await?;
    Ok(fork.id)
}

/// Moves the repository to the top of its owner's list.
pub async fn push(table: &Host, repo: &RepoId, now: Timestamp) -> Result<Repo> {
    repo.key().update().set(Repo::UPDATED, now).send(table).await
}

/// No number is given twice. One is skipped if the write that was to use it fails.
async fn next_number(table: &Host, repo: &RepoId) -> Result<u32> {
    Ok(repo.key().update().add(Repo::LAST_NUMBER, 1).send(table).await?.last_number)
}

pub async fn open_issue(table: &Host, repo: &RepoId, author: &str, title: &str) -> Result<Issue> {
    let number = next_number(table, repo).await?;
    let issue = Issue { repo: repo.clone(), number, title: title.into(), author: author.into(), open: true };
    issue.create().send(table).await?;
    Ok(issue)
}

pub async fn open_pull(table: &Host, repo: &RepoId, author: &str, title: &str) -> Result<PullRequest> {
    let number = next_number(table, repo).await?;
    let pull =
        PullRequest { repo: repo.clone(), number, title: title.into(), author: author.into(), open: true };
    pull.create().send(table).await?;
    Ok(pull)
}

/// What can be commented on and closed, by its number.
#[derive(Debug, Clone, Copy)]
pub enum Thread {
    Issue(u32),
    Pull(u32),
}

pub async fn close(table: &Host, RepoId { owner, name }: &RepoId, thread: Thread) -> Result<()> {
    match thread {
        Thread::Issue(number) => {
            Issue::key(owner, name, number).update().set(Issue::OPEN, false).send(table).await.map(drop)
        }
        Thread::Pull(number) => PullRequest::key(owner, name, number)
            .update()
            .set(PullRequest::OPEN, false)
            .send(table)
            .await
            .map(drop),
    }
}

/// Fails with `ConditionFailed` unless the thread exists and is open.
pub async fn comment(
    table: &Host,
    repo: &RepoId,
    on: Thread,
    author: &str,
    body: &str,
    now: Timestamp,
) -> Result<Comment> {
    let RepoId { owner, name } = repo;
    let (number, is_open): (u32, Write<CodeHost>) = match on {
        Thread::Issue(n) => (n, Issue::key(owner, name, n).check(Issue::OPEN.eq(true)).into()),
        Thread::Pull(n) => (n, PullRequest::key(owner, name, n).check(PullRequest::OPEN.eq(true)).into()),
    };
    let (id, author, body) = (Ulid::generate(), author.into(), body.into());
    let comment = Comment { repo: repo.clone(), number, id, posted: now, author, body, reactions: [].into() };
    Transaction::new().and(is_open).and(comment.create()).send(table).await?;
    Ok(comment)
}

/// Fails with `AlreadyExists`, and counts nothing, if the user has given this emoji before.
pub async fn react(table: &Host, to: &Comment, user: &str, emoji: &str) -> Result<()> {
    let reaction = Reaction { comment: to.id, user: user.into(), emoji: emoji.into() };
    let count = to.update().add(Comment::REACTIONS.key(emoji), 1);
    Transaction::new().and(reaction.create()).and(count).send(table).await.map(drop)
}

/// Fails with `AlreadyExists`, and counts nothing, for a second star.
pub async fn star(table: &Host, repo: &RepoId, user: &str) -> Result<()> {
    let star = Star { repo: repo.clone(), user: user.into() };
    let count = repo.key().update().add(Repo::STAR_COUNT, 1);
    Transaction::new().and(star.create()).and(count).send(table).await.map(drop)
}

/// Fails with `ConditionFailed`, and counts nothing, if there is no such star.
pub async fn unstar(table: &Host, repo: &RepoId, user: &str) -> Result<()> {
    let star = Star::key(&repo.owner, &repo.name, user).delete().only_if(Condition::exists());
    let count = repo.key().update().subtract(Repo::STAR_COUNT, 1);
    Transaction::new().and(star).and(count).send(table).await.map(drop)
}
