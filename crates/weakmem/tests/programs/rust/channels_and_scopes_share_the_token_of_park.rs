// check -- --cfg taken => deadlock
// check -- --cfg kept => assertion
// check -- --cfg renewed => ok
use std::thread;

#[cfg(any(taken, renewed))]
fn main() {
    let (sender, receiver) = std::sync::mpsc::channel();
    thread::current().unpark();
    let other = thread::spawn(move || sender.send(()).unwrap());
    // If it has to wait, it uses up the token.
    receiver.recv().unwrap();
    #[cfg(renewed)]
    thread::current().unpark();
    thread::park();
    other.join().unwrap();
}

#[cfg(kept)]
fn main() {
    thread::scope(|scope| drop(scope.spawn(|| ())));
    let (start, minute) = (std::time::Instant::now(), std::time::Duration::from_secs(60));
    thread::park_timeout(minute);
    assert!(start.elapsed() >= minute);
}
