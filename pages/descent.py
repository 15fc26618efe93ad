from pages._ui.router import main
from pages._ui.view import show_views

VIEWS = {
    "Steps": "steps",
    "Two variables": "plane",
    "Secant": "secant",
    "Flat points": "stationary",
    "Rates": "rates",
    "Starts": "starts",
    "Stopping": "stopping",
    "Exact": "exact",
}


def page() -> None:
    show_views("pages._descent", VIEWS)


if __name__ == "__main__":
    main()
