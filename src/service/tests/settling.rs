use super::*;
use crate::backend::{
    Button, Input,
    fake::{LOAD_TIME, STEP_TIME},
};

const CLICK: &str = "click_element_by_selector";

fn presses(rig: &Rig) -> usize {
    rig.browser(0).record.lock().input.iter().filter(|step| **step == Input::Down(Button::Left)).count()
}

#[tokio::test(start_paused = true)]
async fn a_click_takes_three_round_trips() {
    let rig = Rig::with_task(true).await;
    // The first one raises the window too.
    rig.call("a", CLICK, json!({"selector": "button"})).await;
    rig.browser(0).record.lock().calls.clear();
    assert_eq!(rig.call("a", CLICK, json!({"selector": "button"})).await["settled"], true);
    // The witness goes out together with the input.
    assert_eq!(rig.browser(0).record.lock().calls, ["element", "awaitDelivery", "perform", "endGuard"]);
}

#[tokio::test(start_paused = true)]
async fn it_answers_as_soon_as_the_work_has_ended() {
    for concurrent in CONCURRENT_OR_NOT {
        let rig = Rig::with_task(concurrent).await;
        rig.browser(0).record.lock().page.work = ms(900);
        let (receipt, took) = timed(rig.call("a", CLICK, json!({"selector": "button"}))).await;
        assert_eq!(receipt["settled"], true);
        assert!((ms(900)..ms(920)).contains(&(took - 3 * STEP_TIME)), "{took:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn endless_work_is_given_up_and_named() {
    for (params, earliest, latest) in [(json!({}), 5000, 5400), (json!({"commandTimeoutMs": 2000}), 1400, 1999)] {
        let (rig, mut params) = (Rig::with_task(true).await, params);
        rig.browser(0).record.lock().page.work = Duration::from_secs(1000);
        params["selector"] = "button".into();
        let (receipt, took) = timed(rig.call("a", CLICK, params)).await;
        assert_eq!((&receipt["settled"], &receipt["pending"]), (&json!(false), &json!(["request /slow"])));
        assert!((ms(earliest)..ms(latest)).contains(&took), "{took:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_navigation_that_the_click_starts_is_awaited() {
    for concurrent in CONCURRENT_OR_NOT {
        let rig = Rig::with_task(concurrent).await;
        rig.browser(0).record.lock().page.link = Some("http://two.test/".into());
        let (receipt, took) = timed(rig.call("a", CLICK, json!({"selector": "a"}))).await;
        let seen = ["settled", "changed", "urlBefore", "urlAfter"].map(|field| receipt[field].clone());
        assert_eq!(json!(seen), json!([true, true, "about:blank", "http://two.test/"]));
        assert!(took - 3 * STEP_TIME < LOAD_TIME + ms(30), "{took:?}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_press_that_the_guard_stopped_is_tried_again_and_counts_as_no_effect() {
    let rig = Rig::with_task(true).await;
    rig.browser(0).record.lock().page.verdicts = vec!["stopped"; 2];
    rig.call("a", CLICK, json!({"selector": "button"})).await;
    assert_eq!(presses(&rig), 3);
    rig.browser(0).record.lock().page.verdicts = vec!["stopped"; 1000];
    let refusal = rig.fails("ELEMENT_OBSCURED", "a", CLICK, json!({"selector": "button", "timeoutMs": 200})).await;
    assert_eq!(refusal["actionExecuted"], false);
}

#[tokio::test(start_paused = true)]
async fn a_press_that_the_page_never_saw_has_an_unknown_outcome() {
    let rig = Rig::with_task(true).await;
    rig.browser(0).record.lock().page.verdicts = vec!["unseen"];
    let failure = rig.fails("ACTION_UNCERTAIN", "a", CLICK, json!({"selector": "button"})).await;
    assert_eq!((&failure["outcomeUnknown"], presses(&rig)), (&json!(true), 1));
}

#[tokio::test(start_paused = true)]
async fn a_timeout_says_what_was_awaited_and_that_nothing_ran() {
    let rig = Rig::with_task(true).await;
    rig.browser(0).record.lock().page.appears_at = Instant::now() + Duration::from_secs(1);
    let reply = rig.send("a", CLICK, json!({"selector": "#late", "commandTimeoutMs": 500})).await;
    assert_eq!((&reply.data["errorCode"], &reply.data["actionExecuted"]), (&json!("COMMAND_TIMEOUT"), &json!(false)));
    assert!(reply.msg.unwrap().ends_with("it last waited for `#late`"));
    rest().await;
    assert_eq!(presses(&rig), 0);
}
