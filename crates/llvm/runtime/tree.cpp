// The red-black tree of `std::map` and `std::set`.
//
// A tree has a red head, whose parent is the root and whose children are the least and the
// greatest node. The root's parent is the head.

namespace std {

enum Side { LEFT, RIGHT };

struct _Rb_tree_node_base {
    enum : int { RED, BLACK } colour;
    _Rb_tree_node_base *parent, *child[2];
};
using Node = _Rb_tree_node_base;

static Side other(Side side) { return Side(!side); }
static bool is_red(const Node *node) { return node && node->colour == Node::RED; }
static Side side_of(const Node *node) { return Side(node->parent->child[RIGHT] == node); }

static Node *outermost(Node *node, Side side) {
    while (node->child[side]) node = node->child[side];
    return node;
}

static bool is_head(const Node *node) {
    return is_red(node) && (!node->parent || node->parent->parent == node);
}

static Node *neighbour(Node *node, Side side) {
    if (is_head(node)) return node->child[other(side)];
    if (node->child[side]) return outermost(node->child[side], other(side));
    while (!is_head(node->parent) && side_of(node) == side) node = node->parent;
    return node->parent;
}

Node *_Rb_tree_increment(Node *node) noexcept { return neighbour(node, RIGHT); }
Node *_Rb_tree_decrement(Node *node) noexcept { return neighbour(node, LEFT); }
const Node *_Rb_tree_increment(const Node *node) noexcept { return neighbour((Node *)node, RIGHT); }
const Node *_Rb_tree_decrement(const Node *node) noexcept { return neighbour((Node *)node, LEFT); }

// Hangs `fresh`, which may be null, where `old` hangs.
static void replace(Node *old, Node *fresh, Node &head) {
    (old->parent == &head ? head.parent : old->parent->child[side_of(old)]) = fresh;
    if (fresh) fresh->parent = old->parent;
}

static void attach(Node *parent, Side side, Node *child) {
    parent->child[side] = child;
    if (child) child->parent = parent;
}

// Moves a node down to one side, and its child on the other side up.
static void rotate(Node *node, Side down, Node &head) {
    Node *riser = node->child[other(down)];
    replace(node, riser, head);
    attach(node, other(down), riser->child[down]);
    attach(riser, down, node);
}

void _Rb_tree_insert_and_rebalance(bool left, Node *node, Node *parent, Node &head) noexcept {
    node->colour = Node::RED;
    node->parent = parent;
    node->child[LEFT] = node->child[RIGHT] = nullptr;
    if (parent == &head) {
        head.parent = head.child[LEFT] = head.child[RIGHT] = node;
    } else {
        Side side = left ? LEFT : RIGHT;
        parent->child[side] = node;
        if (head.child[side] == parent) head.child[side] = node;
    }
    while (node->parent != &head && is_red(node->parent)) {
        Node *above = node->parent, *top = above->parent;
        Side side = side_of(above);
        Node *uncle = top->child[other(side)];
        top->colour = Node::RED;
        if (is_red(uncle)) {
            above->colour = uncle->colour = Node::BLACK;
            node = top;
            continue;
        }
        if (side_of(node) != side) rotate(above, side, head);
        top->child[side]->colour = Node::BLACK;
        rotate(top, other(side), head);
        break;
    }
    if (is_red(head.parent)) head.parent->colour = Node::BLACK;
}

// The paths through one side of `parent` have one black node too few.
static void restore_height(Node *parent, Side side, Node &head) {
    while (parent != &head) {
        Side far = other(side);
        if (is_red(parent->child[far])) {
            parent->child[far]->colour = Node::BLACK;
            parent->colour = Node::RED;
            rotate(parent, side, head);
        }
        Node *sibling = parent->child[far];
        if (is_red(sibling->child[LEFT]) || is_red(sibling->child[RIGHT])) {
            if (!is_red(sibling->child[far])) rotate(sibling, far, head);
            sibling = parent->child[far];
            sibling->colour = parent->colour;
            parent->colour = sibling->child[far]->colour = Node::BLACK;
            return rotate(parent, side, head);
        }
        sibling->colour = Node::RED;
        if (is_red(parent)) {
            parent->colour = Node::BLACK;
            return;
        }
        side = side_of(parent);
        parent = parent->parent;
    }
}

Node *_Rb_tree_rebalance_for_erase(Node *node, Node &head) noexcept {
    if (head.child[LEFT] == node) head.child[LEFT] = neighbour(node, RIGHT);
    if (head.child[RIGHT] == node) head.child[RIGHT] = neighbour(node, LEFT);
    // The node that leaves its place has at most one child.
    bool is_inner = node->child[LEFT] && node->child[RIGHT];
    Node *leaver = is_inner ? outermost(node->child[RIGHT], LEFT) : node;
    Node *orphan = leaver->child[leaver->child[LEFT] ? LEFT : RIGHT], *parent = leaver->parent;
    Side side = side_of(leaver);
    bool was_black = !is_red(leaver);
    replace(leaver, orphan, head);
    if (is_inner) {
        replace(node, leaver, head);
        attach(leaver, LEFT, node->child[LEFT]);
        attach(leaver, RIGHT, node->child[RIGHT]);
        leaver->colour = node->colour;
        if (parent == node) parent = leaver;
    }
    if (orphan)
        orphan->colour = Node::BLACK;
    else if (was_black)
        restore_height(parent, side, head);
    return node;
}

} // namespace std
