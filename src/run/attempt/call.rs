//! Calls the agent, and passes on what it does and spends.

use std::path::Path;

use super::{Attempt, Orders};
use crate::base::error::Result;
use crate::base::text::backticked;
use crate::prompt::PromptContext;
use crate::run::dispatcher::Message;
use crate::run::event::{EventKind, Step};
use crate::run::state::Spending;
use crate::runtime::{AgentEvent, Call, Outcome, Reply, Watch, Work};

impl Attempt<'_> {
    pub(super) fn ask(&self, orders: &Orders) -> Result<Reply> {
        let run = self.run;
        let preflight = run.preflight;
        let team = run.team();

        if let Some(script) = preflight.verify_script(self.task) {
            script.save()?;
        }
        let prompt =
            PromptContext::headless(&preflight.checked, self.task, &orders.history).render();
        let root = self.workspace.root();
        let fence = self.shell.widen(self.workspace.fence());

        let call = Call {
            work: Work::Task(preflight.task_spec(self.task)?),
            prompt: &prompt,
            folder: &root,
            temp_folder: self.shell.temp_folder(),
            is_fenced: fence.is_some(),
            budget: orders.budget,
            resume: orders
                .session
                .as_ref()
                .filter(|session| session.can_resume_in(&root)),
            env: &self.shell.env,
            passed_on: run.passed_on,
        };
        let watch = Watch {
            supervisor: &run.supervisor,
            fence: fence.as_ref(),
            timeout: self.planned().details.timeout.or(team.settings.timeout),
            logs: &self.shell.logs,
        };

        let _at_work = self.is_in_checkout().then(|| run.checkout_gate.enter());
        self.shell.emit(EventKind::Step { step: Step::Agent });
        let reply = run
            .agent(self.task)
            .run(&call, &watch, &mut |event| self.pass_on(event, &root))?;

        for call in &reply.denials {
            self.shell.emit(EventKind::Denied { call: call.clone() });
        }
        self.tell_of_end(&reply);
        Ok(reply)
    }

    fn pass_on(&self, event: AgentEvent, root: &Path) {
        let task = self.task;
        let inside = format!("{}/", root.display().to_string().trim_end_matches('/'));

        match event {
            AgentEvent::Session(session) => self.run.send(Message::Session(task, session)),
            AgentEvent::Usage(usage) => self.run.send(Message::Spent(task, usage.into())),
            AgentEvent::RateLimited { .. } => self.run.send(Message::Throttled(task)),
            AgentEvent::Said(text) => self.shell.emit(EventKind::Said { text }),
            AgentEvent::Action { tool, target } => {
                let target = target.replace(&inside, "");
                self.shell.emit(EventKind::Action { tool, target });
            }
            AgentEvent::Unguarded(path) => {
                let message = format!(
                    "wrote {}, and the guard never saw it: the client's hooks are off, \
                     so nothing stops a stray write until the task is judged",
                    backticked(path.replace(&inside, ""))
                );
                self.shell.emit(EventKind::Warning { message });
            }
            AgentEvent::Wrote(_) => {}
        }
    }

    fn tell_of_end(&self, reply: &Reply) {
        if let Some(session) = &reply.session {
            self.run.send(Message::Session(self.task, session.clone()));
        }

        // A call that was turned away before it used a token is known to have cost nothing.
        let was_turned_away = matches!(
            reply.outcome,
            Outcome::RateLimited(_)
                | Outcome::QuotaSpent { .. }
                | Outcome::NotLoggedIn(_)
                | Outcome::SessionLost
        );
        let mut spent = Spending::from(reply.usage);
        spent.has_unknown_cost &= !was_turned_away || spent.tokens.total() > 0;
        self.run.send(Message::Billed {
            task: self.task,
            spent,
            has_run_out: reply.outcome == Outcome::BudgetSpent,
        });
    }
}
