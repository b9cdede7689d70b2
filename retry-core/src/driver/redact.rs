//! Takes the credentials out of the URLs in an error's text, before an engine stores it.

/// `text`, with each URL in it stripped of its user, password, query and fragment.
pub(super) fn redact(mut text: &str) -> String {
    let mut clean = String::with_capacity(text.len());
    while let Some((before, after)) = text.split_once("://") {
        let end = after.find(|it: char| it.is_whitespace() || "\"<>`".contains(it));
        // Punctuation at the end belongs to the sentence.
        let url = after[..end.unwrap_or(after.len())]
            .trim_end_matches([')', ']', '\'', ',', '.', ':', ';']);
        let public = without_userinfo(url);
        clean.extend([before, "://", public.split(['?', '#']).next().unwrap_or_default()]);
        text = &after[url.len()..];
    }
    clean + text
}

/// `url` is the part after `://`.
fn without_userinfo(url: &str) -> &str {
    let authority = url.split(['/', '?', '#']).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default();
    // What follows the last colon is no port if a password has an unescaped `/`, `?` or `#`.
    let is_port = |text: &str| text.bytes().all(|it| it.is_ascii_digit()) || text.ends_with(']');
    match host.rsplit_once(':') {
        Some((_, end)) if !is_port(end) => url.rsplit('@').next().unwrap_or_default(),
        _ => &url[authority.len() - host.len()..],
    }
}
