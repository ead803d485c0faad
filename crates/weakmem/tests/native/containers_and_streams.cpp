#include <algorithm>
#include <deque>
#include <iomanip>
#include <iostream>
#include <list>
#include <map>
#include <numeric>
#include <set>
#include <string>
#include <unordered_map>
#include <vector>

using std::cout, std::endl, std::setw;

void show(const auto &items) {
    for (const auto &item : items) cout << item << ' ';
    cout << endl;
}

// The number of black nodes on each path, or -1 if the tree is not a red-black tree.
int height(const std::_Rb_tree_node_base *node, bool under_red = true) {
    if (!node) return 0;
    bool red = node->_M_color == std::_S_red;
    int left = height(node->_M_left, red), right = height(node->_M_right, red);
    return left < 0 || left != right || (red && under_red) ? -1 : left + !red;
}

void trees() {
    std::set<unsigned> set;
    unsigned state = 1, unbalanced = 0;
    for (int round = 0; round < 400; round++) {
        state = state * 1103515245 + 12345;
        if (unsigned key = (state >> 16) % 48; !set.insert(key).second) set.erase(key);
        unbalanced += height(set.end()._M_node->_M_parent) < 0;
    }
    show(set);
    show(std::vector(set.rbegin(), set.rend()));
    while (!set.empty()) set.erase(set.size() % 2 ? set.begin() : std::prev(set.end()));
    cout << unbalanced << (set.begin() == set.end()) << endl;
    std::map<std::string, int> counts;
    for (const char *word : {"b", "a", "a string too long to be kept inline", "b"}) counts[word]++;
    for (auto &[word, count] : counts) cout << word << '=' << count << '\n';
}

void sequences() {
    std::list<int> list{5, 3, 9, 1, 3}, other;
    list.sort();
    list.unique();
    list.swap(other);
    other.reverse();
    list.splice(list.end(), other, std::next(other.begin()), other.end());
    show(list);
    show(other);
    std::vector<bool> bits;
    for (int index = 0; index < 70; index++) bits.push_back(index % 3);
    show(std::vector<bool>(bits));
    std::deque<long> deque(200);
    std::iota(deque.rbegin(), deque.rend(), -3);
    deque.erase(deque.begin() + 4, deque.end() - 4);
    std::sort(deque.begin(), deque.end());
    show(deque);
    std::unordered_map<std::string, int> table;
    for (int key = 0; key < 40; key++) table[std::to_string(key % 33)] += key;
    cout << table.size() << ' ' << table.at("2") << ' ' << (table.load_factor() <= 1) << endl;
    std::string text = "weak";
    text.append(20, '.').insert(2, "--").replace(0, 1, "W");
    cout << text + std::to_string(1.5) << text.find('k') << std::string_view(text).substr(20) << endl;
}

void numbers() {
    cout << -1 << ' ' << short(-2) << ' ' << 3u << ' ' << ~0ull << ' ' << true << ' ' << 0.1f << ' '
         << 1e20 << ' ' << 2.5L << ' ' << (void *)0 << ' ' << (void *)255 << '|' << 'c' << endl;
}

void streams() {
    numbers();
    cout << std::hex << std::showbase << std::uppercase << std::boolalpha;
    numbers();
    cout << std::oct << std::scientific << std::setprecision(2);
    numbers();
    cout << std::dec << std::fixed << std::showpos << std::nouppercase;
    numbers();
    cout << std::defaultfloat << std::showpoint << std::setfill('*');
    numbers();
    for (auto side : {std::left, std::right, std::internal})
        cout << side << setw(6) << -12 << setw(6) << "ab" << setw(3) << 'c' << setw(7) << false
             << std::hex << setw(6) << 255 << std::dec << setw(8) << 1.5 << setw(1) << 100 << endl;
    cout.put('x').write("yz\n", 3) << std::hexfloat << 0.75 << '\n' << std::flush;
}

int main() {
    trees();
    sequences();
    streams();
}
