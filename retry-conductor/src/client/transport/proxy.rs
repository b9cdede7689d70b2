use reqwest::{Proxy, Url};

const SCHEMES: [&str; 6] = ["http", "https", "socks4", "socks4a", "socks5", "socks5h"];

/// One of reqwest's constructors, which says what goes through the proxy.
pub(crate) type Scope = fn(Url) -> reqwest::Result<Proxy>;

/// Its error does not repeat the text, which may hold a password.
pub(crate) fn parse(text: &str, scope: Scope) -> Result<Proxy, &'static str> {
    // As in curl, a bare host and port means HTTP.
    let scheme = if text.contains("://") { "" } else { "http://" };
    Url::parse(&format!("{scheme}{text}"))
        .ok()
        .filter(|url| SCHEMES.contains(&url.scheme()))
        .and_then(|url| scope(url).ok())
        .ok_or("write it like http://proxy:3128, with the scheme http, https or socks5")
}
