//! Writes to `x` whose order nobody can tell, and those whose order somebody can.

use super::steps::{access, await_set, look, note, peek, set, survey};
use super::{A, Scene, Theme, W, X, Y, Z};
use crate::random::ast::{Block, Cond, Place, Stmt};
use crate::random::dice::{Dice, R0, R4, R5, is, is_not, number, when, write};
use bytecode::Rmw;

pub fn scene(dice: &mut Dice) -> Scene {
    let themes: [(usize, Theme); 6] =
        [(5, crowd), (4, cycle), (4, chain), (4, references), (3, hearsay), (1, overlapping)];
    dice.weighted(&themes)(dice)
}

/// How a program writes to a word.
#[derive(Clone, Copy)]
enum Manner {
    EqualStores,
    Stores,
    /// With this operation, or any if there is none. The results are not used.
    Updates(Option<Rmw>),
    Anyhow,
}

const OPERATIONS: [Rmw; 10] = {
    use Rmw::{Add, And, Exchange, Nand, Or, SMin, Sub, UMax, Xor};
    [Add, Add, Sub, Or, And, Xor, UMax, SMin, Exchange, Nand]
};

fn manner(dice: &mut Dice) -> Manner {
    match dice.below(12) {
        0 | 1 => Manner::EqualStores,
        2..6 => Manner::Stores,
        6..9 => Manner::Updates(Some(dice.pick(&OPERATIONS))),
        9 | 10 => Manner::Updates(None),
        _ => Manner::Anyhow,
    }
}

fn put(dice: &mut Dice, manner: Manner, place: Place) -> Stmt {
    match manner {
        Manner::EqualStores => dice.store(place, number(1)),
        Manner::Stores => set(dice, place),
        Manner::Updates(op) => {
            let (op, operand) =
                (op.unwrap_or_else(|| dice.pick(&OPERATIONS)), dice.pick(&[1, 1, 2, 3]));
            dice.rmw(R5, op, place, number(operand))
        }
        Manner::Anyhow if dice.percent(50) => set(dice, place),
        Manner::Anyhow => dice.update(R5, place),
    }
}

/// Has the word read by nobody, after the joins, or while it is written.
fn audience(dice: &mut Dice, scene: &mut Scene, word: Place) {
    let thread = dice.below(scene.roles.len());
    let body = &mut scene.roles[thread].body;
    match dice.below(12) {
        0..5 => {}
        5..8 => scene.check.extend(survey(dice, &[word], 100)),
        8 => body.extend(look(dice, word)),
        // Only some executions read it.
        9 => {
            let test = dice.test(R0, Z);
            body.extend([look(dice, Z), vec![when(test, look(dice, word))]].concat());
            let other = dice.below(scene.roles.len());
            scene.roles[other].body.push(set(dice, Z));
        }
        10 => scene.meanwhile.extend([look(dice, word), look(dice, word)].concat()),
        _ => scene.meanwhile.extend([await_set(dice, word), note(R0)]),
    }
}

fn crowd(dice: &mut Dice) -> Scene {
    let (manner, count) = (manner(dice), dice.pick(&[2, 3, 3, 4]));
    let mut scene = Scene::of((0..count).map(|_| {
        let mut body = vec![put(dice, manner, X)];
        body.extend((count < 4 && dice.percent(30)).then(|| put(dice, manner, X)));
        if count < 4 && dice.percent(50) {
            let at = dice.below(body.len() + 1);
            body.splice(at..at, access(dice, &[Y]));
        }
        body
    }));
    if dice.percent(25) {
        scene.setup = vec![if dice.percent(50) { write(X, number(3)) } else { set(dice, X) }];
    }
    audience(dice, &mut scene, X);
    scene
}

/// A ring of threads, each with accesses to its two neighbouring words. Whether the values that are
/// read can be had depends on the order of the writes between them.
fn cycle(dice: &mut Dice) -> Scene {
    let words = &[X, Y, Z][..dice.pick(&[2, 2, 3])];
    let mut bodies = vec![Block::new(); words.len()];
    let mut seconds = bodies.clone();
    for (at, &word) in words.iter().enumerate() {
        let manner = manner(dice);
        let (before, after) = match dice.below(if word == X { 1 } else { 4 }) {
            0 | 1 => (vec![put(dice, manner, word)], vec![put(dice, manner, word)]),
            2 => (vec![set(dice, word)], look(dice, word)),
            _ => (look(dice, word), vec![set(dice, word)]),
        };
        seconds[at] = before;
        bodies[(at + 1) % words.len()] = after;
    }
    for (body, second) in bodies.iter_mut().zip(seconds) {
        body.extend(dice.fence().into_iter().chain(second));
    }
    if dice.percent(35) {
        // With a second pair on `x`, either of its orders closes a cycle.
        let (manner, thread) = (manner(dice), dice.below(words.len()));
        let mut more = vec![put(dice, manner, X)];
        more.extend(dice.fence());
        bodies[thread].splice(0..0, more);
        bodies[thread].extend(access(dice, &words[1..]));
    }
    let mut scene = Scene::of(bodies);
    scene.check = survey(dice, &words[1..], 50);
    audience(dice, &mut scene, X);
    scene
}

/// Happens-before that runs through the writes, or fails to.
fn chain(dice: &mut Dice) -> Scene {
    let manner = match dice.below(4) {
        0 => manner(dice),
        _ => Manner::Updates(Some(dice.pick(&[Rmw::Add, Rmw::Add, Rmw::Or, Rmw::Sub]))),
    };
    let is_plain = dice.percent(35);
    let give = if is_plain { write(A, number(1)) } else { set(dice, Y) };
    let take = if is_plain { peek(A) } else { look(dice, Y) };
    let first = put(dice, manner, X);
    let mut giver = [vec![give], dice.releasing(first)].concat();
    let (second, poll) = (put(dice, manner, X), dice.load(R0, X));
    let taker = match dice.below(5) {
        0 if !is_plain => [dice.acquiring(second), take].concat(),
        // A relaxed flag tells of the order, and the update synchronises.
        0..3 => {
            giver.extend(dice.fence().into_iter().chain([set(dice, Z)]));
            let then = [dice.acquiring(second), take].concat();
            [look(dice, Z), vec![when(is_not(R0, 0), then)]].concat()
        }
        3 => {
            let (poll, ready) = (dice.acquiring(poll), is(R0, dice.pick(&[1, 2, 2, 3])));
            [poll, vec![note(R0), when(ready, take)]].concat()
        }
        // The same in both directions: one of them must see the other.
        _ => {
            giver.extend(look(dice, Z));
            [vec![set(dice, Z), second], dice.fence().into_iter().collect(), look(dice, Y)].concat()
        }
    };
    let mut scene = Scene::of([giver, taker]);
    scene.roles.extend(dice.percent(60).then(|| vec![put(dice, manner, X)].into()));
    scene.check = survey(dice, &[X], 35);
    scene
}

/// Loads that happen after several stores which are not ordered, and which a revisit may delete.
fn hearsay(dice: &mut Dice) -> Scene {
    let manner = dice.pick(&[Manner::Stores, Manner::Stores, Manner::EqualStores]);
    let (count, flags) = (dice.pick(&[2, 2, 3]), [Y, Z]);
    let mut scene = Scene::of((0..count).map(|thread| {
        let mut body = if dice.percent(25) { look(dice, X) } else { Block::new() };
        body.push(put(dice, manner, X));
        if thread < 2 {
            let tell = dice.store(flags[thread], number(1));
            body.extend(dice.releasing(tell));
        }
        if dice.percent(75) {
            let listen = dice.load(R0, flags[(thread + 1) % 2]);
            body.extend([dice.acquiring(listen), vec![note(R0)], look(dice, X)].concat());
        }
        body.extend(dice.percent(30).then(|| set(dice, W)));
        body
    }));
    let (early, late) = (look(dice, W), [look(dice, Y), vec![set(dice, W)]].concat());
    if dice.percent(60) {
        scene.roles.insert(0, early.into());
    }
    scene.roles.extend((count == 2 && dice.percent(60)).then(|| late.into()));
    scene.check = survey(dice, &[X], 30);
    scene
}

/// A count that goes up and down, with tests that have one result in every order, or nearly so.
fn references(dice: &mut Dice) -> Scene {
    let change = |dice: &mut Dice, op: Rmw| {
        let (amount, mark) = (dice.pick(&[1, 1, 1, 2]), dice.pick(&[0, 1, 1, 1, 2, 3, 6]));
        let update = dice.rmw(R4, op, X, number(amount));
        let is_marked = Cond::Narrow(Box::new(is(R4, mark)));
        let test = when(is_marked, [look(dice, Y), look(dice, Z)].concat());
        if dice.percent(85) { vec![update, test] } else { vec![update] }
    };
    let count = dice.pick(&[2, 2, 3]);
    let mut scene = Scene::of((0..count).map(|_| {
        let mut body = Block::new();
        for _ in 0..dice.pick(if count == 2 { &[1, 2, 3] } else { &[1, 1, 2] }) {
            body.extend(if dice.percent(35) { access(dice, &[Y, Z]) } else { Block::new() });
            let op = dice.pick(&[Rmw::Add, Rmw::Sub, Rmw::Sub]);
            body.extend(change(dice, op).into_iter().chain(dice.fence()));
        }
        body
    }));
    scene.setup = vec![write(X, number(dice.pick(&[1, 2, 3, 4, 5, 7])))];
    scene.meanwhile = if dice.percent(20) { change(dice, Rmw::Sub) } else { Block::new() };
    scene.check = if dice.percent(50) { change(dice, Rmw::Sub) } else { survey(dice, &[X], 50) };
    scene
}

/// Writes of different sizes, of which only a part may be read.
fn overlapping(dice: &mut Dice) -> Scene {
    let parts = [(0, 1), (1, 1), (0, 2), (0, 2), (0, 4), (2, 2)];
    let parts = parts.map(|(offset, size)| Place::Part { offset, size });
    let mut scene = Scene::of((0..dice.few()).map(|_| {
        let place = dice.pick(&parts);
        let value = dice.value(place, 1);
        vec![if dice.percent(70) {
            dice.store(place, value)
        } else {
            dice.rmw(R5, Rmw::Add, place, value)
        }]
    }));
    scene.check = survey(dice, &parts[..2], 40);
    let word = dice.pick(&parts);
    audience(dice, &mut scene, word);
    scene
}
