use super::*;

#[tokio::test(start_paused = true)]
async fn commands_sent_behind_a_start_run_in_order() {
    let rig = Rig::new(true, &[]);
    let start = rig.send("a", "start", json!({"headless": true}));
    let before = rig.send("a", "get_url", json!({}));
    let navigate = rig.send("a", "navigate", json!({"url": "http://one.test/"}));
    let after = rig.send("a", "get_url", json!({}));
    // Awaited in another order, which must not matter.
    assert_eq!(after.await.data["url"], "http://one.test/");
    assert_eq!(before.await.data["url"], "about:blank");
    assert!(start.await.ok && navigate.await.ok);
}

#[tokio::test(start_paused = true)]
async fn one_task_s_wait_holds_up_no_other() {
    let rig = Rig::with_task(true).await;
    rig.start("b", json!({})).await;
    let _waiting = rig.send("a", "wait_for_new_tab", json!({}));
    assert!(timed(rig.call("b", "get_url", json!({}))).await.1 < ms(10));
}

#[tokio::test(start_paused = true)]
async fn a_deadline_starts_when_its_command_leaves_the_queue() {
    let rig = Rig::with_task(true).await;
    let _first = rig.send("a", "wait_for_new_tab", json!({"commandTimeoutMs": 1000}));
    let second = rig.fails("COMMAND_TIMEOUT", "a", "wait_for_new_tab", json!({"commandTimeoutMs": 300}));
    assert_eq!(timed(second).await.1, ms(1300));
}

#[tokio::test(start_paused = true)]
async fn a_full_queue_refuses_at_once_and_recovers() {
    let rig = Rig::new(true, &["--max-queue-depth", "1"]);
    rig.start("a", json!({})).await;
    let _running = rig.send("a", "wait_for_new_tab", json!({}));
    let waiting = rig.send("a", "get_url", json!({}));
    let (refusal, took) = timed(rig.fails("LIMIT_EXCEEDED", "a", "get_url", json!({}))).await;
    assert_eq!((&refusal["actionExecuted"], took), (&json!(false), ms(0)));
    rig.call("a", "cancel_command", json!({})).await;
    assert!(waiting.await.ok);
    rig.call("a", "get_url", json!({})).await;
}

#[tokio::test(start_paused = true)]
async fn a_forced_close_cancels_the_running_and_the_waiting() {
    let rig = Rig::with_task(true).await;
    let (running, waiting) = (rig.send("a", "wait_for_new_tab", json!({})), rig.send("a", "get_url", json!({})));
    rig.call("a", "close", json!({"force": true})).await;
    assert_eq!(running.await.data["outcomeUnknown"], true);
    assert_eq!(waiting.await.data["actionExecuted"], false);
}
