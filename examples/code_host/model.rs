use std::collections::BTreeMap;

use dynamo_entity::prelude::*;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use ulid::Ulid;

#[derive(Debug, Schema)]
pub enum CodeHost {
    User(User),
    Organisation(Organisation),
    Membership(Membership),
    Repo(Repo),
    Issue(Issue),
    PullRequest(PullRequest),
    Comment(Comment),
    Reaction(Reaction),
    Star(Star),
}

/// Users and organisations have the same key, so that a name belongs to one or the other.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "ACCOUNT#<name:lower>", sk = "ACCOUNT", shares_key)]
#[entity(collection(account, enum = Account, organisation: Organisation))]
pub struct User {
    pub name: String,
    pub plan: Plan,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "ACCOUNT#<name:lower>", sk = "ACCOUNT", shares_key, collection(members: Membership))]
pub struct Organisation {
    pub name: String,
    pub plan: Plan,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Plan {
    Free,
    Pro,
    Enterprise,
}

/// Many to many: the table lists an organisation's members, and the index a user's organisations.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "ACCOUNT#<organisation:lower>", sk = "MEMBER#<user:lower>")]
#[entity(index(of_user, on = "GSI1", pk = "MEMBER#<user:lower>", sk = "<organisation:lower>"))]
pub struct Membership {
    pub organisation: String,
    pub user: String,
    pub role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Role {
    Owner,
    Member,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Fields)]
pub struct RepoId {
    pub owner: String,
    pub name: String,
}

/// Its issues sort just before it and its stars just after, so either comes with it in one Query.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "REPO#<id.owner:lower>#<id.name:lower>", sk = "REPO")]
#[entity(collection(issues: Issue, stars: Star))]
// A repository has no third side in the table, so its pull requests join it on an index.
#[entity(index(with_pulls, on = "GSI1", pk = "REPO#<id.owner:lower>#<id.name:lower>", sk = "REPO"))]
#[entity(collection(activity, on = "GSI1", pulls: PullRequest))]
#[entity(index(
    forks,
    on = "GSI2",
    pk = "FORKS#<source.owner:lower>#<source.name:lower>",
    sk = "<id.owner:lower>"
))]
#[entity(index(of_owner, on = "GSI3", pk = "REPOS#<id.owner:lower>", sk = "<updated>"))]
pub struct Repo {
    pub id: RepoId,
    /// What it is a fork of.
    pub source: Option<RepoId>,
    pub updated: Timestamp,
    /// Issues and pull requests draw their numbers from this one sequence.
    pub last_number: u32,
    pub fork_count: u32,
    pub star_count: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "REPO#<repo.owner:lower>#<repo.name:lower>", sk = "ISSUE#<number>")]
pub struct Issue {
    pub repo: RepoId,
    pub number: u32,
    pub title: String,
    pub author: String,
    pub open: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "PULL#<repo.owner:lower>#<repo.name:lower>#<number>", sk = "PULL")]
#[entity(index(
    of_repo,
    on = "GSI1",
    pk = "REPO#<repo.owner:lower>#<repo.name:lower>",
    sk = "PULL#<number>"
))]
pub struct PullRequest {
    pub repo: RepoId,
    pub number: u32,
    pub title: String,
    pub author: String,
    pub open: bool,
}

/// On an issue or a pull request: a number is only ever one of the two.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "THREAD#<repo.owner:lower>#<repo.name:lower>#<number>", sk = "COMMENT#<posted>#<id>")]
pub struct Comment {
    pub repo: RepoId,
    pub number: u32,
    pub posted: Timestamp,
    pub id: Ulid,
    pub author: String,
    pub body: String,
    /// How many users gave each emoji.
    pub reactions: BTreeMap<String, u32>,
}

/// It exists so that one user's emoji on one comment is counted once.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "REACTION#<comment>#<user:lower>", sk = "EMOJI#<emoji>")]
pub struct Reaction {
    pub comment: Ulid,
    pub user: String,
    pub emoji: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "REPO#<repo.owner:lower>#<repo.name:lower>", sk = "STAR#<user:lower>")]
pub struct Star {
    pub repo: RepoId,
    pub user: String,
}
