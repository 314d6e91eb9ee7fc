//! A URL that is escaped as a glob matches itself, as it does when it is a loose pattern.

#![no_main]

use tabwire::fuzz::UrlPattern;

libfuzzer_sys::fuzz_target!(|pattern: &str| {
    let url = format!("http://a.test/{pattern}.");
    UrlPattern::glob(pattern).iter().for_each(|glob| _ = glob.matches(&url));
    let escaped: String =
        url.chars().flat_map(|letter| "*{}\\,".contains(letter).then_some('\\').into_iter().chain([letter])).collect();
    for pattern in [UrlPattern::glob(&escaped), UrlPattern::loose(&url)] {
        assert!(pattern.expect("a short URL is a valid pattern").matches(&url));
    }
});
