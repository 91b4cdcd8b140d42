//! Updates that would corrupt an item.

include!("../model.rs");

fn wrong(user: User, order: Order) {
    let _ = order.update().set(Order::CENTS, "100");
    let _ = order.update().set(Order::OID, "o2");
    let _ = user.update().set(User::VERSION, 7);
    let _ = user.update().set(User::CREATED, Timestamp::UNIX_EPOCH);
    let _ = order.update().add(Order::NOTE, "!");
    let _ = order.update().append(Order::NOTE, ["!"]);
    let _ = order.update().insert(Order::NOTE, ["!"]);
    let _ = order.update().remove(Order::NOTE);
    let _ = order.update().set(User::EMAIL, "ann@example.com");
}

fn main() {}
