//! The window's connection to the crowd, which runs on a thread of its own.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Instant;

use super::Report;
use super::runner::{Ground, Message, Runner, Setup};
use crate::app::model::Model;
use crate::app::worker::{Pace, locked};
use crate::world::{Baked, Progress};

#[derive(Default)]
pub struct CrowdResults {
    connection: Option<Connection>,
    pub report: Option<Arc<Report>>,
    /// Whether the crowd's thread has ended, which only a panic can cause.
    pub has_failed: bool,
}

struct Connection {
    messages: mpsc::Sender<Message>,
    latest: Arc<Mutex<Option<Arc<Report>>>>,
    thread: std::thread::JoinHandle<()>,
    setup: Option<Setup>,
    /// For each ground that the thread may still be baking, oldest first: when it was sent, and the handle that cancels
    /// it.
    grounds: VecDeque<(Instant, Arc<Progress>)>,
    sent: u64,
}

impl Connection {
    fn start() -> Self {
        let (latest, (messages, inbox)) = (Arc::default(), mpsc::channel());
        let outbox = Arc::clone(&latest);
        let thread = std::thread::spawn(move || Runner::run(&inbox, &outbox));
        Self { messages, latest, thread, setup: None, grounds: VecDeque::new(), sent: 0 }
    }

    fn send(&mut self, message: Message) {
        self.sent += u64::from(self.messages.send(message).is_ok());
    }

    fn set_up(&mut self, setup: Setup) {
        if self.setup.as_ref().is_none_or(|old| old.ground != setup.ground) {
            self.grounds.push_back((Instant::now(), Arc::default()));
        }
        if let Some((_, progress)) = self.grounds.back().filter(|_| self.setup.as_ref() != Some(&setup)) {
            self.send(Message::Setup(setup.clone(), Arc::clone(progress)));
            self.setup = Some(setup);
        }
        while self.grounds.len() > 1
            && let Some((_, progress)) = self.grounds.pop_front_if(|(sent, _)| sent.elapsed() >= Pace::LIVE.patience)
        {
            progress.cancel();
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.grounds.iter().for_each(|(_, progress)| progress.cancel());
    }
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
            _ if is_on_demand => Ground::OnDemand(Box::new(model.scene_to_bake()), model.stages()),
            Some(baked) if !baked.is_partial => Ground::Finished(Arc::clone(baked)),
            _ => return,
        };
        let (scene, chosen) = (&model.document.scene, &model.document.profile);
        let others = std::iter::once(None)
            .chain(scene.profiles.keys().cloned().map(Some))
            .filter(|name| model.crowd.is_mixed && name != chosen);
        let others = others.map(|name| (name.clone(), scene.for_profile(name.as_deref()).agent));
        let profiles: Vec<_> = std::iter::once((chosen.clone(), ground.scene().agent)).chain(others).collect();
        // A crowd's profiles are added as it is made.
        self.connection.take_if(|it| it.setup.as_ref().is_some_and(|setup| setup.profiles.len() != profiles.len()));
        let (connection, choice) = (self.connection.get_or_insert_with(Connection::start), &mut model.crowd);
        connection.set_up(Setup {
            ground,
            profiles,
            filter: model.filter.clone(),
            speed: if choice.is_paused { 0.0 } else { choice.speed },
            shows_paths: choice.shows_paths,
        });
        choice.actions.drain(..).for_each(|action| connection.send(Message::Act(action)));
        self.report = locked(&connection.latest).clone();
        self.has_failed = connection.thread.is_finished();
    }

    /// Whether the crowd's thread has messages that it has not handled yet.
    pub fn is_behind(&self) -> bool {
        self.connection.as_ref().is_some_and(|connection| {
            !self.has_failed && self.report.as_ref().is_none_or(|report| report.handled < connection.sent)
        })
    }

    pub fn is_moving(&self) -> bool {
        self.report.as_ref().is_some_and(|report| report.is_moving) && !self.has_failed
    }
}
