from pages._ui.router import main
from pages._ui.view import show_views

VIEWS = {
    "Layers": "layers",
    "Size": "sizes",
    "Overfitting": "remedies",
    "Optimizers": "race",
    "Pruning": "pruning",
    "Zeros": "starts",
}


def page() -> None:
    show_views("pages._network", VIEWS)


if __name__ == "__main__":
    main()
