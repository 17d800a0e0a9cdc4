//! Holding a trial, and making figures of its samples.

use std::num::NonZeroUsize;
use std::time::Duration;

use crate::contestants::Contestant;
use crate::session::Session;
use crate::table::{Row, Target};
use crate::workloads::Workloads;

pub const MB: f64 = 1e6;

pub type Figures = anyhow::Result<Vec<f64>>;
type Run = dyn Fn(&mut Session<'_>, &Workloads) -> Figures;

/// One use of a fresh session, which gives a figure for each of its rows.
pub struct Trial {
    pub rows: Vec<Row>,
    suits_bare_pty: bool,
    run: Box<Run>,
}

/// One contestant's figures in each round so far.
#[derive(Clone)]
pub enum Rounds {
    Held(Vec<Vec<f64>>),
    Failed,
}

impl Trial {
    pub fn new(
        rows: &[(&str, Target)],
        run: impl Fn(&mut Session<'_>, &Workloads) -> Figures + 'static,
    ) -> Self {
        let rows = rows.iter().map(|&(name, target)| Row { name: name.into(), target }).collect();
        Self { rows, suits_bare_pty: false, run: Box::new(run) }
    }

    pub fn with_bare_pty(self) -> Self {
        Self { suits_bare_pty: true, ..self }
    }

    /// The contestants take turns, so that a busy spell costs them all alike. One that fails drops out.
    pub fn hold(
        &self,
        contestants: &[Box<dyn Contestant>],
        workloads: &Workloads,
        rounds: NonZeroUsize,
    ) -> Vec<Rounds> {
        let mut results = vec![Rounds::Held(Vec::new()); contestants.len()];
        for round in 0..rounds.get() {
            for (contestant, result) in contestants.iter().zip(&mut results) {
                let is_suited = contestant.multiplexer().is_some() || self.suits_bare_pty;
                let is_due = is_suited && (round == 0 || contestant.bears_on_targets());
                let (Rounds::Held(held), true) = (&mut *result, is_due) else { continue };
                match Session::start(&**contestant)
                    .and_then(|mut session| (self.run)(&mut session, workloads))
                {
                    Ok(figures) => held.push(figures),
                    Err(error) => {
                        eprintln!("{} failed in \"{}\": {error:#}", contestant.name(), self.rows[0].name);
                        *result = Rounds::Failed;
                    }
                }
            }
        }
        results
    }
}

impl Rounds {
    /// `None` after a failure, and not a number if nothing was measured.
    pub fn figure(&self, row: usize) -> Option<f64> {
        match self {
            Self::Held(rounds) => Some(median(rounds.iter().map(|round| round[row]).collect())),
            Self::Failed => None,
        }
    }
}

pub fn percentile(percent: usize, mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples.get(samples.len() * percent / 100).copied().unwrap_or(f64::NAN)
}

pub fn median(samples: Vec<f64>) -> f64 {
    percentile(50, samples)
}

/// In milliseconds.
pub fn median_time(
    count: usize,
    mut sample: impl FnMut() -> anyhow::Result<Duration>,
) -> anyhow::Result<f64> {
    (0..count).map(|_| sample().map(ms)).collect::<anyhow::Result<_>>().map(median)
}

pub fn ms(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
