// Three threads pass parcels with plain contents through a container. Thread 0 sends parcels 0 and 1,
// thread 1 sends parcel 2, and thread 2 tries twice to receive. With SHARED, thread 1 then tries once.
// `main` takes what is left. Each parcel must come once, and, unless the container is a STACK, in
// its sender's order.
#include "three.h"

static void set_up(void), send_parcel(int number);
// The parcel's number, or -1.
static int receive_parcel(void);

static int contents[3], arrivals[3];

static void post(int number)
{
    contents[number] = 10 + number;
    send_parcel(number);
}

// `seen` has a bit for each parcel that the receiver has had.
static int collect(int *seen)
{
    int number = receive_parcel();
    if (number < 0)
        return 0;
    assert(number < 3 && contents[number] == 10 + number);
    arrivals[number]++;
#ifndef STACK
    assert(number != 0 || !(*seen & 2));
#endif
    *seen |= 1 << number;
    return 1;
}

static int seen[3];

static void work(int thread)
{
    if (thread == 0) {
        post(0);
        post(1);
    } else if (thread == 1) {
        post(2);
#ifdef SHARED
        collect(&seen[1]);
#endif
    } else {
        collect(&seen[2]);
        collect(&seen[2]);
    }
}

int main(void)
{
    set_up();
    run_three();
    while (collect(&seen[2])) {}
    assert(arrivals[0] == 1 && arrivals[1] == 1 && arrivals[2] == 1);
}
