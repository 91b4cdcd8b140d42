//! Created and updated times.

use dynamo_entity::{Result, batch_write, prelude::*};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::fixtures::{Clock, created, reload};
use crate::support::engine::table;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "POST#<id>", sk = "POST", index(recent, on = "GSI1", pk = "POSTS", sk = "<updated>#<id>"))]
struct Post {
    id: u8,
    likes: u32,
    #[entity(created)]
    created: Option<Timestamp>,
    #[entity(updated)]
    updated: Timestamp,
}

#[derive(Schema)]
enum Blog {
    Post(Post),
}

#[tokio::test]
async fn created_stays_while_updated_and_its_index_key_follow_the_clock() -> Result<()> {
    let (raw, clock) = (table::<Blog>().await, Clock::new());
    let (logged, log) = raw.logged();
    let (table, born) = (clock.on(&logged), Some(clock.after(0)));
    let post = created(&table, Post::default()).await;
    assert_eq!((post.created, Some(post.updated)), (born, born));
    log.take();

    let updates = [post.update().add(Post::LIKES, 1), post.upsert(), post.save(), Post::default().save()];
    for update in updates {
        clock.advance(10);
        let post = update.send(&table).await?;
        assert_eq!((post.created, post.updated), (born, clock.after(0)));
        assert_eq!(raw.raw_items().await, [Blog::to_item(&post)?]);
        assert_eq!(log.operations(), ["UpdateItem"]);
    }
    clock.advance(10);
    post.put().send(&table).await?;
    assert_eq!(reload(&table, &post).await, Some(Post { updated: clock.after(0), ..post.clone() }));
    clock.advance(10);
    let moved = post.update().modify(|post| post.id = 1).send(&table).await?;
    assert_eq!(moved, Post { id: 1, updated: clock.after(0), ..post });
    assert_eq!(raw.raw_items().await, [Blog::to_item(&moved)?]);
    Ok(())
}

#[tokio::test]
async fn every_way_to_a_new_item_sets_both() -> Result<()> {
    let (raw, clock) = (table::<Blog>().await, Clock::new());
    let (table, now) = (clock.on(&raw), clock.after(0));
    let post = |id| Post { id, ..Post::default() };
    post(0).put().send(&table).await?;
    post(1).save().send(&table).await?;
    post(2).upsert().send(&table).await?;
    batch_write([post(3).put()]).send(&table).await?;
    let expected = [0, 1, 2, 3].map(|id| Post { created: Some(now), updated: now, ..post(id) });
    assert_eq!(Post::recent().send(&table).await?, expected);
    Ok(())
}

#[tokio::test]
async fn a_create_keeps_a_created_time_that_is_set() {
    let (table, imported) = (table::<Blog>().await, Some(Timestamp::from_second(1000).unwrap()));
    assert_eq!(created(&table, Post { created: imported, ..Post::default() }).await.created, imported);
}
