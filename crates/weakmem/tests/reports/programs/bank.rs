#[cfg(test)]
mod tests {
    use std::sync::{Arc, Mutex};

    #[test]
    fn a_deposit_is_lost() {
        let balance = Arc::new(Mutex::new(0));
        let deposit = |balance: &Mutex<i32>| {
            let old = *balance.lock().unwrap();
            *balance.lock().unwrap() = old + 1;
        };
        let shared = Arc::clone(&balance);
        let other = std::thread::spawn(move || deposit(&shared));
        deposit(&balance);
        other.join().unwrap();
        assert_eq!(*balance.lock().unwrap(), 2);
    }

    #[test]
    fn a_lock_is_taken_twice() {
        let lock = Mutex::new(0);
        let _guards = (lock.lock(), lock.lock());
    }

    #[test]
    fn nothing_is_wrong() {}
}
