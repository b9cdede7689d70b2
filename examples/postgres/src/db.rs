//! The queries, each with its retry policy.

use std::error::Error as _;
use std::io;

use method_retry::{Preset, method_retry};
use tokio_postgres::error::SqlState;
use tokio_postgres::{Client, Config, Error, IsolationLevel, NoTls};

const QUERY: Preset = Preset::STANDARD.maximum_attempts(5);

/// The server is not there yet. A wrong password, say, will stay wrong.
fn is_starting(error: &Error) -> bool {
    let is_network = error.source().is_some_and(<dyn std::error::Error>::is::<io::Error>);
    is_network || error.is_closed() || error.code() == Some(&SqlState::CANNOT_CONNECT_NOW)
}

/// The server rolled the transaction back for the sake of another, so it is safe to run again.
fn is_conflict(error: &Error) -> bool {
    matches!(
        error.code(),
        Some(&SqlState::T_R_SERIALIZATION_FAILURE | &SqlState::T_R_DEADLOCK_DETECTED)
    )
}

/// The table of accounts, over one connection.
pub struct Accounts(Client);

impl Accounts {
    /// Waits for the database, and creates the table if it is missing.
    ///
    /// # Errors
    ///
    /// If the server refuses the connection, or does not come up.
    #[method_retry(preset = Preset::STANDARD.unlimited_attempts(), expiration_secs = 120, retry_if = is_starting)]
    pub async fn connect(database: &Config) -> Result<Self, Error> {
        let (client, connection) = database.connect(NoTls).await?;
        tokio::spawn(connection);
        let table =
            "CREATE TABLE IF NOT EXISTS accounts (name text PRIMARY KEY, cents bigint NOT NULL)";
        client.batch_execute(table).await?;
        Ok(Self(client))
    }

    /// Opens an empty account.
    ///
    /// # Errors
    ///
    /// A name that is taken is a unique violation, which no retry can mend.
    #[method_retry(preset = QUERY, retry_if = is_conflict)]
    pub async fn open(&self, name: &str) -> Result<(), Error> {
        self.0.execute("INSERT INTO accounts VALUES ($1, 0)", &[&name]).await.map(drop)
    }

    /// Adds to an account, and gives its balance if it exists. An attempt is a whole transaction.
    ///
    /// # Errors
    ///
    /// If every attempt meets a conflict, or the server fails.
    #[method_retry(preset = QUERY, retry_if = is_conflict)]
    pub async fn deposit(&mut self, name: &str, cents: i64) -> Result<Option<i64>, Error> {
        let transaction = self
            .0
            .build_transaction()
            .isolation_level(IsolationLevel::Serializable)
            .start()
            .await?;
        let update = "UPDATE accounts SET cents = cents + $2 WHERE name = $1 RETURNING cents";
        let row = transaction.query_opt(update, &[&name, &cents]).await?;
        transaction.commit().await?;
        Ok(row.map(|row| row.get(0)))
    }
}
