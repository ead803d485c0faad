// The links of `std::list`, which is a ring through its head.

namespace std::__detail {

struct _List_node_base {
    _List_node_base *next, *previous;
    void _M_hook(_List_node_base *before) noexcept;
    void _M_unhook() noexcept;
    void _M_transfer(_List_node_base *first, _List_node_base *end) noexcept;
    void _M_reverse() noexcept;
    static void swap(_List_node_base &, _List_node_base &) noexcept;
};
using Node = _List_node_base;

static void link(Node *first, Node *second) {
    first->next = second;
    second->previous = first;
}

void Node::_M_hook(Node *before) noexcept {
    link(before->previous, this);
    link(this, before);
}

void Node::_M_unhook() noexcept { link(previous, next); }

// Moves a range to just before this node.
void Node::_M_transfer(Node *first, Node *end) noexcept {
    if (this == end || first == end) return;
    Node *last = end->previous;
    link(first->previous, end);
    link(previous, first);
    link(last, this);
}

void Node::_M_reverse() noexcept {
    Node *node = this;
    do {
        Node *after = node->next;
        node->next = node->previous;
        node->previous = after;
        node = after;
    } while (node != this);
}

void Node::swap(Node &one, Node &other) noexcept {
    Node aside{&aside, &aside};
    aside._M_transfer(one.next, &one);
    one._M_transfer(other.next, &other);
    other._M_transfer(aside.next, &aside);
}

} // namespace std::__detail
