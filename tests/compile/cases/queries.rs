//! Queries that could not be exact.

include!("../model.rs");

fn wrong(day: Date) {
    let _ = Order::query(42);
    let _ = Order::query("42").date_in("2026".."2027");
    let _ = Order::query("42").date_starts_with("2026");
    let _ = Order::query("42").date_eq(day).oid_starts_with(7);
    let _ = Order::by_status("42").status_in(Status::Active..);
    let _ = Order::by_status("42").status_eq(Status::Paid).cents_in(100..);
    let _ = Order::by_code().oid_in("a".."b");
    let _ = Order::by_code().consistent();
    let _ = Order::query("42").with_parent();
    let _ = User::collection("42").name_in("a".."b");
    let _ = User::collection("42").filter(User::NAME.eq("Ann"));
}

fn main() {}
