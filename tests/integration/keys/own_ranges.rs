//! Ranges of fields that are key attributes themselves, against a sort in memory.

use std::ops::RangeBounds;

use dynamo_entity::prelude::*;
use fastrand::Rng;
use rust_decimal::Decimal;
use serde::{Deserialize, Serialize};

use super::{
    ranges::{Rows, bounds},
    sample::{pick, word},
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "OFFER#<id>", index(by_price, on = "GSI1", pk = "OFFERS", sk = price))]
struct Offer {
    id: u8,
    price: Decimal,
}

#[derive(Debug, Schema)]
enum Offers {
    Offer(Offer),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, Entity)]
#[entity(pk = "SEAT#<id>", index(by_place, on = "GSI1", pk = hall, sk = (row, name)))]
struct Seat {
    id: u8,
    hall: String,
    row: i64,
    name: String,
}

#[derive(Debug, Schema)]
enum Seats {
    Seat(Seat),
}

#[tokio::test]
async fn a_number_is_ranged_by_its_value() {
    let rng = &mut Rng::with_seed(10);
    let price = |rng: &mut Rng| Decimal::new(pick(rng, &[-100, -9, 0, 9, 10, 95, 100]), rng.u32(..3));
    let offers = (0..40).map(|id| Offer { id, price: price(rng) });
    let rows = Rows::<Offers, _>::store(offers, |offer| offer.price).await;
    for _ in 0..25 {
        let (range, other, one) = (bounds(rng, price), bounds(rng, price), price(rng));
        rows.returns(Offer::by_price().price_in(range), |offer| range.contains(&offer.price)).await;
        let both = Offer::by_price().price_in(range).price_in(other);
        rows.returns(both, |offer| range.contains(&offer.price) && other.contains(&offer.price)).await;
        rows.reads(Offer::by_price().price_eq(one), |offer| offer.price == one).await;
    }
    rows.sends_nothing(Offer::by_price().price_in(Decimal::TEN..Decimal::new(100, 1))).await;
}

#[tokio::test]
async fn several_sort_attributes_are_narrowed_from_the_left() {
    let rng = &mut Rng::with_seed(11);
    let (row, name) = (|rng: &mut Rng| pick(rng, &[-10, -2, 9, 10]), |rng: &mut Rng| word(rng, " #é", 2));
    let seats = (0..60).map(|id| Seat { id, hall: "main".into(), row: row(rng), name: name(rng) });
    let seats = seats.filter(|seat| !seat.name.is_empty());
    let rows = Rows::<Seats, _>::store(seats, |seat| (seat.row, seat.name.clone())).await;
    for _ in 0..20 {
        let (numbers, names, one, start) = (bounds(rng, row), bounds(rng, name), row(rng), name(rng));
        let query = || Seat::by_place("main");
        rows.returns(query().row_in(numbers), |seat| numbers.contains(&seat.row)).await;
        let in_row = query().row_in(numbers).row_eq(one).name_in(names.clone());
        rows.reads(in_row, |seat| numbers.contains(&one) && seat.row == one && names.contains(&seat.name))
            .await;
        let starting = query().row_eq(one).name_starts_with(&start);
        rows.reads(starting, |seat| seat.row == one && seat.name.starts_with(&start)).await;
        rows.reads(query().row_eq(one).name_eq("#"), |seat| seat.row == one && seat.name == "#").await;
    }
}
