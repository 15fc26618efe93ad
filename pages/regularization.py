from pages._ui.router import main
from pages._ui.view import show_views

VIEWS = {"Landscapes": "landscapes", "Constraint": "constraint"}


def page() -> None:
    show_views("pages._regularization", VIEWS)


if __name__ == "__main__":
    main()
