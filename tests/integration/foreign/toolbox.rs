//! DynamoDB-Toolbox: fields that live only in keys, `#` and `$` in their values, and its own timestamps.

use dynamo_entity::{Item, Result, prelude::*};
use jiff::civil::{Date, date};
use serde::Deserialize;

use super::{assert_same_items, exported, loaded, rewritten, without};

#[derive(Debug, Clone, PartialEq, Deserialize, Entity)]
#[entity(pk = "ARTIST#<artist>", sk = "ALBUM#<title>", collection(career, albums: Self, gigs: Gig))]
struct Album {
    #[entity(key_only)]
    artist: String,
    #[entity(key_only)]
    title: String,
    year: u16,
    label: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Deserialize, Entity)]
#[entity(pk = "ARTIST#<artist>", sk = "GIG#<day>")]
#[serde(rename_all = "camelCase")]
struct Gig {
    #[entity(key_only)]
    artist: String,
    #[entity(key_only)]
    day: Date,
    city: String,
    sold_out: bool,
}

#[derive(Debug, Schema)]
#[table(raw, type = "_et")]
enum Music {
    Album(Album),
    Gig(Gig),
}

const EXPORT: &str = include_str!("../../tables/toolbox.jsonl");
const ARTIST: &str = "Ca$h Flow";

fn items() -> Vec<Item> {
    exported(EXPORT)
}

#[tokio::test]
async fn every_item_reads_and_is_written_back_the_same() -> Result<()> {
    let expected: Vec<Item> = items().iter().map(|item| without(item, &["_ct", "_md"])).collect();
    assert_same_items(rewritten!(Music { Album, Gig }, &items()), &expected);
    Ok(())
}

#[tokio::test]
async fn queries_give_the_fields_that_live_in_keys() -> Result<()> {
    let table = loaded::<Music>(&items()).await;
    let late =
        Album { artist: ARTIST.into(), title: "Late Night".into(), year: 2022, label: Some("Norte".into()) };
    let opus = Album { artist: ARTIST.into(), title: "Opus #9".into(), year: 2019, label: None };
    let gig = Gig { artist: ARTIST.into(), day: date(2026, 6, 12), city: "Porto".into(), sold_out: true };

    assert_eq!(Album::key(ARTIST, "Opus #9").get().send(&table).await?, Some(opus.clone()));
    assert_eq!(
        Album::career(ARTIST).albums().title_starts_with("Opus #").send(&table).await?,
        std::slice::from_ref(&opus)
    );
    assert_eq!(
        Album::query(ARTIST).title_in("A".."Opus #9").send(&table).await?,
        std::slice::from_ref(&late)
    );
    assert_eq!(
        Album::career(ARTIST).gigs().day_in(date(2026, 6, 12)..).send(&table).await?,
        std::slice::from_ref(&gig)
    );
    let career = [AlbumCareer::Album(late), AlbumCareer::Album(opus), AlbumCareer::Gig(gig)];
    assert_eq!(Album::career(ARTIST).send(&table).await?, career);
    Ok(())
}

#[tokio::test]
async fn saves_updates_and_moves_keep_its_timestamps() -> Result<()> {
    let table = loaded::<Music>(&items()).await;
    let opus = Album::key(ARTIST, "Opus #9").get().send(&table).await?.unwrap();
    Album { year: 2020, ..opus }.save().send(&table).await?;
    Gig::key(ARTIST, date(2026, 6, 12)).update().set(Gig::CITY, "Braga").send(&table).await?;
    Album::key(ARTIST, "Late Night")
        .update()
        .modify(|album| album.title = "Early $how".into())
        .send(&table)
        .await?;

    let expected =
        EXPORT.replace("2019", "2020").replace("Porto", "Braga").replace("Late Night", "Early $how");
    assert_same_items(table.raw_items().await, &exported(&expected));
    Ok(())
}
