use super::*;

#[tokio::test(start_paused = true)]
async fn tasks_that_start_at_once_share_one_launch_and_the_last_ends_it() {
    let rig = Rig::new(true, &[]);
    tokio::join!(rig.start("a", json!({"ephemeral": true})), rig.start("b", json!({"ephemeral": true})));
    assert_eq!(rig.call("a", "close", json!({})).await["browserRetained"], true);
    assert_eq!(rig.running(), [true]);
    assert_eq!(rig.call("b", "close", json!({})).await["browserRetained"], false);
    assert_eq!(rig.running(), [false]);
}

#[tokio::test(start_paused = true)]
async fn isolated_tasks_get_a_context_each_or_else_a_browser_each() {
    for (concurrent, browsers, contexts) in [(true, 1, 2), (false, 2, 0)] {
        let rig = Rig::new(concurrent, &[]);
        tokio::join!(rig.start("a", json!({"isolated": true})), rig.start("b", json!({"isolated": true})));
        assert_eq!((rig.running().len(), rig.browser(0).record.lock().contexts.len()), (browsers, contexts));
    }
}

#[tokio::test(start_paused = true)]
async fn a_full_browser_takes_no_further_isolated_task() {
    let rig = Rig::new(true, &["--tasks-per-browser", "2"]);
    for id in ["a", "b", "c"] {
        rig.start(id, json!({"isolated": true})).await;
    }
    assert_eq!(rig.running(), [true, true]);
}

#[tokio::test(start_paused = true)]
async fn a_dead_browser_fails_its_task_until_that_starts_again() {
    let rig = Rig::with_task(true).await;
    let waiting = rig.fails("BROWSER_CRASHED", "a", "wait_for_new_tab", json!({}));
    tokio::join!(waiting, async { rig.browser(0).die() });
    rig.fails("BROWSER_CRASHED", "a", "get_url", json!({})).await;
    rig.start("a", json!({})).await;
    rig.call("a", "get_url", json!({})).await;
    assert_eq!(rig.running(), [false, true]);
}

#[tokio::test(start_paused = true)]
async fn an_idle_task_is_closed_and_then_its_browser() {
    let rig = Rig::new(true, &["--idle-timeout", "60"]);
    rig.start("a", json!({})).await;
    sleep(Duration::from_secs(50)).await;
    rig.call("a", "get_url", json!({})).await;
    sleep(Duration::from_secs(50)).await;
    assert_eq!(rig.call("a", "list_tasks", json!({})).await["count"], 1);
    sleep(Duration::from_secs(15)).await;
    assert_eq!(rig.call("a", "list_tasks", json!({})).await["count"], 0);
    assert_eq!(rig.running(), [true]);
    sleep(Duration::from_secs(60)).await;
    assert_eq!(rig.running(), [false]);
}

#[tokio::test(start_paused = true)]
async fn a_warm_browser_has_a_tab_ready_and_outlasts_its_tasks() {
    let rig = Rig::new(true, &["--warm", "auto"]);
    rest().await;
    rig.browser(0).record.lock().calls.clear();
    rig.start("a", json!({"isolated": true})).await;
    assert_eq!(rig.browser(0).record.lock().calls, ["describePage"]);
    rig.call("a", "close", json!({})).await;
    rest().await;
    assert_eq!((rig.running(), rig.browser(0).record.lock().contexts.len()), (vec![true], 1));
}

#[tokio::test(start_paused = true)]
async fn a_window_whose_set_up_fails_is_closed_and_not_opened_again() {
    for concurrent in CONCURRENT_OR_NOT {
        let rig = Rig::new(concurrent, &["--viewport", "400x800"]);
        for _ in 0..3 {
            rig.fails("UNSUPPORTED", "a", "start", json!({"headless": true})).await;
        }
        rest().await;
        let browser = rig.browser(0);
        browser.record.lock().calls.clear();
        rest().await;
        let record = browser.record.lock();
        assert_eq!((record.ended, record.windows.len()), (false, 1));
        assert!(!record.calls.contains(&"open_window".into()));
    }
}

#[tokio::test(start_paused = true)]
async fn a_task_s_own_viewport_serves_where_the_default_cannot() {
    let rig = Rig::new(true, &["--viewport", "400x800"]);
    rig.start("a", json!({"viewport": "900x600"})).await;
    assert_eq!(rig.call("a", "get_url", json!({})).await["url"], "about:blank");
}
