//! What a body may do.

use method_retry::method_retry;

use crate::Reply;
use crate::support::Flaky;

#[tokio::test(start_paused = true)]
async fn question_mark_return_and_bail_end_one_attempt() {
    #[method_retry(initial_interval_secs = 1)]
    async fn run(flaky: &Flaky) -> anyhow::Result<String> {
        let text = format!("attempt {}", flaky.hit()?);
        let parse =
            |text: &str| -> Result<u8, std::num::ParseIntError> { Ok(text.parse::<u8>()? + 1) };
        assert!(parse("x").is_err());
        match flaky.attempts() {
            2 => return Err(anyhow::anyhow!("not yet")),
            3 => anyhow::bail!("nor now"),
            _ => {}
        }
        Ok(text)
    }
    assert_eq!(run(&Flaky::new(1)).await.unwrap(), "attempt 4");
}

#[tokio::test(start_paused = true)]
async fn recursion_works() {
    #[method_retry(initial_interval_secs = 1)]
    async fn sum(flaky: &Flaky, n: u32) -> Reply<u32> {
        flaky.call().await?;
        Ok(if n == 0 { 0 } else { n + Box::pin(sum(flaky, n - 1)).await? })
    }

    #[method_retry(initial_interval_ms = 1)]
    fn product(flaky: &Flaky, n: u32) -> Reply<u32> {
        flaky.hit()?;
        Ok(if n == 0 { 1 } else { n * product(flaky, n - 1)? })
    }

    let task = tokio::spawn(async { sum(&Flaky::new(2), 3).await });
    assert_eq!(task.await.unwrap(), Ok(6));
    assert_eq!(product(&Flaky::new(2), 4), Ok(24));
}
