use dynamo_entity::{ErrorKind, Result};
use dynamo_entity_examples::code_host::*;
use futures_util::future::try_join_all;

use super::{contents, failure, hour};
use crate::support::engine::{TestTable, table};

/// The users `fern` and `moss`, and fern's organisation `acme` with its repository `anvil`.
async fn host() -> Result<(TestTable<CodeHost>, RepoId)> {
    let (table, anvil) = (table().await, RepoId::new("acme", "anvil"));
    sign_up(&table, "fern").await?;
    sign_up(&table, "moss").await?;
    found_organisation(&table, "acme", "fern").await?;
    create_repo(&table, &anvil, "fern", hour(0)).await?;
    Ok((table, anvil))
}

fn ids(repos: Vec<Repo>) -> Vec<String> {
    repos.into_iter().map(|repo| format!("{}/{}", repo.id.owner, repo.id.name)).collect()
}

#[tokio::test]
async fn users_and_organisations_share_one_namespace() -> Result<()> {
    let (table, _) = host().await?;
    let before = contents(&table).await;

    assert_eq!(failure(sign_up(&table, "ACME").await), ErrorKind::AlreadyExists);
    assert_eq!(failure(found_organisation(&table, "Moss", "fern").await), ErrorKind::AlreadyExists);

    assert_eq!(contents(&table).await, before);
    assert!(matches!(account(&table, "Acme").await?, Some(Account::Organisation(it)) if it.name == "acme"));
    assert!(matches!(account(&table, "Moss").await?, Some(Account::User(it)) if it.name == "moss"));
    assert_eq!(account(&table, "reed").await?, None);
    assert_eq!(User::key("acme").get().send(&table).await?, None);
    Ok(())
}

#[tokio::test]
async fn a_membership_joins_a_user_to_an_organisation() -> Result<()> {
    let (table, _) = host().await?;
    found_organisation(&table, "globex", "moss").await?;

    add_member(&table, "acme", "moss", Role::Member).await?;

    for (organisation, user) in [("fern", "moss"), ("acme", "globex"), ("acme", "reed"), ("initech", "moss")]
    {
        assert_eq!(
            failure(add_member(&table, organisation, user, Role::Member).await),
            ErrorKind::ConditionFailed
        );
    }
    let members = Organisation::collection("acme").members().send(&table).await?;
    let members: Vec<_> = members.iter().map(|it| (&*it.user, it.role)).collect();
    assert_eq!(members, [("fern", Role::Owner), ("moss", Role::Member)]);
    let joined = Membership::of_user("moss").send(&table).await?;
    let joined: Vec<_> = joined.iter().map(|it| (&*it.organisation, it.role)).collect();
    assert_eq!(joined, [("acme", Role::Member), ("globex", Role::Owner)]);
    Ok(())
}

#[tokio::test]
async fn an_account_lists_its_repositories_by_last_push() -> Result<()> {
    let (table, anvil) = host().await?;
    let rocket = RepoId::new("acme", "rocket");
    assert_eq!(failure(create_repo(&table, &rocket, "moss", hour(1)).await), ErrorKind::ConditionFailed);
    assert_eq!(failure(create_repo(&table, &rocket, "acme", hour(1)).await), ErrorKind::ConditionFailed);
    assert_eq!(failure(create_repo(&table, &anvil, "fern", hour(1)).await), ErrorKind::AlreadyExists);
    create_repo(&table, &rocket, "fern", hour(1)).await?;
    create_repo(&table, &RepoId::new("moss", "notes"), "moss", hour(1)).await?;
    assert_eq!(ids(Repo::of_owner("acme").latest(9).send(&table).await?), ["acme/rocket", "acme/anvil"]);

    push(&table, &anvil, hour(2)).await?;

    assert_eq!(ids(Repo::of_owner("acme").latest(9).send(&table).await?), ["acme/anvil", "acme/rocket"]);
    Ok(())
}

#[tokio::test]
async fn forks_are_listed_and_counted_under_their_source() -> Result<()> {
    let (table, anvil) = host().await?;
    sign_up(&table, "reed").await?;

    let of_moss = fork(&table, &anvil, "moss", hour(1)).await?;
    fork(&table, &anvil, "fern", hour(2)).await?;
    fork(&table, &of_moss, "reed", hour(3)).await?;

    assert_eq!(failure(fork(&table, &anvil, "moss", hour(4)).await), ErrorKind::AlreadyExists);
    assert_eq!(
        failure(fork(&table, &RepoId::new("acme", "none"), "moss", hour(4)).await),
        ErrorKind::NotFound
    );
    assert_eq!(ids(Repo::forks("acme", "anvil").send(&table).await?), ["fern/anvil", "moss/anvil"]);
    assert_eq!(ids(Repo::forks("moss", "anvil").send(&table).await?), ["reed/anvil"]);
    assert_eq!(anvil.key().get().send(&table).await?.unwrap().fork_count, 2);
    Ok(())
}

#[tokio::test]
async fn issues_and_pull_requests_share_one_sequence() -> Result<()> {
    let (table, anvil) = host().await?;
    star(&table, &anvil, "fern").await?;
    for _ in 0..6 {
        open_issue(&table, &anvil, "fern", "issue").await?;
        open_pull(&table, &anvil, "moss", "pull").await?;
    }
    close(&table, &anvil, Thread::Issue(9)).await?;
    assert_eq!(failure(close(&table, &anvil, Thread::Pull(9)).await), ErrorKind::NotFound);
    let (table, log) = table.logged();

    let (repo, issues) =
        Repo::collection("acme", "anvil").issues().latest(3).with_parent().send(&table).await?;
    let (same, pulls) = Repo::activity("acme", "anvil").pulls().latest(3).with_parent().send(&table).await?;

    assert_eq!(log.operations(), ["Query"; 2]);
    assert_eq!(
        issues.iter().map(|it| (it.number, it.open)).collect::<Vec<_>>(),
        [(11, true), (9, false), (7, true)]
    );
    assert_eq!(pulls.iter().map(|it| it.number).collect::<Vec<_>>(), [12, 10, 8]);
    assert_eq!(repo, same);
    assert_eq!(repo.unwrap().last_number, 12);
    let nowhere = RepoId::new("acme", "none");
    assert_eq!(failure(open_issue(&table, &nowhere, "fern", "issue").await), ErrorKind::NotFound);
    Ok(())
}

#[tokio::test]
async fn concurrent_issues_get_different_numbers() -> Result<()> {
    let (table, anvil) = host().await?;

    let issues = try_join_all((0..8).map(|_| open_issue(&table, &anvil, "fern", "issue"))).await?;

    let mut numbers: Vec<u32> = issues.iter().map(|issue| issue.number).collect();
    numbers.sort();
    assert_eq!(numbers, [1, 2, 3, 4, 5, 6, 7, 8]);
    Ok(())
}

#[tokio::test]
async fn comments_need_an_open_thread_and_count_each_reaction_once() -> Result<()> {
    let (table, anvil) = host().await?;
    let issue = Thread::Issue(open_issue(&table, &anvil, "fern", "issue").await?.number);
    let pull = Thread::Pull(open_pull(&table, &anvil, "moss", "pull").await?.number);

    let second = comment(&table, &anvil, issue, "moss", "second", hour(2)).await?;
    let first = comment(&table, &anvil, issue, "fern", "first", hour(1)).await?;
    let review = comment(&table, &anvil, pull, "fern", "review", hour(3)).await?;
    for (user, emoji) in [("fern", "+1"), ("moss", "+1"), ("fern", "🎉")] {
        react(&table, &second, user, emoji).await?;
    }
    close(&table, &anvil, pull).await?;

    assert_eq!(failure(react(&table, &second, "Fern", "+1").await), ErrorKind::AlreadyExists);
    for on in [pull, Thread::Pull(1), Thread::Issue(3)] {
        assert_eq!(
            failure(comment(&table, &anvil, on, "fern", "late", hour(4)).await),
            ErrorKind::ConditionFailed
        );
    }
    let second = Comment { reactions: [("+1".into(), 2), ("🎉".into(), 1)].into(), ..second };
    assert_eq!(Comment::query("acme", "anvil", 1).send(&table).await?, [first, second]);
    assert_eq!(Comment::query("acme", "anvil", 2).send(&table).await?, [review]);
    Ok(())
}

#[tokio::test]
async fn the_star_count_follows_the_stars() -> Result<()> {
    let (table, anvil) = host().await?;
    open_issue(&table, &anvil, "fern", "issue").await?;

    star(&table, &anvil, "fern").await?;
    star(&table, &anvil, "moss").await?;
    unstar(&table, &anvil, "fern").await?;

    assert_eq!(failure(star(&table, &anvil, "MOSS").await), ErrorKind::AlreadyExists);
    assert_eq!(failure(unstar(&table, &anvil, "fern").await), ErrorKind::ConditionFailed);
    let (table, log) = table.logged();
    let (repo, stars) = Repo::collection("acme", "anvil").stars().with_parent().send(&table).await?;
    assert_eq!((repo.unwrap().star_count, stars), (1, vec![Star { repo: anvil, user: "moss".into() }]));
    assert_eq!(log.operations(), ["Query"]);
    Ok(())
}
