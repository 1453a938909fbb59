//! Work on batches that is shared between threads, and delivered in order.
//!
//! Each thread gets a batch, prepares it, and waits for its turn to deliver it. So a batch stays in one core's cache,
//! and there are never more batches in memory than threads.
//!
//! | The dealer | A thread gets | Until |
//! |---|---|---|
//! | has no ranges | the reader's next batch, which it reads under the dealer's lock | the reader can split |
//! | has ranges | a range, which it reads with a fork of its own, and joins in its turn | one is refused, or none is left |
//!
//! - A batch's turn comes with the sink, through a channel from the batch before. A closed channel means stop.
//! - While there are ranges, only a thread that holds the sink moves the reader.

pub mod batch_size;

use std::mem;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread::{self, ThreadId};

use binlogue::{Error, ErrorKind, Ranges, Result};

use self::batch_size::Weight;

/// The batches that the reader gives before it tries to split again. The first gets it past a refused range.
const MIN_PATIENCE: u32 = 4;
const MAX_PATIENCE: u32 = 64;

/// A reader that gives batches, or a fork of one.
pub trait Batches: Send + Sized + 'static {
    type Batch;

    /// With `to_commit`, the batch ends early where the reader may be able to split.
    fn next(&mut self, to_commit: bool) -> Option<(Self::Batch, Weight)>;

    fn ranges(&mut self) -> Option<Ranges>;

    fn fork(&self) -> Self;

    /// Only for a fork. `None` leaves the range to the reader.
    fn read(&mut self, range: Range<u64>) -> Option<Self::Batch>;

    /// Whether `batch`, which `fork` has read, counts.
    fn join(&mut self, fork: &mut Self, batch: &mut Self::Batch) -> bool;
}

/// One thread's part in the work, and the buffers that it keeps from batch to batch.
pub trait Worker {
    type Batch;
    /// What batches are delivered to. It passes from thread to thread.
    type Sink: Send + 'static;

    /// Runs on several batches at once.
    fn prepare(&mut self, batch: &mut Self::Batch);

    /// Runs on one batch at a time, in order, right after its `prepare`. After an error no more are delivered.
    fn deliver(&mut self, batch: Self::Batch, sink: &mut Self::Sink) -> Result<()>;
}

/// Prepares and delivers every batch, and gives the sink back.
///
/// It does not wait for the threads to end, as after an error one may be blocked on a pipe that never closes.
pub fn in_order<B: Batches, W: Worker<Batch = B::Batch>>(
    threads: usize,
    batches: B,
    new_worker: impl Fn() -> W + Send + Sync + 'static,
    sink: W::Sink,
) -> Result<W::Sink> {
    let dealer = Dealer { next_turn: holding(sink), ranges: None, run: 0, patience: 1, wait: 0, owner: None };
    let (outcome, awaited) = mpsc::channel();
    let team = Arc::new(Team {
        dealer: Mutex::new(dealer),
        dealer_changed: Condvar::new(),
        batches: Mutex::new(batches),
        has_joined: AtomicBool::new(false),
        is_refused: AtomicBool::new(false),
        splits: threads > 1,
    });
    let work = Arc::new(move || team.work(&new_worker, &outcome));
    // If the system refuses threads, fewer give the same result.
    let spawn = |_: &usize| thread::Builder::new().spawn(call(Arc::clone(&work))).is_ok();
    if threads == 1 || (0..threads).take_while(spawn).count() == 0 {
        work();
    }
    drop(work);
    awaited.recv().unwrap_or_else(|_| Err(Error::new(ErrorKind::Io, "a thread ended early")))
}

fn call<T>(work: Arc<impl Fn() -> T>) -> impl FnOnce() {
    move || drop(work())
}

struct Team<B, S> {
    dealer: Mutex<Dealer<S>>,
    dealer_changed: Condvar,
    batches: Mutex<B>,
    /// What has become of the current ranges.
    has_joined: AtomicBool,
    is_refused: AtomicBool,
    splits: bool,
}

struct Dealer<S> {
    next_turn: Receiver<S>,
    ranges: Option<Ranges>,
    /// How often the reader has split. A fork serves only the ranges of one run.
    run: u64,
    /// The batches to read between two tries at splitting.
    patience: u32,
    /// The batches that are left until the next try.
    wait: u32,
    /// The thread that first met a huge value. `malloc` keeps freed memory for each thread, so no other reads batches.
    owner: Option<ThreadId>,
}

type Locked<'a, S> = MutexGuard<'a, Dealer<S>>;

enum Job<T> {
    Batch(T, Weight),
    Range(Range<u64>),
    End,
}

impl<B: Batches, S> Team<B, S> {
    fn work<W>(&self, new_worker: impl Fn() -> W, outcome: &Sender<Result<S>>) -> Option<()>
    where
        W: Worker<Batch = B::Batch, Sink = S>,
    {
        let (mut worker, mut fork, mut kept) = (new_worker(), None::<(u64, B)>, None);
        loop {
            let (mut dealer, job) = self.deal(kept.take().or_else(|| self.dealer.lock().ok())?)?;
            let (pass_on, later_turn) = mpsc::sync_channel(1);
            let (turn, run) = (mem::replace(&mut dealer.next_turn, later_turn), dealer.run);
            // Keeping the lock keeps the others from reading.
            kept = matches!(job, Job::Batch(_, Weight::Barrier | Weight::HugeValue) | Job::End).then_some(dealer);
            let (batch, mut sink) = match job {
                Job::Batch(mut batch, _) => {
                    worker.prepare(&mut batch);
                    (Some(batch), turn.recv().ok()?)
                }
                Job::Range(range) => {
                    if fork.as_ref().is_none_or(|(served, _)| *served != run) {
                        fork = Some((run, self.batches.lock().ok()?.fork()));
                    }
                    let (_, fork) = fork.as_mut()?;
                    let mut batch = fork.read(range);
                    batch.iter_mut().for_each(|batch| worker.prepare(batch));
                    let (sink, mut batches) = (turn.recv().ok()?, self.batches.lock().ok()?);
                    let joined = batch.take_if(|batch| batches.join(fork, batch));
                    if joined.is_some() { &self.has_joined } else { &self.is_refused }.store(true, Relaxed);
                    if joined.is_none() {
                        worker = new_worker();
                    }
                    (joined, sink)
                }
                Job::End => return outcome.send(Ok(turn.recv().ok()?)).ok(),
            };
            if let Some(Err(error)) = batch.map(|batch| worker.deliver(batch, &mut sink)) {
                drop(sink);
                return outcome.send(Err(error)).ok();
            }
            pass_on.send(sink).ok()?;
        }
    }

    fn deal<'a>(&self, mut dealer: Locked<'a, S>) -> Option<(Locked<'a, S>, Job<B::Batch>)> {
        let this = thread::current().id();
        loop {
            if let Some(ranges) = &mut dealer.ranges {
                if let Some(range) = ranges.next().filter(|_| !self.is_refused.load(Relaxed)) {
                    return Some((dealer, Job::Range(range)));
                }
                // The reader goes on from the last range that is joined.
                (dealer.next_turn, dealer.ranges) = (holding(dealer.next_turn.recv().ok()?), None);
                self.is_refused.store(false, Relaxed);
                dealer.back_off(self.has_joined.swap(false, Relaxed));
                self.dealer_changed.notify_all();
            }
            if dealer.owner.is_none_or(|owner| owner == this) {
                break;
            }
            dealer = self.dealer_changed.wait(dealer).ok()?;
        }
        let (mut batches, tries) = (self.batches.lock().ok()?, self.splits && dealer.wait == 0);
        let Some((batch, weight)) = batches.next(tries) else { return Some((dealer, Job::End)) };
        if weight == Weight::HugeValue {
            dealer.owner = Some(this);
        }
        dealer.wait = dealer.wait.saturating_sub(1);
        if tries {
            (dealer.ranges, dealer.run) = (batches.ranges(), dealer.run + 1);
            match dealer.ranges {
                Some(_) => self.dealer_changed.notify_all(),
                None => dealer.back_off(false),
            }
        }
        Some((dealer, Job::Batch(batch, weight)))
    }
}

impl<S> Dealer<S> {
    fn back_off(&mut self, has_joined: bool) {
        self.patience = if has_joined { MIN_PATIENCE } else { (2 * self.patience).min(MAX_PATIENCE) };
        self.wait = self.patience;
    }
}

fn holding<S>(sink: S) -> Receiver<S> {
    let (sender, receiver) = mpsc::sync_channel(1);
    let _ = sender.send(sink);
    receiver
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use super::*;

    /// Every seventh number is a barrier.
    struct Numbers<I>(I);

    impl<I: Iterator<Item = usize> + Send + 'static> Batches for Numbers<I> {
        type Batch = usize;

        fn next(&mut self, _: bool) -> Option<(usize, Weight)> {
            self.0.next().map(|number| (number, if number % 7 == 6 { Weight::Barrier } else { Weight::Ordinary }))
        }

        fn ranges(&mut self) -> Option<Ranges> {
            None
        }

        fn fork(&self) -> Self {
            unreachable!()
        }

        fn read(&mut self, _: Range<u64>) -> Option<usize> {
            unreachable!()
        }

        fn join(&mut self, _: &mut Self, _: &mut usize) -> bool {
            unreachable!()
        }
    }

    /// 500 cannot be delivered.
    struct Counter(Arc<AtomicUsize>);

    impl Worker for Counter {
        type Batch = usize;
        type Sink = Vec<usize>;

        fn prepare(&mut self, number: &mut usize) {
            (0..*number % 3).for_each(|_| thread::yield_now());
        }

        fn deliver(&mut self, number: usize, sink: &mut Vec<usize>) -> Result<()> {
            if number == 500 {
                return Err(Error::new(ErrorKind::Io, format!("after {}", sink.len())));
            }
            sink.push(number);
            Ok(_ = self.0.fetch_add(1, SeqCst))
        }
    }

    #[test]
    fn batches_arrive_in_order_and_reading_is_never_far_ahead() {
        for threads in [1, 2, 5] {
            let delivered = Arc::new(AtomicUsize::new(0));
            let seen = Arc::clone(&delivered);
            let numbers = (0..500).inspect(move |number| {
                assert!(number - seen.load(SeqCst) < threads.min(number % 7 + 1));
            });
            let all = in_order(threads, Numbers(numbers), move || Counter(Arc::clone(&delivered)), Vec::new());
            assert_eq!(all.unwrap(), Vec::from_iter(0..500));
        }
    }

    #[test]
    fn an_error_does_not_wait_for_a_blocked_read() {
        let (_open, pipe) = mpsc::channel();
        let outcome = in_order(3, Numbers((0..=500).chain(pipe)), || Counter(Arc::default()), Vec::new());
        assert_eq!(outcome.unwrap_err().message(), "after 500");
    }
}
