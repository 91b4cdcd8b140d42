//! Which table a command works on, and how it is reached.

use aws_config::{Region, profile::ProfileFileCredentialsProvider, provider_config::ProviderConfig};
use aws_sdk_dynamodb::{Client, config::Builder};
use clap::Args;

use crate::{Error, Result, Schema, Table, table::config_loader};

// aws-config reads the environment itself, and knows which of its variables wins.
#[derive(Args)]
#[command(next_help_heading = "Connection")]
pub(super) struct Connection {
    /// The table's name
    #[arg(long, global = true, value_name = "NAME")]
    pub table: Option<String>,
    /// The AWS profile [env: AWS_PROFILE]
    #[arg(long, global = true, value_name = "NAME")]
    profile: Option<String>,
    /// The AWS region [env: AWS_REGION, AWS_DEFAULT_REGION]
    #[arg(long, global = true)]
    region: Option<String>,
    /// Another endpoint than DynamoDB's [env: AWS_ENDPOINT_URL_DYNAMODB, AWS_ENDPOINT_URL]
    #[arg(long, global = true, value_name = "URL")]
    endpoint_url: Option<String>,
}

impl Connection {
    pub async fn open<S: Schema>(&self, ready: Option<&Table<S>>) -> Result<Table<S>> {
        let points_elsewhere = self.profile.is_some() || self.region.is_some() || self.endpoint_url.is_some();
        match (&self.table, ready) {
            (Some(name), _) => Ok(Table::new(Box::pin(self.client()).await?, name)),
            (None, Some(table)) if !points_elsewhere => Ok(table.clone()),
            (None, _) => Err(Error::invalid("no table is named: add `--table NAME`")),
        }
    }

    async fn client(&self) -> Result<Client> {
        let mut loader = config_loader();
        if let Some(profile) = &self.profile {
            loader = loader.profile_name(profile);
        }
        if let Some(region) = &self.region {
            loader = loader.region(Region::new(region.clone()));
        }
        if let Some(url) = &self.endpoint_url {
            loader = loader.endpoint_url(url);
        }
        let shared = loader.load().await;
        let region = shared
            .region()
            .ok_or_else(|| Error::invalid("no region is set: add `--region`, or set AWS_REGION"))?;
        let mut config = Builder::from(&shared);
        // As in the AWS CLI. aws-config alone would prefer the keys in the environment, of perhaps another account.
        if let Some(profile) = &self.profile {
            let settings = ProviderConfig::without_region().with_region(Some(region.clone()));
            let credentials =
                ProfileFileCredentialsProvider::builder().configure(&settings).profile_name(profile);
            config = config.credentials_provider(credentials.build());
        }
        Ok(Client::from_conf(config.build()))
    }
}
