//! `cargo run --example service`: the shop's sample data over HTTP, on a free loopback port.

use std::{net::Ipv4Addr, process::ExitCode};

use dynamo_entity_examples::{demo, service, shop};
use tokio::net::TcpListener;

fn main() -> ExitCode {
    demo::run(async {
        let table = demo::embedded_table().await?;
        shop::fill(&table).await?;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let url = format!("http://{}", listener.local_addr()?);
        println!(
            r#"Listening on {url} until Ctrl-C. Try:

    curl {url}/users/42
    curl '{url}/users/42/orders?limit=3'    # then add &cursor=.. from the reply
    curl {url}/statuses/paid/orders
    curl {url}/orders/o110
    curl {url}/users/42/orders --json '[{{"sku": "mug", "qty": 2, "unit_cents": 900}}]'
    curl -i -X POST {url}/users/42/orders/2026-05-26/o118/payment    # 200, then 409
    curl -i {url}/users --json '{{"name": "Ivy", "email": "fern@example.com"}}'    # 409"#
        );
        Ok(axum::serve(listener, service::router(table)).await?)
    })
}
