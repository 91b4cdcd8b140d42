use dynamo_entity::{ErrorKind, Result, batch_write, prelude::*};
use dynamo_entity_examples::deals::*;
use rust_decimal::Decimal;
use ulid::Ulid;

use super::{failure, hour};
use crate::support::engine::table;

/// A greater `number` is a later deal. Brands alternate, and every third deal is a tool.
fn deal(number: u64, hours: i64) -> Deal {
    Deal {
        id: Ulid::from_parts(number, 0),
        title: format!("Deal {number}"),
        link: format!("https://example.com/{number}"),
        price: Decimal::new(1999, 2),
        brand: if number.is_multiple_of(2) { "Acme" } else { "Globex" }.into(),
        category: if number.is_multiple_of(3) { "Tools" } else { "Kitchen" }.into(),
        posted: hour(hours),
    }
}

#[tokio::test]
async fn feeds_page_across_day_buckets() -> Result<()> {
    let table = table::<Deals>().await;
    // One every two hours, from tomorrow back to before the feed's first day. 17 April has none.
    let mut deals: Vec<Deal> = (0..80).map(|back| deal(100 - back, 20 - 2 * back as i64)).collect();
    deals.retain(|deal| !(hour(-60)..hour(-36)).contains(&deal.posted));
    batch_write(deals.iter().map(|deal| deal.put())).send(&table).await?;
    deals.retain(|deal| (hour(-108)..hour(12)).contains(&deal.posted));
    assert_eq!(deals.len(), 48);

    for of in [Feed::All, Feed::Brand("ACME"), Feed::Category("kitchen")] {
        let (mut seen, mut cursor) = (Vec::new(), None);
        loop {
            let page = feed(&table, of, hour(0), cursor).await?;
            assert!(page.items.len() == PAGE_SIZE || page.cursor.is_none());
            seen.extend(page.items);
            cursor = page.cursor;
            if cursor.is_none() {
                break;
            }
        }
        let expected = deals.iter().filter(|deal| match of {
            Feed::All => true,
            Feed::Brand(_) => deal.brand == "Acme",
            Feed::Category(_) => deal.category == "Kitchen",
        });
        assert_eq!(seen, expected.cloned().collect::<Vec<_>>(), "{of:?}");
    }
    Ok(())
}

#[tokio::test]
async fn a_full_day_needs_no_older_bucket() -> Result<()> {
    let table = table::<Deals>().await;
    batch_write((0..30).map(|number| deal(number, 0).put())).send(&table).await?;
    let (logged, log) = table.logged();

    let page = feed(&logged, Feed::All, hour(0), None).await?;

    assert_eq!((page.items.len(), log.operations().len()), (PAGE_SIZE, 1));
    let elsewhere = feed(&table, Feed::Brand("Acme"), hour(0), page.cursor.clone()).await;
    assert_eq!(failure(elsewhere), ErrorKind::InvalidCursor);
    let later_that_day = feed(&table, Feed::All, hour(3), page.cursor).await?;
    assert_eq!(later_that_day.items, (0..5).rev().map(|number| deal(number, 0)).collect::<Vec<_>>());
    Ok(())
}

#[tokio::test]
async fn a_brand_is_listed_once() -> Result<()> {
    let table = table::<Deals>().await;
    assert_eq!(brands(&table).await?, [].into());

    add_brand(&table, "Globex", "g.png").await?;
    add_brand(&table, "Acme", "a.png").await?;

    assert_eq!(failure(add_brand(&table, "ACME", "b.png").await), ErrorKind::AlreadyExists);
    assert_eq!(brands(&table).await?, ["Acme".into(), "Globex".into()].into());
    Ok(())
}

#[tokio::test]
async fn a_like_counts_once() -> Result<()> {
    let table = table::<Deals>().await;
    assert_eq!(failure(like(&table, Topic::Brand, "Apple", "fern").await), ErrorKind::NotFound);
    assert_eq!(table.raw_items().await, []);
    add_brand(&table, "Apple", "a.png").await?;
    add_category(&table, "Apple").await?;

    like(&table, Topic::Brand, "Apple", "fern").await?;
    like(&table, Topic::Brand, "apple", "moss").await?;
    like(&table, Topic::Category, "Apple", "fern").await?;

    assert_eq!(failure(like(&table, Topic::Brand, "APPLE", "fern").await), ErrorKind::AlreadyExists);
    assert_eq!(Brand::key("apple").get().send(&table).await?.unwrap().likes, 2);
    assert_eq!(Category::key("apple").get().send(&table).await?.unwrap().likes, 1);
    Ok(())
}

#[tokio::test]
async fn each_watcher_hears_of_a_deal_once() -> Result<()> {
    let table = table::<Deals>().await;
    let users: Vec<String> = (0..27).map(|number| format!("user{number:02}")).collect();
    for user in &users {
        watch(&table, Topic::Brand, "acme", user).await?;
    }
    for (name, user) in [("tools", "user00"), ("tools", "fern"), ("kitchen", "moss")] {
        watch(&table, Topic::Category, name, user).await?;
    }

    assert_eq!(post(&table, &deal(6, 0)).await?, 28);

    assert_eq!(failure(post(&table, &deal(6, 0)).await), ErrorKind::AlreadyExists);
    for (user, messages) in [("user00", 1), ("user26", 1), ("fern", 1), ("moss", 0)] {
        assert_eq!(inbox(&table, user, Folder::All, None).await?.items.len(), messages, "{user}");
    }
    let first = watchers(&table, Topic::Brand, "Acme", None).await?;
    let second = watchers(&table, Topic::Brand, "Acme", first.cursor).await?;
    assert_eq!(
        first.items.into_iter().chain(second.items).map(|watch| watch.user).collect::<Vec<_>>(),
        users
    );
    Ok(())
}

#[tokio::test]
async fn a_read_message_leaves_the_sparse_index() -> Result<()> {
    let table = table::<Deals>().await;
    watch(&table, Topic::Brand, "Acme", "fern").await?;
    for number in [2, 4, 6] {
        post(&table, &deal(number, 0)).await?;
    }
    let (logged, log) = table.logged();

    assert!(mark_read(&logged, "fern", deal(4, 0).id).await?.read);

    assert_eq!(log.operations(), ["UpdateItem"]);
    for (folder, expected) in
        [(Folder::All, &["Deal 6", "Deal 4", "Deal 2"][..]), (Folder::Unread, &["Deal 6", "Deal 2"])]
    {
        let messages = inbox(&table, "fern", folder, None).await?.items;
        assert_eq!(messages.iter().map(|message| &message.subject).collect::<Vec<_>>(), expected);
    }
    assert_eq!(failure(mark_read(&table, "moss", deal(4, 0).id).await), ErrorKind::NotFound);
    Ok(())
}

#[tokio::test]
async fn each_showcase_keeps_its_own_deals() -> Result<()> {
    let table = table::<Deals>().await;
    add_category(&table, "Tools").await?;
    like(&table, Topic::Category, "Tools", "fern").await?;
    let showcases =
        [(Showcase::FrontPage, 1), (Showcase::EditorsChoice, 2), (Showcase::Category("tools"), 3)];

    for (on, number) in showcases {
        assert_eq!(featured(&table, on).await?, []);
        feature(&table, on, vec![deal(9, 0)]).await?;
        feature(&table, on, vec![deal(number, 0), deal(0, 0)]).await?;
    }

    for (on, number) in showcases {
        assert_eq!(featured(&table, on).await?, [deal(number, 0), deal(0, 0)]);
    }
    assert_eq!(Category::key("Tools").get().send(&table).await?.unwrap().likes, 1);
    assert_eq!(failure(feature(&table, Showcase::Category("toys"), Vec::new()).await), ErrorKind::NotFound);
    Ok(())
}

#[tokio::test]
async fn the_scan_of_users_reads_nothing_else() -> Result<()> {
    let table = table::<Deals>().await;
    batch_write((0..10).map(|number| deal(number, 0).put())).send(&table).await?;
    for name in ["fern", "moss", "reed"] {
        join(&table, name, hour(0)).await?;
    }
    assert_eq!(failure(join(&table, "fern", hour(1)).await), ErrorKind::AlreadyExists);
    let (metered, meter) = table.metered();

    let mut names: Vec<String> =
        all_users(&metered).send().await?.into_iter().map(|user| user.name).collect();

    names.sort();
    assert_eq!(names, ["fern", "moss", "reed"]);
    assert_eq!(meter.usage().items_read, 3);
    Ok(())
}
