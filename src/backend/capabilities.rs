//! How browsers differ. The layers above ask this, and never for an engine or a wire.

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WireKind {
    Bidi,
    Classic,
}

#[derive(Clone, Copy, Debug)]
pub struct Capabilities {
    /// Calls overlap and events come by themselves. Else tabs take turns, and one frozen page blocks them all.
    pub concurrent: bool,
    /// One browser can hold several sets of cookies and storage.
    pub user_contexts: bool,
    pub isolated_world: bool,
    /// Going back or forward within a document brings an event.
    pub reports_history_moves: bool,
    /// Every `Setting` but the colour scheme, and permissions.
    pub emulation: bool,
    pub color_scheme: bool,
    /// Locale and time zone are set for a whole process, which tabs may share.
    pub locale_per_process: bool,
    /// Input sent to a window does not reach its cross-origin frames; it must be sent to the frame.
    pub input_per_frame: bool,
    /// The preload script runs in cross-origin frames too.
    pub hooks_in_foreign_frames: bool,
    /// Only one window has the focus, and the others fire no focus events.
    pub single_focus: bool,
    /// Trusted input starts HTML drag and drop.
    pub html_drag: bool,
    /// A drag goes on from one call to the next.
    pub drag_spans_calls: bool,
    /// A capture changes the tab's size and scale, and then puts back what it found.
    pub capture_resizes_tab: bool,
    /// The window that the browser started with can serve as a tab.
    pub first_window_usable: bool,
    /// A whole download is a file named by its key, which shows its end even after its tab has closed.
    pub downloads_named_by_key: bool,
}
