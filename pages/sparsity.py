from pages._ui.router import main
from pages._ui.view import show_views

VIEWS = {
    "Along λ": "weights",
    "Paths": "paths",
    "Choosing λ": "choosing",
    "Along training": "training",
}


def page() -> None:
    show_views("pages._sparsity", VIEWS)


if __name__ == "__main__":
    main()
