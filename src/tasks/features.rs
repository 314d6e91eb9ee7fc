//! State that a group of commands keeps for a task, declared beside those commands.

use std::{
    any::{Any, TypeId},
    collections::HashMap,
    sync::Arc,
};

use async_trait::async_trait;
use parking_lot::Mutex;

use super::Task;
use crate::{backend::WindowEvent, error::Result, page::Page};

/// Made by the first `task.feature::<T>()`, and told of the task's life from then on.
#[async_trait]
pub trait Feature: Send + Sync + 'static {
    /// Sets up a tab that has joined the task.
    async fn prepare(&self, _task: &Arc<Task>, _page: &Arc<Page>) -> Result<()> {
        Ok(())
    }

    /// Hears an event of one of the task's tabs. It must not block.
    fn observe(&self, _task: &Arc<Task>, _page: &Arc<Page>, _event: &WindowEvent) {}

    /// Removes what the feature put in the browser, before the task's tabs are closed or left behind.
    async fn release(&self, _task: &Arc<Task>) {}
}

/// At most one value of each type.
#[derive(Default)]
pub(super) struct ByType(Mutex<HashMap<TypeId, Arc<dyn Any + Send + Sync>>>);

impl ByType {
    pub fn get_or_make<T: Default + Send + Sync + 'static>(&self, on_made: impl FnOnce(Arc<T>)) -> Arc<T> {
        let make = || {
            let made = Arc::<T>::default();
            on_made(made.clone());
            made as Arc<dyn Any + Send + Sync>
        };
        self.0.lock().entry(TypeId::of::<T>()).or_insert_with(make).clone().downcast().expect("stored by its type")
    }
}
