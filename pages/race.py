from pages._ui.router import main
from pages._ui.view import show_views

VIEWS = {
    "Race": "race",
    "3-D": "relief",
    "One step": "step",
    "Bias correction": "correction",
    "Fair race": "fair",
    "Basins": "basins",
}


def page() -> None:
    show_views("pages._race", VIEWS)


if __name__ == "__main__":
    main()
