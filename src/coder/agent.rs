//! The loop: ask the model, carry out its calls, and ask again until it has no more.

use std::cell::{Cell, RefCell};
use std::collections::{HashMap, VecDeque};
use std::io;
use std::path::PathBuf;
use std::rc::Rc;

use genai::chat::{ChatMessage, ChatRequest, ContentPart, MessageContent, StopReason, StreamEnd, ToolCall};

use super::compaction::{drop_longest_unanswered, tokens_in};
use super::history::{History, is_plain_name};
use super::link::Link;
use super::models::{self, Model};
use super::repeats::Repeats;
use super::request::{Failure, mark_for_caching};
use super::secrets::Secrets;
use super::tools::Toolbox;
use super::{pictures, prompt};
use crate::agents::builtin::Setup;
use crate::agents::{Image, Op, PROJECT_FILES, SETTINGS_NAMES, Update};
use crate::config::{Credentials, Paths, Provider, Settings};
use crate::model::{Event, Mode, ModelOffer, Outcome};
use crate::policy::Place;

/// The share of the context at which the conversation is compacted.
const FULL_PERCENT: u64 = 80;
/// How often one step may come round, before the model is warned and before the turn fails.
const REPEATS: (usize, usize) = (3, 6);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Main,
    Subagent,
}

enum Work {
    Message(ChatMessage),
    Compact(String),
}

pub struct Agent {
    pub link: Link,
    pub paths: Paths,
    pub folder: PathBuf,
    /// For asking which files the rules withhold. All else is for the server to judge.
    pub place: Place,
    pub secrets: Secrets,
    pub tools: Toolbox,
    pub mode: Cell<Mode>,
    pub effort: RefCell<Option<String>>,
    pub client: RefCell<Option<(String, genai::Client)>>,
    pub cache_key: String,
    system: String,
    wanted_model: RefCell<Option<String>>,
    model: RefCell<Option<Model>>,
    /// By model, as the providers list them.
    context_sizes: RefCell<HashMap<String, u64>>,
    inbox: RefCell<VecDeque<Work>>,
    cost: Cell<f64>,
}

impl Agent {
    pub fn new(setup: Setup, paths: Paths, link: Link) -> io::Result<Self> {
        let folder = std::env::current_dir()?;
        let secrets = Secrets::new(&paths);
        let place = Place {
            paths: paths.clone(),
            root: setup.root.clone(),
            folders: setup.project_folders.clone(),
            agents_settings: SETTINGS_NAMES,
            vendors_files: PROJECT_FILES,
            about: serde_json::Value::Null,
            env: Vec::new(),
        };
        Ok(Self {
            tools: Toolbox::new(&setup, &folder, &secrets)?,
            system: prompt::system(&folder, &place, &setup.instructions),
            mode: setup.mode.into(),
            effort: setup.effort.into(),
            wanted_model: setup.model.into(),
            cache_key: std::env::var(crate::api::env::THREAD).unwrap_or_default(),
            client: RefCell::default(),
            model: RefCell::default(),
            context_sizes: RefCell::default(),
            inbox: RefCell::default(),
            cost: Cell::default(),
            link,
            paths,
            folder,
            place,
            secrets,
        })
    }

    pub async fn offer_models(self: Rc<Self>) {
        let (settings, mut offers) = (Settings::load(&self.paths), Vec::new());
        for provider in Provider::ready(&settings, &Credentials::load(&self.paths).unwrap_or_default()) {
            for listed in models::list(provider, &self.paths).await.unwrap_or_default() {
                let id = format!("{}/{}", provider.name, listed.name);
                self.context_sizes
                    .borrow_mut()
                    .extend(listed.context_tokens.map(|tokens| (id.clone(), tokens)));
                let efforts = ["none", "low", "medium", "high", "max"].map(Into::into).into();
                offers.push(ModelOffer { id, label: listed.name, note: provider.name.clone(), efforts });
            }
        }
        self.link.tell(Update::Models(offers));
    }

    pub fn take(&self, op: Op) {
        let work = match op {
            Op::Prompt { text, images, .. } => {
                let parts = images.iter().map(|image| self.attached(image)).chain([text.into()]);
                Work::Message(ChatMessage::user(MessageContent::from_parts(parts.collect::<Vec<_>>())))
            }
            Op::Compact { advice } => Work::Compact(advice),
            Op::Answer { ask, answer } => return self.link.answered(&ask, answer),
            Op::SetMode(mode) => return self.mode.set(mode),
            Op::SetModel { model, effort } => {
                (*self.wanted_model.borrow_mut(), *self.effort.borrow_mut()) = (model, effort);
                return drop(self.model.take());
            }
            Op::Interrupt => return,
        };
        self.link.prompts_taken.update(|count| count + 1);
        self.inbox.borrow_mut().push_back(work);
    }

    fn attached(&self, image: &Image) -> ContentPart {
        pictures::from_base64(&image.base64).unwrap_or_else(|why| {
            let words = format!("{} is not attached: {why}.", image.path.display());
            self.link.record(Event::warning(&words));
            format!("[{words}]").into()
        })
    }

    pub fn has_work(&self) -> bool {
        !self.inbox.borrow().is_empty()
    }

    /// Leaves the conversation valid, with every message that was sent in it.
    pub fn wind_up(&self, history: &History, outcome: Outcome) {
        let unheard = self
            .inbox
            .take()
            .into_iter()
            .filter_map(|work| if let Work::Message(message) = work { Some(message) } else { None });
        let note = (outcome == Outcome::Stopped).then(|| ChatMessage::user("[The user stopped that turn.]"));
        if let Err(why) = history
            .answer_open_calls()
            .and_then(|()| unheard.chain(note).try_for_each(|message| history.add(message)))
        {
            self.link.record(Event::warning(why));
        }
        self.client.take();
        self.link.tell(Update::Ended(outcome));
    }

    pub async fn turn(&self, history: &History) -> Result<(), String> {
        history.answer_open_calls()?;
        self.renew_provider();
        self.tools.await_servers(&self.link, &self.secrets).await;
        while self.has_work() {
            let compaction = self.inbox.borrow_mut().pop_front_if(|work| matches!(work, Work::Compact(_)));
            if let Some(Work::Compact(advice)) = compaction {
                let was_any = self.compact(&self.model().await?, history, &advice).await?;
                self.link.tell(Update::Context { tokens: tokens_in(&history.messages()) });
                self.link.record(Event::info(if was_any {
                    "Compacted."
                } else {
                    "There is nothing to compact."
                }));
            } else {
                self.work(history, Role::Main).await?;
            }
        }
        Ok(())
    }

    /// Returns the model's last words.
    pub async fn work(&self, history: &History, role: Role) -> Result<String, String> {
        let mut repeats = Repeats::default();
        // What the provider last counted, and for how many messages.
        let mut counted = (tokens_in(&[ChatMessage::system(&self.system)]), 0);
        loop {
            self.tell_of_mode(history, role)?;
            if role == Role::Main {
                self.take_in_messages(history)?;
            }
            let model = self.model().await?;
            history.hand_to(model.id())?;
            let tokens = counted.0 + tokens_in(history.messages().get(counted.1..).unwrap_or_default());
            // Where our instructions nearly fill a tiny context, a summary would make no room.
            let (room, said) = (self.context_tokens(&model), tokens_in(&history.messages()));
            if tokens * 100 > room * FULL_PERCENT && said * 100 > room * (100 - FULL_PERCENT) / 2 {
                self.compact(&model, history, "").await?;
            }
            let end = self.ask_model(&model, history, role).await?;
            let used = self.account_for(&model, &end);
            let (words, calls) = self.keep_reply(end, history)?;
            counted = used.map_or((0, 0), |tokens| (tokens, history.messages().len()));
            if let Some(tokens) = used.filter(|_| role == Role::Main) {
                self.link.tell(Update::Context { tokens });
                self.link.tell(Update::ContextWindow { tokens: self.context_tokens(&model) });
            }
            if calls.is_empty() {
                return Ok(words);
            }
            let results = self.carry_out(&calls, history, role).await?;
            match repeats.count(&calls, &results) {
                count if count >= REPEATS.1 => return Err(format!("The model made the same call {count} times with the same result, so the turn was ended.")),
                count if count == REPEATS.0 => history.add(ChatMessage::user("[You keep making the same call with the same result. Try something else, or say what blocks you.]"))?,
                _ => {}
            }
        }
    }

    fn tell_of_mode(&self, history: &History, role: Role) -> Result<(), String> {
        let was_planning = prompt::planning_notice(&history.messages()).is_some();
        history.add(ChatMessage::user(match (was_planning, self.mode.get() == Mode::Plan, role) {
            (false, true, Role::Main) => prompt::PLANNING,
            (false, true, Role::Subagent) => prompt::SUBAGENT_PLANNING,
            (true, false, _) => prompt::NOT_PLANNING,
            _ => return Ok(()),
        }))
    }

    /// This is how a message steers: it joins the conversation between two steps.
    fn take_in_messages(&self, history: &History) -> Result<(), String> {
        while let Some(Work::Message(message)) =
            self.inbox.borrow_mut().pop_front_if(|work| matches!(work, Work::Message(_)))
        {
            history.add(message)?;
        }
        Ok(())
    }

    /// The user may have mended its address since the last turn. Choosing afresh could change the model.
    fn renew_provider(&self) {
        let renewed = |model: Model| {
            Some(Model {
                provider: Settings::load(&self.paths).providers.remove(&model.provider.name)?,
                ..model
            })
        };
        self.model.replace(self.model.take().and_then(renewed));
    }

    async fn model(&self) -> Result<Model, String> {
        loop {
            if let Some(model) = self.model.borrow().clone() {
                return Ok(model);
            }
            let wanted = self.wanted_model.borrow().clone();
            let model = Model::choose(wanted.as_deref(), &Settings::load(&self.paths), &self.paths).await?;
            // The user may have chosen another meanwhile.
            if *self.wanted_model.borrow() == wanted {
                self.link.tell(Update::Model(model.id()));
                self.model.replace(Some(model));
            }
        }
    }

    pub fn context_tokens(&self, model: &Model) -> u64 {
        let listed = self.context_sizes.borrow().get(&model.id()).copied();
        model.provider.context_tokens.or(listed).unwrap_or_else(|| model.usual_context_tokens())
    }

    async fn ask_model(&self, model: &Model, history: &History, role: Role) -> Result<StreamEnd, String> {
        let mut has_compacted = false;
        loop {
            let mut request =
                ChatRequest::new([&[ChatMessage::system(&self.system)], &history.messages()[..]].concat())
                    .with_tools(self.tools.offered(role));
            mark_for_caching(&mut request, model.provider.api);
            match self.request(model, &request, role == Role::Main).await {
                Err(Failure::TooLong(_))
                    if !std::mem::replace(&mut has_compacted, true)
                        && self.compact(model, history, "").await? => {}
                Err(Failure::TooLong(why)) => {
                    let outcome = if drop_longest_unanswered(history)? {
                        "A message does not fit this model even alone, beside the agent's instructions and tools, and was left out."
                    } else {
                        "Even a summary does not fit this model. /model chooses another."
                    };
                    return Err(format!("{why}\n{outcome}"));
                }
                Err(Failure::Refused(why))
                    if history.strip(|part| matches!(part, ContentPart::Binary(_)))? =>
                {
                    return Err(format!(
                        "{why}\nThe images were taken out of the conversation, in case they are the cause."
                    ));
                }
                end => return Ok(end?),
            }
        }
    }

    /// Returns the tokens that the conversation now has, if the provider says.
    pub fn account_for(&self, model: &Model, end: &StreamEnd) -> Option<u64> {
        let usage = end.captured_usage.as_ref()?;
        let [input, output] =
            [usage.prompt_tokens?, usage.completion_tokens.unwrap_or(0)].map(|count| count.max(0) as u64);
        self.link.tell(Update::Tokens { input, output });
        if let Some(usd) = model.cost(usage) {
            self.cost.update(|total| total + usd);
            self.link.tell(Update::Cost { usd: self.cost.get() });
        }
        Some(input + output)
    }

    fn keep_reply(&self, end: StreamEnd, history: &History) -> Result<(String, Vec<ToolCall>), String> {
        let mut content = end.captured_content.unwrap_or_default();
        let (words, calls) = (
            content.joined_texts().unwrap_or_default(),
            Vec::from_iter(content.tool_calls().into_iter().cloned()),
        );
        match end.captured_stop_reason {
            Some(StopReason::MaxTokens(_)) => {
                self.link.record(Event::warning("The reply was cut at the model's limit."))
            }
            Some(StopReason::ContentFilter(_)) => {
                self.link.record(Event::warning("The provider cut the reply short."))
            }
            _ => {}
        }
        // A provider refuses to be told back an odd name, arguments that are no object, or a reply that is empty.
        for part in content.iter_mut() {
            if let ContentPart::ToolCall(call) = part {
                if !is_plain_name(&call.fn_name) {
                    call.fn_name = "unknown".into();
                }
                if !call.fn_arguments.is_object() {
                    call.fn_arguments = serde_json::json!({});
                }
            }
        }
        if !words.trim().is_empty() || !calls.is_empty() {
            let parts = content
                .into_parts()
                .into_iter()
                .filter(|part| !matches!(part, ContentPart::Text(text) if text.trim().is_empty()));
            history.add(ChatMessage::assistant(MessageContent::from_parts(parts.collect::<Vec<_>>())))?;
        }
        Ok((words, calls))
    }
}
