static int level;

void fill(int value) {
    level = value > level ? value : level;
}

void drain(int value) {
    level = value < level ? value : level;
}

int gauge(void) {
    return level;
}
