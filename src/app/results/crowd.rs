//! The window's end of a crowd that runs on a thread of its own.

use std::sync::{Arc, Mutex, PoisonError, mpsc};

use super::runner::{Ground, Message, Report, Runner, Setup};
use crate::app::model::Model;
use crate::world::Baked;

#[derive(Default)]
pub struct CrowdResults {
    link: Option<Link>,
    pub report: Option<Arc<Report>>,
    /// Its thread has ended, which only a fault in it can cause.
    pub has_failed: bool,
}

struct Link {
    messages: mpsc::Sender<Message>,
    latest: Arc<Mutex<Option<Arc<Report>>>>,
    thread: std::thread::JoinHandle<()>,
    setup: Option<Setup>,
    sent: u64,
}

impl CrowdResults {
    /// `baked` is the finished bake, for a crowd that is not exploring.
    pub fn update(&mut self, model: &mut Model, baked: Option<&Arc<Baked>>) {
        let is_on_demand = model.document.scene.is_on_demand();
        if !model.crowd.is_on && !is_on_demand {
            *self = Self::default();
            return;
        }
        let ground = match baked {
            _ if is_on_demand => {
                Ground::OnDemand(Box::new(model.document.scene.for_agent(model.document.agent())), model.stages())
            }
            Some(baked) if !baked.is_partial => Ground::Finished(Arc::clone(baked)),
            _ => return,
        };
        let link = self.link.get_or_insert_with(|| {
            let (latest, (messages, inbox)) = (Arc::default(), mpsc::channel());
            let outbox = Arc::clone(&latest);
            Link {
                messages,
                latest,
                thread: std::thread::spawn(move || Runner::run(&inbox, &outbox)),
                setup: None,
                sent: 0,
            }
        });
        let choice = &mut model.crowd;
        let setup = Setup {
            ground,
            filter: model.filter.clone(),
            speed: if choice.is_paused { 0.0 } else { choice.speed },
            shows_paths: choice.shows_paths,
        };
        let changed = (link.setup.as_ref() != Some(&setup)).then(|| Message::Setup(link.setup.insert(setup).clone()));
        for message in changed.into_iter().chain(choice.actions.drain(..).map(Message::Act)) {
            link.sent += u64::from(link.messages.send(message).is_ok());
        }
        self.report = link.latest.lock().unwrap_or_else(PoisonError::into_inner).clone();
        self.has_failed = link.thread.is_finished();
    }

    /// Whether it has yet to take in something that it was told.
    pub fn is_behind(&self) -> bool {
        self.link.as_ref().is_some_and(|link| {
            !self.has_failed && self.report.as_ref().is_none_or(|report| report.handled < link.sent)
        })
    }

    pub fn is_moving(&self) -> bool {
        self.report.as_ref().is_some_and(|report| report.is_moving) && !self.has_failed
    }
}
