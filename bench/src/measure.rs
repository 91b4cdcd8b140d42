//! Runs the contenders for one row in turns, so that they all meet the same noise.

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use futures_util::{FutureExt, future::LocalBoxFuture};

use crate::{
    Result,
    contenders::Db,
    report::{Report, Target, duration},
};

/// How long one turn of the slowest contender lasts, unless a single run takes longer.
const TURN: f64 = 0.02;
/// How long each contender gets in all, unless the fewest rounds take longer.
const SHARE: f64 = 0.6;
/// A run that takes this long is not preceded by an untimed one.
const NEEDS_NO_WARMING: f64 = 0.1;
const FEWEST_ROUNDS: usize = 3;
const PROFILE_FOR: Duration = Duration::from_secs(3);

/// One way to do a row's work.
pub trait Work<T, On> {
    fn run<'a>(&'a self, on: &'a On) -> LocalBoxFuture<'a, Result<T>>;
}

impl<T: 'static, On, F: AsyncFn(&On) -> Result<T>> Work<T, On> for F {
    fn run<'a>(&'a self, on: &'a On) -> LocalBoxFuture<'a, Result<T>> {
        self(on).boxed_local()
    }
}

/// This crate first, then its peers.
pub type Contenders<'a, T, On = Db> = &'a [&'a dyn Work<T, On>];

#[derive(Clone, Copy)]
pub enum Clock {
    /// The CPU time of this thread, in the program and in the kernel.
    Cpu,
    Wall,
}

/// Seconds for one run: by contender, then by round.
pub struct Timings(Vec<Vec<f64>>);

impl Timings {
    pub fn seconds(&self, contender: usize) -> f64 {
        median(self.0[contender].clone())
    }

    /// How many times ours a peer's cost is: the median of that ratio within each round.
    pub fn ratio(&self, peer: usize) -> f64 {
        median(self.0[peer].iter().zip(&self.0[0]).map(|(theirs, ours)| theirs / ours).collect())
    }
}

pub fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

pub fn check<T: PartialEq>(name: &str, contender: usize, found: &T, expected: &T) -> Result {
    if found != expected {
        return Err(format!("{name}: contender {} gave a wrong result", contender + 1).into());
    }
    Ok(())
}

/// Fails unless every contender gives `expected`.
pub async fn check_all<T: PartialEq>(name: &str, db: &Db, all: Contenders<'_, T>, expected: &T) -> Result {
    for (position, contender) in all.iter().enumerate() {
        check(name, position, &contender.run(db).await?, expected)?;
    }
    Ok(())
}

/// Dropping the result is part of the cost.
async fn turn<T, On>(clock: Clock, on: &On, work: &dyn Work<T, On>, runs: usize) -> Result<f64> {
    let (cpu, wall) = (ThreadTime::now(), Instant::now());
    for _ in 0..runs {
        std::hint::black_box(work.run(on).await?);
    }
    let spent = match clock {
        Clock::Cpu => cpu.elapsed(),
        Clock::Wall => wall.elapsed(),
    };
    Ok(spent.as_secs_f64() / runs as f64)
}

pub async fn time<T, On>(clock: Clock, on: &On, all: Contenders<'_, T, On>) -> Result<Timings> {
    turn(clock, on, all[0], 1).await?;
    let slow_run = turn(clock, on, all[1], 1).await?;
    let runs = (TURN / slow_run).ceil() as usize;
    let rounds = ((SHARE / (slow_run * runs as f64)) as usize).max(FEWEST_ROUNDS);
    let mut timings = vec![Vec::new(); all.len()];
    let (mut order, mut random): (Vec<usize>, _) = ((0..all.len()).collect(), fastrand::Rng::with_seed(1));
    for _ in 0..rounds {
        random.shuffle(&mut order);
        for &contender in &order {
            if slow_run < NEEDS_NO_WARMING {
                // Otherwise it would pay for the heap and the caches that the one before left behind.
                turn(clock, on, all[contender], 1).await?;
            }
            timings[contender].push(turn(clock, on, all[contender], runs).await?);
        }
    }
    Ok(Timings(timings))
}

/// Prints each contender's CPU time, and the ratio of the better peer's to ours.
pub async fn cpu_row<T, On>(
    report: &mut Report,
    name: &str,
    target: Target,
    on: &On,
    all: Contenders<'_, T, On>,
) -> Result {
    if report.profile {
        let (start, mut runs) = (ThreadTime::now(), 0);
        while start.elapsed() < PROFILE_FOR {
            all[0].run(on).await?;
            runs += 1;
        }
        eprintln!("{name}: {runs} runs of {}", duration(start.elapsed().as_secs_f64() / f64::from(runs)));
        return Ok(());
    }
    let timings = time(Clock::Cpu, on, all).await?;
    let figures: Vec<String> = (0..all.len()).map(|contender| duration(timings.seconds(contender))).collect();
    let ratio = (1..all.len()).map(|peer| timings.ratio(peer)).fold(f64::INFINITY, f64::min);
    report.row(name, &figures, ratio, target);
    Ok(())
}
