from pages._ui.router import main
from pages._ui.view import show_views

VIEWS = {
    "Examples": "examples",
    "Line": "line",
    "Landscape": "landscape",
    "Descent": "training",
}


def page() -> None:
    show_views("pages._learning", VIEWS)


if __name__ == "__main__":
    main()
