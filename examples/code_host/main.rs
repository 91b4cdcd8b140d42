//! `cargo run --example code_host`: nine entities on one table and three overloaded indexes.

use std::{
    io::{Write, stdout},
    process::ExitCode,
};

use dynamo_entity::Table;
use dynamo_entity_examples::{
    code_host::{
        self as host, Account, CodeHost, Comment, Issue, Membership, Organisation, Repo, RepoId, Role, Thread,
    },
    demo::{self, Outcome, Report},
};
use jiff::{SignedDuration, Timestamp};

fn main() -> ExitCode {
    demo::run(async { tour(&demo::embedded_table().await?, &mut stdout()).await })
}

pub async fn tour(table: &Table<CodeHost>, out: &mut dyn Write) -> Outcome {
    let anvil = RepoId::new("acme", "anvil");
    fill(table, &anvil).await?;
    let (table, report) = &mut Report::begin(table, out).await?;

    report.heading("Accounts");
    let account = host::account(table, "Acme").await?.map(|account| match account {
        Account::User(user) => format!("the user {}", user.name),
        Account::Organisation(organisation) => format!("the organisation {}", organisation.name),
    });
    report.step("Whose name is this?", account);
    report.refusal("A user cannot take it", host::sign_up(table, "ACME").await)?;
    let members = Organisation::collection("acme").members().send(table).await?;
    report.step("Its members", members.iter().map(membership_line));
    let joined = Membership::of_user("moss").send(table).await?;
    report.step("A user's organisations", joined.iter().map(membership_line));

    report.heading("Repositories");
    let repos = Repo::of_owner("acme").latest(10).send(table).await?;
    report.step("An account's, the last updated first", repos.iter().map(repo_line));
    let forks = Repo::forks("acme", "anvil").send(table).await?;
    report.step("The forks of one", forks.iter().map(repo_line));
    let (repo, stars) = Repo::collection("acme", "anvil").stars().with_parent().send(table).await?;
    let lines = stars.iter().map(|star| format!("starred by {}", star.user));
    report.step("With its stars", repo.iter().map(repo_line).chain(lines));
    report.refusal("A second star is not counted", host::star(table, &anvil, "moss").await)?;

    report.heading("Issues and pull requests");
    let (repo, issues) =
        Repo::collection("acme", "anvil").issues().latest(10).with_parent().send(table).await?;
    let lines = issues.iter().map(|issue| thread_line(issue.number, issue.open, &issue.title));
    report.step("A repository with its latest issues", repo.iter().map(repo_line).chain(lines));
    let (repo, pulls) = Repo::activity("acme", "anvil").pulls().latest(10).with_parent().send(table).await?;
    let lines = pulls.iter().map(|pull| thread_line(pull.number, pull.open, &pull.title));
    report.step("With its latest pull requests", repo.iter().map(repo_line).chain(lines));
    let open = Issue::query("acme", "anvil").filter(Issue::OPEN.eq(true)).latest(10).send(table).await?;
    report.step(
        "Only the open issues",
        open.iter().map(|issue| thread_line(issue.number, issue.open, &issue.title)),
    );
    let comments = Comment::query("acme", "anvil", 1).send(table).await?;
    report.step("The comments on #1", comments.iter().map(comment_line));
    let issue = host::open_issue(table, &anvil, "moss", "Offer it in blue").await?;
    report.step("A new issue takes the next number", [thread_line(issue.number, issue.open, &issue.title)]);
    Ok(())
}

async fn fill(table: &Table<CodeHost>, anvil: &RepoId) -> Outcome {
    let start: Timestamp = "2026-04-19T09:00:00Z".parse()?;
    let hour = |hours| start + SignedDuration::from_hours(hours);
    host::sign_up(table, "fern").await?;
    host::sign_up(table, "moss").await?;
    host::found_organisation(table, "acme", "fern").await?;
    host::add_member(table, "acme", "moss", Role::Member).await?;
    host::create_repo(table, anvil, "fern", hour(0)).await?;
    host::create_repo(table, &RepoId::new("acme", "rocket"), "moss", hour(1)).await?;
    host::fork(table, anvil, "moss", hour(2)).await?;
    host::star(table, anvil, "fern").await?;
    host::star(table, anvil, "moss").await?;

    let bug = Thread::Issue(host::open_issue(table, anvil, "fern", "It falls too slowly").await?.number);
    host::comment(table, anvil, bug, "fern", "Only over canyons.", hour(3)).await?;
    host::open_pull(table, anvil, "moss", "Add more iron").await?;
    let answer = host::comment(table, anvil, bug, "moss", "Mended in #2.", hour(4)).await?;
    host::react(table, &answer, "fern", "+1").await?;
    host::push(table, anvil, hour(5)).await?;
    host::close(table, anvil, bug).await?;
    host::open_issue(table, anvil, "fern", "Document the weight").await?;
    Ok(())
}

fn membership_line(Membership { organisation, user, role }: &Membership) -> String {
    format!("{user} in {organisation}: {role:?}")
}

fn repo_line(Repo { id, updated, fork_count, star_count, .. }: &Repo) -> String {
    format!("{}/{}  stars: {star_count}  forks: {fork_count}  updated {updated}", id.owner, id.name)
}

fn thread_line(number: u32, open: bool, title: &str) -> String {
    format!("#{number}  {:6}  {title}", if open { "open" } else { "closed" })
}

fn comment_line(Comment { author, body, reactions, .. }: &Comment) -> String {
    let reactions: String = reactions.iter().map(|(emoji, count)| format!("  ({emoji}: {count})")).collect();
    format!("{author}: {body}{reactions}")
}
