//! The axum example, over HTTP on loopback.

use axum::{
    body::{Body, to_bytes},
    http::Request,
};
use dynamo_entity::Table;
use dynamo_entity_examples::{
    service::router,
    shop::{Shop, fill, sign_up},
};
use hyper_util::{client::legacy::Client, rt::TokioExecutor};
use serde_json::{Value, json};
use tokio::net::TcpListener;

use crate::support::{engine::table, faults::Fault};

/// The server ends with its test's runtime.
struct Service(String);

impl Service {
    async fn on(table: &Table<Shop>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(axum::serve(listener, router(table.clone())).into_future());
        Self(url)
    }

    async fn call(&self, method: &str, path: &str, body: String) -> (u16, Value) {
        let request = Request::builder().method(method).uri(format!("{}{path}", self.0));
        let request = request.header("content-type", "application/json").body(body).unwrap();
        let response = Client::builder(TokioExecutor::new()).build_http().request(request).await.unwrap();
        let status = response.status().as_u16();
        let body = to_bytes(Body::new(response.into_body()), usize::MAX).await.unwrap();
        (status, serde_json::from_slice(&body).unwrap_or_default())
    }

    async fn get(&self, path: &str) -> (u16, Value) {
        self.call("GET", path, String::new()).await
    }

    async fn post(&self, path: &str, body: Value) -> (u16, Value) {
        self.call("POST", path, body.to_string()).await
    }

    /// The order ids of each page, following the cursors as a client would.
    async fn pages(&self, path: &str) -> Vec<String> {
        let (mut pages, mut url) = (Vec::new(), path.to_owned());
        loop {
            let (status, page) = self.get(&url).await;
            assert_eq!(status, 200, "{page}");
            let oids: Vec<&str> =
                page["items"].as_array().unwrap().iter().map(|order| text(order, "oid")).collect();
            pages.push(oids.join(" "));
            let Some(cursor) = page["cursor"].as_str() else { return pages };
            url = format!("{path}&cursor={cursor}");
        }
    }
}

fn text<'a>(value: &'a Value, member: &str) -> &'a str {
    value[member].as_str().unwrap()
}

fn cart() -> Value {
    json!([{"sku": "mug", "qty": 2, "unit_cents": 900}])
}

#[tokio::test]
async fn a_customer_signs_up_orders_and_pays() {
    let table = table().await;
    let service = Service::on(&table).await;

    let (status, user) = service.post("/users", json!({"name": "Ivy", "email": "ivy@example.com"})).await;
    assert_eq!(status, 201);
    let home = format!("/users/{}", text(&user, "id"));
    assert_eq!(service.get(&home).await, (200, user));

    let (status, order) = service.post(&format!("{home}/orders"), cart()).await;
    assert_eq!((status, &order["cents"]), (201, &json!(1800)));
    let (date, oid) = (text(&order, "date"), text(&order, "oid"));
    let items = json!([{"oid": oid, "sku": "mug", "qty": 2, "unit_cents": 900}]);
    assert_eq!(service.get(&format!("/orders/{oid}")).await, (200, json!({"order": order, "items": items})));

    let payment = format!("{home}/orders/{date}/{oid}/payment");
    let (status, paid) = service.post(&payment, Value::Null).await;
    assert_eq!((status, text(&paid, "status")), (200, "paid"));
    assert_eq!(service.post(&payment, Value::Null).await.0, 409);
}

#[tokio::test]
async fn cursors_walk_their_own_list_and_no_other() {
    let table = table().await;
    fill(&table).await.unwrap();
    let service = Service::on(&table).await;

    let of_user = service.pages("/users/42/orders?limit=5").await;
    assert_eq!(of_user, ["o118 o117 o115 o113 o112", "o110 o108 o106 o105 o104", "o102 o101"]);
    let paid = service.pages("/statuses/paid/orders?limit=3").await;
    assert_eq!(paid, ["o117 o114 o113", "o111 o110 o108", "o107 o105"]);

    let (_, page) = service.get("/users/42/orders").await;
    assert_eq!(page["items"].as_array().unwrap().len(), 10);
    for list in ["/users/57/orders", "/statuses/paid/orders"] {
        assert_eq!(service.get(&format!("{list}?cursor={}", text(&page, "cursor"))).await.0, 400, "{list}");
    }
}

#[tokio::test]
async fn a_clients_mistakes_get_4xx() {
    let table = table().await;
    sign_up(&table, "1", "Fern", "fern@example.com").await.unwrap();
    let service = Service::on(&table).await;

    for (path, status) in [
        ("/users/2", 404),
        ("/orders/o1", 404),
        (&format!("/users/{}", "x".repeat(3000)), 400),
        ("/users/1/orders?cursor=garbled", 400),
        ("/users/1/orders?limit=0", 400),
        ("/users/1/orders?limit=101", 400),
        ("/statuses/lost/orders", 400),
    ] {
        assert_eq!(service.get(path).await.0, status, "{path}");
    }
    for (path, body, status) in [
        ("/users", json!({"name": "", "email": "ivy@example.com"}), 400),
        ("/users", json!({"name": "x".repeat(3000), "email": "ivy@example.com"}), 400),
        ("/users/2/orders", cart(), 404),
        ("/users/1/orders", json!([]), 400),
        ("/users/1/orders", json!([cart()[0], cart()[0]]), 400),
        ("/users/1/orders/2026-04-19/o1/payment", Value::Null, 404),
    ] {
        assert_eq!(service.post(path, body.clone()).await.0, status, "{path} {body}");
    }
    let (status, taken) = service.post("/users", json!({"name": "Ivy", "email": "FERN@example.com"})).await;
    let message = text(&taken, "error");
    assert_eq!(status, 409);
    assert!(message.contains("email") && !message.to_lowercase().contains("fern"), "{message}");
}

#[tokio::test]
async fn the_databases_troubles_get_5xx_and_stay_private() {
    let table = table().await;
    let payment = "/users/1/orders/2026-04-19/o1/payment";
    let denied = || Fault::error(400, "AccessDeniedException", json!({"message": "secret role"}));
    let faults: [(fn() -> Fault, u16); 3] =
        [(Fault::throttle, 503), (|| Fault::LoseRequest, 504), (denied, 500)];

    for (fault, expected) in faults {
        let (faulty, _) = table.faulty(move |_| fault());
        let (status, body) = Service::on(&faulty).await.post(payment, Value::Null).await;
        let message = text(&body, "error");
        assert_eq!(status, expected, "{message}");
        assert!(!message.contains("secret") && !message.contains(table.name()), "{message}");
    }
}
