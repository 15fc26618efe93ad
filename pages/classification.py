from pages._ui.router import main
from pages._ui.view import show_views

VIEWS = {
    "Logistic": "logistic",
    "Boundary": "boundary",
    "Losses": "losses",
    "Separable": "separable",
    "Softmax": "softmax",
}


def page() -> None:
    show_views("pages._classification", VIEWS)


if __name__ == "__main__":
    main()
