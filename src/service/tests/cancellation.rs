//! Every call to the fake takes at least 2 ms, so cancelling at each millisecond cancels at each await.

use super::*;
use crate::backend::{Button, Input, SHIFT};

/// Runs a command in a fresh rig again and again, cancelling it ever later, until it ends by itself.
async fn cancel_at_each_await(
    prepare: impl AsyncFn(bool) -> Rig,
    (id, method, params): (&str, &str, Value),
    check: impl AsyncFn(&Rig, &Reply),
) {
    for concurrent in CONCURRENT_OR_NOT {
        for delay in 0.. {
            let rig = prepare(concurrent).await;
            let running = rig.send(id, method, params.clone());
            sleep(ms(delay)).await;
            rig.call(id, "cancel_command", json!({})).await;
            let reply = running.await;
            check(&rig, &reply).await;
            if reply.ok {
                assert!(delay > 2, "{method} was never cancelled");
                break;
            }
            assert_eq!(reply.data["errorCode"], "COMMAND_CANCELLED", "{:?}", reply.msg);
        }
    }
}

/// The next command finds the input ended and nothing down, and the reply was true to what the page got.
async fn input_has_ended(rig: &Rig, reply: &Reply) {
    rig.call("a", "get_url", json!({})).await;
    let browser = rig.browser(0);
    let input = browser.record.lock().input.clone();
    rest().await;
    assert_eq!(browser.record.lock().input, input);
    assert_eq!(browser.record.lock().held(), []);
    if let Some(executed) = reply.data["actionExecuted"].as_bool() {
        assert_eq!(executed, !input.is_empty());
    }
}

#[tokio::test(start_paused = true)]
async fn no_input_outlasts_its_command() {
    for (method, params) in [
        ("click_element_by_selector", json!({"selector": "button"})),
        ("drag_element_by_index", json!({"selector": "li", "offset": {"x": 200, "y": 0}})),
        ("keyboard_type", json!({"text": "abcde", "delayMs": 5})),
        ("press_key", json!({"key": "Shift+a", "repeat": 3})),
    ] {
        cancel_at_each_await(Rig::with_task, ("a", method, params), input_has_ended).await;
    }
}

#[tokio::test(start_paused = true)]
async fn long_text_stops_within_a_moment() {
    let rig = Rig::with_task(true).await;
    let typing = rig.send("a", "keyboard_type", json!({"text": "x".repeat(1000), "commandTimeoutMs": 2000}));
    assert_eq!(typing.await.data["outcomeUnknown"], true);
    assert!(timed(rig.call("a", "get_url", json!({}))).await.1 < ms(150));
}

#[tokio::test(start_paused = true)]
async fn a_key_or_button_stays_down_only_if_its_command_succeeded() {
    let stays_down_if_ok = async |rig: &Rig, reply: &Reply| {
        rest().await;
        assert_eq!(rig.browser(0).record.lock().held().is_empty(), !reply.ok && reply.data["actionExecuted"] != true);
    };
    cancel_at_each_await(Rig::with_task, ("a", "key_down", json!({"key": "Shift"})), stays_down_if_ok).await;

    let holding = async |concurrent| {
        let rig = Rig::with_task(concurrent).await;
        rig.call("a", "mouse_move", json!({"x": 1, "y": 1})).await;
        rig.call("a", "mouse_down", json!({})).await;
        rig.call("a", "key_down", json!({"key": "Shift"})).await;
        rig
    };
    let still_held = async |rig: &Rig, _: &Reply| {
        rest().await;
        assert_eq!(rig.browser(0).record.lock().held(), [Input::Up(Button::Left), Input::KeyUp(SHIFT)]);
    };
    cancel_at_each_await(holding, ("a", "keyboard_type", json!({"text": "ab"})), still_held).await;
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_start_leaves_no_task_window_or_context() {
    let with_keeper = async |concurrent| {
        let rig = Rig::new(concurrent, &[]);
        rig.start("keeper", json!({"isolated": true})).await;
        rig
    };
    let nothing_is_left = async |rig: &Rig, reply: &Reply| {
        if reply.ok {
            rig.call("a", "close", json!({})).await;
        }
        rest().await;
        assert_eq!(rig.call("a", "list_tasks", json!({})).await["count"], 1);
        assert_eq!(rig.running().iter().filter(|running| **running).count(), 1);
        // With user contexts: the browser's first window, the keeper's and the spare.
        let held = if rig.browsers.concurrent { (3, 2) } else { (1, 0) };
        let browser = rig.browser(0);
        let record = browser.record.lock();
        assert_eq!((record.windows.len(), record.contexts.len()), held);
    };
    let start = ("a", "start", json!({"isolated": true, "headless": true, "viewport": "800x600"}));
    cancel_at_each_await(with_keeper, start, nothing_is_left).await;
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_new_tab_leaves_no_window_without_an_owner() {
    let all_are_owned = async |rig: &Rig, _: &Reply| {
        rest().await;
        let tabs = rig.call("a", "get_tabs", json!({})).await["tabs"].as_array().unwrap().len();
        // One more is the spare.
        assert_eq!(rig.browser(0).record.lock().windows.len(), tabs + 1);
    };
    cancel_at_each_await(Rig::with_task, ("a", "new_tab", json!({"url": "http://one.test/"})), all_are_owned).await;
}

#[tokio::test(start_paused = true)]
async fn a_cancelled_navigation_leaves_the_tab_usable() {
    let goes_on = async |rig: &Rig, _: &Reply| {
        rest().await;
        assert_eq!(rig.call("a", "navigate", json!({"url": "http://two.test/"})).await["url"], "http://two.test/");
    };
    cancel_at_each_await(Rig::with_task, ("a", "navigate", json!({"url": "http://one.test/"})), goes_on).await;
}
