//! The searches of one client. One with tokens or marks stands for all values, unless something looks
//! at one. Else there is a search with small values for each way in which they can compare.

use super::{Account, Error, Task};
use crate::client::{Call, Client};
use crate::dealing::rankings;
use crate::flags::Places;
use crate::harness::Manner;
use crate::interface::Takes;
use crate::judge::{Bench, Subject};
use crate::refutation;
use crate::specification::Reference;
use explore::judge::{Judge, Remarks};
use explore::{Monitor, Settings};
use graph::{Bound, Cut, Outcome, Problem, Reduction, Verdict};
use model::Model;
use vm::Habit;

/// What the calls of a client are given.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Values {
    Tokens,
    Marks,
    Small,
}

impl Task {
    /// The verdict on a client whose values are still open. It is `Ok` even if all its calls wait.
    pub(super) fn check(
        &mut self,
        open: &Client,
        settings: &Settings<'_>,
        monitor: &Monitor,
        report: &mut dyn FnMut(&Account),
    ) -> Result<Verdict, Error> {
        let operations = self.stage.operations.clone();
        let mut ranked = rankings(open, &operations).peekable();
        let first = ranked.next().expect("values can count up");
        self.account.client = Some(first.clone());
        report(&self.account);
        let has_twins = self.tokens_help(open) && settings.reductions.has(Reduction::Symmetry);
        if has_twins && !self.progress.needs_values {
            match self.check_all_values(&first, settings, monitor, Values::Tokens)? {
                Some(verdict) => return Ok(verdict),
                None => self.progress.needs_values = true,
            }
        }
        if ranked.peek().is_some() && !self.progress.needs_rankings {
            match self.check_all_values(&first, settings, monitor, Values::Marks)? {
                Some(verdict) => return Ok(verdict),
                None => self.progress.needs_rankings = true,
            }
        }
        let mut whole = Verdict::Ok;
        for client in [first].into_iter().chain(ranked) {
            self.account.client = Some(client.clone());
            let found = self.explore(&client, settings, monitor, Values::Small);
            match self.settle(&client, settings.model, found)? {
                Verdict::Ok => {}
                verdict @ Verdict::Inconclusive(Cut::Sampled) => whole = verdict,
                verdict => return Ok(verdict),
            }
        }
        Ok(whole)
    }

    /// Whether several threads take a value, and each can use its token for that.
    fn tokens_help(&self, client: &Client) -> bool {
        let is_value = |it: &&Call| self.stage.operations[it.operation].takes == Takes::Value;
        let counts = || client.threads.iter().map(|calls| calls.iter().filter(is_value).count());
        counts().all(|count| count <= 1)
            && counts().sum::<usize>() > 1
            && (!client.has_main || counts().next_back() == Some(0))
    }

    /// `None` if the client does not pass, or if the library or the specification may have looked at a value.
    fn check_all_values(
        &mut self,
        client: &Client,
        settings: &Settings<'_>,
        monitor: &Monitor,
        values: Values,
    ) -> Result<Option<Verdict>, Error> {
        let (outcome, remarks) = self.explore(client, settings, monitor, values);
        match &outcome.verdict {
            Verdict::Inconclusive(cut) if cut.is_stop() => {
                self.progress.add(&outcome);
                Ok(Some(outcome.verdict))
            }
            Verdict::Ok | Verdict::Inconclusive(Cut::AllBlocked | Cut::Sampled)
                if !remarks.is_distinct =>
            {
                self.settle(client, settings.model, (outcome, remarks)).map(Some)
            }
            _ => Ok(None),
        }
    }

    fn explore(
        &mut self,
        client: &Client,
        settings: &Settings<'_>,
        monitor: &Monitor,
        values: Values,
    ) -> (Outcome, Remarks) {
        let manner = Manner {
            has_tokens: values != Values::Small,
            has_marks: values == Values::Marks,
            stores_results: self.progress.has_thread_state,
        };
        let subject = Subject { client: client.clone(), manner };
        let bench = Bench::new(&self.standard, &self.stage, &subject, settings.model);
        let mut settings = Settings { judge: Some(&bench), ..settings.clone() };
        self.stage.prepare(&mut settings, client, manner);
        let outcome = explore::check(&self.stage.program, &settings, monitor);
        let (remarks, script) = (bench.remarks(), &settings.program.script);
        self.progress.may_wait |= has_run_out(&outcome) && remarks.has_waited;
        self.progress.has_thread_state |= script.has(Habit::ThreadState);
        self.progress.has_main_state |= script.has(Habit::MainState);
        self.progress.has_hazards |= script.has(Habit::Hazards);
        (outcome, remarks)
    }

    /// Takes in what a search has found.
    fn settle(
        &mut self,
        client: &Client,
        model: Model,
        (mut outcome, remarks): (Outcome, Remarks),
    ) -> Result<Verdict, Error> {
        self.confirm(client, model, &mut outcome)?;
        if has_run_out(&outcome) {
            outcome.bounds.extend(remarks.has_passed_over.then_some(Bound::Assumption));
            if let Some(site) = remarks.assumption {
                self.progress.doubt.get_or_insert_with(|| (client.clone(), site));
            }
            outcome.verdict = Verdict::Ok;
        }
        self.progress.add(&outcome);
        if outcome.counts.complete > 0 {
            self.progress.returned.extend(client.calls().map(|call| call.operation));
        }
        Ok(outcome.verdict)
    }

    fn confirm(
        &mut self,
        client: &Client,
        model: Model,
        outcome: &mut Outcome,
    ) -> Result<(), Error> {
        let mut second_check = Ok(());
        if let Verdict::Violation(witness) = &mut outcome.verdict {
            let [_, later] = Places::new(&self.stage, client).spawns(&witness.execution);
            self.account.later_threads = later.len();
            if let Problem::Rejected(rejection) = witness.problem.clone() {
                let standard = (&mut self.standard.sequential(), model);
                let found =
                    refutation::confirm(witness, rejection, (&self.stage, client), standard);
                second_check = found.map(|it| self.account.refutation = Some(it));
            }
            second_check = second_check.and_then(|()| model.confirms(witness));
        }
        if let Some(fault) = self.standard.reference().and_then(Reference::fault) {
            return Err(Error::Refused(fault.clone()));
        }
        second_check.map_err(Error::Unconfirmed)
    }
}

/// What workers saw beyond a stop depends on timing.
fn has_run_out(outcome: &Outcome) -> bool {
    matches!(outcome.verdict, Verdict::Ok | Verdict::Inconclusive(Cut::AllBlocked))
}
