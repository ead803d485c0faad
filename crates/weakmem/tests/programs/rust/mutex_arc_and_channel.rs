// Main contends for the lock in one case, and waits for the message in the other.
// check => ok
// check --strong-cas -- --cfg receive_first => ok
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

fn main() {
    let counter = Arc::new(Mutex::new(0));
    let (sender, receiver) = mpsc::channel();
    let shared = Arc::clone(&counter);
    let worker = thread::spawn(move || {
        *shared.lock().unwrap() += 1;
        sender.send(String::from("done")).unwrap();
    });
    let early = cfg!(receive_first).then(|| receiver.recv());
    *counter.lock().unwrap() += 1;
    worker.join().unwrap();
    assert_eq!(early.unwrap_or_else(|| receiver.recv()).unwrap(), "done");
    assert_eq!(Arc::into_inner(counter).unwrap().into_inner().unwrap(), 2);
}
