from pages._ui.router import main
from pages._ui.view import show_views

VIEWS = {
    "Folds": "folds",
    "Many data sets": "repeats",
    "Leakage": "leakage",
    "Nested": "nested",
    "Other splits": "splitting",
}


def page() -> None:
    show_views("pages._validation", VIEWS)


if __name__ == "__main__":
    main()
