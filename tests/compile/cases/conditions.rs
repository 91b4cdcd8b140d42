//! Conditions that a field's type or place does not allow.

include!("../model.rs");

fn wrong() {
    let _ = Order::CENTS.eq("100");
    let _ = Order::STATUS.gt(Status::Active);
    let _ = Order::CENTS.contains(1);
    let _ = Order::CENTS.at(0);
    let _ = Order::CENTS.key("a");
    let _ = Order::NOTE.field(Size::WIDTH);
    let _ = User::ID.eq("42");
    let _ = Order::query("42").filter(User::NAME.eq("Ann"));
}

fn main() {}
