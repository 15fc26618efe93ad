from pages._ui.router import main
from pages._ui.view import show_views

VIEWS = {
    "Batches": "batches",
    "Noisy gradients": "cloud",
    "Noise floor": "floor",
    "Stream": "stream",
}


def page() -> None:
    show_views("pages._stochastic", VIEWS)


if __name__ == "__main__":
    main()
