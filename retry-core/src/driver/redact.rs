//! Takes the credentials out of the URLs in an error's text, before an engine stores it.

/// `text`, with each URL in it stripped of its user, password, query and fragment.
pub(super) fn redact(mut text: &str) -> String {
    let mut clean = String::with_capacity(text.len());
    while let Some((before, after)) = text.split_once("://") {
        let url = first_url(after);
        let public = without_userinfo(url);
        clean.extend([before, "://", public.split(['?', '#']).next().unwrap_or_default()]);
        text = &after[url.len()..];
    }
    clean + text
}

/// The start of `text`, which follows a `://`, up to the end of that URL.
fn first_url(text: &str) -> &str {
    let is_end = |it: char| it.is_whitespace() || "\"<>`".contains(it);
    // In a list of servers, the next URL follows with no space. One in a query is part of it.
    let mut in_query = false;
    let end = text.char_indices().find(|&(at, it)| {
        in_query |= it == '?' || it == '#';
        is_end(it) || !in_query && text[at..].starts_with("://")
    });
    // Punctuation at the end belongs to the sentence.
    text[..end.map_or(text.len(), |(at, _)| at)]
        .trim_end_matches([')', ']', '\'', ',', '.', ':', ';'])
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
