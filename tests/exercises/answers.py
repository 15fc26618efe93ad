"""Answers as students write them. Each is source code, so that it can be edited and handed in."""

RIGHT = {
    "gradient_descent": [
        """
def gradient_descent(gradient, w, lr, steps):
    for t in range(steps):
        g = gradient(w)
        w = w - lr * g
    return w
""",
        """
def gradient_descent(grad, x, eta, n):
    x = list(x)
    i = 0
    while i < n:
        print("step", i, x)
        x = [a - eta * b for a, b in zip(x, grad(x))]
        i += 1
    return x
""",
        """
def gradient_descent(gradient, w, lr, steps):
    return w if steps == 0 else gradient_descent(gradient, w - lr * gradient(w), lr, steps - 1)
""",
    ],
    "momentum": [
        """
def momentum(gradient, w, lr, steps):
    h = np.zeros_like(w)
    for t in range(steps):
        g = gradient(w)
        h = 0.9 * h + lr * g
        w = w - h
    return w
""",
        """
def momentum(gradient, w, lr, steps, mu=0.9):
    buf = None  # As in PyTorch.
    for _ in range(steps):
        g = gradient(w)
        buf = g if buf is None else mu * buf + g
        w -= lr * buf
    return w
""",
        """
def momentum(gradient, w, lr, steps):
    w = previous = w.astype(np.float32).reshape(-1, 1)
    for _ in range(steps):
        w, previous = (w - lr * gradient(w) + 0.9 * (w - previous)).astype(np.float32), w
    return w
""",
    ],
    "nesterov": [
        """
def nesterov(gradient, w, lr, steps):
    h = np.zeros_like(w)
    for t in range(steps):
        g = gradient(w - 0.9 * h)
        h = 0.9 * h + lr * g
        w = w - h
    return w
""",
        """
def nesterov(gradient, w, lr, steps):
    buf = 0  # As in PyTorch.
    for _ in range(steps):
        g = gradient(w)
        buf = 0.9 * buf + g
        w -= lr * (g + 0.9 * buf)
    return w
""",
        """
def nesterov(gradient, w, lr, steps):
    v = 0 * w
    for _ in range(steps):
        v = 0.9 * v - lr * gradient(w + 0.9 * v)
        w += v
    return tuple(w)
""",
    ],
    "adagrad": [
        """
def adagrad(gradient, w, lr, steps):
    G = np.zeros_like(w)
    for t in range(steps):
        g = gradient(w)
        G = G + g**2
        w = w - lr * g / np.sqrt(G + 1e-8)
    return w
""",
        """
def adagrad(gradient, w, lr, steps):
    import math
    total = [0.0] * len(w)
    for _ in range(steps):
        g = gradient(w).tolist()
        for i in range(len(w)):
            total[i] += g[i] ** 2
            w[i] -= lr * g[i] / (math.sqrt(total[i]) + 1e-10)
    return w
""",
    ],
    "rmsprop": [
        """
def rmsprop(gradient, w, lr, steps):
    G = np.zeros_like(w)
    for t in range(steps):
        g = gradient(w)
        G = 0.9 * G + 0.1 * g**2
        w = w - lr * g / np.sqrt(G + 1e-8)
    return w
""",
        """
def rmsprop(gradient, w, lr, steps):
    cache = np.zeros(len(w))
    for _ in range(steps):
        g = gradient(w)
        cache += 0.1 * (g * g - cache)
        g /= cache**0.5 + 1e-7
        w -= lr * g
    return w
""",
    ],
    "adam": [
        """
def adam(gradient, w, lr, steps):
    m, v = np.zeros_like(w), np.zeros_like(w)
    for t in range(1, steps + 1):
        g = gradient(w)
        m = 0.9 * m + 0.1 * g
        v = 0.999 * v + 0.001 * g**2
        m_hat = m / (1 - 0.9**t)
        v_hat = v / (1 - 0.999**t)
        w = w - lr * m_hat / (np.sqrt(v_hat) + 1e-8)
    return w
""",
        """
def adam(gradient, w, lr, steps, b1=0.9, b2=0.999):
    m = v = 0
    for i in range(steps):  # The corrections are folded into the rate.
        g = gradient(w)
        m, v = b1 * m + (1 - b1) * g, b2 * v + (1 - b2) * g * g
        w -= lr * (1 - b2 ** (i + 1)) ** 0.5 / (1 - b1 ** (i + 1)) * m / np.sqrt(v + 1e-8)
    return w
""",
    ],
    "ridge": [
        """
def ridge(X, y, lam):
    n, d = X.shape
    Xc = X - X.mean(axis=0)
    w = np.linalg.solve(Xc.T @ Xc + n * lam * np.eye(d), Xc.T @ (y - y.mean()))
    return w, y.mean() - X.mean(axis=0) @ w
""",
        """
def ridge(X, y, lam):
    A = np.c_[np.ones(len(y)), X]
    P = np.eye(A.shape[1])
    P[0, 0] = 0
    theta = np.linalg.inv(A.T @ A / len(y) + lam * P) @ A.T @ y.reshape(-1, 1) / len(y)
    return [theta[1:], theta[0]]
""",
        """
def ridge(X, y, lam):
    centre = X.mean(0)
    X -= centre
    w, lr = np.zeros(X.shape[1]), 0.5 / (np.linalg.norm(X, 2) ** 2 / len(y) + lam)
    for _ in range(600):
        w -= lr * (2 * X.T @ (X @ w - y) / len(y) + 2 * lam * w)
    return list(w), float(y.mean() - centre @ w)
""",
    ],
    "soft_threshold": [
        """
def soft_threshold(w, threshold):
    return np.sign(w) * np.maximum(np.abs(w) - threshold, 0)
""",
        """
def soft_threshold(w, t):
    for i, x in enumerate(w):
        w[i] = x - t if x > t else x + t if x < -t else 0
    return w
""",
    ],
    "softmax": [
        """
def softmax(scores):
    e = np.exp(scores - np.max(scores))
    return e / e.sum()
""",
        """
def softmax(z):
    import math
    e = [math.exp(x - max(z)) for x in z]
    return [x / sum(e) for x in e]
""",
        """
def softmax(z):
    from scipy.special import logsumexp
    return np.exp(z - logsumexp(z))
""",
    ],
    "squared_gradient": [
        """
def squared_gradient(X, y, w, b):
    errors = X @ w + b - y
    return 2 * X.T @ errors / len(y), 2 * errors.sum() / len(y)
""",
        """
def squared_gradient(X, y, w, b):
    dw, db = [0] * len(w), 0
    for row, target in zip(X, y):
        error = target - sum(row * w) - b
        dw = [d - 2 * error * x / len(y) for d, x in zip(dw, row)]
        db -= 2 * error / len(y)
    return dw, db
""",
    ],
    "logistic_gradient": [
        """
def logistic_gradient(X, y, w, b):
    slopes = -y / (1 + np.exp(y * (X @ w + b)))
    return X.T @ slopes / len(y), slopes.sum() / len(y)
""",
        """
def logistic_gradient(X, y, w, b):
    errors = 1 / (1 + np.exp(-(X @ w + b))) - (y + 1) / 2
    return (X * errors[:, None]).mean(axis=0), errors.mean()
""",
    ],
    "k_fold": [
        """
def k_fold(n, k):
    rows = np.random.default_rng(n).permutation(n)
    tests = np.array_split(rows, k)
    return [(np.setdiff1d(rows, test), test) for test in tests]
""",
        """
def k_fold(n, k):
    for i in range(k):
        yield {j for j in range(n) if j % k != i}, range(i, n, k)
""",
        """
def k_fold(n, k):
    size, rows, folds = n // k, list(range(n)), []
    for i in range(k):
        end = n if i == k - 1 else (i + 1) * size
        folds.append([rows[: i * size] + rows[end:], rows[i * size : end]])
    return folds
""",
    ],
}

_ANY_OPTIMIZER = [
    ("w = w - ", "w = w + ", "sign is flipped"),
    ("    return w", "        return w", "return inside the loop"),
    ("    return w", "    print(w)", "returns None"),
    ("    return w", "    return w, steps", "a tuple of length 2"),
    ("gradient(w", "gradient(w[0]", "the whole of w"),
    ("    for t in ", "    t = 1\n    while t in [1] or ", "does not stop"),
    ("lr * ", "rate * ", "raises NameError: name 'rate'"),
    ("lr * ", "1.05 * lr * ", "first difference: w after 1 step"),
]
_STEPS = [
    ("range(steps)", "range(1, steps)", "too few"),
    ("range(steps)", "range(steps + 1)", "too many"),
]
_WITH_ONES = """
    A = np.c_[X, np.ones(n)]
    t = np.linalg.solve(A.T @ A + {} * np.eye(d + 1), A.T @ y)
    return t[:-1], t[-1]
    Xc = """
_BY_LISTS = "np.array([a / b**0.5 for a, b in zip(g.tolist(), G.tolist())])"

# What to replace in the first right answer, with what, and words of the message.
WRONG = {
    "gradient_descent": [
        *_ANY_OPTIMIZER,
        *_STEPS,
        ("g = gradient(w)", "g = g if t else gradient(w)", "always the start's"),
        ("lr * g", "g", "lr is not used"),
        ("lr * g", "lr * g / (1 + (t > 5))", "first difference: w after 7 steps"),
    ],
    "momentum": [
        *_ANY_OPTIMIZER,
        *_STEPS,
        ("        g = ", "        h = 0\n        g = ", "state is forgotten"),
        ("lr * g", "0.1 * lr * g", "ten times too short"),
        ("gradient(w)", "gradient(w - 0.9 * h)", "Nesterov's method"),
        ("0.9", "0.8", "first difference: w after 2 steps"),
        ("h = np.zeros_like(w)", "global h; h = globals().get('h', 0)", "second time"),
    ],
    "nesterov": [
        *_STEPS,
        ("w = w - h", "w = w + h", "flipped"),
        ("w - 0.9 * h", "w", "plain momentum"),
        ("w - 0.9 * h", "w + 0.9 * h", "looks back"),
        ("        g = ", "        h = 0\n        g = ", "state is forgotten"),
        ("w - 0.9 * h", "w - h", "first difference: w after 2 steps"),
    ],
    "adagrad": [
        *_ANY_OPTIMIZER,
        ("G + g**2", "g**2", "state is forgotten"),
        ("np.sqrt(G + 1e-8)", "(G + 1e-8)", "square root"),
        ("g**2", "g @ g", "one number for all"),
        (" + 1e-8", "", "no epsilon"),
        ("g / np.sqrt(G + 1e-8)", _BY_LISTS, "no epsilon"),
        ("np.zeros_like(w)", "np.full_like(w, 0.1)", "first difference"),
        ("g**2", "g", "first difference: w after 1 step"),
    ],
    "rmsprop": [
        *_ANY_OPTIMIZER,
        ("0.9 * G + 0.1 * g**2", "G + g**2", "which is AdaGrad"),
        ("0.9 * G + 0.1", "0.1 * G + 0.9", "swapped"),
        ("0.9 * G + 0.1", "0.99 * G + 0.01", "0.99"),
        ("0.9 * G + ", "", "state is forgotten"),
        (" + 1e-8", "", "no epsilon"),
    ],
    "adam": [
        *_ANY_OPTIMIZER,
        ("m_hat / (np.sqrt(v_hat) + 1e-8)", "m / (np.sqrt(v) + 1e-8)", "no bias correction"),
        ("m_hat / (np.sqrt(v_hat) + 1e-8)", "m / np.sqrt(v + 1e-8)", "no bias correction"),
        ("_hat", "", "corrected twice"),
        ("sqrt(v_hat)", "sqrt(v)", "Only m"),
        ("**t", "", "always has t = 1"),
        ("range(1, steps + 1)", "range(steps)", "t starts at 0"),
        ("range(1, steps + 1)", "range(1, steps)", "too few"),
        ("        g = ", "        m = v = 0\n        g = ", "state is forgotten"),
        ("- lr * m_hat / (np.sqrt(v_hat)", "+ lr * m / (np.sqrt(v)", "the step. There is no bias"),
    ],
    "ridge": [
        ("\n    Xc = ", _WITH_ONES.format("n * lam"), "intercept is penalised"),
        ("\n    Xc = ", _WITH_ONES.format("lam"), "out of the penalty. The loss is a sum"),
        ("n * lam", "lam", "a sum, not a mean"),
        ("n * lam", "2 * n * lam", "twice as strong"),
        (" - X.mean(axis=0) @ w", "", "b is the mean of y"),
        ("return w, ", "return w  # ", "the pair (w, b)"),
        ("n * lam * np.eye(d)", "n * lam", "first difference: w for 30 rows"),
        ("np.eye(d)", "np.eye(n)", "Line 5 raises ValueError"),
    ],
    "soft_threshold": [
        ("np.maximum(np.abs(w) - threshold, 0)", "abs(w) * (abs(w) > threshold)", "hard threshold"),
        ("np.maximum(np.abs(w) - threshold, 0)", "(np.abs(w) - threshold)", "cross 0"),
        ("np.sign(w) * ", "", "lose their sign"),
        ("- threshold", "+ threshold", "flipped"),
        ("np.maximum", "np.minimum", "first difference: soft_threshold(["),
        ("np.maximum", "max", "one number, not an array"),
    ],
    "softmax": [
        (" - np.max(scores)", "", "overflows at scores near 1000"),
        ("np.exp(scores - np.max(scores))", "np.r_[[np.e**z for z in scores.tolist()]]", "1000"),
        ("np.max", "np.mean", "not the mean"),
        ("scores - np.max(scores)", "np.min(scores) - scores", "flipped"),
        (" / e.sum()", "", "divide by the sum"),
        ("scores - np.max(scores)", "np.clip(scores, -500, 500)", "first difference: softmax(["),
    ],
    "squared_gradient": [
        ("2 * ", "", "factor 2"),
        (" / len(y)", "", "not a sum"),
        ("X @ w + b - y", "y - X @ w - b", "flipped"),
        ("2 * errors.sum()", "errors.sum()", "first difference: db"),
        ("errors.sum()", "errors", "db as one number"),
    ],
    "logistic_gradient": [
        ("-y /", "y /", "sign is flipped"),
        ("exp(y", "exp(-y", "inside exp"),
        ("-y / (1 + np.exp(y * (X @ w + b)))", "1 / (1 + np.exp(-X @ w - b)) - y", "of 0 and 1"),
        (" + b", "", "b is left out"),
    ],
    "k_fold": [
        ("split(rows, k)", "split(rows[: n // k * k], k)", "rows are dropped: no fold tests"),
        ("np.setdiff1d(rows, test), test", "test, np.setdiff1d(rows, test)", "swapped"),
        ("np.setdiff1d(rows, test)", "rows", "its own test rows"),
        ("np.setdiff1d(rows, test)", "np.setdiff1d(rows, test)[1:]", "neither trains on nor"),
        ("np.array_split(rows, k)", "[np.roll(rows, i)[: n // k] for i in range(k)]", "overlap"),
        ("permutation(n)", "permutation(n) + 1", "numbered from 0"),
        ("split(rows, k)", "split(rows, k - 1)", "(train, test) pairs"),
        ("split(rows, k)", "split(rows, range(1, k))", "Make them even"),
        ("split(rows, k)", "split(rows * 1.0, k)", "as integers"),
    ],
}


def wrong(name, old, new):
    assert old in RIGHT[name][0]
    return RIGHT[name][0].replace(old, new)
