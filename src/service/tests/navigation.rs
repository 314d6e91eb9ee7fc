use super::*;
use crate::backend::fake::LOAD_TIME;

#[tokio::test(start_paused = true)]
async fn it_answers_as_soon_as_the_document_has_arrived() {
    for concurrent in CONCURRENT_OR_NOT {
        let rig = Rig::with_task(concurrent).await;
        let (arrival, took) = timed(rig.call("a", "navigate", json!({"url": "http://one.test/"}))).await;
        assert_eq!((&arrival["status"], &arrival["url"]), (&json!(200), &json!("http://one.test/")));
        assert!((LOAD_TIME..LOAD_TIME + ms(25)).contains(&took), "{took:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_download_or_no_content_leaves_the_page_and_says_which() {
    for concurrent in CONCURRENT_OR_NOT {
        let rig = Rig::with_task(concurrent).await;
        let download = rig.call("a", "navigate", json!({"url": "http://file.test/"})).await;
        assert_eq!((&download["url"], &download["download"]["filename"]), (&json!("about:blank"), &json!("a.csv")));
        let empty = rig.call("a", "navigate", json!({"url": "http://empty.test/"})).await;
        assert!(empty["download"].is_null() && empty["note"].as_str().unwrap().contains("no content"));
    }
}

#[tokio::test(start_paused = true)]
async fn a_server_that_never_answers_is_stopped_at_the_timeout() {
    for concurrent in CONCURRENT_OR_NOT {
        let rig = Rig::with_task(concurrent).await;
        let hanging =
            rig.fails("ACTION_TIMEOUT", "a", "navigate", json!({"url": "http://hang.test/", "timeoutMs": 700}));
        assert!((ms(700)..ms(710)).contains(&timed(hanging).await.1));
        assert!(rig.browser(0).record.lock().calls.contains(&"stop_loading".into()));
        assert_eq!(rig.call("a", "navigate", json!({"url": "http://one.test/"})).await["status"], 200);
    }
}

#[tokio::test(start_paused = true)]
async fn a_crash_fails_the_tab_until_it_navigates_again() {
    for concurrent in CONCURRENT_OR_NOT {
        let rig = Rig::with_task(concurrent).await;
        rig.fails("BROWSER_CRASHED", "a", "navigate", json!({"url": "http://crash.test/"})).await;
        rig.fails("BROWSER_CRASHED", "a", "get_url", json!({})).await;
        assert_eq!(rig.call("a", "navigate", json!({"url": "http://one.test/"})).await["status"], 200);
    }
}
