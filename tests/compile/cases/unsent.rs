//! Operations that are awaited without a table, or started from the wrong thing.

include!("../model.rs");

async fn wrong() {
    let _ = Order::query("42").latest(10).await;
    let _ = Order::query("42").delete();
    let _ = Order::query("42").page(10).after(Some("text"));
}

fn main() {}
