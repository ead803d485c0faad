// crossbeam@0.8.5 => ok
//! Three threads at each of crossbeam's queues. They pass boxes, so a lack of order is a race.
use crossbeam::channel::{bounded, unbounded};
use crossbeam::deque::{Steal, Worker};
use crossbeam::queue::{ArrayQueue, SegQueue};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::*};
use std::thread;

/// Runs three functions side by side, the last in this thread, and adds up their results.
fn together(
    first: impl FnOnce() -> u32 + Send,
    second: impl FnOnce() -> u32 + Send,
    third: impl FnOnce() -> u32,
) -> u32 {
    thread::scope(|scope| {
        let others = (scope.spawn(first), scope.spawn(second));
        third() + others.0.join().unwrap() + others.1.join().unwrap()
    })
}

fn opened(letter: Option<Box<u32>>) -> u32 {
    letter.map_or(0, |it| *it)
}

/// Each thread acts on one of three queues and then looks at the next. The last to act must see it.
fn ring<Q: Sync>(queues: [Q; 3], act: impl Fn(&Q) + Sync, sees: impl Fn(&Q) -> bool + Sync) {
    let turn = |me: usize| {
        act(&queues[me]);
        u32::from(sees(&queues[(me + 1) % 3]))
    };
    assert!(together(|| turn(0), || turn(1), || turn(2)) > 0);
}

#[test]
fn array_queue_passes_two_producers_letters_through_one_slot() {
    let queue = ArrayQueue::new(1);
    let put = |number| queue.push(Box::new(number)).map_or_else(|it| *it, |()| 0);
    let sum = together(|| put(1), || put(2), || opened(queue.pop()) + opened(queue.pop()));

    assert_eq!(sum + opened(queue.pop()), 3);
}

#[test]
fn array_queue_is_empty_or_full_only_when_it_is() {
    let new = |_| ArrayQueue::new(1);
    ring([0; 3].map(new), |it| it.push(1).unwrap(), |it| it.pop().is_some());
    let full = [0; 3].map(new);
    full.iter().for_each(|it| it.push(1).unwrap());
    ring(full, |it| assert_eq!(it.pop(), Some(1)), |it| it.push(2).is_ok());
    ring([0; 3].map(new), |it| it.push(1).unwrap(), |it| !it.is_empty());
}

#[test]
fn seg_queue_is_empty_only_when_it_is() {
    ring([0; 3].map(|_| SegQueue::new()), |it| it.push(1), |it| it.pop().is_some());
    ring([0; 3].map(|_| SegQueue::new()), |it| it.push(1), |it| !it.is_empty());
}

/// With the letter 1 in the last slot but one of its first block, which has 31.
fn nearly_used_up() -> SegQueue<Box<u32>> {
    let queue = SegQueue::new();
    for _ in 0..29 {
        queue.push(Box::new(0));
        queue.pop();
    }
    queue.push(Box::new(1));
    queue
}

#[test]
fn seg_queue_takes_two_producers_on_to_its_next_block() {
    let queue = nearly_used_up();
    let (put, take) = (|number| (queue.push(Box::new(number)), 0).1, || opened(queue.pop()));
    let sum = together(take, || put(2) + take(), || put(3));

    assert_eq!(sum + take() + take(), 6);
}

#[test]
fn seg_queue_takes_two_consumers_on_to_its_next_block() {
    let queue = nearly_used_up();
    let (put, take) = (|number| (queue.push(Box::new(number)), 0).1, || opened(queue.pop()));
    let sum = together(take, || take() + take(), || put(2) + put(3));

    assert_eq!(sum + take() + take(), 6);
}

#[test]
fn seg_queue_gives_each_letter_to_one_consumer() {
    let queue = SegQueue::new();
    let put = |number| (queue.push(Box::new(number)), 0).1;
    let sum = together(|| put(1), || opened(queue.pop()), || put(2) + opened(queue.pop()));

    assert_eq!(sum + opened(queue.pop()), 3);
}

/// A thread's first and last use of the collector of garbage would multiply the executions, so the
/// thieves take turns for those.
#[test]
fn a_deque_gives_each_task_to_its_owner_or_one_thief() {
    let (owner, turn) = (Worker::new_lifo(), AtomicU32::new(0));
    let stealer = owner.stealer();
    let wait_for = |least| while turn.load(Acquire) < least {};
    let done = [const { AtomicBool::new(false) }; 2];
    let steal = |me: u32| {
        wait_for(me);
        drop(crossbeam::epoch::pin());
        turn.store(me + 1, Release);
        wait_for(2);
        let stolen = opened(Steal::success(stealer.steal()));
        done[me as usize].store(true, Release);
        wait_for(3 + me);
        stolen
    };
    let sum = thread::scope(|scope| {
        let thieves = [0, 1].map(|me| (me, scope.spawn(move || steal(me))));
        wait_for(2);
        owner.push(Box::new(1));
        owner.push(Box::new(2));
        let own = opened(owner.pop());
        done.iter().for_each(|it| while !it.load(Acquire) {});
        thieves.into_iter().fold(own, |sum, (me, thief)| {
            turn.store(3 + me, Release);
            sum + thief.join().unwrap()
        })
    });

    assert_eq!(sum + opened(owner.pop()), 3);
}

#[test]
fn a_bounded_channel_wakes_its_receiver() {
    let (sender, receiver) = bounded(1);
    let put = |number| sender.try_send(Box::new(number)).map_or_else(|it| *it.into_inner(), |()| 0);
    let sum = together(|| put(1), || put(2), || opened(receiver.recv().ok()));

    assert_eq!(sum + opened(receiver.try_recv().ok()), 3);
}

#[test]
fn an_unbounded_channel_wakes_its_receiver() {
    let (sender, receiver) = unbounded();
    let put = |number| (sender.send(Box::new(number)).unwrap(), 0).1;
    let sum = together(|| put(1), || put(2), || opened(receiver.recv().ok()));

    assert_eq!(sum + opened(receiver.try_recv().ok()), 3);
}

#[test]
fn a_channel_is_freed_by_its_last_user() {
    let (first, receiver) = unbounded();
    let second = first.clone();
    together(
        move || u32::from(first.send(Box::new(1)).is_ok()),
        move || (drop(second), 0).1,
        move || opened(receiver.try_recv().ok()),
    );
}

#[test]
fn a_bounded_channel_wakes_its_sender() {
    let (sender, receiver) = bounded(1);
    sender.send(Box::new(1)).unwrap();
    let take = || opened(receiver.try_recv().ok());
    let sum = together(take, take, || (sender.send(Box::new(2)).unwrap(), 0).1);

    assert_eq!(sum + take(), 3);
}

#[test]
fn a_channel_is_empty_only_when_it_is() {
    for new in [|_| bounded(1), |_| unbounded()] {
        ring([0; 3].map(new), |it| it.0.try_send(1).unwrap(), |it| it.1.try_recv().is_ok());
    }
}
